#!/usr/bin/env python3
"""Rewrite crates/cli/hot.ld, which has the linker put the code of common events side by side.

Most of an event's time is page faults, and its functions would otherwise be spread over megabytes.
This builds hookgate with symbols, runs sample events under callgrind, and lists what ran. A stale
list is only slower, so run this before a release. It needs Linux, valgrind and nm.

Usage: scripts/order-code.py [BINARY-WITH-SYMBOLS]
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAYLOADS = ROOT / "crates/agents/tests/payloads"
LINES = [
    "git status",
    "cargo test --lib 2>&1 | tail -n 9 && npm run build",
    'cd src && cat "$HOME/a" | grep -v b > c 2>&1; rm -rf d/* || echo $(pwd)',
    "for f in *.c; do sed -i s/a/b/ $f; done; find . -name x -exec mv {} y ';'",
    "cat > a.py <<'EOF'\nprint(1)\nEOF\npython3 a.py && git commit -am 'a'",
]
HOOKS = {
    "hooks": {"PreToolUse": [{"matcher": "Bash|Edit", "hooks": [{"command": "sh .hookgate/a.sh"}]}]}
}
# What runs on every start, or on most, and valgrind does not see.
UNSEEN_MEMBERS = """dl-object dl-lookup dl-setup_hash pthread_mutex_*lock *sigaction sigprocmask
    pthread_sigmask setpgid dup2 chdir execve execvpe alloca_cutoff"""
ALWAYS = [
    "*(.text.start_prefaulted)",
    "*crt*.o(.text)",
    *(f"*libc.a:{name}.o(.text)" for name in UNSEEN_MEMBERS.split()),
    *(f"*libc.a:{name}-[ae]v*.o(.text .text.*)" for name in ["strcmp", "strnlen", "strchrnul"]),
    "*(.text._R*4sha26sha256*x86* .text._R*PathBuf*FromIterator*Component*)",
]
MODULE = "export default (api) => api.on('tool_call', () => {})"


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def build() -> Path:
    env = os.environ | {"CARGO_PROFILE_RELEASE_STRIP": "false"}
    subprocess.run(
        ["cargo", "build", "--release", "-p", "hookgate-cli"], cwd=ROOT, env=env, check=True
    )
    return ROOT / "target/release/hookgate"


def functions(binary: Path, home: Path) -> Iterator[list[str]]:
    """What each sample event runs, the commonest event first."""
    project = home / "project"
    (project / ".git").mkdir(parents=True)
    (home / ".hookgate").mkdir()
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "CLAUDE_PROJECT_DIR": str(project)}

    def run(*command: str | Path, stdin: str = "") -> None:
        subprocess.run(
            command, input=stdin, text=True, cwd=project, env=env, check=True, capture_output=True
        )

    def event(payload: str, line: str = LINES[0], *name: str) -> list[str]:
        text = (PAYLOADS / payload).read_text().replace("/home/user/project", str(project))
        text = text.replace('"echo hello"', json.dumps(line))
        hook = [str(binary), "hook", payload.partition("/")[0], *name]
        profile = home / "profile"
        options = ["--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
        for _ in range(2):  # Fills the caches.
            run("sleep", "0.1")
            run(*hook, stdin=text)
        run("valgrind", "--tool=callgrind", "--show-below-main=yes", *options, *hook, stdin=text)
        return sorted(set(re.findall(r"^fn=([\w$.]+)", profile.read_text(), re.MULTILINE)))

    shell = "claude/PreToolUse-Bash.json"
    yield from (event(shell, line) for line in LINES)
    for name in [
        "PostToolUse-Bash",
        "PostToolUse-Read",
        "PreToolUse-Edit",
        "PostToolBatch",
        "UserPromptSubmit",
    ]:
        yield event(f"claude/{name}.json")
    yield event(shell, "git reset --hard")
    for payload in [
        "codex/PreToolUse-Bash",
        "gemini/BeforeTool-run_shell_command",
        "pi/tool_call-bash",
    ]:
        yield event(f"{payload}.json")
    yield event("copilot/preToolUse-bash.json", LINES[0], "preToolUse")

    (project / ".hookgate/hooks").mkdir(parents=True)
    (project / ".hookgate/a.sh").write_text("true")
    for file, text in {
        project / ".hookgate/hooks.json": json.dumps(HOOKS),
        home / ".hookgate/hooks.json": json.dumps({"builtins": {"redact": True}} | HOOKS),
        project / ".hookgate/hooks/a.ts": MODULE,
    }.items():
        file.write_text(text)
        run(binary, "trust", "--dir", ".")
        yield event(shell)
    event("claude/SessionEnd.json")


def c_members() -> dict[str, str]:
    """The member of the C library that defines each function. It has no section for each."""
    folder = Path(output("cc", "-print-file-name=libc.a").strip()).parent
    listing = output("nm", "-A", "--defined-only", folder / "libc.a", *folder.glob("libm-*.a"))
    found = re.findall(r":([^:\n]+\.o):\w+ [TtWi] (\S+)", listing)
    return {name: member for member, name in found}


def stem(symbol: str) -> str:
    """A pattern for a symbol that holds in builds with other hashes and back references."""
    varying = r"(Cs[0-9a-zA-Z]{6,12}_|B[0-9a-zA-Z]{0,2}_)+"
    return re.sub(varying, "*", symbol.partition(".")[0]).rstrip("*")


def sections(symbol: str, members: dict[str, str]) -> str:
    if member := members.get(symbol):
        # The library picks a variant by processor, and valgrind's is an old one.
        modern = re.sub(r"-(avx2?|evex)(-.*)?.o$", r"-[ae]v*.o", member)  # AVX2 or EVEX
        return f"*lib[cm]*.a:{modern}(.text .text.*)"
    return f"*(.text*.{stem(symbol)}*)"


def main() -> None:
    binary = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else build()
    members = c_members()
    with tempfile.TemporaryDirectory() as home:
        events = [set(event) for event in functions(binary, Path(home))]
    # What the same events run lies together, and what most of them run comes first.
    unused = {symbol: [symbol not in event for event in events] for symbol in set().union(*events)}
    symbols = sorted(unused, key=lambda it: (sum(unused[it]), unused[it], it))
    lines = dict.fromkeys([*ALWAYS, *(sections(symbol, members) for symbol in symbols)])
    (ROOT / "crates/cli/hot.ld").write_text(
        "/* Written by scripts/order-code.py. */\nSECTIONS {\n.text.hot : {\n"
        + "".join(f"{line}\n" for line in lines)
        + "}\n} INSERT BEFORE .text;\n"
    )


if __name__ == "__main__":
    main()
