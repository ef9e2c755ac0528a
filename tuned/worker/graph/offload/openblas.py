"""Matrix products through OpenBLAS: which it can take, and the C for one.

The code finds OpenBLAS when it first runs, so nothing is linked and a board can bring its own. It splits the work over
TVM's threads and keeps its own copy of OpenBLAS to one, because two pools would spin against each other.
"""

import ctypes
import importlib.util
import json
import math
import string
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ....wire.errors import Refusal
from ....wire.tuning import Argument
from ... import serving

SYSTEM = "libopenblas.so.0"
PARALLEL_FROM = 1 << 17  # multiplications


@dataclass(frozen=True)
class Product:
    batch: int
    m: int
    n: int
    k: int
    flip_a: int
    flip_b: int
    step_a: int  # elements from one matrix of the batch to the next
    step_b: int


def product(left: Argument, right: Argument, flip_a: bool = False, flip_b: bool = False) -> Product | None:
    (a, _), (b, _) = left, right
    if {left[1], right[1]} != {"float32"} or min(len(a), len(b)) < 2 or not math.prod(a + b):
        return None
    (m, k), n = a[-2:][:: -1 if flip_a else 1], b[-2 if flip_b else -1]
    batch_a, batch_b = math.prod(a[:-2]), math.prod(b[:-2])
    if batch_b == 1 and not flip_a:
        return Product(1, batch_a * m, n, k, False, flip_b, 0, 0)
    if a[:-2] != b[:-2] and 1 not in (batch_a, batch_b):
        return None
    return Product(max(batch_a, batch_b), m, n, k, flip_a, flip_b, m * k * (batch_a > 1), n * k * (batch_b > 1))


def _files() -> list[str]:
    """The system's, or else the one inside scipy, which xgboost brings to every runtime."""
    scipy = importlib.util.find_spec("scipy")
    inside = Path(scipy.origin or "").parents[1].glob("scipy.libs/libscipy_openblas-*.so") if scipy else ()
    return [SYSTEM, *map(str, inside)]


def require() -> None:
    for file in _files():
        try:
            ctypes.CDLL(file)
        except OSError:
            continue
        return
    raise Refusal("There is no OpenBLAS here. Install it (apt install libopenblas0), or scipy in the runtime.")


def source(name: str, found: Product | None, ffi: bool) -> str:
    """`ffi` is for TVM 0.27's calling convention, and the other for 0.19's."""
    assert found
    values: dict[str, Any] = {key: int(value) for key, value in asdict(found).items()}
    values |= {
        "name": name,
        "ffi": int(ffi),
        "private_library": Path(serving.__file__).with_name("c").joinpath("private_library.h").read_text(),
        "files": ", ".join(json.dumps(file, ensure_ascii=False) for file in _files()),
    }
    values["tasks"] = int(found.batch * found.m * found.n * found.k < PARALLEL_FROM)  # 0 is one for each thread
    return string.Template(Path(__file__).with_suffix(".cc.in").read_text()).substitute(values)
