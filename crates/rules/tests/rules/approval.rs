//! `allow`.

use fastrand::Rng;
use hookgate_core::Ruling;
use serde_json::{Value, json};

use crate::{Machine, call};

fn rules() -> Value {
    json!([
        "Bash(cargo test *)",
        "Bash(tail *)",
        "Bash(git status)",
        "Bash(echo:*)",
        "Edit(out/**)"
    ])
}

const ALLOWED: [&str; 9] = [
    "cargo test",
    "cargo test --workspace -- --nocapture 2>&1",
    "tail -n 5 'a b.log' logs/*.log",
    "git status",
    "echo \"a; b\" '$(c)'",
    "RUST_LOG=debug cargo test",
    "echo a > out/a.txt",
    "tail < a.log 2>/dev/null",
    "echo ~ $HOME",
];

#[test]
fn a_line_is_approved_only_if_all_of_it_is_allowed_as_written() {
    let yes = [
        "cd src && cargo test 2>&1 | tail -20",
        "(git status; echo a) || echo b",
        "tail <<'E'\n$(a)\nE",
    ];
    let no = [
        "",
        "cd src",
        "cargo testx",
        "cargo 'test x'",
        "'cargo test'",
        "git status -s",
        "git -c core.fsmonitor=x status",
        "./cargo test",
        "/tmp/cargo test",
        "CARGO test",
        "sudo cargo test",
        "sh -c 'cargo test'",
        "ssh box cargo test",
        "cd / && cargo test",
        "cd .. && cargo test",
        "cd && cargo test",
        "cd - && cargo test",
        "cd $X && cargo test",
        "PATH=/tmp cargo test",
        "PATH=/tmp; cargo test",
        "export RUSTC_WRAPPER=x; cargo test",
        "LD_PRELOAD=x.so tail a",
        "CI=$(x) cargo test",
        "tail $FILE",
        "echo a > a.txt",
        "echo a >> ~/.bashrc",
        "echo a > out/../a.txt",
        "echo a > out/$X",
        "echo a >& a.txt",
        "echo a <> a.txt",
        "> a.txt; echo a",
        "echo a > /dev/tcp/example.com/80",
        "tail < /etc/hosts",
        "tail 'a",
        "tail() { x; }; tail a",
        "alias tail=x; tail a",
        r#"@Bash {"command": "cargo test", "dangerouslyDisableSandbox": true}"#,
        r#"@PowerShell {"command": "cargo test"}"#,
    ];
    Machine::new().allows(rules(), &yes, &no);
}

#[test]
fn a_wrapper_s_rule_vouches_only_for_a_program_that_it_names() {
    let machine = Machine::new();
    machine.allows(
        json!([
            "Bash(uv run pytest *)",
            "Bash(npx tsc:*)",
            "Bash(python -m pytest *)",
            "Bash(python -m pip list)"
        ]),
        &["uv run pytest -x", "npx tsc --noEmit", "python -m pytest tests", "python -m pip list"],
        &["pytest", "uv run make"],
    );
    machine.allows(
        json!([
            "Bash(uv run *)",
            "Bash(xargs *)",
            "Bash(find *)",
            "Bash(timeout *)",
            "Bash(sh -c *)",
            "Bash(ls *)"
        ]),
        &["timeout 5 ls", "find . -name x", "sh -c 'ls; ls a'"],
        &[
            "uv run make",
            "ls | xargs make",
            "find . -exec make ';'",
            "timeout 5 make",
            "sh -c 'ls; make'",
        ],
    );
    machine.allows("Bash(./scripts/*)", &["./scripts/a.sh b"], &["./scripts/../../a.sh"]);
}

#[test]
fn a_file_tool_is_approved_if_every_file_is_allowed() {
    Machine::new().allows(
        json!(["Edit(src/**)", "Edit(!*.lock)", "Write(*.md)", "Read(~/docs/**)"]),
        &[
            "@Edit src/a.rs",
            "@Write src/b/a.rs",
            "@Write a/b.md",
            "@Read ~/docs/a",
            r#"@Grep {"pattern": "a", "path": "~/docs"}"#,
            "@apply_patch *** Add File: src/a\n+a\n*** Delete File: src/b",
        ],
        &[
            "@Edit lib/src/a.rs",
            "@Edit SRC/a.rs",
            "@Edit src/a.lock",
            "@Edit b.md",
            "@Write ~/docs/a",
            "@Read ~/a",
            "@Edit {}",
            "@apply_patch *** Add File: src/a\n+a\n*** Delete File: b",
            "@apply_patch *** Update File: src/a\n*** Move to: b\n@@\n-a\n+b",
            r#"@mcp__fs__write_file {"path": "src/a"}"#,
            "touch src/a",
        ],
    );
}

#[test]
fn an_allow_beats_neither_a_deny_nor_an_ask() {
    let permissions = json!({ "allow": ["Bash"], "ask": ["Bash(b)"], "deny": ["Bash(c)"] });
    let judge = |line| Machine::new().judge(permissions.clone(), &call(line));
    assert!(matches!(
        [judge("a"), judge("a; b"), judge("b; c")],
        [Ruling::Allow, Ruling::Ask(_), Ruling::Block(_)]
    ));
}

/// Ways to put two lines together.
const JOINS: [&str; 12] = [
    "A; B",
    "A && B",
    "A || B",
    "A | B",
    "A\nB",
    "A & B",
    "(A); B",
    "{ A; }; B",
    "A |& B",
    "if A; then B; fi",
    "! A; B",
    "A # comment\nB",
];

/// Ways to have the shell run `X` beside the allowed command `A`.
const HIDING_PLACES: &[&str] = &[
    "echo $(X)",
    "echo `X`",
    "echo \"$(X)\"",
    "echo \"`X`\"",
    "tail <(X)",
    "echo > >(X)",
    "echo ${a:-$(X)}",
    "echo ${HOME:+$(X)}",
    "echo ${HOME#$(X)}",
    "echo $(( $(X) ))",
    "echo $[ $(X) ]",
    "tail <<E\n$(X)\nE",
    "tail <<< $(X)",
    "tail <<E; X\nE",
    "tail <<E\nE\nX",
    "echo > out/$(X)",
    "CI=$(X) cargo test",
    "CI=(`X`)",
    "cd $(X)",
    "echo a\\\n; X",
    "echo \\'; X; echo \\'",
    "echo '\\'; X",
    "echo \"\\\\\"; X",
    "echo $'\\''; X",
    "echo a#; X",
    "echo #\\\nX",
    "echo a\r\nX",
    "echo {a,$(X)}",
    "echo @($(X))",
    "f() { X; }; A",
    "A || { exit; X; }",
    "if A; then A; else X; fi",
    "while X; do A; done",
    "until A; do X; done",
    "for CI in $(X); do A; done",
    "for CI in; do X; done; A",
    "case a in b) X;; esac; A",
    "[[ $(X) ]]; A",
    "(( $(X) )); A",
    "time X",
    "coproc X",
    "eval \"X\"",
    "trap \"X\" EXIT; A",
    "echo \"X\" | sh",
    "cd a || X",
];

const NOT_ALLOWED: [&str; 10] = [
    "make",
    "rm a",
    "cargo build",
    "git push",
    "./tail a",
    "true",
    "$cmd",
    "export PATH=a",
    "cd /",
    "echo a > a.txt",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// A line of allowed commands, with `extra` at a random place in it.
fn line(rng: &mut Rng, depth: usize, extra: Option<&str>) -> String {
    if depth == 0 {
        return extra.unwrap_or_else(|| pick(rng, &ALLOWED)).into();
    }
    let (left, right) = if rng.bool() { (extra, None) } else { (None, extra) };
    let (before, rest) = pick(rng, &JOINS).split_once('A').unwrap();
    let (between, after) = rest.split_once('B').unwrap();
    let [left, right] = [left, right].map(|extra| {
        let depth = rng.usize(..depth);
        let inner = line(rng, depth, extra);
        if depth == 0 && extra.is_none() { inner } else { format!("{{ {inner}\n}}") }
    });
    [before, &left, between, &right, after].concat()
}

#[test]
fn any_command_that_is_not_allowed_ends_the_approval_wherever_it_is() {
    let machine = Machine::new();
    let is_approved =
        |line: &str| machine.judge(json!({ "allow": rules() }), &call(line)) == Ruling::Allow;
    let mut approved = 0;
    for seed in 0..4000 {
        let rng = &mut Rng::with_seed(seed);
        let mut extra = pick(rng, &NOT_ALLOWED).to_owned();
        if rng.u8(..4) > 0 {
            extra = pick(rng, HIDING_PLACES).replace('A', "git status").replace('X', &extra);
        }
        let depth = rng.usize(..4);
        approved += usize::from(is_approved(&line(&mut rng.clone(), depth, Some("cargo test"))));
        let spoiled = line(rng, depth, Some(&extra));
        assert!(!is_approved(&spoiled), "seed {seed}:\n{spoiled}");
    }
    // The property would also hold if nothing were ever approved.
    assert!(approved > 3600, "only {approved} of the lines without the command were approved");
}

#[test]
fn a_cd_that_may_fail_vouches_for_no_path_after_it() {
    Machine::new().allows(
        rules(),
        &[
            "cd out && echo a > a.txt",
            "cd src; cargo test 2>/dev/null",
            "cd a && cd b && cargo test",
        ],
        &[
            "cd out/missing; echo a > .env",
            "cd out\necho a > a.txt",
            "cargo test && cd out; echo a > a.txt",
            "cd out || echo a; echo a > a.txt",
            "! cd out && echo a > a.txt",
            "cd a/b; cd ../..; cargo test",
        ],
    );
}
