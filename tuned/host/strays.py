"""Job folders that the store does not know."""

import logging
import shutil
import tempfile
from pathlib import Path

logger = logging.getLogger(__name__)

# How the names of a submit's files start.
SUBMITTED = (
    "model.",
    "normal.",
    "native.",
    "inputs",
    "outputs",
    "float64",
    "allowances",
    "hostile",
    "shapes",
    "sizes",
    "samples",
)


def clear_away(folder: Path) -> None:
    """Delete what a submit that never committed has left. Anything else may be a job of a store that was moved."""
    if not folder.exists():
        return
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else {folder.name}
    if all(name.startswith(SUBMITTED) for name in names):
        shutil.rmtree(folder, ignore_errors=True)
        return
    aside = Path(tempfile.mkdtemp(prefix="set-aside-", dir=folder.parents[1]))
    folder.rename(aside / folder.name)
    logger.warning("The store has no job for %s, which is now in %s", folder, aside)
