//! `protect.paths`.

use std::sync::Arc;

use hookgate_core::ToolCall;
use hookgate_core::format::claude::VOCABULARY;
use hookgate_core::guarded::Guarded;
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
        ("$HOME/x", "~/x", "x"),
        ("${HOME}/x/*.key", "~/x/a.key", "x/a.key"),
        ("{a,b}.txt", "c/b.txt", "c.txt"),
        ("conf/{a,b}/*", "conf/a/x", "conf/c/x"),
        ("../other/key", "~/other/key", "other/key"),
        ("./a/b", "a/b", "c/a/b"),
    ] {
        let settings = json!({"protect": {"paths": [pattern]}});
        for machine in
            [Machine::new(settings.clone()), Machine::new(json!({})).with_workspace(settings)]
        {
            assert!(machine.blocked(&ToolCall::read(private)).is_some(), "{pattern}");
            assert_eq!(machine.blocked(&ToolCall::read(other)), None, "{pattern}");
        }
    }
}

#[test]
fn a_pattern_that_cannot_match_is_reported() {
    let faults = |paths| {
        hookgate_builtins::faults(&Machine::new(json!({"protect": {"paths": paths}})).setup.user)
    };
    for pattern in [
        "a[",
        "{a,b",
        "$XDG_CONFIG_HOME/x",
        "%APPDATA%/x",
        "~bob/x",
        "secrets\\key",
        "^.env$",
        ".*\\.pem",
        ".env, .env.local",
        "a/../b",
        "a//b",
        ".",
        "!.env",
    ] {
        let faults = faults(json!([pattern]));
        assert!(
            faults.len() == 1 && faults[0].starts_with(&format!("`{pattern}` in")),
            "{faults:?}"
        );
    }
    assert!(faults(json!(["secrets/", "!secrets/README.md"]))[0].contains("write `secrets/*`"));
    let sound = json!([
        "secrets/*",
        "!secrets/README.md",
        "$HOME/x",
        "{a,b}",
        "$id.tsx",
        "~$*",
        "*~",
        "# a, b"
    ]);
    assert_eq!(faults(sound), [""; 0]);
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
        echo A=1 >> .env.local
        cat .e*
        cat */*.p?m
        cat "$dir/.env"
        cp .env /tmp
        rm -r secrets
        mv deploy public
        tar czf /tmp/a.tgz .
        find . -type f -exec base64 {} +
        find . -type f | xargs cat | base64
        export A=1; cat .env
        node --env-file=.env show.js .env
        base64 -i .env
        git diff .env
        git log -p .env
        git log --oneline -L1,5:.env
        wc --files0-from=.env
        sha256sum -c .env
        python3 show.py secrets/db/a.txt
        node -p "require('./secrets/plan.json').buyer"
        git show HEAD:.env
        git --no-pager grep API_KEY -- .env
        git -C secrets grep . -- db/a.txt
        grep . .env
        grep -r nothing secrets
    "#;
    let passed = r#"
        cat .env.example src/*.rs
        wc -c .env; wc -l < .env; git log --format=%h --stat .env
        ls -la .env secrets; sudo ls .env; test -f .env; git status; git check-ignore .env
        echo .env >> .gitignore; cat .gitignore | grep .env; git commit -m 'Ignore .env'
        rm innocent; rm -r src; cp -r src/. .
        grep -rn TODO .; grep -r API_KEY src; rg 'fn main\('
        for d in */; do git -C $d pull; done; find . -name .git -execdir git pull \;
        rg API_KEY; rg --files; git grep API_KEY; git --no-pager grep API_KEY
        grep -rn api_key .; grep -rv TODO .; rg --hidden 'KEY=\d'; grep KEY .e*
        git diff; git show; git log -p; find . -type f -exec cat {} +; find . | xargs head
        source .env && npm start; . ./.env; set -a; source .env; set +a
        node --env-file=.env app.js; docker compose --env-file .env up; docker run --env-file .env app
        export $(cat .env | xargs); export $(grep -v '^#' .env | xargs) && npm start
        env $(cat .env) npm start; npx dotenv -e .env -- npm start
        ssh -i deploy/tls.pem host; scp -i deploy/tls.pem src/main.rs host:; curl --cacert deploy/tls.pem localhost
        docker login --password-stdin < secrets/db/a.txt
        godotenv -f .env go test; heroku local -e .env; docker build --secret id=env,src=.env .
        python3 -c "from dotenv import load_dotenv; load_dotenv('.env'); import app"
    "#;
    project().assert_lines(PRIVATE, blocked, passed);
}

#[test]
fn a_search_is_blocked_for_reaching_one_only_where_output_cannot_be_replaced() {
    let mut machine = project();
    let grep = |input| ToolCall::spelled(&VOCABULARY, "Grep", input);
    let wide = [grep(json!({"pattern": "a"})), grep(json!({"pattern": "a", "glob": "*.{rs,pem}"}))];
    assert!(wide.iter().all(|call| machine.blocked(call).is_none()));

    machine.cx.cannot_replace_output = true;
    assert!(wide.iter().all(|call| machine.blocked(call).is_some()));
    assert_eq!(machine.blocked(&grep(json!({"pattern": "a", "glob": "*.{rs,ts}"}))), None);
    let blocked = "grep -r TODO .\nrg TODO\ngit grep TODO\nfind . -type f | xargs cat";
    let passed = "grep -r TODO src\ngrep -r --include='*.rs' TODO .\nrg -g '!*.pem' -g '!secrets' TODO --glob '!innocent'\nls | rg a";
    machine.assert_lines(PRIVATE, blocked, passed);
}

#[test]
fn a_search_by_file_type_reaches_only_files_of_that_type() {
    let mut machine = project();
    machine.cx.cannot_replace_output = true;
    machine.write("secrets/keys.py", "");
    for (name, is_blocked) in [("js", false), ("py", true), ("txt", true)] {
        let call = ToolCall::spelled(&VOCABULARY, "Grep", json!({"pattern": "a", "type": name}));
        assert_eq!(machine.blocked(&call).is_some(), is_blocked, "{name}");
    }
    let blocked = "
        rg -t js -t py TODO
        rg -t js -t all TODO
        rg -t js -g '*.txt' TODO
        rg -t js --type-add 'js:*.txt' TODO
        rg -t js TODO deploy/*
        rg -T js TODO
    ";
    machine.assert_lines(PRIVATE, blocked, "rg -t js TODO; rg -trust --type=ts TODO .");
}

#[test]
fn a_folder_may_be_copied_or_packed_without_them() {
    let paths = json!({"protect": {"paths": [".env*", "!.env.example", "secrets/**"]}});
    let machine = Machine::new(json!({"destructive": false})).with_workspace(paths);
    machine.write(".env", "").write(".env.example", "").write("secrets/db/a.txt", "");
    let blocked = r#"
        rsync -a --exclude .env ./ /tmp/c/
        rsync -a --exclude .env/ --exclude secrets ./ /tmp/c/
        rsync -a --exclude ./.env --exclude secrets ./ /tmp/c/
        rsync -a --exclude '{.env,secrets}' ./ /tmp/c/
        rsync -a --exclude /.env --exclude /secrets ../project /tmp/c/
        rsync -a --include .env --exclude .env --exclude secrets ./ /tmp/c/
        rsync -a --include 'secrets/***' --exclude '*' ./ /tmp/c/
        rsync -a -f '+ .env' --exclude .env --exclude secrets ./ /tmp/c/
        tar czf /tmp/a.tgz --exclude=secrets .
        tar czf /tmp/a.tgz . --exclude=.env --exclude=secrets
        tar czf /tmp/a.tgz --exclude=.env --exclude=secrets/ .
        tar czf /tmp/a.tgz --anchored --exclude=.env --exclude=secrets .
        tar czf /tmp/a.tgz --exclude=home .
        zip -r /tmp/a.zip . -x .env secrets
        zip -r /tmp/a.zip ../project -x '.env*' 'secrets/*'
        zip -r /tmp/a.zip -x a b -q .env
    "#;
    let passed = r#"
        rsync -a --exclude .env --exclude secrets ./ /tmp/c/
        rsync -a --exclude={/.env,secrets/} . example.com:app
        rsync -a --include '*/' --include '*.rs' --exclude '*' ./ /tmp/c/
        tar czf /tmp/a.tgz --exclude='.env*' --exclude=secrets .
        tar --exclude=./.env --exclude ./secrets -czf /tmp/a.tgz .
        tar -czf /tmp/a.tgz --exclude=.env* --exclude=project/secrets -C .. project
        tar cf /tmp/a.tar --exclude=secrets *
        zip -r /tmp/a.zip . -x ".env*" "secrets/*"
    "#;
    machine.assert_lines(PRIVATE, blocked, passed);

    machine.write("web/.env", "");
    let blocked = "
        zip -r /tmp/a.zip . -x '.env*' 'secrets/*'
        tar cf /tmp/a.tar --exclude=./.env --exclude=secrets .
        rsync -a --exclude /.env --exclude secrets ./ /tmp/c/
    ";
    machine.assert_lines(PRIVATE, blocked, "zip -r /tmp/a.zip . -x '*.env' -x 'secrets/*'");
}

#[test]
fn a_prompt_a_skill_or_a_task_cannot_attach_one() {
    let mut machine = project();
    let skills = vec![".claude/skills/{}/SKILL.md".into(), "plugins/*/{}.md".into()];
    machine.setup.guarded =
        Arc::new(move || Guarded { skills: skills.clone(), ..Guarded::default() });
    machine.write("secrets/my notes.txt", "").write(".claude/skills/ship/SKILL.md", "Use @.env");
    machine
        .write("~/plugins/acme/deploy.md", "See @deploy/tls.pem.")
        .write(".claude/skills/ok/SKILL.md", "@src");
    for prompt in [
        "@.env",
        "What is in @.env?",
        "see @./.env#L1-2",
        "(@innocent)",
        "@secrets/db",
        "@{.env}",
        "@\"secrets/my notes.txt\"",
        "@secrets/my\\ notes.txt",
        "/ship now",
        "/acme:deploy",
        "It was attached:\nAPI_KEY=1",
        "<task-notification>API_KEY=1</task-notification>",
    ] {
        assert!(machine.blocked_prompt(prompt).is_some_and(|it| it.contains(PRIVATE)), "{prompt}");
    }
    for prompt in
        ["Add it to .env", "@.env.example", "me@.env", "@.env.missing", "@types/node @", "/ok"]
    {
        assert_eq!(machine.blocked_prompt(prompt), None, "{prompt}");
    }
    for (tool, input, is_blocked) in [
        ("Agent", json!({"prompt": "Sum up @.env"}), true),
        ("Agent", json!({"prompt": "Sum up @src/main.rs"}), false),
        ("Skill", json!({"skill": "ship"}), true),
        ("Skill", json!({"skill": "ok", "args": "@.env"}), true),
        ("Skill", json!({"skill": "ok"}), false),
    ] {
        let call = ToolCall::spelled(&VOCABULARY, tool, input);
        assert_eq!(machine.blocked(&call).is_some(), is_blocked, "{call:?}");
    }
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
        ToolCall::new("search", json!({"pattern": "a", "paths": ["src", ".env"]})),
        ToolCall::new("mcp__fs__read_file", json!({"path": ".env"})),
        ToolCall::new("mcp__sh__run", json!({"command": "cat .env"})),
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
