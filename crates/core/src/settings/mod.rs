//! The `builtins` section of `hooks.json`, and the table of built-ins.
//!
//! It is here, apart from the built-ins' code, so that a build without them reads the same files.
//! A value of the wrong type is an error. An unknown key is only a [fault](Builtins::faults), so
//! that a typo does not lock the user out.
//!
//! A new built-in is one row of the table below and a type for its options. The compiler then asks
//! for its hooks in the `hookgate-builtins` crate.

mod options;
mod setting;

use schemars::{JsonSchema, Schema, schema_for};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::EventKind::{self, PostToolUse, PreToolUse};
use crate::json::Object;
use crate::text::{did_you_mean, inert};
pub use options::{Destructive, Mode, Network, Protect, Redact, Truncate, Undo};
pub use setting::{Setting, options};

/// Makes [`Builtin`] and [`Builtins`] from the rows of the table.
macro_rules! builtins {
    ($(
        #[doc = $doc:literal]
        $name:ident: $Options:ident, on: $on:literal, guards: $guards:expr, workspace: $keys:expr;
    )*) => {
        /// One of the built-ins.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Builtin {
            $(#[doc = $doc] $Options,)*
        }

        /// The settings of the built-ins. Each is `true`, `false` or an object.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, expecting = "an object such as {\"truncate\": true}")]
        #[schemars(deny_unknown_fields)]
        pub struct Builtins {
            $(
                #[doc = $doc]
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $name: Option<Setting<$Options>>,
            )*
            /// Keys that mean nothing.
            #[serde(flatten)]
            #[schemars(skip)]
            pub unknown: Object,
        }

        impl Builtin {
            /// All of them, in their running order.
            pub const ALL: &[Self] = &[$(Self::$Options),*];

            /// Its row of the table.
            pub fn row(self) -> Row {
                match self {
                    $(Self::$Options => Row {
                        name: stringify!($name),
                        is_on_by_default: $on,
                        guards: $guards,
                        workspace_keys: &$keys,
                        defaults: || json!($Options::default()),
                        schema: || schema_for!($Options),
                    },)*
                }
            }
        }

        impl Builtins {
            /// Whether these settings switch `builtin` on or off. `None` if they do not say.
            pub fn switch(&self, builtin: Builtin) -> Option<bool> {
                match builtin {
                    $(Builtin::$Options => self.$name.as_ref().map(Setting::is_on),)*
                }
            }

            /// Switches `builtin` off.
            pub fn switch_off(&mut self, builtin: Builtin) {
                match builtin {
                    $(Builtin::$Options => self.$name = Some(Setting::Switch(false)),)*
                }
            }

            /// The unknown keys among the options of `builtin`.
            fn unknown_options(&self, builtin: Builtin) -> Option<&Object> {
                match builtin {
                    $(Builtin::$Options => options(&self.$name).map(|it| &it.unknown),)*
                }
            }
        }
    };
}

builtins! {
    /// Blocks commands that lose work for good. On by default.
    destructive: Destructive, on: true, guards: Some(PreToolUse), workspace: ["ask", "block"];
    /// Keeps the agent from switching hooks off, and away from `paths`. On by default.
    protect: Protect, on: true, guards: Some(PreToolUse), workspace: ["paths"];
    /// Keeps secrets on the machine, and asks before a download is run. On by default.
    network: Network, on: true, guards: Some(PreToolUse), workspace: [];
    /// Replaces secrets in tool output. On by default.
    redact: Redact, on: true, guards: Some(PostToolUse), workspace: [];
    /// Cuts the middle out of long tool output. Off by default.
    truncate: Truncate, on: false, guards: Some(PostToolUse), workspace: [];
    /// Records what calls do to files, for `hookgate undo`. On by default.
    undo: Undo, on: true, guards: None, workspace: [];
}

/// A built-in's name, defaults and schema, which are known even in a build without its code.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    /// Its key in the settings, and its name in messages, the log and `hookgate disable`.
    pub name: &'static str,
    /// The event that is blocked if a config asks for it and the program was built without it.
    pub guards: Option<EventKind>,
    is_on_by_default: bool,
    /// The options that a workspace may set, since they only tighten.
    workspace_keys: &'static [&'static str],
    defaults: fn() -> Value,
    schema: fn() -> Schema,
}

impl Builtin {
    /// Whether it runs. A workspace can switch a built-in on, and never off.
    pub fn is_on<'a>(
        self,
        user: &Builtins,
        mut workspaces: impl Iterator<Item = &'a Builtins>,
    ) -> bool {
        user.switch(self).unwrap_or(self.row().is_on_by_default)
            || workspaces.any(|settings| settings.switch(self) == Some(true))
    }
}

impl Row {
    fn option_keys(self) -> Vec<String> {
        let schema = (self.schema)();
        let properties = schema.get("properties").and_then(Value::as_object);
        properties.into_iter().flat_map(Object::keys).cloned().collect()
    }
}

impl Builtins {
    /// One message for each unknown key.
    pub fn faults(&self) -> Vec<String> {
        let names = || Builtin::ALL.iter().map(|it| it.row().name.to_owned()).collect::<Vec<_>>();
        let mut faults: Vec<_> =
            self.unknown.keys().map(|key| unknown_key("builtins", key, &names())).collect();
        for &builtin in Builtin::ALL {
            let row = builtin.row();
            for key in self.unknown_options(builtin).into_iter().flat_map(Object::keys) {
                let section = format!("builtins.{}", row.name);
                faults.push(unknown_key(&section, key, &row.option_keys()));
            }
        }
        faults
    }

    /// Keeps only the settings that a workspace may make: switching a built-in on, and options that
    /// make it stricter. Also returns a message for each other key, [faults](Self::faults)
    /// included.
    pub fn for_workspace(self) -> (Self, Vec<String>) {
        let (written, mut kept, mut faults) = (json!(self), Object::new(), self.faults());
        for &builtin in Builtin::ALL {
            let Row { name, workspace_keys, defaults, .. } = builtin.row();
            match self.switch(builtin) {
                Some(true) => {}
                Some(false) => {
                    faults.push(users_only(&format!("{name}: false")));
                    continue;
                }
                None => continue,
            }
            let unknown = self.unknown_options(builtin);
            let mut allowed = Object::new();
            for (key, value) in written[name].as_object().into_iter().flatten() {
                if workspace_keys.contains(&key.as_str()) {
                    allowed.insert(key.clone(), value.clone());
                } else if defaults()[key] != *value
                    && !unknown.is_some_and(|it| it.contains_key(key))
                {
                    faults.push(users_only(&format!("{name}.{key}")));
                }
            }
            kept.insert(name.into(), if allowed.is_empty() { true.into() } else { allowed.into() });
        }
        (Self::deserialize(Value::Object(kept)).expect("these keys were read before"), faults)
    }
}

fn unknown_key(section: &str, key: &str, known: &[String]) -> String {
    let hint = match did_you_mean(key, known.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys here are `{}`", known.join("`, `")),
    };
    format!("unknown key `{section}.{}`; {hint}", inert(key))
}

fn users_only(key: &str) -> String {
    format!(
        "`builtins.{key}` is ignored: a workspace may only switch a built-in on or make it \
         stricter. Set it in ~/.hookgate/hooks.json"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(value: Value) -> Result<Builtins, String> {
        serde_json::from_value(value).map_err(|error| error.to_string())
    }

    #[test]
    fn a_wrong_type_says_what_was_expected() {
        for (value, expected) in [
            (json!({"redact": "off"}), "expected true, false or an object of options"),
            (json!({"protect": {"paths": ".env"}}), "expected a sequence"),
            (json!({"destructive": {"mode": "warn"}}), "expected `block` or `ask`"),
            (json!({"truncate": {"maxBytes": 0}}), "expected a nonzero"),
            (json!(true), "expected an object"),
        ] {
            let error = read(value).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn an_unknown_key_gets_a_suggestion() {
        let settings = read(json!({"Redact": true, "truncate": {"max_bytes": 5}})).unwrap();
        let expected = [
            "unknown key `builtins.Redact`; did you mean `redact`?",
            "unknown key `builtins.truncate.max_bytes`; did you mean `maxBytes`?",
        ];
        assert_eq!(settings.faults(), expected);
    }

    #[test]
    fn a_workspace_can_only_tighten() {
        let written = json!({
            "destructive": {"allow": ["git-force-push"], "mode": "ask", "block": ["containers"]},
            "undo": {"days": 1},
            "protect": {"paths": [".env"]},
            "redact": false,
            "truncate": true,
        });
        let (kept, faults) = read(written).unwrap().for_workspace();
        let expected = json!({
            "destructive": {"allow": [], "block": ["containers"], "mode": "block"},
            "protect": {"paths": [".env"]},
            "truncate": true,
            "undo": true,
        });
        assert_eq!(json!(kept), expected);
        let keys: Vec<_> = faults.iter().filter_map(|fault| fault.split('`').nth(1)).collect();
        assert_eq!(
            keys,
            [
                "builtins.destructive.allow",
                "builtins.destructive.mode",
                "builtins.redact: false",
                "builtins.undo.days"
            ]
        );
    }
}
