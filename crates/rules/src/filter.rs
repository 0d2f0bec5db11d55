//! A hook's `if`: one rule that says which calls the hook is for.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use hookgate_core::{CallFilter, Context, ToolCall};

use crate::Rule;
use crate::approval::approve;
use crate::call::Call;
use crate::matching::List;
use crate::syntax::Pattern;

/// The `if` of a hook.
#[derive(Debug)]
pub struct Filter {
    rule: Rule,
    workspace: Option<Arc<Path>>,
    cx: Context,
}

impl Filter {
    /// The filter that `text` stands for in a hook of `workspace`, or else of the user.
    pub fn new(text: &str, workspace: Option<Arc<Path>>, cx: &Context) -> Self {
        Self { rule: text.into(), workspace, cx: cx.clone() }
    }

    /// Why `text` does not parse, if it does not.
    pub fn fault(text: &str) -> Option<String> {
        Pattern::parse(text).err().map(|invalid| invalid.to_string())
    }

    fn list(&self) -> List<'_> {
        List { rules: std::slice::from_ref(&self.rule), workspace: self.workspace.as_deref() }
    }
}

impl CallFilter for Filter {
    /// In doubt the hook gets the call, since it may be a guard.
    fn takes(&self, call: &ToolCall) -> bool {
        let Ok(call) = Call::new(call, &self.cx) else { return true };
        call.analysis.malformed
            || Pattern::parse(self.rule.text()).is_err()
            || self.list().first_match(&call).is_some()
    }

    fn covers(&self, call: &ToolCall) -> bool {
        Call::new(call, &self.cx).is_ok_and(|call| approve(&[self.list()], &call).is_some())
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.rule.text())
    }
}
