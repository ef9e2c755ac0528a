"""Running a module of tests/support inside an engine's usual runtime."""

import json
import subprocess

from tests.support.deck import ROOT
from tuned.processes import runtimes


def checked_by(module, check, model, engine, *rest):
    """The JSON that it prints last."""
    runtime = runtimes.find(runtimes.usual_for(engine))
    command = [runtime.python, "-m", f"tests.support.{module}", check, model, engine, *rest]
    done = subprocess.run(command, env=runtime.environment(1), cwd=ROOT, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])
