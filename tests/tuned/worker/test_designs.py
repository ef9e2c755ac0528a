import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuned.worker.search import registers
from tuned.worker.search.design import Choice, Design, borrowed, moves, neighbours

CPUS = (registers.SSE, registers.NEON, registers.AVX, registers.AVX512)
extents = st.integers(1, 400)


def product(spatial, reductions):
    tiles = [(extent, 1, 1, 1) for extent in spatial] + [(extent, 1) for extent in reductions]
    return Design("sketch", tuple(tiles), (Choice(0, (0, 1, 2)),))


def sizes(design):
    return [math.prod(tile) for tile in design.tiles]


def test_a_step_moves_a_prime_or_a_whole_level():
    assert set(moves((12, 1))) == {(6, 2), (4, 3), (1, 12)}
    assert set(moves((2, 64))) == {(4, 32), (128, 1)}


@given(st.lists(extents, max_size=5), st.lists(extents, max_size=3), st.sampled_from(CPUS))
def test_every_design_covers_its_loops_exactly(spatial, reductions, cpu):
    start = product(spatial, reductions)
    first = list(itertools.islice(registers.fitted(start, cpu), 4))
    assert first
    for design in (*first, *neighbours(first[0])):
        assert sizes(design) == sizes(start)
        assert all(tile[-1] <= 64 for tile in design.tiles)
    for step in neighbours(first[0]):
        assert (
            sum(a != b for a, b in zip(step.tiles + step.choices, first[0].tiles + first[0].choices, strict=True)) == 1
        )


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("spatial", [(96, 384), (12, 128, 64), (1, 14, 14, 256), (8, 20, 20, 96)])
def test_the_first_candidate_fills_whole_vectors_and_keeps_them_in_registers(spatial, cpu):
    design = next(registers.fitted(product(spatial, [64]), cpu))
    *rows, width = (tile[-1] for tile in design.tiles[:-1])
    assert width.bit_count() == 1
    assert 8 <= math.prod(rows) * width / cpu.lanes < cpu.registers
    assert len(spatial) == 2 or rows[0] == 1  # the batch


def test_a_task_borrows_as_much_of_another_s_tiles_as_divides_its_own():
    lender = Design("other", ((1, 2, 2, 8), (2, 1, 1, 32), (16, 4)), ())
    assert borrowed(product([12, 48], [6]), lender).tiles == ((3, 1, 1, 4), (3, 1, 1, 16), (3, 2))
    assert borrowed(product([12], [6]), lender) is None
