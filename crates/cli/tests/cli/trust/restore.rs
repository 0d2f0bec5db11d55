//! A failure that a change has caused does not block the call that undoes the change.

use serde_json::{Value, json};

use super::running;
use super::system::System;
use crate::assert_says;
use crate::support::{Sandbox, bash};

const LIB: &str = "true\n";

/// A guard that fails wherever changed files are refused, as its helper has a new comment.
fn failing() -> Sandbox {
    let sandbox = running("sh .ai4j/g.sh");
    sandbox.write(".ai4j/g.sh", ". ./.ai4j/lib.sh").write(".ai4j/lib.sh", LIB).write("app", "");
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "hooks"]] {
        sandbox.git(args);
    }
    sandbox.trust().write(".ai4j/lib.sh", format!("{LIB}# new\n")).write("app", "work");
    sandbox
}

fn has_failed(sandbox: &Sandbox, call: Value) -> bool {
    System::Refusal.ask(sandbox, call).blocked().is_some_and(|reason| reason.contains("failed"))
}

#[test]
fn the_failure_names_a_call_that_cures_it() {
    let by_glob = "for it in ./.ai4j/*.sh; do [ \"${it##*/}\" = g.sh ] || . \"$it\"; done";
    for (guard, change) in [
        (". ./.ai4j/lib.sh", "echo >> .ai4j/lib.sh"),
        (". ./.ai4j/lib/a.sh", "rm -r .ai4j/lib"),
        (". ./.ai4j/lib.sh", "ln -sf ../app .ai4j/lib.sh"),
        (by_glob, "touch \".ai4j/it's new.sh\""),
    ] {
        let sandbox = running("sh .ai4j/g.sh");
        sandbox.write(".ai4j/g.sh", guard).write(".ai4j/lib.sh", LIB).write(".ai4j/lib/a.sh", LIB);
        let run = |line| _ = sandbox.feed(sandbox.program("sh").args(["-c", line]), "").success();
        sandbox.write("app", "work").trust();
        run(change);
        let reason = System::Refusal.blocks(&sandbox, "ls").unwrap();
        let line = reason.rsplit('`').nth(1).unwrap();
        assert_eq!(System::Refusal.blocks(&sandbox, line), None, "{reason}");
        run(line);
        assert_says!(sandbox.run(&["trust"]).stdout, "Already trusted");
        assert_eq!(sandbox.read("app"), "work");
    }
}

#[test]
fn any_call_that_only_puts_the_file_back_gets_through() {
    let sandbox = failing();
    let path = sandbox.path(".ai4j/lib.sh");
    let write =
        |text| json!({"tool_name": "Write", "tool_input": {"file_path": path, "content": text}});
    let edit = |old, new| json!({"tool_name": "Edit", "tool_input": {"file_path": path, "old_string": old, "new_string": new}});
    for call in [
        write(LIB),
        edit("# new\n", ""),
        edit("# new", ""),
        edit("true\n# new", "true"),
        bash("git restore .ai4j/lib.sh"),
        bash("git restore --source=HEAD -- .ai4j"),
        bash("git checkout -- .ai4j/lib.sh"),
        bash("cd .ai4j && git restore lib.sh"),
        bash("git checkout HEAD .ai4j/lib.sh"),
    ] {
        assert!(!has_failed(&sandbox, call.clone()), "{call}");
    }
    for call in [
        write("false\n"),
        edit("# new", "# newer"),
        bash("git restore ."),
        bash("git checkout HEAD"),
        bash("git restore .ai4j/lib.sh; make"),
        bash("git restore .ai4j/lib.sh && make"),
        bash("git restore .ai4j/lib.sh > app"),
        bash("cp app .ai4j/lib.sh"),
        bash("rm .ai4j/lib.sh"),
        bash(""),
    ] {
        assert!(has_failed(&sandbox, call.clone()), "{call}");
    }
    // Git has the changed bytes too now.
    sandbox.git(&["commit", "-qam", "change"]);
    sandbox.write(".ai4j/lib.sh", "# newer");
    assert!(has_failed(&sandbox, bash("git restore .ai4j/lib.sh")));
    assert!(!has_failed(&sandbox, bash("git checkout HEAD~ -- .ai4j/lib.sh")));
}
