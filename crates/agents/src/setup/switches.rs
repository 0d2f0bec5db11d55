//! What switches an agent's hooks off: `doctor` reports it, and `protect` keeps the agent from it.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate::Builder;
use hookgate_core::guarded::{self, AgentProgram, Guarded, SettingsFile, is_dotenv, parse_dotenv};
use hookgate_platform::admin::for_this_system;
use serde_json::{Value, json};

use super::Finding;
use super::document::{Document, read};
use crate::{ALL, Agent, Environment};

impl Agent {
    /// The settings, `.env` files and variables that switch hooks off in this agent in `project`.
    pub fn switched_off(&self, env: &Environment, project: &Path) -> Vec<Finding> {
        let mut files = self.settings_files(env, project);
        // A `.env` counts in any folder above the project, and in the home folder.
        let dotenvs = self.settings.project.iter().filter(|file| is_dotenv(Path::new(file)));
        for file in dotenvs {
            files.extend(project.ancestors().chain([&*env.home]).map(|it| it.join(file)));
        }
        files.sort();
        files.dedup();

        let names = self.settings.switches.iter().filter_map(|switch| switch.variable());
        // The variable that moves the agent's folder does no harm here, since `setup` follows it.
        let names =
            names.filter(|&name| self.folder.moved_by.is_none_or(|(mover, _)| mover != name));
        let set = names.filter_map(|name| Some((name, (env.variable)(name)?.into_string().ok()?)));
        let variables = ("the environment".into(), json!({ "env": Value::from_iter(set) }));
        let with_place = |file: &PathBuf| Some((file.display().to_string(), read_settings(file)?));
        let managed = self.managed.as_ref().filter(|_| self.is_managed());
        let is_outlasted = |key| managed.is_some_and(|managed| managed.outlasts.contains(&key));
        let mut findings = Vec::new();
        for (place, settings) in files.iter().filter_map(with_place).chain([variables]) {
            for switch in self
                .settings
                .switches
                .iter()
                .filter(|it| it.is_off(&settings) && !is_outlasted(it.key))
            {
                let key = switch.name();
                findings.push(Finding::new(
                    format!("`{key}` in {place} switches hookgate off in {}", self.title),
                    format!("Take `{key}` out of there."),
                ));
            }
        }
        findings
    }

    /// The administrator's setting that keeps the user's hooks from running, if there is one.
    pub(super) fn allows_only_managed_hooks(&self) -> Option<Finding> {
        let managed = self.settings.only_managed.as_ref()?;
        let file = for_this_system(managed.file);
        // Claude Code also reads the files in `managed-settings.d`.
        let more = fs::read_dir(file.with_extension("d")).into_iter().flatten().flatten();
        let mut files = [file.to_owned()].into_iter().chain(more.map(|entry| entry.path()));
        let file =
            files.find(|file| read_settings(file).is_some_and(|it| it[managed.key] == true))?;
        Some(Finding::new(
            format!(
                "`{}` in {} lets {} run only managed hooks, and hookgate is not among them",
                managed.key,
                file.display(),
                self.title
            ),
            format!("Ask your administrator to run `hookgate setup --managed {}`.", self.name),
        ))
    }

    fn guarded(&self, env: &Environment) -> Guarded {
        let (file, folder) = (self.file(env), self.folder(env));
        let paths = self.user_files(env).chain(self.settings.project.iter().map(Into::into));
        let (switches, registration) = (self.settings.switches, guarded::Registration::None);
        let in_folder = |skill: &&str| {
            skill.strip_prefix(self.folder.usual)?.strip_prefix('/').map(|it| folder.join(it))
        };
        let skills = self.settings.skills.iter();
        let mut guarded = Guarded {
            paths: self
                .managed_settings()
                .map(Into::into)
                .into_iter()
                .chain(self.managed_file())
                .collect(),
            settings: paths.map(|path| SettingsFile { path, switches, registration }).collect(),
            skills: skills.clone().map(PathBuf::from).chain(skills.filter_map(in_folder)).collect(),
        };
        let registration = match self.needs_approval() {
            true => guarded::Registration::Positions,
            false => guarded::Registration::Entries,
        };
        match self.file.contains("hookgate") {
            true => guarded.paths.push(file),
            false => {
                guarded.settings.push(SettingsFile { path: file, switches: &[], registration })
            }
        }
        guarded
    }
}

/// Has `protect` guard, for all agents, hookgate's binary and registrations, and the keys and
/// commands that switch hooks off.
pub fn guard(builder: Builder<'_>, env: Environment) -> Builder<'_> {
    let program = |agent: &Agent| AgentProgram {
        name: agent.name,
        arguments: agent.settings.arguments,
        switches: agent.settings.switches,
    };
    builder.guard_programs(ALL.map(program)).guard(move || guarded(&env))
}

fn guarded(env: &Environment) -> Guarded {
    let mut paths = Vec::from_iter(std::env::current_exe());
    // The registered path may be a link to it.
    paths.extend(std::env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute()));
    let binary = Guarded { paths, ..Guarded::default() };
    ALL.iter().map(|agent| agent.guarded(env)).fold(binary, Guarded::merge)
}

/// The settings in a file of an agent, which is JSON, TOML or a `.env`. `None` if it cannot be read.
pub(crate) fn read_settings(file: &Path) -> Option<Value> {
    match file.extension() {
        _ if is_dotenv(file) => Some(parse_dotenv(&read(file.is_file().then_some(file)?).ok()??)),
        Some(extension) if extension == "toml" => toml::from_str(&read(file).ok()??).ok(),
        _ => Some(Document::open(file).ok()?.value()),
    }
}
