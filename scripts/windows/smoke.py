"""Tries a Windows build of hookgate as a new user would, in a throwaway home folder.

python scripts/windows/smoke.py hookgate.exe                  on Windows
python scripts/windows/smoke.py hookgate.exe --wine-home DIR  as `under-wine` calls it
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

GUARD = '@find "pip" >nul\r\n@if errorlevel 1 exit 0\r\n@echo Use uv. 1>&2\r\n@exit 2\r\n'
MODULE = """export default (api: any) => api.on("tool_call", (call: any) => {
  const block = call.commands.some((it: any) => it.program === "yarn");
  return { block, reason: "Use pnpm." };
});
"""


class Machine:
    """hookgate, a home folder, and a project in it."""

    def __init__(self, command: list[str], home: Path) -> None:
        self.command, self.home, self.project = command, home, home / "my project"
        (self.project / ".git").mkdir(parents=True)

    def write(self, path: str, text: str) -> None:
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def run(self, *args: str, stdin: str = "", exit_code: int = 0) -> str:
        # Files, not pipes: under Wine a resident process would keep a pipe open.
        with tempfile.TemporaryFile() as output:
            code = subprocess.run(
                [*self.command, *args],
                cwd=self.project,
                env=os.environ | {"USERPROFILE": str(self.home)},
                input=stdin.encode(),
                stdout=output,
                stderr=subprocess.STDOUT,
                timeout=120,
            ).returncode
            output.seek(0)
            text = output.read().decode()
        assert code == exit_code, f"hookgate {args} exited with {code}: {text}"
        return text

    def send(self, event: str, line: str = "", **fields: Any) -> str:
        """Sends an event as Claude Code would. The line is only text."""
        call = {"tool_name": "PowerShell", "tool_input": {"command": line}, "tool_use_id": line}
        payload = {"hook_event_name": event, "session_id": "s", **call, **fields}
        reply = self.run("hook", "claude", stdin=json.dumps(payload))
        print(f"  {event} {line}: {reply.strip() or 'no reply'}")
        return reply


def setup_registers_and_removes(machine: Machine) -> None:
    if machine.command[0] == "wine":
        # Wine has no PowerShell to run the registered line in, and `setup` has to say so.
        assert "did not get through" in machine.run("setup", "claude", exit_code=1)
    else:
        assert "was blocked" in machine.run("setup", "claude")
    settings = machine.home / ".claude/settings.json"
    assert "hookgate.exe" in settings.read_text()
    machine.run("setup", "--check", "claude")
    machine.run("setup", "--remove")
    assert not settings.exists()


def built_ins_block(machine: Machine) -> None:
    assert machine.send("PreToolUse", "Get-ChildItem") == ""
    for line in [
        "git reset --hard",
        "Remove-Item -Recurse -Force $HOME",
        r"Set-Content $HOME\.HOOKGATE\hooks.json '{}'",
    ]:
        assert '"deny"' in machine.send("PreToolUse", line), line


def an_approved_command_hook_runs_and_a_changed_one_does_not(machine: Machine) -> None:
    hook = {"command": r".hookgate\guard.cmd"}
    machine.write(
        ".hookgate/hooks.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
    )
    machine.write(".hookgate/guard.cmd", GUARD)
    machine.run("trust", "--dir", ".")
    assert "Use uv." in machine.send("PreToolUse", "pip install flask")
    assert machine.send("PreToolUse", "uv add flask") == ""

    machine.write(".hookgate/guard.cmd", "@exit 0\r\n")
    assert '"deny"' in machine.send("PreToolUse", "pip install flask")
    machine.write(".hookgate/guard.cmd", GUARD)


def a_module_runs(machine: Machine) -> None:
    machine.write(".hookgate/hooks/guard.ts", MODULE)
    machine.run("trust", "--dir", ".")
    assert "Use pnpm." in machine.send("PreToolUse", "yarn add react")
    assert machine.send("PreToolUse", "pnpm add react") == ""


def undo_takes_a_call_back(machine: Machine) -> None:
    machine.write("notes/kept.md", "before\r\n")
    machine.write("gone.txt", "lost?")
    machine.send("PreToolUse", r".\tidy.ps1")
    machine.write("notes/kept.md", "after!\r\n")
    machine.write("new.txt", "")
    (machine.project / "gone.txt").unlink()
    machine.send("PostToolUse", r".\tidy.ps1", tool_response={"stdout": "", "stderr": ""})

    machine.run("undo", "--yes")
    assert (machine.project / "notes/kept.md").read_bytes() == b"before\r\n"
    assert (machine.project / "gone.txt").read_bytes() == b"lost?"
    assert not (machine.project / "new.txt").exists()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--wine-home", type=Path, help="the user's folder in a new Wine prefix")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        command = ["wine", args.binary] if args.wine_home else [args.binary]
        machine = Machine(command, args.wine_home or Path(scratch))
        for step in [
            built_ins_block,
            an_approved_command_hook_runs_and_a_changed_one_does_not,
            a_module_runs,
            undo_takes_a_call_back,
            setup_registers_and_removes,
        ]:
            step(machine)
            print("ok:", step.__name__.replace("_", " "))
        machine.send("SessionEnd")


if __name__ == "__main__":
    main()
