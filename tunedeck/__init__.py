"""Tunedeck's Python API: `from tunedeck import Client`.

Our packages have common names. Importing them from here, with our own folder searched first, keeps a
system's `tuned` or a `protocol/` in the user's directory from standing in for them.
"""

import sys
from pathlib import Path

_root = str(Path(__file__).resolve().parent.parent)
sys.path.insert(0, _root)
try:
    import tui as _tui  # noqa: F401
    import tuned as _tuned  # noqa: F401
    from protocol import Client, Follower, JobSpec, TunedeckError, load_job
    from protocol.machines.remote_client import RemoteClient
finally:
    sys.path.remove(_root)

__all__ = ["Client", "Follower", "JobSpec", "RemoteClient", "TunedeckError", "load_job"]
