//! Telling a command that broke from one that chose its exit code.

/// The errors that interpreters and runners print when they cannot start a script. Each row has the
/// start of the message, text that must follow it, and the cause to report. Several of these
/// programs exit with 2, which would otherwise be read as a block.
const NOT_STARTED: [(&str, &str, &str); 11] = [
    (": can't open file '", "[Errno ", "its script is missing or unreadable"),
    (": can't find '__main__' module", "", "its script is missing"),
    (": No module named ", "", "its module is missing"),
    (": Error while finding module specification", "", "its module is missing"),
    ("sh: 0: ", "pen ", "its script is missing or unreadable"),
    ("Can't open perl script", "", "its script is missing or unreadable"),
    ("ruby: No such file or directory", "(LoadError)", "its script is missing"),
    ("error: Failed to spawn: ", "", "its program is missing"),
    ("error: Module not found", "", "its script is missing"),
    ("/bin/sh: ", "yntax error", "its command has a syntax error"),
    (": -c: line ", "yntax error", "its command has a syntax error"),
];

/// Why this exit is a failure, if it is one.
pub(super) fn cause(code: i32, stderr: &str, is_about_other_code: bool) -> Option<String> {
    let stderr = stderr.trim_end();
    let cause = match code {
        0 => return None,
        126 => "its program cannot be run (exit code 126)",
        // 9009 is the code of Windows' `cmd` for a missing program.
        127 | 9009 => "its program was not found (exit code 127)",
        129..=159 => return Some(format!("it was killed by signal {}", code - 128)),
        _ => match not_started(stderr) {
            Some(cause) => cause,
            // No runtime exits with 2 on an uncaught exception. With that code, the hook caught the
            // exception and blocks on purpose.
            None if code != 2 && !is_about_other_code && ends_in_exception(stderr) => {
                "it crashed with an uncaught exception"
            }
            None => return None,
        },
    };
    Some(cause.into())
}

/// The source files that the stack frames and syntax errors of Python, Node or Bun name.
pub fn files_in_crash_report(stderr: &str) -> impl Iterator<Item = &str> {
    stderr.lines().filter_map(|line| {
        let line = line.trim_start_matches([' ', '|']);
        if let Some(rest) = line.strip_prefix("File \"") {
            return Some(rest.split_once("\", line ")?.0);
        }
        // `at name (FILE:1:2)`, `at FILE:1:2`, or `FILE:1` above the line that is quoted.
        let place = line.strip_suffix(')').and_then(|it| it.split_once(" (")).map(|it| it.1);
        let place = place.unwrap_or_else(|| line.trim_start_matches("at "));
        let file = place.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
        place[file.len()..].starts_with(':').then(|| file.trim_start_matches("file://"))
    })
}

fn not_started(stderr: &str) -> Option<&'static str> {
    // bash and uv add a second line. A longer text is a hook's report of something else.
    let first = stderr.lines().next().filter(|_| stderr.lines().count() <= 2)?;
    NOT_STARTED.iter().find_map(|&(start, then, cause)| {
        let (program, rest) = first.split_once(start)?;
        let is_program = !program.contains(' ') || program.starts_with('/');
        (is_program && rest.contains(then)).then_some(cause)
    })
}

fn ends_in_exception(stderr: &str) -> bool {
    let last = stderr.lines().next_back().unwrap_or_default();
    let node = last.starts_with("Node.js v") || last.starts_with("Bun v");
    // Only a panic in `main` is a crash. A failing test that the hook ran panics in another thread.
    let is_panic = |line: &str| line.starts_with("thread 'main'") && line.contains(" panicked at ");
    let rust = stderr.lines().any(is_panic);
    node || rust || ends_in_traceback(stderr)
}

/// Whether `stderr` ends in a Python traceback. An exception's message can have any number of
/// lines, so any stack frame counts, unless a test runner's `-----` or `=====` line follows it.
fn ends_in_traceback(stderr: &str) -> bool {
    let is_rule = |line: &str| line.starts_with("-----") || line.starts_with("=====");
    let is_frame = |line: &str| {
        line.trim_start_matches([' ', '|']).starts_with("File \"") && line.contains("\", line ")
    };
    stderr.lines().rev().take_while(|line| !is_rule(line)).any(is_frame)
}
