//! A command in its usual form: the program's usual name and its subcommands, without the options
//! that may stand between them.

mod table;

use crate::{Options, Word};
pub use table::{GIT, usual_name};
use table::{options_before_subcommand, usual_subcommand};

/// A command as its documentation would name it. `docker-compose -f a.yml down -v` has the path
/// `docker compose down` and the argument `-v`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Invocation<'c> {
    /// The program's usual name, then its subcommands if it is known to have them.
    pub path: Vec<&'c str>,
    /// The words after the last of those.
    pub args: &'c [Word],
    /// The options that came before the last of those.
    pub global: Options<'c>,
}

impl<'c> Invocation<'c> {
    /// The usual form of `program`, a [plain name](crate::Command::program), with these arguments.
    pub fn of(program: &'c str, mut args: &'c [Word]) -> Self {
        let mut path = match program.split_once('-') {
            Some((name @ ("docker" | "podman"), "compose")) => vec![name, "compose"],
            Some(("git", subcommand)) => vec!["git", subcommand],
            _ => vec![usual_name(program)],
        };
        let mut global = Options::default();
        // `cargo +nightly build`.
        if matches!(path[0], "cargo" | "rustup") {
            args = &args[args.iter().take_while(|arg| arg.as_str().starts_with('+')).count()..];
        }
        while let Some(spec) = options_before_subcommand(&path) {
            let (options, rest) = Options::leading(spec, args);
            let Some((subcommand, rest)) = rest.split_first().filter(|_| !options.is_inert())
            else {
                break;
            };
            path.push(usual_subcommand(&path, subcommand.as_str()));
            global.extend(options);
            args = rest;
        }
        Self { path, args, global }
    }
}
