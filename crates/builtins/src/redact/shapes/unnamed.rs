//! Tokens that have neither a listed format nor a secret-looking name. They give themselves away by
//! a prefix in the style that most providers use, by a provider's name or a secret's name near
//! them, or by the id
//! of an AWS key near them.

use std::ops::Range;

use hookgate_core::text::tail;

use super::scan::{REACH, Scan, head, line_so_far};
use crate::redact::class::Class;
use crate::redact::name::{Hint, is_qualifier, rules_out_secret, words};
use crate::redact::random::{has_digit, is_mixed_case, is_random, wordiness};
use crate::redact::secret::OTHER;
use crate::redact::stand_in::{is_one_of, is_placeholder};

/// Providers whose tokens have no prefix, so that people store them under the provider's name.
const PROVIDERS: &str = include_str!("providers.txt");
/// Words between a provider's name and its token.
const FILLERS: &str = "api key apikey token secret pat client app access oauth private team \
    personal admin server hec login license certificate is v1 v2";
/// Words of a prefix that say that the rest is a secret, even if it is only hexadecimal.
const SECRET_PREFIXES: &str = "sk key pat api apikey secret sec token tok live auth";
/// Words of a prefix that say that the rest is an id, a hash or a public key.
const ID_PREFIXES: &str = "id pk pub public phc cache sha sha1 sha256 sha384 sha512 md5 hash nonce \
    toolu srvtoolu msg req resp call chatcmpl cmpl gen run file asst thread batch evt cs dpl prj \
    team org trace span ws rs fc tmp img task job session conv cursor page next client etag \
    commit build chunk index data item node doc order txn tx sig";

/// Finds out whether the long run of letters and digits at `run` is such a token.
pub fn find(scan: &mut Scan<'_>, run: Range<usize>) {
    let text = scan.text;
    let (before, token, after) = (&text[..run.start], &text[run.clone()], &text[run.end..]);
    if token.len() < 20 || !is_random(token) {
        return;
    }
    let padding = head(after, 2).bytes().take_while(|&c| c == b'=').count();
    // A file's name or a password's hash may have a random part.
    let is_part = before.ends_with(['.', '\\', '$'])
        || (after.starts_with('.') && after[1..].starts_with(char::is_alphanumeric));
    let is_path = token.contains('/') && padding == 0;
    if token.len() == 40 && padding == 0 && is_aws_secret(before, token, after) {
        scan.found(run, "aws");
    } else if !is_part && !is_path && has_token_prefix(token) {
        scan.found(run.start..run.end + padding, OTHER);
    } else if !is_part && (follows_provider(before, token) || follows_secret_word(before, token)) {
        // Some tokens have further parts after a colon or a dot.
        let whole = const { Class::ANY.and(":") }.prefix(head(&text[run.start..], run.len() + 256));
        scan.judge(Hint::Token, whole.trim_end_matches(['.', ':']));
    }
}

/// Whether `token` is hexadecimal, and as long as a commit's id or a usual checksum.
fn is_hash(token: &str) -> bool {
    matches!(token.len(), 40 | 64 | 96 | 128) && Class::HEX.covers(token)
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
    match says_secret {
        _ if head(body, 12).contains('/') => false,
        true => longest >= 12,
        false if is_hex => prefix.ends_with('_') && longest > 64 && !is_hash(body),
        false if letters < body.len() * 2 / 3 => false,
        // The names of constants start with capitals too.
        false if is_mixed_case(body) && !prefix.contains(char::is_lowercase) => {
            body.len() >= 32 && longest >= 16 && wordiness(body) < 30
        }
        false if is_mixed_case(body) => body.len() >= 32 && longest >= 16,
        false => longest >= 40,
    }
}

/// Whether `before` ends in a provider's name, perhaps with words such as `api` after it.
fn follows_provider(before: &str, token: &str) -> bool {
    let before = tail(before, 2 * REACH);
    let name = before.trim_end_matches([' ', '\t', '"', '\'', '=', ':', '>']);
    let is_assigned = before[name.len()..].contains(['=', ':']);
    let name = const { Class::NAME.and(".: ") }.suffix(name, REACH);
    let mut words: Vec<_> = words(name.as_bytes()).map(|word| &name[word]).collect();
    let count = words.len();
    while words.pop_if(|word| is_one_of(FILLERS, word)).is_some() {}
    // A lock file has a commit or a checksum after each package's name.
    let is_checksum = is_hash(token) && !before.trim_end_matches([' ', '"', '\'']).ends_with('=');
    (words.len() < count || (is_assigned && !is_checksum))
        && words.last().is_some_and(|word| {
            PROVIDERS.split_ascii_whitespace().any(|provider| provider.eq_ignore_ascii_case(word))
        })
}

/// Whether `token` is long and plainly drawn at random, and a secret's name comes shortly before
/// it: `Unseal Key 2: …`, `"login_with_api_key", "params": ["…"]`.
fn follows_secret_word(before: &str, token: &str) -> bool {
    // A web page, copied as text, has each value on the line below its label.
    let label = before.strip_suffix('\n').filter(|it| it.ends_with(char::is_alphabetic));
    let is_drawn = match is_mixed_case(token) {
        true => wordiness(token) < 40,
        false => label.is_some() && Class::HEX.covers(token) && !is_hash(token),
    };
    if token.len() < 32 || !has_digit(token) || !is_drawn {
        return false;
    }
    let line = line_so_far(label.unwrap_or(before), REACH);
    let words: Vec<_> = words(line.as_bytes()).map(|word| &line[word]).collect();
    let is_secret = |at: usize| {
        let is_credential = at > 0 && is_qualifier(words[at - 1]);
        Hint::of(words[at]).is_some_and(|hint| hint >= Hint::Token || is_credential)
    };
    let Some(at) = (0..words.len()).rfind(|&at| is_secret(at)) else { return false };
    let most_between = if label.is_some() { 0 } else { 2 };
    words.len() - at - 1 <= most_between
        && !words[at.saturating_sub(1)..].iter().any(|word| rules_out_secret(word))
}
