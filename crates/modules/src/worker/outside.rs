//! An installed Bun or Node as an engine.
//!
//! It gets the same units as QuickJS, as files in a folder of ours, and starts in that folder. So it
//! resolves nothing, installs nothing, and reads no `bunfig.toml` or `.env` of a workspace.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::thread;
use std::time::Duration;

use hookgate_platform::daemon;
use hookgate_platform::fs::create_private_dir;
use serde_json::json;

use super::calls::{Activity, Owner};
use super::engine::{Engine, Message};
use super::host::Host;
use crate::compiler::runtime_unit;
use crate::job::Job;

/// Variables that make a runtime load code that is not pinned.
const PRELOADING: [&str; 4] = ["NODE_OPTIONS", "NODE_PATH", "NODE_COMPILE_CACHE", "BUN_OPTIONS"];
/// With these present, a runtime does not look for them in the folders above.
const SETTINGS: [(&str, &str); 3] =
    [("package.json", "{}"), ("tsconfig.json", "{}"), ("bunfig.toml", "")];
const REAL_BUN: &str = r#"export * from "bun"; export default Bun;"#;
/// A runtime sends a line four times a second. After this long without one, it is taken to be busy.
const MAX_SILENCE: Duration = Duration::from_millis(750);

pub(super) struct Outside {
    child: Child,
}

impl Outside {
    pub fn start(host: Host, program: &Path, is_bun: bool) -> io::Result<Self> {
        let (mut command, channel) = daemon::with_channel(program);
        let folder = host.shared.scratch();
        let analyzer = json!([std::env::current_exe()?, Job::ANALYZE.0]);
        let launch = json!({ "setup": host.setup(), "channel": channel, "analyzer": analyzer });
        create_private_dir(&folder)?;
        for (name, unit) in host.units.iter() {
            fs::write(folder.join(name), &unit.code)?;
            unit.script
                .iter()
                .try_for_each(|script| fs::write(folder.join(format!("{name}.cjs")), script))?;
        }
        SETTINGS.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        fs::write(folder.join("launch.json"), launch.to_string())?;
        if is_bun {
            fs::write(folder.join(runtime_unit("bun")), REAL_BUN)?;
            command.arg("--no-install").env("BUN_RUNTIME_TRANSPILER_CACHE_PATH", "0");
        }
        for name in PRELOADING {
            command.env_remove(name);
        }
        command.arg(format!("./{}", runtime_unit("outside"))).current_dir(&folder);
        daemon::own_group(&mut command);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;

        let mut state = host.shared.state();
        (state.programs.runtime, state.calls.max_silence) = (Some(child.id()), MAX_SILENCE);
        host.shared.switch(&mut state, Activity::Unknown);
        drop(state);
        let (name, output) = (if is_bun { "bun" } else { "node" }, child.stdout.take());
        thread::Builder::new().spawn(move || output.map(|output| listen(&host, name, output)))?;
        Ok(Self { child })
    }
}

/// Acts on the lines from `runtime/outside.ts`.
fn listen(host: &Host, name: &str, output: ChildStdout) {
    let shared = &host.shared;
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        // Any line shows that the runtime is not stuck.
        shared.switch(&mut shared.state(), Activity::Unknown);
        let line = String::from_utf8_lossy(&line);
        let mut words = line.splitn(3, ' ');
        let (Some(kind), Some(Ok(id)), Some(text)) =
            (words.next(), words.next().map(str::parse), words.next())
        else {
            continue;
        };
        match (kind, text.parse()) {
            ("begin", Ok(module)) => shared.begin(Owner { call: id, module }),
            ("unref", _) => shared.state().programs.release(id),
            _ => {
                host.post(kind, id, text);
                shared.wake();
            }
        }
    }
    shared.end_for_running(format!("`{name}` ended unexpectedly"));
}

impl Engine for Outside {
    fn receive(&mut self, message: Message<'_>) {
        let line = json!(message.arguments()).to_string() + "\n";
        // If it has ended, `listen` says so.
        _ = self.child.stdin.as_mut().map(|input| input.write_all(line.as_bytes()));
    }
}
