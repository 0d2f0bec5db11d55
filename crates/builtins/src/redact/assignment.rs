//! Values that are given to secret-looking names, in whatever language:
//! `API_KEY=…`, `"token": "…"`, `--password …`, `Authorization: Bearer …`, `<secret>…</secret>`.

use super::class::Class;
use super::login::last_word;
use super::name::Hint;
use super::random::is_random;
use super::scan::Scan;
use super::url;

/// How the words that [`Hint::of`] knows begin, padded with spaces.
pub const KEYWORDS: [[u8; 4]; 8] =
    [*b"key ", *b"toke", *b"secr", *b"pass", *b"pwd ", *b"cred", *b"auth", *b"bear"];

const NAME: Class = Class::ALNUM.and("_-");
/// What a value with no quotes may be made of. The wider sets count only if space comes after them.
const IN_TOKEN: Class = Class::ANY.and("%");
const IN_PASSWORD: Class = IN_TOKEN.and("!@#$^&*?:|");
const IN_ENV_FILE: Class = IN_PASSWORD.and("()[]{}<>,;");
/// How far a name reaches to each side of its keyword.
const REACH: usize = 48;
/// No shorter value can be told from a word.
const SHORTEST: usize = 8;

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `=` with no space, as in a `.env` file.
    Tight,
    /// `:`, as in YAML.
    Colon,
    /// The `>` of an XML tag.
    Tag,
    /// Any other sign.
    Sign,
    /// The `|` or `│` between two cells of a table.
    Cell,
    /// Only space, as after an option.
    Space,
}

/// Finds the value of the name that has a keyword at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at);
    let Some(&[a, b, c, d]) = rest.as_bytes().first_chunk() else { return at };
    let (a, b, c, d) = (a | 0x20, b | 0x20, c | 0x20, d | 0x20);
    let is_it = |keyword: &[u8; 4]| *keyword == [a, b, c, d] || *keyword == [a, b, c, b' '];
    let is_pat = [a, b, c] == *b"pat" && !d.is_ascii_lowercase();
    if !is_pat && !KEYWORDS.iter().any(is_it) {
        return at;
    }
    if let [.., b'?' | b'&' | b';'] = before.as_bytes() {
        url::find_parameter(scan, at);
    }
    let end = at + rest.bytes().take(REACH).take_while(|&c| NAME.has(c)).count();
    let Some((link, rest)) = link(&scan.text[end..]) else { return at };
    let (quote, rest) = opening(uncoloured(rest));
    let rest = after_scheme(rest);
    if rest.bytes().take(SHORTEST).take_while(|&c| IN_ENV_FILE.has(c)).count() < SHORTEST {
        return at;
    }

    let start = name_start(before);
    let name = &scan.text[start..end];
    let (before, up_to_link) = (&before[..start], &scan.text[..end]);
    // A cell counts only if it is all name, and then says no more than a name in prose.
    let is_whole_cell = || {
        let start = end - with_qualifier(name, up_to_link).len();
        let last = scan.text[..start].chars().rev().take(REACH).find(|c| !" `*".contains(*c));
        matches!(last, None | Some('|' | '│' | '\n'))
    };
    let link = match link {
        Link::Cell if is_whole_cell() => Link::Space,
        Link::Cell => return at,
        link => link,
    };
    let punctuation = match before.as_bytes().last() {
        Some(b':') if last_word(before).contains("arn:") => return at,
        Some(b'?' | b'&' | b';' | b'/') => &IN_TOKEN,
        _ if link == Link::Space => &IN_TOKEN,
        None | Some(b'\n' | b'\t') if link == Link::Tight && !name.contains(char::is_lowercase) => {
            &IN_ENV_FILE
        }
        _ => &IN_PASSWORD,
    };
    let value = match quote {
        Some(quote) => quoted(rest, quote),
        None => bare(rest, link, punctuation),
    };
    let start = scan.text.len() - rest.len();
    let value = match value {
        Ok(value) => value,
        Err(read) => return start + read.len(),
    };
    let shortest = if link == Link::Space { 2 * SHORTEST } else { SHORTEST };
    // Most values are words of code, which is quicker to see than what the name means.
    if value.len() >= shortest
        && is_random(value)
        && let Some(hint) =
            Hint::of(with_qualifier(name, up_to_link)).and_then(|hint| weigh(hint, name, link))
        && let Some(kind) = hint.judge(value)
    {
        scan.found(start..start + value.len(), kind);
    }
    start + value.len()
}

/// Where the name that `text` ends in starts. The end of a colour code is no part of it.
fn name_start(text: &str) -> usize {
    let start = text.len() - text.bytes().rev().take(REACH).take_while(|&c| NAME.has(c)).count();
    match text.as_bytes()[..start] {
        [.., 0x1b, b'['] | [.., b'0'..=b'9', b';'] => {
            let rest = text[start..].trim_start_matches(|c: char| c.is_ascii_digit());
            rest.strip_prefix('m').map_or(start, |name| text.len() - name.len())
        }
        _ => start,
    }
}

/// The `name` that `text` ends in, with the word before it in `API key` or `cache key`.
fn with_qualifier<'t>(name: &'t str, text: &'t str) -> &'t str {
    match text[..text.len() - name.len()].strip_suffix(' ') {
        Some(before) if name.eq_ignore_ascii_case("key") => {
            &text[before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..]
        }
        _ => name,
    }
}

/// The kind of secret that `value` is, if it is one as the field `key` of a structure.
pub fn judge_field(key: &str, value: &str) -> Option<&'static str> {
    let has_keyword = key.as_bytes().array_windows().any(|&[a, b, c]| {
        KEYWORDS.iter().any(|keyword| keyword[..3].eq_ignore_ascii_case(&[a, b, c]))
    });
    has_keyword.then(|| Hint::of(key)?.judge(after_scheme(value)))?
}

/// In prose anything may follow "token" or "key", such as a commit's hash.
fn weigh(hint: Hint, name: &str, link: Link) -> Option<Hint> {
    let is_prose = link == Link::Space && !name.contains(['-', '_']);
    match hint {
        _ if !is_prose || name.eq_ignore_ascii_case("bearer") => Some(hint),
        Hint::Password if name == "password" => Some(Hint::Token),
        Hint::Maybe => None,
        Hint::Token | Hint::Password => Some(Hint::Maybe),
    }
}

/// What follows a name, up to its value or that value's quote.
fn link(after_name: &str) -> Option<(Link, &str)> {
    let after_name = uncoloured(after_name);
    let closed = uncoloured(skip(after_name, b"\\\"'`]"));
    let is_quoted = closed.len() < after_name.len();
    // Kubernetes, ECS and .NET put the name in one field and the value in the next.
    let field = skip(closed, b" \t\r\n,\\\"");
    if let Some(rest) = field.strip_prefix("value").or_else(|| field.strip_prefix("Value"))
        && let [b':' | b'=', ..] = skip(rest, b" \\\"").as_bytes()
    {
        return Some((Link::Sign, skip(&skip(rest, b" \\\"")[1..], b" ")));
    }
    let rest = skip(closed, b" \t");
    let (link, length) = match rest.as_bytes() {
        [b':', b':', ..] | [b'=', b'=', ..] => return None,
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => (Link::Sign, 2),
        [b'|', b'|', b' ', b'"' | b'\'', ..] | [b'?', b'?', b' ', b'"' | b'\'', ..] => {
            (Link::Sign, 2)
        }
        [b'|', b' ', ..] if rest.len() < closed.len() => (Link::Cell, 1),
        [0xe2, 0x94, 0x82, ..] => (Link::Cell, 3),
        [b'=', ..] if rest.len() == after_name.len() => (Link::Tight, 1),
        [b':', ..] => after_type(rest).map_or((Link::Colon, 1), |length| (Link::Sign, length)),
        [b'=', ..] => (Link::Sign, 1),
        [b'>', ..] if rest.len() == closed.len() => (Link::Tag, 1),
        [b',', ..] if is_quoted && opening(skip(&rest[1..], b" ")).0.is_some() => (Link::Sign, 1),
        [b'i', b's', b':', ..] => (Link::Colon, 3),
        [b'i', b's', b' ', ..] => (Link::Space, 3),
        _ if rest.len() < closed.len() && !is_quoted => (Link::Space, 0),
        _ => return None,
    };
    let rest = skip(uncoloured(&rest[length..]), b" \t");
    // A formatter moves a long string to the next line, in YAML after `>-` or `|`.
    let wrapped = || skip(rest, b" \t\r\n");
    let value = match (link, rest.as_bytes()) {
        (Link::Colon, [b'>' | b'|', b'-' | b'\r' | b'\n', ..]) => {
            skip(skip(rest, b">|-"), b" \r\n")
        }
        (Link::Sign, _) if opening(wrapped()).0.is_some() => wrapped(),
        _ => rest,
    };
    Some((link, value))
}

/// `text` without the colour codes that it starts with, which loggers put around names and signs.
fn uncoloured(mut text: &str) -> &str {
    while let Some(code) = text.strip_prefix("\x1b[")
        && let Some(rest) = skip(code, b"0123456789;").strip_prefix(['m', 'K'])
    {
        text = rest;
    }
    text
}

/// The length of `: &str =` or `: string =`.
fn after_type(text: &str) -> Option<usize> {
    let is_type = |c: &u8| const { Class::ALNUM.and(" &'[]") }.has(*c);
    let length = 1 + text.bytes().skip(1).take(24).take_while(is_type).count();
    (text[..length].ends_with(' ') && text[length..].starts_with('=')).then_some(length + 1)
}

/// The quote that opens `text`, if one does, and what follows it.
fn opening(text: &str) -> (Option<u8>, &str) {
    let rest = skip(text, b"\\");
    match rest.as_bytes() {
        [quote @ (b'"' | b'\'' | b'`'), ..] => (Some(*quote), &rest[1..]),
        [b'b' | b'r' | b'@', quote @ (b'"' | b'\''), ..] => (Some(*quote), &rest[2..]),
        _ => (None, text),
    }
}

fn after_scheme(value: &str) -> &str {
    match value.as_bytes() {
        [b'B' | b'b', b'a', b's', b'i', b'c', b' ', ..] => &value[6..],
        [b'T' | b't', b'o', b'k', b'e', b'n', b' ', ..] => &value[6..],
        [b'B', b'o', b't', b' ', ..] => &value[4..],
        _ => value,
    }
}

/// The value up to `quote`. The error is what was read of a text with spaces, which is prose.
fn quoted(text: &str, quote: u8) -> Result<&str, &str> {
    let length = text.bytes().take_while(|&c| c.is_ascii_graphic() && c != quote).count();
    match text.as_bytes().get(length) {
        Some(&c) if c != quote => Err(&text[..length]),
        _ => Ok(text[..length].split("\\n").next().unwrap_or_default().trim_end_matches('\\')),
    }
}

/// The value with no quotes. The error is what was read of an expression.
fn bare<'t>(text: &'t str, link: Link, punctuation: &Class) -> Result<&'t str, &'t str> {
    if link == Link::Tag {
        return quoted(text, b'<')
            .and_then(|it| if text[it.len()..].starts_with("</") { Ok(it) } else { Err(it) });
    }
    let word = punctuation.prefix(text);
    let is_whole = matches!(text.as_bytes().get(word.len()), None | Some(..=b' ' | b'\\'));
    if is_whole && !word.contains("::") && !is_form(word) {
        return Ok(word.trim_end_matches(['.', ',', ';', ':']));
    }
    let token = IN_TOKEN.prefix(text);
    let is_name = token.len() < 20 || token.contains('.');
    match text.as_bytes()[token.len()..] {
        [b'<', b'\'' | b'A'..=b'Z', ..] => Err(token),
        [b'(' | b'[' | b'{', ..] | [b':', b':', ..] | [b'!', b'(' | b'[', ..] => Err(token),
        [b',' | b';' | b')', ..] if link != Link::Tight && is_name => Err(token),
        _ => Ok(token.trim_end_matches('.')),
    }
}

/// Whether `word` goes on with another field of a form: `…&scope=read`.
fn is_form(word: &str) -> bool {
    let field = word.split_once('&').and_then(|(_, rest)| rest.split_once('='));
    field.is_some_and(|(name, _)| {
        name.len() > 2 && name.bytes().all(|c| c.is_ascii_lowercase() || c == b'_')
    })
}

/// `text` without the few of `these` that it starts with.
fn skip<'t, const N: usize>(text: &'t str, these: &[u8; N]) -> &'t str {
    let is_one = |c: &u8| these.iter().fold(false, |any, it| any | (it == c));
    &text[text.bytes().take(REACH).take_while(is_one).count()..]
}
