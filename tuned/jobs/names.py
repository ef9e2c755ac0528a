"""A job's name, which stands for it in commands."""

import itertools

from protocol.errors import TunedeckError

from ..store.ledger import Ledger

MAX_NAME_CHARS = 80


def job_name(ledger: Ledger, given: str | None, stem: str) -> str:
    taken = {job.name for job in ledger.jobs.values()}
    if given is None:
        stem = "".join(filter(str.isprintable, stem))[: MAX_NAME_CHARS - 10].strip()
        stem = stem if stem and not stem.isdigit() else f"model{stem}"
        names = itertools.chain([stem], (f"{stem}-{copy}" for copy in itertools.count(2)))
        return next(name for name in names if name not in taken)
    if not given.strip() or given.isdigit() or not given.isprintable() or len(given) > MAX_NAME_CHARS:
        raise TunedeckError(
            f"{given[:100]!r} cannot name a job. Use up to {MAX_NAME_CHARS} printable characters, not digits alone."
        )
    if given in taken:
        raise TunedeckError(f"There is already a job called {given!r}. Give another --name, or remove that job.")
    return given
