//! Credentials that only their place gives away: `me:…@host:80` with no scheme, Go's `me:…@tcp(host)`,
//! the pair in `BASIC_AUTH=me:…`, and the last field of a proxy's address or a line of `.pgpass`.

use std::ops::Range;

use super::scan::{REACH, Scan, head, last_word, line_so_far, rest_of_line, unnumbered};
use crate::redact::class::Class;
use crate::redact::name::Hint;
use crate::redact::random::{has_digit, is_mixed_case};
use crate::redact::secret::PASSWORD;
use crate::redact::stand_in::is_stand_in;

/// Three characters of each of those places. A line of `.pgpass` is also found by its port.
pub const ANCHORS: [[u8; 3]; 2] = [*b"@tc", *b":*:"];

/// Finds the credentials whose anchor is at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at);
    let password = match rest.strip_prefix(':') {
        Some(fields) => pgpass_password(before, fields),
        None if rest.starts_with("@tcp(") => last_word(before).split_once(':').map(|it| it.1),
        None => None,
    };
    if let Some(password) = password.filter(|it| !it.starts_with("//") && !is_stand_in(it)) {
        scan.found(scan.range_of(password), PASSWORD);
    }
    at
}

/// Finds out whether the long run of letters and digits at `run` is between `user:` and `@host:port`.
pub fn find_before_host(scan: &mut Scan<'_>, run: Range<usize>) {
    let text = scan.text;
    let Some(host) = text[run.end..].strip_prefix('@') else { return };
    let Some(before) = text[..run.start].strip_suffix(':') else { return };
    // Without a port, it is as likely an address: `mailto:…@example.com`.
    let port =
        host[const { Class::LOWER.and("-.") }.prefix(head(host, REACH)).len()..].strip_prefix(':');
    let has_port = port.is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit()));
    if has_port && before.ends_with(char::is_alphanumeric) && is_mixed_case(&text[run.clone()]) {
        scan.judge(Hint::Secret, &text[run]);
    }
}

/// Finds out whether the long run at `run` ends `host:port:user:…`, as lists of proxies have it.
pub fn find_after_proxy(scan: &mut Scan<'_>, run: Range<usize>) {
    let text = scan.text;
    let Some(before) = text[..run.start].strip_suffix(':') else { return };
    let mut fields = last_word(before).split(':');
    let (Some(host), Some(port), Some(user), None) =
        (fields.next(), fields.next(), fields.next(), fields.next())
    else {
        return;
    };
    // A search prints `file:line:` too, but a file's name seldom has two dots and no slash.
    let is_host = const { Class::LOWER.and("-.") }.covers(host) && host.matches('.').count() >= 2;
    let is_port = (4..=5).contains(&port.len()) && Class::DIGIT.covers(port);
    if is_host && is_port && Class::NAME.covers(user) {
        scan.judge(Hint::Secret, &text[run]);
    }
}

/// Finds the password in `value`, if `name` is a variable for a login and that is `user:…` or
/// `user/…`.
pub fn find_pair(scan: &mut Scan<'_>, name: &str, value: &str) {
    if !["_AUTH", "_CREDENTIALS", "_CREDS"].iter().any(|ending| name.ends_with(ending)) {
        return;
    }
    let user = Class::WORD.prefix(value);
    let Some(password) = value[user.len()..].strip_prefix([':', '/']) else { return };
    // A path has a further slash or a dot, and a port is shorter.
    if password.len() >= 8 && has_digit(password) && !password.contains(['/', '.']) {
        scan.judge(Hint::Password, password);
    }
}

/// The password in `host:port:database:user:password`. `before` ends in the host.
fn pgpass_password<'t>(before: &str, from_port: &'t str) -> Option<&'t str> {
    let port = const { Class::DIGIT.and("*") }.prefix(head(from_port, 6));
    let rest =
        from_port[port.len()..].strip_prefix(':').filter(|_| port == "*" || port.len() > 3)?;
    let (database, rest) = rest_of_line(rest, 512).split_once(':')?;
    let (user, password) = rest.split_once(':')?;
    let is_name = |name: &str| {
        const { Class::NAME.and(".@*") }.covers(name)
            && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '*')
            && !(name.len() <= 4 && Class::HEX.covers(name) && name != "db")
    };
    // A colon in the password is escaped, so another one shows that this is no such line.
    let is_one_field = !password.replace("\\:", "").contains([':', ' ']);
    let host = const { Class::NAME.and(".*") }.suffix(before, 128);
    let before = line_so_far(&before[..before.len() - host.len()], 256);
    let has_host =
        !host.is_empty() && (!unnumbered(before).ends_with(':') || before.contains("pgpass"));
    (has_host && is_name(database) && is_name(user) && is_one_field).then_some(password)
}
