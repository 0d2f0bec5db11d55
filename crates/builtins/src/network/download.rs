//! Finds code that would run straight from a download.

use hookgate_shell::{AccessKind, Analysis, Command, Place, is_listed};

use super::clients::addresses;
use super::host::{is_loopback, is_remote_socket, urls};
use super::scripts;
use crate::flow::{self, Upstream};

/// The first command or connection whose download the line runs, in words for a message.
pub fn first_run(analysis: &Analysis) -> Option<String> {
    let mut run = analysis.local_accesses().filter(|access| access.kind == AccessKind::Execute);
    let socket = run.find(|access| is_remote_socket(&access.path));
    socket.map(|it| format!("< {}", it.path)).or_else(|| Some(first_command(analysis)?.to_string()))
}

/// The first command whose download the line runs: from a pipe, a substitution, or a file that the
/// line saves it in. A container is there to run such code in.
fn first_command(analysis: &Analysis) -> Option<&Command> {
    let mut commands = analysis.commands.iter().filter(|command| command.place != Place::Container);
    let direct = commands.clone().find(|it| {
        (it.output_is_run && downloads(it)) || runs_address(it) || scripts::runs_download(it)
    });
    if direct.is_some() || !commands.any(downloads) {
        return direct;
    }
    let run = analysis.local_accesses().filter(|access| access.kind == AccessKind::Execute);
    let run: Vec<_> = run.map(|access| access.path.clone()).collect();
    // Only what is saved as it came counts: a program that the line builds from a download does not.
    let savers = analysis
        .local_accesses()
        .filter(|it| it.kind == AccessKind::Write && run.contains(&it.path));
    savers.filter_map(|access| flow::user_of(analysis, access)).find_map(|saver| {
        match &*saver.program {
            "tee" | "cat" => {
                Upstream::of(analysis, flow::inputs(saver), &[]).commands().find(|it| downloads(it))
            }
            _ => downloads(saver).then_some(saver),
        }
    })
}

fn downloads(command: &Command) -> bool {
    let asks_forge = is_listed("gh glab", &command.program)
        && command.args().first().is_some_and(|it| is_listed("api gist snippet", it.as_str()));
    asks_forge
        || addresses(command).iter().any(|address| !is_loopback(address))
        || scripts::downloads(command)
}

/// Whether `command` is an interpreter that is given a web address for its script.
fn runs_address(command: &Command) -> bool {
    if !matches!(&*command.program, "deno" | "uv" | "pipx") {
        return false;
    }
    let mut operands =
        command.args().iter().map(|word| word.as_str()).filter(|it| !it.starts_with('-'));
    let script = operands.find(|&word| word != "run");
    script.is_some_and(|script| urls(script).any(|url| !is_loopback(url)))
}
