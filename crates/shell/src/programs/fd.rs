//! `fd`, which selects files as [`find`](super::find) does, with other options.

use super::Call;
use crate::eval::{Result, Shell};
use crate::mark::{ANY_FOLDERS, SOME_NAME, STAR};
use crate::{Options, Word};

impl Shell<'_> {
    pub(super) fn fd(&mut self, call: Call) -> Result {
        const SPEC: &str = "extension|e= type|t= exclude|E= max-depth|d= size|S= changed-within= \
            changed-before= search-path= threads|j= color|c= glob|g";
        let starts = |word: &Word| matches!(word.as_str(), "-x" | "-X" | "--exec" | "--exec-batch");
        let mut halves = call.args.splitn(2, starts);
        let options = Options::parse(SPEC, halves.next().unwrap_or_default());
        let pattern = options.operands.first().map_or("", |pattern| pattern.as_str());
        let is_narrowed =
            options.last_of(&["extension", "size", "changed-within", "changed-before"]).is_some();
        let name = match pattern.trim_matches(['^', '$']).replace('\\', "").as_str() {
            "" | "." | ".*" | "*" if !is_narrowed => STAR.to_string(),
            ".git" => ".git".into(),
            _ => SOME_NAME.into(),
        };
        let roots = options.operands.iter().skip(1).copied().chain(options.values("search-path"));
        let mut roots: Vec<_> = roots.map(Word::as_str).collect();
        roots.extend(roots.is_empty().then_some("."));
        let mut command = halves.next().unwrap_or_default().to_vec();
        if !command.is_empty() && !command.iter().any(|word| word.as_str().contains('{')) {
            command.push("{}".into());
        }
        for path in roots.iter().map(|root| format!("{root}/{ANY_FOLDERS}/{name}")) {
            if command.is_empty() {
                self.print_line(path)
            } else {
                self.spawn_with(&command, "{}", &path)?
            }
        }
        Ok(())
    }
}
