"""Keeping a file of metrics fresh, for node_exporter's textfile collector."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from pathlib import Path

from protocol.state import Device

from ..store.ledger import Ledger

logger = logging.getLogger(__name__)


async def keep_fresh(path: Path, seconds: float, ledger: Ledger, devices: Callable[[], list[Device]]) -> None:
    """The file goes when the daemon stops, so that its last figures do not stand for ever."""
    from protocol.metrics import exposition  # prometheus_client is loaded only where it is wanted

    is_failing = False
    try:
        while True:
            try:
                text = await asyncio.to_thread(exposition, list(ledger.jobs.values()), devices())
                await asyncio.to_thread(_write, path, text)
                is_failing = False
            except OSError as error:
                if not is_failing:
                    logger.warning("Cannot write the metrics file: %s", error)
                is_failing = True
            await asyncio.sleep(seconds)
    finally:
        with contextlib.suppress(OSError):
            path.unlink()


def _write(path: Path, text: bytes) -> None:
    """prometheus_client's own writer would leave it to the daemon's umask, and node_exporter is another user."""
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    with draft.open("xb") as file:
        file.write(text)
    draft.chmod(0o644)
    draft.replace(path)
