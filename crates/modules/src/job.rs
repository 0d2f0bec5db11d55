//! The jobs that modules have this program do in processes of their own.

use std::process::Command;
use std::time::{Duration, Instant};

use hookgate_core::Failure;
use hookgate_platform::daemon::job;
use hookgate_platform::process::{self, Limits};
use serde::Serialize;

/// The time limit of the compiler. It is ample for any real package, and stops a file that is written
/// to keep a parser busy.
const TIME: Duration = Duration::from_secs(60);
const MAX_OUTPUT: usize = 512 << 20;

/// A job, identified by the first command-line argument of the process that does it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Job(pub &'static str);

impl Job {
    pub const SCAN: Self = Self("--hookgate-scan");
    pub const BUILD: Self = Self("--hookgate-build");
    pub const WORK: Self = Self("--hookgate-worker");
    #[cfg(feature = "engine")]
    pub const ANALYZE: Self = Self("--hookgate-analyze");

    pub fn command(self) -> Result<Command, Failure> {
        ensure_available()?;
        job::command(self.0)
            .map_err(|error| Failure::new(format!("this program cannot find itself: {error}")))
    }

    /// Runs the job on `input`, and gives its output. The time limit counts from `begun`, so that
    /// several jobs can share one.
    pub fn run(self, input: &impl Serialize, begun: Instant) -> Result<Vec<u8>, Failure> {
        let failed = |cause: String| Failure::new(format!("the compiler failed: {cause}"));
        let input = serde_json::to_vec(input).map_err(|error| failed(error.to_string()))?;
        let time = TIME.checked_sub(begun.elapsed());
        let time = time.ok_or_else(|| failed(process::Error::Timeout.to_string()))?;
        match process::run(self.command()?, &input, Limits { time, output: MAX_OUTPUT }) {
            Ok(output) if output.code == 0 => Ok(output.stdout),
            Ok(output) => Err(failed(String::from_utf8_lossy(&output.stderr).trim().into())),
            Err(process::Error::Signal(_)) => Err(failed("the code is nested too deeply".into())),
            Err(error) => Err(failed(error.to_string())),
        }
    }
}

/// If this process is `asked` to compile or run modules, does that and never returns.
#[cfg_attr(not(feature = "engine"), expect(unused, reason = "the jobs need the engine"))]
pub fn serve(asked: &job::Asked) {
    #[cfg(feature = "engine")]
    serve::if_ours(&asked.name, asked.argument.clone());
}

/// Whether this program can run modules.
pub fn is_available() -> bool {
    ensure_available().is_ok()
}

pub(crate) fn ensure_available() -> Result<(), Failure> {
    let cure = match (cfg!(feature = "engine"), job::are_served()) {
        (true, true) => return Ok(()),
        (true, false) => "Its author has to call `hookgate::serve_modules_if_asked()` in `main`.",
        (false, _) => "It has to be built with hookgate's Cargo feature `modules`.",
    };
    Err(Failure::new("this program cannot run modules").with_cure(cure))
}

#[cfg(feature = "engine")]
mod serve {
    use std::ffi::OsString;
    use std::io::{self, Write};

    use super::Job;
    use crate::{analysis, compiler, worker};

    pub fn if_ours(asked: &str, argument: OsString) {
        let outcome = match asked {
            _ if asked == Job::WORK.0 => worker::work(argument),
            _ if asked == Job::SCAN.0 => filter(compiler::scan),
            _ if asked == Job::BUILD.0 => filter(compiler::build),
            _ if asked == Job::ANALYZE.0 => filter(|call| Ok(analysis::of_json(call))),
            _ => return,
        };
        super::job::exit(outcome)
    }

    /// Runs `job` from standard input to standard output, on a stack that suits a recursive parser.
    fn filter(job: fn(&str) -> io::Result<String>) -> io::Result<()> {
        let work =
            move || io::stdout().write_all(job(&io::read_to_string(io::stdin())?)?.as_bytes());
        let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(work)?;
        thread.join().map_err(|_| io::Error::other("it panicked"))??;
        io::stdout().flush()
    }
}
