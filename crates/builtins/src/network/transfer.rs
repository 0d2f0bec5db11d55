//! What one command or tool call sends to another host.

use hookgate_shell::Target;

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
    /// Whether all of the sender's own environment is sent.
    pub has_environment: bool,
    /// Whether others can read it there, as in a gist or a comment.
    pub is_public: bool,
    /// Whether all of its texts are content, so that a token after `token:` does not sign in.
    pub is_all_content: bool,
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
