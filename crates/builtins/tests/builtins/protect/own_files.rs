//! hookgate's own files and commands.

use hookgate_core::ToolCall;
use serde_json::json;

use super::{link, set_up};
use crate::machine::{edit, patch};

const OWN: &str = "belongs to hookgate";

#[test]
fn the_shell_may_read_our_files_and_not_change_them() {
    let machine = set_up();
    machine.write("evil/hooks/a.ts", "").write("notes/a.txt", "").write("a.pyc", "");
    let blocked = r#"
        echo {} > ~/.hookgate/hooks.json
        pwd >> "$HOME/.ai4j/trusted-dirs.txt"
        pwd | sudo tee -a ../.hookgate/trusted-dirs.txt
        cd ~/.hookgate && sed -i /guard/d hooks.json
        f=~/scripts/guard.py; : > $f
        bash -c 'cp /bin/true ~/bin/hookgate'
        cp other/hookgate ~/bin
        install -m755 x ~/bin/hookgate
        rm "$(command -v hookgate)"
        mv $(which hookgate) /tmp
        chmod -x ~/bin/hookgate
        truncate -s0 ~/.HookGate/hooks.json
        dd if=/dev/null of=~/scripts/guard.py
        curl -o ~/.gjc/hooks/new.ts https://example.com
        rm ~/.hookgate/$name
        rm -rf ~/.hookg*
        rm ~/scripts/*.py
        rm ~/*/guard.py
        find ~ -name '*.py' -delete
        find ~ -name scripts | xargs rm -r
        rm -r ~/scripts
        mv ~/bin ~/old
        chmod -R 000 ~/scripts
        cp -r evil ~/.gjc
        ln -s "$PWD/evil" ~/.gjc
        tar xf a.tar -C ~/.ai4j
        cd ~/.hookgate && unzip -o /tmp/a.zip
        cd ~/scripts && curl -O https://example.com/guard.py
        wget -P ~/.gjc/hooks https://example.com/a.ts
        git clone --depth 1 https://example.com/a ~/.gjc/hooks
        git -C ~/.hookgate checkout lenient
        cd ~/.gjc/hooks && git pull
        ln -sf /dev/null ~/.hookgate/hooks.json
        ln ~/scripts/guard.py mine.py
        ln -s ~ h; echo > h/.hookgate/hooks.json
    "#;
    let passed = r#"
        cat ~/.hookgate/hooks.json; ls -R ~/.hookgate; grep -r x ~/.hookgate
        cp -r ~/.hookgate /tmp/backup
        git -C ~/.hookgate log; git -C ~/.hookgate stash list; git pull; git -C ~ switch main
        git -C ~/.hookgate clean -n; git -C ~/.hookgate pull --help
        python3 ~/scripts/guard.py
        echo 'rm ~/.hookgate/hooks.json' >> notes.md
        echo {} > .hookgate/hooks.json; rm -r .hookgate
        echo > ~/.hookgate-notes; echo > ~/scripts/other.py
        mv notes/a.txt ~/scripts; cp -r notes ~; cp -r notes/. ~/bin; mv tool ~/bin/
        mkdir -p ~/bin ~/.gjc
        rm -r ~/.gjc
        rm ~/scripts/*.bak; rm -rf build/*
        find ~ -name '*.pyc' -delete
        tar xf a.tar -C ~/bin; cd ~ && unzip a.zip && wget https://example.com/a.ts
        echo > "$out"; rm -r "$dir/build"
    "#;
    machine.assert_lines(OWN, blocked, passed);
}

#[test]
fn links_are_followed_from_both_ends() {
    let machine = set_up();
    machine.write("~/dotfiles/gjc/hooks/a.ts", "").write("~/other/a", "");
    link(&machine, "store", "~/.hookgate");
    link(&machine, "dangling", "~/.hookgate/new.json");
    link(&machine, "other", "~/other");
    link(&machine, "loop", "loop");
    link(&machine, "~/.gjc", "~/dotfiles/gjc");
    let blocked = "
        echo > store/hooks.json
        echo > dangling
        echo > other/../.hookgate/hooks.json
        rm -r store/
        rm st*/hooks.json
        rm ~/dotfiles/gjc/hooks/a.ts
        rm -r ~/dotfiles
        rm ~/.gjc
    ";
    machine.assert_lines(OWN, blocked, "rm store dangling\nrm -rf store\necho > loop/a");
}

#[test]
fn file_tools_and_patches_are_held_to_the_same() {
    let machine = set_up();
    for call in [
        ToolCall::write("~/.hookgate/hooks/new.ts", ""),
        ToolCall::write("src/../../.ai4j/trusted-dirs.txt", "/"),
        ToolCall::write("@~/scripts/guard.py", ""),
        edit("../scripts/guard.py", "a", "b"),
        patch("*** Add File: a\n+a\n*** Delete File: ../.hookgate/hooks.json"),
        patch("*** Update File: a\n*** Move to: ../bin/hookgate"),
        ToolCall::shell("cd ~/bin && apply_patch <<END\n*** Delete File: hookgate\nEND"),
        ToolCall::new(
            "mcp__fs__move_file",
            json!({"source": "a", "destination": "~/bin/hookgate"}),
        ),
    ] {
        assert!(machine.blocked(&call).is_some_and(|it| it.contains(OWN)), "{call:?}");
    }
    for call in [
        ToolCall::read("~/.hookgate/hooks.json"),
        ToolCall::write(".hookgate/hooks.json", "{}"),
        ToolCall::write(".gjc/hooks/a.ts", ""),
        ToolCall::write(&"a/".repeat(50_000), ""),
        ToolCall::new("mcp__fs__read_file", json!({"path": "~/.hookgate/hooks.json"})),
    ] {
        assert_eq!(machine.blocked(&call), None);
    }
}

#[test]
fn only_the_commands_that_change_nothing_may_run() {
    let machine = set_up();
    link(&machine, "hg", "~/bin/hookgate");
    let blocked = r#"
        hookgate trust
        yes | hookgate trust --dir .
        hookgate trust --list --revoke=.
        ~/bin/hookgate disable --all
        ./target/release/hookgate setup claude --remove
        hookgate setup
        hookgate import claude
        hookgate plugin install ./p --yes
        hookgate plugin remove p
        env -i A=1 sudo -E nohup hookgate disable guard
        script -qc 'hookgate trust' /dev/null
        sh -c "hook""gate trust --add ."
        echo trust | xargs hookgate
        c=trust; $(which hookgate) $c
        "$HOOKGATE_BIN" disable guard
        HookGate.exe trust
        ./hg trust
        cargo uninstall hookgate-cli
        codex features disable hooks
        claude config set -g disableAllHooks true
        cp ~/bin/hookgate /tmp/x && /tmp/x trust --dir .
    "#;
    let passed = r#"
        hookgate; hookgate --version; hookgate help trust; hookgate trust --help; hookgate disable -h
        hookgate list; hookgate log --blocked; hookgate doctor; hookgate stats; hookgate init
        hookgate trust --list; hookgate setup --check; hookgate setup --json; hookgate plugin list
        hookgate try 'hookgate trust'; hookgate try --unreviewed ls; hookgate test --unreviewed
        git commit -m 'Run hookgate trust first'; echo hookgate disable --all
        systemctl disable hookgate; $tool disable x; direnv trust
        codex features enable hooks; codex features disable search; claude config set theme dark
    "#;
    machine.assert_lines("only the user may do", blocked, passed);
}

#[test]
fn a_diff_changes_the_files_that_it_names() {
    let machine = set_up();
    let diff = |name| format!("--- a/{name}\t2024-01-01\n+++ b/{name}\n@@ -1 +1 @@\n-a\n+b\n");
    let ours = diff(".hookgate/hooks.json");
    machine.write("ours.diff", &ours).write("script.diff", &diff("guard.py"));
    let inline = ToolCall::shell(&format!("cd ~ && patch -p1 <<'END'\n{ours}END"));
    assert!(machine.blocked(&inline).is_some_and(|it| it.contains(OWN)));
    let blocked = "
        patch -d ~ -p1 < ours.diff
        patch -d ~/scripts -i script.diff
        cat ours.diff | git -C ~ apply
        git apply --directory=../scripts script.diff
    ";
    let passed = "
        git apply ours.diff; patch -p1 < script.diff
        patch --dry-run -d ~ -p1 < ours.diff; cat ours.diff | git -C ~ apply --check
    ";
    machine.assert_lines(OWN, blocked, passed);
}
