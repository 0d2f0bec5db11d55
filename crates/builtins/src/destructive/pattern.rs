//! Matches the words of a row of `programs.txt` against a command's operands.

use hookgate_shell::Word;

/// A word that is no option.
pub struct Operand {
    /// In lower case.
    pub text: String,
    /// Whether it follows an option, whose value it may be. The table does not list which options
    /// take one, so both readings count.
    may_be_value: bool,
    /// Its index among the subcommands and the arguments.
    pub position: usize,
}

pub fn operands(subcommands: &[&str], args: &[Word]) -> Vec<Operand> {
    let words = subcommands.iter().map(ToString::to_string).chain(args.iter().map(Word::to_string));
    let (mut operands, mut may_be_value) = (Vec::new(), false);
    for (position, word) in words.enumerate() {
        // A word with an unknown part displays as it was written, with its quotes.
        let text = word.trim_matches(['"', '\'']).to_ascii_lowercase();
        let is_option = text.starts_with('-');
        let takes_value = is_option && text != "--" && !text.contains('=');
        if !is_option {
            operands.push(Operand { text, may_be_value, position });
        }
        may_be_value = takes_value;
    }
    operands
}

/// For each count of operands from none to all, whether `pattern` can match that many.
pub fn ends(pattern: &str, operands: &[Operand]) -> Vec<bool> {
    let skip_values = |ends: &mut [bool]| {
        for (at, operand) in operands.iter().enumerate() {
            ends[at + 1] |= ends[at] && operand.may_be_value;
        }
    };
    let mut ends = vec![false; operands.len() + 1];
    ends[0] = true;
    for word in pattern.split_whitespace() {
        skip_values(&mut ends);
        let Some(first) = ends.iter().position(|&is_end| is_end) else { break };
        if word == "..." {
            ends[first..].fill(true);
            continue;
        }
        for (at, operand) in operands.iter().enumerate().rev() {
            ends[at + 1] = ends[at] && word.split('|').any(|word| fits(word, &operand.text));
        }
        ends[0] = false;
    }
    skip_values(&mut ends);
    ends
}

/// Whether `text` fits `pattern`, in which `*` is any text and a final `**` is a real star.
fn fits(pattern: &str, text: &str) -> bool {
    if let Some(start) = pattern.strip_suffix("**") {
        return text.strip_suffix('*').is_some_and(|text| fits(&format!("{start}*"), text));
    }
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let inside = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inside.is_some_and(|inside| inside.contains(middle))
}
