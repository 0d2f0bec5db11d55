//! Modules that live in several workers, and plugins that an event does not concern.

use serde_json::json;

use crate::cases::{MODULE, modules};
use crate::measure::Case;

pub fn of_user_and_workspace() -> Case {
    let case = modules(5);
    for nth in 0..5 {
        case.sandbox.write(&format!("~/.hookgate/hooks/guard{nth}.ts"), MODULE);
    }
    case
}

pub fn beside_plugins() -> Case {
    let case = modules(1);
    for name in ["a", "b", "c", "d", "e"] {
        let hook = json!({ "name": "guard", "event": "tool_call", "target": "write", "phase": "before", "path": "guard.ts" });
        let manifest =
            json!({ "kind": "gajae-code-plugin", "name": name, "version": "1", "hooks": [hook] });
        case.sandbox
            .write(&format!("~/.hookgate/plugins/{name}/gajae-plugin.json"), manifest.to_string())
            .write(&format!("~/.hookgate/plugins/{name}/guard.ts"), MODULE);
    }
    case
}
