//! The last word of a label, a call or a sentence that says "a secret follows".

use super::providers::is_provider;
use crate::redact::name::{Hint, is_qualifier, is_store, rules_out_secret, words};
use crate::redact::stand_in::is_one_of;

/// Words for things that have a random id, which a setting may hold without saying `id`.
const HAVE_IDS: &str = "user username account org project folder document doc sheet spreadsheet \
    channel playlist video room space workspace bucket model voice price plan product customer \
    client app wallet program verification analytics tag peer recipient";

/// Two words that name a secret, though neither does alone. The first two are Agora's and Telegram's.
const SECRET_PAIRS: [(&str, &str); 6] = [
    ("app", "certificate"),
    ("api", "hash"),
    ("erlang", "cookie"),
    ("access", "code"),
    ("wallet", "seed"),
    ("master", "seed"),
];

/// What a word says about the value after it, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Cue {
    /// It is `client`, whose constructor may take a secret.
    Client,
    /// It goes with secrets and with other things too: `key`, `auth`, `api`.
    Weak,
    /// It is a provider's name, or a provider's name and a weak word: `datadog`, `sonar.login`.
    Provider,
    /// It is a provider's name and a word for a secret: `datadog key`.
    Service,
    /// It names a secret: `token`, `api key`.
    Secret,
    /// It names a password.
    Password,
}

/// What one word means, apart from what [`Hint::of`] knows.
#[derive(Clone, Copy, PartialEq)]
enum Word {
    Cue(Cue),
    /// It says nothing, and does not count as distance.
    Filler,
    /// It says that the value is an id, whatever comes before.
    Id,
    Other,
}

#[rustfmt::skip]
fn meaning(word: &[u8]) -> Word {
    match word {
        b"jwt" | b"unseal" | b"psk" | b"totp" | b"fernet" | b"crumb" => Word::Cue(Cue::Secret),
        b"api" | b"access" | b"oauth" | b"hmac" | b"login" | b"license"
        | b"authenticate" | b"authorize" | b"wallet" | b"private" | b"appid" | b"hec"
        | b"key" | b"auth" | b"pat" | b"sk" | b"sec" | b"pw" => Word::Cue(Cue::Weak),
        // People also name a secret after its use.
        b"pepper" | b"signing" | b"encrypt" => Word::Cue(Cue::Weak),
        b"client" => Word::Cue(Cue::Client),
        b"is" | b"for" | b"the" | b"my" | b"to" | b"with" | b"new" | b"init" | b"set" | b"from"
        | b"some" | b"string" | b"str" | b"bytes" | b"byte" | b"handler" | b"encoding" | b"utf"
        | b"value" | b"v1" | b"v2" | b"v3" | b"prod" | b"production" | b"staging" | b"dev"
        | b"live" | b"sandbox" | b"app" | b"team" | b"personal" | b"admin" | b"server" | b"sdk"
        | b"configure" | b"io" | b"ai" | b"com" | b"params" | b"default"
        | b"create" => Word::Filler,
        // The tags of a web page, and the start of a here-document.
        b"td" | b"th" | b"dd" | b"dt" | b"b" | b"strong" | b"span" | b"pre" | b"eof" => Word::Filler,
        b"uuid" | b"guid" | b"uid" | b"nonce" | b"revision" | b"rev" | b"integrity" | b"cid"
        | b"kid" | b"jti" | b"accessor" | b"owner" | b"tenant" | b"tx" | b"txn" | b"transaction"
        | b"pod" | b"container" | b"mint" | b"contract" | b"serial" | b"h1" | b"cert"
        | b"certificate" | b"signingkey" => Word::Id,
        _ => Word::Other,
    }
}

/// The last cue in `label`, and how many words follow it. `None` also if a word such as `id`,
/// `hash` or `public` rules a secret out.
pub fn last(label: &str) -> Option<(Cue, usize)> {
    let lowered = label.to_ascii_lowercase();
    let words: Vec<_> = words(label.as_bytes()).map(|word| &lowered[word]).collect();
    // Whoever has a signed URL has what it points to.
    if lowered.ends_with("&signature") {
        return Some((Cue::Secret, 0));
    }
    let mut between = 0;
    for (at, &word) in words.iter().enumerate().rev() {
        let (earlier, previous) = (&words[..at], words[..at].last().copied().unwrap_or_default());
        let cue = match meaning(word.as_bytes()) {
            _ if SECRET_PAIRS.contains(&(previous, word)) => return Some((Cue::Secret, between)),
            // `GetBytes` only converts the value.
            _ if word == "get" && words.get(at + 1) == Some(&"bytes") => continue,
            Word::Id => return None,
            _ if rules_out_secret(word) || is_store(word) => return None,
            Word::Filler => continue,
            Word::Cue(cue) => cue,
            Word::Other => match Hint::of(word) {
                Some(Hint::Password) => Cue::Password,
                // A test that passes, or a compiler's pass.
                Some(_) if word == "pass" => Cue::Weak,
                Some(Hint::Token | Hint::Secret) => Cue::Secret,
                Some(Hint::Maybe) if is_qualifier(previous) => Cue::Secret,
                // A name with `key` run into it: `ACMEKEY`.
                Some(Hint::Maybe) if between == 0 && word.len() >= 7 && word.ends_with("key") => {
                    Cue::Weak
                }
                _ if between == 0 && names_provider(previous, word) => {
                    return Some((Cue::Provider, 0));
                }
                _ => {
                    between += 1;
                    continue;
                }
            },
        };
        if rules_out_secret(previous) || (is_store(previous) && cue < Cue::Service) {
            return None;
        }
        let cue = match cue {
            Cue::Weak if word == "key" && is_qualifier(previous) => Cue::Secret,
            Cue::Weak if matches!(word, "key" | "auth") && is_sent(&lowered) => Cue::Secret,
            // Every map has keys, and a cache is restored from one.
            Cue::Weak if word == "key" && matches!(previous, "" | "from") => return None,
            Cue::Client | Cue::Weak | Cue::Secret if between == 0 && ends_in_provider(earlier) => {
                let names_secret =
                    cue == Cue::Secret || is_one_of("key api pat oauth license hec", word);
                if names_secret { Cue::Service } else { Cue::Provider }
            }
            cue => cue,
        };
        return Some((cue, between));
    }
    None
}

/// Whether the setting called `name` says that it holds an id, a hash or something public.
pub fn names_no_secret(name: &str) -> bool {
    let lowered = name.to_ascii_lowercase();
    let words = || words(name.as_bytes()).map(|word| &lowered[word]);
    words().any(|word| rules_out_secret(word) || meaning(word.as_bytes()) == Word::Id)
        || words().last().is_none_or(|word| is_one_of(HAVE_IDS, word))
}

/// Whether `label` is a parameter of a URL or a custom HTTP header.
fn is_sent(label: &str) -> bool {
    label.ends_with("?key") || label.ends_with("&key") || label.trim_start().starts_with("x-")
}

/// Whether `words` end in a provider's name, perhaps with words such as `api` after it.
fn ends_in_provider(words: &[&str]) -> bool {
    let last = words.iter().rposition(|word| meaning(word.as_bytes()) == Word::Other);
    last.is_some_and(|at| names_provider(words[..at].last().unwrap_or(&""), words[at]))
}

/// Whether `word` is a provider's name, alone or with the word before it: `newrelic`, `NEW_RELIC`.
fn names_provider(previous: &str, word: &str) -> bool {
    is_provider(word) || (!previous.is_empty() && is_provider(&[previous, word].concat()))
}
