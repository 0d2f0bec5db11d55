//! The plugins that are installed in an agent and bring hooks along. The agent runs those itself,
//! so they have no effect under the others.

use std::fmt;
use std::path::{Path, PathBuf};

use hookgate_core::json;
use hookgate_core::text::inert;
use hookgate_platform::fs::read_text;
use hookgate_platform::line::Dialect;
use serde::Serialize;
use serde_json::Value;

use crate::{ALL, Agent, Environment};

/// Where Claude Code lists its plugins, from its folder.
const REGISTRY: &str = "plugins/installed_plugins.json";

/// A plugin with hooks that one agent has installed and switched on.
#[derive(Debug, Serialize)]
pub struct AgentPlugin {
    /// The agent's name in a sentence.
    pub agent: &'static str,
    /// Its name, such as `linter@tools`.
    pub name: String,
    /// Where it is installed.
    pub folder: PathBuf,
    /// The event and the command of each of its hooks.
    pub hooks: Vec<(String, String)>,
}

/// The plugins with hooks that apply in `env`'s folder, of every agent.
pub fn agent_plugins(env: &Environment) -> Vec<AgentPlugin> {
    ALL.into_iter().flat_map(|agent| agent.plugins(env)).collect()
}

impl Agent {
    /// Its plugins with hooks that apply in `env`'s folder.
    pub fn plugins(&self, env: &Environment) -> Vec<AgentPlugin> {
        let registry = read(&self.folder(env).join(REGISTRY));
        let mut plugins = Vec::new();
        for (name, installs) in registry["plugins"].as_object().into_iter().flatten() {
            let applies = |install: &&Value| {
                install["projectPath"].as_str().is_none_or(|project| env.cwd.starts_with(project))
            };
            if let Some(install) = one_or_many(installs).iter().find(applies)
                && let Some(folder) = install["installPath"].as_str().map(PathBuf::from)
                && self.has_enabled(name, env)
            {
                let hooks = hooks_of(&folder);
                plugins.push(AgentPlugin { agent: self.title, name: name.clone(), folder, hooks });
            }
        }
        plugins.retain(|plugin| !plugin.hooks.is_empty());
        plugins
    }

    /// Whether `plugin` is switched on. The last file that names it decides, and the project's
    /// settings are read after the user's.
    fn has_enabled(&self, plugin: &str, env: &Environment) -> bool {
        let of_project = self.settings.project.iter().map(|file| env.cwd.join(file));
        let files = [self.file(env)].into_iter().chain(of_project);
        files.filter_map(|file| read(&file)["enabledPlugins"][plugin].as_bool()).next_back()
            == Some(true)
    }
}

/// A plugin's hooks are in `hooks/hooks.json`, in files that its manifest names, or in the manifest.
fn hooks_of(folder: &Path) -> Vec<(String, String)> {
    let manifest = read(&folder.join(".claude-plugin/plugin.json"));
    let declared = one_or_many(&manifest["hooks"]).iter().map(|hooks| match hooks.as_str() {
        Some(file) => read(&folder.join(file)),
        None => hooks.clone(),
    });
    let mut found = Vec::new();
    for config in [read(&folder.join("hooks/hooks.json"))].into_iter().chain(declared) {
        for (event, groups) in
            config.get("hooks").unwrap_or(&config).as_object().into_iter().flatten()
        {
            for hook in one_or_many(groups).iter().flat_map(|group| one_or_many(&group["hooks"])) {
                let what = hook["command"].as_str().or(hook["type"].as_str());
                let hook = what.map(|what| (event.clone(), what.into()));
                found.extend(hook.filter(|hook| !found.contains(hook)));
            }
        }
    }
    found
}

/// Null if the file is missing or is no JSON, which the agent reports itself.
fn read(file: &Path) -> Value {
    let text = read_text(file).ok().flatten().unwrap_or_default();
    json::parse(text.as_bytes()).unwrap_or_default()
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A few lines that name its hooks, and say how to run them under every agent.
impl fmt::Display for AgentPlugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "The plugin {} has hooks that run only in {}:", inert(&self.name), self.agent)?;
        for (event, command) in &self.hooks {
            writeln!(f, "  {}: {}", inert(event), inert(command))?;
        }
        write!(
            f,
            "  To run them under every agent, switch it off there and run `hookgate plugin install \
             --unsandboxed {}`.",
            inert(&Dialect::NATIVE.quote(&self.folder.to_string_lossy())),
        )
    }
}
