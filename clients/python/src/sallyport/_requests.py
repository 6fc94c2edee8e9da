from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from ._transport import Request
from ._types import BlockedError, Decision, Finding, Format, Role, SallyportError, Scanned, Violation


class Requests:
    """The operations of one run."""

    def __init__(self, run_id: str, agent_id: str | None) -> None:
        self._run = {"runId": run_id, "agentId": agent_id}
        self._token: str | None = None

    def open(self) -> Request[None]:
        def read(answer: dict[str, Any]) -> None:
            self._token = answer["runToken"]

        return Request("scan", {**self._run, "text": "", "role": "assistant"}, read)

    def end(self) -> Request[None]:
        fields = self._fields()
        self._token = None
        return Request("end", fields, lambda _: None)

    def input(self, text: str, role: Role, format: Format, call: Decision | None) -> Request[Scanned]:
        answered = None if call is None else {"tool": call.tool, "input": call.input}
        fields = self._fields(text=text, role=role, format=format, call=answered)
        return Request("scan", fields, lambda answer: _scanned(text, answer))

    def output(self, text: str, format: Format) -> Request[Scanned]:
        return Request("restore", self._fields(text=text, format=format), lambda answer: _scanned(text, answer))

    def inspect(
        self, tool: str, input: Any, schema: Mapping[str, Any] | None, cents: float | None
    ) -> Request[Decision]:
        fields = self._fields(tool=tool, input=input, schema=schema, estimatedCostCents=cents)
        return Request("inspect", fields, lambda answer: _decision(tool, answer))

    def record(self, call: Decision, result: Any, cents: float | None, latency_ms: float | None) -> Request[None]:
        outcome = {"result": result, "costCents": cents, "latencyMs": latency_ms}
        return Request("record", self._fields(tool=call.tool, sequence=call.sequence, **outcome), lambda _: None)

    def _fields(self, **fields: Any) -> dict[str, Any]:
        if self._token is None:
            raise SallyportError("The run is not open. Use it in a `with` or `async with` block.")
        return {**self._run, "runToken": self._token, **fields}


def _scanned(text: str, answer: dict[str, Any]) -> Scanned:
    if answer["blocked"] is not False:
        raise BlockedError(answer["reason"])
    found = answer["findings"]
    index = _python_offsets(text) if found and not text.isascii() else None
    findings = (
        Finding(each["kind"], each["type"], *(index[each[edge]] if index else each[edge] for edge in ("start", "end")))
        for each in found
    )
    return Scanned(answer["text"], tuple(findings))


def _python_offsets(text: str) -> dict[int, int]:
    """The API counts UTF-16 code units, of which an emoji has two."""
    units = accumulate((2 if ord(character) > 0xFFFF else 1 for character in text), initial=0)
    return {unit: index for index, unit in enumerate(units)}


def _decision(tool: str, answer: dict[str, Any]) -> Decision:
    given = answer.get("violation")
    violation = given and Violation(*(given[key] for key in ("layer", "rule", "score", "level", "message")))
    sequence = answer["sequence"] if answer["action"] == "allow" else None
    return Decision(answer["action"], tool, answer.get("input"), violation, answer.get("wouldBe"), sequence)
