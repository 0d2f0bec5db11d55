//! Translating a call into a hook's vocabulary, and the hook's rewrite back into the agent's.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::{Edit, ToolCall};
use crate::json::Object;
use crate::vocabulary::{Field, Spelling};
use crate::{Context, Failure, Vocabulary};

const EDIT_FIELDS: [Field; 4] = [Field::Edits, Field::OldText, Field::NewText, Field::ReplaceAll];

impl ToolCall {
    /// What `vocabulary` calls this tool.
    pub fn name_in(&self, vocabulary: &Vocabulary) -> &str {
        self.counterpart(vocabulary).map_or(&self.name, |row| row.name)
    }

    /// This call as `vocabulary` would write it.
    pub fn translated(&self, vocabulary: &'static Vocabulary) -> Cow<'_, Self> {
        match vocabulary == self.vocabulary {
            true => Cow::Borrowed(self),
            false => Cow::Owned(self.respelled(vocabulary, self.counterpart(vocabulary))),
        }
    }

    /// This call as a hook that speaks `vocabulary` gets it. Its path is absolute, since the hook
    /// may run in another folder than the tool.
    pub fn shown_to(&self, vocabulary: &'static Vocabulary, cx: &Context) -> Cow<'_, Self> {
        let call = self.translated(vocabulary);
        match call.path().filter(|path| !Path::new(path).has_root()).map(|path| cx.resolve(path)) {
            Some(path) => Cow::Owned(call.into_owned().with(Field::Path, path.to_string_lossy())),
            None => call,
        }
    }

    /// Translates a hook's rewrite back into this call's vocabulary. `edited` is the call as the
    /// hook returned it.
    ///
    /// Arguments that the hook's format has no word for are kept, so that a rewritten command
    /// still runs in the folder that the agent chose.
    pub fn rewritten(&self, edited: &Self) -> Result<Self, Failure> {
        let same_tool = edited.name == self.name_in(edited.vocabulary);
        let own_row = self.spelling().filter(|_| same_tool);
        let mut call = match (edited.vocabulary == self.vocabulary, own_row) {
            (true, _) => edited.clone(),
            (false, None) => edited.translated(self.vocabulary).into_owned(),
            (false, Some(row)) => {
                let mut call = edited.respelled(self.vocabulary, Some(row));
                self.restore_unseen(&mut call, row, edited)?;
                call
            }
        };
        call.id.clone_from(&self.id);
        Ok(call)
    }

    fn restore_unseen(
        &self,
        call: &mut Self,
        row: &Spelling,
        edited: &Self,
    ) -> Result<(), Failure> {
        let their_row = edited.spelling();
        let sees = |field| their_row.is_some_and(|row| row.key(field).is_some());
        let joined = self.edits().len() > 1 && !sees(Field::Edits);
        if joined && self.translated(edited.vocabulary).edits() != edited.edits() {
            return Err(Failure::new("it rewrote the text of several edits as if they were one"));
        }
        for (name, value) in &self.input {
            match row.key_named(name).map(|key| key.field) {
                Some(Field::Edits) if joined => call.input[name] = value.clone(),
                Some(field) if sees(field) || EDIT_FIELDS.contains(&field) => {}
                _ => _ = call.input.entry(name).or_insert_with(|| value.clone()),
            }
        }
        Ok(())
    }

    fn counterpart(&self, vocabulary: &Vocabulary) -> Option<&'static Spelling> {
        self.tool()
            .filter(|_| vocabulary != self.vocabulary)
            .and_then(|tool| vocabulary.spell(tool))
    }

    fn respelled(&self, vocabulary: &'static Vocabulary, row: Option<&Spelling>) -> Self {
        let (name, input) = match self.spelling().zip(row) {
            Some((from, to)) => (to.name.into(), self.input_for(from, to)),
            None => (self.name.clone(), self.input.clone()),
        };
        Self { id: self.id.clone(), name, aliases: self.aliases.clone(), input, vocabulary }
    }

    fn input_for(&self, from: &Spelling, to: &Spelling) -> Object {
        let mut input: Object = to.constant.iter().map(|&(k, v)| (k.into(), v.into())).collect();
        for (name, value) in &self.input {
            let source = from.key_named(name);
            match source.map(|key| (key, to.key(key.field))) {
                Some((key, _)) if EDIT_FIELDS.contains(&key.field) => {}
                Some((key, Some(target))) => {
                    let value = self.get(key.field).unwrap_or(value).clone();
                    input.insert(target.name.into(), target.form.write(key.form.read(value)));
                }
                _ if from.constant.is_some_and(|(constant, _)| constant == name) => {}
                // An argument with no translation must not overwrite a translated one of its name.
                _ => _ = input.entry(name).or_insert_with(|| value.clone()),
            }
        }
        write_edits(&self.edits(), to, &mut input);
        input
    }
}

/// Writes `edits` into `input` under the keys of `row`. If that tool takes only one edit, the texts
/// are joined by line feeds, so that a guard still sees all of them.
fn write_edits(edits: &[Edit<'_>], row: &Spelling, input: &mut Object) {
    let write = |edit: &Edit<'_>| -> Object {
        let values = [
            (Field::OldText, Some(Value::from(edit.old))),
            (Field::NewText, Some(edit.new.into())),
            (Field::ReplaceAll, edit.all.map(Value::from)),
        ];
        let named = |(field, value): (_, Option<_>)| Some((row.key(field)?.name.into(), value?));
        values.into_iter().filter_map(named).collect()
    };
    let Some(first) = edits.first() else { return };
    if let Some(list) = row.key(Field::Edits) {
        input.insert(list.name.into(), edits.iter().map(write).collect());
    } else {
        let (old, new): (Vec<_>, Vec<_>) = edits.iter().map(|edit| (edit.old, edit.new)).unzip();
        input.extend(write(&Edit { old: &old.join("\n"), new: &new.join("\n"), all: first.all }));
    }
}
