//! One session that lives on while its workspace and its trust change.

use std::fs;
use std::path::Path;

use hookgate::internal::Scope;
use hookgate::internal::revoke;
use hookgate::trust::{Review, State};
use hookgate::{Answer, Error, EventKind, Prompt, Session, ToolCall, ToolResult};
use tempfile::tempdir;

fn write(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A guard that blocks every call, and says which version it is.
#[cfg(unix)]
fn guard(project: &Path, version: &str) {
    let hooks = r#"{"hooks": {"preToolUse": [{"command": "sh .ai4j/guard.sh"}]}}"#;
    write(project, ".ai4j/workspace.json", hooks);
    write(project, ".ai4j/guard.sh", &format!("echo {version}; exit 2"));
}

#[test]
#[cfg(unix)]
fn trust_is_a_value_and_takes_effect_at_once() {
    let (project, home) = (tempdir().unwrap(), tempdir().unwrap());
    guard(project.path(), "v1");
    let session = Session::builder(&project).home(&home).build().unwrap();
    let assert_now = |state, reason| {
        let ruling = session.pre_tool_use(&ToolCall::shell("ls")).ruling;
        assert_eq!((session.trust(), ruling.reason()), (state, reason));
    };

    assert_now(State::Untrusted, None);
    Review::of(session.store(), project.path()).unwrap().approve().unwrap();
    assert_now(State::Trusted, Some("v1"));
    guard(project.path(), "v2");
    assert_now(State::Changed, Some("v1"));

    let mut shown = String::new();
    let asking = Session::builder(&project).home(&home).ask_trust(|review| {
        shown = review.to_string();
        true
    });
    asking.build().unwrap();
    assert!(shown.contains("echo v2"), "{shown}");
    assert_now(State::Trusted, Some("v2"));

    revoke(session.store(), project.path()).unwrap();
    assert_now(State::Untrusted, None);
}

#[test]
fn a_config_that_does_not_parse_is_a_typed_error() {
    let (project, home) = (tempdir().unwrap(), tempdir().unwrap());
    write(project.path(), ".hookgate/hooks.json", "{\n  ?");
    let error = Review::of(&hookgate::Store::in_home(&home), project.path()).err();
    assert!(matches!(error, Some(Error::Syntax { line: 2, column: 3, .. })), "{error:?}");
}

#[test]
fn a_hook_is_wired_only_to_the_events_that_it_takes() {
    let (project, home) = (tempdir().unwrap(), tempdir().unwrap());
    let builder = Session::builder(&project).home(&home);
    let session = builder.tool_interceptor("mine", |_: &ToolCall| Answer::pass()).build().unwrap();

    let plan = session.plan();
    let mine = plan.running().filter(|planned| planned.scope == Scope::Program);
    assert_eq!(Vec::from_iter(mine.map(|it| it.hook.event())), [EventKind::PreToolUse]);
    assert!(session.user_prompt_submit(&Prompt::new("Hello.")).trace.is_empty());
    let after = session.post_tool_use(&ToolCall::shell("ls"), &ToolResult::new(""));
    assert!(after.trace.iter().all(|step| step.hook != "mine"));
}

#[test]
fn a_built_in_that_the_build_lacks_has_failed() {
    let (project, home) = (tempdir().unwrap(), tempdir().unwrap());
    write(home.path(), ".hookgate/hooks.json", r#"{"builtins": {"destructive": true}}"#);
    let session = Session::builder(&project).home(&home).build().unwrap();

    let ruling = session.pre_tool_use(&ToolCall::shell("ls")).ruling;
    let names_feature = ruling.reason().map(|reason| reason.contains("`builtins` feature"));
    assert_eq!(names_feature, (!cfg!(feature = "builtins")).then_some(true), "{ruling:?}");
}

#[test]
fn the_organisations_folder_can_be_another() {
    let [project, home, policy] = [(); 3].map(|()| tempdir().unwrap());
    write(policy.path(), "hooks.json", r#"{"permissions": {"deny": ["Bash(make *)"]}}"#);
    let session = Session::builder(&project).home(&home).organisation(&policy).build().unwrap();
    assert!(session.pre_tool_use(&ToolCall::shell("make all")).ruling.is_block());
    assert_eq!(session.plan().hooks[0].scope, Scope::Organisation);
}
