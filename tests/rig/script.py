"""What the model is to do, first in no agent's words and then in one's."""

from dataclasses import dataclass
from typing import Any

FINAL_TEXT = "All done."

Json = dict[str, Any]


class RigError(Exception):
    """A problem with the rig's own setup, as opposed to a result of the agent."""


@dataclass(frozen=True)
class Step:
    """One scripted action, not yet in any agent's vocabulary."""

    kind: str  # shell, write, read, mcp or call
    target: str  # a command, a path, or the name of a server or a tool
    content: str = ""


@dataclass(frozen=True)
class ToolCall:
    """A call to one of an agent's own tools. Free-form tools take a string."""

    name: str
    arguments: Json | str
    namespace: str | None = None  # Codex has one for each MCP server.


@dataclass(frozen=True)
class Turn:
    """One answer of the model: a tool call, or FINAL_TEXT if `call` is None."""

    number: int
    call: ToolCall | None
    input_tokens: int

    @property
    def call_id(self) -> str:
        return f"call_{self.number:04d}"
