"""The clusters that the user has started or joined. All of a user's homes share them."""

import contextlib
import importlib.util
import re
import shutil
from pathlib import Path
from typing import Literal

import msgspec

from protocol.errors import TunedeckError
from protocol.home import xdg_folder

_NAME = r"[A-Za-z][A-Za-z0-9_.-]{0,39}"


class Keys(msgspec.Struct, frozen=True):
    """Files in PEM."""

    authority: str
    certificate: str
    key: str


class Slurm(msgspec.Struct, frozen=True, kw_only=True):
    """Of each node's job."""

    memory: str
    walltime: str
    options: list[str] = []  # for sbatch


class Cluster(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    kind: Literal["local", "ssh", "slurm", "joined"]
    keys: Keys | None = None
    address: str | None = None  # of one that was joined. The rest is of one that we start.
    host: str = ""  # the name of the machine that its scheduler runs on
    affinity: list[int] = []
    listen: str = ""
    port: int = 0
    fewest: int = 0  # nodes
    most: int = 1
    cores: int | None = None  # of a node
    interface: str | None = None  # on which nodes listen
    hosts: list[str] = []  # SSH destinations
    program: str | None = None  # the path of `tunedeck` there
    ssh_config: str | None = None
    share_login: bool = False
    slurm: Slurm | None = None

    @property
    def folder(self) -> Path:
        return _folder() / self.name

    def scheduler(self) -> str | None:
        with contextlib.suppress(FileNotFoundError):
            return self.address or (self.folder / "address").read_text()
        return None


def _folder() -> Path:
    return xdg_folder("XDG_DATA_HOME", ".local/share") / "clusters"


def require_dask() -> None:
    if not all(map(importlib.util.find_spec, ("distributed", "dask_jobqueue", "cryptography"))):
        raise TunedeckError("Clusters need Dask. Run `pip install 'tunedeck[cluster]'`.")


def clusters() -> dict[str, Cluster]:
    found = {}
    for path in sorted(_folder().glob("*/cluster.json")):
        # One that cannot be read is as good as absent, and `add` writes it anew.
        with contextlib.suppress(OSError, msgspec.DecodeError, RecursionError):
            found[path.parent.name] = msgspec.json.decode(path.read_bytes(), type=Cluster)
    return found


def find(name: str) -> Cluster:
    if found := clusters().get(name):
        return found
    advice = "`tunedeck cluster start` makes one, and `tunedeck cluster add` joins one."
    raise TunedeckError(f"There is no cluster {name[:100]!r}. {advice}", "not_found")


def require_new(name: str) -> None:
    if not re.fullmatch(_NAME, name):
        raise TunedeckError(
            f"{name[:100]!r} cannot name a cluster. Use a letter and then up to 39 letters, digits, dots, hyphens or "
            "underscores."
        )
    if name in clusters():
        raise TunedeckError(f"There is a cluster {name} already. `tunedeck cluster stop {name}` ends it.", "exists")


def add(cluster: Cluster) -> None:
    cluster.folder.mkdir(0o700, parents=True, exist_ok=True)
    (draft := cluster.folder / "cluster.new").write_bytes(msgspec.json.encode(cluster))
    draft.replace(cluster.folder / "cluster.json")


def forget(cluster: Cluster) -> None:
    """Its keeper sees that, and ends."""
    (cluster.folder / "cluster.json").unlink(missing_ok=True)


def delete_files(cluster: Cluster) -> None:
    shutil.rmtree(cluster.folder, ignore_errors=True)
