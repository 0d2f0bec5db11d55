//! Passwords that `echo` pipes to a program that reads one: `echo '…' | sudo -S …`.

use super::scan::{Scan, line_so_far};
use crate::redact::name::Hint;

/// Three characters of each reader.
pub const ANCHORS: [[u8; 3]; 3] = [*b" -S", *b"chp", *b"d-s"];

/// Finds the password for the reader that has its anchor at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    let (before, rest) = scan.text.split_at(at);
    let password = if before.ends_with("sudo") && rest.starts_with(" -S")
        || before.ends_with("--passwor") && rest.starts_with("d-stdin")
    {
        echoed(before)
    } else if rest.starts_with("chpasswd") {
        echoed(before).and_then(|login| login.split_once(':')).map(|(_user, password)| password)
    } else {
        None
    };
    password.into_iter().for_each(|it| scan.judge(Hint::Password, it));
    at
}

/// What an `echo` pipes to the command that `before` ends in.
fn echoed(before: &str) -> Option<&str> {
    let (writer, _) = line_so_far(before, 256).rsplit_once('|')?;
    let word = writer.rsplit_once("echo ")?.1.trim_start_matches("-n ").trim_end();
    Some(word.trim_matches(['"', '\'', '\\'])).filter(|it| !it.contains([' ', '|']))
}
