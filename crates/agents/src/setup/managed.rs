//! Registering in the settings that an administrator manages for all of a machine's users.

use std::path::{Path, PathBuf};

use hookgate::Error;
use hookgate_platform::admin::for_this_system;
use serde_json::{Value, json};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::document::{Document, read};
use super::{Edit, Layout, Registration, Setup};
use crate::Agent;

/// The argument by which hookgate knows that it was started by a managed registration.
pub const MANAGED_FLAG: &str = "--managed";

/// An agent's managed settings.
pub(crate) struct Managed {
    /// The file on Linux, on macOS and on Windows.
    pub files: [&'static str; 3],
    /// The keys that have to be set there, so that the user's own settings cannot switch hooks off.
    pub forces: &'static [(&'static str, bool)],
    /// The user's off switches that are known to have no effect on a managed registration.
    pub outlasts: &'static [&'static str],
}

impl Agent {
    /// Its managed settings, if it has any.
    pub fn managed_settings(&self) -> Option<&'static Path> {
        self.managed.as_ref().map(|managed| for_this_system(managed.files))
    }

    /// The file that has hookgate's managed registration: those settings, or a plugin beside them.
    pub(crate) fn managed_file(&self) -> Option<PathBuf> {
        let settings = self.managed_settings()?;
        Some(match self.registration {
            Registration::Settings(_) => settings.into(),
            Registration::Plugin(_) => settings.with_file_name("hookgate.js"),
        })
    }

    /// Whether it has a managed registration. This is cheap enough for an event.
    pub fn is_managed(&self) -> bool {
        let text = self.managed_file().and_then(|file| read(&file).ok()?);
        text.is_some_and(|text| text.contains(MANAGED_FLAG))
    }
}

impl Setup<'_> {
    /// The keys that this registration sets, each as its path and its value.
    pub(super) fn forced(self) -> impl Iterator<Item = (Vec<&'static str>, bool)> {
        let managed = self.agent.managed.as_ref().filter(|_| self.is_managed);
        let keys = managed.into_iter().flat_map(|managed| managed.forces);
        keys.map(|&(key, value)| (key.split('.').collect(), value))
    }

    /// A managed plugin is loaded only if the settings list it. This adds it there, or takes it out.
    pub(super) fn list_plugin(self, is_listed: bool) -> Result<Option<Edit>, Error> {
        let Some(settings) = self.agent.managed_settings().filter(|_| self.is_managed) else {
            return Ok(None);
        };
        let (document, url) =
            (Document::open(settings)?, format!("file://{}", self.file().display()));
        document.set_listed("plugin", &url, is_listed)?;
        Ok(Some(document.edit()))
    }

    /// The edit that adds hookgate's entries to a TOML file if `is_registered`, or else removes
    /// them.
    pub(super) fn edit_toml(self, layout: &Layout, is_registered: bool) -> Result<Edit, Error> {
        let path = self.file();
        let before = read(&path)?;
        let mut edit = Edit { after: before.clone(), before, path };
        // Try the change on a JSON copy first, to learn whether there is anything to do.
        let as_json = self.open()?;
        match is_registered {
            true => self.put_in(layout, &as_json, self.target())?,
            false => self.take_out(layout, &as_json, |_| true),
        }
        if !as_json.edit().changes() {
            return Ok(edit);
        }

        let unusable = |reason: &str| Error::unusable(&edit.path, reason);
        let text = edit.before.as_deref().unwrap_or_default();
        let mut toml: DocumentMut = text.parse().map_err(|error| unusable(&format!("{error}")))?;
        let not_tables = || unusable("write its `hooks` as tables such as [[hooks.PreToolUse]]");
        for (path, value) in self.forced().filter(|_| is_registered) {
            let (key, tables) = path.split_last().unwrap_or((&"", &[]));
            let table =
                tables.iter().try_fold(toml.as_item_mut(), |item, name| table_in(item, name));
            table.ok_or_else(not_tables)?[key] = toml_edit::value(value);
        }
        let hooks = table_in(toml.as_item_mut(), "hooks").and_then(Item::as_table_mut);
        let hooks = hooks.ok_or_else(not_tables)?;
        hooks.retain(|_, groups| {
            let Some(groups) = groups.as_array_of_tables_mut() else { return true };
            groups.retain(|group| !self.is_our_group(group));
            !groups.is_empty()
        });
        for trigger in self.agent.registered_triggers().filter(|_| is_registered) {
            let groups = hooks.entry(trigger.name).or_insert(ArrayOfTables::new().into());
            let group = group_of(&(layout.hook)(trigger, self.line(trigger)));
            groups.as_array_of_tables_mut().ok_or_else(not_tables)?.push(group);
        }
        edit.after = Some(toml.to_string());
        Ok(edit)
    }

    fn is_our_group(self, group: &Table) -> bool {
        let is_ours = |hook: &Table| {
            hook.get("command").and_then(Item::as_str).and_then(|it| self.binary_in(it)).is_some()
        };
        let hooks = group.get("hooks").and_then(Item::as_array_of_tables);
        hooks.is_some_and(|hooks| hooks.iter().all(is_ours))
    }
}

/// A TOML file as a JSON document, to be looked at and not written.
pub(super) fn toml_as_json(path: &Path) -> Result<Document, Error> {
    let parsed = read(path)?.map(|text| toml::from_str::<Value>(&text)).transpose();
    let value = parsed.map_err(|error| Error::unusable(path, error))?;
    Document::parse(path, Some(value.unwrap_or(json!({})).to_string()))
}

/// The table called `name` in `parent`, which is made if it is missing.
fn table_in<'a>(parent: &'a mut Item, name: &str) -> Option<&'a mut Item> {
    let mut new = Table::new();
    new.set_implicit(true);
    let item = parent.as_table_like_mut()?.entry(name).or_insert(new.into());
    item.is_table_like().then_some(item)
}

/// A group that holds only `hook`, whose fields are text and whole numbers.
fn group_of(hook: &Value) -> Table {
    let field = |(key, value): (&String, &Value)| {
        let value = value.as_i64().map(toml_edit::value).or(value.as_str().map(toml_edit::value));
        Some((key.clone(), value?))
    };
    let hook: Table = hook.as_object().into_iter().flatten().filter_map(field).collect();
    Table::from_iter([("hooks", ArrayOfTables::from_iter([hook]))])
}
