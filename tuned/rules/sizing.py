"""The sizes that a job is tuned at: a few that stand for its traffic, or fixed shapes that cover its ranges."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from protocol.errors import TunedeckError
from protocol.spec import MAX_SHAPES, ModelSpec, ShapeSpec, parse_range, shapes_of

from ..wire.shapes import title

MOST_KEPT = 6  # observed shapes that are tuned as they are
CLUSTERS = 4  # for more than that, and for several ranges
CLUSTERS_OF_ONE_RANGE = 3
MOST_POINTS = 2048  # that stand for the default spread, or for a long list of observed sizes
LEAST_SHARE = 0.001  # of a fixed shape that no known request needs

Bounds = dict[str, tuple[int, int]]
Point = tuple[int, ...]  # a size for each dimension
Traffic = dict[Point, float]


@dataclass(frozen=True)
class Sizing:
    """The frequencies of each list of shapes add up to 1."""

    shapes: list[ShapeSpec]
    bounds: Bounds = field(default_factory=dict)  # of the dimensions that stay open
    covering: list[ShapeSpec] = field(default_factory=list)  # the fixed shapes to take if they cannot
    is_observed: bool = False  # the shares are the user's, and not the default spread's


def sizing_of(model: ModelSpec, observed: Sequence[ShapeSpec] = ()) -> Sizing:
    """`observed` adds to the model's `shapes`. Beside a range, every dimension that varies stays open."""
    ranges = {name: parse_range(name, each) for name, each in model.dims.items() if isinstance(each, str)}
    dims = model.dims | {name: low for name, (low, high) in ranges.items() if low == high}
    ranges = {name: (low, high) for name, (low, high) in ranges.items() if low < high}
    requests = [*model.shapes, *observed]
    if not ranges:
        if observed:
            raise TunedeckError("Sample traffic needs a range of sizes to serve. Give one, as in --dim seq=8..512.")
        return Sizing(shapes_of(replace(model, dims=dims)))
    given = list(dict.fromkeys(name for each in requests for name in each.dims))
    names = list(dict.fromkeys([*dims, *given]))
    listed = {name: each if isinstance(each, list) else [each] for name, each in dims.items() if name not in ranges}
    sizes = {name: sorted(set(map(int, each))) for name, each in listed.items()}
    seen = _observed(requests, given, ranges | {name: (each[0], each[-1]) for name, each in sizes.items()})
    sizes |= {name: sorted({point[at] for point in seen}) for at, name in enumerate(given) if name not in dims}
    limits = {name: ranges.get(name) or (sizes[name][0], sizes[name][-1]) for name in names}
    if math.prod(len(sizes[name]) for name in listed) > MAX_SHAPES or len(ranges) > CLUSTERS:
        raise TunedeckError(f"A job takes {CLUSTERS} ranges, and {MAX_SHAPES} combinations of listed sizes, at most.")

    spread = [name for name in ranges if name not in given]
    seen = _thinned(seen)
    room = max(2, int((MOST_POINTS / len(seen)) ** (1 / max(1, len(spread)))))
    factors = [seen, *(_spread(*ranges[name], room) for name in spread)]
    apart = [name for name in listed if name not in given]
    varied = [*given, *spread]
    traffic = _product(factors)
    combinations = list(itertools.product(*(sizes[name] for name in apart)))
    if spread or len(traffic) > MOST_KEPT:
        most = CLUSTERS if requests or len(ranges) > 1 or combinations[1:] else CLUSTERS_OF_ONE_RANGE
        tuned = _clustered(traffic, max(2, most // len(combinations)))
    else:
        tuned = traffic
    each_combination = dict.fromkeys(combinations, 1.0)
    order = [[*varied, *apart].index(name) for name in names]

    def combined(found: Traffic) -> Traffic:
        return {tuple(point[at] for at in order): n for point, n in _product([found, each_combination]).items()}

    if requests and tuned is traffic:  # the user's own shapes, and the largest; a size of 0 cannot be padded
        ends = [{high, *([0] if low == 0 else [])} for low, high in limits.values()]
        fixed = {*combined(traffic), *itertools.product(*ends)}
    else:
        steps = [sizes[name] if name in listed else _steps(name, *limits[name], len(varied)) for name in names]
        fixed = set(itertools.product(*steps))
    return Sizing(
        shapes=_shapes(names, combined(tuned)),
        bounds={name: (low, high) for name, (low, high) in limits.items() if low < high},
        covering=_shapes(names, _padded(combined(traffic), fixed)),
        is_observed=bool(requests),
    )


def _observed(requests: Sequence[ShapeSpec], names: list[str], limits: Bounds) -> Traffic:
    counts = defaultdict[Point, float](float)
    for request in requests:
        if lacking := [name for name in names if name not in request.dims]:
            raise TunedeckError(f"Only some of the model's shapes give {lacking[0]}. Give it in each of them.")
        for name, (low, high) in limits.items():
            if not low <= request.dims.get(name, low) <= high:
                raise TunedeckError(
                    f"The traffic has {title(request.dims)}, which is outside {name}={low}..{high}. "
                    "Widen the range, or remove that request."
                )
        counts[tuple(request.dims[name] for name in names)] += request.frequency
    return dict(counts) or {(): 1.0}


def _spread(low: int, high: int, most: int) -> Traffic:
    """Each doubling of the size is as common as the next. A size of 0 counts as 1 does."""
    first = max(low, 1)
    edges = sorted({round(first * ((high + 1) / first) ** (step / most)) for step in range(most + 1)})
    found = {((a + b - 1) // 2,): math.log(b / a) for a, b in itertools.pairwise(edges)}
    return ({(0,): math.log(2)} if low == 0 else {}) | found


def _product(factors: Iterable[Traffic]) -> Traffic:
    found: Traffic = {(): 1.0}
    for factor in factors:
        found = {a + b: m * n for a, m in found.items() for b, n in factor.items()}
    return found


def _thinned(traffic: Traffic) -> Traffic:
    """Neighbours are merged until there are few enough to cluster at once."""
    steps = 64.0  # for each doubling
    while len(traffic) > MOST_POINTS:
        cells: dict[Point, Traffic] = {}
        for point, count in traffic.items():
            cells.setdefault(tuple(int(each * steps) for each in _place(point)), {})[point] = count
        traffic = _means(cells.values())
        steps /= 2
    return traffic


def _place(point: Point) -> list[float]:
    return [math.log2(size + 1) for size in point]


def _clustered(traffic: Traffic, most: int) -> Traffic:
    """Cuts the cluster whose sizes differ most, by their ratios, until there are that many.

    The last cuts go to the dimensions that have had none, in the smallest cluster, so that each is tuned at two sizes.
    """
    clusters = [traffic]
    uncut = {axis for axis, sizes in enumerate(zip(*traffic, strict=True)) if len(set(sizes)) > 1}
    while len(clusters) < most and (cuts := [cut for cluster in clusters for cut in _cuts(cluster)]):
        if len(clusters) > 1 and most - len(clusters) <= len(uncut) and any(cut.axis in uncut for cut in cuts):
            best = min((cut for cut in cuts if cut.axis in uncut), key=lambda cut: cut.size)
        else:  # of two that are as wide, the one with the larger sizes takes more of the time
            best = max(cuts, key=lambda cut: cut.squares * cut.size)
        uncut.discard(best.axis)
        clusters.remove(best.cluster)
        below = {point: n for point, n in best.cluster.items() if _place(point)[best.axis] < best.middle}
        clusters += [below, {point: n for point, n in best.cluster.items() if point not in below}]
    return _means(clusters)


@dataclass(frozen=True)
class _Cut:
    """Of a cluster along an axis. Its figures are in doublings of a size."""

    cluster: Traffic
    axis: int
    middle: float
    squares: float  # of the distances from the middle, weighted
    size: float


def _cuts(cluster: Traffic) -> Iterator[_Cut]:
    size = sum(_place(_mean(cluster)))
    for axis, places in enumerate(zip(*map(_place, cluster), strict=True)):
        pairs = list(zip(places, cluster.values(), strict=True))
        middle = sum(place * n for place, n in pairs) / sum(cluster.values())
        if min(places) < middle < max(places):
            yield _Cut(cluster, axis, middle, sum((place - middle) ** 2 * n for place, n in pairs), size)


def _means(clusters: Iterable[Traffic]) -> Traffic:
    found: Traffic = {}
    for cluster in clusters:
        point = _mean(cluster)
        found[point] = found.get(point, 0) + sum(cluster.values())
    return found


def _mean(cluster: Traffic) -> Point:
    """The mean sizes, with the largest one set so that their product, and so roughly the work, is the mean one."""
    total = sum(cluster.values())
    axes = list(zip(*cluster, strict=True))
    point = [round(sum(size * n for size, n in zip(axis, cluster.values(), strict=True)) / total) for axis in axes]
    largest = point.index(max(point))
    if all(map(min, axes)):
        work = sum(math.prod(each) * n for each, n in cluster.items()) / total
        size = round(work * point[largest] / math.prod(point))
        point[largest] = min(max(size, min(axes[largest])), max(axes[largest]))
    return tuple(point)


def _steps(name: str, low: int, high: int, dimensions: int) -> list[int]:
    """Fixed sizes, to one of which any size of the range can be padded. A size of 0 cannot be."""
    first = max(low, 1)
    if "batch" in name.lower() and dimensions > 1:
        return sorted({low, first, high})
    count = max(2, CLUSTERS + 1 - dimensions)
    ratio = max(2, (high / first) ** (1 / count))
    sizes = [math.ceil(high / ratio**step) for step in range(1, count)]
    rounded = (size if size < 16 else -(-size // 8) * 8 for size in sizes)
    return sorted({high, *(size for size in rounded if first <= size < high), *([0] if low == 0 else [])})


def _padded(traffic: Traffic, fixed: Iterable[Point]) -> Traffic:
    """The traffic of each fixed shape, if a request takes the smallest that it fits."""
    total = sum(traffic.values())
    found = dict.fromkeys(sorted(fixed, key=_bulk), 0.0)
    for point, count in traffic.items():
        found[next(room for room in found if all(map(operator.le, point, room)))] += count
    return {point: max(count, LEAST_SHARE * total) for point, count in found.items()}


def _bulk(point: Point) -> tuple[int, Point]:
    return math.prod(size + 1 for size in point), point


def _shapes(names: Sequence[str], traffic: Traffic) -> list[ShapeSpec]:
    """The first is checked most closely, so it is the smallest that has no empty axis."""
    total = sum(traffic.values())
    points = sorted(traffic, key=lambda point: (0 in point, _bulk(point)))
    return [ShapeSpec(dims=dict(zip(names, each, strict=True)), frequency=traffic[each] / total) for each in points]
