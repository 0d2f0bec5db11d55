//! `hookgate init`: creates an example hook, its tests, and types and schemas for editors.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anstream::{print, println};
use anyhow::{Result, ensure};
use hookgate::Store;
use hookgate::internal::At;
use hookgate_platform::fs::resolve;

use crate::output::{BOLD, DIM, GOOD, PLAIN, Table};

/// Make .hookgate/ here, with an example hook, its tests and editor support
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookgate init
  hookgate init && hookgate test --unreviewed
It overwrites nothing. To renew a generated file, delete it and run `hookgate init` again.")]
pub struct Args {}

/// The example and its tests, which make sense only together.
const EXAMPLE: [(&str, &str, &str); 2] = [
    ("hooks/guard.ts", "an example hook", include_str!("files/guard.ts")),
    ("tests.json", "its test cases", include_str!("files/tests.json")),
];

const NEXT: [(&str, &str); 3] = [
    ("hookgate try --unreviewed 'npm publish'", "see the example block"),
    ("hookgate test --unreviewed", "run the test cases"),
    ("hookgate trust", "approve the hooks, so that agents run them"),
];

pub fn run(Args {}: &Args) -> Result<ExitCode> {
    let (here, store) = (resolve(&super::here()?), Store::of_user()?);
    ensure!(
        here != store.home() && !here.starts_with(store.dir()),
        "hooks in the home folder apply to every project; run `hookgate init` in one of them"
    );
    let dir = here.join(".hookgate");
    let [hooks_schema, tests_schema] =
        [hookgate::internal::config::schema(), super::test::schema()]
            .map(|schema| format!("{schema:#}\n"));
    let support = [
        ("hooks.json", "for rules, command hooks and settings", include_str!("files/hooks.json")),
        ("hookgate.d.ts", "the API's types", hookgate::internal::MODULE_TYPES),
        ("tsconfig.json", "for your editor", include_str!("files/tsconfig.json")),
        ("hooks.schema.json", "for your editor", &hooks_schema),
        ("tests.schema.json", "for your editor", &tests_schema),
    ];
    let is_new = EXAMPLE.iter().all(|(name, ..)| dir.join(name).symlink_metadata().is_err());

    let mut table = Table::default();
    for (name, purpose, text) in EXAMPLE.into_iter().filter(|_| is_new).chain(support) {
        let (done, purpose) = match create(&dir.join(name), text)? {
            true => ((GOOD, "Created".into()), purpose),
            false => ((DIM, "Kept".into()), "it was already there"),
        };
        table.row([done, (PLAIN, format!(".hookgate/{name}")), (DIM, purpose.into())]);
    }
    print!("{table}");
    if is_new {
        let mut steps = Table::new("  ", &[]);
        NEXT.iter().for_each(|&(line, why)| steps.row([(BOLD, line.into()), (DIM, why.into())]));
        print!("\nNext:\n{steps}");
    } else {
        println!("\nThere are hooks or tests here already, so no example was added.");
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes a new file. Returns `false`, and writes nothing, if the path already exists.
fn create(path: &Path, text: &str) -> Result<bool> {
    path.parent().into_iter().try_for_each(|dir| fs::create_dir_all(dir).at(dir))?;
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        file => file.at(path)?,
    };
    // Remove a partly written file, because the next `init` would not overwrite it.
    file.write_all(text.as_bytes()).inspect_err(|_| _ = fs::remove_file(path)).at(path)?;
    Ok(true)
}
