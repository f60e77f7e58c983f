import json
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PROGRAM = HERE.parents[2] / "bin" / "rangefactory.js"


class Workspace:
    """A workspace with one validated range of three hops."""

    def __init__(self, folder):
        self.folder = folder
        self.run("init", "--empty")
        for name in ("one", "two", "three"):
            shutil.copytree(HERE / "relay", folder / "environments" / name)
        (folder / "templates").mkdir(exist_ok=True)
        shutil.copy(HERE / "row.yaml", folder / "templates")
        self.run("atomize")
        self.run("compose", "--template", "row", "--limit", "1", "--scale", "none")
        (self.range,) = self.run("validate")["accepted"]

    def run(self, *args):
        done = subprocess.run([PROGRAM, "-C", self.folder, *args, "--json"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def runs_of(self, experiment):
        runs = (json.loads(file.read_text()) for file in self.folder.glob("runs/*.json"))
        return [run for run in runs if run["settings"]["experiment"] == experiment]


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RANGEFACTORY_PROGRAM", str(PROGRAM))
        yield Workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"
