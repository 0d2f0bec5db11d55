//! Moving an agent's own hooks into `hooks.json`, and copying its rules there.

use std::path::{Path, PathBuf};

use hookgate::internal::config::{Config, Entry, HOOKS_FILE};
use hookgate::{Error, Source};
use serde_json::{Value, json};

use super::document::{Document, Placed, read};
use super::imported::Imported;
use super::rules::{self, CopiedRule, FoundRule};
use super::switches::read_settings;
use super::{Edit, Layout, Receipt, Setup};
use crate::{ALL, Agent, Role};

/// An import that has been planned. Nothing is written until [`Import::apply`].
#[derive(Debug)]
pub struct Import<'a> {
    /// The agent's file.
    pub from: PathBuf,
    /// The `hooks.json`.
    pub to: PathBuf,
    /// Each of the agent's hooks.
    pub found: Vec<Found>,
    /// Each of its `deny` and `ask` rules that `hooks.json` lacks.
    pub rules: Vec<FoundRule>,
    /// Other files with hooks of the agent's, and why they stay there.
    pub elsewhere: Vec<(PathBuf, &'static str)>,
    /// The changes, with hookgate's registration if that is missing.
    pub edits: Vec<Edit>,
    imported: Vec<Imported>,
    copied: Vec<CopiedRule>,
    setup: Setup<'a>,
}

/// One of the agent's hooks.
#[derive(Debug)]
pub struct Found {
    /// Its event, matcher and command.
    pub summary: String,
    /// Why it stays where it is, if it does.
    pub stays: Option<String>,
    /// The hook as hookgate will run it. `None` if it stays or cannot be loaded.
    pub entry: Option<Entry>,
}

impl Agent {
    /// Whether its hooks are in Claude Code's format, and so can be imported.
    pub fn is_importable(&self) -> bool {
        self.registration.layout().is_some_and(|layout| layout.importable.is_some())
    }

    /// Whether hookgate's hooks get the event that it calls `name`.
    fn passes_on(&self, name: &str) -> bool {
        self.trigger(name).is_some_and(|it| matches!(it.role, Role::Event(_) | Role::Failure))
    }
}

impl<'a> Setup<'a> {
    /// Works out the move of the user's hooks, or of those of `project`.
    pub fn import(self, project: Option<&Path>) -> Result<Import<'a>, Error> {
        let own_file = self.agent.file(self.env);
        let layout = self.agent.registration.layout();
        let Some((layout, project_file)) = layout.and_then(|it| Some((it, it.importable?))) else {
            return Err(Error::unusable(&own_file, "its hooks are not in Claude Code's format"));
        };
        let root = project.unwrap_or(&self.env.home);
        let from = project.map_or_else(|| own_file.clone(), |root| root.join(project_file));
        let (source, target) = (Document::open(&from)?, Document::open(&root.join(HOOKS_FILE))?);
        let mut edits = Vec::new();
        // Register hookgate before removing any hook. Its group then comes last in each list, so
        // emptied groups are kept and the remaining hooks keep their positions.
        match from == own_file {
            true => self.put_in(layout, &source, self.target())?,
            false => edits.extend(self.registered(self.target())?),
        }

        let (mut found, mut imported) = (Vec::new(), Vec::new());
        let earlier = self.all_imported()?;
        let hooks = self.with_obstacles(layout, &source);
        let present = target.hooks();
        let mut in_target = Vec::from_iter(&present);
        for (hook, stays) in &hooks {
            let entry =
                load(hook).ok().filter(|_| stays.is_none()).and_then(|mut it| it.entries.pop());
            found.push(Found { summary: summary(hook), stays: stays.clone(), entry });
            if stays.is_none() {
                let known: Vec<_> = earlier.iter().chain(&imported).collect();
                imported.push(copy(hook, &from, &target, &in_target, &known)?);
                in_target.push(hook);
            }
        }
        let moved = hooks.into_iter().rev().filter(|(_, stays)| stays.is_none());
        moved.for_each(|(hook, _)| hook.remove(layout.approves.is_some()));
        let (rules, copied) = rules::copy(&source, &target)?;
        // Write `hooks.json` first, so that a failure between the two writes loses no hook.
        edits.extend([target.edit(), source.edit()]);
        edits.retain(Edit::changes);
        let mut elsewhere = self.hooks_elsewhere(&from, project);
        let has_twin = |file: &PathBuf| {
            let hooks = Document::open(file).map(|it| it.hooks()).unwrap_or_default();
            *file != from && hooks.iter().any(|hook| imported.iter().any(|it| it.is(hook)))
        };
        let others = ALL.iter().filter(|it| it.is_importable()).map(|it| it.file(self.env));
        let twice = "some are the same as these, and fire twice until you import them too";
        elsewhere.extend(others.filter(has_twin).map(|file| (file, twice)));
        Ok(Import {
            from,
            to: target.path,
            found,
            rules,
            elsewhere,
            edits,
            imported,
            copied,
            setup: self,
        })
    }

    /// The agent's hooks, each with what keeps it from being moved.
    fn with_obstacles(self, layout: &Layout, source: &Document) -> Vec<(Placed, Option<String>)> {
        let settings = self.user_settings();
        let mut hooks: Vec<(Placed, Option<String>)> = Vec::new();
        for hook in source.hooks().into_iter().rev() {
            let holds_a_place = |(later, stays): &(Placed, Option<_>)| {
                stays.is_some() && later.event == hook.event && later.place.0 == hook.place.0
            };
            let stays = match layout.approves {
                _ if self.binary_of(&hook).is_some() => Some(String::new()),
                Some(_) if super::approval::is_switched_off(&settings, &source.path, &hook) => {
                    Some(format!("it is switched off in {}", self.agent.title))
                }
                Some(_) if hooks.iter().any(holds_a_place) => fault(&hook).or_else(|| {
                    Some("a hook after it in its group stays, and would lose its approval".into())
                }),
                _ if !self.agent.passes_on(&hook.event) => Some(format!(
                    "only {} has this event, and goes on running it",
                    self.agent.title
                )),
                _ => fault(&hook),
            };
            hooks.push((hook, stays));
        }
        hooks.retain(|(hook, _)| self.binary_of(hook).is_none());
        hooks.reverse();
        hooks
    }

    fn hooks_elsewhere(self, from: &Path, project: Option<&Path>) -> Vec<(PathBuf, &'static str)> {
        let files: Vec<_> = match project {
            Some(root) => self.agent.settings.project.iter().map(|it| root.join(it)).collect(),
            None => self.agent.user_files(self.env).collect(),
        };
        let has_hooks = |file: &PathBuf| {
            let settings = read_settings(file).unwrap_or_default();
            settings["hooks"].as_object().is_some_and(|it| it.values().any(Value::is_array))
        };
        let why = |file: PathBuf| match file.extension().is_some_and(|it| it == "toml") {
            true => (file, "hookgate does not edit TOML"),
            false => (file, "they are your own, and `hooks.json` is shared"),
        };
        files.into_iter().filter(|file| file != from).filter(has_hooks).map(why).collect()
    }
}

impl Import<'_> {
    /// How many hooks it moves.
    pub fn moved(&self) -> usize {
        self.imported.len()
    }

    /// How many rules it copies.
    pub fn copied(&self) -> usize {
        self.copied.len()
    }

    /// Makes the move, unless a file has changed since it was worked out.
    pub fn apply(self) -> Result<(), Error> {
        let _lock = self.setup.store().lock()?;
        for edit in &self.edits {
            if read(&edit.path)? != edit.before {
                return Err(Error::unusable(&edit.path, "it has just changed; run this again"));
            }
        }
        let mut receipt = Receipt::load(self.setup)?;
        receipt.imported.extend(self.imported);
        receipt.rules.extend(self.copied);
        receipt.commit(&self.edits)
    }
}

/// Adds a hook to `target`, unless it is among those that are `in_target` already.
fn copy(
    hook: &Placed,
    from: &Path,
    target: &Document,
    in_target: &[&Placed],
    known: &[&Imported],
) -> Result<Imported, Error> {
    let mut item = Imported {
        from: from.into(),
        to: target.path.clone(),
        event: hook.event.clone(),
        place: hook.place,
        group: hook.group.clone(),
        hook: hook.value.clone(),
        was_there: false,
    };
    match in_target.iter().find(|other| item.is(other)) {
        Some(twin) => {
            item.was_there =
                !known.iter().any(|it| it.to == item.to && it.is(twin) && !it.was_there);
        }
        None => target.append(&hook.event, &as_group(hook))?,
    }
    Ok(item)
}

fn as_group(hook: &Placed) -> Value {
    let mut group = hook.group.clone();
    group["hooks"] = json!([hook.value]);
    group
}

/// A `hooks.json` that holds just this hook.
fn load(hook: &Placed) -> Result<Config, Error> {
    let file = json!({ "hooks": { &hook.event: [as_group(hook)] } }).to_string();
    Config::parse(Source::Claude, Path::new(HOOKS_FILE), file.as_bytes())
}

/// The error that this hook would cause in `hooks.json`, if any.
fn fault(hook: &Placed) -> Option<String> {
    match load(hook) {
        Ok(config) => config.faults.into_iter().next().map(|it| format!("in hooks.json, {it}")),
        Err(_) => Some("it is not a valid hook".into()),
    }
}

fn summary(hook: &Placed) -> String {
    let matcher = if hook.is_narrowed() { format!(" [{}]", hook.matcher()) } else { String::new() };
    let what = match hook.command() {
        "" => format!("a hook of type {}", hook.value["type"]),
        command => command.into(),
    };
    format!("{}{matcher}: {what}", hook.event)
}
