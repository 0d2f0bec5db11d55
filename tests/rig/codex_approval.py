"""Codex skips hooks that nobody has approved, and says nothing."""

import json
import subprocess
import threading
from pathlib import Path

from .process import end_process_group
from .script import Json, RigError


def approve_hooks(program: str, config: list[str], workspace: Path, env: dict[str, str]) -> None:
    """Approve the configured hooks, as a user does on Codex's /hooks screen."""
    server = subprocess.Popen(
        [program, "app-server", *config],
        cwd=workspace,
        env=env,
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    watchdog = threading.Timer(60, end_process_group, [server])
    watchdog.start()

    def ask(method: str, params: Json) -> Json:
        assert server.stdout is not None
        request = {"id": method, "method": method, "params": params}
        print(json.dumps(request), file=server.stdin, flush=True)
        for reply in map(json.loads, server.stdout):
            if reply.get("id") == method:
                if "error" in reply:
                    raise RigError(f"codex app-server refused {method}: {reply['error']}")
                result: Json = reply["result"]
                return result
        raise RigError(f"codex app-server ended without answering {method}")

    try:
        ask("initialize", {"clientInfo": {"name": "rig", "version": "1"}})
        listing = ask("hooks/list", {"cwds": [str(workspace)]})
        state = {
            hook["key"]: {"trusted_hash": hook["currentHash"]}
            for entry in listing["data"]
            for hook in entry["hooks"]
            if hook["trustStatus"] in ("untrusted", "modified")
        }
        if state:
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            ask("config/batchWrite", {"edits": [edit]})
    finally:
        watchdog.cancel()
        end_process_group(server)
