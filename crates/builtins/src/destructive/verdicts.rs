//! What happens to a command that breaks a rule, by default and by the settings.

use hookgate_core::settings::{Destructive, Mode};
use hookgate_core::text::{did_you_mean, inert};

use super::rules::Rule;

/// From the mildest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Allow,
    Ask,
    Block,
}

/// The user's settings, and those that may only make a verdict stricter.
pub struct Verdicts {
    pub user: Destructive,
    pub stricter: Vec<Destructive>,
}

impl Verdicts {
    pub fn of(&self, rule: Rule) -> Verdict {
        let by_default = match self.user.mode {
            Mode::Block if rule.row().family.blocks() => Verdict::Block,
            _ => Verdict::Ask,
        };
        let stricter = self.stricter.iter().filter_map(|settings| listed(settings, rule));
        stricter.fold(listed(&self.user, rule).unwrap_or(by_default), Verdict::max)
    }
}

fn lists(settings: &Destructive) -> [(Verdict, &'static str, &[String]); 3] {
    [
        (Verdict::Block, "block", &settings.block),
        (Verdict::Ask, "ask", &settings.ask),
        (Verdict::Allow, "allow", &settings.allow),
    ]
}

/// The strictest list that names `rule` itself, or else its family.
fn listed(settings: &Destructive, rule: Rule) -> Option<Verdict> {
    let naming = |name: &str| {
        let mut lists = lists(settings).into_iter();
        lists.find(|(.., list)| list.iter().any(|it| it == name)).map(|(verdict, ..)| verdict)
    };
    naming(rule.row().id).or_else(|| naming(rule.row().family.name()))
}

/// One message for each name in a list that is no rule's and no family's.
pub fn faults(settings: &Destructive) -> impl Iterator<Item = String> {
    let names = || Rule::ALL.into_iter().flat_map(|rule| [rule.row().id, rule.row().family.name()]);
    lists(settings).into_iter().flat_map(move |(_, key, list)| {
        list.iter().filter(move |name| !names().any(|known| known == *name)).map(move |name| {
            let hint = match did_you_mean(name, names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("the rules are `{}`", Rule::ALL.map(|it| it.row().id).join("`, `")),
            };
            format!("`builtins.destructive.{key}` names no rule `{}`; {hint}", inert(name))
        })
    })
}
