//! `protect.paths`.

use hookgate_core::ToolCall;
use hookgate_core::format::claude::VOCABULARY;
use serde_json::json;

use super::link;
use crate::machine::{Machine, edit};

const PRIVATE: &str = "is private";

fn project() -> Machine {
    let paths = json!({"protect": {"paths": [".env*", "!.env.example", "secrets/**", "*.pem"]}});
    let machine = Machine::new(json!({"destructive": false})).with_workspace(paths);
    machine.write(".env", "API_KEY=1\n").write(".env.example", "").write("secrets/db/a.txt", "x");
    machine.write("src/main.rs", "").write("deploy/tls.pem", "x");
    link(&machine, "innocent", ".env");
    machine
}

#[test]
fn patterns_are_read_as_in_a_gitignore() {
    for (pattern, private, other) in [
        (".env", "a/b/.ENV", ".env.example"),
        ("/.env", ".env", "a/.env"),
        ("keys/", "a/keys/b", "a/keys"),
        ("keys", "a/keys/b/c", "a/monkeys"),
        ("project", "a/project/b", "a/b"),
        ("a/*.txt", "a/.b.txt", "a/b/c.txt"),
        ("a/**/z", "a/z", "b/a/z"),
        ("**/a/z", "b/a/z", "b/z"),
        ("id_[^d]?a", "id_rsa", "id_dsa"),
        ("a**b", "axb", "a/b"),
        ("\\!a\\*", "!a*", "!ab"),
        ("a[", "a[", "a"),
        ("~/.ssh", "~/.ssh/id", ".ssh/id"),
    ] {
        let settings = json!({"protect": {"paths": [pattern]}});
        for machine in
            [Machine::new(settings.clone()), Machine::new(json!({})).with_workspace(settings)]
        {
            assert!(machine.blocked(&ToolCall::read(private)).is_some(), "{pattern}");
            assert_eq!(machine.blocked(&ToolCall::read(other)), None, "{pattern}");
        }
    }
    let bad = Machine::new(json!({"protect": {"paths": ["a["]}}));
    assert!(hookgate_builtins::faults(&bad.setup.user)[0].starts_with("`a[` in"));
}

#[test]
fn a_workspace_adds_to_the_users_list_within_its_own_folder() {
    let machine = Machine::new(json!({"protect": {"paths": [".env", "/etc/shadow"]}}))
        .with_workspace(json!({"protect": {"paths": ["!.env", "*.pem"]}}));
    machine.assert_lines(
        PRIVATE,
        "cat .env\ncat ../.env\ncat /etc/shadow\ncat a.pem",
        "cat ../a.pem",
    );
}

#[test]
fn the_shell_neither_reads_nor_writes_them() {
    let blocked = r#"
        cat .env
        head -1 < src/../.env
        cat innocent
        source .env && env
        echo A=1 >> .env.local
        cat .e*
        cat */*.p?m
        cat "$dir/.env"
        cp .env /tmp
        rm -r secrets
        mv deploy public
        tar czf /tmp/a.tgz .
        find . -type f -exec cat {} +
        node --env-file=.env app.js
        python3 show.py secrets/db/a.txt
        git show HEAD:.env
        git --no-pager grep API_KEY -- .env
        git -C secrets grep . -- db/a.txt
        git grep --no-index API_KEY
        grep . .env
        grep -r nothing secrets
        grep -rn api_key .
        grep -r 'TODO\|API_.*='
        grep -rv TODO .
        rg --hidden 'KEY=\d'
    "#;
    let passed = r#"
        cat .env.example src/*.rs
        ls -la .env secrets; sudo ls .env; test -f .env; git status; git check-ignore .env
        echo .env >> .gitignore; cat .gitignore | grep .env; git commit -m 'Ignore .env'
        rm innocent; rm -r src; cp -r src/. .
        grep -rn TODO .; grep -r API_KEY src; rg 'fn main\('
        for d in */; do git -C $d pull; done; find . -name .git -execdir git pull \;
        rg API_KEY; rg --files; git grep API_KEY; git --no-pager grep API_KEY
        grep -r --include='*.rs' API_KEY .; grep -r --exclude='.env*' API_KEY .
    "#;
    project().assert_lines(PRIVATE, blocked, passed);
}

#[test]
fn nor_do_the_other_tools() {
    let machine = project();
    let grep = |input| ToolCall::spelled(&VOCABULARY, "Grep", input);
    for call in [
        ToolCall::read("innocent"),
        ToolCall::write("secrets/new.txt", ""),
        edit(".env", "1", "2"),
        grep(json!({"pattern": "nothing", "path": "secrets"})),
        grep(json!({"pattern": "API_\\w+"})),
        grep(json!({"pattern": "(a*)*b"})),
        grep(json!({"pattern": "x", "glob": "*.{rs,pem}"})),
        ToolCall::new("search", json!({"pattern": "a", "paths": ["src", ".env"]})),
        ToolCall::new("mcp__fs__read_file", json!({"path": ".env"})),
    ] {
        assert!(machine.blocked(&call).is_some_and(|it| it.contains(PRIVATE)), "{call:?}");
    }
    for call in [
        ToolCall::read(".env.example"),
        ToolCall::write("README.md", "Put your key in .env"),
        grep(json!({"pattern": "TODO"})),
        grep(json!({"pattern": "API_KEY", "glob": "*.{rs,ts}"})),
        ToolCall::spelled(&VOCABULARY, "Glob", json!({"pattern": "**/*"})),
    ] {
        assert_eq!(machine.blocked(&call), None, "{call:?}");
    }
}

#[test]
fn a_tool_that_reads_by_globs_is_judged_by_what_they_match() {
    let machine = project();
    let is_blocked = |input| machine.blocked(&ToolCall::new("read_many_files", input)).is_some();
    for glob in [".env", "**/*", "secrets/", "deploy", "**/*.pem"] {
        assert!(is_blocked(json!({"include": ["src/*.rs", glob]})), "{glob}");
    }
    assert!(!is_blocked(json!({"include": ["**/*.rs", ".env.example"]})));
    assert!(!is_blocked(json!({"include": ["deploy/**"], "exclude": ["*.pem"]})));
}
