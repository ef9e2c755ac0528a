"""An intake process, called as the daemon calls it, and a Python that has only what a torch model needs."""

import contextlib
import importlib.metadata
import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import onnx.defs
from packaging.requirements import Requirement

from tests.support.deck import ROOT
from tuned.wire.errors import Refusal


def python_with(folder, *packages):
    """A venv that links these packages, and those that they require, from the one that runs the tests."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    wanted, linked = list(packages), set()
    while wanted:
        package = importlib.metadata.distribution(wanted.pop())
        if package.name not in linked:
            linked.add(package.name)
            for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(package.locate_file(top))
            needs = map(Requirement, package.requires or [])
            wanted += [each.name for each in needs if not each.marker or each.marker.evaluate({"extra": ""})]
    return folder / "bin" / "python"


class Intake:
    def __init__(self, link, folder, python):
        self._link, self._answers = link, link.makefile("rb")
        self.folder, self._own_python = folder, python and sys.executable

    def call(self, method, **args):
        self._link.sendall(json.dumps({"method": method, "args": args}).encode() + b"\n")
        answer = json.loads(self._answers.readline())
        if "error" in answer:
            raise (Refusal if answer["how"] == "refused" else RuntimeError)(answer["error"])
        return answer["result"]

    def load(self, model, **changes):
        path, _, function = str(model).partition(":")
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        order = {"path": path, "function": function or None, "folder": str(self.folder), "data": None, "setup": None}
        order |= {"inputs": {}, "outputs": [], "threads": 1, "engine": "metaschedule", "in_runtime": False}
        order |= {"operators": [each.name for each in onnx.defs.get_all_schemas()], "imports_torch": False}
        return self.call("load", **order | {"own_python": self._own_python} | changes)


@contextlib.contextmanager
def intake(scratch, python=None, **env):
    """One process may load several models in turn, which saves importing torch for each."""
    (folder := scratch / "job").mkdir()
    ours, theirs = socket.socketpair()
    with theirs:
        command = [python or sys.executable, ROOT / "tuned" / "boot.py", "intake", str(theirs.fileno())]
        process = subprocess.Popen(
            command, cwd=scratch, env=os.environ | {"TMPDIR": str(scratch)} | env, pass_fds=[theirs.fileno()]
        )
    with process, ours:
        try:
            yield Intake(ours, folder, python)
        finally:
            process.kill()
