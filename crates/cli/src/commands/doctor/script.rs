//! Finds what would keep a command hook from starting, without running it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use hookgate::internal::Planned;
use hookgate::internal::config::Entry;
use hookgate_agents::Environment;
use hookgate_agents::setup::Finding;
use hookgate_platform::fs::has_run_bit;
use hookgate_platform::process::POSIX_SHELL;
use hookgate_shell::{Analysis, Origin, Place, is_listed, quote};

/// Shells that treat a carriage return as part of the line, so CRLF breaks their scripts.
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];

/// The variables that hookgate sets for a hook, or that its shell does.
const ALWAYS_SET: &str = "CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE PWD OLDPWD PPID RANDOM SECONDS LINENO OSTYPE HOSTNAME UID IFS";

/// Programs that look for the command which they start on the same `PATH`, unlike `npx` or `uv run`.
const PLAIN_STARTERS: &str = "sh bash dash zsh env exec find nice nohup time timeout xargs";
/// Commands that test for a program, ignore a failure, or may add to `PATH`.
const SIGNS_OF_OPTIONAL: &str = "command hash type which true : . source";
/// Bash's own commands that `sh` may lack.
const BASH_BUILTINS: &str = "[[ declare let mapfile popd pushd readarray shopt source";

pub fn check(planned: &Planned, env: &Environment) -> Vec<Finding> {
    let dir = planned.scope.workspace().unwrap_or(&env.cwd);
    planned.entry.iter().flat_map(|entry| check_entry(entry, dir, env)).collect()
}

/// The variables that the command reads and that nothing will set. A `CLAUDE*` variable counts even
/// if it is set now: it may come from a Claude Code that started this shell, and other agents do
/// not set it.
pub fn unset_variables(entry: &Entry, dir: &Path, env: &Environment) -> Vec<String> {
    let is_unset = |name: &String| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && !is_listed(ALWAYS_SET, name)
            && (name.starts_with("CLAUDE") || (env.variable)(name).is_none())
    };
    analyze(entry, dir, env).expected.into_iter().filter(is_unset).collect()
}

fn analyze(entry: &Entry, dir: &Path, env: &Environment) -> Analysis {
    let place = hookgate_shell::Environment::new(dir, &env.home)
        .with_variable("CLAUDE_PROJECT_DIR", &dir.to_string_lossy());
    hookgate_shell::analyze(&entry.line(dir), &place).unwrap_or_default()
}

/// What keeps `entry` from starting in `dir`.
pub fn check_entry(entry: &Entry, dir: &Path, env: &Environment) -> Vec<Finding> {
    let analysis = analyze(entry, dir, env);
    let programs: Vec<_> = analysis.commands.iter().filter_map(program_of).collect();
    let needed = needed_programs(&analysis).into_iter();
    let mut findings = Vec::from_iter(needed.filter_map(missing_program));
    let by_shell = programs.first().is_some_and(|program| SHELLS.contains(program));
    for script in entry.scripts(dir, &env.home) {
        let is_it = |program: &&str| {
            program.contains('/') && script.ends_with(program.trim_start_matches(['.', '/']))
        };
        findings.extend(check_file(&script, programs.iter().any(is_it), by_shell));
    }
    findings
}

/// The programs that the line expects to find on `PATH`. In a line that copes without some, or that
/// changes where they are looked for, only the first is certain.
fn needed_programs(analysis: &Analysis) -> BTreeSet<&str> {
    let commands = &analysis.commands;
    let is_on_path = |command: &&hookgate_shell::Command| match command.origin {
        Origin::Line => true,
        Origin::StartedBy(starter) => is_listed(PLAIN_STARTERS, &commands[starter].program),
        Origin::OtherNameOf(_) => false,
    };
    let is_unsure = analysis.assigned.contains("PATH")
        || commands.iter().any(|command| is_listed(SIGNS_OF_OPTIONAL, &command.program));
    let local = commands.iter().filter(|it| it.place == Place::Here).filter(is_on_path);
    let programs = local.take(if is_unsure { 1 } else { usize::MAX }).filter_map(program_of);
    programs.filter(|it| !it.contains('/') && !is_listed(BASH_BUILTINS, it)).collect()
}

fn program_of(command: &hookgate_shell::Command) -> Option<&str> {
    command.words.first()?.known()
}

fn check_file(script: &Path, is_program: bool, by_shell: bool) -> Vec<Finding> {
    let name = script.to_string_lossy();
    let Ok(metadata) = fs::metadata(script) else {
        let cure = "Put it back, or correct the hook's command.";
        return vec![Finding::new(format!("its script {name} is missing"), cure)];
    };
    let mut findings = Vec::new();
    if !POSIX_SHELL || !metadata.is_file() {
        return findings;
    }
    if is_program && !has_run_bit(&metadata) {
        let cure = format!("Run `chmod +x {}`.", quote(&name));
        findings.push(Finding::new(format!("{name} is not executable: it has no run bit"), cure));
    }
    let line = first_line(script).unwrap_or_default();
    let interpreter = line.strip_prefix("#!").filter(|_| is_program);
    if line.ends_with("\r\n") && (interpreter.is_some() || by_shell) {
        let problem = format!("the first line of {name} ends in CRLF");
        findings.push(Finding::new(problem, "Save it with LF line endings."));
    }
    let mut words = interpreter.unwrap_or_default().split_whitespace();
    let is_prelude =
        |word: &str| word.ends_with("/env") || word.starts_with('-') || word.contains('=');
    findings.extend(words.find(|word| !is_prelude(word)).and_then(missing_program));
    findings
}

fn first_line(script: &Path) -> Option<String> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(1024)).read_line(&mut line).ok()?;
    Some(line)
}

/// Returns a finding if `program` is not installed. It asks `sh` rather than searching `PATH`, so
/// that shell built-ins count as installed.
fn missing_program(program: &str) -> Option<Finding> {
    let mut lookup = Command::new("/bin/sh");
    lookup.args(["-c", r#"command -v "$0""#, program]).stdout(Stdio::null());
    lookup.status().is_ok_and(|status| !status.success()).then(|| {
        let cure = "Install it, put it on PATH, or correct the hook's command.";
        Finding::new(format!("its interpreter or program `{program}` is missing"), cure)
    })
}
