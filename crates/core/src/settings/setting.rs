//! A built-in's setting, which is `true`, `false` or an object of options.

use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, Serialize, de};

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

/// The options that were written for a built-in, if any were.
pub fn options<T>(setting: &Option<Setting<T>>) -> Option<&T> {
    setting.as_ref()?.options()
}
