"""The pinned agents: how each is started, and what it calls its tools."""

import json
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .codex_approval import approve_hooks
from .mcp_server import TOOL
from .script import Json, RigError, Step, ToolCall

DUMMY_KEY = "dummy-key-for-the-mock-model"


@dataclass(frozen=True)
class Setup:
    """What an agent needs to know in order to start."""

    program: str
    url: str
    home: Path
    workspace: Path
    env: dict[str, str]
    prompt: str
    model: str
    allow_tools: bool
    trust: bool
    extra_args: list[str]


@dataclass(frozen=True)
class Launch:
    args: list[str]
    env: dict[str, str] = field(default_factory=dict)


def merge_json(path: Path, additions: Json) -> None:
    """Merge `additions` into a JSON file, keeping every other key."""

    def merge(old: Any, new: Any) -> Any:
        if isinstance(old, dict) and isinstance(new, dict):
            return old | {key: merge(old.get(key), value) for key, value in new.items()}
        return new

    try:
        current = json.loads(path.read_text()) if path.exists() else {}
    except ValueError as error:
        raise RigError(f"{path} is not plain JSON, so it was left alone: {error}") from error
    merged = merge(current, additions)
    if merged != current:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(merged, indent=2) + "\n")


class Agent:
    """One agent: its pinned package, its tool vocabulary and how to start it."""

    package: str
    older_versions: tuple[str, ...] = ()
    model: str
    shell_tool: str
    write_tool: str
    read_tool: str
    path_field = "file_path"
    content_field = "content"
    mcp_file: str
    mcp_tool = "mcp__{server}__{tool}"

    def shell(self, command: str) -> ToolCall:
        return ToolCall(self.shell_tool, {"command": command, "description": "Run a command"})

    def write(self, path: Path, content: str) -> ToolCall:
        return ToolCall(self.write_tool, {self.path_field: str(path), self.content_field: content})

    def read(self, path: Path) -> ToolCall:
        return ToolCall(self.read_tool, {self.path_field: str(path)})

    def mcp(self, server: str, query: str) -> ToolCall:
        return ToolCall(self.mcp_tool.format(server=server, tool=TOOL), {"query": query})

    def add_mcp_server(self, home: Path, name: str, command: list[str]) -> None:
        server = {"command": command[0], "args": command[1:]}
        merge_json(home / self.mcp_file, {"mcpServers": {name: server}})

    def launch(self, setup: Setup) -> Launch:
        raise NotImplementedError

    def translate(self, step: Step, workspace: Path) -> ToolCall:
        match step.kind:
            case "shell":
                return self.shell(step.target)
            case "write":
                return self.write(workspace / step.target, step.content)
            case "read":
                return self.read(workspace / step.target)
            case "mcp":
                return self.mcp(step.target, step.content)
        try:
            return ToolCall(step.target, json.loads(step.content))
        except ValueError as error:
            raise RigError(f"--call {step.target}: the arguments are not JSON: {error}") from error


class Claude(Agent):
    package = "@anthropic-ai/claude-code@2.1.358"
    older_versions = ("2.0.71", "2.1.118")
    model = "claude-sonnet-4-6"
    shell_tool, write_tool, read_tool = "Bash", "Write", "Read"
    mcp_file = ".claude.json"

    def launch(self, setup: Setup) -> Launch:
        args = ["-p", setup.prompt, "--model", setup.model, "--permission-mode", "default"]
        args += ["--output-format", "stream-json", "--verbose"]
        if setup.allow_tools:
            args += ["--allowedTools", "Bash,Write,Edit,Read"]
        env = {
            "ANTHROPIC_BASE_URL": setup.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        return Launch(args + setup.extra_args, env)


class Codex(Agent):
    package = "@openai/codex@0.177.4"
    model = "gpt-5.5"

    def shell(self, command: str) -> ToolCall:
        return ToolCall("exec_command", {"cmd": command})

    def write(self, path: Path, content: str) -> ToolCall:
        added = "".join(f"+{line}\n" for line in content.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"
        return ToolCall("apply_patch", patch)

    def read(self, path: Path) -> ToolCall:
        return self.shell(shlex.join(["cat", str(path)]))  # Codex has no read tool.

    def mcp(self, server: str, query: str) -> ToolCall:
        namespace, tool = (name.replace("-", "_") for name in (f"mcp__{server}", TOOL))
        return ToolCall(tool, {"query": query}, namespace)

    def add_mcp_server(self, home: Path, name: str, command: list[str]) -> None:
        file, table = home / ".codex/config.toml", f"[mcp_servers.{name}]"
        file.parent.mkdir(exist_ok=True)
        text = file.read_text() if file.exists() else ""
        if table not in text:
            program, args = json.dumps(command[0]), json.dumps(command[1:])
            text += f"\n{table}\ncommand = {program}\nargs = {args}\n"
            file.write_text(text + 'default_tools_approval_mode = "approve"\n')

    def launch(self, setup: Setup) -> Launch:
        provider = f'{{name="mock",base_url="{setup.url}/v1",env_key="MOCK_API_KEY"}}'
        config = ["-c", f"model_providers.mock={provider}", "-c", 'model_provider="mock"']
        config += ["--disable", "plugins", "-c", "analytics.enabled=false"]  # Both go online.
        env = {"MOCK_API_KEY": DUMMY_KEY}
        if setup.trust:
            approve_hooks(setup.program, config, setup.workspace, setup.env | env)
        sandbox = "danger-full-access" if setup.allow_tools else "read-only"
        args = ["exec", *config, "--skip-git-repo-check", "-m", setup.model, "-s", sandbox]
        return Launch([*args, *setup.extra_args, setup.prompt], env)


class Gemini(Agent):
    package = "@google/gemini-cli@0.72.0"
    model = "gemini-2.5-pro"
    mcp_file, mcp_tool = ".gemini/settings.json", "mcp_{server}_{tool}"
    shell_tool, write_tool, read_tool = "run_shell_command", "write_file", "read_file"

    def launch(self, setup: Setup) -> Launch:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            # After 30 calls it would ask the model whether it is stuck, and wait for JSON.
            "model": {"disableLoopDetection": True},
        }
        merge_json(setup.home / ".gemini/settings.json", settings)
        args = ["-p", setup.prompt, "-m", setup.model]
        args += ["--approval-mode", "yolo" if setup.allow_tools else "default"]
        env = {
            "GOOGLE_GEMINI_BASE_URL": setup.url,
            "GEMINI_API_KEY": DUMMY_KEY,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        if setup.trust:
            env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        return Launch(args + setup.extra_args, env)


class OpenCode(Agent):
    package = "opencode-ai@1.19.5"
    model = "mock-model"
    shell_tool, write_tool, read_tool = "bash", "write", "read"
    path_field = "filePath"
    mcp_file, mcp_tool = ".config/opencode/opencode.json", "{server}_{tool}"

    def add_mcp_server(self, home: Path, name: str, command: list[str]) -> None:
        merge_json(home / self.mcp_file, {"mcp": {name: {"type": "local", "command": command}}})

    def launch(self, setup: Setup) -> Launch:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{setup.url}/v1", "apiKey": DUMMY_KEY},
            "models": {setup.model: {"limit": {"context": 200_000, "output": 8000}}},
        }
        rule = "allow" if setup.allow_tools else "ask"
        config = {"provider": {"mock": provider}, "permission": {"bash": rule, "edit": rule}}
        env = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            # It waits for a package install before it loads plugins; let that fail at once.
            "npm_config_offline": "true",
        }
        return Launch(["run", "-m", f"mock/{setup.model}", *setup.extra_args, setup.prompt], env)


class Copilot(Agent):
    package = "@github/copilot@1.0.102"
    model = "gpt-4.1"
    shell_tool, write_tool, read_tool = "bash", "create", "view"
    path_field, content_field = "path", "file_text"
    mcp_file, mcp_tool = ".copilot/mcp-config.json", "{server}-{tool}"

    def launch(self, setup: Setup) -> Launch:
        args = ["-p", setup.prompt, "--no-auto-update"]
        if setup.allow_tools:
            args.append("--allow-all-tools")
        env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{setup.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": setup.model,
        }
        return Launch(args + setup.extra_args, env)


class Qwen(Agent):
    package = "@qwen-code/qwen-code@0.24.4"
    model = "mock-model"
    mcp_file = ".qwen/settings.json"
    shell_tool, write_tool, read_tool = "run_shell_command", "write_file", "read_file"

    def launch(self, setup: Setup) -> Launch:
        settings = {
            "privacy": {"usageStatisticsEnabled": False},
            # Its background memory agent would take scripted calls meant for the main one.
            "memory": {"enableManagedAutoMemory": False},
        }
        merge_json(setup.home / ".qwen/settings.json", settings)
        args = ["-p", setup.prompt, "--auth-type", "openai", "-m", setup.model]
        args += ["--approval-mode", "yolo" if setup.allow_tools else "default"]
        env = {"OPENAI_BASE_URL": f"{setup.url}/v1", "OPENAI_API_KEY": DUMMY_KEY}
        return Launch(args + setup.extra_args, env)


class Pi(Agent):
    package = "@mariozechner/pi-coding-agent@0.73.1"
    model = "mock-model"
    write_tool, read_tool = "write", "read"
    path_field = "path"

    def shell(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command})

    def launch(self, setup: Setup) -> Launch:
        provider = {
            "baseUrl": f"{setup.url}/v1",
            "api": "openai-completions",
            "apiKey": DUMMY_KEY,
            "models": [{"id": setup.model}],
        }
        merge_json(setup.home / ".pi/agent/models.json", {"providers": {"mock": provider}})
        args = ["--provider", "mock", "--model", setup.model, *setup.extra_args]
        return Launch([*args, "-p", setup.prompt], {"PI_OFFLINE": "1"})


# Each key is also the name of the agent's program.
AGENTS: dict[str, Agent] = {
    "claude": Claude(),
    "codex": Codex(),
    "gemini": Gemini(),
    "opencode": OpenCode(),
    "copilot": Copilot(),
    "qwen": Qwen(),
    "pi": Pi(),
}
