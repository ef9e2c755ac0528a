"""From several models, engines or values of a setting to a group of jobs, each with a name that tells it apart."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import hub_names
from .bounds import require_bounded
from .errors import TunedeckError
from .jobfile import MATRIX, dotted, job_source, job_values, spec_of
from .spec import MAX_COUNT, MAX_GROUP, JobSpec

_NOT_VARIED = ("name", "group", "race")


@dataclass(frozen=True)
class Batch:
    """Jobs that are submitted together. Each `names` is a wish: the daemon adds a number to one that is taken."""

    specs: list[JobSpec]
    names: list[str]
    group_name: str  # if the specs name no group
    is_group: bool


def load_batch(
    sources: Sequence[str | Path],
    vary: Mapping[str, Sequence[Any]] | None = None,
    fixed: Sequence[str] = (),
    **settings: Any,
) -> Batch:
    """A job for each source and each combination of values, of `vary` and of a job file's [matrix].

    `settings` are as for `load_job`. One that is given replaces the matrix's values of that key, as the caller
    will for the keys in `fixed`.
    """
    settings = {key: value for key, value in settings.items() if value is not None}
    varied = {_key(key): list(values) for key, values in (vary or {}).items()}
    require_bounded(varied)
    if twice := next((key for key in [*settings, *fixed] if _key(key) in varied), None):
        raise TunedeckError(f"{twice} is given both as one value and as several. Keep one.")
    rows: list[tuple[JobSpec, dict[str, Any]]] = []
    has_matrix = False
    for source in dict.fromkeys(map(job_source, sources)):
        own = _matrix(source, job_values(source).get(MATRIX, {}))
        has_matrix |= bool(own)
        axes = {key: values for key, values in own.items() if key not in map(_key, [*settings, *fixed])} | varied
        _check(axes, len(rows))
        for values in itertools.product(*axes.values()):
            chosen = dict(zip(axes, values, strict=True))
            from_file = {key: value for key, value in chosen.items() if key not in varied}
            given = settings | {key: chosen[key] for key in varied}
            telling = {key: value for key, value in chosen.items() if len(axes[key]) > 1 and key != "model.path"}
            rows.append((spec_of(source, from_file, given), telling))
    specs = [spec for spec, _ in rows]
    if len({spec.group for spec in specs}) > 1:
        raise TunedeckError("The job files name different groups. Submit them one by one, or give --group.")
    stems = _stems(specs)
    names = ["-".join([stem, *itertools.starmap(_word, row[1].items())]) for stem, row in zip(stems, rows, strict=True)]
    distinct = list(dict.fromkeys(stems))
    group_name = "+".join(distinct) if len(distinct) < 3 else f"{distinct[0]}+{len(distinct) - 1}"
    return Batch(specs, names, group_name, len(specs) > 1 or has_matrix or "group" in settings)


def _key(key: str) -> str:
    return "model.path" if key == "model" else dotted(key)


def _matrix(source: str, table: Any) -> dict[str, list[Any]]:
    """TOML reads `tuning.seed = [1, 2]` as a table within the table."""
    if not isinstance(table, dict):
        raise TunedeckError(f'{source}: matrix must be a table of lists, as in engine = ["ansor", "autotvm"].')
    found = {}
    for key, values in table.items():
        inner = {f"{key}.{name}": each for name, each in values.items()} if isinstance(values, dict) else {key: values}
        for name, each in inner.items():
            if not isinstance(each, list):
                raise TunedeckError(f"{source}: matrix.{name} must be a list of the values to try, in [brackets].")
            found[_key(name)] = each
    return found


def _check(axes: Mapping[str, list[Any]], so_far: int) -> None:
    if (count := so_far + math.prod(map(len, axes.values()))) > MAX_GROUP:
        raise TunedeckError(
            f"That makes {min(count, MAX_COUNT)} jobs or more, and one submit takes {MAX_GROUP}. Split it up."
        )
    if empty := [key for key, values in axes.items() if not values]:
        raise TunedeckError(f"{empty[0]} has no values to try. Give one or more.")
    for key, values in axes.items():
        if key in _NOT_VARIED:
            raise TunedeckError(f"{key} is the same for a whole group, and cannot have several values.")
        if repeated := [value for at, value in enumerate(values) if value in values[:at]]:
            raise TunedeckError(f"{key} has the value {repeated[0]!r} twice. Keep one.")


def _stems(specs: list[JobSpec]) -> list[str]:
    """Each job's name or model. Exports are often all called model.onnx, and then their folders tell them apart."""

    def of_model(path: str) -> str:
        if hub_names.is_on_hub(path):
            return hub_names.short_name(path)
        file, _, function = path.rpartition(".py:")
        stem = Path(f"{file}.py" if file else path).stem
        same = {each for each in paths if Path(each.rpartition(".py:")[0] or each).stem == stem}
        if len(same) == 1:
            return stem
        parent = Path(path).parent
        return parent.name if sum(Path(each).parent == parent for each in same) == 1 else function or Path(path).name

    def of_job(spec: JobSpec) -> str:
        if spec.name is None:
            return of_model(spec.model.path)
        several = any(each.name == spec.name and each.model.path != spec.model.path for each in specs)
        return f"{spec.name}-{of_model(spec.model.path)}" if several else spec.name

    paths = {spec.model.path for spec in specs}
    return list(map(of_job, specs))


def _word(key: str, value: Any) -> str:
    """Such as ansor, threads4 and no-float16."""
    name = key.rpartition(".")[2]
    if isinstance(value, bool):
        return name if value else f"no-{name}"
    if isinstance(value, dict):
        return "-".join(itertools.starmap(_word, value.items())) or f"no-{name}"
    if isinstance(value, list):
        parts = "x".join(map(str, value)) if all(isinstance(each, int) for each in value) else None
        return f"{name}{parts}" if parts else "+".join(_word(key, each) for each in value) or f"no-{name}"
    if value is None:
        return f"default-{name}"
    word = Path(text).stem if "/" in (text := str(value)) else "_".join(text.split())
    return word if word[:1].isalpha() else f"{name}{word}"
