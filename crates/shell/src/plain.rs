//! From words to a line and back, where no shell is needed in between.

use std::borrow::Cow;

use crate::word::is_listed;

/// Words that mean something else to a shell than the program of that name would.
const SHELL_WORDS: &str = ". : [ [[ alias bg bind break builtin caller case cd chdir command \
    compgen complete continue coproc declare dirs disown do done echo elif else enable esac eval \
    exec exit export false fc fg fi for function getopts hash help history if in jobs kill let \
    local logout mapfile popd printf pushd pwd read readarray readonly return select set shift \
    shopt source suspend test then time times trap true type typeset ulimit umask unalias unset \
    until wait while";

fn is_ordinary(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-+./:,@%".contains(c)
}

/// `word` as POSIX `sh` must be given it to read it back as one argument.
pub fn quote(word: &str) -> Cow<'_, str> {
    match !word.is_empty() && word.chars().all(is_ordinary) {
        true => Cow::Borrowed(word),
        false => Cow::Owned(format!("'{}'", word.replace('\'', r"'\''"))),
    }
}

/// The program and arguments of `line`, if starting them directly does what `sh -c` would: one
/// simple command, with no expansion, redirection, assignment, keyword or built-in command.
pub fn plain_words(line: &str) -> Option<Vec<String>> {
    let mut words: Vec<String> = Vec::new();
    let mut rest = line.trim_matches([' ', '\t', '\n']);
    while !rest.is_empty() {
        let mut word = String::new();
        while let Some(c) = rest.chars().next().filter(|c| !matches!(c, ' ' | '\t')) {
            rest = &rest[c.len_utf8()..];
            if matches!(c, '\'' | '"') {
                let (quoted, after) = rest.split_once(c)?;
                if c == '"' && quoted.contains(['$', '`', '\\']) {
                    return None;
                }
                word.push_str(quoted);
                rest = after;
            } else if is_ordinary(c) || !c.is_ascii() || (c == '=' && !words.is_empty()) {
                word.push(c);
            } else {
                return None;
            }
        }
        words.push(word);
        rest = rest.trim_start_matches([' ', '\t']);
    }
    let program = words.first().filter(|program| !program.is_empty())?;
    (!is_listed(SHELL_WORDS, program)).then_some(words)
}
