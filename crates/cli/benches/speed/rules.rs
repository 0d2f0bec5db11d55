//! What 200 rules add to a shell event.

use std::path::Path;

use serde_json::{Value, json};

use crate::cases::{hookgate, shell};
use crate::measure::{Case, Subject};

/// Rules as teams write them. Many are about the programs and the kinds of files that the lines
/// use, and none matches.
fn permissions() -> Value {
    let deny = (0..100).map(|nth| match nth % 10 {
        0 | 1 => json!(format!("Bash(git task{nth} *)")),
        2 => json!(format!("Bash(npm run deploy{nth}:*)")),
        3 => json!(format!("Bash(* --force{nth} *)")),
        4 => json!(format!("Read(./secrets{nth}/**)")),
        5 => json!(format!("Edit(*.lock{nth})")),
        6 => json!(format!("mcp__server{nth}__delete")),
        7 => json!({ "rule": format!("Bash(psql{nth} *)"), "input": "*drop*", "name": format!("sql-{nth}") }),
        _ => json!(format!("Bash(tool{nth} delete *)")),
    });
    let ask = (0..30).map(|nth| format!("Bash(cargo publish{nth} *)"));
    let allow = (0..70).map(|nth| format!("Bash(make check{nth} *)"));
    json!({ "deny": Value::from_iter(deny), "ask": Value::from_iter(ask), "allow": Value::from_iter(allow) })
}

/// An event for a user with those rules, less the same event for one with no `hooks.json`.
pub fn of_user() -> Case {
    let case = shell();
    let sandbox = &case.sandbox;
    sandbox.write("~/.hookgate/hooks.json", json!({ "permissions": permissions() }).to_string());
    let in_home = |home: &Path| {
        let env = vec!["env".into(), format!("HOME={}", home.display())];
        [env, hookgate(&["hook", "claude"])].concat()
    };
    let subject = Subject::Process(in_home(&sandbox.home));
    let discount = Some(in_home(&sandbox.root.join("home/other")));
    Case { subject, discount, goal: Some(0.4), ..case }
}

/// A whole event in a workspace with those rules.
pub fn of_workspace() -> Case {
    let case = shell();
    let config = json!({ "permissions": permissions() }).to_string();
    case.sandbox.write(".hookgate/hooks.json", config).trust();
    case
}
