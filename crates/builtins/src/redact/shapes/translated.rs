//! Passwords under the word for "password" in another language: `senha = "…"`, `密码：…`.
//!
//! In a file of messages, the value of such a name is text in the same language. So only a value in
//! ASCII with a digit counts.

use hookgate_core::text::tail;

use super::link::{Link, link};
use super::scan::{REACH, Scan, head, skip};
use super::value::Named;
use crate::redact::name::Hint;
use crate::redact::random::has_digit;

/// The words. The German `Passwort` starts like the English one, and is found as that is.
const WORDS: &str =
    "senha contraseña kennwort wachtwoord hasło lösenord пароль 密码 密碼 密钥 パスワード 비밀번호";

/// Three bytes of each word that are rare in code.
pub const ANCHORS: [[u8; 3]; 11] = [
    anchor("nha"),
    anchor("NHA"),
    anchor("ña"),
    anchor("nnw"),
    anchor("htw"),
    anchor("ło"),
    anchor("ös"),
    anchor("ль"),
    anchor("密"),
    anchor("ワ"),
    anchor("밀"),
];

const fn anchor(text: &str) -> [u8; 3] {
    *text.as_bytes().first_chunk().expect("an anchor has three bytes")
}

/// Finds the password under the word that has its anchor at `at`, and returns how far it read.
pub fn find(scan: &mut Scan<'_>, at: usize) -> usize {
    const LONGEST_WORD: usize = 16;
    let text = scan.text;
    if !ANCHORS.iter().any(|anchor| text.as_bytes()[at..].starts_with(anchor)) {
        return at;
    }
    let Some(length) = head(&text[at..], LONGEST_WORD).find(|c: char| !c.is_alphabetic()) else {
        return at;
    };
    let (before, after) = text.split_at(at + length);
    let wide_colon = after.strip_prefix('：').map(|rest| (Link::Colon, skip(rest, b" ")));
    let is_sign = |it: &(Link, &str)| matches!(it.0, Link::Tight | Link::Sign | Link::Colon);
    let Some((link, rest)) = wide_colon.or_else(|| link(after).filter(is_sign)) else { return at };
    let ending = tail(before, REACH).to_lowercase();
    let Some(name) = WORDS.split(' ').find(|word| ending.ends_with(word)) else { return at };
    let before = &before[..before.floor_char_boundary(before.len().saturating_sub(name.len()))];
    let is_quoted = after.starts_with(['"', '\'']);
    let named = Named { before, name, link, is_quoted, is_for_password: true };
    let value = match named.value(rest) {
        Ok(value) => value,
        Err(read) => return scan.range_of(read).end,
    };
    if value.text.bytes().all(|c| c.is_ascii_graphic()) && has_digit(value.text) {
        scan.judge(if value.is_data { Hint::Password } else { Hint::Secret }, value.text);
    }
    scan.range_of(value.text).end
}
