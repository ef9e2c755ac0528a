"""Makes a real worker misbehave. $FAULTS/worker holds Python to run as each order arrives, given `call`."""

import json
import os
from pathlib import Path

_loads = json.loads


def loads(text, **options):
    value = _loads(text, **options)
    script = Path(os.environ["FAULTS"], "worker")
    if isinstance(value, dict) and {"method", "args"} <= set(value) and script.exists():
        exec(script.read_text(), {"call": value, "os": os})
    return value


json.loads = loads
