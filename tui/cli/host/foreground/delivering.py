"""Putting a build into a run's folder. Only a file that a run wrote, and that is unchanged, is replaced or removed."""

import filecmp
import os
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from protocol import Client, Home, JobSpec, TunedeckError
from protocol.machines.far_files import sha256
from protocol.placing import DATABASE, MANIFEST, RECORDS, placed
from protocol.state import Build
from protocol.wheel import normalized_version

from ...build import Delivery


class RunFolder:
    def __init__(self, home: Home, delivery: Delivery) -> None:
        self._home = home
        self._folder = delivery.folder
        self._list = home.path / "delivered.json"
        # By name, the digests that a file of ours may have. It has two while it is being replaced.
        self._written: dict[str, list[str]]
        if self._list.exists():
            self._written = msgspec.json.decode(self._list.read_bytes(), type=dict[str, list[str]])
        else:
            self._keep({name: [sha256(self._folder / name)] for name in _left_by_earlier_release(home, self._folder)})
        # A runtime that an earlier run has left must fit the new run.py.
        self._has_runtime = any(name.startswith("runtime/") and self._is_ours(name) for name in self._written)
        self.delivery = replace(delivery, with_runtime=delivery.with_runtime or self._has_runtime)

    def require_room(self, spec: JobSpec) -> None:
        """Refuse now what `deliver` would refuse after the tuning."""
        delivery = self.delivery
        if delivery.wheel:
            pattern = delivery.wheel_version and f"{delivery.wheel}-{normalized_version(delivery.wheel_version)}-*.whl"
            names = [path.name for path in self._folder.glob(pattern)] if pattern else []
        else:
            names = [MANIFEST, "run.py", f"model.{spec.link.format or 'so'}", *self._of_this_form()]
            names += DATABASE if spec.engine == "metaschedule" else [RECORDS]
            if delivery.with_runtime and not self._has_runtime:  # which names it will have is not known yet
                names += ["runtime/", *(f"runtime/{name}" for name in _files_in(self._folder / "runtime"))]
        self._refuse_to_replace(names)

    def deliver(self, client: Client, build: Build) -> Build:
        """Each file arrives by a rename, as a service may have the earlier one mapped. The manifest comes last."""
        draft = self._home.path / "delivering"
        shutil.rmtree(draft, ignore_errors=True)
        try:
            copied = replace(self.delivery, folder=draft).copy(client, build, as_json=True)
            self._take_in(draft)
        except OSError as error:
            raise TunedeckError(f"Cannot write {self._folder}: {error.strerror}.") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        library = self._folder / Path(copied.library or "").name
        return msgspec.structs.replace(copied, path=str(self._folder), library=str(library))

    def _take_in(self, draft: Path) -> None:
        new = {name: [sha256(draft / name)] for name in _files_in(draft)}
        self._refuse_to_replace(new)
        stale = set(self._of_this_form()) - new.keys()
        self._keep(self._written | {name: [*self._written.get(name, ()), *new[name]] for name in new})
        for name in sorted(new, key=lambda each: each == MANIFEST):
            (place := self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            if not (place.exists() and filecmp.cmp(place, draft / name, shallow=False)):
                (draft / name).replace(place)
        for name in filter(self._is_ours, stale):
            (self._folder / name).unlink()
        self._keep({name: digests for name, digests in self._written.items() if name not in stale} | new)

    def _of_this_form(self) -> list[str]:
        """Of the files that were written before, those that this delivery takes the place of."""
        if wheel := self.delivery.wheel:
            return [name for name in self._written if name.startswith(f"{wheel}-") and name.endswith(".whl")]
        names = [name for name in self._written if not name.endswith(".whl")]
        return [name for name in names if self.delivery.with_runtime or not name.startswith("runtime/")]

    def _is_ours(self, name: str) -> bool:
        path = self._folder / name
        is_plain = path.is_file() and path.resolve() == self._folder.resolve() / name
        return is_plain and name in self._written and sha256(path) in self._written[name]

    def _refuse_to_replace(self, names: Iterable[str]) -> None:
        """A name that ends in a slash is a folder's."""
        taken = set()
        for name in set(names):
            for folder in (name[:end] for end, character in enumerate(name) if character == "/"):
                path = self._folder / folder
                if path.is_symlink() or (path.exists() and not path.is_dir()):
                    taken.add(folder)
            if not name.endswith("/") and os.path.lexists(self._folder / name) and not self._is_ours(name):
                taken.add(name)
        if taken:
            listed = ", ".join(sorted(taken)[:5]) + (" and others" if len(taken) > 5 else "")
            raise TunedeckError(
                f"The build would replace {listed} in {self._folder}, which you have added or changed. "
                "Move that away, and the same command goes on where it was.",
                "exists",
            )

    def _keep(self, written: dict[str, list[str]]) -> None:
        with placed(self._list, (self._list.name,), force=True) as files:
            (file := files[self._list.name]).write(msgspec.json.encode(written))
            file.flush()
            os.fsync(file.fileno())
        self._written = written


def _files_in(folder: Path) -> list[str]:
    return [str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()]


def _left_by_earlier_release(home: Home, folder: Path) -> Iterator[str]:
    """Release 0.2.0 kept no list of its files, so they are told by the originals that its job has."""
    builds = list(home.jobs.glob("*/builds/*"))
    runtimes = home.jobs.glob("*/runtime-*")
    for source, prefix in [*((each, "") for each in builds), *((each, "runtime/") for each in runtimes)]:
        for name in _files_in(source):
            if (copy := folder / f"{prefix}{name}").is_file() and filecmp.cmp(source / name, copy, shallow=False):
                yield f"{prefix}{name}"
    for build in builds:
        for wheel in folder.glob(f"*-{build.name.rpartition('-')[2]}-py3-none-linux_*.whl"):
            with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(wheel) as archive:
                if archive.read(f"{wheel.name.partition('-')[0]}/{MANIFEST}") == (build / MANIFEST).read_bytes():
                    yield wheel.name
