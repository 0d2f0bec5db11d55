use crate::{check, environment};

fn executed(line: &str) -> Vec<String> {
    let executed = hookgate_shell::executed(line, &environment()).unwrap();
    let files = executed.files.iter().map(|f| format!("{} as {}", f.path.display(), f.spelling));
    files.chain(executed.indirect.iter().map(|command| format!("({command})"))).collect()
}

#[test]
fn finds_the_script_that_is_run() {
    let lines = [
        "python3 -u -W ignore x.py data.py",
        "uv run --with a x.py",
        "uv run python x.py",
        "poetry run python3.12 x.py",
        "python < x.py",
        "cat x.py | python -",
        "python -c \"$(cat x.py)\"",
        "sh < x.py",
        "cat x.py | sh",
        "eval \"$(cat x.py)\"",
        ". x.py",
        "bash -euo pipefail x.py",
        "npx -y tsx@4 x.py",
        "bun run x.py",
        "deno run -A x.py",
        "go run x.py",
        "ruby -I lib x.py",
        "awk -f x.py data",
        "jq -r -f x.py",
        "java -jar x.py",
        "timeout 5 sh -c 'perl x.py'",
    ];
    check(&lines.map(|line| (line, "/p/x.py as x.py")), executed);
}

#[test]
fn keeps_the_spelling_and_resolves_the_folder() {
    check(
        &[
            (r#""$CLAUDE_PROJECT_DIR"/a.sh"#, r#"/p/a.sh as "$CLAUDE_PROJECT_DIR"/a.sh"#),
            ("sh ${CLAUDE_PROJECT_DIR:-.}/a", "/p/a as ${CLAUDE_PROJECT_DIR:-.}/a"),
            ("sh $(pwd)/a $PWD/b", "/p/a as $(pwd)/a"),
            (
                "cd d; $(git rev-parse --show-toplevel)/a",
                "/p/a as $(git rev-parse --show-toplevel)/a",
            ),
            ("node --import ./a.mjs x.js", "/p/a.mjs as ./a.mjs; /p/x.js as x.js"),
            ("python -m a.b", "/p/a/b.py as ; /p/a/b/__main__.py as "),
            ("cat x.sh; echo ./y.sh", ""),
        ],
        executed,
    );
}

#[test]
fn names_code_that_cannot_be_pinned() {
    check(
        &[
            ("npm run lint && make", "(npm run lint); (make)"),
            ("uv run pytest", "(pytest)"),
            ("cargo run -q", "(cargo run -q)"),
            ("sh $X/a.sh", "(sh $X/a.sh)"),
        ],
        executed,
    );
}
