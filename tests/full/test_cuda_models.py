"""ResNet-18 and MiniLM for CUDA, with no GPU."""

import pytest

from tests.benchmarks.race.large_models import LARGE
from tests.support.deck import ENGINES

pytestmark = [pytest.mark.full, pytest.mark.timeout(3 * 3600)]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return {name: make(tmp_path_factory.mktemp(name) / "model.onnx") for name, make in LARGE.items()}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("arch", ["sm_80", "sm_90", "sm_90a", "sm_120"])
def test_a_dry_run_lists_resnet_s_tasks(deck, cuda_runtime, large, engine, arch):
    survey = deck.json("submit", large["resnet18"], "--dry-run", "--engine", engine, "--target", f"cuda -arch={arch}")
    convolutions = [task for task in survey["tasks"] if task["label"].startswith("conv2d")]
    assert sum(task["weight"] for task in convolutions if not task["contender"]) == 20
    assert any("winograd" in task["name"] for task in convolutions) == (engine == "autotvm")  # Ansor's recipe has none


@pytest.mark.parametrize("engine", ENGINES)
def test_nine_in_ten_candidates_compile(compiled, large, engine):
    runs = [compiled(model, engine, "sm_90", each, 52) for model in large.values() for each in ("float32", "float16")]
    for compiler, results in zip(("nvcc", "nvrtc"), zip(*runs, strict=True), strict=True):
        count, failures = sum(each["candidates"] for each in results), [f for each in results for f in each["failures"]]
        on_tensor_cores = sum(each["on_tensor_cores"] for each in results)
        print(
            f"{engine}, {compiler}: {count - len(failures)} of {count}, {on_tensor_cores} on tensor cores",
            *failures,
            sep="\n",
        )
        assert count >= 200
        assert len(failures) <= count / 10
