import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

import sallyport

ROOT = Path(__file__).parents[3]
PAGES = [page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]]
MANUAL = (ROOT / "docs/python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", "".join(PAGES), re.S))
def test_an_example_runs(
    code: str, gateway: str, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    def agent(prompt: str, tools: list[Callable[[str], Any]]) -> str:
        (placeholder,) = re.findall(r"\[EMAIL_\w+\]", prompt)
        tools[0](placeholder)
        return f"Found {placeholder}"

    monkeypatch.setenv("SALLYPORT_URL", gateway)
    exec(code, {"agent": agent})
    assert capsys.readouterr().out == "Found ida@example.org\n"


def test_the_methods_have_the_parameters_that_the_manual_gives() -> None:
    rows = re.findall(r"^\| `(\w+)\((.*?)\)` +\| `(\w+)`", MANUAL, re.M)
    assert {name for name, _, _ in rows} == {"input", "output", "inspect", "record"}
    for name, parameters, awaited in rows:
        for method in (name, awaited):
            signature = inspect.signature(getattr(sallyport.Run, method))
            assert list(signature.parameters)[1:] == re.findall(r"\w+", parameters)


def test_the_options_and_exceptions_that_the_manual_names_exist() -> None:
    cells = re.findall(r"^\| (`[^|]*)\|", MANUAL.split("## guard_tool")[1], re.M)
    names = set(re.findall(r"\w+", " ".join(cells)))
    assert {"schema", "ToolError"} <= names <= {*inspect.signature(sallyport.guard_tool).parameters, *sallyport.__all__}
