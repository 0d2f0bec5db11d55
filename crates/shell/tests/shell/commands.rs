use crate::{analyze, check};

fn commands(line: &str) -> Vec<String> {
    let analysis = analyze(line);
    assert!(!analysis.malformed, "{line}");
    let words = |command: &hookgate_shell::Command| {
        command.words.iter().map(ToString::to_string).collect::<Vec<_>>().join("·")
    };
    analysis.commands.iter().map(words).collect()
}

#[test]
fn finds_commands_wherever_they_stand() {
    check(
        &[
            ("a 1 && b || c; d | e & f", "a·1; b; c; d; e; f"),
            ("if a; then b; elif c; then d; else e; fi", "a; b; c; d; e"),
            ("for x in 1 2; do a $x; done", "a·1; a·2"),
            ("case $x in a|b) c;; (*) d;; esac", "c; d"),
            ("f() { a \"$1\"; }; g() { b; }; f x", "a·x"),
            ("[[ $(a) =~ ^(x|y)$ ]] && (( $(b) > 1 ))", "a; b"),
            ("x=${HOME:-$(a)} z=$(( `b` + 1 ))", "a; b"),
            ("cat <<EOF\n$(a)\nEOF\ncat <<'EOF'\n$(b)\nEOF", "a; cat; cat"),
            ("a # b; c\nd", "a; d"),
            ("a\r\nb\r\n", "a; b"),
        ],
        commands,
    );
}

#[test]
fn expands_words_as_a_shell_does() {
    check(
        &[
            (r#"a 'b c' "d"e\ f $'\x41' ''"#, "a·b c·de f·A·"),
            ("a {b,c{1..2}}.x ~/y '~'", "a·b.x·c1.x·c2.x·/home/me/y·~"),
            (r#"x='1 2'; a $x "$x""#, "a·1·2·1 2"),
            (r#"x=(1 '2 3'); x+=(4); a "${x[@]}" ${x[0]}"#, "a·1·2 3·4·1"),
            ("x=d/f.tar.gz; a ${x##*/} ${x%%.*} ${x/f/g}", "a·f.tar.gz·d/f·d/g.tar.gz"),
            (r#"x=(1 2); y=; a $x ${y:-"b c"} ${y:-d e}"#, "a·1·b c·d·e"),
            ("if t; then x=1; else x=2; fi; a \"$(echo $x)/b\"", "t; echo·2; echo·1; a·2/b; a·1/b"),
            (r#"a "$UNSET/x" *.rs"#, r#"a·"$UNSET/x"·*.rs"#),
            ("if t; then x=1; else x=2; fi; a $x", "t; a·2; a·1"),
        ],
        commands,
    );
}

#[test]
fn sees_through_wrappers() {
    check(
        &[
            ("sudo -u me a -x", "sudo·-u·me·a·-x; a·-x"),
            ("env X=1 sh -c 'a $X'", "env·X=1·sh·-c·a $X; sh·-c·a $X; a·1"),
            ("echo a b | xargs -n1 c", "echo·a·b; xargs·-n1·c; c·a; c·b"),
            ("echo a | sh", "echo·a; sh; a"),
            ("command -v a", "command·-v·a"),
        ],
        commands,
    );
}

#[test]
fn follows_the_working_folder() {
    let last_folder = |line: &str| vec![analyze(line).commands.pop().unwrap().cwd.to_string()];
    check(
        &[
            ("cd a/b && cd .. && x", "/p/a"),
            ("(cd a); x", "/p"),
            ("cd; x", "/home/me"),
            ("pushd /a; popd; x", "/p"),
            ("cd a || exit; x", "/p/a"),
            ("env -C /a x", "/a"),
            ("cd $X/a; x", "…/a"),
        ],
        last_folder,
    );
}
