//! Backslash escapes, as `$'…'`, `printf`, `echo -e` and most languages' strings read them.

use std::borrow::Cow;

/// `text` with its escapes replaced. One that means nothing keeps its backslash.
pub fn decode(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return Cow::Borrowed(text);
    }
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        let (c, length) = escape(after).unwrap_or(('\\', 0));
        decoded.push_str(before);
        decoded.push(c);
        rest = &after[length..];
    }
    Cow::Owned(decoded + rest)
}

/// The character that `text` starts by naming, and how many bytes that takes.
fn escape(text: &str) -> Option<(char, usize)> {
    let number = |skip: usize, radix: u32, most: usize| {
        let digits = text[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let code = u32::from_str_radix(&text[skip..skip + digits], radix).ok()?;
        Some((char::from_u32(code)?, skip + digits))
    };
    let c = match text.chars().next()? {
        'x' => return number(1, 16, 2),
        'u' => return number(1, 16, 4),
        'U' => return number(1, 16, 8),
        '0' if text[1..].starts_with('1') => return number(0, 8, 4),
        '0'..='7' => return number(0, 8, 3),
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        c @ ('\\' | '\'' | '"') => c,
        _ => return None,
    };
    Some((c, 1))
}
