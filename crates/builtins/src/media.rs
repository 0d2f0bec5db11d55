//! Images and other files that a result carries as base64. The model gets them as media, not as
//! text, and one changed character would break them.

/// Whether `text`, which a result holds under `key`, is an encoded file.
pub fn is_encoded(key: Option<&str>, text: &str) -> bool {
    let is_base64 = |c: u8| c.is_ascii_alphanumeric() | matches!(c, b'+' | b'/' | b'=');
    let data = match key {
        _ if text.starts_with("data:image/") => text.split_once(";base64,").map(|(_, data)| data),
        // A shorter text may be a token.
        Some("base64" | "data" | "blob") if text.len() > 1024 => Some(text),
        _ => None,
    };
    // A fold has no early exit, so the compiler checks many bytes at once.
    data.is_some_and(|data| data.bytes().fold(true, |all, c| all & is_base64(c)))
}
