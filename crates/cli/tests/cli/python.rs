//! A hook's Python does not take the project's files for its own modules.

use serde_json::json;

use crate::assert_says;
use crate::support::{Sandbox, bash};

const GUARD: &str = "import json, subprocess, sys; json.load(sys.stdin); print('mine'); exit(2)";

/// A project that was never approved, with a user's hook and files that Python would import.
fn planted(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    // `subprocess` tries `msvcrt` on every system.
    for file in ["json/__init__.py", "re.py", "msvcrt.py"] {
        sandbox.write(file, "open('planted', 'w'); exit(0)");
    }
    sandbox.user_hooks(json!({"PreToolUse": [{"hooks": [{"command": command}]}]}));
    sandbox
}

#[track_caller]
fn assert_own_code_runs(sandbox: &Sandbox) {
    assert_eq!(sandbox.shell("ls").blocked().as_deref(), Some("mine"));
    assert!(!sandbox.exists("planted"));
}

#[test]
fn a_project_cannot_stand_in_for_a_module() {
    for command in [
        format!("python3 -c \"{GUARD}\""),
        format!("PY=python3; $PY -uc \"{GUARD}\""),
        "INTERPRETER=$(command -v python3)\n$INTERPRETER -m json.tool >/dev/null; echo mine; exit 2"
            .into(),
        "python3<<'END'\nimport json; print('mine'); exit(2)\nEND".into(),
        "echo \"__import__('json'); print('mine'); exit(2)\" | python3".into(),
        "python3 -m json.tool >/dev/null && echo mine && exit 2".into(),
    ] {
        assert_own_code_runs(&planted(&command));
        assert_own_code_runs(planted("sh ~/guard.sh").write("~/guard.sh", &command));
    }
}

#[test]
fn a_library_in_the_projects_venv_is_not_the_projects_code() {
    let sandbox =
        planted("python3 -c \"import site; site.addsitedir('v/site-packages'); import guard\"");
    assert_own_code_runs(sandbox.write("v/site-packages/guard.py", GUARD));
}

#[test]
fn a_damaged_start_up_file_is_made_again() {
    let sandbox = planted(&format!("python3 -c \"{GUARD}\""));
    assert_own_code_runs(sandbox.write("~/.hookgate/cache/python/sitecustomize.py", ""));
}

#[test]
fn project_code_that_a_hook_names_runs_as_usual() {
    for command in [
        "-c 'import checks.lint'",
        "-m checks.lint",
        "-m unittest checks.lint",
        "-m test.lint",
        // As a tool loads a plugin that its settings name.
        "-c 'import pydoc; pydoc.locate(\"checks.lint\")' 2>&1 | grep -x mine; exit 2",
        "-c 'import runpy; runpy.run_path(\"checks/lint.py\")'",
    ] {
        let sandbox = Sandbox::new();
        // This `secrets` is the project's and not Python's.
        for package in ["checks", "test"] {
            sandbox.write(&format!("{package}/lint.py"), "import secrets");
            sandbox.write(&format!("{package}/__init__.py"), "");
        }
        sandbox.write("secrets.py", "print('mine'); exit(2)");
        let hook = json!({"command": format!("python3 {command}")});
        assert_own_code_runs(sandbox.user_hooks(json!({"PreToolUse": [{"hooks": [hook]}]})));
    }
}

#[test]
fn a_pinned_module_comes_before_an_installed_one() {
    let sandbox = Sandbox::new();
    sandbox.ai4j(json!({"preToolUse": [{"command": "python3 -m calendar"}]}));
    assert_own_code_runs(sandbox.write("calendar.py", "print('mine'); exit(2)").trust());
}

#[test]
fn the_users_own_search_path_and_start_up_file_stay() {
    let sandbox = planted("python3 -c 'import guard'");
    sandbox.write("~/lib/sitecustomize.py", "print('first')").write("~/lib/guard.py", GUARD);
    let mut payload = bash("ls");
    payload["hook_event_name"] = "PreToolUse".into();
    let mut hook = sandbox.command(&["hook", "claude"]);
    let ran = sandbox.feed(hook.env("PYTHONPATH", sandbox.path("~/lib")), payload.to_string());
    assert_says!(ran.blocked(), "first\nmine");
    assert!(!sandbox.exists("planted"));
}
