//! The long runs of letters and digits in a text, and what those that are base64 decode to.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use wide::u8x16;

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
    let (mut runs, mut from) = (Vec::new(), 0);
    while let Some(Range { start, end }) = next_long_run(text.as_bytes(), from) {
        let run = &text[start..end + IN_RUN.prefix(&text[end..]).len()];
        // The letter of `\n` and the digits of `%3D` belong to what comes before.
        let escape = match text.as_bytes()[..start] {
            [.., b'\\'] => 1,
            [.., b'%'] => 2,
            _ => 0,
        };
        if !is_cased_like_name(run) && wordiness(run) < PLAINLY_WORDS {
            runs.push(start + escape..start + run.len());
        }
        from = start + run.len();
    }
    runs
}

/// Whether `run` has no digit, and either few capitals or no small letter. That is quicker to see
/// than its [`wordiness`], and true of most names in code.
fn is_cased_like_name(run: &str) -> bool {
    let mut capitals = 0;
    for c in run.bytes() {
        if c.is_ascii_digit() {
            return false;
        }
        capitals += usize::from(c.is_ascii_uppercase());
    }
    capitals * 5 < run.len() || !run.bytes().any(|c| c.is_ascii_lowercase())
}

/// The first place from `from` on where [`SHORTEST_RUN`] of base64's characters follow each other.
/// The run may go on after the range.
fn next_long_run(text: &[u8], mut from: usize) -> Option<Range<usize>> {
    while let Some(block) = text[from..].first_chunk() {
        // A bit stays set if it starts a run of 2, then of 4, of 8, and of the shortest length.
        let shifts = [1, 2, 4, SHORTEST_RUN - 8];
        let starts = shifts.into_iter().fold(in_run(block), |bits, shift| bits & bits >> shift);
        if starts != 0 {
            let start = from + starts.trailing_zeros() as usize;
            let further = (starts >> starts.trailing_zeros()).trailing_ones() as usize - 1;
            return Some(start..start + SHORTEST_RUN + further);
        }
        from += block.len() - (SHORTEST_RUN - 1);
    }
    let is_run = |window: &[u8]| window.iter().all(|&c| IN_RUN.has(c));
    let start = from + text[from..].windows(SHORTEST_RUN).position(is_run)?;
    Some(start..start + SHORTEST_RUN)
}

/// One bit for each byte of `block`, set if it is [`IN_RUN`]. It tests sixteen bytes at a time.
fn in_run(block: &[u8; 64]) -> u64 {
    let bits_of = |bytes: &[u8; 16]| {
        let bytes = u8x16::from_array(*bytes);
        let is = |c: u8| bytes.simd_eq(u8x16::splat(c));
        let is_within =
            |first: u8, last: u8| (bytes - u8x16::splat(first)).simd_le(u8x16::splat(last - first));
        let is_letter = is_within(b'a', b'z') | is_within(b'A', b'Z');
        let is_sign = is(b'+') | is(b'/') | is(b'-') | is(b'_');
        u64::from((is_letter | is_within(b'0', b'9') | is_sign).to_bitmask())
    };
    block.as_chunks().0.iter().rfold(0, |bits, bytes| bits << 16 | bits_of(bytes))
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

/// The bytes that `digits` stand for, if they are two hexadecimal ones for each.
pub fn decode_hex(digits: &str) -> Option<Vec<u8>> {
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    (0..digits.len()).step_by(2).map(byte).collect()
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
