//! Where a line goes on after a `cd` to a folder that is not there. No line here is ever run.

use serde_json::json;

use crate::assert_says;
use crate::support::Sandbox;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("build/out.o", "").write("notes.md", "").git(&["init"]);
    sandbox
}

#[test]
fn what_follows_is_judged_in_the_folder_that_the_shell_is_left_in() {
    let sandbox = project();
    for line in [
        "cd missing; rm -rf *",
        "cd missing\nrm -rf *",
        "cd notes.md; rm -rf *",
        "cd /tmp/no/such/folder; rm -rf .git",
        "pushd missing >/dev/null; rm -rf *; popd",
        "(cd missing; rm -rf *)",
        "bash -c 'cd missing; rm -rf *'",
        "cd missing && ls; rm -rf *",
        "cd missing || echo oops; rm -rf *",
        "echo cleaning missing; make && cd missing; rm -rf *",
        "if cd missing; then ls; else rm -rf *; fi",
        "for d in build missing; do cd $d; rm -rf *; cd ..; done",
        "enter() { cd missing; }; enter; rm -rf *",
        "rm -rf build; cd build; rm -rf *",
        "mkdir out; cd out/typo; rm -rf *",
        "pwsh -c 'cd missing; Remove-Item -Recurse *'",
        "cmd /c 'cd missing & rd /s /q .'",
    ] {
        let reason = sandbox.shell(line).blocked();
        assert!(reason.is_some_and(|it| it.contains("(rule delete-")), "{line}");
    }
}

#[test]
fn a_line_passes_if_the_folder_is_there_by_then_or_a_failure_stops_it() {
    let sandbox = project();
    for line in [
        "cd build; rm -rf *",
        "cd missing && rm -rf *",
        "cd missing 2>/dev/null && ls && rm -rf *",
        "cd missing || exit 1; rm -rf *",
        "cd build || cd missing; rm -rf *",
        "if cd missing; then rm -rf *; fi",
        "(cd missing); cd build; rm -rf *",
        "cd missing; rm -rf node_modules",
        "mkdir -p out/deep; cd out; rm -rf *",
        "rm -rf build; mkdir build; cd build; rm -rf *",
        "cp -r build copy; cd copy; rm -rf *",
        "tar xf a.tgz; cd unpacked; rm -rf *",
        "git clone https://example.com/a/starter.git\ncd starter\nrm -rf .git",
        "cargo new demo; cd demo; rm -rf .git",
        "cd $(mktemp -d); rm -rf *",
        "pwsh -c 'cd missing && Remove-Item -Recurse *'",
    ] {
        assert_eq!(sandbox.shell(line).blocked(), None, "{line}");
    }
}

#[test]
fn protect_and_the_user_s_rules_see_that_folder_too() {
    let sandbox = project();
    let config = json!({ "permissions": { "deny": ["Edit(/notes.md)"] } });
    sandbox.write("~/.hookgate/hooks.json", config.to_string());
    assert_says!(sandbox.shell("cd missing; rm notes.md").blocked(), "Edit(/notes.md)");
    assert_says!(
        sandbox.shell("cd ~/.hookgate; cd ~/missing; rm hooks.json").blocked(),
        "only the user"
    );
}
