//! Whether an agent would really run hookgate, and what has to stay as it is for that.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate::Error;
use hookgate_core::guarded::{self, Guarded, SettingsFile};
use hookgate_platform::fs::has_run_bit;
use hookgate_platform::process::POSIX_SHELL;
use serde::Serialize;
use serde_json::Value;

use super::document::{Document, read};
use super::{Leniency, Setup, Status};
use crate::{ALL, Agent, Environment};

/// Something that keeps hooks from running.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What is wrong, and where.
    pub problem: String,
    /// What to do.
    pub cure: String,
}

impl Finding {
    /// A problem and its cure.
    pub fn new(problem: impl ToString, cure: impl ToString) -> Self {
        Self { problem: problem.to_string(), cure: cure.to_string() }
    }
}

impl Setup<'_> {
    /// All that would keep the agent from running hooks in `project`.
    pub fn check(self, project: &Path) -> Vec<Finding> {
        let mut findings = self.check_registration().unwrap_or_else(|error| {
            let cure = format!("Mend the file, then run `hookgate setup {}`.", self.agent.name);
            vec![Finding::new(error, cure)]
        });
        findings.extend(self.agent.switched_off(self.env, project));
        findings
    }

    fn check_registration(self) -> Result<Vec<Finding>, Error> {
        let (file, title) = (self.agent.file(self.env), self.agent.title);
        let to_set_up = |problem| {
            Ok(vec![Finding::new(problem, format!("Run `hookgate setup {}`.", self.agent.name))])
        };
        let can_run = |it: fs::Metadata| it.is_file() && (has_run_bit(&it) || !POSIX_SHELL);
        match self.status()? {
            Status::Absent => {
                return to_set_up(format!("hookgate is not registered in {}", file.display()));
            }
            Status::Whole(binary) | Status::Partial(binary)
                if !fs::metadata(&binary).is_ok_and(can_run) =>
            {
                return to_set_up(format!(
                    "the registered binary {binary} is missing or cannot be run, so all is blocked"
                ));
            }
            Status::Partial(_) => {
                return to_set_up(format!(
                    "hookgate's entries in {} are incomplete, edited or out of date",
                    file.display()
                ));
            }
            Status::Whole(_) => {}
        }
        let Some(layout) = self.agent.registration.layout() else { return Ok(Vec::new()) };
        let document = Document::open(&file)?;
        let is_fatal = |liberty| !layout.tolerates.contains(&liberty) && document.takes(liberty);
        if let Some((_, liberty)) = Leniency::ALL.into_iter().find(|&(it, _)| is_fatal(it)) {
            return Ok(vec![Finding::new(
                format!("{title} cannot read {} because of its {liberty}", file.display()),
                format!("Save it without the {liberty}. Until then, no hook runs."),
            )]);
        }
        let Some(approves) = layout.approves else { return Ok(Vec::new()) };
        let (settings, mut waiting) = (self.user_settings(), self.ours(&document));
        waiting.retain(|hook| !approves(&settings, &file, hook));
        let events: Vec<_> = waiting.iter().map(|hook| hook.event.as_str()).collect();
        let problem = format!(
            "hookgate is not approved in {title}, which silently skips it on {}",
            events.join(", ")
        );
        let cure = format!(
            "Start `{}` and choose \"Trust all and continue\", or approve the hooks under /hooks.",
            self.agent.name
        );
        Ok(Vec::from_iter((!events.is_empty()).then(|| Finding::new(problem, cure))))
    }

    /// The agent's main settings file, or null if it cannot be read.
    pub(super) fn user_settings(self) -> Value {
        let file = self.agent.user_files(self.env).next();
        file.and_then(|file| read_settings(&file)).unwrap_or_default()
    }
}

impl Agent {
    /// The settings of the user and of `project` that switch hooks off in this agent.
    pub fn switched_off(&self, env: &Environment, project: &Path) -> Vec<Finding> {
        let mut findings = Vec::new();
        for file in self.settings_files(env, project) {
            let Some(settings) = read_settings(&file) else { continue };
            for switch in self.settings.switches.iter().filter(|it| it.is_off(&settings)) {
                let (key, file) = (switch.key, file.display());
                findings.push(Finding::new(
                    format!("`{key}` in {file} switches hookgate off in {}", self.title),
                    format!("Take `{key}` out of that file."),
                ));
            }
        }
        findings
    }

    fn guarded(&self, env: &Environment) -> Guarded {
        let file = self.file(env);
        let paths = self.user_files(env).chain(self.settings.project.iter().map(Into::into));
        let (switches, registration) = (self.settings.switches, guarded::Registration::None);
        let mut settings: Vec<_> =
            paths.map(|path| SettingsFile { path, switches, registration }).collect();
        if self.file.contains("hookgate") {
            return Guarded { paths: vec![file], settings };
        }
        let registration = match self.needs_approval() {
            true => guarded::Registration::Positions,
            false => guarded::Registration::Entries,
        };
        settings.push(SettingsFile { path: file, switches: &[], registration });
        Guarded { paths: Vec::new(), settings }
    }
}

/// What `protect` has to guard for all agents: hookgate's binary, its registrations, and the keys
/// that switch hooks off.
pub fn guarded(env: &Environment) -> Guarded {
    let mut paths = Vec::from_iter(std::env::current_exe());
    // The registered path may be a link to it.
    paths.extend(std::env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute()));
    let binary = Guarded { paths, settings: Vec::new() };
    ALL.iter().map(|agent| agent.guarded(env)).fold(binary, Guarded::merge)
}

pub(crate) fn read_settings(file: &Path) -> Option<Value> {
    match file.extension()? == "toml" {
        true => toml::from_str(&read(file).ok()??).ok(),
        false => Some(Document::open(file).ok()?.value()),
    }
}
