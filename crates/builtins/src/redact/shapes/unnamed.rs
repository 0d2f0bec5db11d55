//! Tokens that have neither a listed format nor a name. They give themselves away by a prefix in
//! the style that most providers use, or by their id near them.

use std::ops::Range;

use hookgate_core::text::tail;

use super::providers::is_provider;
use super::scan::{Scan, head};
use crate::redact::class::Class;
use crate::redact::random::{has_digit, is_mixed_case, is_random, wordiness};
use crate::redact::secret::OTHER;
use crate::redact::stand_in::{is_one_of, is_placeholder};

/// Words of a prefix that say that the rest is a secret, even if it is only hexadecimal.
const SECRET_PREFIXES: &str = "sk key pat api apikey secret sec token tok live auth";
/// Words of a prefix that say that the rest is an id, a hash or a public key.
const ID_PREFIXES: &str = "id pk pub public phc cache sha sha1 sha256 sha384 sha512 md5 hash nonce \
    toolu srvtoolu msg req resp call chatcmpl cmpl gen run file asst thread batch evt cs dpl prj \
    team org trace span ws rs fc tmp img task job session conv cursor page next client etag \
    commit build chunk index data item node doc order txn tx sig price cus acct vs";

/// The length of what follows the id and the dot in a key of Zhipu.
const SECRET_HALF: usize = 16;

/// Finds out whether the long run of letters and digits at `run` is such a token.
pub fn find(scan: &mut Scan<'_>, run: Range<usize>) {
    let text = scan.text;
    let (before, token, after) = (&text[..run.start], &text[run.clone()], &text[run.end..]);
    if token.len() == 32 && Class::HEX.covers(token) && starts_with_secret_half(after) {
        return scan.found(run.start..run.end + 1 + SECRET_HALF, "zhipu");
    }
    if token.len() < 20 || Class::HEX.covers(token) || !is_random(token) {
        return;
    }
    let padding = head(after, 2).bytes().take_while(|&c| c == b'=').count();
    // A file's name or a password's hash may have a random part.
    let is_part = before.ends_with(['.', '\\', '$'])
        || (after.starts_with('.') && after[1..].starts_with(char::is_alphanumeric));
    let is_path = token.contains('/') && padding == 0;
    if token.len() == 40 && padding == 0 && is_aws_secret(before, token, after) {
        scan.found(run, "aws");
    } else if !is_part && !is_path && (has_token_prefix(token) || follows_its_id(before, token)) {
        scan.found(run.start..run.end + padding, OTHER);
    }
}

/// Whether `token` starts with a word that says that the rest is an id, like `req_8fKq…`.
pub fn has_id_prefix(token: &str) -> bool {
    let is_twilio_account = token.strip_prefix("AC").is_some_and(|it| Class::HEX.covers(it));
    is_twilio_account || token.split_once('_').is_some_and(|it| is_one_of(ID_PREFIXES, it.0))
}

/// Whether `token` is hexadecimal, and as long as a commit's id or a usual checksum.
fn is_hash(token: &str) -> bool {
    matches!(token.len(), 40 | 64 | 96 | 128) && Class::HEX.covers(token)
}

fn starts_with_secret_half(text: &str) -> bool {
    let half = text.strip_prefix('.').map_or("", |it| Class::ANY.prefix(head(it, 2 * SECRET_HALF)));
    half.len() == SECRET_HALF && Class::ALNUM.covers(half) && is_mixed_case(half) && is_random(half)
}

/// Whether `token` is the secret half of `NUMBER|…`, as Laravel Sanctum and Facebook's apps have it,
/// or of Ably's `APP.KEY:…`.
fn follows_its_id(before: &str, token: &str) -> bool {
    if let Some(before) = before.strip_suffix(':') {
        let id = const { Class::NAME.and(".") }.suffix(before, 20);
        return token.len() == 43 && id.split('.').map(str::len).eq([6, 6]);
    }
    let Some(before) = before.strip_suffix('|') else { return false };
    let id = Class::DIGIT.suffix(before, 20);
    matches!((id.len(), token.len()), (1.., 40 | 48) | (15.., 27)) && is_mixed_case(token)
}

fn is_aws_secret(before: &str, token: &str, after: &str) -> bool {
    let has_key_id = |text: &str| {
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
        words.any(|it| it.len() == 20 && (it.starts_with("AKIA") || it.starts_with("ASIA")))
    };
    Class::BASE64.covers(token)
        && is_mixed_case(token)
        && !is_placeholder(token)
        && (has_key_id(tail(before, 200)) || has_key_id(head(after, 200)))
}

/// Whether `token` is a few short words and a random body, like `acme_live_8fKq…`.
fn has_token_prefix(token: &str) -> bool {
    let is_word = |word: &&str| {
        let word = &word[..word.len() - 1];
        (1..=12).contains(&word.len())
            && word.starts_with(char::is_alphabetic)
            && (Class::LOWER.covers(word) || Class::UPPER.covers(word))
            && word.bytes().filter(u8::is_ascii_digit).count() <= 3
    };
    let words = token.split_inclusive(['_', '-']).take(3).take_while(is_word);
    let (prefix, body) = token.split_at(words.map(str::len).sum());
    if prefix.len() < 3 || body.len() < 20 || !has_digit(body) || wordiness(body) >= 50 {
        return false;
    }
    let letters = body.bytes().filter(u8::is_ascii_alphabetic).count();
    let mut words = prefix.split_terminator(['_', '-']);
    if words.clone().any(|word| is_one_of(ID_PREFIXES, word)) || is_placeholder(token) {
        return false;
    }
    let longest = body.split(['_', '-', '/', '+']).map(str::len).max().unwrap_or_default();
    let is_hex = const { Class::HEX.and("-") }.covers(body);
    // `api-` and a commit is the tag of an image. Short prefixes that end in `k` are for keys.
    let says_secret = words.any(|word| {
        (is_one_of(SECRET_PREFIXES, word) && !(is_hex && prefix.ends_with('-')))
            || (word.len() <= 3 && word.ends_with('k') && word != "sdk")
    });
    let provider = prefix.split_once('_').filter(|(word, _)| is_provider(word));
    match says_secret {
        _ if head(body, 12).contains('/') => false,
        true => longest >= 12,
        false if provider.is_some() && longest >= 20 && !is_hash(body) => true,
        // A checksum follows a word, and a token an abbreviation.
        false if is_hash(body) => prefix.len() == 4 && prefix.ends_with('_') && body.len() == 64,
        false if is_hex => prefix.ends_with('_') && longest > 64,
        false if letters < body.len() * 2 / 3 => false,
        // The names of constants start with capitals too.
        false if is_mixed_case(body) && !prefix.contains(char::is_lowercase) => {
            body.len() >= 32 && longest >= 16 && wordiness(body) < 30
        }
        false if is_mixed_case(body) => body.len() >= 32 && longest >= 16,
        false => longest >= 40,
    }
}
