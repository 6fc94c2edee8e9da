import os
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import Any
from uuid import uuid4

from ._requests import Requests
from ._transport import Transport
from ._types import Decision, Format, Role, SallyportError, Scanned

current_run: ContextVar["Run | None"] = ContextVar("sallyport_run", default=None)


class Sallyport:
    """A connection to `sallyport serve`. Make one and share it.

    `url` and `key` default to SALLYPORT_URL and SALLYPORT_GATEWAY_KEY. The time-out, in seconds, outlasts
    the five minutes for which a call may wait for approval.
    """

    def __init__(self, url: str | None = None, *, key: str | None = None, timeout: float = 330) -> None:
        url = url or os.environ.get("SALLYPORT_URL") or "http://127.0.0.1:8787"
        self._transport = Transport(url, key or os.environ.get("SALLYPORT_GATEWAY_KEY"), timeout)

    def run(self, run_id: str | None = None, *, agent_id: str | None = None) -> "Run":
        """One conversation or task, for a `with` or `async with` block."""
        return Run(self._transport, Requests(run_id or str(uuid4()), agent_id))

    def close(self) -> None:
        self._transport.close()

    async def aclose(self) -> None:
        await self._transport.aclose()


class Run:
    """Holds the values that it masked, until its block ends. Each method has a twin to await, named with `a`."""

    def __init__(self, transport: Transport, requests: Requests) -> None:
        self._transport = transport
        self._requests = requests
        self._outer: Run | None = None

    def __enter__(self) -> "Run":
        self._transport.send(self._requests.open())
        return self._become_current()

    async def __aenter__(self) -> "Run":
        await self._transport.asend(self._requests.open())
        return self._become_current()

    # A run that cannot be ended expires by itself, and that must not hide the block's own outcome.
    def __exit__(self, *_: object) -> None:
        current_run.set(self._outer)
        with suppress(SallyportError):
            self._transport.send(self._requests.end())

    async def __aexit__(self, *_: object) -> None:
        current_run.set(self._outer)
        with suppress(SallyportError):
            await self._transport.asend(self._requests.end())

    def input(
        self, text: str, *, role: Role = "user", format: Format = "text", call: Decision | None = None
    ) -> Scanned:
        """Guards text on its way to the model. For a tool's result, give the `call`. Raises `BlockedError`."""
        return self._transport.send(self._requests.input(text, role, format, call))

    async def ainput(
        self, text: str, *, role: Role = "user", format: Format = "text", call: Decision | None = None
    ) -> Scanned:
        return await self._transport.asend(self._requests.input(text, role, format, call))

    def output(self, text: str, *, format: Format = "text") -> Scanned:
        """Guards text from the model, and puts the personal data back. Raises `BlockedError`."""
        return self._transport.send(self._requests.output(text, format))

    async def aoutput(self, text: str, *, format: Format = "text") -> Scanned:
        return await self._transport.asend(self._requests.output(text, format))

    def inspect(
        self, tool: str, input: Any, *, schema: Mapping[str, Any] | None = None, cost_cents: float | None = None
    ) -> Decision:
        """Judges a tool call. Run it only if the decision is `allowed`, and with the decision's `input`."""
        return self._transport.send(self._requests.inspect(tool, input, schema, cost_cents))

    async def ainspect(
        self, tool: str, input: Any, *, schema: Mapping[str, Any] | None = None, cost_cents: float | None = None
    ) -> Decision:
        return await self._transport.asend(self._requests.inspect(tool, input, schema, cost_cents))

    def record(
        self, call: Decision, result: Any = None, *, cost_cents: float | None = None, latency_ms: float | None = None
    ) -> None:
        """Says how an allowed call went. Its result tells polling from a loop."""
        self._transport.send(self._requests.record(call, result, cost_cents, latency_ms))

    async def arecord(
        self, call: Decision, result: Any = None, *, cost_cents: float | None = None, latency_ms: float | None = None
    ) -> None:
        await self._transport.asend(self._requests.record(call, result, cost_cents, latency_ms))

    def _become_current(self) -> "Run":
        self._outer = current_run.get()
        current_run.set(self)
        return self
