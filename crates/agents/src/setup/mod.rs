//! Registering hookgate with an agent, and undoing that.
//!
//! A change is worked out whole, as [`Edit`]s, before anything is written, so a file that cannot be
//! parsed stops it with nothing lost.

mod approval;
mod check;
mod document;
mod finding;
mod import;
mod imported;
mod layout;
mod managed;
mod outdated;
mod probe;
mod receipt;
mod rules;
mod switches;
mod versions;

use std::path::{Path, PathBuf};

use hookgate::{Error, Store};
use hookgate_platform::fs::Lock;
use hookgate_platform::line::Dialect;

pub(crate) use approval::codex_approves;
pub use finding::Finding;
pub use import::{Found, Import};
pub(crate) use layout::{Layout, Leniency, Registration, hook, shell};
pub use managed::MANAGED_FLAG;
pub(crate) use managed::Managed;
pub use receipt::Edit;
pub use rules::FoundRule;
pub use switches::guard;
pub(crate) use switches::read_settings;
pub(crate) use versions::Versions;

use crate::{Agent, Environment};
use document::{Document, Placed, read};
use receipt::Receipt;
use versions::Target;

/// The line of a plugin that holds the binary's path.
const BINARY_LINE: &str = "const BINARY = ";

/// One agent and one hookgate binary, on one machine.
#[derive(Debug, Clone, Copy)]
pub struct Setup<'a> {
    /// The agent.
    pub agent: &'static Agent,
    /// The absolute path of the binary.
    pub binary: &'a str,
    /// The home folder and the environment variables.
    pub env: &'a Environment,
    /// Whether it is about the agent's managed settings, for all users, and not this user's own.
    pub is_managed: bool,
}

/// How hookgate is registered with an agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    /// Not at all.
    Absent,
    /// For every event, with the binary at this path.
    Whole(String),
    /// With entries that are missing, edited or from another version.
    Partial(String),
}

/// What [`Setup::remove`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Removal {
    /// Whether there was anything to remove.
    pub changed: bool,
    /// How many imported hooks went back to the agent's own settings.
    pub restored: usize,
}

impl Setup<'_> {
    /// The file that hookgate is registered in.
    pub fn file(self) -> PathBuf {
        let managed = self.agent.managed_file().filter(|_| self.is_managed);
        managed.unwrap_or_else(|| self.agent.file(self.env))
    }

    /// The command that makes this registration.
    pub fn command(self) -> String {
        let flag = if self.is_managed { "--managed " } else { "" };
        format!("hookgate setup {flag}{}", self.agent.name)
    }

    /// How hookgate is registered now, with this binary or another.
    pub fn status(self) -> Result<Status, Error> {
        let Some(text) = read(&self.file())? else { return Ok(Status::Absent) };
        let binary = match &self.agent.registration {
            Registration::Settings(_) => {
                let hooks = self.open()?.hooks();
                hooks.iter().find_map(|hook| self.binary_of(hook))
            }
            Registration::Plugin(_) => text.lines().find_map(|line| {
                serde_json::from_str(line.strip_prefix(BINARY_LINE)?.strip_suffix(';')?).ok()
            }),
        };
        let Some(binary) = binary else { return Ok(Status::Absent) };
        let registered = Setup { binary: &binary, ..self };
        let target = registered.target();
        Ok(match registered.differs(target)? && registered.differs(target.with_shell())? {
            true => Status::Partial(binary),
            false => Status::Whole(binary),
        })
    }

    /// Registers the binary for every event, and tells whether that changed anything.
    pub fn register(self) -> Result<bool, Error> {
        let target = self.target();
        if !self.differs(target)? {
            return Ok(false);
        }
        let _lock = self.lock()?;
        Receipt::load(self)?.commit(&self.registered(target)?)?;
        Ok(true)
    }

    /// Takes hookgate out, and puts imported hooks back.
    pub fn remove(self) -> Result<Removal, Error> {
        if !Receipt::exists(self) && self.status()? == Status::Absent {
            return Ok(Removal { changed: false, restored: 0 });
        }
        let _lock = self.lock()?;
        let receipt = Receipt::load(self)?;
        let file = self.file();
        let (mut documents, mut edits) = (Vec::new(), Vec::new());
        match &self.agent.registration {
            Registration::Settings(layout) if self.is_toml() => {
                edits.push(self.edit_toml(layout, false)?)
            }
            Registration::Settings(layout) => {
                let document = Document::open(&file)?;
                self.take_out(layout, &document, |_| true);
                documents.push(document);
            }
            Registration::Plugin(_) => {
                edits.extend(self.list_plugin(false)?);
                edits.push(Edit { before: read(&file)?, after: None, path: file });
            }
        }
        let restored = self.restore(&receipt.imported, &mut documents)?;
        rules::take_back(&receipt.rules, &mut documents)?;
        edits.extend(documents.iter().map(Document::edit));
        let changed = receipt.undo(edits)?;
        Ok(Removal { changed, restored })
    }

    /// Whether to register for `target` would change anything.
    fn differs(self, target: Target) -> Result<bool, Error> {
        Ok(self.registered(target)?.iter().any(Edit::changes))
    }

    /// The edits that would register hookgate for `target`. Nothing is written.
    fn registered(self, target: Target) -> Result<Vec<Edit>, Error> {
        let file = self.file();
        match &self.agent.registration {
            Registration::Settings(layout) if self.is_toml() => {
                Ok(vec![self.edit_toml(layout, true)?])
            }
            Registration::Settings(layout) => {
                let document = Document::open(&file)?;
                self.put_in(layout, &document, target)?;
                Ok(vec![document.edit()])
            }
            Registration::Plugin(source) => {
                let before = read(&file)?;
                if before.as_ref().is_some_and(|text| !text.contains(BINARY_LINE)) {
                    let reason = "hookgate did not write this file; move it away and try again";
                    return Err(Error::unusable(&file, reason));
                }
                let plugin = Edit { before, after: Some(self.plugin(source)), path: file };
                Ok([plugin].into_iter().chain(self.list_plugin(true)?).collect())
            }
        }
    }

    fn plugin(self, source: &str) -> String {
        let [binary, agent, broken] =
            [self.binary, self.agent.name, &self.internal_error_message()]
                .map(serde_json::Value::from);
        let flags = serde_json::Value::from_iter(self.is_managed.then_some(MANAGED_FLAG));
        format!(
            "// Written by `hookgate setup`, which overwrites any change.\n\
             {BINARY_LINE}{binary};\nconst AGENT = {agent};\nconst FLAGS = {flags};\n\
             const BROKEN = {broken};\n\n{}\n{source}",
            include_str!("../adapters/plugin.js"),
        )
    }

    fn internal_error_message(self) -> String {
        self.agent.internal_error_message("is missing or was killed", self.env)
    }

    /// The binary that `hook` runs, if it is a registration of hookgate.
    fn binary_of(self, hook: &Placed) -> Option<String> {
        match hook.value["args"].get(0) {
            Some(first) => {
                (first == "hook" && self.is_hookgate(hook.command())).then(|| hook.command().into())
            }
            None => self.binary_in(hook.command()),
        }
    }

    /// The binary that a shell command runs, if that command is a registration of hookgate.
    fn binary_in(self, line: &str) -> Option<String> {
        let (program, rest) = Dialect::NATIVE.split(line);
        (self.is_hookgate(&program) && rest.trim_start().starts_with("hook ")).then_some(program)
    }

    fn is_hookgate(self, program: &str) -> bool {
        let name = Path::new(program).file_name().unwrap_or_default();
        name.to_string_lossy().starts_with("hookgate") || program == self.binary
    }

    /// Opens the settings file that hookgate is registered in. TOML is read as a JSON copy.
    fn open(self) -> Result<Document, Error> {
        let file = self.file();
        if self.is_toml() { managed::toml_as_json(&file) } else { Document::open(&file) }
    }

    fn is_toml(self) -> bool {
        self.file().extension().is_some_and(|ending| ending == "toml")
    }

    /// Locks the user's store, except for a managed registration. That runs under `sudo`, where it
    /// could leave a lock file owned by root in a user's home folder.
    fn lock(self) -> Result<Option<Lock>, Error> {
        (!self.is_managed).then(|| self.store().lock()).transpose()
    }

    fn store(self) -> Store {
        Store::in_home(&self.env.home)
    }
}

impl Agent {
    /// Whether the agent seems to be on this machine: its folder or its program is.
    pub fn is_installed(&self, env: &Environment) -> bool {
        self.folder(env).is_dir() || env.programs(self.name).next().is_some()
    }

    /// Whether `setup` is done only once the user has approved the hooks in the agent.
    pub fn needs_approval(&self) -> bool {
        self.registration.layout().is_some_and(|layout| layout.approves.is_some())
    }

    /// The user's settings files, the main one first.
    fn user_files(&self, env: &Environment) -> impl Iterator<Item = PathBuf> + use<> {
        let folder = self.folder(env);
        self.settings.user.iter().map(move |name| folder.join(name))
    }

    /// The settings files that count in `project`: the user's, and then the project's.
    pub(crate) fn settings_files(&self, env: &Environment, project: &Path) -> Vec<PathBuf> {
        let user = self.user_files(env);
        let folders = project.ancestors().take_while(|&folder| folder != env.home);
        // Agents read a project's settings at the root of its repository too.
        let root = folders.clone().position(|folder| folder.join(".git").exists());
        let in_folder = |folder: &Path| {
            self.settings.project.iter().map(|file| folder.join(file)).collect::<Vec<_>>()
        };
        user.chain(folders.take(root.unwrap_or(0) + 1).flat_map(in_folder)).collect()
    }
}
