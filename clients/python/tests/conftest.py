import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from sallyport import Sallyport

ROOT = Path(__file__).parents[3]
POLICY = {
    "tools": {"deny": ["drop_table"], "ask": ["refund"]},
    "scanners": {"banSubstrings": {"values": ["codename"]}},
}


@contextmanager
def listening(*words: str | Path, home: Path) -> Iterator[str]:
    """Starts a Node.js program, and gives the first address that it prints."""
    env = {**os.environ, "SALLYPORT_HOME": str(home)}
    with subprocess.Popen(["node", *words], stdout=subprocess.PIPE, text=True, env=env, cwd=ROOT) as process:
        try:
            assert process.stdout is not None
            yield re.findall(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def gateway(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    home = tmp_path_factory.mktemp("state")
    (home / "policy.yaml").write_text(json.dumps(POLICY))
    with ExitStack() as stack:
        model = stack.enter_context(listening("--import", "tsx", Path(__file__).with_name("model.js"), home=home))
        options = ["--port", "0", "--upstream", model, "--policy", str(home / "policy.yaml")]
        yield stack.enter_context(listening(ROOT / "dist/cli.js", "serve", *options, home=home))


@pytest.fixture
def guard(gateway: str) -> Iterator[Sallyport]:
    client = Sallyport(gateway)
    yield client
    client.close()
