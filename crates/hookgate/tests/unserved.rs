//! A program that cannot run modules: this one, whose `main` is the test harness's and does not call
//! `serve_modules_if_asked`. Built without the feature `modules`, it lacks the engine too.

use std::fs;

use hookgate::{Session, ToolCall};

#[test]
fn a_module_has_failed_and_the_program_is_never_started_again() {
    let (project, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let hooks = home.path().join(".hookgate/hooks/pre");
    fs::create_dir_all(&hooks).unwrap();
    fs::write(hooks.join("bash.ts"), "export default () => {};").unwrap();
    let session = Session::builder(&project).home(&home).build().unwrap();

    let ruling = session.pre_tool_use(&ToolCall::shell("ls")).ruling;
    let cure = if cfg!(feature = "modules") { "serve_modules_if_asked" } else { "Cargo feature" };
    assert!(ruling.is_block() && ruling.reason().unwrap().contains(cure), "{ruling:?}");
    assert!(!session.pre_tool_use(&ToolCall::read("a.txt")).ruling.is_block());
    assert!(!home.path().join(".hookgate/run").exists());
}
