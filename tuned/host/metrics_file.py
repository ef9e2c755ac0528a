"""Keeping a file of metrics fresh, for node_exporter's textfile collector."""

import asyncio
import contextlib
import logging
import stat
from collections.abc import Callable
from pathlib import Path

from protocol.state import Device

from ..store.ledger import Ledger

logger = logging.getLogger(__name__)


async def keep_fresh(path: Path, seconds: float, ledger: Ledger, devices: Callable[[], list[Device]]) -> None:
    """The file goes when the daemon stops, so that its last figures do not stand for ever."""
    from protocol.metrics import exposition  # prometheus_client is loaded only where it is wanted

    with contextlib.suppress(OSError):
        if not _hands_down_its_group(path.parent):
            logger.warning("Only you can read %s. For node_exporter, give the folder its group and `chmod g+s`.", path)
    is_failing = False
    try:
        while True:
            try:
                text = await asyncio.to_thread(exposition, list(map(ledger.view, ledger.jobs)), devices())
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


def _hands_down_its_group(folder: Path) -> bool:
    return bool(folder.stat().st_mode & stat.S_ISGID)


def _write(path: Path, text: bytes) -> None:
    """Only a group that the folder hands down may read it. The user's own group often has everyone in it."""
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    with draft.open("xb") as file:
        file.write(text)
    draft.chmod(0o640 if _hands_down_its_group(path.parent) else 0o600)
    draft.replace(path)
