"""The names of jobs and groups, and tags, which stand for jobs in commands."""

import itertools
from collections.abc import Collection

from protocol.errors import TunedeckError

from ..store.ledger import Ledger

MAX_NAME_CHARS = 80


def job_name(ledger: Ledger, given: str | None, stem: str) -> str:
    taken = {job.name for job in ledger.jobs.values()}
    if given is None:
        return _free(stem, taken)
    if given.isdigit() or not _is_label(given):
        raise TunedeckError(
            f"{given[:100]!r} cannot name a job. Use up to {MAX_NAME_CHARS} printable characters, not digits alone."
        )
    if given in taken:
        raise TunedeckError(f"There is already a job called {given!r}. Give another --name, or remove that job.")
    return given


def group_name(ledger: Ledger, stem: str) -> str:
    return _free(stem, {job.group for job in ledger.jobs.values()})


def require_label(text: str, kind: str) -> None:
    if not _is_label(text):
        raise TunedeckError(f"{text[:100]!r} cannot be a {kind}. Use up to {MAX_NAME_CHARS} printable characters.")


def _is_label(text: str) -> bool:
    return bool(text.strip()) and text.isprintable() and len(text) <= MAX_NAME_CHARS


def _free(stem: str, taken: Collection[str | None]) -> str:
    stem, room = "".join(filter(str.isprintable, stem)).strip(), MAX_NAME_CHARS - 10
    if len(stem) > room:  # the end is what tells a group's jobs apart
        stem = f"{stem[: room // 2 - 1]}~{stem[-room // 2 :]}"
    stem = stem if stem and not stem.isdigit() else f"model{stem}"
    names = itertools.chain([stem], (f"{stem}-{copy}" for copy in itertools.count(2)))
    return next(name for name in names if name not in taken)
