//! What a call's shell line would do, worked out once for `destructive` and `protect`.

use std::env;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use hookgate_core::{Context, ToolCall};
use hookgate_platform::fs::git_root;
use hookgate_shell::{Analysis, Dialect, Environment, Error, analyze};

/// Analyses lines, and remembers the last one.
#[derive(Debug, Default)]
pub struct Lines(Mutex<Option<(String, Environment, Arc<Analysis>)>>);

impl Lines {
    /// What the line of `call` would do. None if the call runs no line.
    pub fn analyze(&self, call: &ToolCall, cx: &Context) -> Option<Result<Arc<Analysis>, Error>> {
        let line = call.command()?;
        let environment = environment(line, call, cx);
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Some(match last.as_ref().filter(|last| last.0 == line && last.1 == environment) {
            Some((.., analysis)) => Ok(analysis.clone()),
            None => analyze(line, &environment).map(Arc::new).inspect(|analysis| {
                *last = Some((line.into(), environment, analysis.clone()));
            }),
        })
    }
}

fn environment(line: &str, call: &ToolCall, cx: &Context) -> Environment {
    let cwd = cx.cwd_of(call);
    let mut environment = Environment::new(&cwd, &cx.home)
        .with_dialect(Dialect::of_tool(&call.name))
        .with_variable("TMPDIR", &env::temp_dir().to_string_lossy());
    if line.contains("--show-toplevel") {
        environment.git_root = git_root(&cwd).map(Path::to_owned);
    }
    environment
}
