//! A job object holds the command and all that it starts. Its streams are temporary files, which
//! never fill up and never wait for a writer.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use process_wrap::std::{CommandWrap, JobObject};
use tempfile::NamedTempFile;

use super::{Error, Limits, Output};

const TICK: Duration = Duration::from_millis(1);

pub(super) fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // With /s, cmd strips the outer quotes and leaves the line as it is.
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{line}\""));
    command
}

pub(super) fn run(mut command: Command, stdin: &[u8], limits: Limits) -> Result<Output, Error> {
    let mut input = NamedTempFile::new()?;
    input.write_all(stdin)?;
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    command.stdin(input.reopen()?).stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    let mut child = CommandWrap::from(command).wrap(JobObject).spawn().map_err(Error::Start)?;

    let started = Instant::now();
    let size = |file: &NamedTempFile| file.as_file().metadata().map_or(0, |data| data.len());
    let error = loop {
        let status = child.inner_mut().try_wait()?;
        if size(&stdout).max(size(&stderr)) > limits.output as u64 {
            break Error::TooMuchOutput(limits.output);
        } else if let Some(status) = status {
            let code = status.code().unwrap_or(1);
            return Ok(Output { code, stdout: contents(stdout)?, stderr: contents(stderr)? });
        } else if started.elapsed() >= limits.time {
            break Error::Timeout;
        }
        std::thread::sleep(TICK);
    };
    _ = child.kill();
    Err(error)
}

fn contents(mut file: NamedTempFile) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn in_background(command: Command, _: Duration) -> Command {
    command
}

pub(super) fn launch(mut command: Command, input: File) -> io::Result<()> {
    command.stdin(input).stderr(Stdio::null()).spawn().map(drop)
}
