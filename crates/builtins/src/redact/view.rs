//! A text with its escapes decoded, and the way back to places in the original.

use std::ops::Range;

/// One way of escaping text.
#[derive(Clone, Copy)]
pub struct Escapes {
    /// An escape starts with one of these two bytes.
    starts: [u8; 2],
    /// Reads the escape at a place in a text, if there is one.
    read: fn(&str, usize) -> Option<Escape>,
}

/// The length of an escape, and the character that it stands for.
type Escape = (usize, Option<char>);

/// A terminal's colour codes, and the zero bytes of UTF-16 that was taken for UTF-8.
pub const INVISIBLE: Escapes = Escapes { starts: [0x1b, 0], read: invisible };
/// `%21`, as in a URL.
pub const PERCENT: Escapes = Escapes { starts: [b'%'; 2], read: percent };
/// `\"` and `\u0026`, as in JSON, source code and the shell.
pub const BACKSLASH: Escapes = Escapes { starts: [b'\\'; 2], read: backslash };
/// `&amp;`, as in XML and HTML.
pub const ENTITIES: Escapes = Escapes { starts: [b'&'; 2], read: entity };

/// A decoded text.
pub struct View {
    /// The text.
    pub text: String,
    /// For each escape, where its character is in `text`, and where it ends in the original.
    escapes: Vec<(Range<usize>, usize)>,
}

impl Escapes {
    /// The place of the first escape in `text` from `from` on.
    pub fn find(self, text: &str, from: usize) -> Option<usize> {
        let starts = memchr::memchr2_iter(self.starts[0], self.starts[1], &text.as_bytes()[from..]);
        starts.map(|at| from + at).find(|&at| (self.read)(text, at).is_some())
    }

    /// `original` with these escapes decoded, or `None` if it has none.
    pub fn decode(self, original: &str) -> Option<View> {
        let mut next = Some(self.find(original, 0)?);
        let mut view = View { text: String::with_capacity(original.len()), escapes: Vec::new() };
        let mut copied = 0;
        while let Some(at) = next {
            let (length, character) = (self.read)(original, at)?;
            view.text.push_str(&original[copied..at]);
            let start = view.text.len();
            view.text.extend(character);
            copied = at + length;
            view.escapes.push((start..view.text.len(), copied));
            next = self.find(original, copied);
        }
        view.text.push_str(&original[copied..]);
        Some(view)
    }
}

impl View {
    /// Where `range` of the decoded text is in the original.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let after = |count: usize, at: usize| match self.escapes[..count].last() {
            Some((decoded, end)) => end + at.saturating_sub(decoded.end),
            None => at,
        };
        let before_start = self.escapes.partition_point(|(it, _)| it.end <= range.start);
        let before_end = self.escapes.partition_point(|(it, _)| it.start < range.end);
        after(before_start, range.start)..after(before_end, range.end)
    }
}

fn invisible(text: &str, at: usize) -> Option<Escape> {
    let length = match text.as_bytes().split_at(at) {
        (_, [0x1b, b'[', code @ ..]) => {
            let parameters = code.iter().take_while(|c| matches!(c, b'0'..=b'?')).count();
            code.get(parameters).filter(|c| c.is_ascii_alphabetic()).map(|_| parameters + 3)?
        }
        (_, [0x1b, b'(', b'B', ..]) => 3,
        // A lone zero separates two items, as in `env -0`.
        ([.., 0, _], [0, ..]) | (_, [0, _, 0, ..]) => 1,
        _ => return None,
    };
    Some((length, None))
}

fn percent(text: &str, at: usize) -> Option<Escape> {
    let mut bytes = [0; 4];
    for count in 1..=bytes.len() {
        let digits = text.get(at + 3 * (count - 1)..at + 3 * count)?.strip_prefix('%')?;
        bytes[count - 1] = u8::from_str_radix(digits, 16).ok()?;
        if let Ok(character) = str::from_utf8(&bytes[..count]) {
            return Some((3 * count, character.chars().next()));
        }
    }
    None
}

fn backslash(text: &str, at: usize) -> Option<Escape> {
    let unit = |index: usize| {
        let digits = text.get(at + 6 * index..at + 6 * (index + 1))?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    match *text.as_bytes().get(at + 1)? {
        b'u' => {
            let character = char::decode_utf16((0..2).map_while(unit)).next()?.ok()?;
            Some((6 * character.len_utf16(), Some(character)))
        }
        c => (c.is_ascii_punctuation() || c == b' ').then_some((2, Some(c.into()))),
    }
}

fn entity(text: &str, at: usize) -> Option<Escape> {
    #[rustfmt::skip]
    const NAMES: [(&str, char); 8] = [
        ("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>'), ("&quot;", '"'), ("&#34;", '"'),
        ("&apos;", '\''), ("&#39;", '\''), ("&#x27;", '\''),
    ];
    let (name, character) = NAMES.iter().find(|(name, _)| text[at..].starts_with(name))?;
    Some((name.len(), Some(*character)))
}
