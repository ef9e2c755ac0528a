"""How `number`, `repeat`, `min_repeat_ms` and `flush_cache` reach TVM's timer, counted in calls of a real kernel."""

import numpy as np
import pytest

from tuned.wire.runtime import Method
from tuned.worker.compat.tvm_import import import_tvm, to_tensor
from tuned.worker.measure.stopwatch import StatedStopwatch, in_turns


@pytest.fixture(scope="module")
def counter():
    """Given one tensor twice, it adds one to it."""
    tvm = import_tvm()
    from tvm import te

    before = te.placeholder((1,), "int32")
    function = te.create_prim_func([before, te.compute((1,), lambda i: before[i] + 1)])
    return tvm.tirx.build(function.without_attr("tirx.noalias"), "llvm")


def calls(counter, **method):
    count = to_tensor(np.zeros(1, "int32"))
    samples = in_turns([StatedStopwatch(counter, "main", [count, count], import_tvm().cpu(), Method(**method))])
    return int(count.numpy()[0]) - 1, len(samples[0])


def test_each_sample_has_its_calls_after_one_to_warm_up(counter):
    assert calls(counter, number=5, repeat=3) == (3 * 6, 3)
    assert calls(counter, number=4, repeat=2, flush_cache=True) == (2 * 5, 2)
    assert calls(counter, number=5, repeat=1, min_repeat_ms=20)[0] > 1000


def test_the_cache_is_flushed_before_each_call(counter):
    import tvm_ffi

    name, flushes = "cache_flush_cpu_non_first_arg", []
    stock = tvm_ffi.get_global_func(name)
    tvm_ffi.register_global_func(name, lambda *_: flushes.append(1), override=True)
    try:
        calls(counter, number=4, repeat=2, flush_cache=True)
    finally:
        tvm_ffi.register_global_func(name, stock, override=True)
    assert len(flushes) == 8
