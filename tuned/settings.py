"""The daemon's settings, read from the home's settings.toml when it starts."""

import grp
import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from protocol.errors import TunedeckError
from protocol.home import Home
from protocol.spec import Count, Positive, Strict
from protocol.tomlfile import convert, read_toml

from .resources import machine


class Settings(Strict, frozen=True, kw_only=True):
    cores: Count | list[int] | None = None
    quiet_timings: bool = False
    nice: Annotated[int, Meta(ge=0, le=19)] = 0
    memory_mb: Count = machine.memory_bytes() // 2**21
    worker_growth_mb: Count = 1024
    idle_seconds: Positive = 600
    search_timeout_seconds: Positive = 600
    stall_seconds: Positive = 1800
    min_free_mb: Count = 256
    backup_seconds: Positive = 1800
    log_lines: Count = 200_000
    keep_builds: Count = 5
    notify: list[str] = []  # noqa: RUF012  (msgspec copies it)
    watch_group: str | Annotated[int, Meta(ge=0, lt=2**32 - 1)] | None = None
    metrics_file: str | None = None
    metrics_seconds: Annotated[float, Meta(ge=1, le=86400)] = 15

    def watch_gid(self) -> int | None:
        if self.watch_group is None:
            return None
        try:
            gid = self.watch_group if isinstance(self.watch_group, int) else grp.getgrnam(self.watch_group).gr_gid
        except (KeyError, ValueError) as error:
            raise TunedeckError(f"settings.toml: there is no Unix group {self.watch_group!r}.") from error
        if os.geteuid() and gid not in (os.getegid(), *os.getgroups()):
            raise TunedeckError(f"settings.toml: you are not in the group {self.watch_group}. `id` lists yours.")
        return gid

    def metrics_path(self) -> Path | None:
        if self.metrics_file is None:
            return None
        path = Path(os.path.expanduser(self.metrics_file))
        if not path.is_absolute() or path.suffix != ".prom" or "\0" in self.metrics_file:
            raise TunedeckError("settings.toml: metrics_file must be an absolute path that ends in .prom.")
        return path

    def usable_cores(self) -> list[int]:
        return machine.within_quota(self.allowed_cores())

    def allowed_cores(self) -> list[int]:
        allowed = sorted(os.sched_getaffinity(0))
        if not isinstance(self.cores, list):
            return allowed[: self.cores]
        if not self.cores or not set(self.cores) <= set(allowed):
            raise TunedeckError(f"settings.toml: cores must be a count, or a list of some of {allowed}.")
        return sorted(set(self.cores))


def load_settings(home: Home) -> Settings:
    settings = convert(read_toml(home.settings), Settings, str(home.settings)) if home.settings.exists() else Settings()
    settings.allowed_cores()
    settings.watch_gid()
    settings.metrics_path()
    return settings
