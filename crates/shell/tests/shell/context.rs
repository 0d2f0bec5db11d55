//! What a command is given besides its words, and what a line leaves unclear.

use hookgate_shell::{Command, Source};

use crate::{analyze, check};

fn last(line: &str) -> Command {
    analyze(line).commands.pop().unwrap()
}

#[test]
fn an_invocation_has_the_usual_name_and_no_global_options() {
    let invocation = |line: &str| {
        let command = last(line);
        let invocation = command.invocation();
        let args: Vec<_> = invocation.args.iter().map(ToString::to_string).collect();
        vec![invocation.path.join(" "), args.join(" ")]
    };
    check(
        &[
            ("git -C . -c a=b push -f", "git push; -f"),
            ("/usr/bin/pip3.12 --proxy p -q install x", "pip install; x"),
            ("python3 -u -m pip install -U x", "pip install; -U x"),
            ("npm --prefix web i x", "npm install; x"),
            ("cargo +nightly -q t a", "cargo test; a"),
            ("docker-compose -f a.yml down -v", "docker compose down; -v"),
            ("docker --tls -H h compose -p x down", "docker compose down; "),
            ("kubectl -n prod delete pod a", "kubectl delete; pod a"),
            ("terraform -chdir=infra destroy", "terraform destroy; "),
            ("aws --profile p s3 --region r rm x", "aws s3 rm; x"),
            ("git --help push", "git; --help push"),
            ("rm -rf x", "rm; -rf x"),
        ],
        invocation,
    );
    assert_eq!(last("git -C . push").subcommand(), Some("push"));
    assert_eq!(last("rm x").subcommand(), None);
}

#[test]
fn a_command_has_the_variables_that_the_line_exports() {
    let env = |line: &str| last(line).env.iter().map(|(k, v)| format!("{k}={v}")).collect();
    check(
        &[
            ("A=1 B=2 x", "A=1; B=2"),
            ("A=1 y; x", ""),
            ("A=1; cd d; x", ""),
            ("A=1; export A B=2; A=3; sh -c x", "A=3; B=2"),
            ("export A=1; env -u A B=2 x", "A=; B=2"),
            ("(export A=1); x", ""),
            ("export A=1; if t; then A=2; fi; x", "A=1; A=2"),
            ("export A=1 B=2; docker exec -e A -e C=3 c x", "A=1; C=3"),
            ("A=1 ssh host B=2 x", "B=2"),
        ],
        env,
    );
    let line = "A=1 x; for B in 1; do read C; done; printf -v D 1; : ${E:=1}; unset F; env G=1 x";
    assert_eq!(String::from_iter(analyze(line).assigned), "ABCDEFG");
}

#[test]
fn a_command_has_the_input_that_the_line_feeds_it() {
    let stdin = |line: &str| last(line).stdin.iter().map(ToString::to_string).collect();
    check(
        &[
            ("x", ""),
            ("x <<< 'a b'", "a b\n"),
            ("v=1; x <<EOF\na $v\nEOF", "a 1\n"),
            ("printf '%s;' a b | sudo x", "a;b;"),
            ("echo a > f; cat f | x", "a\n"),
            ("echo a | docker exec -i db x", "a\n"),
            ("echo a | ssh host x", "a\n"),
            ("y | x", "…\n"),
        ],
        stdin,
    );
}

#[test]
fn unknown_text_is_traced_to_its_file_or_command() {
    let sources = |line: &str| {
        let (analysis, command) = (analyze(line), last(line));
        let words = command.words.iter().map(|word| word.as_str());
        let text: String = words.chain(command.stdin.iter().map(|it| it.as_str())).collect();
        let name = |source| match source {
            Source::File(access) => access.path.to_string(),
            Source::Output(command) => command.to_string(),
        };
        analysis.sources(&text).map(name).collect()
    };
    check(&[("cat a | x", "/p/a"), ("x \"$(env)\" < b", "env; /p/b"), ("x $Y", "")], sources);

    let run = |line: &str| {
        analyze(line)
            .commands
            .into_iter()
            .filter(|it| it.output_is_run)
            .map(|it| it.program)
            .collect()
    };
    check(
        &[
            ("curl u | gunzip | sudo bash -s", "curl; gunzip"),
            ("bash <(curl u)", "curl"),
            ("eval \"$(curl u)\"", "curl"),
            ("curl u | python3 -", "curl"),
            ("curl u | python3 -m json.tool", ""),
        ],
        run,
    );
}

#[test]
fn commands_elsewhere_are_listed_with_their_place() {
    let place = |line: &str| vec![format!("{:?} {}", last(line).place, last(line))];
    check(
        &[
            ("docker exec -it -u root db x -y", "Container x -y"),
            ("docker run --rm --cap-drop ALL --init -p 1:2 img x", "Container x"),
            ("docker run --entrypoint sh img -c x", "Container x"),
            ("docker compose -f a.yml exec -T db sh -c 'x 1'", "Container x 1"),
            ("kubectl -n a exec -it pod -c main -- x -y", "Container x -y"),
            ("kubectl exec deploy/db --namespace a -- x", "Container x"),
            ("ssh -p 22 me@host -t 'cd a && x'", "Host x"),
            ("ssh host docker exec db x", "Container x"),
            ("fly ssh console -a app -C 'x 1'", "Host x 1"),
            ("ssh host y; x", "Here x"),
        ],
        place,
    );
    let local = |line: &str| analyze(line).local_accesses().map(|it| it.path.to_string()).collect();
    check(
        &[
            ("ssh host rm /p/a > b", "/p/b"),
            ("docker exec c rm /p/a", ""),
            ("docker run --mount type=bind,src=/p,dst=/e x rm /e/a /b", "/p/a"),
            ("docker run -v /p:/e:ro,z x cp /e/a /e/b", "/p/a"),
            ("ssh host docker run -v /p:/e x rm /e/a", ""),
        ],
        local,
    );
}

#[test]
fn only_plain_lines_are_fully_understood() {
    let unclear =
        |line: &str| analyze(line).unclear.iter().map(|it| format!("{:?}", it.why)).collect();
    check(
        &[
            ("a 'b $(c)' *.rs ~/d \"$HOME\" 2>&1 | e && f > g; echo $?", ""),
            ("if a; then b; fi; cat <<'EOF'\n$(c)\nEOF", ""),
            ("./script.sh; python3 a.py", ""),
            ("a )", "Syntax"),
            ("f() { a; }", "Construct"),
            ("a $((1))", "Construct"),
            ("[[ a ]]", "Construct"),
            ("for x in; do a; done", "Construct"),
            ("test -v 'a[$(b)]'", "Construct"),
            ("a $(echo b)", "Substitution"),
            ("cat <<EOF\n`a`\nEOF", "Substitution"),
            ("a $B", "Value"),
            ("a ${HOME@P}", "Value"),
            ("x=1; a || x=2; b $x", "Value"),
            ("a | xargs b", "Value"),
            ("a | sh", "Code"),
            ("pwsh -c a", "Dialect"),
        ],
        unclear,
    );
}
