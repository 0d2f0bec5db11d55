//! Variables and the working folder, each with all the values that it may have.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use super::{Result, Shell};
use crate::mark::{ITEM, MKTEMP, UNKNOWN};
use crate::{Target, Word};

/// Past this many values from branches, the others count as unknown.
const MAX_MERGED: usize = 6;
/// The same for the lines that a loop reads.
const MAX_VALUES: usize = 32;
/// Each is compared with each character of a value.
const MAX_SEPARATORS: usize = 16;
/// What it costs to copy or compare one variable.
const SLOT_COST: usize = 8;

/// What a shell remembers. Copies share their data until one of them changes.
#[derive(Clone, Default)]
pub struct State {
    slots: Rc<BTreeMap<Rc<str>, Slot>>,
    /// What [`Shell::exported`] returns, kept until an exported variable changes.
    exported: Rc<OnceCell<Variables>>,
    /// Whether the way here led through `exit`, `return` or `continue`.
    pub has_exited: bool,
}

type Variables = Arc<[(String, Word)]>;

/// A variable. Functions, aliases and the folder are slots too, under names that no variable can have.
#[derive(Clone, PartialEq)]
pub struct Slot {
    values: Rc<[String]>,
    exported: bool,
}

impl State {
    /// Whether anything that `old` knew is otherwise now.
    pub fn has_changed_from(&self, old: &Self) -> bool {
        !Rc::ptr_eq(&self.slots, &old.slots)
            && old.slots.iter().any(|(name, slot)| self.slots.get(name) != Some(slot))
    }

    /// Whether `value` is the only one that `name` may have.
    pub fn is_always(&self, name: &str, value: &str) -> bool {
        self.slots.get(name).is_some_and(|slot| *slot.values == [value])
    }

    pub fn slot(&self, name: &str) -> Option<Slot> {
        self.slots.get(name).cloned()
    }
}

/// The working folder.
const FOLDER: &str = ".";
/// The positional parameters, as an array.
pub const ARGUMENTS: &str = "@";

/// Which of its values each variable takes in this round of [`Shell::each_choice`], and whether
/// another round is needed.
#[derive(Default)]
pub struct Choice {
    index: usize,
    more: bool,
    /// Whether a word is being expanded, and will be again if there is more.
    pub is_open: bool,
}

/// `items` as the value of an array.
pub fn array<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    items.into_iter().fold(String::new(), |mut array, item| {
        array.push(ITEM);
        array + item
    })
}

/// The items of an array. Any other value is an array of one, or of none if it is empty.
pub fn items(value: &str) -> impl Iterator<Item = &str> {
    value.split(ITEM).skip(usize::from(value.is_empty() || value.starts_with(ITEM)))
}

impl Shell<'_> {
    /// Calls `expand` once for each value of what it reads. Values are paired by position and not
    /// crossed, so each is seen and the cost stays low. The commands of a substitution
    /// share the choice of the word that holds it.
    pub fn each_choice<T>(&mut self, expand: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.choice.is_open {
            return Ok(vec![expand(self)?]);
        }
        self.choice = Choice { is_open: true, ..Choice::default() };
        let mut results = vec![expand(self)?];
        while mem::take(&mut self.choice.more) && results.len() <= MAX_VALUES {
            self.choice.index += 1;
            results.push(expand(self)?);
        }
        self.choice = Choice::default();
        Ok(results)
    }

    /// The index to take now among `count` values.
    pub fn choose(&mut self, count: usize) -> usize {
        self.choice.more |= self.choice.index + 1 < count;
        self.choice.index.min(count.saturating_sub(1))
    }

    /// The value of `name`, if the line or the environment gives it one.
    pub fn lookup(&mut self, name: &str) -> Option<String> {
        let value = match self.state.slots.get(name).map(|slot| slot.values.clone()) {
            Some(values) => values.get(self.choose(values.len())).cloned(),
            None => self.initial(name),
        };
        value.inspect(|value| self.budget.note(value.len()))
    }

    fn initial(&self, name: &str) -> Option<String> {
        match name {
            FOLDER | "PWD" => Some(self.start.as_str().to_owned()),
            _ => self.environment.variable(name),
        }
    }

    pub fn variable(&mut self, name: &str) -> String {
        self.lookup(name).unwrap_or_else(|| UNKNOWN.into())
    }

    /// The characters that fields are split at.
    pub fn separators(&mut self) -> String {
        let mut separators = self.variable("IFS");
        separators.truncate(separators.floor_char_boundary(MAX_SEPARATORS));
        separators
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) -> Result {
        self.set_any_of(name, vec![value.into()])
    }

    pub fn set_any_of(&mut self, name: &str, values: Vec<String>) -> Result {
        self.budget.note(values.iter().map(String::len).sum());
        let known = self.state.slots.get(name).map(|slot| slot.exported);
        let exported = known.unwrap_or_else(|| self.initial(name).is_some());
        self.restore(name, Some(Slot { values: distinct(values, MAX_VALUES), exported }))
    }

    /// Sets a variable because the line says so, and notes its name.
    pub fn assign_any_of(&mut self, name: &str, values: Vec<String>) -> Result {
        if !self.analysis.assigned.contains(name) {
            self.analysis.assigned.insert(name.into());
        }
        self.set_any_of(name, values)
    }

    pub fn assign_value(&mut self, name: &str, value: impl Into<String>) -> Result {
        self.assign_any_of(name, vec![value.into()])
    }

    /// Takes a variable out of the environment of later commands, to which it then looks empty.
    pub fn unset(&mut self, name: &str) -> Result {
        self.assign_value(name, "")?;
        self.export(name)
    }

    /// The variables that the line has assigned and exported, each with all its values.
    pub fn exported(&mut self) -> Result<Variables> {
        if let Some(variables) = self.state.exported.get() {
            return Ok(variables.clone());
        }
        let assigned = &self.analysis.assigned;
        let slots = self.state.slots.iter();
        let variables: Variables = slots
            .filter(|(name, slot)| slot.exported && assigned.contains(&***name))
            .flat_map(|(name, slot)| slot.values.iter().map(move |value| (name, value)))
            .map(|(name, value)| (name.to_string(), value.as_str().into()))
            .collect();
        let size: usize = variables.iter().map(|(_, value)| value.as_str().len()).sum();
        self.budget.spend(SLOT_COST * self.state.slots.len() + size)?;
        Ok(self.state.exported.get_or_init(|| variables).clone())
    }

    pub fn export(&mut self, name: &str) -> Result {
        let slot = self.save(name).map(|slot| Slot { exported: true, ..slot });
        self.restore(name, slot)
    }

    pub fn set_arguments(&mut self, arguments: &[Word]) -> Result {
        self.set(ARGUMENTS, array(arguments.iter().map(Word::as_str)))
    }

    pub fn save(&self, name: &str) -> Option<Slot> {
        self.state.slot(name)
    }

    pub fn restore(&mut self, name: &str, slot: Option<Slot>) -> Result {
        let is_exported = slot.as_ref().is_some_and(|slot| slot.exported);
        let slots = self.slots_mut()?;
        let old = match slot {
            Some(slot) => slots.insert(name.into(), slot),
            None => slots.remove(name),
        };
        if is_exported || old.is_some_and(|old| old.exported) {
            self.state.exported = Rc::default();
        }
        Ok(())
    }

    fn slots_mut(&mut self) -> Result<&mut BTreeMap<Rc<str>, Slot>> {
        if Rc::strong_count(&self.state.slots) > 1 {
            self.budget.spend(SLOT_COST * self.state.slots.len())?;
        }
        Ok(Rc::make_mut(&mut self.state.slots))
    }

    /// Forgets all that a new shell does not inherit.
    pub fn keep_exported(&mut self) -> Result {
        self.slots_mut()?.retain(|name, slot| slot.exported && &**name != "IFS");
        self.is_in_condition = false;
        Ok(())
    }

    pub fn cwd(&mut self) -> Target {
        Target::folded(self.variable(FOLDER))
    }

    /// Whether the shell may be in one of several folders.
    pub fn is_in_several_folders(&self) -> bool {
        self.state.slots.get(FOLDER).is_some_and(|slot| slot.values.len() > 1)
    }

    pub fn set_cwd(&mut self, folder: &Target) -> Result {
        self.set(FOLDER, folder.as_str())?;
        self.set("PWD", folder.as_str())
    }

    /// Makes this shell's state one that `other` may have led to as well.
    pub fn merge(&mut self, other: State) -> Result {
        if self.state.has_exited && !other.has_exited {
            self.state = other;
            return Ok(());
        }
        if other.has_exited != self.state.has_exited || Rc::ptr_eq(&self.state.slots, &other.slots)
        {
            return Ok(());
        }
        let own = self.state.slots.clone();
        self.budget.spend(SLOT_COST * (own.len() + other.slots.len()))?;
        for name in own.keys().chain(other.slots.keys().filter(|name| !own.contains_key(*name))) {
            let slots = [own.get(name), other.slots.get(name)];
            if slots[0] == slots[1] {
                continue;
            }
            let mut values: Vec<_> =
                slots.iter().flatten().flat_map(|s| s.values.to_vec()).collect();
            if slots.contains(&None) {
                // A variable for a scratch folder is the line's own, so elsewhere it is unset.
                let is_own = values.iter().all(|value| value.contains(MKTEMP));
                let unset = || if is_own { String::new() } else { UNKNOWN.into() };
                values.push(self.initial(name).unwrap_or_else(unset));
            }
            self.budget.spend(values.iter().map(String::len).sum())?;
            let exported = slots.iter().flatten().any(|slot| slot.exported);
            self.restore(name, Some(Slot { values: distinct(values, MAX_MERGED), exported }))?;
        }
        Ok(())
    }
}

fn distinct(values: Vec<String>, most: usize) -> Rc<[String]> {
    let mut kept = Vec::with_capacity(1);
    for value in values {
        if kept.contains(&value) {
            continue;
        }
        if kept.len() == most {
            kept.push(UNKNOWN.into());
            break;
        }
        kept.push(value);
    }
    kept.into()
}
