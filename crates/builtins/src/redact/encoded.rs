//! The long runs of letters and digits in a text, and what those that are base64 decode to.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::class::Class;
use super::random::wordiness;

/// The characters of both kinds of base64, without the padding.
const IN_RUN: Class = Class::NAME.and("+/");
/// What eight bytes take in base64.
const SHORTEST_RUN: usize = 11;
/// The [`wordiness`] from which a run is a name in code, and not worth decoding.
const PLAINLY_WORDS: u32 = 75;
/// The narrowest lines that encoders break base64 into.
const NARROWEST_LINE: usize = 60;

/// Where the runs of base64's characters are that could be a token or an encoded secret.
pub fn long_runs(text: &str) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    // Looking at the far end first skips most of a text.
    while let Some(window) = text.as_bytes().get(start..start + SHORTEST_RUN) {
        if let Some(gap) = window.iter().rposition(|&c| !IN_RUN.has(c)) {
            start += gap + 1;
            continue;
        }
        let run = IN_RUN.prefix(&text[start..]);
        // The letter of `\n` and the digits of `%3D` belong to what comes before.
        let escape = match text.as_bytes()[..start] {
            [.., b'\\'] => 1,
            [.., b'%'] => 2,
            _ => 0,
        };
        if run.bytes().any(|c| Class::UPPER.has(c)) && wordiness(run) < PLAINLY_WORDS {
            runs.push(start + escape..start + run.len());
        }
        start += run.len() + 1;
    }
    runs
}

/// The lines of the base64 that starts with the run `first`, each with its padding.
pub fn lines(text: &str, first: Range<usize>) -> Vec<Range<usize>> {
    let padded = |run: Range<usize>| {
        run.start..run.end + text[run.end..].bytes().take(2).take_while(|&c| c == b'=').count()
    };
    // The sign of a diff's line is no part of it.
    let has_sign = text[first.start..].starts_with(['+', '-'])
        && matches!(text.as_bytes()[..first.start], [] | [.., b'\n'])
        && padded(first.clone()).len() % 4 == 1;
    let mut line = padded(first.start + usize::from(has_sign)..first.end);
    let (width, mut lines) = (line.len(), vec![line.clone()]);
    while line.len() == width && width >= NARROWEST_LINE && width.is_multiple_of(4) {
        let rest = &text[line.end..];
        let breaks = ["\n", "\r\n", "\\n"];
        let Some(next) = breaks.iter().find_map(|it| rest.strip_prefix(it)) else { break };
        let next = next.get(usize::from(has_sign)..).unwrap_or_default().trim_start_matches(' ');
        let start = text.len() - next.len();
        let is_finished = text[line].ends_with('=');
        line = padded(start..start + IN_RUN.prefix(next).len());
        let is_whole =
            matches!(text.as_bytes().get(line.end), None | Some(b'\n' | b'\r' | b'\\' | b'"'));
        if is_finished || !is_whole || line.is_empty() || line.len() > width || line.len() % 4 != 0
        {
            break;
        }
        lines.push(line.clone());
    }
    lines
}

/// The bytes that `base64` stands for, in either alphabet, padded or not, and even if it is cut off.
pub fn decode(base64: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    static ENGINES: [GeneralPurpose; 2] =
        [GeneralPurpose::new(&STANDARD, LENIENT), GeneralPurpose::new(&URL_SAFE, LENIENT)];
    let bytes = base64.trim_end_matches('=').as_bytes();
    let whole = &bytes[..bytes.len() - usize::from(bytes.len() % 4 == 1)];
    ENGINES.iter().find_map(|engine| engine.decode(whole).ok())
}

/// `bytes` as text, if they are that and not binary data.
pub fn as_text(bytes: &[u8]) -> Option<&str> {
    let is_binary = |c: &u8| matches!(c, 1..=8 | 14..=26 | 28..=31);
    str::from_utf8(bytes).ok().filter(|_| !bytes.iter().any(is_binary))
}

/// Whether `base64` starts like an encoded text, and not like an image or another binary file.
pub fn starts_as_text(base64: &str) -> bool {
    let start = decode(&base64[..base64.floor_char_boundary(64)]);
    start.is_some_and(|bytes| as_text(&bytes).is_some())
}
