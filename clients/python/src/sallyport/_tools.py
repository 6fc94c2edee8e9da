import functools
import hashlib
import inspect
import json
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any, ParamSpec, TypeVar, cast, overload

from ._client import Run, current_run
from ._types import Decision, Format, SallyportError, ToolError, ToolRefusedError
from ._values import Arguments, to_json

P = ParamSpec("P")
R = TypeVar("R")


class _Outcome:
    """What a tool returned or raised, as text for the guard. Agents show both to the model."""

    def __init__(self, started: float, result: Any = None, error: Exception | None = None) -> None:
        self.latency_ms = (time.perf_counter() - started) * 1000
        self._result, self._error = result, error
        shown = result if error is None else str(error)
        self.format: Format = "text" if isinstance(shown, str) else "json"
        self.text = shown if isinstance(shown, str) else to_json(shown, "The tool ran, but its result")
        self.digest = hashlib.sha256(self.text.encode(errors="replace")).hexdigest()

    def deliver(self, guarded: str) -> Any:
        if self._error is not None:
            raise self._error if guarded == self.text else ToolError(f"{type(self._error).__name__}: {guarded}")
        if guarded == self.text:
            return self._result
        return guarded if self.format == "text" else json.loads(guarded)


def _admit(decision: Decision, arguments: Arguments) -> float:
    if not decision.allowed:
        raise ToolRefusedError(decision)
    arguments.restore(decision.input)
    return time.perf_counter()


@overload
def guard_tool(function: Callable[P, R], /) -> Callable[P, R]: ...
@overload
def guard_tool(
    *,
    name: str | None = None,
    schema: Mapping[str, Any] | None = None,
    cost_cents: float | None = None,
    ignore: Collection[str] = (),
    run: Run | None = None,
) -> Callable[[Callable[P, R]], Callable[P, R]]: ...
def guard_tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    schema: Mapping[str, Any] | None = None,
    cost_cents: float | None = None,
    ignore: Collection[str] = (),
    run: Run | None = None,
) -> Any:
    """Guards a tool: inspects each call, runs it with its values restored, and masks its result.

    The call belongs to `run`, or else to the run whose block it is made in. `ignore` names the arguments that
    do not come from the model, such as a context. A call that may not run raises `ToolRefusedError`.
    """

    def decorate(tool: Callable[P, R]) -> Callable[P, R]:
        if inspect.isgeneratorfunction(tool) or inspect.isasyncgenfunction(tool):
            raise TypeError("A generator cannot be guarded, since its result would leave in pieces.")
        signature = inspect.signature(tool)
        tool_name = name or tool.__name__

        def begin(args: Any, kwargs: Any) -> tuple[Run, Arguments]:
            active = run or current_run.get()
            if active is None:
                raise SallyportError(
                    f"{tool_name} was called outside any run. In a new thread, give guard_tool the run."
                )
            return active, Arguments(signature.bind(*args, **kwargs), ignore)

        def call(*args: Any, **kwargs: Any) -> Any:
            active, arguments = begin(args, kwargs)
            decision = active.inspect(tool_name, arguments.json, schema=schema, cost_cents=cost_cents)
            started = _admit(decision, arguments)
            try:
                result, error = tool(*arguments.bound.args, **arguments.bound.kwargs), None
            except Exception as raised:
                result, error = None, raised
            outcome = _Outcome(started, result, error)
            active.record(decision, outcome.digest, latency_ms=outcome.latency_ms)
            return outcome.deliver(active.input(outcome.text, role="tool", format=outcome.format, call=decision).text)

        async def acall(*args: Any, **kwargs: Any) -> Any:
            active, arguments = begin(args, kwargs)
            decision = await active.ainspect(tool_name, arguments.json, schema=schema, cost_cents=cost_cents)
            started = _admit(decision, arguments)
            try:
                result, error = await cast(Any, tool(*arguments.bound.args, **arguments.bound.kwargs)), None
            except Exception as raised:
                result, error = None, raised
            outcome = _Outcome(started, result, error)
            await active.arecord(decision, outcome.digest, latency_ms=outcome.latency_ms)
            scanned = await active.ainput(outcome.text, role="tool", format=outcome.format, call=decision)
            return outcome.deliver(scanned.text)

        return cast(Callable[P, R], functools.wraps(tool)(acall if inspect.iscoroutinefunction(tool) else call))

    return decorate if function is None else decorate(function)
