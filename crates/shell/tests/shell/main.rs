//! The public interface of the crate, from lines to what they would do.

mod accesses;
mod commands;
mod context;
mod executed;
mod plain;

use std::path::Path;

use hookgate_shell::{Analysis, Environment};

fn environment() -> Environment {
    let mut environment = Environment::new(Path::new("/p"), Path::new("/home/me"));
    environment.git_root = Some("/p".into());
    environment.with_variable("CLAUDE_PROJECT_DIR", "/p")
}

fn analyze(line: &str) -> Analysis {
    hookgate_shell::analyze(line, &environment()).unwrap_or_else(|error| panic!("{line}: {error}"))
}

/// Holds `describe` of each line against what the table expects, and reports all that differ.
fn check(table: &[(&str, &str)], describe: impl Fn(&str) -> Vec<String>) {
    let differs = |&(line, expected): &(&str, &str)| {
        let found = describe(line).join("; ");
        (found != expected).then(|| format!("{line}\n  expected {expected}\n     found {found}\n"))
    };
    let wrong: String = table.iter().filter_map(differs).collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}
