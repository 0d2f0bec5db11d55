"""`install` and `run`."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import mcp_server
from .agents import AGENTS, Setup
from .isolation import isolate
from .model import MockModel
from .process import execute
from .script import RigError

NODE_VERSION = "24.16.0"
SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"]


def tool_dirs(tools: Path, version: str | None = None) -> tuple[Path, Path]:
    """Where `install` puts node's programs, and the agents' or those of one older version."""
    return tools / "node/bin", tools / (version or "pkgs") / "node_modules/.bin"


def install(args: argparse.Namespace) -> None:
    node_bin, _ = tool_dirs(args.dir)
    npm = shutil.which("npm")
    if npm is None:
        raise RigError("install needs npm on PATH")
    env = os.environ | {"PATH": os.pathsep.join([str(node_bin), *os.get_exec_path()])}

    def call(*command: str | Path) -> None:
        if subprocess.run(command, env=env, stdout=sys.stderr).returncode != 0:
            raise RigError(f"failed: {shlex.join(map(str, command))}")

    if not (node_bin / "node").exists():
        micromamba = shutil.which("micromamba")
        if micromamba is None:
            raise RigError(f"install needs micromamba, or node {NODE_VERSION} in {node_bin}")
        node = f"nodejs={NODE_VERSION}"
        call(micromamba, "create", "-qy", "-p", node_bin.parent, "-c", "conda-forge", node)
    packages = [AGENTS[name].package for name in args.only or AGENTS]
    options = ["--save-exact", "--no-audit", "--no-fund"]
    call(npm, "install", "--prefix", args.dir / "pkgs", *options, *packages)
    for agent in (AGENTS[name] for name in args.only or AGENTS):
        for version in agent.older_versions:
            older = f"{agent.package.rpartition('@')[0]}@{version}"
            call(npm, "install", "--prefix", args.dir / version, *options, older)


def clean_environment(args: argparse.Namespace, scratch: str) -> dict[str, str]:
    path = [*args.path, *tool_dirs(args.tools, args.version), *SYSTEM_PATH]
    return {
        "HOME": str(args.home),
        "PATH": os.pathsep.join(map(str, path)),
        "PWD": str(args.workspace),
        "TMPDIR": scratch,
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "dumb",
        "NO_COLOR": "1",
    }


def run(args: argparse.Namespace) -> None:
    agent = AGENTS[args.agent]
    program = tool_dirs(args.tools, args.version)[1] / args.agent
    if not program.exists():
        raise RigError(
            f"{program} is missing; run `python3 -m tests.rig install {args.tools}` first"
        )
    calls = [agent.translate(step, args.workspace) for step in args.steps]
    isolated = isolate(args.in_namespace, args.require_isolation)
    args.home.mkdir(parents=True, exist_ok=True)
    args.workspace.mkdir(parents=True, exist_ok=True)

    for server in {step.target for step in args.steps if step.kind == "mcp"}:
        command = [sys.executable, mcp_server.__file__, str(args.workspace)]
        agent.add_mcp_server(args.home, server, command)

    model = MockModel(calls, args.input_tokens)
    scratch_dir = tempfile.TemporaryDirectory(prefix="agent-rig-", ignore_cleanup_errors=True)
    with model.serving(), scratch_dir as scratch:
        env = clean_environment(args, scratch)
        if not isolated:
            env |= {"HTTP_PROXY": model.url, "HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
        env |= dict(args.env)
        setup = Setup(
            program=str(program),
            url=model.url,
            home=args.home,
            workspace=args.workspace,
            env=env,
            prompt=args.prompt,
            model=args.model or agent.model,
            allow_tools=args.permissions == "allow",
            trust=not args.no_trust,
            extra_args=args.arg,
        )
        launch = agent.launch(setup)
        command = [setup.program, *launch.args]
        result = execute(command, args.workspace, launch.env | env, args.timeout)
    result |= {"isolated": isolated, "calls_made": model.calls_made, "requests": model.requests}
    print(json.dumps(result, indent=1))
