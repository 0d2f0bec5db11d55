//! `branch`, `env` and `input`.

use serde_json::json;

use crate::Machine;

/// A repository with the branches `main` and `topic`, on the latter.
fn repository() -> Machine {
    let machine = Machine::new();
    machine.git("init -b main").git("commit --allow-empty -m first").git("switch -c topic");
    machine.git("remote add origin ../nowhere");
    machine
}

#[test]
fn the_branch_of_a_push_is_the_one_that_it_updates() {
    let (machine, rule) = (repository(), json!({ "rule": "Bash(git push *)", "branch": "main" }));
    machine.denies(
        rule.clone(),
        &[
            "git push origin main",
            "git push -u -o ci.skip origin topic main",
            "git push origin HEAD:main",
            "git push origin +topic:refs/heads/main",
            "git push origin :main",
            "git push --delete origin main",
            "git push --all",
            "git push --mirror backup",
            "git push origin 'refs/heads/*:refs/heads/*'",
            "git checkout main && git merge topic && git push",
            "git switch main; git push origin HEAD",
            "git push origin $TARGET",
            "ssh box git push origin main",
        ],
        &[
            "git push",
            "git push -u origin HEAD",
            "git push origin main:topic",
            "git push main",
            "git push origin maintenance",
            "git push origin $(git branch --show-current)",
            "b=$(git rev-parse --abbrev-ref HEAD); git push origin \"$b\"",
            "git checkout main -- a.txt && git push",
            "git checkout main && git pull && git checkout -b new && git push",
        ],
    );

    machine
        .git("config branch.topic.remote origin")
        .git("config branch.topic.merge refs/heads/main");
    machine.denies(rule.clone(), &[], &["git push origin topic"]);
    machine.git("config push.default upstream");
    machine.denies(
        rule.clone(),
        &["git push", "git push origin topic"],
        &["git push origin topic:topic"],
    );

    machine.git("switch main").git("worktree add ../tree -b other");
    machine.denies(
        rule,
        &["git push", "git push --force origin", "cd ../tree && git -C ../project push"],
        &["git push --tags", "git push origin v1.0", "git -C ../tree push", "cd ../tree; git push"],
    );
}

#[test]
fn any_other_call_has_the_current_branch() {
    let machine = repository();
    let rules = json!([{ "rule": "Bash(git commit *)", "branch": "ma*" }, { "rule": "Edit", "branch": "main" }]);
    machine.denies(rules.clone(), &["git switch main && git commit"], &["git commit", "@Write a"]);
    machine.git("switch main");
    machine.denies(
        rules,
        &["git commit -m x", "@Write new/a", "git checkout . && git commit"],
        &["git switch -c new && git commit", "@Write ~/notes", "cd ~ && git commit"],
    );
}

#[test]
fn an_allow_needs_every_branch_to_match() {
    repository().allows(
        json!({ "rule": "Bash(git push *)", "branch": "topic*" }),
        &["git push", "git push -u origin topic"],
        &["git push origin topic main", "git push origin topic:main", "git push --all"],
    );
}

#[test]
fn env_is_what_the_line_sets_over_what_the_agent_has() {
    let machine = Machine::new();
    machine.denies(
        json!({ "rule": "Bash(kubectl delete *)", "env": { "CLUSTER_FILE": "*prod*" } }),
        &[
            "CLUSTER_FILE=~/.kube/prod kubectl delete pod x",
            "export CLUSTER_FILE=prod.yml; kubectl delete pod x",
            "env CLUSTER_FILE=prod sh -c 'kubectl delete pod x'",
            "docker exec -e CLUSTER_FILE=prod tools kubectl delete pod x",
            "CLUSTER_FILE=$(cat which) kubectl delete pod x",
        ],
        &[
            "kubectl delete pod prod",
            "CLUSTER_FILE=dev kubectl delete pod x",
            "CLUSTER_FILE=prod kubectl get pods; kubectl delete pod x",
        ],
    );
    // Cargo sets this one for the test.
    machine.denies(
        json!({ "rule": "Bash(make *)", "env": { "CARGO_PKG_NAME": "hookgate-*" } }),
        &["make"],
        &["CARGO_PKG_NAME=x make", "unset CARGO_PKG_NAME; make", "ssh box make"],
    );
}

#[test]
fn input_is_the_arguments_and_the_standard_input() {
    let machine = Machine::new();
    machine.write("roles.sql", "ALTER ROLE app SUPERUSER;").write("seed.sql", "SELECT 1;");
    machine.denies(
        json!({ "rule": "Bash(psql *)", "input": "*alter role*" }),
        &[
            "psql -c 'ALTER ROLE app LOGIN'",
            "psql <<EOF\nAlter\n  Role app LOGIN;\nEOF",
            "psql <<< 'alter role app'",
            "echo 'alter role app' | docker exec -i db psql",
            "psql < roles.sql",
            "cat roles.sql | psql app",
        ],
        &["psql -c 'SELECT 1'", "echo 'alter role' > notes; psql < seed.sql", "./dump | psql"],
    );
    machine.denies(
        json!({ "rule": "mcp__db__query", "input": "drop *" }),
        &[r#"@mcp__db__query {"db": "app", "sql": "DROP TABLE t"}"#],
        &[r#"@mcp__db__query {"sql": "SELECT 'drop it'"}"#],
    );
}

#[test]
fn all_conditions_have_to_hold_for_one_command() {
    repository().denies(
        json!({ "rule": "Bash(make *)", "branch": "topic", "input": "*deploy*", "env": { "STAGE": "prod" } }),
        &["STAGE=prod make deploy"],
        &["STAGE=prod make test; make deploy", "git switch main; STAGE=prod make deploy"],
    );
}
