use std::path::Path;

use crate::{analyze, check};

fn accesses(line: &str) -> Vec<String> {
    let describe = |access: &hookgate_shell::Access| {
        let tree = if access.recursive { " tree" } else { "" };
        let text = access.text.as_ref().map(|text| format!(" = {}", text.trim_end()));
        format!("{:?}{tree} {}{}", access.kind, access.path, text.unwrap_or_default())
    };
    analyze(line).accesses.iter().map(describe).collect()
}

#[test]
fn lists_the_paths_that_a_line_touches() {
    check(
        &[
            ("echo hi > a 2>/dev/null", "Write /p/a = hi"),
            ("cat > a <<'EOF'\n$x\nEOF", "Write /p/a = $x"),
            ("echo hi | sudo tee -a /a", "Write /a = hi"),
            ("sort < a >> b", "Read /p/a; Write /p/b"),
            ("sed -i.bak -e s/a/b/ a", "Write /p/a"),
            ("sed -i '' s/a/b/ a", "Write /p/a"),
            ("grep -rn -A 2 x src", "Read tree /p/src"),
            ("rm -fr a/*.o ~/b", "Delete tree /p/a/*.o; Delete tree /home/me/b"),
            ("mv a d/", "Move tree /p/a; Write tree /p/d/a"),
            ("cp a b", "Read /p/a; Write /p/b; Write /p/b/a"),
            ("ln -sT ../a d/l; echo > d/l", "Write /p/d/l; Link /p/a; Write /p/a = "),
            ("dd if=a of=~/b", "Read /p/a; Write /home/me/b"),
            ("chmod -x a; chmod -R 600 b", "Metadata /p/a; Metadata tree /p/b"),
            ("find . -name '*.o' -delete", "Delete tree /p/**/*.o"),
            ("rsync -a --delete a/ b", "Read tree /p/a; Delete tree /p/b/*; Write tree /p/b"),
            ("tar czf a.tgz b", "Write /p/a.tgz; Read tree /p/b"),
            ("rm --help a", ""),
            (r#"python -c "open('a', 'w').write(open('b').read())""#, "Write /p/a; Read /p/b"),
            (r#"python -c "(Path.home() / 'a').write_text('x')""#, "Write /home/me/a"),
            (
                r#"node -e "fs.renameSync('a', os.homedir() + '/b')""#,
                "Move tree /p/a; Write /home/me/b",
            ),
            ("perl -pi -e s/a/b/ a", "Write /p/a"),
            ("docker run -v ./d:/e x touch /e/a", "Metadata /p/d/a"),
            (r"pwsh -c 'Set-Content ~\a hi'", "Write /home/me/a = hi"),
        ],
        accesses,
    );
}

#[test]
fn a_target_knows_what_it_may_be() {
    let target = |word: &str| analyze(&format!("rm {word}")).accesses.remove(0).path;
    let env = Path::new("/p/a/.env");
    assert!(target("a/.e*").may_be(env));
    assert!(target("$X/.env").may_be(env));
    assert!(!target("a/*").may_be(env));
    assert!(!target("'a/.e*'").may_be(env));
    assert!(target("[a-c]").may_contain(env));
    assert!(!target("b").may_contain(env));
    assert!(target("*/x").may_be_within(Path::new("/p/a")));
    assert!(target("a/$X").is_under(Path::new("/p")));
    assert!(!target("./$X").is_under(Path::new("/p")));
    assert_eq!(target("a/*/b").base(), Some(Path::new("/p/a")));
    assert_eq!(target("$X/b").base(), None);
}
