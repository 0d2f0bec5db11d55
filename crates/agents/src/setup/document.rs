//! A JSON file with hooks and rules, edited in place: comments, order and layout stay.

use std::fs;
use std::path::{Path, PathBuf};

use hookgate::Error;
use hookgate::internal::At;
use hookgate::internal::config::JSONC;
use hookgate_platform::fs::if_present;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{
    CstArray, CstContainerNode, CstInputValue, CstNode, CstObject, CstRootNode,
};
use serde_json::{Value, json};

use super::{Edit, Leniency};

const BOM: &str = "\u{feff}";

/// The exact text of a file, if there is one.
pub(super) fn read(path: &Path) -> Result<Option<String>, Error> {
    let text = if_present(fs::read(path)).at(path)?.map(String::from_utf8).transpose();
    text.map_err(|_| Error::unusable(path, "it is not UTF-8 text; save it as UTF-8"))
}

pub(super) struct Document {
    pub path: PathBuf,
    before: Option<String>,
    root: CstRootNode,
    top: CstObject,
    /// The syntax tree as text before any edit. Unlike `before`, it has braces for an empty file.
    pristine: String,
}

/// One hook, and where it stands.
pub(crate) struct Placed {
    pub event: String,
    /// Its group's position in the event's list, and its own in the group.
    pub place: (usize, usize),
    /// The keys of its group other than `hooks`.
    pub group: Value,
    pub value: Value,
    node: CstNode,
}

impl Document {
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::parse(path, read(path)?)
    }

    /// The one of `documents` that is for `path`. If there is none yet, it is opened and added.
    pub fn among<'d>(documents: &'d mut Vec<Self>, path: &Path) -> Result<&'d Self, Error> {
        let at = documents.iter().position(|it| it.path == path).unwrap_or(documents.len());
        if at == documents.len() {
            documents.push(Self::open(path)?);
        }
        Ok(&documents[at])
    }

    pub fn parse(path: &Path, before: Option<String>) -> Result<Self, Error> {
        let text = before.as_deref().unwrap_or_default().trim_start_matches(BOM);
        let root = CstRootNode::parse(text, &JSONC).map_err(|error| Error::syntax(path, &error))?;
        let refuse = |reason| Error::unusable(path, reason);
        let top = root.object_value_or_create().ok_or_else(|| refuse("it is not a JSON object"))?;
        let hooks = top.object_value("hooks");
        if hooks.is_none() && top.get("hooks").is_some() {
            return Err(refuse("its `hooks` is not an object"));
        }
        // Refuse duplicate keys: the agent would read the last one, while we would edit the first.
        let is_twice = |object: &CstObject, key: &str| {
            let keys = object.properties().into_iter().filter_map(|it| it.decoded_name());
            keys.filter(|it| it == key).count() > 1
        };
        let has_event_twice = |hooks: CstObject| {
            hooks
                .properties()
                .iter()
                .filter_map(|it| it.decoded_name())
                .any(|it| is_twice(&hooks, &it))
        };
        if is_twice(&top, "hooks") || hooks.is_some_and(has_event_twice) {
            return Err(refuse("it has `hooks`, or one of its events, twice; merge the two"));
        }
        Ok(Self { path: path.into(), before, pristine: root.to_string(), root, top })
    }

    /// Whether the file as it was read needs this leniency.
    pub fn needs(&self, leniency: Leniency) -> bool {
        let without = match leniency {
            Leniency::ByteOrderMark => return self.before.iter().any(|it| it.starts_with(BOM)),
            Leniency::Comments => ParseOptions { allow_comments: false, ..JSONC },
            Leniency::TrailingCommas => ParseOptions { allow_trailing_commas: false, ..JSONC },
        };
        CstRootNode::parse(&self.pristine, &without).is_err()
    }

    pub fn value(&self) -> Value {
        self.top.to_serde_value().unwrap_or_default()
    }

    /// The file's text before and after the changes made so far.
    pub fn edit(&self) -> Edit {
        let (path, before, text) = (self.path.clone(), self.before.clone(), self.root.to_string());
        let bom = if self.needs(Leniency::ByteOrderMark) { BOM } else { "" };
        let after =
            if text == self.pristine { before.clone() } else { Some(format!("{bom}{text}")) };
        Edit { path, before, after }
    }

    /// Every hook, in the file's order.
    pub fn hooks(&self) -> Vec<Placed> {
        let events = self.top.object_value("hooks").map(|it| it.properties()).unwrap_or_default();
        let mut all = Vec::new();
        for property in events {
            let event = property.decoded_name().unwrap_or_default();
            let list = property.array_value().map(|it| it.elements()).unwrap_or_default();
            for (position, item) in list.into_iter().enumerate() {
                let mut group = item.to_serde_value().unwrap_or_default();
                group.as_object_mut().map(|keys| keys.shift_remove("hooks"));
                let nodes = members(&item).map_or_else(|| vec![item], |it| it.elements());
                all.extend(nodes.into_iter().enumerate().map(|(index, node)| Placed {
                    event: event.clone(),
                    place: (position, index),
                    group: group.clone(),
                    value: node.to_serde_value().unwrap_or_default(),
                    node,
                }));
            }
        }
        all
    }

    pub fn set_default(&self, key: &str, value: &Value) {
        if self.top.get(key).is_none() {
            self.top.insert(0, key, input(value));
        }
    }

    /// Sets the key at `path`, with the objects on the way to it.
    pub fn set(&self, path: &[&str], value: bool) -> Result<(), Error> {
        let Some((key, objects)) = path.split_last() else { return Ok(()) };
        let object =
            objects.iter().try_fold(self.top.clone(), |it, name| it.object_value_or_create(name));
        let no_object =
            || Error::unusable(&self.path, format!("its `{}` is not an object", path[0]));
        let object = object.ok_or_else(no_object)?;
        match object.get(key) {
            Some(property) => property.set_value(value.into()),
            None => _ = object.append(key, value.into()),
        }
        Ok(())
    }

    /// Adds `text` to the list at `key`, or takes it out.
    pub fn set_listed(&self, key: &str, text: &str, is_listed: bool) -> Result<(), Error> {
        let mut items = self.top.array_value(key).into_iter().flat_map(|list| list.elements());
        match items.find(|item| item.to_serde_value().is_some_and(|it| it == text)) {
            Some(item) if !is_listed => remove_with_empty_parents(item, false),
            None if is_listed => {
                let no_list = || Error::unusable(&self.path, format!("its `{key}` is not a list"));
                self.top.array_value_or_create(key).ok_or_else(no_list)?.append(text.into());
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds an item at the end of an event's list.
    pub fn append(&self, event: &str, item: &Value) -> Result<(), Error> {
        self.list(event)?.append(input(item));
        Ok(())
    }

    /// Puts a hook as near to `place` as can be, in a group with these keys.
    pub fn insert(
        &self,
        event: &str,
        place: (usize, usize),
        group: &Value,
        hook: &Value,
    ) -> Result<(), Error> {
        let list = self.list(event)?;
        let items = list.elements();
        let is_alike = |item: &&CstNode| {
            item.to_serde_value().is_some_and(|item| item["matcher"] == group["matcher"])
        };
        if let Some(members) = items.get(place.0).filter(is_alike).and_then(members) {
            members.insert(place.1.min(members.elements().len()), input(hook));
        } else {
            let mut group = if group.is_object() { group.clone() } else { json!({}) };
            group["hooks"] = json!([hook]);
            list.insert(place.0.min(items.len()), input(&group));
        }
        Ok(())
    }

    /// The rules in one list of `permissions` that are plain text.
    pub fn rules(&self, list: &str) -> Vec<String> {
        self.rule_nodes(list).map(|(rule, _)| rule).collect()
    }

    pub fn append_rule(&self, list: &str, rule: &str) -> Result<(), Error> {
        let permissions = self.top.object_value_or_create("permissions");
        let rules = permissions.and_then(|it| it.array_value_or_create(list));
        let no_list =
            || Error::unusable(&self.path, format!("its `permissions.{list}` is not a list"));
        rules.ok_or_else(no_list)?.append(rule.into());
        Ok(())
    }

    /// Removes a rule, with whatever that leaves empty.
    pub fn remove_rule(&self, list: &str, rule: &str) {
        if let Some((_, node)) = self.rule_nodes(list).find(|(other, _)| other == rule) {
            remove_with_empty_parents(node, false);
        }
    }

    fn rule_nodes(&self, list: &str) -> impl Iterator<Item = (String, CstNode)> {
        let rules = self.top.object_value("permissions").and_then(|it| it.array_value(list));
        let nodes = rules.into_iter().flat_map(|rules| rules.elements());
        nodes.filter_map(|node| Some((node.as_string_lit()?.decoded_value().ok()?, node)))
    }

    fn list(&self, event: &str) -> Result<CstArray, Error> {
        let list = self.top.object_value_or_set("hooks").array_value_or_create(event);
        list.ok_or_else(|| {
            Error::unusable(&self.path, format!("its `hooks.{event}` is not a list"))
        })
    }
}

impl Placed {
    pub fn command(&self) -> &str {
        let keys = ["command", "bash", "powershell"];
        keys.iter().find_map(|key| self.value[key].as_str()).unwrap_or_default()
    }

    pub fn matcher(&self) -> &str {
        self.group["matcher"].as_str().unwrap_or_default()
    }

    /// Whether a matcher may keep it from firing.
    pub fn is_narrowed(&self) -> bool {
        !self.matcher().is_empty()
    }

    pub fn replace(self, value: &Value) {
        self.node.as_object().map(|object| object.replace_with(input(value)));
    }

    /// Removes the hook, and any group or list that this leaves empty. With `keep_places`, an empty
    /// group stays if others follow it, because Codex ties approvals to positions.
    pub fn remove(self, keep_places: bool) {
        remove_with_empty_parents(self.node, keep_places);
    }
}

fn remove_with_empty_parents(mut node: CstNode, keep_places: bool) {
    let is_followed = |group: &CstNode| group.next_siblings().any(|it| it.as_object().is_some());
    loop {
        let Some(parent) = node.parent().map(CstNode::from) else { return };
        node.remove();
        // If the parent is now empty, remove the property that holds it. If that property is a
        // group's `hooks`, remove the whole group.
        let Some(property) = parent.parent().and_then(|it| it.as_object_prop()) else { return };
        let has_content = |it: &CstNode| !it.is_whitespace() && !it.is_newline() && !it.is_token();
        if parent.children().iter().any(has_content) {
            return;
        }
        let group = property.parent().map(CstNode::from);
        node = match group.filter(|it| it.element_index().is_some()) {
            Some(group) if keep_places && is_followed(&group) => return,
            Some(group) => group,
            None => CstNode::Container(CstContainerNode::ObjectProp(property)),
        };
    }
}

fn members(group: &CstNode) -> Option<CstArray> {
    group.as_object()?.array_value("hooks")
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
