"""Whether a model that has been loaded again is the one that a job has."""

import re

from ..wire.intake import Fingerprint, Identity

_NUMBERED = re.compile(r"#|val_|const_fold|onnx::")  # such a name means another tensor in another exporter's graph


def difference(found: Identity, is_exact: bool, redrawn: Identity | None = None) -> str | None:
    """What differs, in words, or None.

    `is_exact` says that this release stored the job's copy. `redrawn` is the model under another seed, for a job whose
    function was not seeded: the weights that the seed decides are then left out.
    """
    if found.has_same_files:
        return None
    if not (found.own and found.jobs):
        return "its files have changed"
    if not found.has_same_inputs:
        return "its inputs differ"
    is_exact &= found.own.exporter == found.jobs.exporter
    if is_exact and found.own.graph != found.jobs.graph:
        return "its graph differs"
    drawn = _lacking(found.own, redrawn.own) if redrawn and redrawn.own else set()
    if is_exact:
        has_changed = sorted(found.own.weights.values()) != sorted(found.jobs.weights.values())
    else:
        named = {name for name in found.jobs.weights if not _NUMBERED.match(name)}
        has_changed = bool(_lacking(found.own, found.jobs) & (named - drawn))
    if has_changed:
        return "its weights differ"
    return None if found.has_same_outputs or drawn else "its outputs differ"


def _lacking(one: Fingerprint, other: Fingerprint) -> set[str]:
    """The names of those weights of `one` whose values `other` does not have."""
    known = set(other.weights.values())
    return {name for name, digest in one.weights.items() if digest not in known}
