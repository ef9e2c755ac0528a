"""What Tunedeck may notice of a build. A job shows its latest build's findings, so the next build clears them."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from protocol import units
from protocol.state import Finding, JobState, Task

from .findings import first_line
from .job import JobRecord

CODES = (
    "uncovered_tasks", "untunable_kernels", "untuned_faster", "slower_than_framework", "oversize_library",
    "record_rejected", "tuned_unusable", "wrong_output", "unverified", "needs_data", "exact_shapes_only",
    "untried_libraries", "wrong_on_hostile_input", "records_left_out", "other_names",
)  # fmt: skip
LISTED = 5
TRIALS_FOR_A_TASK = 32


def _listed(shares: Sequence[tuple[str, float | None]]) -> str:
    names = (name if share is None else f"{name} ({share:.0%})" for name, share in shares[:LISTED])
    return ", ".join(names) + (f" and {len(shares) - LISTED} more" if len(shares) > LISTED else "")


def uncovered_tasks(job: JobRecord, bare: Sequence[tuple[Task, float | None]]) -> Finding:
    heaviest = bare[0][0]
    if job.ended or job.stage == JobState.BUILDING:
        command = f"`tunedeck extend {job.id} --trials {TRIALS_FOR_A_TASK * len(bare)}` tunes them."
    elif heaviest.paused or heaviest.ended:
        command = f"`tunedeck resume {job.id} --task {heaviest.index}` tunes the first."
    elif job.paused:
        command = f"`tunedeck resume {job.id}` tunes them."
    else:
        command = f"The job tunes them next; then run `tunedeck build {job.id}`."
    return Finding(
        code="uncovered_tasks",
        message=f"{len(bare)} of {len(job.needed_tasks)} tasks have no record and keep their default kernels. "
        f"By their share of the time: {_listed([(task.title, share) for task, share in bare])}.",
        advice=command,
    )


def untunable_kernels(job: JobRecord, shares: Sequence[tuple[str, float]]) -> Finding:
    other = f"`tunedeck submit {shlex.quote(job.model)} --engine metaschedule` tunes every kernel with fixed shapes."
    return Finding(
        code="untunable_kernels",
        message=f"{sum(share for _, share in shares):.0%} of the time goes to kernels that {job.engine} "
        f"has no task for: {_listed(shares)}.",
        advice="Their shapes depend on the data. Fix them in the model." if job.engine == "metaschedule" else other,
    )


def untried_libraries(shares: Mapping[str, float]) -> Finding:
    """`shares` has the part of the model's time that each installed library could compete for."""
    listed = ", and ".join(f"{name} for layers that take {share:.0%}" for name, share in shares.items())
    flags = " ".join(f"--library {name}" for name in shares)
    return Finding(
        code="untried_libraries",
        message=f"Libraries that are installed could compete: {listed} of the time. "
        "That is the most that they could save, and only timing them tells how much they do.",
        advice=f"Submit the model again with `{flags}`. A build in which one wins needs it installed.",
    )


def untuned_faster(tuned_ms: float, untuned_ms: float) -> Finding:
    return Finding(
        code="untuned_faster",
        message=f"The tuned model takes {units.latency(tuned_ms)} and the untuned one {units.latency(untuned_ms)}.",
        advice="TVM's defaults often win below a hundred trials a task. Extend the job, or build with --tuned.",
    )


def slower_than_framework(job: JobRecord, latency_ms: float, framework_ms: float) -> Finding:
    return Finding(
        code="slower_than_framework",
        message=f"The build takes {units.latency(latency_ms)}, "
        f"{latency_ms / framework_ms:.1f} times as long as {job.framework}.",
        advice=f"`tunedeck builds {job.id}` shows where the time goes. If it is in tuned kernels, extend the job.",
    )


def oversize_library(size: int, weights: int, largest: Sequence[Mapping[str, Any]]) -> Finding:
    listed = "; ".join(
        f"{each['size_bytes'] / 1e6:.1f} MB, {'x'.join(map(str, each['shape']))}, "
        + (f"from the weight {each['origin']}" if each["origin"] else "computed from other constants")
        + (f", read by {each['kernel']}" if each["kernel"] else "")
        for each in largest
    )
    return Finding(
        code="oversize_library",
        message=f"The build has {size / 1e6:.1f} MB for {weights / 1e6:.1f} MB of weights. "
        f"Its largest constants: {listed or 'none'}.",
        advice="Each different use of a weight is stored apart. Use it in one form, or pass it as an input.",
    )


def record_rejected(rejected: Sequence[tuple[Task, str]]) -> Finding:
    listed = "; ".join(f"for {task.title}, with which the model {first_line(why)}" for task, why in rejected[:LISTED])
    count = "1 record was" if len(rejected) == 1 else f"{len(rejected)} records were"
    return Finding(
        code="record_rejected",
        message=f"{count} rejected and replaced by the next best: {listed}",
        advice="This is a fault in TVM. Nothing needs doing: a rejected record is never used again.",
    )


def records_left_out(culprits: Sequence[tuple[Task, str]]) -> Finding:
    listed = "; ".join(f"{task.title}, with which the model {first_line(why)}" for task, why in culprits[:LISTED])
    return Finding(
        code="records_left_out",
        message=f"With these weights, the build does without the job's record for {listed}",
        advice="Submit the retrained model as a job of its own, to tune those tasks for it.",
    )


def other_names(differences: Sequence[str]) -> Finding:
    return Finding(
        code="other_names",
        message=f"The build has the retrained model's names: {'; '.join(differences[:LISTED])}.",
        advice="Change the code that calls it, or export the model with the job's names.",
    )


def tuned_unusable(fault: str) -> Finding:
    return Finding(
        code="tuned_unusable",
        message=f"The untuned model was delivered, because the tuned one {first_line(fault)}",
        advice="This is a fault in TVM that dropping records did not cure. Try another engine.",
    )


def wrong_output(mismatch: str) -> Finding:
    return Finding(
        code="wrong_output",
        message=f"The build does not agree with the source framework: {mismatch}.",
        advice="Do not deploy it. Check that the model is deterministic, or try another engine's importer.",
    )


def wrong_on_hostile_input(mismatch: str) -> Finding:
    return Finding(
        code="wrong_on_hostile_input",
        message=f"The build is verified on ordinary inputs only. As TVM imports the model, {mismatch}.",
        advice="If your inputs may have such values, submit the model without `--recipe stock`.",
    )


def unverified(error: str) -> Finding:
    return Finding(
        code="unverified",
        message=f"The model was built but could not be run, so it is not verified: {first_line(error)}",
        advice="Check its outputs with run.py on a machine that can run it, before you deploy it.",
    )


def needs_data(job: int, blind_spot: str) -> Finding:
    return Finding(
        code="needs_data",
        message=f"No build can be verified, because a wrong one might pass the check too: in the source framework, "
        f"{blind_spot} on every input that was tried.",
        advice=f"Give real inputs as `data`. `tunedeck clone {job} model.data=FILE.npz` keeps this job's records.",
    )


def exact_shapes_only(serving: Mapping[str, Any]) -> Finding | None:
    """Whoever tunes one shape has not asked for others, and finds the reason in the manifest."""
    reasons = dict.fromkeys(dim["why"] for dim in serving["dims"].values() if dim["why"])
    if not (reasons and serving["shapes"][1:]):
        return None
    return Finding(
        code="exact_shapes_only",
        message="Along some dimensions the build serves only the sizes that were tuned, because padding or splitting "
        f"a request could change its answer. {' '.join(reasons)}",
        advice="Tune each size that you will run, give the model a mask, or set an input's `pad`.",
    )
