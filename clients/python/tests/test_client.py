import asyncio
import os
import re
import socket
import subprocess
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from sallyport import BlockedError, Sallyport, SallyportError, ToolError, ToolRefusedError, guard_tool

EMAIL = "ida@example.org"
KEY = "".join(["gh", "p_", "Zx8Kq2Lm9Tn4Vb7Rc1", "Wd5Ye3Uf6Ig0Oh2Pj4"])


def test_text_is_masked_and_restored_for_its_own_run_only(guard: Sallyport) -> None:
    text = f"🙂 I am {EMAIL}"
    with guard.run() as run:
        masked = run.input(text)
        assert EMAIL not in masked.text
        assert [text[each.start : each.end] for each in masked.findings] == [EMAIL]
        assert run.output(masked.text).text == text
        with guard.run() as other:
            assert other.output(masked.text).text == masked.text
        with pytest.raises(BlockedError, match="banSubstrings"):
            run.input("the codename")
    with pytest.raises(SallyportError, match="not open"):
        run.input(text)


@dataclass
class Letter:
    to: tuple[str, ...]
    path: Path


def test_a_tool_gets_real_values_in_its_own_types_and_gives_masked_ones(guard: Sallyport) -> None:
    seen: list[Any] = []

    @guard_tool(ignore=["context"])
    def find_letters(context: object, letter: Letter, **filters: dict[str, int]) -> dict[str, str]:
        seen.extend([letter, filters])
        return {"sender": letter.to[0], "note": f"token {KEY}"}

    with guard.run() as run:
        masked = run.input(EMAIL).text
        result = find_letters(object(), Letter((masked,), Path("inbox")), counts={masked: 2, "1": 3})
    assert seen == [Letter((EMAIL,), Path("inbox")), {"counts": {EMAIL: 2, "1": 3}}]
    assert result["sender"] == masked
    assert KEY not in result["note"]


def test_a_secret_goes_home_and_nowhere_else(guard: Sallyport) -> None:
    files = {"app.conf": f"TOKEN={KEY}\n"}

    @guard_tool
    def read_file(path: str) -> str:
        return files[path]

    @guard_tool
    def write_file(path: str, content: str) -> None:
        files[path] = content

    with guard.run():
        content = read_file("app.conf") + "PORT=1\n"
        write_file("app.conf", content)
        with pytest.raises(ToolRefusedError):
            write_file("notes.md", content)
    assert KEY not in content
    assert files == {"app.conf": f"TOKEN={KEY}\nPORT=1\n"}


@pytest.mark.parametrize(("name", "action"), [("drop_table", "deny"), ("refund", "ask")])
def test_a_held_call_does_not_run(guard: Sallyport, name: str, action: str) -> None:
    tool = guard_tool(name=name)(lambda: pytest.fail("It ran"))
    with guard.run() as run, pytest.raises(ToolRefusedError) as refusal:
        assert not run.inspect(name, {})
        tool()
    assert refusal.value.decision.action == action


def test_polling_passes_and_a_loop_is_stopped(guard: Sallyport) -> None:
    answers = iter([10, 50, 90, 99, 99, 99, 99])
    get_progress = guard_tool(name="get_progress")(lambda: next(answers))
    with guard.run():
        assert [get_progress() for _ in range(6)] == [10, 50, 90, 99, 99, 99]
        with pytest.raises(ToolRefusedError, match="repeated"):
            get_progress()


def test_an_error_that_quotes_a_value_is_replaced(guard: Sallyport) -> None:
    @guard_tool
    def find_user(email: str) -> None:
        raise LookupError(f"No user {email}")

    with guard.run() as run:
        with pytest.raises(ToolError, match=r"LookupError: No user \[EMAIL_") as caught:
            find_user(run.input(EMAIL).text)
        with pytest.raises(LookupError):
            find_user("nobody")
    assert EMAIL not in "".join(traceback.format_exception(caught.value))


def test_tasks_each_have_their_own_run(guard: Sallyport) -> None:
    @guard_tool
    async def get_length(email: str) -> int:
        await asyncio.sleep(0.01)
        return len(email)

    blocking = guard_tool(name="get_size")(lambda email: len(email))

    async def converse(email: str) -> tuple[int, int, str]:
        async with guard.run() as run:
            masked = (await run.ainput(email)).text
            return await get_length(masked), await asyncio.to_thread(blocking, masked), (await run.aoutput(masked)).text

    async def both() -> Any:
        try:
            return await asyncio.gather(converse(EMAIL), converse(f"a{EMAIL}"))
        finally:
            await guard.aclose()

    assert asyncio.run(both()) == [(15, 15, EMAIL), (16, 16, f"a{EMAIL}")]


def test_without_a_verdict_nothing_runs(guard: Sallyport, gateway: str) -> None:
    tool = guard_tool(name="read")(lambda data: pytest.fail("It ran"))
    with pytest.raises(SallyportError, match="outside any run"):
        tool("")
    with guard.run(), pytest.raises(SallyportError, match="argument data cannot be inspected"):
        tool(b"bytes")
    with pytest.raises(SallyportError), Sallyport(f"{gateway}/elsewhere").run():
        tool("")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mute = Sallyport(f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.2)
        with pytest.raises(SallyportError, match="No answer"), mute.run():
            tool("")


def test_the_example(gateway: str) -> None:
    example = Path(__file__).parents[3] / "examples/python_tools.py"
    env = {**os.environ, "SALLYPORT_URL": gateway}
    printed = subprocess.check_output([sys.executable, example], env=env, text=True)
    assert re.search(rf"sees: .*\[EMAIL_.*got: {EMAIL}.*\[PHONE_.*Refused: .*reads: .*{EMAIL}", printed, re.DOTALL)
