//! Deletes inside a container that empty a volume.

use std::path::Path;

use hookgate_shell::{Analysis, Command, Origin, Place};

/// Where the images of common databases keep their data, which is a volume unless it is mounted.
const DATA_FOLDERS: &str = "/var/lib/postgresql/data /var/lib/postgresql /var/lib/mysql /data/db \
    /var/lib/clickhouse /usr/share/elasticsearch/data";

/// Whether `command` removes all of a named volume, or of a database's folder.
pub fn is_emptied_by(command: &Command, analysis: &Analysis) -> bool {
    if command.place != Place::Container || command.program != "rm" {
        return false;
    }
    let starter = |command: &&Command| match command.origin {
        Origin::StartedBy(index) => analysis.commands.get(index),
        _ => None,
    };
    let mut starters = std::iter::successors(starter(&command), starter);
    let engine = starters.find(|starter| starter.place != Place::Container);
    let named = engine.into_iter().flat_map(Command::args).filter_map(|arg| {
        let mut fields = arg.as_str().trim_start_matches("--volume=").split(':');
        let is_name = fields.next()?.starts_with(char::is_alphanumeric);
        let folder = fields.next().filter(|folder| is_name && folder.starts_with('/'))?;
        (fields.next() != Some("ro")).then_some(folder)
    });
    let folders: Vec<_> =
        DATA_FOLDERS.split_whitespace().chain(named.take(16)).map(Path::new).collect();
    command.args().iter().any(|arg| {
        let target = command.cwd.join(arg.as_str());
        target.emptied().unwrap_or(target).exact().is_some_and(|path| folders.contains(&path))
    })
}
