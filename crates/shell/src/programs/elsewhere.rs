//! Commands that run on another host or in a container.

use super::Call;
use super::elsewhere_table::{Remote, Takes, entry_point, remote};
use crate::eval::{Result, Shell, unknown};
use crate::mark::{self, GENERATED};
use crate::word::join;
use crate::{Access, AccessKind, Invocation, Options, Place, Target, Word};

/// A folder of this host that a container can reach.
struct Mount {
    host: Target,
    inside: Target,
    is_read_only: bool,
}

impl Mount {
    /// What `access`, which is made in the container, touches of this folder.
    fn on_host(&self, access: &Access) -> Option<Target> {
        let rest = access.path.as_str().strip_prefix(self.inside.as_str());
        if let Some(rest) = rest.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
            return Some(self.host.join(&format!(".{rest}")));
        }
        let deletes_tree = access.kind == AccessKind::Delete
            && access.recursive
            && !access.path.is_unknown()
            && !self.is_read_only;
        (deletes_tree && access.path.may_contain(self.inside.exact()?)).then(|| self.host.clone())
    }
}

/// A folder that holds nothing that matters. It stands for one that is not known, elsewhere.
fn scratch() -> String {
    format!("/tmp/{GENERATED}")
}

impl Shell<'_> {
    /// Follows `call` if it runs a command elsewhere.
    pub(super) fn run_elsewhere(&mut self, call: Call) -> Result<bool> {
        let Invocation { path, args, global } = Invocation::of(call.program, call.args);
        let Some(remote) = remote(&path) else { return Ok(false) };
        let (options, words) = split(remote, args);
        let words = with_entry_point(&options, &args[..args.len() - words.len()], words, &path);
        if options.is_inert() || global.is_inert() {
            return Ok(true);
        }
        let volumes = options.values("volume").map(|volume| volume_fields(volume.as_str()));
        let binds = options.values("mount").map(|mount| mount_fields(mount.as_str()));
        let mounts: Vec<_> = volumes.chain(binds).filter_map(|it| self.mount(it?)).collect();
        let variables = self.passed_variables(&options);

        let first = self.analysis.accesses.len();
        self.on_machine(remote.place, |shell| {
            let home = format!("/home/{GENERATED}");
            shell.set("HOME", if remote.place == Place::Host { &home } else { "/root" })?;
            shell.enter(&scratch())?;
            options.values("chdir").try_for_each(|folder| shell.enter(folder.as_str()))?;
            for assignment in &variables {
                shell.assign(assignment)?.map_or(Ok(()), |name| shell.export(name))?;
            }
            shell.start_remote(remote.takes, &options, words)
        })?;
        if remote.place == Place::Container {
            self.map_to_host(first, &mounts)?;
        }
        Ok(true)
    }

    fn start_remote(&mut self, takes: Takes, options: &Options, words: Vec<Word>) -> Result {
        if let Some(code) = options.value("code") {
            return self.run_script(code.as_str());
        }
        match takes {
            Takes::Code if words.is_empty() => {
                let code = self.take_stdin();
                self.run_script(&code)
            }
            Takes::Code => self.run_script(&join(&words, ' ')),
            // Options after an image are for its own entry point, which is not known.
            _ if words.first().is_none_or(|first| first.as_str().starts_with('-')) => {
                self.print(unknown());
                Ok(())
            }
            _ => self.start(words).map(drop),
        }
    }

    /// The assignments for `-e NAME=value`, and for `-e NAME`, which passes this shell's value on.
    fn passed_variables(&mut self, options: &Options) -> Vec<String> {
        let assignment = |word: &Word| match word.as_str() {
            assignment if assignment.contains('=') => assignment.to_owned(),
            name => format!("{name}={}", self.variable(name)),
        };
        options.values("env").map(assignment).collect()
    }

    /// The mount, if its source is a folder. A plain name there is a volume's.
    fn mount(&mut self, (host, inside, is_read_only): MountFields) -> Option<Mount> {
        let is_folder = host.starts_with(|c| matches!(c, '/' | '.') || mark::is_unknown(c));
        is_folder.then(|| Mount {
            host: self.resolve(host),
            inside: self.resolve(inside),
            is_read_only,
        })
    }

    /// Gives a container's accesses, from the index `first` on, the paths that they reach outside
    /// it. The rest of a container is scratch.
    fn map_to_host(&mut self, first: usize, mounts: &[Mount]) -> Result {
        for access in &mut self.analysis.accesses[first..] {
            self.budget.spend(16 * mounts.len())?;
            if access.place != Place::Container {
                continue;
            }
            let reached = mounts.iter().filter_map(|mount| Some((mount, mount.on_host(access)?)));
            match reached.max_by_key(|(mount, _)| mount.inside.as_str().len()) {
                Some((mount, path)) if !(mount.is_read_only && access.kind.changes()) => {
                    (access.path, access.place) = (path, self.place)
                }
                _ => access.path = Target::folded(scratch()),
            }
        }
        Ok(())
    }
}

/// The program's own options, and the words that it runs elsewhere.
fn split(remote: Remote, args: &[Word]) -> (Options<'_>, &[Word]) {
    let (mut options, rest) = Options::leading(remote.options, args);
    let rest = match options.separator {
        Some(_) if remote.takes == Takes::AfterOptions => return (options, rest),
        _ => rest.get(remote.skipped..).unwrap_or_default(),
    };
    if remote.takes == Takes::Program {
        return (options, rest);
    }
    let (later, rest) = Options::leading(remote.options, rest);
    options.extend(later);
    (options, rest)
}

/// `words`, after the program that an option or the image is known to put before them.
fn with_entry_point(options: &Options, own: &[Word], words: &[Word], path: &[&str]) -> Vec<Word> {
    let image = own.last().filter(|_| path.last() == Some(&"run"));
    let usual = || entry_point(image?.file_name().split(':').next()?).map(Word::from);
    options.value("entrypoint").cloned().or_else(usual).into_iter().chain(words.to_vec()).collect()
}

/// A mount's source, its path in the container, and whether it is read-only.
type MountFields<'t> = (&'t str, &'t str, bool);

/// Reads the `source:target:ro,z` of `--volume`.
fn volume_fields(volume: &str) -> Option<MountFields<'_>> {
    let mut fields = volume.split(':');
    let (host, inside) = (fields.next()?, fields.next()?);
    Some((host, inside, fields.flat_map(|flags| flags.split(',')).any(|flag| flag == "ro")))
}

/// Reads the `type=bind,source=…,target=…,readonly` of `--mount`.
fn mount_fields(mount: &str) -> Option<MountFields<'_>> {
    let value = |keys: &[&str]| {
        let mut fields = mount.split(',').map(|it| it.split_once('=').unwrap_or((it, "true")));
        fields.find(|(key, _)| keys.contains(key)).map(|(_, value)| value)
    };
    let is_read_only = matches!(value(&["readonly", "ro"]), Some("true" | "1"));
    Some((value(&["source", "src"])?, value(&["target", "destination", "dst"])?, is_read_only))
}
