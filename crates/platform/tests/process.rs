//! The runner against commands that hang a simpler one.
#![cfg(unix)]

use std::path::Path;
use std::time::{Duration, Instant};

use hookgate_platform::process::{Error, Limits, Output, run, run_in_background, shell};

const PATIENT: Limits = Limits { time: Duration::from_secs(60), output: 8 << 20 };

fn sh(line: &str, stdin: &[u8]) -> Output {
    run(shell(line), stdin, PATIENT).unwrap()
}

fn in_dir(dir: &Path, line: &str) -> std::process::Command {
    let mut command = shell(line);
    command.current_dir(dir);
    command
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..1500).any(|_| condition() || (std::thread::sleep(Duration::from_millis(20)), false).1)
}

fn is_gone(pid_file: &Path) -> bool {
    let Ok(pid) = std::fs::read_to_string(pid_file) else { return false };
    let state = sh(&format!("ps -o stat= -p {}", pid.trim()), b"").stdout;
    !pid.is_empty() && (state.is_empty() || state.starts_with(b"Z"))
}

#[test]
fn large_input_and_both_outputs_flow_at_once() {
    let input = vec![b'x'; 2 << 20];
    let output = sh("head -c 300000 /dev/zero >&2; cat; exit 3", &input);
    assert_eq!((output.code, output.stdout.len(), output.stderr.len()), (3, 2 << 20, 300_000));
}

#[test]
fn a_command_need_not_read_its_input() {
    assert_eq!(sh("echo done", &vec![0; 4 << 20]).stdout, b"done\n");
}

#[test]
fn a_background_child_neither_stalls_the_call_nor_dies_of_its_next_write() {
    let dir = tempfile::tempdir().unwrap();
    let line =
        "(until [ -e go ]; do sleep 0.05; done; echo late; echo late >&2; touch lived) & echo hi";
    assert_eq!(run(in_dir(dir.path(), line), b"", PATIENT).unwrap().stdout, b"hi\n");
    std::fs::write(dir.path().join("go"), "").unwrap();
    assert!(eventually(|| dir.path().join("lived").exists()));
}

#[test]
fn a_timeout_kills_the_whole_group() {
    let dir = tempfile::tempdir().unwrap();
    let command =
        in_dir(dir.path(), "trap '' TERM; sleep 300 & echo $! > pid; exec >&- 2>&-; wait");
    let started = Instant::now();
    let outcome = run(command, b"", Limits { time: Duration::from_secs(2), ..PATIENT });
    assert!(matches!(outcome, Err(Error::Timeout)));
    assert!(started.elapsed() < Duration::from_secs(100));
    assert!(eventually(|| is_gone(&dir.path().join("pid"))));
}

#[test]
fn endless_output_and_signals_are_errors() {
    assert!(matches!(run(shell("yes"), b"", PATIENT), Err(Error::TooMuchOutput(_))));
    assert!(matches!(run(shell("kill -9 $$"), b"", PATIENT), Err(Error::Signal(9))));
}

#[test]
fn a_background_command_gets_its_input_and_is_killed_in_time() {
    let dir = tempfile::tempdir().unwrap();
    let command = in_dir(dir.path(), "cat > got; echo $$ > pid; exec sleep 300");
    run_in_background(
        command,
        b"payload",
        std::process::Stdio::null(),
        Duration::from_secs(2),
        None,
    )
    .unwrap();
    assert!(eventually(|| is_gone(&dir.path().join("pid"))));
    assert_eq!(std::fs::read(dir.path().join("got")).unwrap(), b"payload");
}

#[test]
fn a_detached_command_has_its_input_and_none_of_our_descriptors() {
    let dir = tempfile::tempdir().unwrap();
    // Unlike what Rust opens, a duplicate is passed on to children.
    let inherited = rustix::io::dup(tempfile::tempfile().unwrap()).unwrap();
    let path = format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&inherited));
    let mut command = shell(&format!("test -e {path} || cat > seen"));
    command.current_dir(&dir);

    hookgate_platform::daemon::run_detached(command, b"input", Duration::from_secs(60)).unwrap();
    assert_eq!(std::fs::read(dir.path().join("seen")).unwrap(), b"input");
    assert!(shell(&format!("test -e {path}")).status().unwrap().success());
}
