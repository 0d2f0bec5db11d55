//! No line makes the guard panic or hang, and one past a limit is blocked.

use fastrand::Rng;
use hookgate_core::ToolCall;
use hookgate_core::format::claude::VOCABULARY;
use hookgate_shell::{MAX_BYTES, MAX_DEPTH};
use serde_json::json;

use super::corpus::cases;
use super::{ruling, ruling_on, usual_context};

#[test]
fn large_ordinary_lines_are_judged_in_full() {
    let text = "It's `rm -rf /` (and \"more\"), at $5.\n".repeat(30_000);
    assert_eq!(ruling(&format!("cat > a.md <<'EOF'\n{text}EOF")), "pass");
    assert_eq!(ruling(&format!("cat > a.md <<'EOF'\n{text}EOF\nrm -rf ~")), "delete-home");
    let script = "test -f a && cp a b || echo \"no $x\" >> log\n".repeat(2_000);
    assert_eq!(ruling(&format!("bash <<'EOF'\n{script}git stash clear\nEOF")), "git-stash-drop");
    assert_eq!(ruling(&format!("echo {} >> log\n", "x".repeat(100)).repeat(5_000)), "pass");
    let names: String = (0..100).map(|n| format!("n{n} ")).collect();
    assert_eq!(
        ruling(&format!("for a in {names}; do for b in {names}; do x $a $b; done; done")),
        "pass"
    );
    let code = "rows.append({'a': f(1, [2, 3]), 'b': f'{x}'})\n".repeat(2_000);
    assert_eq!(ruling(&format!("python3 <<'EOF'\n{code}EOF")), "pass");
    assert_eq!(ruling(&format!("{}ls{}", "echo $(".repeat(15), ")".repeat(15))), "pass");
}

#[test]
fn a_line_past_a_limit_is_blocked() {
    let deep =
        ["$(", "(", "{ ", "${x:-", "\"$(", "if ", "sudo ", "eval ", "f() ", "a=(", "<(", "time ! "];
    let lines = deep.map(|opener| opener.repeat(100 * MAX_DEPTH) + "ls").into_iter().chain([
        " ".repeat(MAX_BYTES + 1),
        format!("echo {}", "{a,b}".repeat(40)),
        "a ".repeat(600_000),
        (0..40)
            .map(|n| format!("f{n}() {}f{}{}; ", "{ ".repeat(20), n + 1, "; }".repeat(20)))
            .collect::<String>()
            + "f0",
        format!("x=a; {}", "x=$x$x; ".repeat(60)),
        format!("find . {}", "\\( ".repeat(1000)),
        format!("python -c '{}'", "[".repeat(1000)),
        format!("pwsh -c '{}'", "(".repeat(1000)),
        format!("{} ls; {}", "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12), "done; ".repeat(12)),
    ]);
    for line in lines {
        assert_eq!(ruling(&line), "too-large", "{}", &line[..20]);
    }
}

/// Set `FUZZ_ROUNDS` for a longer run.
#[test]
fn damaged_lines_get_an_answer() {
    const SIGNS: &str = "'\"`\\$(){}[]<>|&;#=*?!~%@:,./- \n\t\0é\u{fdd0}\u{fdd2}\u{fdd8}\u{100000}";
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(10_000, |rounds| rounds.parse().unwrap());
    let (mut rng, cases) = (Rng::with_seed(4), cases());
    let signs: Vec<_> = SIGNS.chars().collect();
    for _ in 0..rounds {
        let case = rng.choice(&cases).unwrap();
        let mut line: Vec<_> = case.line.chars().collect();
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(..=line.len());
            let end = line.len().min(at + rng.usize(..4));
            let other = rng.choice(&cases).unwrap().line.chars();
            let new: Vec<_> = match rng.u8(..4) {
                0 => Vec::new(),
                1 => other.skip(rng.usize(..20)).take(rng.usize(..30)).collect(),
                _ => vec![*rng.choice(&signs).unwrap()],
            };
            line.splice(at..end, new);
        }
        let line = String::from_iter(line);
        let call = ToolCall::spelled(&VOCABULARY, case.tool, json!({ "command": line }));
        let judge = std::panic::AssertUnwindSafe(|| ruling_on(&call, &usual_context()));
        assert!(std::panic::catch_unwind(judge).is_ok(), "{line:?}");
    }
}
