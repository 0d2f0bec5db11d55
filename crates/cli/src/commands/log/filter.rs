//! The options with which `log` and `stats` select records from the audit log.

use std::io;
use std::path::{self, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, Local, NaiveDate, NaiveDateTime};
use hookgate::audit::{Action, Record};

#[derive(clap::Args)]
pub struct Filter {
    /// Only this agent's events
    #[arg(long)]
    agent: Option<String>,
    /// Only this session's events
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only events in projects at or under this folder
    #[arg(long, value_name = "FOLDER", value_parser = absolute)]
    workspace: Option<PathBuf>,
    /// Only events since then: 30m, 2h, 7d, today, 2026-05-01 or '2026-05-01 14:30'
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<SystemTime>,
}

impl Filter {
    pub fn takes<Input>(&self, record: &Record<'_, Input>) -> bool {
        self.agent.as_ref().is_none_or(|agent| *agent == record.agent)
            && self.session.as_ref().is_none_or(|session| *session == record.session)
            && self.covers(&record.workspace, record.time)
    }

    /// Whether the filter matches a user's action, such as `hookgate trust`. An action has no agent
    /// or session, so `--agent` and `--session` exclude it.
    pub fn takes_action(&self, action: &Action) -> bool {
        self.agent.is_none()
            && self.session.is_none()
            && self.covers(&action.workspace, action.time)
    }

    fn covers(&self, workspace: &str, time: SystemTime) -> bool {
        self.workspace.as_ref().is_none_or(|folder| Path::new(workspace).starts_with(folder))
            && self.since.is_none_or(|since| time >= since)
    }
}

/// A path as the log has it: absolute, and with its links resolved. It need not exist any more.
pub fn absolute(text: &str) -> io::Result<PathBuf> {
    Ok(hookgate_platform::fs::resolve(&path::absolute(text)?))
}

/// Parses a duration before now (`2h`), `today`, `yesterday`, or a date and time, which is local unless it has a zone.
pub fn moment(text: &str) -> Result<SystemTime, &'static str> {
    if let Ok(ago) = humantime::parse_duration(text) {
        return Ok(SystemTime::now().checked_sub(ago).unwrap_or(UNIX_EPOCH));
    }
    let today = Local::now().date_naive();
    let day = match text {
        "today" => Some(today),
        "yesterday" => today.pred_opt(),
        _ => text.parse::<NaiveDate>().ok(),
    };
    let spaced = text.replace('T', " ");
    let at = |form| NaiveDateTime::parse_from_str(&spaced, form).ok();
    let naive = (at("%F %T").or(at("%F %R"))).or(day.map(Into::into));
    let local = naive.and_then(|naive| naive.and_local_timezone(Local).earliest());
    (local.map(Into::into).or(DateTime::parse_from_rfc3339(text).ok().map(Into::into)))
        .ok_or("give a time ago, such as 2h or 7d, or a date, such as 2026-05-01")
}
