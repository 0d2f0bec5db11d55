//! Values that are given to secret-looking names, in whatever language:
//! `API_KEY=…`, `"token": "…"`, `--password …`, `Authorization: Bearer …`, `<secret>…</secret>`.

use hookgate_core::text::tail;

use super::link::{Link, link, opening};
use super::scan::{REACH, Scan, head, last_word};
use super::value::{Named, Value, after_scheme};
use super::{login, phrase, prose, record, url};
use crate::redact::class::Class;
use crate::redact::judge::judge;
use crate::redact::name::{Hint, ends_in_secret, is_qualifier, is_variable};
use crate::redact::random::{has_digit, is_mixed_case, is_random, wordiness};
use crate::redact::stand_in::is_one_of;

/// How the words that [`Hint::of`] knows begin, padded with spaces.
pub const KEYWORDS: [[u8; 4]; 8] =
    [*b"key ", *b"toke", *b"secr", *b"pass", *b"pwd ", *b"cred", *b"auth", *b"bear"];

/// The anchors of the other words that [`Hint::of`] knows. `pw` needs a neighbour to make three.
pub const SHORT_WORDS: [[u8; 3]; 12] = [
    *b"PAT", *b"pat", *b"psw", *b"psk", *b"SAL", *b"_PW", *b"_pw", *b"-pw", *b"pw ", *b"pw=",
    *b"pw:", *b"pw\"",
];

/// No shorter value can be told from a word by its looks.
const SHORTEST_TOKEN: usize = 8;

/// Finds the value of the name that has a keyword at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let text = scan.text;
    let (before, rest) = text.split_at(at);
    let Some(is_for_password) = keyword(rest.as_bytes()) else { return at };
    if let [.., b'?' | b'&' | b';'] = before.as_bytes() {
        url::find_parameter(scan, at);
    }
    let end = at + Class::NAME.prefix(head(rest, REACH)).len();
    let start = at - Class::NAME.suffix(before, REACH).len();
    let (before, name) = (&text[..start], &text[start..end]);
    if let Some(arguments) = text[end..].strip_prefix('(') {
        phrase::find_in_call(scan, name, arguments);
    }
    let linked = record::value(text, start..end).or_else(|| link(&text[end..]));
    let Some((link, rest)) = linked else { return at };
    let rest = after_any_scheme(name, rest);
    let has_room = || {
        let start = after_scheme(opening(rest).1).as_bytes().first_chunk::<SHORTEST_TOKEN>();
        start.is_some_and(|start| start.iter().all(u8::is_ascii_graphic))
    };
    if !is_for_password && !has_room() {
        return at;
    }
    if before.ends_with(':') && last_word(before).contains("arn:") {
        return at;
    }
    let is_quoted = text[end..].trim_start_matches('\\').starts_with(['"', '\'', '`']);
    let named = Named { before, name, link, is_quoted, is_for_password };
    let value = match named.value(rest) {
        Ok(value) => value,
        Err(read) => return scan.range_of(read).end,
    };
    login::find_pair(scan, name, value.text);
    // Most values are words of code, which is quicker to see than what the name means.
    if (is_for_password || is_random(value.text))
        && let Some(hint) = weigh(&named, &text[..end], &value, opening(rest).0.is_some())
    {
        scan.judge(hint, value.text);
    }
    scan.range_of(value.text).end
}

/// Whether `text` starts with a keyword that a password's name may have. `None` if with none.
fn keyword(text: &[u8]) -> Option<bool> {
    let is_whole = |length: usize| !text.get(length).is_some_and(u8::is_ascii_alphabetic);
    match text.first_chunk::<4>()?.map(|c| c.to_ascii_lowercase()) {
        [b'p', b'a', b's', b's'] | [b'p', b'w', b'd', _] | [b's', b'e', b'c', b'r'] => Some(true),
        [b'_' | b'-', b'p', b'w', _] | [b'p', b's', b'w', _] => is_whole(3).then_some(true),
        [b'p', b'w', b' ' | b'=' | b':' | b'"', _] => Some(true),
        [b'p', b's', b'k', b'='] | [b's', b'a', b'l', b't'] => Some(true),
        [b'p', b'a', b't', _] => is_whole(3).then_some(false),
        [b'k', b'e', b'y', _] => Some(false),
        start => KEYWORDS.contains(&start).then_some(false),
    }
}

/// `value` without its first word, if it is that of an `Authorization` header. Each provider may
/// make up a scheme of its own.
fn after_any_scheme<'t>(name: &str, value: &'t str) -> &'t str {
    if !name.eq_ignore_ascii_case("authorization") {
        return value;
    }
    let text = opening(value).1;
    let scheme = Class::NAME.prefix(head(text, 2 * SHORTEST_TOKEN));
    text[scheme.len()..].strip_prefix(' ').filter(|_| !has_digit(scheme)).unwrap_or(value)
}

/// What the name says of `value`, given how the two are linked. `text` ends in the name.
fn weigh(named: &Named<'_>, text: &str, value: &Value<'_>, is_string: bool) -> Option<Hint> {
    let (qualifier, phrase) = with_qualifier(named.name, text);
    let is_label = named.link == Link::Colon
        && !is_one_of("the a this that its my from let const mut", qualifier);
    let hint = match Hint::of(phrase)? {
        // In a sentence or a declaration, any word may come before "key".
        Hint::Token if !qualifier.is_empty() && !is_qualifier(qualifier) && !is_label => {
            Hint::of(named.name)?
        }
        hint => hint,
    };
    if matches!(named.name, "PWD" | "OLDPWD") && value.text.starts_with('/') {
        return None;
    }
    let is_option = named.name.starts_with('-');
    let hint = match named.link {
        Link::Space if is_netrc_password(named) => return Some(Hint::Password),
        Link::Space if named.before.ends_with("ENV ") || named.before.ends_with("setenv ") => hint,
        Link::Space
            if hint == Hint::Password
                && is_variable(named.name)
                && is_mixed_case(value.text)
                && has_digit(value.text) =>
        {
            hint
        }
        // These names have other meanings too, but hardly with such a value.
        Link::Colon | Link::Tight | Link::Element
            if is_one_of("pass psk", named.name)
                && (is_string || named.link == Link::Element)
                && has_digit(value.text) =>
        {
            Hint::Password
        }
        Link::Colon | Link::Tight | Link::Sign
            if is_one_of("pass pw passcode passkey passwort", named.name)
                && is_word_and_digits(value.text) =>
        {
            Hint::Password
        }
        Link::Space if is_option || (is_string && hint == Hint::Password) => hint,
        Link::Space if prose::is_commit_in_log(named.before, value.text) => return None,
        Link::Space => prose::weigh(hint, phrase, is_qualifier(qualifier), value.text)?,
        // A cell counts only if it is all name, and then says no more than a name in prose.
        Link::Cell => {
            let before = tail(&text[..text.len() - phrase.len()], REACH);
            let last = before.trim_end_matches([' ', '`', '*']).chars().next_back();
            matches!(last, None | Some('|' | '│' | '\n')).then_some(())?;
            match hint {
                Hint::Password if has_digit(value.text) => hint,
                _ => prose::weigh(hint, phrase, is_qualifier(qualifier), value.text)?,
            }
        }
        // The next item may be another name, as in `["user", "password", "email"]`.
        Link::Item if !ends_in_secret(named.name) || has_digit(named.name) => return None,
        Link::Item if is_variable(named.name) && is_variable(value.text) => return None,
        Link::Item if is_argument(named) && is_word_and_digits(value.text) => hint,
        Link::Item if !is_option && !is_variable(named.name) && !named.name.starts_with("set") => {
            hint.min(Hint::Secret)
        }
        Link::Tight | Link::Sign | Link::Colon
            if hint == Hint::Token
                && is_short_token(value.text)
                && ends_in_secret(named.name)
                && value.is_data =>
        {
            Hint::Secret
        }
        _ => hint,
    };
    Some(if value.is_data { hint } else { hint.min(Hint::Secret) })
}

/// Whether the name is a method or a call's first argument, and so no item of a list of names.
fn is_argument(named: &Named<'_>) -> bool {
    match named.is_quoted {
        true => named.before.trim_end_matches(['"', '\'', '#']).ends_with('('),
        false => named.before.ends_with('.'),
    }
}

/// Whether `value` is like `sunshine9`, the most usual form of a password that a person chose.
fn is_word_and_digits(value: &str) -> bool {
    value.len() >= 8 && Class::ALNUM.covers(value) && has_digit(value)
}

/// Whether `value` is too short for a token by its name alone, but plainly random.
fn is_short_token(value: &str) -> bool {
    (10..12).contains(&value.len())
        && Class::ALNUM.covers(value)
        && has_digit(value)
        && is_mixed_case(value)
        && wordiness(value) < 50
}

/// Whether the name is the `password` of `machine HOST login NAME password …`.
fn is_netrc_password(named: &Named<'_>) -> bool {
    let words = tail(named.before, 256).split_whitespace().rev();
    let mut words = words.filter(|word| !Class::DIGIT.covers(word.trim_end_matches('→')));
    named.name == "password"
        && words.clone().take(6).any(|word| word.ends_with("machine") || word == "default")
        && words.nth(1).is_some_and(|word| matches!(word, "login" | "machine" | "account"))
}

/// The word before `name` in `client secret` or `api.key`, and the two together. `text` ends in
/// `name`.
fn with_qualifier<'t>(name: &'t str, text: &'t str) -> (&'t str, &'t str) {
    let takes_one = ["key", "token", "secret"].iter().any(|it| it.eq_ignore_ascii_case(name));
    let ahead = &text[..text.len() - name.len()];
    let Some(before) = ahead.strip_suffix([' ', '.']).filter(|_| takes_one) else {
        return ("", name);
    };
    match Class::ALNUM.suffix(before, REACH) {
        // Any object may have a `key`, and any file may end in `.key`.
        word if ahead.ends_with('.') && !is_one_of("api access", word) => ("", name),
        qualifier => (qualifier, text[before.len() - qualifier.len()..].trim_start()),
    }
}

/// The kind of secret that `value` is, if it is one as the field `key` of a structure.
pub fn judge_field(key: &str, value: &str) -> Option<&'static str> {
    (0..key.len()).find_map(|at| {
        let mut padded = *b"     ";
        padded.iter_mut().zip(&key.as_bytes()[at..]).for_each(|(place, c)| *place = *c);
        keyword(&padded)
    })?;
    judge(Hint::of(key)?, after_scheme(value))
}
