//! The `builtins` section of `hooks.json`.
//!
//! It is here, apart from the built-ins themselves, so that a build without them reads the same
//! files. A value of the wrong type is an error. An unknown key is only a [fault](Builtins::faults),
//! so that a typo does not lock the user out.

use std::fmt;
use std::marker::PhantomData;
use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::json::Object;
use crate::text::{did_you_mean, inert};

/// The settings of the built-in hooks. Each is `true`, `false` or an object.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object such as {\"truncate\": true}")]
#[schemars(deny_unknown_fields)]
pub struct Builtins {
    /// Blocks shell commands that lose work for good. On by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructive: Option<Setting<Destructive>>,
    /// Keeps the agent from switching hooks off, and away from `paths`. On by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protect: Option<Setting<Protect>>,
    /// Replaces secrets in tool output. On by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redact: Option<Setting<Redact>>,
    /// Cuts the middle out of long tool output. Off by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncate: Option<Setting<Truncate>>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// One built-in's setting.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Setting<T> {
    /// On with its default options, or off.
    Switch(bool),
    /// On, with these options.
    Options(T),
}

/// The options of `destructive`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Destructive {
    /// The rules or families that do not apply, such as `git-force-push` or `containers`.
    pub allow: Vec<String>,
    /// The rules or families that ask the user.
    pub ask: Vec<String>,
    /// The rules or families that block.
    pub block: Vec<String>,
    /// What the rules do that block by default, unless a list names them.
    pub mode: Mode,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// What happens to a command that breaks a rule of `destructive`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// It is blocked.
    #[default]
    Block,
    /// The user is asked.
    Ask,
}

/// The options of `protect`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Protect {
    /// Patterns as in `.gitignore`, for files that the agent may neither read nor write.
    pub paths: Vec<String>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// The options of `redact`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Redact {
    /// JavaScript regular expressions. A secret that one of them matches is left in place.
    pub allow: Vec<String>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

/// The options of `truncate`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Truncate {
    /// The most bytes of output that the model gets from one call. 20000 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_bytes: Option<NonZeroUsize>,
    /// Keys that mean nothing.
    #[serde(flatten)]
    #[schemars(skip)]
    pub unknown: Object,
}

impl<T> Setting<T> {
    /// Whether the built-in runs.
    pub fn is_on(&self) -> bool {
        !matches!(self, Self::Switch(false))
    }

    /// Its options, if any were written.
    pub fn options(&self) -> Option<&T> {
        match self {
            Self::Switch(_) => None,
            Self::Options(options) => Some(options),
        }
    }
}

// An untagged enum would answer every mistake with "did not match any variant".
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Setting<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("true, false or an object of options")
            }

            fn visit_bool<E>(self, on: bool) -> Result<Self::Value, E> {
                Ok(Setting::Switch(on))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(Setting::Options)
            }
        }

        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

impl Builtins {
    /// One message for each key that means nothing.
    pub fn faults(&self) -> Vec<String> {
        let Self { destructive, protect, redact, truncate, unknown } = self;
        let sections: [(_, _, &[_]); 5] = [
            ("", Some(unknown), &["destructive", "protect", "redact", "truncate"]),
            ("destructive.", options(destructive).map(|it| &it.unknown), &["allow", "mode"]),
            ("protect.", options(protect).map(|it| &it.unknown), &["paths"]),
            ("redact.", options(redact).map(|it| &it.unknown), &["allow"]),
            ("truncate.", options(truncate).map(|it| &it.unknown), &["maxBytes"]),
        ];
        let mut faults = Vec::new();
        for (section, unknown, known) in sections {
            for key in unknown.into_iter().flat_map(Object::keys) {
                let hint = match did_you_mean(key, known.iter().copied()) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("the keys here are `{}`", known.join("`, `")),
                };
                faults.push(format!("unknown key `builtins.{section}{}`; {hint}", inert(key)));
            }
        }
        faults
    }

    /// What a workspace may say of these settings, and one message for each other key,
    /// [faults](Self::faults) included. It may switch a built-in on and add `protect.paths`.
    pub fn for_workspace(self) -> (Self, Vec<String>) {
        fn on<T>(setting: &Option<Setting<T>>) -> Option<Setting<T>> {
            setting.as_ref().filter(|setting| setting.is_on()).map(|_| Setting::Switch(true))
        }
        fn is_off<T>(setting: &Option<Setting<T>>) -> bool {
            setting.as_ref().is_some_and(|setting| !setting.is_on())
        }

        let Self { destructive, protect, redact, truncate, .. } = &self;
        let users_only = [
            ("destructive: false", is_off(destructive)),
            ("destructive.allow", options(destructive).is_some_and(|it| !it.allow.is_empty())),
            ("destructive.mode", options(destructive).is_some_and(|it| it.mode != Mode::Block)),
            ("protect: false", is_off(protect)),
            ("redact: false", is_off(redact)),
            ("redact.allow", options(redact).is_some_and(|it| !it.allow.is_empty())),
            ("truncate: false", is_off(truncate)),
            ("truncate.maxBytes", options(truncate).is_some_and(|it| it.max_bytes.is_some())),
        ];
        let mut faults = self.faults();
        faults.extend(users_only.iter().filter(|(_, written)| *written).map(|(key, _)| {
            format!(
                "`builtins.{key}` is ignored: a workspace may only switch a built-in on or add \
                 `protect.paths`. Set it in ~/.hookgate/hooks.json"
            )
        }));
        let paths =
            options(protect).map(|it| Protect { paths: it.paths.clone(), ..Protect::default() });
        let kept = Self {
            destructive: on(destructive),
            protect: paths.map(Setting::Options).or(on(protect)),
            redact: on(redact),
            truncate: on(truncate),
            unknown: Object::new(),
        };
        (kept, faults)
    }
}

/// The options that were written for a built-in, if any were.
pub fn options<T>(setting: &Option<Setting<T>>) -> Option<&T> {
    setting.as_ref()?.options()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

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
            "destructive": {"allow": ["git-force-push"], "mode": "ask"},
            "protect": {"paths": [".env"]},
            "redact": false,
            "truncate": true,
        });
        let (kept, faults) = read(written).unwrap().for_workspace();
        let expected =
            json!({"destructive": true, "protect": {"paths": [".env"]}, "truncate": true});
        assert_eq!(json!(kept), expected);
        let keys: Vec<_> = faults.iter().filter_map(|fault| fault.split('`').nth(1)).collect();
        assert_eq!(
            keys,
            ["builtins.destructive.allow", "builtins.destructive.mode", "builtins.redact: false"]
        );
    }
}
