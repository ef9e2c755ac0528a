"""The loaders on a build with open sizes: on an installed TVM, on the runtime that it carries, and from C."""

import functools
import subprocess
import sys

import pytest

from tests.support import open_builds, served
from tests.support.deck import ROOT
from tests.support.open_builds import expected, request

RUNTIMES = ["installed", pytest.param("carried", marks=pytest.mark.full)]
GOOD = [request(1, 2, 0), request(3, 40, 1), request(2, 7, 33), request(1, 2, 100_000)]
usual = request(2, 7, 33)
BAD = [
    (request(1, 41, 0), "seq is 41 in 'ids', but the build takes seq from 2 to 40."),
    (request(1, 1, 0), "seq is 1 in 'ids', but the build takes seq from 2 to 40."),
    (request(4, 2, 0), "batch is 4 in 'ids', but the build takes batch from 1 to 3."),
    (usual | {"mask": usual["mask"][:1]}, "batch is 1 in 'mask', but 2 in an earlier input or axis."),
    (usual | {"mask": usual["mask"][:, 1:]}, "past+seq is 39 in 'mask', but 40 by the other inputs."),
    (usual | {"past": usual["past"][:, :3]}, "The input 'past' must have the shape [past, 4], not [33, 3]."),
    (usual | {"ids": usual["ids"][0]}, "The input 'ids' must have the shape [batch, seq], not [7]."),
    (usual | {"ids": usual["ids"] * 0 + 50}, "The input 'ids' is an index, and must be from 0 to 49. It has 50."),
    (usual | {"mask": usual["mask"] * 0 + 7}, open_builds.FAULT),
]
LAYOUTS = """
import sys
import numpy as np
from tests.support.open_builds import TELLING, WIDTH, expected, request

sys.path.insert(0, sys.argv[1])
import run

model, inputs = run.load(), request(1, 2, TELLING)
room = np.zeros(8 * TELLING * WIDTH + 32, "float32")
room = room[-room.ctypes.data % 64 // 4 :]
aligned, unaligned = (room[start : start + TELLING * WIDTH].reshape(-1, WIDTH) for start in (0, 1))
strided = room[: 2 * TELLING * WIDTH].reshape(-1, WIDTH)[::2]
read_only = aligned.view()
read_only.flags.writeable = False
room[:] = np.arange(room.size)
for past in (aligned, unaligned, strided, read_only, np.asfortranarray(aligned)):
    references = sys.getrefcount(past)
    found = model(inputs | {"past": past})
    np.testing.assert_array_equal(found["shifted"], past + 1)
    assert past is read_only or (found["address"][0] == past.ctypes.data) == (past is aligned)
    assert sys.getrefcount(past) == references
row = room.view("int64")[:8]
row[:] = range(8)
inputs = request(1, 8, 0) | {"ids": row[None]}  # its first axis has a stride of 0
np.testing.assert_equal(model(inputs), expected(**inputs))
"""


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    @functools.cache
    def build(runtime):
        folder = tmp_path_factory.mktemp(runtime) / "build"
        subprocess.run([sys.executable, "-m", "tests.support.open_builds", folder, runtime], cwd=ROOT, check=True)
        return folder

    return build


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_any_size_within_the_bounds_is_served_and_any_other_is_refused(builds, tmp_path, runtime):
    answers = served.served(sys.executable, builds(runtime), [*GOOD, *(inputs for inputs, _ in BAD)], tmp_path)
    for inputs, answer in zip(GOOD, answers, strict=False):
        served.assert_same(answer, expected(**inputs))
    assert answers[len(GOOD) :] == [f"ValueError: {error}" for _, error in BAD]


@pytest.mark.full
def test_c_does_the_same(builds, tmp_path):
    for inputs in GOOD:
        served.assert_same(served.in_c(builds("carried"), inputs, tmp_path), expected(**inputs))
    for inputs, error in BAD:
        assert error in served.in_c(builds("carried"), inputs, tmp_path)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_an_aligned_input_is_read_in_place_and_any_other_is_copied(builds, runtime):
    done = subprocess.run([sys.executable, "-c", LAYOUTS, builds(runtime)], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
