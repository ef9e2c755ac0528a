"""The daemon's settings, read from the home's settings.toml when it starts."""

import os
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
    return settings
