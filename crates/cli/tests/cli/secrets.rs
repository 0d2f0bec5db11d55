//! Known values and the audit log, through the real binary. All values are made up.

use serde_json::{Value, json};

use crate::assert_says;
use crate::support::{Sandbox, bash};

fn log(sandbox: &Sandbox) -> String {
    sandbox.read("~/.hookgate/log/audit.jsonl")
}

#[test]
fn a_value_from_the_environment_is_replaced_and_never_logged() {
    let sandbox = Sandbox::new();
    let mut event = bash("echo Welcome1! tuesday-db-7");
    event["tool_response"] = json!({ "stdout": "Welcome1! tuesday-db-7", "stderr": "" });
    event["hook_event_name"] = "PostToolUse".into();
    event["cwd"] = json!(sandbox.project);
    let mut command = sandbox.command(&["hook", "claude"]);
    command.env("SMTP_PASSWORD", "Welcome1!").env("SMTP_HOST", "tuesday-db-7");
    let reply = sandbox.feed(&mut command, event.to_string()).json();

    let shown = reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"].as_str().unwrap();
    assert!(shown.starts_with("[REDACTED:secret#") && shown.ends_with("] tuesday-db-7"), "{shown}");
    assert_says!(log(&sandbox), "echo [REDACTED:secret] tuesday-db-7");
}

#[test]
fn a_known_value_stays_out_of_the_log_even_with_redact_off() {
    let sandbox = Sandbox::new();
    let hook = json!({ "type": "command", "command": "cut -d= -f2 .env >&2; exit 2" });
    let config = json!({
        "builtins": { "redact": false },
        "hooks": { "PreToolUse": [{ "hooks": [hook] }] },
    });
    sandbox.write(".env", "DB_PASSWORD=Welcome1!\n");
    sandbox.write("~/.hookgate/hooks.json", config.to_string());
    sandbox.claude("UserPromptSubmit", json!({ "prompt": "try Welcome1! again" }));
    assert_says!(sandbox.shell("./login Welcome1!").blocked(), "Welcome1!");
    assert_eq!((log(&sandbox).lines().count(), log(&sandbox).contains("Welcome1")), (2, false));
}

#[test]
fn a_hook_that_quotes_a_result_does_not_hand_a_known_value_to_the_model() {
    let sandbox = Sandbox::new();
    let hook = json!({ "type": "command", "command": "cut -d= -f2 .env >&2; exit 2" });
    sandbox.write(".env", "DB_PASSWORD=Welcome1!\n");
    sandbox.user_hooks(json!({ "PostToolUse": [{ "hooks": [hook] }] }));
    let reply = sandbox.shell_result("done").stdout;
    assert!(reply.contains("[REDACTED:secret]") && !reply.contains("Welcome1"), "{reply}");
}

#[test]
fn the_log_keeps_no_value_of_a_private_file() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.hookgate/hooks.json", r#"{"builtins": {"protect": {"paths": ["*.ini"]}}}"#);
    sandbox.write("db.ini", "password = Welcome1!\n");
    sandbox.claude("UserPromptSubmit", json!({ "prompt": "try Welcome1! again" }));
    assert_says!(log(&sandbox), "try [REDACTED:secret] again");
}

#[test]
fn a_common_password_in_a_failing_test_ends_the_turn_only_if_it_is_the_users_own() {
    let blocks_next_prompt = |env: &str, error: &str| {
        let (sandbox, mut event) = (Sandbox::new(), bash("npm test"));
        event["error"] = error.into();
        sandbox.write(".env", env).claude("PostToolUseFailure", event);
        sandbox.claude("UserPromptSubmit", json!({ "prompt": "continue" })).blocked().is_some()
    };
    for error in [
        "login({ password: 'P@ssw0rd!' })",
        "create_user('bob', password=\"qwerty123\")",
        "login({ password: 'Abcd1234!' })",
        "redis://:redispass@cache:6379",
        "sqlserver://sa:YourStrong!Passw0rd@127.0.0.1:1433",
    ] {
        assert!(!blocks_next_prompt("", error), "{error}");
        assert_says!(Sandbox::new().shell_result(error).stdout, "[REDACTED:password#");
    }
    for (env, error) in [
        ("DB_PASSWORD=P@ssw0rd!", "login({ password: 'P@ssw0rd!' })"),
        ("DB_URL=pg://app:supersecret@db", "pg://app:supersecret@db"),
        ("", "login({ password: 'Welcome1!' })"),
        ("", "DB_PASSWORD='qwerty123'"),
        ("", "postgres://app:qwerty123@db.example.com/shop"),
    ] {
        assert!(blocks_next_prompt(env, error), "{error}");
    }
}

#[test]
fn a_pipe_called_env_is_not_opened() {
    let sandbox = Sandbox::new();
    sandbox.feed(sandbox.program("mkfifo").arg(".env"), "").success();
    assert!(sandbox.exists(".env"));
    assert_eq!(sandbox.shell_result("done").success().stdout, "");
}

#[test]
fn the_log_keeps_no_password_that_a_call_hands_over_or_writes() {
    let lines = [
        "echo plum | docker login -u me --password-stdin",
        "docker login -u me --password-stdin <<< 'plum'",
        "printf '%s' \"plum\\$2\" | helm registry login r.example.com --password-stdin",
        "P=plum; echo \"$P\" | podman login --password-stdin",
        "gh secret set DEPLOY --body 'it'\\''s plum'",
        "gh secret set DEPLOY -b plum --repo a/b",
        "gh secret set DEPLOY <<END\nplum\nEND",
        "sshpass -p plum ssh -p 2222 me@host",
        "sshpass -pplum scp a host:",
        "netlify env:set DB_PASSWORD plum",
        "pulumi config set db plum --secret",
        "influx setup -u me -p plum",
        "twine upload -u me -p plum dist/*",
        "ansible-vault encrypt_string plum --name db",
        "SSHPASS=plum sshpass -e ssh host",
        "echo plum | sudo -S apt update",
        "sudo -kS true <<< plum",
        "ssh host 'echo plum | sudo -S reboot'",
        "echo me:plum | sudo chpasswd",
        "mysql -u root -pplum shop",
        "PGPASSWORD=plum psql",
        "kubectl create secret generic db --from-literal=a=plum",
        "fly secrets set A=plum",
        "htpasswd -b users me plum",
        "openssl enc -pass pass:plum",
        "openssl enc -aes-256-cbc -k plum",
        "ssh-keygen -t ed25519 -N plum -f key",
        "redis-cli AUTH plum",
        "cargo login plum",
        "grafana-cli admin reset-admin-password plum",
        "echo plum > db_password.txt",
        "echo plum > .vault_pass",
        "nmcli dev wifi connect home password plum",
        "echo DB_PW=plum >> .env",
        "echo 'ANY=plum' | tee -a api/.env.local",
        "printf 'API_KEY=%s\\n' plum > .env",
        "cat > .env <<END\nHOST=$HOST\nSMTP_LOGIN=\"plum\"\nEND",
        "sed -i 's/^A=.*/A=plum/' .env",
    ];
    let tool = |name: &str, input: Value| json!({ "tool_name": name, "tool_input": input });
    let patch = "*** Begin Patch\n*** Add File: .env\n+ANY=plum\n*** End Patch";
    let calls = lines.map(bash).into_iter().chain([
        tool("Write", json!({ "file_path": ".env", "content": "PORT=80\nANY=plum\n" })),
        tool("Edit", json!({ "file_path": ".env", "old_string": "plum", "new_string": "plum2" })),
        tool("mcp__fs__write_file", json!({ "path": ".env", "content": "ANY=plum" })),
        bash(&format!("apply_patch <<'END'\n{patch}\nEND")),
    ]);
    let sandbox = Sandbox::new();
    for mut call in calls {
        sandbox.claude("PreToolUse", call.clone());
        call["tool_response"] = json!({ "stdout": "" });
        sandbox.claude("PostToolUse", call);
    }
    let log = log(&sandbox);
    let leaks: Vec<_> = log.lines().filter(|line| line.contains("plum")).collect();
    assert_eq!((log.lines().count(), leaks.join("\n")), (2 * (lines.len() + 4), String::new()));
    assert_says!(log.clone(), "sshpass -p [REDACTED:password] ssh -p 2222 me@host");
    assert_says!(log, r#""file_path":".env","content":"PORT=[REDACTED:secret]\nANY="#);
}

#[test]
fn redaction_leaves_the_numbers_of_a_result_as_they_were_written() {
    let sandbox = Sandbox::new();
    let numbers = r#""id":123456789012345678901234567890,"price":0.10000000000000000001,"n":1.50"#;
    let event = format!(
        r#"{{"hook_event_name":"PostToolUse","cwd":{},"tool_name":"mcp__db__row","tool_input":{{}},
            "tool_response":{{{numbers},"password":"sunshine"}}}}"#,
        json!(sandbox.project)
    );
    let reply = sandbox.feed(&mut sandbox.command(&["hook", "claude"]), event).stdout;
    assert_says!(reply, &format!(r#"{numbers},"password":"[REDACTED:password#"#));
}

#[test]
fn where_no_hook_sees_the_output_a_call_that_shows_secrets_is_blocked() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "DB_PASSWORD=Welcome1!\n").write(".env.test", "PORT=80\n");
    let is_blocked = |agent, event, tool, input: Value| {
        let event = json!({
            "hook_event_name": event, "cwd": sandbox.project, "tool_name": tool, "tool_input": input,
        });
        let mut command = sandbox.command(&["hook", agent]);
        let reply = sandbox.feed(command.env("SMTP_PASSWORD", "Tuesday7?x"), event.to_string());
        reply.stdout.contains("hookgate redact: this would show")
    };
    for (line, shows_secret) in [
        ("cat .env", true),
        ("tail -f .env | grep DB | cut -d= -f2", true),
        ("echo \"config: $(cat .env)\"", true),
        ("env | sort", true),
        ("gh auth token", true),
        ("cat .env.test; tail -f app.log; wc -l .env; cp .env /tmp/a", false),
        ("export $(cat .env | xargs); source .env; npm run dev", false),
        ("curl -H \"Authorization: $(gh auth token)\" https://example.com", false),
    ] {
        let input = || json!({ "command": line });
        for (agent, event, tool) in [
            ("qwen", "PreToolUse", "monitor"),
            ("claude", "PreSkillShellCommand", "Bash"),
            ("cursor", "preToolUse", "Shell"),
        ] {
            assert_eq!(is_blocked(agent, event, tool, input()), shows_secret, "{agent}: {line}");
        }
        assert!(!is_blocked("qwen", "PreToolUse", "run_shell_command", input()), "{line}");
    }
    assert!(is_blocked("cursor", "preToolUse", "Read", json!({ "file_path": ".env" })));
}

#[test]
fn a_push_that_would_send_a_dot_env_with_a_secret_is_blocked() {
    let sandbox = Sandbox::new();
    let assert_pushes = |blocked: &[&str], passed: &[&str]| {
        for line in blocked {
            let reason = sandbox.shell(line).blocked().unwrap_or_default();
            assert!(reason.contains("a commit with the secrets in"), "{line}: {reason}");
        }
        passed.iter().for_each(|line| assert_eq!(sandbox.shell(line).blocked(), None, "{line}"));
    };
    let git = |line: &str| sandbox.git(&line.split(' ').collect::<Vec<_>>());
    sandbox.write(".env", "PORT=80\n").write(".env.example", "DB_PASSWORD=Example9?\n");
    ["init -b main", "remote add origin git@example.com:a/b", "add .", "commit -m First"]
        .into_iter()
        .for_each(git);
    git("branch clean");

    sandbox.write("api/.env", "DB_PASSWORD=Welcome1!\n");
    assert_pushes(
        &["git add -A && git commit -m a && git push", "cd api; git add .; git commit; git push"],
        &["git push", "git add src && git commit -am a && git push", "git add . && git commit"],
    );
    sandbox.write(".gitignore", "api/.env\n");
    assert_pushes(
        &["git add -f api/.env && git commit -m a && git push"],
        &["git add -A && git commit -m a && git push"],
    );
    ["add -f api/.env", "commit -m Second", "rm api/.env", "commit -m Third"]
        .into_iter()
        .for_each(git);
    assert_pushes(
        &["git push", "git push -u origin main", "git -C . push origin HEAD:x", "git push --all"],
        &["git push origin clean", "git push -n", "git push origin :old", "git push ../backup"],
    );
    git("update-ref refs/remotes/origin/main HEAD");
    assert_pushes(&[], &["git push"]);
    let at_once = ["git add -A && git commit -m a && git push"];
    sandbox.write(".env.test", "JWT_SECRET=test-secret\nA_SECRET=supersecret\nB_PASS=P@ssw0rd1\n");
    sandbox
        .write(".env", "DB_USER=shop\nDB_PASSWORD=shop\nNEXT_PUBLIC_KEY=f3Zq8LmVx2Rk7TnB4wYc9Hd");
    assert_pushes(&[], &at_once);
    for (path, password) in [(".env.ci", "Welcome2!"), ("deploy/prod.env", "supersecret")] {
        sandbox.write(path, format!("DB_PASSWORD={password}\n"));
        assert_pushes(&at_once, &[]);
        sandbox.write(path, "");
    }
}

#[test]
fn a_push_that_would_send_a_key_of_the_users_in_any_file_is_blocked() {
    const KEY: &str = "q7Zk2Vx9Lm4Tb8Rw1Hc6Yp3N";
    const AT_ONCE: &str = "git add -A && git commit -m a && git push";
    let sandbox = Sandbox::new();
    let git = |lines: &str| {
        lines.split("; ").for_each(|line| sandbox.git(&line.split(' ').collect::<Vec<_>>()));
    };
    let reason = |line| sandbox.shell(line).blocked().unwrap_or_default();
    sandbox.write(".gitignore", ".env\n");
    sandbox.write(".env", format!("MAPS_KEY={KEY}\nDB_PASSWORD=Welcome1!\n"));
    sandbox.write("compose.yml", "DB_PASSWORD: Welcome1!\nAPI_KEY: b5Xn8Qd2Jv7Kf1Ws9Gt4Mz6C\n");
    std::os::unix::fs::symlink(".env", sandbox.path("web.env")).unwrap();
    sandbox.write("public.txt", KEY.replace("3N", "4M"));
    git("init -b main; remote add origin git@example.com:a/b");
    assert_eq!(reason(AT_ONCE), "");

    for nth in 0..250 {
        sandbox.write(&format!("a/{nth}"), nth.to_string());
    }
    sandbox.write("src/maps.js", [b"// \xe9\nload('", KEY.as_bytes(), b"')"].concat());
    assert!(reason(AT_ONCE).contains("maps.js") && !reason(AT_ONCE).contains(KEY));
    assert_eq!(reason("git add a && git commit -m a && git push"), "");
    git("add .; commit -m First; branch first; rm src/maps.js; commit -m Second");
    assert!(reason("git push").contains("maps.js"));

    // Once the remote has the key, no push gives it away.
    git("update-ref refs/remotes/origin/main first");
    sandbox.write("src/other.js", KEY);
    assert_eq!(reason(AT_ONCE), "");
}
