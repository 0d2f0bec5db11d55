//! `protect`, with files laid out as after `hookgate setup`.
#![cfg(unix)]

mod own_files;
mod paths;
mod settings;

use std::sync::Arc;

use hookgate_core::guarded::{AgentProgram, Guarded, Off, Registration, SettingsFile, Switch};
use serde_json::json;

use crate::machine::Machine;

const CLAUDE: &str = r#"{
  "model": "opus",
  "hooks": {
    "PreToolUse": [
      {"matcher": "*", "hooks": [{"type": "command", "command": "hookgate hook claude", "timeout": 3600}]}
    ]
  }
}
"#;

/// A machine on which only `protect` blocks.
fn set_up() -> Machine {
    const DISABLE: &[Switch] = &[Switch { key: "disableAllHooks", off: Off::WhenTrue }];
    const GEMINI: &[Switch] = &[
        Switch { key: "hooksConfig.enabled", off: Off::WhenFalse },
        Switch { key: "hooksConfig.disabled", off: Off::WhenListed },
    ];
    const CODEX: &[Switch] = &[
        Switch { key: "features.hooks", off: Off::WhenFalse },
        Switch { key: "hooks.state", off: Off::WhenChanged },
    ];

    let mut machine = Machine::new(json!({"destructive": false}));
    let file = |path, switches, registration| SettingsFile { path, switches, registration };
    let paths = [
        "~/.hookgate",
        "~/.ai4j/trusted-dirs.txt",
        "~/.gjc/hooks",
        "~/bin/hookgate",
        "~/scripts/guard.py",
    ];
    let guarded = Guarded {
        paths: paths.map(|path| machine.path(path)).into(),
        settings: vec![
            file(machine.path("~/.claude/settings.json"), DISABLE, Registration::Entries),
            file(machine.path("~/.codex/hooks.json"), &[], Registration::Positions),
            file(".claude/settings.local.json".into(), DISABLE, Registration::None),
            file(".gemini/settings.json".into(), GEMINI, Registration::None),
            file(".codex/config.toml".into(), CODEX, Registration::None),
        ],
        skills: vec![".claude/skills/{}/SKILL.md".into()],
    };
    let program = |name, arguments| AgentProgram { name, arguments, switches: &[] };
    machine.setup.agents = vec![
        program("codex", &["features disable hooks|codex_hooks"]),
        program("claude", &["config set disableAllHooks !false"]),
    ];
    machine.setup.guarded = Arc::new(move || guarded.clone());
    machine
        .write("~/.hookgate/hooks.json", "{}")
        .write("~/bin/hookgate", "")
        .write("~/scripts/guard.py", "");
    machine.write("~/.claude/settings.json", CLAUDE).write("~/.codex/hooks.json", CLAUDE);
    machine
}

fn link(machine: &Machine, name: &str, to: &str) {
    std::os::unix::fs::symlink(machine.path(to), machine.path(name)).unwrap();
}
