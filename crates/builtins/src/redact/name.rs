//! How much a name says that its value is a secret, and what such a value then has to look like.

use std::ops::Range;

use super::class::Class;
use super::random::{is_placeholder, is_template, wordiness};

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

/// What one word of a name means.
#[derive(Clone, Copy, PartialEq)]
enum Word {
    /// Before `key`, it makes that one that opens something.
    Opening,
    /// Before `key` or `token`, it makes that one that finds something.
    Finding,
    /// After the word that says "secret", it says that the value is only about one.
    About,
    /// After that word, it says that the value is the secret still.
    Itself,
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
        | b"hmac" | b"deploy" | b"write" | b"jwt" | b"aes" | b"role" => Word::Opening,
        b"page" | b"next" | b"continuation" | b"pagination" | b"sync" | b"resume" | b"cache"
        | b"foreign" | b"sort" | b"partition" | b"row" | b"object" | b"idempotency" | b"dedup"
        | b"routing" | b"lookup" | b"s3" | b"gpg" | b"host" | b"site" | b"socket" => Word::Finding,
        b"id" | b"ids" | b"sid" | b"name" | b"names" | b"file" | b"path" | b"dir" | b"url" | b"uri"
        | b"endpoint" | b"type" | b"kind" | b"hash" | b"sha"  | b"md5"
        | b"digest" | b"checksum" | b"fingerprint" | b"thumbprint" | b"arn" | b"ref" | b"address"
        | b"version" | b"prefix" | b"pattern" | b"regex" | b"chars" | b"alphabet" | b"format"
        | b"algorithm" | b"alg" | b"method" | b"mode" | b"etag" | b"commit" => Word::About,
        b"base" | b"value" | b"data" | b"string" | b"hex" => Word::Itself,
        b"public" | b"pub" | b"pubkey" | b"publickey" | b"publishable" | b"hashed"
        => Word::Public,
        _ => Word::Other,
    }
}

impl Hint {
    /// What `name` says, if it looks like a secret's.
    pub fn of(name: &str) -> Option<Self> {
        let lowered = name.as_bytes().to_ascii_lowercase();
        // What is set in the environment under such a name is seldom anything else.
        let is_variable = name.contains('_') && !name.bytes().any(|c| c.is_ascii_lowercase());
        let (mut hint, mut previous) = (None, Word::Other);
        for word in words(name.as_bytes()).map(|range| &lowered[range]) {
            let own = meaning(word);
            // `apikey` says what `api_key` says.
            let before = |ending: &[u8]| {
                word.strip_suffix(ending)
                    .map(|it| if it.is_empty() { previous } else { meaning(it) })
            };
            let ends = |endings: &[&[u8]]| endings.iter().any(|it| word.ends_with(it));
            let key = before(b"key").or_else(|| before(b"keys"));
            hint = match (own, key) {
                (Word::Public, _) => return None,
                _ if is_password(word) => Some(Self::Password),
                _ if key.or_else(|| before(b"token")) == Some(Word::Finding) => None,
                (_, Some(Word::Opening)) => hint.max(Some(Self::Token)),
                _ if key.is_some() || ends(&[b"auth"]) => {
                    hint.max(Some(if is_variable { Self::Token } else { Self::Maybe }))
                }
                _ if ends(&[b"token", b"credential", b"credentials", b"creds"]) => {
                    Some(Self::Token)
                }
                _ if matches!(word, b"authorization" | b"bearer") => Some(Self::Token),
                _ if is_variable && word == b"pat" => Some(Self::Token),
                (Word::About, _) => None,
                _ if is_variable || own == Word::Itself => hint,
                _ => hint.min(Some(Self::Maybe)),
            };
            previous = own;
        }
        hint
    }

    /// The kind of secret that `value` is under such a name, if it is one.
    pub fn judge(self, value: &str) -> Option<&'static str> {
        let Shape { digits, lower, upper, longest } = Shape::of(value)?;
        let is_token = Class::ANY.prefix(value).len() == value.len();
        let (length, cased) = (value.len(), lower && upper);
        let fits = match self {
            _ if !lower && !upper => false,
            _ if !digits && !cased => longest >= 24,
            Self::Maybe => is_token && cased && longest >= 16 && length >= 20,
            // People put a password under any name.
            Self::Token if !is_token && digits && length >= if cased { 16 } else { 32 } => {
                longest >= 3
            }
            Self::Token if cased && length >= 16 => longest >= 5,
            Self::Token => is_token && length >= 12 && longest >= if cased { 6 } else { 10 },
            Self::Password if is_token && !(cased && digits) => longest >= 8,
            Self::Password => length >= 8 && longest >= 3,
        };
        // The shorter and plainer a value, the less it may resemble a name.
        let most_wordy = match length {
            24.. => 65,
            ..16 if is_token && !digits => 40,
            _ => 60,
        };
        let is_secret = fits
            && wordiness(value) < most_wordy
            && !(is_template(value) || is_placeholder(value) || is_something_else(value));
        is_secret.then_some(if self == Self::Password { "password" } else { "secret" })
    }
}

fn is_password(word: &[u8]) -> bool {
    let endings: [&[u8]; 6] =
        [b"password", b"passwd", b"passphrase", b"pwd", b"secret", b"secrets"];
    endings.iter().any(|ending| word.ends_with(ending))
        || matches!(
            word.strip_suffix(b"pass"),
            Some(b"" | b"db" | b"ssh" | b"store" | b"key" | b"require")
        )
}

/// What a value is made of.
#[derive(Default)]
struct Shape {
    digits: bool,
    lower: bool,
    upper: bool,
    /// The most letters and digits in a row.
    longest: usize,
}

impl Shape {
    /// None for a text with spaces or other than ASCII, which is prose.
    fn of(value: &str) -> Option<Self> {
        let (mut shape, mut run) = (Self::default(), 0);
        for c in value.bytes() {
            c.is_ascii_graphic().then_some(())?;
            shape.digits |= c.is_ascii_digit();
            shape.lower |= c.is_ascii_lowercase();
            shape.upper |= c.is_ascii_uppercase();
            run = if Class::ALNUM.has(c) { run + 1 } else { 0 };
            shape.longest = shape.longest.max(run);
        }
        Some(shape)
    }
}

/// Whether `value` says what it is: a URL, a path, a hash, a public key or a number.
fn is_something_else(value: &str) -> bool {
    const STARTS: [&str; 21] = [
        "./",
        "../",
        "~/",
        "arn:",
        "sha1-",
        "sha256-",
        "sha384-",
        "sha512-",
        "sha256:",
        "SHA256:",
        "$2a$",
        "$2b$",
        "$2y$",
        "$6$",
        "$argon2",
        "pbkdf2",
        "pk_live_",
        "pk_test_",
        "AAAAB3Nza",
        "AAAAC3Nza",
        "MIIBIjAN",
    ];
    let is_word =
        |word: &str| word.len() <= 10 && word.bytes().skip(1).all(|c| c.is_ascii_lowercase());
    let folder = value.strip_prefix('/').and_then(|rest| rest.split_once('/'));
    value.contains("://")
        || folder.is_some_and(|(name, _)| is_word(name))
        || STARTS.iter().any(|start| value.starts_with(start))
        || is_number(value)
}

/// Whether `value` is a number as source code writes one: `0x9e37_79b9`, `-16384i32`, `1000UL`.
fn is_number(value: &str) -> bool {
    let suffix =
        value.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '-' | '_' | '.'));
    (value.starts_with("0x") && value.len() < 34)
        || matches!(suffix.strip_prefix(['u', 'i', 'f']), Some("32" | "64" | "128" | "size"))
        || suffix.bytes().all(|c| matches!(c, b'u' | b'l' | b'U' | b'L' | b'n'))
}

/// Where the words of `snake_case`, `kebab-case` or `camelCase` are, without the 2 of `token2`.
fn words(name: &[u8]) -> impl Iterator<Item = Range<usize>> {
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
