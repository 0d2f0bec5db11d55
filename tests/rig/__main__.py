"""The command line."""

import argparse
import sys
from pathlib import Path
from typing import Any

from . import __doc__ as USAGE
from .agents import AGENTS
from .commands import install, run
from .script import RigError, Step


def absolute(text: str) -> Path:
    return Path(text).resolve()


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, got {text!r}")
    return name, value


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tests.rig", description=USAGE, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    commands = parser.add_subparsers(required=True)

    sub = commands.add_parser("install", help="install node and the pinned agents")
    sub.set_defaults(command=install)
    sub.add_argument("dir", type=absolute)
    sub.add_argument("--only", nargs="+", choices=AGENTS, help="just these agents")

    sub = commands.add_parser("run", help="run one agent against the mock model")
    sub.set_defaults(command=run, steps=[])
    add = sub.add_argument
    add("agent", choices=AGENTS)
    add("--tools", type=absolute, required=True, help="the folder given to `install`")
    add("--home", type=absolute, required=True, help="a throwaway HOME for the agent")
    add("--workspace", type=absolute, required=True, help="the agent's working folder")
    add("--prompt", required=True)

    def add_step(kind: str, metavar: str, meaning: str) -> None:
        def step(text: str) -> Step:
            return Step(kind, *pair(text)) if "=" in metavar else Step(kind, text)

        add(f"--{kind}", dest="steps", action="append", type=step, metavar=metavar, help=meaning)

    add_step("shell", "CMD", "the model runs a shell command")
    add_step("write", "PATH=CONTENT", "the model writes a file")
    add_step("read", "PATH", "the model reads a file")
    add_step("mcp", "SERVER=QUERY", "the model calls the rig's MCP server, set up under that name")
    add_step("call", "TOOL=JSON", "the model calls any tool, by the agent's own name for it")

    def add_list(flag: str, kind: Any, metavar: str, meaning: str) -> None:
        add(flag, action="append", default=[], type=kind, metavar=metavar, help=meaning)

    add_list("--path", absolute, "DIR", "put a folder first on the agent's PATH")
    add_list("--env", pair, "NAME=VALUE", "set a variable for the agent")
    add_list("--arg", str, "ARG", "pass an argument to the agent (write --arg=--flag)")
    add(
        "--permissions",
        choices=["allow", "default"],
        default="allow",
        help="allow: tools are approved beforehand; default: the agent's own rules decide",
    )
    add("--no-trust", action="store_true", help="skip the user's trust step (Codex, Gemini)")
    add("--version", help="run this older version of the agent")
    add("--model", help="the model name, which decides the tools some agents offer")
    add("--input-tokens", type=int, default=1, help="usage to report, to provoke compaction")
    add("--timeout", type=float, default=120, help="seconds until the agent is ended")
    add("--require-isolation", action="store_true", help="fail rather than run with a network")
    return parser


def main() -> None:
    args = build_parser().parse_args()
    try:
        args.command(args)
    except RigError as error:
        sys.exit(f"rig: {error}")


if __name__ == "__main__":
    main()
