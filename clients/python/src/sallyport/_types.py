from dataclasses import dataclass, field
from typing import Any, Literal

Action = Literal["allow", "ask", "deny"]
Role = Literal["user", "system", "assistant", "tool"]
Format = Literal["text", "json"]


@dataclass(frozen=True)
class Finding:
    """Where a value was. The offsets are Python's, so `text[start:end]` is that value."""

    kind: str
    type: str
    start: int
    end: int


@dataclass(frozen=True)
class Scanned:
    text: str
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Violation:
    layer: str
    rule: str
    score: int
    level: str
    message: str


@dataclass(frozen=True)
class Decision:
    action: Action
    tool: str
    input: Any = field(default=None, repr=False)
    """For an allowed call: the arguments to run with, with their values restored."""
    violation: Violation | None = None
    would_be: Action | None = None
    """What the action would have been, but for shadow mode."""
    sequence: int | None = None

    @property
    def allowed(self) -> bool:
        return self.action == "allow"

    def __bool__(self) -> bool:
        # Otherwise `if run.inspect(...)` would run every call.
        return self.allowed


class SallyportError(Exception):
    """There is no verdict, or it is a refusal. Either way, do not go on."""


class BlockedError(SallyportError):
    """A scanner refused the text."""


class ToolRefusedError(SallyportError):
    """The tool was not run. The message is written for the agent."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision.violation.message if decision.violation else "The call was refused.")
        self.decision = decision


class ToolError(SallyportError):
    """Takes the place of a tool's own exception whose message held a protected value."""
