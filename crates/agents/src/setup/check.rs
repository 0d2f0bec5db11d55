//! Whether an agent would really run hookgate.

use std::fs;
use std::path::Path;

use hookgate::Error;
use hookgate_platform::fs::has_run_bit;
use hookgate_platform::process::POSIX_SHELL;
use serde_json::Value;

use super::switches::read_settings;
use super::{Finding, Leniency, Setup, Status};

impl Setup<'_> {
    /// All that would keep the agent from running hooks in `project`.
    pub fn check(self, project: &Path) -> Vec<Finding> {
        let mut findings = self.check_registration().unwrap_or_else(|error| {
            let cure = format!("Mend the file, then run `{}`.", self.command());
            vec![Finding::new(error, cure)]
        });
        findings.extend(self.too_old());
        findings.extend(self.agent.switched_off(self.env, project));
        findings.extend(self.agent.allows_only_managed_hooks().filter(|_| !self.is_managed));
        findings
    }

    fn check_registration(self) -> Result<Vec<Finding>, Error> {
        let (file, title) = (self.file(), self.agent.title);
        let to_set_up =
            |problem| Ok(vec![Finding::new(problem, format!("Run `{}`.", self.command()))]);
        let can_run = |it: fs::Metadata| it.is_file() && (has_run_bit(&it) || !POSIX_SHELL);
        match self.status()? {
            Status::Absent => {
                return to_set_up(format!("hookgate is not registered in {}", file.display()));
            }
            Status::Whole(binary) | Status::Partial(binary)
                if !fs::metadata(&binary).is_ok_and(can_run) =>
            {
                return to_set_up(format!(
                    "the registered binary {binary} is missing or cannot be run, so all is blocked"
                ));
            }
            Status::Partial(_) => {
                return to_set_up(format!(
                    "hookgate's entries in {} are incomplete, edited or out of date",
                    file.display()
                ));
            }
            Status::Whole(_) => {}
        }
        let Some(layout) = self.agent.registration.layout() else { return Ok(Vec::new()) };
        let document = self.open()?;
        let is_fatal = |leniency| !layout.tolerates.contains(&leniency) && document.needs(leniency);
        if let Some((_, leniency)) = Leniency::ALL.into_iter().find(|&(it, _)| is_fatal(it)) {
            return Ok(vec![Finding::new(
                format!("{title} cannot read {} because of its {leniency}", file.display()),
                format!("Save it without the {leniency}. Until then, no hook runs."),
            )]);
        }
        let Some(approves) = layout.approves.filter(|_| !self.is_managed) else {
            return Ok(Vec::new());
        };
        let (settings, mut waiting) = (self.user_settings(), self.ours(&document));
        waiting.retain(|hook| !approves(&settings, &file, hook));
        let events: Vec<_> = waiting.iter().map(|hook| hook.event.as_str()).collect();
        let problem = format!(
            "hookgate is not approved in {title}, which silently skips it on {}",
            events.join(", ")
        );
        let cure = format!(
            "Start `{}` and choose \"Trust all and continue\", or approve the hooks under /hooks.",
            self.agent.name
        );
        Ok(Vec::from_iter((!events.is_empty()).then(|| Finding::new(problem, cure))))
    }

    /// The agent's main settings file, or null if it cannot be read.
    pub(super) fn user_settings(self) -> Value {
        let file = self.agent.user_files(self.env).next();
        file.and_then(|file| read_settings(&file)).unwrap_or_default()
    }
}
