//! Reads the output of `xxd`, `hexdump` and `od` back into the text that it shows.
//!
//! Agents use these to look for a stray byte in a file. A dump spreads a secret over columns and
//! lines, where no search finds it, though a model can still read it.

use hookgate_shell::{Analysis, is_listed};

use super::class::Class;
use super::encoded::decode_hex;

/// The width of a column of `od -c`.
const COLUMN: usize = 4;

/// Whether the line runs a program that prints a dump.
pub fn is_made_by(analysis: &Analysis) -> bool {
    analysis.commands.iter().any(|command| is_listed("xxd hexdump hd od", &command.program))
}

/// The text that `dump` shows. A line that is not part of a dump adds next to nothing.
pub fn read(dump: &str) -> String {
    let bytes: Vec<_> = dump.lines().flat_map(bytes_in).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn bytes_in(line: &str) -> Vec<u8> {
    // A line starts with its offset, unless it is all digits, as those of `xxd -p` are.
    let offset = Class::HEX.prefix(line).len();
    let cells = if offset == line.len() { line } else { &line[offset..] };
    // Only `xxd` has a colon after its offset. Two spaces end its cells.
    let of_xxd = cells.strip_prefix(": ").and_then(|cells| cells.split("  ").next());
    let mut bytes = Vec::new();
    for mut cell in of_xxd.unwrap_or(cells).split_whitespace().map_while(decode_hex) {
        // The others show two bytes as one number, whose low byte is the first.
        if cell.len() == 2 && of_xxd.is_none() {
            cell.reverse();
        }
        bytes.extend(cell);
    }
    if bytes.is_empty() {
        bytes.extend(cells.as_bytes().chunks(COLUMN).map_while(character));
    }
    bytes
}

/// The byte in one column of `od -c`.
fn character(column: &[u8]) -> Option<u8> {
    match *column {
        [b' ', b' ', b' ', byte] => Some(byte),
        [b' ', b' ', b'\\', _] => Some(b'\n'),
        [b' ', ref digits @ ..] => u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok(),
        _ => None,
    }
}
