//! Matches a pattern's options in any order: `rm -rf *` takes `rm -f -r a`, and
//! `git push --force *` takes `git push origin --force`.

use hookgate_shell::Word;

use crate::wildcard;

/// The most letters in a bundle such as `-rf`. A longer word is one option, such as `-delete`.
const MAX_BUNDLE: usize = 4;

/// Whether `args` have each option in `wanted`, followed by the words that follow it there.
pub fn are_among(wanted: &str, args: &[Word]) -> bool {
    let args: Vec<_> = args.iter().map(Word::to_string).take_while(|arg| arg != "--").collect();
    let words: Vec<_> = wanted.split(' ').collect();
    words.chunk_by(|_, next| !next.starts_with('-')).all(|group| match group {
        [option] if let Some(letters) = bundle(option) => letters.chars().all(|letter| {
            args.iter().filter_map(|arg| bundle(arg)).any(|given| given.contains(letter))
        }),
        [option, value] if has(&args, &format!("{option}={value}")) => true,
        [option] if has(&args, &format!("{option}=*")) => true,
        _ => args
            .windows(group.len())
            .any(|given| group.iter().zip(given).all(|(wanted, given)| is_same(wanted, given))),
    })
}

fn has(args: &[String], pattern: &str) -> bool {
    args.iter().any(|arg| wildcard::matches(pattern, arg))
}

fn is_same(wanted: &str, given: &str) -> bool {
    match (bundle(wanted), bundle(given)) {
        (Some(wanted), Some(given)) => wanted.chars().all(|letter| given.contains(letter)),
        _ => wildcard::matches(wanted, given),
    }
}

/// The letters of `word`, if it is one or several short options.
fn bundle(word: &str) -> Option<&str> {
    let is_short = |letters: &&str| {
        (1..=MAX_BUNDLE).contains(&letters.len())
            && letters.bytes().all(|c| c.is_ascii_alphabetic())
    };
    word.strip_prefix('-').filter(is_short)
}
