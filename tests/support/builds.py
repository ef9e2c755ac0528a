"""Using a build as someone who deploys it would."""

import subprocess
import sys
from pathlib import Path

import numpy as np


def first_output(build_folder, scratch, inputs, python=sys.executable, env=None):
    """Of the build's own `run.py`."""
    given, result = scratch / "in.npz", scratch / "out.npz"
    np.savez(given, **inputs)
    subprocess.run([python, Path(build_folder, "run.py"), given, result], env=env, check=True)
    return np.load(result)["arr_0"]
