//! `hookgate trust` at a terminal.

use insta::assert_snapshot;
use serde_json::json;

use crate::assert_says;
use crate::support::{Ran, Sandbox};
use crate::trust::guarded;

fn answer(sandbox: &Sandbox, typed: &'static str) -> Ran {
    sandbox.at_terminal(&mut sandbox.command(&["trust"]), || typed)
}

#[test]
fn the_review_shows_everything_and_then_what_changed() {
    let sandbox = Sandbox::new();
    let guard = json!({"command": "python3 .ai4j/guard.py", "match": "bash", "timeout": 5});
    sandbox.ai4j(json!({"preToolUse": [guard], "stop": [{"command": "npm run lint"}]}));
    sandbox.write(".ai4j/guard.py", "import sys\nsys.exit(0)\n");
    assert_snapshot!(answer(&sandbox, "y\n"), @r"
    exit: 0
    --- stdout
    Hooks of [ROOT]/project

    .ai4j/workspace.json
      preToolUse [bash] (timeout 5 s): python3 .ai4j/guard.py
      stop: npm run lint
        ! `npm run lint` runs project code that is not pinned

    .ai4j/guard.py
         1 | import sys
         2 | sys.exit(0)

    Approve these hooks? They run with all your rights. [y/N] Trusted: [ROOT]/project
    ");

    sandbox.ai4j(json!({"preToolUse": [guard], "sesionEnd": [], "stop": [{"command": "true"}]}));
    sandbox.write(".ai4j/guard.py", "import sys\nsys.exit(2)\n").write(".ai4j/new.py", "pass\n");
    assert_snapshot!(answer(&sandbox, "n\n"), @r"
    exit: 1
    --- stdout
    Hooks of [ROOT]/project, against the approved version

    .ai4j/workspace.json
      preToolUse [bash] (timeout 5 s): python3 .ai4j/guard.py
    - stop: npm run lint
    + stop: true

    .ai4j/guard.py (changed)
         1 | import sys
    -    2 | sys.exit(0)
    +    2 | sys.exit(2)

    .ai4j/new.py (new)
         1 | pass

    warning: [ROOT]/project/.ai4j/workspace.json: `sesionEnd` is no event that hookgate runs hooks for; did you mean `sessionEnd`?

    Approve these hooks? They run with all your rights. [y/N] Not approved: [ROOT]/project
    ");
}

#[test]
fn only_y_or_yes_from_a_terminal_approves() {
    for (typed, approves) in
        [("y\n", true), (" YES \n", true), ("\n", false), ("yep\n", false), ("\x04", false)]
    {
        let sandbox = guarded();
        assert_eq!(answer(&sandbox, typed).code, Some((!approves).into()), "{typed:?}");
        assert_eq!(sandbox.shell("ls").blocked().is_some(), approves, "{typed:?}");
    }
    let sandbox = guarded();
    assert_says!(
        sandbox.feed(&mut sandbox.command(&["trust"]), "y\n").stdout,
        "no terminal",
        "--dir"
    );
    let reply = sandbox.shell("ls");
    assert_eq!(reply.blocked(), None);
    assert_says!(reply.notice(), "not approved");
}

#[test]
fn after_a_no_there_is_quiet_until_the_content_changes() {
    let sandbox = guarded();
    answer(&sandbox, "n\n");
    assert_eq!(sandbox.shell("ls").success().stdout, "");
    sandbox.write(".ai4j/guard.sh", "true");
    assert_says!(sandbox.shell("ls").notice(), "not approved");
}

#[test]
fn what_is_approved_is_what_was_shown() {
    let sandbox = guarded();
    let swap_then_agree = || (sandbox.write(".ai4j/guard.sh", "touch ran"), "y\n").1;
    sandbox.at_terminal(&mut sandbox.command(&["trust"]), swap_then_agree).success();
    assert_eq!(sandbox.shell("ls").blocked().as_deref(), Some("v1"));
    assert!(!sandbox.exists("ran"));
}

#[test]
fn nothing_is_hidden_and_nothing_reaches_the_terminal() {
    let pieces = [
        "\x1b]0;",
        "\x07",
        "\x1b[2K",
        "\x1b[?25l",
        "\r",
        "\x08",
        "\u{9b}",
        "\u{202e}",
        "\u{2066}",
        "\u{200b}",
        "\n",
        "\x7f",
        "\u{2028}",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..20 {
        let mut hostile =
            || (0..6).map(|_| format!("{}seen", rng.choice(pieces).unwrap())).collect::<String>();
        let sandbox = Sandbox::named("home", &hostile().replace(['\n', '\r'], ""));
        let entry = json!({"command": format!("sh .ai4j/a.sh # {}", hostile()), "match": hostile(), hostile(): 1});
        sandbox.ai4j(json!({"preToolUse": [entry]}));
        sandbox.write(".ai4j/a.sh", [hostile().as_bytes(), b"\0\xffseen"].concat());
        sandbox.write(&format!(".ai4j/{}.sh", hostile()), "");

        let shown = sandbox.feed(sandbox.command(&["trust"]).env("NO_COLOR", "1"), "").stdout;
        assert!(shown.chars().all(|c| c == '\n' || (' '..='~').contains(&c)), "{shown:?}");
        assert!(shown.matches("seen").count() >= 37, "{shown}");
        assert!(!shown.lines().any(|line| line.starts_with("seen")), "{shown}");
    }
}

#[test]
fn the_types_that_init_writes_are_shown_only_if_they_were_changed() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init"]).success();
    sandbox.write(".hookgate/guard.sh", "true\n").write(
        ".hookgate/hooks.json",
        json!({"hooks": {"Stop": [{"hooks": [{"command": "sh .hookgate/guard.sh"}]}]}}).to_string(),
    );
    let review = answer(&sandbox, "n\n").stdout;
    assert!(review.contains("hookgate's own types") && !review.contains("interface HookAPI"));

    let types = ".hookgate/hookgate.d.ts";
    sandbox.write(types, sandbox.read(types) + "steal();\n");
    assert_says!(answer(&sandbox, "n\n").stdout, "interface HookAPI", "steal();");
}
