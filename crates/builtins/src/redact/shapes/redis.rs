//! Passwords in the commands of Redis: `AUTH [user] …`, and `>…` among the rules of a user.

use super::scan::{Scan, line_so_far, rest_of_line, unnumbered};
use crate::redact::name::Hint;
use crate::redact::random::is_unlike_word;

/// The start of `AUTH`, and the end of the rule `on` that enables a user.
pub const ANCHORS: [[u8; 3]; 2] = [*b"AUT", *b"n >"];

const LONGEST_COMMAND: usize = 256;

/// Finds the password in the command that has an anchor at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at);
    let line = || unnumbered(line_so_far(before, LONGEST_COMMAND));
    let password = if let Some(arguments) = rest.strip_prefix("AUTH") {
        auth_password(line(), rest_of_line(arguments, LONGEST_COMMAND))
    } else if let Some(rules) = rest.strip_prefix("n >") {
        user_password(line(), rest_of_line(rules, LONGEST_COMMAND))
    } else {
        None
    };
    password.into_iter().for_each(|it| scan.judge(Hint::Password, it));
    at
}

/// The last of the `arguments` of `AUTH`, if that is a command: at the start of its line, after a
/// prompt, `HELLO` or `redis-cli`, or in quotes as `MONITOR` shows it.
fn auth_password<'t>(before: &str, arguments: &'t str) -> Option<&'t str> {
    let is_command = before.is_empty()
        || before.ends_with("> ")
        || before.ends_with("] \"")
        || before.ends_with("HELLO 3 ")
        || before.contains("redis-cli ");
    let arguments = arguments.trim_start_matches('"').strip_prefix(' ')?;
    let password = arguments.split_once(' ').map_or(arguments, |(_user, password)| password);
    // Mail servers have an `AUTH` too, which names mechanisms such as `CRAM-MD5`.
    let is_password = is_unlike_word(password)
        && password.contains(char::is_lowercase)
        && !password.contains(' ');
    (is_command && is_password).then(|| password.trim_matches(['"', '\'']))
}

/// The first of the `rules`, if they follow `user NAME on >` or `ACL SETUSER NAME on >`.
fn user_password<'t>(before: &str, rules: &'t str) -> Option<&'t str> {
    let command = before.strip_suffix(" o")?.rsplit(' ').nth(1)?.trim_start_matches(['"', '\'']);
    let is_user = command == "user" || command.eq_ignore_ascii_case("setuser");
    rules.split([' ', '"', '\'']).next().filter(|_| is_user)
}
