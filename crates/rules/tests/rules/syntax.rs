//! Rules that do not work as written.

use hookgate_core::Ruling;
use hookgate_rules::Permissions;
use serde_json::json;

use crate::{Machine, call};

fn faults(source: &str) -> Vec<String> {
    serde_json::from_str::<Permissions>(source).unwrap().check(source)
}

#[test]
fn a_broken_deny_or_ask_blocks_all_that_it_could_be_about() {
    let machine = Machine::new();
    for (rule, problem, blocked, passed) in [
        ("Bash(git push", "end with `)`", "ls", Some("@Read a")),
        ("Bash(git push) *", "end with `)`", "ls", Some("@Read a")),
        ("Bash()", "empty", "ls", Some("@Read a")),
        ("Bash(:*)", "no command", "ls", Some("@Read a")),
        ("bash(ls)", "did you mean `Bash`", "ls", Some("@Read a")),
        ("Bsah(ls)", "did you mean `Bash`", "ls", Some("@Read a")),
        ("Shell(ls)", "did you mean `Bash`", "ls", Some("@Read a")),
        ("Read(.env:*)", "only for commands", "cat a", Some("ls")),
        ("Edit([a)", "unclosed", "@Write b", Some("@Read a")),
        ("WebFetch(https://example.com)", "domain:", "@WebFetch https://a.test", Some("ls")),
        ("mcp__gh__merge(main)", "argument:value", "@mcp__gh__merge {}", Some("ls")),
        ("git push", "tool's name", "@Read a", None),
    ] {
        for list in ["deny", "ask"] {
            let source = format!("{{\n\"{list}\": [\n\"Bash(x)\",\n{rule:?}]}}");
            machine.write(".hookgate/hooks.json", &source);
            let says = |text: &str| ["line 4: ", rule, problem].iter().all(|it| text.contains(it));
            assert!(
                matches!(&faults(&source)[..], [fault] if says(fault)),
                "{:?}",
                faults(&source)
            );

            let judge = |text| machine.judge(source.parse().unwrap(), &call(text));
            assert!(matches!(judge(blocked), Ruling::Block(reason) if says(&reason)), "{rule}");
            assert!(passed.is_none_or(|text| judge(text) == Ruling::Pass), "{rule}");
        }
        machine.allows(rule, &[], &[blocked]);
    }
}

#[test]
fn a_misspelled_key_is_named_and_errs_on_the_safe_side() {
    let rule = json!({ "rule": "Bash(make *)", "brnach": "main" });
    Machine::new().denies(rule.clone(), &["make"], &[]);
    Machine::new().allows(rule.clone(), &[], &["make"]);
    assert_eq!(
        faults(&json!({ "denny": [], "allow": [rule], "defaultMode": "plan" }).to_string()),
        [
            "line 1: in `permissions`, the key `denny` is ignored; did you mean `deny`?",
            "line 1: the allow rule `Bash(make *)` allows nothing with the key `brnach`; did you mean `branch`?",
        ]
    );
}

#[test]
fn what_claude_code_accepts_has_no_fault() {
    let rules = "Bash(echo (a)) | Bash(a:* b) | Bash(*) | BashOutput | KillShell | Read(!x) | LS(x) | \
        Glob | Grep(**) | NotebookEdit | NotebookRead | TodoWrite | TodoRead | Task | TaskCreate | \
        TaskStop | LSP | Agent(Explore) | Skill(a:b) | SlashCommand(/a:*) | WebSearch | ToolSearch | \
        ExitPlanMode | AskUserQuestion | CronCreate | Monitor | Sleep | Artifact | Workflow | \
        SendMessage | mcp__a | mcp__a-b__c.d | mcp__a__b(x:y) | mcp__* | Read(app/[id]/page.tsx)";
    let rules: Vec<_> = rules.split(" | ").collect();
    assert_eq!(faults(&json!({ "deny": rules }).to_string()), [""; 0]);
}

#[test]
fn a_no_break_space_from_a_web_page_is_named_and_lets_nothing_through() {
    let permissions = json!({ "deny": ["Bash(pip\u{a0}install *)"] });
    let ruling = Machine::new().judge(permissions, &call("pip install x"));
    assert!(matches!(&ruling, Ruling::Block(why) if why.contains("no-break space")), "{ruling:?}");
}
