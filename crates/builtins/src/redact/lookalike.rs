//! What source code puts under a password's name that is no password: a test's fixture, a
//! validation rule, a selector, a regular expression.
//!
//! A failing test prints such lines, and a secret in a failed command's output ends the agent's
//! turn. These values pass only where their shape found them. A known value is always replaced.

use super::class::Class;
use super::name::words;
use super::random::wordiness;
use super::stand_in::is_one_of;

/// Words by which a value says that it is made up.
const FIXTURE_WORDS: &str = "test testing wrong fake mock stub bad invalid incorrect valid correct \
    short long weak strong secure dev local demo sample temp new old current my another different \
    mismatch hash hashed plaintext uppercase lowercase foo bar password passwd pass pwd pw \
    secret";
/// Words that a fixture may have beside those, and that say nothing alone.
const FILLER_WORDS: &str = "user admin root db app some any other no not too very the one abc";
const LONGEST_FIXTURE: usize = 40;

/// Words of validation rules, types, struct tags, selectors, routes and translation keys.
const CODE_WORDS: &str = "required nullable optional sometimes confirmed omitempty min max bail \
    filled minlength maxlength length same regex string str varchar varying char text json yaml \
    xml gorm input form field label placeholder type name testid css xpath auth login signin \
    signup register reset forgot account settings validation error errors messages labels fields \
    password passwd pwd";
const LONGEST_CODE: usize = 256;

/// Whether `value` is one of those things.
pub fn is_lookalike(value: &str) -> bool {
    is_fixture(value) || (value.len() <= LONGEST_CODE && (is_code(value) || is_regex(value)))
}

/// Whether `value` has only a fixture's words, counting digits and one sign: `Test1234!`.
fn is_fixture(value: &str) -> bool {
    let signs = value.bytes().filter(|&c| !const { Class::NAME.and(" ") }.has(c));
    let mut numbers = value.split(|c: char| !c.is_ascii_digit());
    let is_counting = |number| "01234567890".contains(number) || "9876543210".contains(number);
    let letters = || value.to_ascii_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    value.len() <= LONGEST_FIXTURE
        && signs.count() <= 1
        && numbers.all(|number| number.len() == 1 || is_counting(number))
        && spells(&letters(), "")
}

/// Whether `letters` are listed words run together, of which one is a fixture's or among `more`.
pub fn spells(letters: &str, more: &str) -> bool {
    fn goes_on(letters: &str, more: &str, has_fixture_word: bool) -> bool {
        let starts_with_one_of = |list: &str, has_fixture_word| {
            let mut rests = list.split_whitespace().filter_map(|word| letters.strip_prefix(word));
            rests.any(|rest| goes_on(rest, more, has_fixture_word))
        };
        match letters {
            "" => has_fixture_word,
            _ => {
                starts_with_one_of(FIXTURE_WORDS, true)
                    || starts_with_one_of(more, true)
                    || starts_with_one_of(FILLER_WORDS, has_fixture_word)
            }
        }
    }

    letters.len() <= LONGEST_FIXTURE && goes_on(letters, more, false)
}

/// Whether `value` is plain words that syntax joins, with a word of code among them:
/// `required|min:8`, `input[type=password]`, `errors.tooShort`.
fn is_code(value: &str) -> bool {
    // People write `Login#123` too, so one word needs the syntax of a selector or an argument.
    let is_joined = match words(value.as_bytes()).count() {
        1 => value.starts_with(['#', '.']) || value.contains([':', '=', '(']),
        _ if value.starts_with(char::is_uppercase) => value.contains(['|', '[', '(', '<']),
        _ => value.contains(['|', '[', '(', '<', ':', '=', ',', '.', '#', '/']),
    };
    let is_plain = |run: &str| {
        let word = run.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(run);
        run.len() <= 3 || (word.chars().all(char::is_alphabetic) && wordiness(word) >= 50)
    };
    // Chance spells `MIn` often enough.
    let is_code_word =
        |word: &str| is_one_of(CODE_WORDS, word) && (word.len() > 3 || Class::LOWER.covers(word));
    is_joined
        && value.split(|c: char| !c.is_alphanumeric()).all(is_plain)
        && words(value.as_bytes()).any(|word| is_code_word(&value[word]))
}

/// Whether `value` has a piece of a regular expression that is too long to come about by chance.
fn is_regex(value: &str) -> bool {
    const PIECES: [&str; 6] = ["(?=.", "[a-z", "[A-Z", "[0-9", "a-z]", "0-9]"];
    let pattern = value.trim_matches('/');
    PIECES.iter().any(|piece| pattern.contains(piece))
        || (pattern.starts_with('^') && ["}$", "+$", "*$"].iter().any(|end| pattern.ends_with(end)))
}
