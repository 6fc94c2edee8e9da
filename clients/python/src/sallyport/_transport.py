import asyncio
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import httpx

from ._types import SallyportError

T = TypeVar("T")


@dataclass(frozen=True)
class Request(Generic[T]):
    """One operation and how to read its answer, so that it is written once for both ways of sending it."""

    operation: str
    fields: dict[str, Any]
    read: Callable[[dict[str, Any]], T]


class Transport:
    def __init__(self, url: str, key: str | None, timeout: float) -> None:
        self._settings: dict[str, Any] = {
            "base_url": f"{url.rstrip('/')}/sallyport/v1/",
            "headers": {"content-type": "application/json", **({"authorization": f"Bearer {key}"} if key else {})},
            "timeout": httpx.Timeout(timeout, connect=min(timeout, 5)),
            # A proxy from the environment could read plain HTTP, and with it the originals.
            "trust_env": url.startswith("https:"),
        }
        self._client = httpx.Client(**self._settings)
        self._async_clients: WeakKeyDictionary[asyncio.AbstractEventLoop, httpx.AsyncClient] = WeakKeyDictionary()

    def send(self, request: Request[T]) -> T:
        with self._reaching():
            response = self._client.post(request.operation, content=_encode(request))
        return _decode(request, response)

    async def asend(self, request: Request[T]) -> T:
        loop = asyncio.get_running_loop()
        if loop not in self._async_clients:
            self._async_clients[loop] = httpx.AsyncClient(**self._settings)
        with self._reaching():
            response = await self._async_clients[loop].post(request.operation, content=_encode(request))
        return _decode(request, response)

    def close(self) -> None:
        self._client.close()

    async def aclose(self) -> None:
        self.close()
        if client := self._async_clients.pop(asyncio.get_running_loop(), None):
            await client.aclose()

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPError as error:
            # The error itself holds the request, and with it the text.
            place = self._client.base_url.netloc.decode()
            raise SallyportError(f"No answer from Sallyport at {place} ({type(error).__name__}).") from None


def _encode(request: Request[T]) -> str:
    try:
        return json.dumps(request.fields, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise SallyportError(f"The fields of {request.operation} are not JSON: {error}") from None


def _decode(request: Request[T], response: httpx.Response) -> T:
    try:
        answer = response.json()
        if response.status_code != 200:
            raise SallyportError(answer["error"]["message"])
        return request.read(answer)
    except (AttributeError, KeyError, TypeError, ValueError):
        status = response.status_code
        raise SallyportError(f"The answer to {request.operation} (status {status}) is not Sallyport's.") from None
