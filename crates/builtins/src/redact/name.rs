//! How much a name says that its value is a secret.

use std::ops::Range;

/// What a name says of its value, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    /// It may be a secret, but a hash or a UUID there would be none: `key`, `auth`.
    Maybe,
    /// It is a secret that a machine made: `api_key`, `token`.
    Token,
    /// It is a secret that may be short and full of punctuation: `secret`, `pass`.
    Secret,
    /// It is plainly a password, so even a word is one: `password`, `DB_PASS`, `JWT_SECRET`.
    Password,
}

/// What one word of a name means.
#[derive(Clone, Copy, PartialEq)]
enum Word {
    /// Before `key` or `pass`, it makes that a credential: `api_key`.
    Credential,
    /// Before `key` or `token`, it makes that a way to look something up: `page_token`.
    Lookup,
    /// It has keys to look things up by, but its token is a credential: `registry_token`.
    Store,
    /// After the word that says "secret", the value only describes one: `token_id`.
    Description,
    /// After that word, the value is still the secret: `token_value`, `TOKEN_PROD`.
    Neutral,
    /// Before `password`, the value is a label, a message or a switch: `forgot_password`.
    Action,
    /// Anywhere, it says that the value is no secret.
    Public,
    Other,
}

#[rustfmt::skip]
fn meaning(word: &[u8]) -> Word {
    match word {
        b"api" | b"access" | b"secret" | b"private" | b"priv" | b"auth" | b"signing" | b"encryption"
        | b"master" | b"app" | b"application" | b"license" | b"account" | b"subscription"
        | b"client" | b"consumer" | b"admin" | b"service" | b"shared" | b"preshared" | b"session"
        | b"hmac" | b"deploy" | b"write" | b"jwt" | b"aes" | b"role" | b"db" | b"smtp" | b"ssh"
        | b"mail" | b"ftp" | b"root" | b"user" | b"store" | b"unseal" | b"refresh" | b"bot"
        | b"become" | b"sudo" | b"wifi" | b"mysql" | b"pg" => Word::Credential,
        b"page" | b"next" | b"continuation" | b"pagination" | b"sync" | b"resume" | b"cache"
        | b"foreign" | b"sort" | b"partition" | b"row" | b"object" | b"idempotency" | b"dedup"
        | b"lookup" | b"s3" | b"gpg" | b"unique" | b"issue" | b"item" | b"blob" | b"entity"
        | b"entry" | b"parent" | b"query" | b"lock" | b"task" | b"message" | b"request" | b"trace"
        | b"cursor" | b"target" | b"range" | b"start" | b"end" | b"last" | b"site" | b"correlation"
        | b"thread" | b"duplicate" | b"recv" => Word::Lookup,
        b"registry" | b"storage" | b"config" | b"source" | b"build" | b"job" | b"node" | b"host"
        | b"group" | b"socket" | b"index" | b"map" | b"content" | b"asset" | b"image"
        | b"translation" | b"resource" => Word::Store,
        b"id" | b"ids" | b"sid" | b"name" | b"names" | b"file" | b"path" | b"dir" | b"url" | b"uri"
        | b"endpoint" | b"type" | b"kind" | b"hash" | b"sha"  | b"md5"
        | b"digest" | b"checksum" | b"fingerprint" | b"thumbprint" | b"arn" | b"ref" | b"address"
        | b"version" | b"prefix" | b"pattern" | b"regex" | b"chars" | b"alphabet" | b"format"
        | b"algorithm" | b"alg" | b"method" | b"mode" | b"etag" | b"commit" => Word::Description,
        b"base" | b"value" | b"data" | b"string" | b"hex" | b"prod" | b"production" | b"staging"
        | b"dev" | b"test" | b"live" | b"local" | b"confirmation" | b"plain" => Word::Neutral,
        b"forgot" | b"reset" | b"change" | b"update" | b"show" | b"hide" | b"enter" | b"ask"
        | b"prompt" | b"invalid" | b"wrong" | b"bad" | b"incorrect" | b"missing" | b"empty" | b"no"
        | b"error" | b"err" | b"e" | b"has" | b"is" | b"use" | b"allow" | b"enable" | b"need"
        | b"needs" | b"require" | b"get" | b"check" | b"verify" | b"validate" | b"label" | b"field"
        | b"attr" | b"prop" | b"property" | b"param" | b"opt" | b"option" | b"flag" | b"icon"
        | b"existing" | b"without" | b"oid" | b"sz" => Word::Action,
        b"public" | b"pub" | b"pubkey" | b"publickey" | b"publishable" | b"hashed" => Word::Public,
        _ => Word::Other,
    }
}

impl Hint {
    /// What `name` says, if it looks like a secret's.
    pub fn of(name: &str) -> Option<Self> {
        let lowered = name.as_bytes().to_ascii_lowercase();
        // What is set in the environment or by an option is seldom a key of another kind.
        let is_setting = is_variable(name) || name.starts_with("--");
        let (mut hint, mut previous, mut is_label) = (None, None, false);
        for word in words(name.as_bytes()).map(|range| &lowered[range]) {
            let own = meaning(word);
            // `apikey` says what `api_key` says.
            let before = |ending: &[u8]| {
                word.strip_suffix(ending)
                    .map(|it| if it.is_empty() { previous } else { Some(meaning(it)) })
            };
            let ends = |endings: &[&[u8]]| endings.iter().any(|it| word.ends_with(it));
            let key = before(b"key").or_else(|| before(b"keys"));
            let at_least = |least| hint.min(Some(Self::Secret)).max(Some(least));
            hint = match (own, key) {
                (Word::Public, _) => return None,
                _ if ends(&[b"password", b"passwd", b"passphrase", b"pwd"]) => Some(Self::Password),
                _ if matches!(word, b"psw" | b"requirepass" | b"keypass" | b"masterauth") => {
                    Some(Self::Password)
                }
                _ if before(b"pass") == Some(Some(Word::Credential)) => Some(Self::Password),
                _ if is_setting && matches!(word, b"pass" | b"pw" | b"secret") => {
                    Some(Self::Password)
                }
                _ if is_setting && word == b"salt" => Some(Self::Secret),
                _ if matches!(
                    word,
                    b"pass" | b"pw" | b"psk" | b"passcode" | b"passkey" | b"passwort"
                ) =>
                {
                    Some(Self::Secret)
                }
                _ if ends(&[b"secret", b"secrets"]) => Some(Self::Secret),
                _ if key.or_else(|| before(b"token")) == Some(Some(Word::Lookup)) => None,
                (_, Some(Some(Word::Store))) => None,
                // Git's setting holds the id of a public key.
                _ if word == b"signingkey" => Some(Self::Maybe),
                _ if ends(&[b"apikey", b"authkey", b"accesskey", b"secretkey"]) => {
                    at_least(Self::Token)
                }
                (_, Some(Some(Word::Credential))) => at_least(Self::Token),
                (_, Some(Some(Word::Other))) if word == b"key" => at_least(Self::Token),
                _ if key.is_some() || ends(&[b"auth"]) => {
                    at_least(if is_setting { Self::Token } else { Self::Maybe })
                }
                _ if ends(&[b"token", b"credential", b"credentials", b"creds"]) => {
                    Some(Self::Token)
                }
                _ if matches!(word, b"authorization" | b"bearer") => Some(Self::Token),
                _ if word == b"pat" && previous.is_some() => Some(Self::Token),
                // Vault and Consul call a credential its `secret_id`.
                _ if word == b"id" && (lowered.ends_with(b"secret_id") || name == "SecretID") => {
                    Some(Self::Token)
                }
                (Word::Description, _) => None,
                (Word::Neutral, _) => hint,
                _ => hint.min(Some(if is_setting { Self::Secret } else { Self::Maybe })),
            };
            is_label |= own == Word::Action;
            previous = Some(own);
        }
        if is_label { hint.min(Some(Self::Secret)) } else { hint }
    }
}

/// Whether `name` is written like an environment variable of several words.
pub fn is_variable(name: &str) -> bool {
    name.contains('_') && !name.bytes().any(|c| c.is_ascii_lowercase())
}

/// Whether `name` ends in the word that makes it a secret's. `API_TOKEN` does, and the name of a
/// setting about one, such as `TOKEN_ISSUER`, does not.
pub fn ends_in_secret(name: &str) -> bool {
    let lowered = name.to_ascii_lowercase();
    let words = words(name.as_bytes()).map(|range| &lowered[range]);
    let last = words.filter(|word| meaning(word.as_bytes()) != Word::Neutral).last();
    last.is_some_and(|word| matches!(word, "pw" | "pat" | "salt") || Hint::of(word).is_some())
}

/// Whether a variable or a setting called `name` holds a secret, whatever its value looks like.
pub fn names_secret(name: &str) -> bool {
    let holds_path = matches!(name, "PWD" | "OLDPWD" | "GOOGLE_APPLICATION_CREDENTIALS");
    Hint::of(name) >= Some(Hint::Token) && ends_in_secret(name) && !holds_path
}

/// Whether `word` says of a `key` or `token` after it that it is a credential, as `API` does.
pub fn is_qualifier(word: &str) -> bool {
    meaning(word.to_ascii_lowercase().as_bytes()) == Word::Credential
}

/// Whether `word` says that a value near it is no secret, as `id`, `hash` and `public` do.
pub fn rules_out_secret(word: &str) -> bool {
    let meaning = meaning(word.to_ascii_lowercase().as_bytes());
    matches!(meaning, Word::Description | Word::Lookup | Word::Public)
}

/// Whether `word` names something whose keys are seldom secrets, as `registry` does.
pub fn is_store(word: &str) -> bool {
    meaning(word.to_ascii_lowercase().as_bytes()) == Word::Store
}

/// Where the words of `snake_case`, `kebab-case` or `camelCase` are, without the 2 of `token2`.
pub fn words(name: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + name[at..].iter().position(u8::is_ascii_alphabetic)?;
        let goes_on = |pair: &&[u8; 2]| match pair {
            [b'a'..=b'z' | b'0'..=b'9', b'A'..=b'Z'] => false,
            [_, next] => next.is_ascii_alphanumeric(),
        };
        at = start + 1 + name[start..].array_windows().take_while(goes_on).count();
        let digits = name[start..at].iter().rev().take_while(|c| c.is_ascii_digit()).count();
        // The digits of `s3` and `md5` are part of the word.
        Some(start..if at - digits > start + 2 { at - digits } else { at })
    })
}
