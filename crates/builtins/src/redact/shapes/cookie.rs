//! Session cookies, in a header or in any language's dump of one: `Cookie: sid=…`,
//! `'set-cookie': [ 'sid=…' ]`. Cookies with names such as `token` are found as assignments.

use super::scan::{Scan, head, rest_of_line, skip};
use crate::redact::class::Class;
use crate::redact::judge::judge;
use crate::redact::name::Hint;
use crate::redact::secret::Secret;

/// The end of the word "cookie".
pub const ANCHORS: [[u8; 3]; 2] = [*b"kie", *b"KIE"];

/// The most that servers accept in a request's headers.
const LONGEST_HEADER: usize = 16 << 10;

/// Finds the sessions in the header whose name has its anchor at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let Some(rest) = ["kie", "KIE"].iter().find_map(|it| scan.text[at..].strip_prefix(it)) else {
        return at;
    };
    let rest = rest.strip_prefix('s').unwrap_or(rest);
    let value = skip(rest, b"\"'\\:=>,[] ");
    let link = &rest[..rest.len() - value.len()];
    if !link.contains([':', '=', '"', '\'']) {
        return at;
    }
    let opens_list = link.rfind('[') > link.rfind(']');
    let cookies = match opens_list {
        true => head(value, LONGEST_HEADER).split(']').next().unwrap_or_default(),
        false => rest_of_line(value, LONGEST_HEADER),
    };
    find_sessions(scan, cookies);
    scan.range_of(cookies).end
}

/// The sessions in `text`, if a structure holds it under the `key` of a cookie header.
pub fn sessions_in_field(key: &str, text: &str) -> Vec<Secret> {
    let mut scan = Scan { text, secrets: Vec::new() };
    if key.trim_end_matches('s').ends_with("ookie") {
        find_sessions(&mut scan, text);
    }
    scan.secrets
}

fn find_sessions(scan: &mut Scan<'_>, cookies: &str) {
    let is_separator = |c: char| !c.is_ascii() || !const { Class::ANY.and("%:|") }.has(c as u8);
    for (name, value) in cookies.split(is_separator).filter_map(|it| it.split_once('=')) {
        let name = name.to_ascii_lowercase();
        // Express puts `s%3A` before the id in a signed cookie.
        let id = Class::ANY.prefix(value.rsplit("%3A").next().unwrap_or_default());
        if (name.contains("sess") || name.ends_with("sid"))
            && let Some(kind) = judge(Hint::Token, id)
        {
            scan.found(scan.range_of(value), kind);
        }
    }
}
