//! Dialogs and messages from a hook to the user, in an agent that embeds hookgate and has a UI.

/// What an embedding agent lets modules do at its user's screen.
///
/// The methods are called on the thread that dispatched the event, and the hook's timeout is paused
/// while they run. All text comes from hooks: show it with [`inert`](crate::text::inert).
pub trait Ui: Send + Sync {
    /// Asks a question with the answers yes and no.
    fn confirm(&self, title: &str, message: &str) -> bool;

    /// Has the user pick one of `options`, and gives its index. `None` if the user cancels.
    fn select(&self, title: &str, options: &[String]) -> Option<usize>;

    /// Has the user type a line. `None` if the user cancels.
    fn input(&self, title: &str, placeholder: &str) -> Option<String>;

    /// Tells the user something. `level` is `info`, `warning` or `error`.
    fn notify(&self, message: &str, level: &str);
}
