"""The examples as they are, with real weights from Hugging Face."""

import pytest

from tests.benchmarks.soak import EXAMPLES
from tests.support.deck import codes

pytestmark = [pytest.mark.full, pytest.mark.timeout(3600)]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_covers_every_task_and_agrees_with_its_framework(deck, path):
    deck.configure(keep_builds=100)
    job = deck.submit(path, build_every="40s")
    job = deck.done(job, timeout=3000)
    assert job.trials == job.budget.trials
    assert all(task.record_ms or task.stands_by or not task.weight for task in job.tasks)
    assert job.framework == ("torch" if "resnet" in path.name else "onnxruntime")
    built, forced = job.build, deck.client.build(job.id, tuned=True, wait=True)
    assert (forced.delivered, forced.verified, "oversize_library" in codes(forced)) == ("tuned", True, False)
    # Of a part of the model that has several options, as a layer has, only the winner is built.
    tuned = {kernel.task for kernel in forced.kernels if kernel.source == "tuned"}
    assert tuned == {task.index for task in deck.client.job(job.id).tasks if task.unused < task.weight}
    ratios = [f"{b.estimate_ms / b.tuned_ms:.2f}" for b in deck.client.builds(job.id) if b.tuned_ms and b.estimate_ms]
    # Figures are shown, not asserted: they are timings.
    print(
        f"\n{job.name}: {len(job.tasks)} tasks, {job.trials} trials in {job.tuning_seconds:.0f} s; "
        f"estimate over the next build's latency {', '.join(ratios)}; tuned {forced.tuned_ms:.1f}, "
        f"untuned {built.untuned_ms:.1f}, {job.framework} {built.framework_ms:.1f} ms; {built.size_bytes / 1e6:.1f} MB"
    )
