//! An installed Bun or Node as an engine.
//!
//! It gets the same units as QuickJS, as files in a folder of ours, and starts in that folder. So it
//! resolves nothing, installs nothing, and reads no `bunfig.toml` or `.env` of a workspace.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::thread;
use std::time::Instant;

use hookgate_platform::daemon;
use hookgate_platform::fs::create_private_dir;
use serde_json::json;

use super::engine::{Engine, Message, Site};
use crate::compiler::runtime_unit;
use crate::job::Job;

/// Variables that make a runtime load code that is not pinned.
const PRELOADING: [&str; 4] = ["NODE_OPTIONS", "NODE_PATH", "NODE_COMPILE_CACHE", "BUN_OPTIONS"];
/// With these present, a runtime does not look for them in the folders above.
const SETTINGS: [(&str, &str); 3] =
    [("package.json", "{}"), ("tsconfig.json", "{}"), ("bunfig.toml", "")];
const REAL_BUN: &str = r#"export * from "bun"; export default Bun;"#;

pub(super) struct Outside {
    child: Child,
    folder: PathBuf,
    site: Site,
}

impl Outside {
    pub fn start(site: Site, program: &Path, is_bun: bool) -> io::Result<Self> {
        let (mut command, channel) = daemon::with_channel(program);
        let folder = site.board.scratch().join(site.id.to_string());
        let analyzer = json!([std::env::current_exe()?, Job::ANALYZE.0]);
        let launch = json!({ "setup": site.setup(), "channel": channel, "analyzer": analyzer });
        create_private_dir(&folder)?;
        for (name, unit) in site.units.iter() {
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
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;

        let (pid, output, listener) = (child.id(), child.stdout.take(), site.clone());
        let name = if is_bun { "bun" } else { "node" };
        site.board.state().busy.insert(pid, None);
        thread::Builder::new()
            .spawn(move || output.map(|output| listen(&listener, pid, name, output)))?;
        Ok(Self { child, folder, site })
    }
}

fn listen(site: &Site, pid: u32, name: &str, output: ChildStdout) {
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        // Every line shows that it is not stuck, and it sends an empty one each second.
        site.board.state().busy.entry(pid).and_modify(|since| *since = Some(Instant::now()));
        let line = String::from_utf8_lossy(&line);
        if let Some((kind, rest)) = line.split_once(' ')
            && let Some((id, json)) = rest.split_once(' ')
            && let Ok(id) = id.parse()
        {
            site.post(kind, id, json);
            site.board.ring();
        }
    }
    let is_wanted = site.board.state().busy.contains_key(&pid);
    if is_wanted {
        site.board.end(&format!("`{name}` ended unexpectedly"));
    }
}

impl Engine for Outside {
    fn receive(&mut self, message: Message<'_>) {
        let line = json!(message).to_string() + "\n";
        // If it has ended, `listen` says so.
        _ = self.child.stdin.as_mut().map(|input| input.write_all(line.as_bytes()));
    }
}

impl Drop for Outside {
    fn drop(&mut self) {
        self.site.board.state().busy.remove(&self.child.id());
        _ = self.child.kill().and_then(|()| self.child.wait());
        _ = fs::remove_dir_all(&self.folder);
    }
}
