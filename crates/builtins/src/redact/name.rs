//! How much a name says that its value is a secret, and what such a value then has to look like.

use super::formats::Class;
use super::random::{is_placeholder, is_random, is_template};

/// Before `key`, these make it one that opens something.
const OPENING: &str = "api access secret private priv auth signing encryption master app \
    application license account subscription client consumer admin service shared preshared \
    session hmac deploy write jwt aes role";
/// Before `key` or `token`, these make it one that finds something.
const FINDING: &str = "page next continuation pagination sync resume cache primary foreign sort \
    partition row object idempotency dedup routing lookup storage s3 gpg host site project";
/// After the word that says "secret", these say that the value is only about one.
const ABOUT: &str = "id ids sid name names file path dir url uri endpoint type kind hash sha sha1 \
    sha256 md5 digest checksum fingerprint thumbprint arn ref address version prefix pattern regex \
    chars alphabet format algorithm alg method mode length size etag commit";
const PUBLIC: &str = "public pub pubkey publickey publishable hashed websocket";

/// What a name says of its value, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    /// It may be a secret, but a hash or a UUID would be just that: `key`, `auth`.
    Maybe,
    /// It is a secret that a machine made: `api_key`, `token`.
    Token,
    /// It is a secret that may be short and full of punctuation: `password`, `secret`.
    Password,
}

impl Hint {
    /// What `name` says, if it looks like a secret's.
    pub fn of(name: &str) -> Option<Self> {
        let lowered = name.to_ascii_lowercase();
        let is_variable = name.contains('_') && !name.contains(char::is_lowercase);
        let (mut hint, mut previous) = (None, "");
        for word in words(name).map(|range| &lowered[range]) {
            let ends = |endings| {
                strip_any(word, endings).map(|it| if it.is_empty() { previous } else { it })
            };
            hint = if is_in(PUBLIC, word) {
                return None;
            } else if ends("password passwd passphrase pwd secret secrets").is_some()
                || is_in("pass dbpass sshpass storepass keypass requirepass", word)
            {
                Some(Self::Password)
            } else if ends("key keys token").is_some_and(|kind| is_in(FINDING, kind)) {
                None
            } else if let Some(kind) = ends("key keys") {
                let own =
                    if is_variable || is_in(OPENING, kind) { Self::Token } else { Self::Maybe };
                hint.max(Some(own))
            } else if ends("token credential credentials creds authorization bearer").is_some() {
                Some(Self::Token)
            } else if ends("auth").is_some() {
                Some(if is_variable { Self::Token } else { Self::Maybe })
            } else if hint.is_none() || is_in(ABOUT, word) {
                None
            } else if is_variable || is_in("base value data string hex", word) {
                hint
            } else {
                Some(Self::Maybe)
            };
            previous = word;
        }
        hint
    }

    /// The kind of secret that `value` is under such a name, if it is one.
    pub fn judge(self, value: &str) -> Option<&'static str> {
        let stretches = || value.as_bytes().split(|c| !c.is_ascii_alphanumeric());
        let longest = stretches().map(<[u8]>::len).max().unwrap_or(0);
        let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
        let (digits, lower, upper) =
            (has(u8::is_ascii_digit), has(u8::is_ascii_lowercase), has(u8::is_ascii_uppercase));
        let is_mixed = (digits && (lower || upper)) || (lower && upper && value.len() >= 16);
        let is_token = Class::ANY.prefix(value).len() == value.len();
        let fits = match self {
            Self::Maybe => is_token && longest >= 16 && value.len() >= 20 && lower && upper,
            Self::Token if is_token => longest >= 10 && value.len() >= 12,
            Self::Token => value.len() >= 16 && digits && lower && upper && longest >= 6,
            Self::Password if is_token => longest >= 8,
            Self::Password => value.len() >= 8 && longest >= 3,
        };
        let is_secret = fits
            && (is_mixed || longest >= 24 && (lower || upper))
            && value.bytes().all(|c| c.is_ascii_graphic())
            && is_random(value)
            && !(is_template(value) || is_placeholder(value) || is_something_else(value));
        is_secret.then_some(if self == Self::Password { "password" } else { "secret" })
    }
}

/// Whether `value` says what it is: a URL, a path, a hash, a number or a public key.
fn is_something_else(value: &str) -> bool {
    let is_word =
        |word: &str| word.len() <= 10 && word.bytes().skip(1).all(|c| c.is_ascii_lowercase());
    let folder = value.strip_prefix('/').and_then(|rest| rest.split_once('/'));
    let starts = "./ ../ ~/ arn: sha1- sha256- sha384- sha512- sha256: SHA256: $2a$ $2b$ $2y$ $5$ $6$ \
        $argon2 pbkdf2 pk_live_ pk_test_ AAAAB3Nza AAAAC3Nza MIIBIjAN";
    value.contains("://")
        || folder.is_some_and(|(name, _)| is_word(name))
        || starts.split(' ').any(|start| value.starts_with(start))
        || is_number(value)
}

/// Whether `value` is a number as source code writes one: `0x9e37_79b9`, `-16384i32`, `1000UL`.
fn is_number(value: &str) -> bool {
    let suffix = value.trim_start_matches(|c: char| c.is_ascii_digit() || "-_.".contains(c));
    let is_type =
        |suffix| is_in("u32 i32 u64 i64 u128 i128 f32 f64 usize u l ul ll ull n f", suffix);
    (value.starts_with("0x") && value.len() < 34) || is_type(&suffix.to_ascii_lowercase())
}

fn is_in(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&c| c == b' ').any(|listed| listed == word.as_bytes())
}

fn strip_any<'w>(word: &'w str, endings: &str) -> Option<&'w str> {
    endings.split(' ').find_map(|ending| word.strip_suffix(ending))
}

/// Where the words of `snake_case`, `kebab-case` or `camelCase` are.
fn words(name: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    let (bytes, mut at) = (name.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphabetic)?;
        let goes_on = |pair: &&[u8; 2]| match pair {
            [b'a'..=b'z' | b'0'..=b'9', b'A'..=b'Z'] => false,
            [_, next] => next.is_ascii_alphanumeric(),
        };
        at = start + 1 + bytes[start..].array_windows().take_while(goes_on).count();
        let word = &name[start..at];
        let numbered = word.trim_end_matches(|c: char| c.is_ascii_digit());
        Some(
            start
                ..start
                    + if numbered.len() > 3 || numbered.eq_ignore_ascii_case("key") {
                        numbered.len()
                    } else {
                        word.len()
                    },
        )
    })
}
