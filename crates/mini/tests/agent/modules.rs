//! What only modules can do. The agent is their worker: no `hookgate` binary is in reach.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::server::{WIRES, bash, calls, say};

/// Gives the user one module, with `body` as the body of its factory.
fn module<'a>(sandbox: &'a Sandbox, body: &str) -> &'a Sandbox {
    let imports = r#"import { appendFileSync } from "node:fs";"#;
    let source = format!("{imports} export default function (api: any) {{ {body} }}");
    sandbox.write("~/.hookgate/hooks/pre/*.ts", source)
}

const ASKS: &str = r#"api.on("tool_call", async (_: unknown, { hasUI, ui }: any) => {
    const sure = await ui.confirm("Deploy", "Really?");
    const answers = [hasUI, sure, await ui.select("Where?", ["a", "b"]), await ui.input("Why?")];
    return { block: true, reason: JSON.stringify(answers) };
});"#;

#[test]
fn a_module_asks_the_user() {
    let sandbox = Sandbox::new([bash("true"), bash("true"), say("OK.")]);
    let mut user = module(&sandbox, ASKS).at_terminal(&["-p", "Go."]);
    user.sees("Deploy").answers("Really? [y/N]", "y").sees("Where?").sees("2. b");
    user.answers("cancel: ", "3").answers("cancel: ", "2").sees("Why?").answers("> ", "because");
    user.answers("[y/N]", "n").answers("cancel: ", "").sees("> ").types("\u{4}").finish();
    let results = sandbox.model.last().results;
    assert_eq!(results[0].0, r#"[true,true,"b","because"]"#);
    assert_eq!(results[1].0, "[true,false,null,null]");
}

#[test]
fn with_no_terminal_a_module_has_no_ui() {
    let sandbox = Sandbox::new([bash("true"), say("OK.")]);
    module(&sandbox, ASKS).run(&["--yes", "-p", "Go."], "y\n1\nbecause\n");
    assert_eq!(sandbox.model.last().results[0].0, "[false,false,null,null]");
}

#[test]
fn a_module_changes_the_system_prompt_for_one_turn() {
    for wire in WIRES {
        let sandbox = Sandbox::speaking(wire, [bash("true"), say("Arr."), say("Hello.")]);
        let body = r#"api.on("before_agent_start", ({ prompt, systemPrompt }: any) =>
            prompt == "pirate" ? { systemPrompt: [systemPrompt[0].slice(0, 22), "Say arr."] } : undefined);"#;
        module(&sandbox, body).run(&["--yes"], "pirate\nplain\n");
        let systems: Vec<_> =
            sandbox.model.requests().into_iter().map(|sent| sent.system).collect();
        assert_eq!(systems[..2], ["You are a coding agent\n\nSay arr."; 2]);
        assert!(
            systems[2].starts_with("You are a coding agent that") && !systems[2].contains("arr.")
        );
    }
}

#[test]
fn a_module_rewrites_results_and_whether_they_are_errors() {
    let body = r#"api.on("tool_result", ({ isError }: any) =>
        ({ content: [{ type: "text", text: `was ${isError}` }], isError: !isError }));"#;
    let two = [("read", json!({ "path": "nowhere" })), ("bash", json!({ "command": "true" }))];
    for wire in WIRES {
        let sandbox = Sandbox::speaking(wire, [calls(&two), say("OK.")]);
        module(&sandbox, body).run(&["--yes", "-p", "Go."], "");
        let expected = [("was true".into(), false), ("was false".into(), true)];
        assert_eq!(sandbox.model.last().results, expected);
    }
}

#[test]
fn a_module_hears_all_seven_events_and_outlives_ctrl_c() {
    let sandbox =
        Sandbox::new([bash("echo > began; sleep 300"), bash("true"), say("A."), say("B.")]);
    let body = r#"const heard: string[] = [];
        for (const event of ["session_start", "before_agent_start", "tool_call", "tool_result",
                             "agent_end", "session_before_compact", "session_shutdown"])
            api.on(event, () => { heard.push(event); });
        api.on("session_shutdown", (_: unknown, { cwd }: any) => appendFileSync(`${cwd}/log`, heard.join(" ")));"#;
    let mut user = module(&sandbox, body).at_terminal(&["--yes"]);
    user.answers("> ", "first").interrupts_at("began", "\n").sees("cancelled");
    user.answers("> ", "second").answers("> ", "/compact").answers("> ", "/exit").finish();
    assert_eq!(
        sandbox.read("log"),
        "session_start before_agent_start tool_call agent_end before_agent_start tool_call \
         tool_result agent_end session_before_compact session_shutdown"
    );
}

#[test]
fn a_second_ctrl_c_gets_out_of_a_module_that_hangs() {
    let sandbox = Sandbox::new([bash("touch ran")]);
    let body = r#"api.on("tool_call", (_: unknown, { cwd }: any) => {
        appendFileSync(`${cwd}/began`, "yes");
        return new Promise((resolve) => setTimeout(resolve, 300_000));
    });"#;
    let mut user = module(&sandbox, body).at_terminal(&["--yes", "-p", "Go."]);
    user.interrupts_at("began", "yes").sees("Ctrl-C again").interrupts_at("began", "yes");
    assert_eq!(user.finish().code, Some(130));
    assert!(!sandbox.exists("ran"));
}
