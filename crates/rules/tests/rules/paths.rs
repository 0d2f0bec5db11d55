//! `Edit(…)` and `Read(…)` in `deny`.

use serde_json::json;

use crate::Machine;

#[test]
fn edit_covers_every_way_to_write() {
    let machine = Machine::new();
    machine.write("Cargo.lock", "").write("web/yarn.lock", "").write("docs/a.md", "");
    machine.write("node_modules/x/yarn.lock", "");
    machine.write("lock.diff", "--- a/web/yarn.lock\n+++ b/web/yarn.lock\n");
    machine.denies(
        "Edit(*.lock)",
        &[
            "@Write Cargo.lock",
            "@Edit web/yarn.lock",
            "@MultiEdit new/CARGO.LOCK",
            "@apply_patch *** Add File: a.md\n+a\n*** Update File: Cargo.lock\n@@\n-a\n+b",
            "@apply_patch *** Update File: a.md\n*** Move to: a.lock\n@@\n-a\n+b",
            "@apply_patch *** Delete File: Cargo.lock",
            "@mcp__fs__write_file {\"path\": \"Cargo.lock\"}",
            "echo x >> Cargo.lock",
            "cd web && sed -i s/a/b/ yarn.lock",
            "cat a | tee Cargo.lock",
            "cp /tmp/x Cargo.lock",
            "cp /tmp/Cargo.lock .",
            "mv Cargo.lock old",
            "rm *.lock",
            "rm Cargo.*",
            "rm -rf web",
            "truncate -s0 \"$DIR/x.lock\"",
            "find . -name 'yarn.*' -delete",
            "perl -pi -e s/a/b/ Cargo.lock",
            "python3 -c \"open('Cargo.lock', 'w').write('')\"",
            "curl -o Cargo.lock https://example.com/x",
            "git checkout HEAD~1 -- Cargo.lock",
            "git restore Cargo.lock",
            "git apply <<EOF\n--- a/Cargo.lock\n+++ b/Cargo.lock\n@@ -1 +1 @@\n-a\n+b\nEOF",
            "patch -p1 < lock.diff",
            "apply_patch <<EOF\n*** Begin Patch\n*** Delete File: Cargo.lock\n*** End Patch\nEOF",
        ],
        &[
            "@Read Cargo.lock",
            "@Write lock.rs",
            "@Write /tmp/elsewhere/a.lock",
            "cat Cargo.lock > copy.txt",
            "cp Cargo.lock /tmp/copy.txt",
            "sed s/a/b/ Cargo.lock",
            "git diff Cargo.lock",
            "git restore --staged Cargo.lock",
            "git checkout fix/cargo.lock",
            "git apply --check lock.diff",
            "cargo update",
            "rm -rf docs node_modules",
            "rm docs/*",
            "cp -r /tmp/template/. .",
            "ssh box 'rm Cargo.lock'",
        ],
    );
}

#[test]
fn read_covers_every_way_to_read() {
    let machine = Machine::new();
    machine.write(".env", "A=1").write("a.txt", "");
    machine.denies(
        "Read(./.env)",
        &[
            "@Read .env",
            "@Read api/../.env",
            "@Grep {\"pattern\": \"A\", \"path\": \".env\"}",
            "cat .env",
            "cd api && head -1 ../.env",
            "grep A .env",
            "base64 < .env",
            "cp .env /tmp/x",
            "cat .en*",
            "f=.env; awk 1 $f",
            "python3 -c \"print(open('.env').read())\"",
        ],
        &[
            "@Read .env.example",
            "@Grep {\"pattern\": \"A\"}",
            "ls -l .env",
            "test -f .env",
            "echo .env >> .gitignore",
            "grep -r A .",
            "cat *",
            "source .env && make",
            "docker compose --env-file .env up",
        ],
    );
}

#[test]
fn the_start_of_a_path_says_where_it_counts_from() {
    let machine = Machine::new();
    let absolute = format!("Edit(/{}/out/*)", machine.cx.home.display());
    for (rule, yes, no) in [
        ("Edit(a)", "a s/a a/x", "../a ab"),
        ("Edit(./a)", "a s/a", "../a"),
        ("Edit(/a)", "a a/x", "s/a"),
        ("Edit(a/**)", "a/x a/x/y s/a/x", "a ab/x"),
        ("Edit(a/)", "a/x s/a/x", "a"),
        ("Edit(/a/**)", "a/x", "s/a/x"),
        ("Edit(a/x)", "a/x", "s/a/x"),
        ("Edit(a/*.rs)", "a/x.rs", "a/b/x.rs"),
        ("Edit(a/**/*.rs)", "a/x.rs a/b/c/x.rs", "x.rs"),
        ("Edit(**/a)", "a s/t/a", "../a"),
        ("Edit(**)", "a s/a", "../a"),
        ("Edit(*.{js,ts})", "a.js s/a.ts", "a.rs"),
        ("Edit(~/a)", "~/a", "~/s/a a"),
        ("Edit(~/.ssh/**)", "~/.ssh/config", ".ssh/config"),
        ("Edit($HOME/a)", "~/a", "a"),
        ("Edit(../out/**)", "~/out/x", "out/x"),
        (&absolute, "~/out/x", "out/x"),
        ("Edit(/etc/hosts)", "/etc/hosts", "s/etc/hosts"),
        ("Write(a)", "a", "b"),
        ("Edit", "a /tmp/a", ""),
    ] {
        let [yes, no] = [yes, no].map(|paths| {
            paths.split_whitespace().map(|it| format!("@Edit {it}")).collect::<Vec<_>>()
        });
        let [yes, no] =
            [&yes, &no].map(|calls| calls.iter().map(String::as_str).collect::<Vec<_>>());
        machine.denies(rule, &yes, &no);
    }
}

#[test]
fn a_folder_is_covered_with_what_is_in_it() {
    let machine = Machine::new();
    machine.write("db/migrations/1.sql", "").write("secrets/key", "");
    machine.denies(
        "Edit(db/migrations/*.sql)",
        &["rm -r db", "mv db old", "rm -rf db/migrations/"],
        &["rm -r secrets", "cp -r db /tmp/db", "mkdir -p db/seeds"],
    );
    machine.denies(
        "Read(secrets/**)",
        &["cp -r secrets /tmp", "grep -r a secrets"],
        &["ls secrets"],
    );
}

#[test]
fn a_later_exception_takes_files_out() {
    let (machine, rules) = (Machine::new(), json!(["Read(.env*)", "Read(!.env.example)"]));
    machine.denies(rules.clone(), &["cat .env.example .env"], &["cat .env.example", "cat a"]);
    let denied = machine.policy(json!({ "deny": rules })).denied_reads(&machine.cx);
    assert_eq!(denied.len(), 1);
    assert_eq!(denied[0].lines, ["**/.env*", "!**/.env.example"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed() {
    use std::os::unix::fs::symlink;

    let machine = Machine::new();
    machine.write("gen/a.rs", "").write("src/b.rs", "").write("~/outside/c", "");
    for (link, to) in [("src/a.rs", "gen/a.rs"), ("out", "~/outside"), ("src/new", "~/outside/new")]
    {
        symlink(machine.path(to), machine.path(link)).unwrap();
    }
    machine.denies("Edit(gen/**)", &["@Write src/a.rs"], &["rm src/a.rs", "rm -r src"]);
    machine.denies("Edit(~/outside/**)", &["touch out/x", "@Write src/new"], &["rm -rf out"]);
    machine.allows(
        json!(["Edit(src/**)", "Edit(out/**)", "Bash(ls)"]),
        &["@Write src/b.rs"],
        &[
            "@Write src/a.rs",
            "@Write out/c",
            "@Write src/new",
            "@Write out/../src/b.rs",
            "cd out; ls",
        ],
    );
}

#[test]
fn a_path_after_a_cd_that_will_fail_counts_from_the_old_folder() {
    let machine = Machine::new();
    machine.write("src/a", "");
    machine.denies(
        "Edit(/gen/**)",
        &["cd missing; echo a > gen/a", "cd src/missing\nrm 'gen/a'"],
        &[
            "cd src; echo a > gen/a",
            "cd missing && echo a > gen/a",
            "mkdir new; cd new; touch gen/a",
        ],
    );
}

/// `/bin` is a link to `/usr/bin` on most Linux systems, and `/etc` to `/private/etc` on macOS.
#[test]
#[cfg(unix)]
fn an_absolute_rule_covers_where_the_system_really_keeps_the_folder() {
    for folder in ["/bin", "/etc"] {
        let real = std::fs::canonicalize(folder).unwrap().display().to_string();
        let (rule, calls) = (format!("Edit(/{folder}/**)"), [folder, &real]);
        let calls = calls.map(|folder| format!("@Write {folder}/new"));
        let calls = calls.each_ref().map(String::as_str);
        Machine::new().denies(rule.as_str(), &calls, &["@Write /usr/new"]);
        Machine::new().allows(rule, &calls, &["@Write /usr/new"]);
    }
}
