//! The requests of code on the command line: `python -c`, `node -e` and the like.
//!
//! Only what stands in the body of a request counts as sent. Code that reads `.env` for a token to sign in
//! with looks the same otherwise.

use hookgate_shell::{AccessKind, Analysis, Command, is_listed, usual_name};

use super::host::{is_loopback, is_public, urls};
use super::transfer::Transfer;
use crate::flow;

const INTERPRETERS: &str = "python node bun deno ruby perl php";
/// What comes before the body of a request, or before its address and body.
const BODY_STARTS: [&str; 8] =
    [".post(", ".put(", "urlopen(", "Request(", "body:", "body=", "data=", "files="];
/// How code names all of its environment.
const ENVIRONMENTS: [&str; 4] = ["os.environ", "process.env", "ENV.to_h", "Deno.env.toObject"];
/// The calls that print a value.
const PRINTS: [&str; 2] = ["print(", "console.log("];

/// The calls that fetch a web address.
const FETCHES: [&str; 7] = [
    "urlopen(",
    "requests.get(",
    "httpx.get(",
    "fetch(",
    "file_get_contents(",
    "URI.open(",
    "HTTP.get(",
];
/// The calls that run text as code.
const EVALS: [&str; 2] = ["eval(", "exec("];

/// Whether `command` is code that fetches from another host.
pub fn downloads(command: &Command) -> bool {
    code_with_address(command).is_some_and(|code| fetches(&code))
}

/// Whether `command` is code that fetches from another host, and runs that in the same statement.
pub fn runs_download(command: &Command) -> bool {
    let runs_fetched = |statement: &str| {
        let calls = EVALS.iter().flat_map(|eval| statement.match_indices(eval));
        // `pattern.exec(…)` and `literal_eval(…)` run no code.
        let is_longer_name = |at| statement[..at].ends_with(['.', '_']);
        let first = calls.map(|(at, _)| at).filter(|&at| !is_longer_name(at)).min();
        first.is_some_and(|at| fetches(&statement[at..]))
            || (statement.contains(".then(eval)") && fetches(statement))
    };
    code_with_address(command).is_some_and(|code| code.split([';', '\n']).any(runs_fetched))
}

/// Whether `command` is code that prints all of its environment.
pub fn prints_environment(command: &Command) -> bool {
    let prints_value = command.args().iter().any(|it| matches!(it.as_str(), "-p" | "--print"));
    let prints_it = |statement: &str| {
        let printed = PRINTS.iter().find_map(|call| Some(statement.split_once(call)?.1));
        printed.or(prints_value.then_some(statement)).is_some_and(has_environment)
    };
    is_listed(INTERPRETERS, usual_name(&command.program))
        && flow::inputs(command).flat_map(|code| code.split([';', '\n'])).any(prints_it)
}

fn fetches(code: &str) -> bool {
    FETCHES.iter().any(|call| code.contains(call))
}

/// The arguments and input of `command`, if it is an interpreter and they name another host.
fn code_with_address(command: &Command) -> Option<String> {
    let has_address = |text| urls(text).any(|url| !is_loopback(url));
    (is_listed(INTERPRETERS, usual_name(&command.program))
        && flow::inputs(command).any(has_address))
    .then(|| flow::inputs(command).collect::<Vec<_>>().join("\n"))
}

/// What each piece of such code in the line sends to another host.
pub fn transfers(analysis: &Analysis) -> impl Iterator<Item = Transfer> {
    analysis.commands.iter().enumerate().filter_map(|(index, command)| {
        let code = code_with_address(command)?;
        let address = urls(&code).find(|url| !is_loopback(url))?;
        let starts = BODY_STARTS.iter().filter_map(|start| code.find(start));
        let bodies: Vec<_> = starts
            .filter_map(|at| code[at..].split([';', '\n']).next()?.split("headers").next())
            .collect();
        let reads = analysis
            .local_accesses()
            .filter(|it| it.command == Some(index) && it.kind == AccessKind::Read);
        let sent = reads.filter(|read| {
            let name = read.path.exact().and_then(|path| path.file_name()?.to_str());
            name.is_some_and(|name| bodies.iter().any(|body| body.contains(name)))
        });
        Some(Transfer {
            sender: command.to_string(),
            files: sent.map(|read| read.path.clone()).collect(),
            has_environment: bodies.iter().any(|body| has_environment(body)),
            is_public: is_public(address),
            ..Transfer::default()
        })
    })
}

/// Whether `code` has the environment as a whole, and not one variable of it.
fn has_environment(code: &str) -> bool {
    let mut rests = ENVIRONMENTS.iter().flat_map(|name| code.split(name).skip(1));
    rests.any(|rest| {
        !rest.starts_with(['.', '[']) || rest.starts_with(".copy(") || rest.starts_with(".items(")
    })
}
