import dataclasses
import json
from collections.abc import Collection
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from inspect import BoundArguments, Parameter
from pathlib import PurePath
from typing import Any
from uuid import UUID

from ._types import SallyportError


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, set | frozenset):
        return list(value)
    if isinstance(value, PurePath | UUID | Decimal | date | time | timedelta):
        return str(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def to_json(value: Any, what: str) -> str:
    try:
        return json.dumps(value, default=_plain, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise SallyportError(f"{what} cannot be inspected as JSON: {error}.") from None


class Arguments:
    """A function's arguments as JSON, and the way back for those in which a value was restored."""

    def __init__(self, bound: BoundArguments, ignore: Collection[str]) -> None:
        self.bound = bound
        self._holders: dict[str, dict[str, Any]] = {}
        for name, value in bound.arguments.items():
            if bound.signature.parameters[name].kind is Parameter.VAR_KEYWORD:
                self._holders.update(dict.fromkeys(value, value))
            elif name not in ("self", "cls"):
                self._holders[name] = bound.arguments
        self.json = {
            name: json.loads(to_json(holder[name], f"The argument {name}"))
            for name, holder in self._holders.items()
            if name not in ignore
        }

    def restore(self, restored: dict[str, Any]) -> None:
        for name, written in self.json.items():
            holder = self._holders[name]
            holder[name] = _rebuilt(holder[name], written, restored[name])


def _rebuilt(value: Any, written: Any, restored: Any) -> Any:
    """A value of the same type as was given. What holds no restored value stays the very object that it was."""
    if written == restored:
        return value
    if hasattr(value, "model_validate"):
        return value.model_validate(restored)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        changed = {key: _rebuilt(getattr(value, key), written[key], restored[key]) for key in written}
        return dataclasses.replace(value, **changed)
    if isinstance(value, dict):
        # A key can hold a placeholder too. JavaScript may put keys in another order, but not those.
        new_keys = iter([key for key in restored if key not in written])
        pairs = [
            (key, name, name if name in restored else next(new_keys)) for key, name in zip(value, written, strict=True)
        ]
        return {
            key if new == name else new: _rebuilt(value[key], written[name], restored[new]) for key, name, new in pairs
        }
    if isinstance(value, list | tuple | set | frozenset):
        items = map(_rebuilt, value, written, restored)
        return value._make(items) if hasattr(value, "_make") else type(value)(items)
    return type(value)(restored)
