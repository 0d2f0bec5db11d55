//! What one command or tool call sends to another host.

use hookgate_shell::{Command, Target};

use crate::private::Excludes;

/// What one command or tool call sends to another host.
#[derive(Default)]
pub struct Transfer {
    /// The command or the tool, for a message.
    pub sender: String,
    /// The files and folders that are sent as they are.
    pub files: Vec<Target>,
    /// What is left out of those folders.
    pub excludes: Option<Excludes>,
    /// The arguments and input that are sent, as the analysis has them.
    pub texts: Vec<String>,
    /// The variables that those arguments are spelled with.
    pub variables: Vec<String>,
    /// Whether all of the sender's own environment is sent.
    pub has_environment: bool,
    /// Whether others can read it there, as in a gist or a comment.
    pub is_public: bool,
}

impl Transfer {
    /// That of a `command` that sends its arguments and its input.
    pub fn of(command: &Command) -> Self {
        let spellings = command.args().iter().map(|word| word.spelling());
        let expanded = spellings.filter(|spelling| !spelling.starts_with('\''));
        let variables = expanded.flat_map(|spelling| {
            let signs =
                spelling.match_indices('$').filter(|&(at, _)| !spelling[..at].ends_with('\\'));
            signs.filter(|&(at, _)| !is_sign_in(&spelling[..at])).filter_map(|(at, _)| {
                let rest = spelling[at + 1..].trim_start_matches('{');
                rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .next()
                    .map(String::from)
            })
        });
        Self {
            sender: command.to_string(),
            texts: crate::flow::inputs(command).map(String::from).collect(),
            variables: variables.collect(),
            ..Self::default()
        }
    }
}

/// Whether what follows `start` is a token or a password to sign in with, as after
/// `Authorization: Bearer ` or `client_secret=`.
pub fn is_sign_in(start: &str) -> bool {
    let field =
        start.rsplit(['&', '?', ',', '{', '\n']).next().unwrap_or(start).to_ascii_lowercase();
    let Some((name, _)) = field.split_once([':', '=']) else { return false };
    let words = ["auth", "token", "key", "secret", "pass", "cookie", "assertion"];
    !name.trim().contains(' ') && words.iter().any(|word| name.contains(word))
}
