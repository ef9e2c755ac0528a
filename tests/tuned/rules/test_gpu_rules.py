import pytest

from protocol import TunedeckError
from protocol.state import Gpu, GpuUser
from tuned.rules import gpu_selection, gpu_users

MODELS = ("NVIDIA A100", "NVIDIA A100", "NVIDIA GeForce RTX 4090")
GPUS = [Gpu(uuid=f"GPU-ab{index}f", index=index, model=model) for index, model in enumerate(MODELS)]


@pytest.mark.parametrize(
    ("variable", "expected"),
    [(None, [0, 1, 2]), ("", []), ("-1", []), ("2, 0", [2, 0]), ("1,7,0", [1]), ("GPU-ab2,1", [2, 1]), ("GPU-ab", [])],
)
def test_visible_devices_are_read_as_cuda_reads_them(variable, expected):
    assert [gpu.index for gpu in gpu_selection.visible(GPUS, variable)] == expected


@pytest.mark.parametrize(
    ("names", "expected"), [(["a100"], [0, 1]), ([1, "GPU-AB0"], [1, 0]), (["4090"], [2]), ([0], [0])]
)
def test_gpus_are_named_by_number_uuid_or_model(names, expected):
    assert [gpu.index for gpu in gpu_selection.chosen(GPUS, names)] == expected


@pytest.mark.parametrize(("names", "words"), [([], "one model"), ([0, 2], "one model"), ([4], "no GPU '4'")])
def test_a_choice_that_is_no_single_model_is_refused(names, words):
    with pytest.raises(TunedeckError, match=words):
        gpu_selection.chosen(GPUS, names)


def others(listed, ours):
    return gpu_users.others(gpu_users.Reading(Gpu(uuid="GPU-a", index=0, model="A10", others=listed)), ours)


def test_our_own_children_are_no_strangers_in_a_container_either():
    ours, theirs = GpuUser(pid=10, command="python"), GpuUser(pid=20, command="train")
    assert others([ours, theirs], {10}) == others([theirs], {10}) == [theirs]
    old, new = GpuUser(pid=5000), GpuUser(pid=6000)
    assert others([new], {10}) == []
    assert others([old, new], {10}) == others([old, ours], {10}) == [old]
