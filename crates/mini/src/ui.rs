//! The terminal as modules see it: `ui.confirm`, `select`, `input` and `notify`.

use hookgate::Ui;
use hookgate::text::inert;

use crate::terminal;

/// Lets modules ask the user.
pub struct Terminal;

impl Ui for Terminal {
    fn confirm(&self, title: &str, message: &str) -> bool {
        terminal::notice(title);
        terminal::confirm(message)
    }

    fn select(&self, title: &str, options: &[String]) -> Option<usize> {
        terminal::notice(title);
        for (number, option) in (1..).zip(options) {
            terminal::notice(&format!("  {number}. {}", inert(option)));
        }
        loop {
            let answer = terminal::ask("Its number, or nothing to cancel: ")?;
            let index = answer.trim().parse().ok().and_then(|number: usize| number.checked_sub(1));
            if answer.trim().is_empty() || index.is_some_and(|index| index < options.len()) {
                return index;
            }
        }
    }

    fn input(&self, title: &str, placeholder: &str) -> Option<String> {
        terminal::notice(title);
        terminal::ask(&format!("{placeholder}> "))
    }

    fn notify(&self, message: &str, level: &str) {
        if level == "error" { terminal::error(message) } else { terminal::notice(message) }
    }
}
