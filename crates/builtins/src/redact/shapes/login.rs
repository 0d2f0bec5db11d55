//! Credentials that only their place gives away: Go's `me:…@tcp(host)`, and the last field of a
//! line of `.pgpass`.

use super::scan::{Scan, head, last_word, line_so_far, rest_of_line, unnumbered};
use crate::redact::class::Class;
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
