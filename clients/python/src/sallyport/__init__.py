"""A client for the decision API of `sallyport serve`. It holds no rule, and fails closed."""

from ._client import Run, Sallyport
from ._tools import guard_tool
from ._types import BlockedError, Decision, Finding, SallyportError, Scanned, ToolError, ToolRefusedError, Violation

__all__ = [
    "BlockedError",
    "Decision",
    "Finding",
    "Run",
    "Sallyport",
    "SallyportError",
    "Scanned",
    "ToolError",
    "ToolRefusedError",
    "Violation",
    "guard_tool",
]
