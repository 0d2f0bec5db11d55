//! The hooks and rules that the user has switched off, for good or for a while.

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::store::{self, Format};
use crate::{Error, Planned, Scope, Standing, Store, waiver};

/// The hooks and rules that the user has switched off.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Disabled {
    format: Format,
    /// Whether every hook is off, except those of the organisation and of an embedding program.
    pub all: bool,
    /// When `all` expires, if it was set with `--for`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    all_until: Option<UnixSeconds>,
    hooks: Vec<Off>,
}

type UnixSeconds = u64;

/// One hook or rule that is off. The same name in another workspace is another hook.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Off {
    name: String,
    workspace: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<UnixSeconds>,
}

impl Off {
    fn is(&self, name: &str, scope: &Scope) -> bool {
        self.name == name && self.workspace.as_deref() == scope.workspace()
    }
}

impl Disabled {
    /// Loads what is disabled now, leaving out entries that have expired.
    pub(crate) fn load(store: &Store) -> Result<Self, Error> {
        let Some(mut disabled) = store::load::<Self>(&store.disabled())? else {
            return Ok(Self::default());
        };
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        disabled.all &= disabled.all_until.take_if(|end| *end <= now).is_none();
        disabled.hooks.retain(|off| off.until.is_none_or(|end| end > now));
        Ok(disabled)
    }

    /// Changes what is switched off. A damaged file counts as empty, as it does when hooks run.
    ///
    /// # Errors
    /// If the store cannot be written.
    pub fn update(store: &Store, change: impl FnOnce(&mut Self)) -> Result<(), Error> {
        let _lock = store.lock()?;
        let mut disabled = Self::load(store).unwrap_or_default();
        change(&mut disabled);
        store::save(&store.disabled(), &disabled)
    }

    /// Switches one hook or rule off, until the given time if there is one.
    pub fn disable(&mut self, hook: &Planned, until: Option<SystemTime>) {
        self.enable(hook);
        self.hooks.push(Off {
            name: hook.hook.name.clone(),
            workspace: hook.scope.workspace().map(Into::into),
            until: until.map(rounded_up),
        });
    }

    /// Switches all of them off, until the given time if there is one.
    pub fn disable_all(&mut self, until: Option<SystemTime>) {
        (self.all, self.all_until) = (true, until.map(rounded_up));
    }

    /// Switches one hook or rule on again.
    pub fn enable(&mut self, hook: &Planned) {
        self.hooks.retain(|off| !off.is(&hook.hook.name, &hook.scope));
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.all && self.hooks.is_empty()
    }

    /// Marks `planned` as disabled if the user has disabled it. When `protect` is disabled only
    /// temporarily, it still guards hookgate's own files. Otherwise the agent could edit them to
    /// disable it permanently.
    pub(crate) fn apply_to(&self, planned: &mut Planned) {
        if planned.standing != Standing::Active || !self.covers(planned) {
            return;
        }
        let Planned { hook, scope, .. } = &*planned;
        let is_for_good = (self.all && self.all_until.is_none())
            || self.hooks.iter().any(|off| off.until.is_none() && off.is(&hook.name, scope));
        match hook.guards_hookgate && !is_for_good {
            true => planned.hook = waiver::overruled(hook),
            false => planned.standing = Standing::Disabled,
        }
    }

    /// Whether this hook is off.
    pub(crate) fn covers(&self, planned: &Planned) -> bool {
        self.covers_name(&planned.hook.name, &planned.scope)
    }

    /// Whether the hook or rule of this name is off.
    pub(crate) fn covers_name(&self, name: &str, scope: &Scope) -> bool {
        scope.user_can_override() && (self.all || self.hooks.iter().any(|off| off.is(name, scope)))
    }
}

fn rounded_up(time: SystemTime) -> UnixSeconds {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64().ceil() as u64
}
