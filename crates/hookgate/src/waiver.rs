//! `hookgate allow`: the user lets one blocked call through, once.
//!
//! A block that may be overruled is logged with the call's [`Waiver`], and its reason ends with the
//! id of that record. `hookgate allow ID` finds the record and grants the waiver, which is an empty
//! file. When the same call comes again, it deletes that file and passes the hooks that objected.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use hookgate_platform::fs::{remove_older_than, write_cache};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Answer, At, Context, Error, Handler, Hook, Outcome, Plan, Ruling, Run, Said, Step, Store,
    ToolCall, ToolInterceptor, Verdict, digest,
};

/// Identifies one blocked thing in one project, which the user may let through once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiver(String);

impl Waiver {
    /// How long a granted waiver stays valid if it is not used.
    pub const LIFETIME: Duration = Duration::from_secs(600);

    /// The waiver for whatever `subject` identifies in the project of `cx`.
    pub fn new(cx: &Context, subject: &Value) -> Self {
        Self(digest::key(json!([cx.project.to_string_lossy(), subject]).to_string()))
    }

    /// The waiver for `call`. A shell call is identified by its line and folder alone, because a
    /// model rewords the `description` argument when it tries again.
    pub(crate) fn for_call(cx: &Context, call: &ToolCall) -> Self {
        let mut what = call.command().map_or_else(|| json!([call.name, call.input]), Value::from);
        what.sort_all_objects();
        Self::new(cx, &json!([cx.cwd_of(call).to_string_lossy(), what]))
    }

    /// Lets the blocked thing through the next time, within [`Waiver::LIFETIME`].
    ///
    /// # Errors
    /// If the store cannot be written.
    pub fn grant(&self, store: &Store) -> Result<(), Error> {
        let path = self.path(store);
        write_cache(&path, b"").at(&path)
    }

    /// Uses the waiver up, and returns whether it had been granted. Of parallel calls, only one
    /// gets it.
    pub fn take(&self, store: &Store) -> bool {
        remove_older_than(&store.waivers(), Self::LIFETIME);
        let was_granted = fs::remove_file(self.path(store)).is_ok();
        // Remove the folder if it is empty, so that `take_for` can skip hashing later calls.
        _ = fs::remove_dir(store.waivers());
        was_granted
    }

    /// The waiver's file. Its text is hashed again, because a waiver read from the log is untrusted
    /// and could otherwise name any path.
    fn path(&self, store: &Store) -> std::path::PathBuf {
        store.waivers().join(digest::key(&self.0))
    }
}

/// Whether the user has granted a waiver for `call`. If so, this uses it up.
pub(crate) fn take_for(call: &ToolCall, cx: &Context, store: &Store) -> bool {
    store.waivers().exists() && Waiver::for_call(cx, call).take(store)
}

/// Whether a waiver would overrule every hook that objected.
pub(crate) fn would_help(plan: &Plan, verdict: &Verdict) -> bool {
    let is_waivable = |step: &Step| {
        step.waivable
            && plan.running().nth(step.index).is_some_and(|it| it.scope.user_can_override())
    };
    let mut objections =
        verdict.trace.iter().filter(|step| matches!(step.said, Said::Block | Said::Ask)).peekable();
    objections.peek().is_some() && objections.all(is_waivable)
}

/// `reason`, followed by what the user can type to overrule the block that is logged as `id`.
pub(crate) fn with_offer(reason: &str, id: &str) -> String {
    let reason = reason.trim_end();
    format!(
        "{reason}\nThe user can have hookgate let this through once, in a terminal of their own:\n\
         hookgate allow {id}"
    )
}

/// `hook` without its asks, and without the blocks that the user may overrule.
pub(crate) fn overruled(hook: &Hook) -> Hook {
    match &hook.handler {
        Handler::Before(code) => {
            Hook { handler: Handler::Before(Arc::new(Overruled(code.clone()))), ..hook.clone() }
        }
        _ => hook.clone(),
    }
}

struct Overruled(Arc<dyn ToolInterceptor>);

impl ToolInterceptor for Overruled {
    fn before(&self, call: &ToolCall, run: &mut Run<'_>) -> Outcome<ToolCall> {
        let answer = self.0.before(call, run)?;
        match &answer.ruling {
            Ruling::Block(_) if !run.waivable => Ok(answer),
            Ruling::Block(reason) | Ruling::Ask(reason) => {
                run.stderr += &format!("The user overruled this: {reason}\n");
                Ok(Answer { ruling: Ruling::Pass, ..answer })
            }
            Ruling::Pass | Ruling::Allow => Ok(answer),
        }
    }
}
