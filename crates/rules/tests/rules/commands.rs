//! `Bash(…)` in `deny`.

use crate::Machine;

#[test]
fn a_command_is_found_however_it_is_started() {
    Machine::new().denies(
        "Bash(pip install *)",
        &[
            "pip install requests",
            "pip install",
            "pip   'install' \"x\"",
            "pip3 install x",
            "pip3.12 install x",
            "python -m pip install x",
            "python3 -I -m pip install -U x",
            ".venv/bin/pip install x",
            "/usr/bin/python3.11 -m pip install x",
            "pip --no-cache-dir --proxy http://p install x",
            "cd api && PIP_USER=1 pip install -r requirements.txt 2>&1 | tail -3",
            "sudo -H timeout 60 nice pip install x",
            "bash -lc 'source .venv/bin/activate; pip install x'",
            "echo $(pip install x)",
            "for p in a b; do pip install $p; done",
            "if ! python -c 'import x'; then pip install x; fi",
            "cat list | xargs pip install",
            "p=pip; $p install x",
            "install() { pip install \"$@\"; }; install x",
            "docker exec -it api pip install x",
            "docker compose exec api sh -c 'pip install x'",
            "kubectl exec api -- pip install x",
            "ssh box 'pip install x'",
            "uv run pip install x",
            "bash <<EOF\npip install x\nEOF",
            "python -c 'import os; os.system(\"pip install x\")'",
            "@Monitor {\"command\": \"pip install x\"}",
        ],
        &[
            "pip list",
            "pip uninstall x",
            "pip installer",
            "pip show install",
            "pipx install x",
            "uv add x",
            "echo pip install x",
            "echo 'run: pip install x' >> README.md",
            "git commit -m 'pip install x'",
            "grep -rn 'pip install' .",
            "cat > Dockerfile <<EOF\nRUN pip install x\nEOF",
            "ls # pip install x",
            "command -v pip install",
            "@Write pip install x",
        ],
    );
}

#[test]
fn global_options_and_other_names_are_seen_through() {
    let machine = Machine::new();
    machine.denies(
        "Bash(git push:*)",
        &[
            "git -C . push",
            "git -c a=b --no-pager push -f",
            "git -c alias.p=push p",
            "Git.exe push",
        ],
        &["git stash push", "git --no-pager log push", "git -C push status", "git pushy"],
    );
    machine.denies(
        "Bash(kubectl delete *)",
        &["kubectl -n prod delete pod x", "kubectl --context=a delete ns b"],
        &["kubectl -n delete get pods", "kubectl get pods delete"],
    );
    for rule in ["Bash(docker compose down *)", "Bash(docker-compose down:*)"] {
        let yes = ["docker-compose -f a.yml down", "docker --context x compose -p y down -v"];
        machine.denies(rule, &yes, &["docker compose up", "docker compose logs down"]);
    }
    for rule in ["Bash(npm i *)", "Bash(npm install *)"] {
        machine.denies(rule, &["npm i x", "npm install", "npm -g add x"], &["npm init", "npm ci"]);
    }
    for rule in
        ["Bash(pip3 install *)", "Bash(python3 -m pip install *)", "Bash(/bin/pip install *)"]
    {
        machine.denies(rule, &["pip install x", "python -m pip install x"], &["python -m venv x"]);
    }
    machine.denies(
        "Bash(shipit deploy *)",
        &["shipit -v deploy", "shipit --config a.toml deploy eu", "shipit --env=a -q deploy"],
        &["shipit plan deploy", "shipit --env=a plan deploy", "shipit -v"],
    );
    machine.denies(
        "Bash(./deploy.sh *)",
        &["./deploy.sh", "bash deploy.sh prod", "cd x && sh ../deploy.sh"],
        &["cat deploy.sh", "chmod +x ./deploy.sh", "bash other.sh deploy.sh"],
    );
    machine.denies(
        "Bash(python manage.py flush *)",
        &["python3 ./manage.py flush", "uv run python -u api/manage.py flush --noinput"],
        &["python manage.py migrate"],
    );
}

#[test]
fn a_rule_s_own_options_are_not_dropped() {
    Machine::new().denies(
        "Bash(kubectl --context prod *)",
        &["kubectl --context prod get pods", "/bin/kubectl --context prod apply"],
        &["kubectl get pods", "kubectl --context dev get pods"],
    );
}

#[test]
fn wildcards_stand_anywhere() {
    let machine = Machine::new();
    machine.denies("Bash(git push *--force*)", &["git -C a push x y --force"], &["git push x y"]);
    machine.denies("Bash(* --no-verify *)", &["git commit --no-verify"], &["git commit -m x"]);
    machine.denies("Bash(ls*)", &["lsof", "ls"], &["als"]);
    machine.denies("Bash(ls)", &["ls", "ls > out", "/bin/ls"], &["ls -l", "ls x"]);
    machine.denies(r"Bash(rm \* *)", &["rm * x", "rm '*'"], &["rm a x"]);
    machine.denies("Bash(rm -rf ~)", &["rm -rf ~"], &["rm -rf ~/x"]);
    machine.denies(
        "Bash(git commit -m \"wip*\")",
        &["git commit -m 'wip x'"],
        &["git commit -m x"],
    );
    for rule in ["Bash", "Bash(*)"] {
        machine.denies(rule, &["ls", "> file", "$x"], &["@Read a"]);
    }
}

#[test]
fn a_rule_may_span_commands_or_name_a_variable() {
    let machine = Machine::new();
    for rule in ["Bash(curl * | sh)", "Bash(curl*|sh*)"] {
        let yes = ["curl -s x | sh", "cd a && curl x|sudo /bin/sh"];
        machine.denies(rule, &yes, &["curl x | jq .", "curl x -o f; sh", "echo 'curl x | sh'"]);
    }
    machine.denies("Bash(git add * && git commit *)", &["git add .; git commit"], &["git add ."]);
    machine.denies("Bash(grep 'a|b' *)", &["grep 'a|b' f"], &["grep a f | b"]);
    machine.denies("Bash(* > /dev/sd*)", &["cat a > /dev/sda"], &["cat a > b"]);
    machine.denies(
        "Bash(RAILS_ENV=production rake *)",
        &["RAILS_ENV=production rake x", "export RAILS_ENV=production; bundle exec rake x"],
        &["rake x", "RAILS_ENV=test rake x"],
    );
}

#[test]
fn options_match_in_any_order() {
    let machine = Machine::new();
    for rule in ["Bash(rm -rf *)", "Bash(rm -rf:*)", "Bash(rm:-rf *)"] {
        let yes = ["rm -fr a", "rm -r -f a", "rm -vrf a", "/bin/rm a -rf", "sudo rm -f -r a"];
        machine.denies(rule, &yes, &["rm -r a", "rm -f a", "rm -- -rf", "rm a"]);
    }
    machine.denies("Bash(rm -rf /*)", &["rm -fr /a"], &["rm -fr a"]);
    machine.denies(
        "Bash(git push --force *)",
        &["git push origin main --force", "git -C a push -u --force"],
        &["git push --force-with-lease", "git fetch --force", "git push -o 'a --force'"],
    );
    machine.denies(
        "Bash(git push:* --force)",
        &["git push a --force", "git push --force a"],
        &["git push a"],
    );
    machine.denies("Bash(git commit -n *)", &["git commit -anm x"], &["git commit -m 'use -n'"]);
    machine.denies(
        "Bash(kubectl --context prod *)",
        &["kubectl get pods --context prod", "kubectl -n a --context=prod apply"],
        &["kubectl --context dev get prod"],
    );
    machine.denies("Bash(find -delete *)", &["find . -delete"], &["find . -depth -ls -type d"]);
    for (rule, other) in [
        ("Bash(git -c *)", "git switch -c new"),
        ("Bash(python -c *)", "python -m pytest -c a.ini"),
        ("Bash(node -e *)", "node build.js -e prod"),
        ("Bash(sudo -i *)", "sudo sed -i s/a/b/ f"),
        ("Bash(git reset --hard)", "git reset HEAD~1 --hard"),
    ] {
        machine.denies(rule, &[], &[other]);
    }
}

#[test]
fn options_before_an_operand_or_a_wrapped_command_are_passed_over() {
    let machine = Machine::new();
    machine.denies("Bash(npm run deploy*)", &["npm run -s deploy:prod"], &["npm run test deploy"]);
    machine.denies(
        "Bash(git push origin main)",
        &["git push -u origin main"],
        &["git push -u origin a"],
    );
    machine.denies(
        "Bash(kubectl delete ns *)",
        &["kubectl delete --wait=false ns a"],
        &["kubectl delete pod ns"],
    );
    machine.denies("Bash(sudo rm *)", &["sudo -u app /bin/rm a"], &["rm a", "sudo ls rm"]);
    machine.denies(
        "Bash(npx prisma migrate *)",
        &["npx -y prisma@5 migrate reset"],
        &["npx prisma generate"],
    );
}

#[test]
fn an_option_inside_a_message_is_only_data() {
    let machine = Machine::new();
    machine.denies(
        "Bash(*--no-verify*)",
        &["git commit -m 'a -b' --no-verify", "sh -c 'git push --no-verify'"],
        &["git commit -m 'Forbid --no-verify'", "echo \"never use --no-verify\" >> notes"],
    );
    machine.denies(
        "Bash(git commit *Signed-off-by*)",
        &["git commit -m 'a -b Signed-off-by: c'"],
        &[],
    );
}
