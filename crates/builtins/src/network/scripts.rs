//! Code on the command line that posts a file or the environment: `python -c`, `node -e` and the like.
//!
//! Only what stands in the body of a request counts. Code that reads `.env` for a token to sign in
//! with looks the same otherwise.

use hookgate_shell::{AccessKind, Analysis, is_listed, usual_name};

use super::host::{is_loopback, is_public, urls};
use super::transfer::Transfer;
use crate::flow;

const INTERPRETERS: &str = "python node bun deno ruby perl php";
/// What comes before the body of a request, or before its address and body.
const BODY_STARTS: [&str; 8] =
    [".post(", ".put(", "urlopen(", "Request(", "body:", "body=", "data=", "files="];
/// How code names all of its environment.
const ENVIRONMENTS: [&str; 4] = ["os.environ", "process.env", "ENV.to_h", "Deno.env.toObject"];

/// What each piece of such code in the line sends to another host.
pub fn transfers(analysis: &Analysis) -> impl Iterator<Item = Transfer> {
    let commands = analysis.commands.iter().enumerate();
    commands.filter(|(_, it)| is_listed(INTERPRETERS, usual_name(&it.program))).filter_map(
        |(index, command)| {
            let code = flow::inputs(command).collect::<Vec<_>>().join("\n");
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
        },
    )
}

/// Whether `code` has the environment as a whole, and not one variable of it.
fn has_environment(code: &str) -> bool {
    let mut rests = ENVIRONMENTS.iter().flat_map(|name| code.split(name).skip(1));
    rests.any(|rest| {
        !rest.starts_with(['.', '[']) || rest.starts_with(".copy(") || rest.starts_with(".items(")
    })
}
