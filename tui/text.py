"""How figures and other people's text are shown, in the TUI and the CLI alike."""

import os
import re
import shlex
import time
from collections import Counter
from collections.abc import Sequence

from protocol.causes import ENDINGS
from protocol.state import (
    Accuracy,
    BuildState,
    BuildSummary,
    Contest,
    Finding,
    Gap,
    Job,
    JobState,
    Kernel,
    Limits,
    LogLine,
    Mixture,
    Shape,
    Task,
    TaskState,
)
from protocol.units import UNKNOWN as UNKNOWN
from protocol.units import duration as duration
from protocol.units import latency as latency

SMALLEST_GAIN = 0.005  # that does not round to 0%
ON_PAR = 1.03
NOT_TRIED = "not tried yet"

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COMMAND = re.compile("`tunedeck (?!--on |machine )")
_STEPS = ("prepare", "start", "search", "compile", "time", "learn", "build")
STAGES = {"search": "searching", "compile": "compiling", "time": "timing"}
_TASK_STEPS = STAGES | {"start": "starting", "learn": "learning"}


def plain(text: str) -> str:
    """Text that cannot move the cursor or change the terminal. It keeps its newlines."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def for_machine(advice: str, machine: str | None) -> str:
    """A daemon's advice names commands as they are typed on its own machine."""
    return _COMMAND.sub(lambda _: f"`tunedeck --on {machine} ", advice) if machine else advice


def one_line(text: str, width: int) -> str:
    line = plain(text[: width + 1]).replace("\n", " ")
    return line if len(line) <= width else line[: width - 3] + "..."


def moment(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))


def log_line(line: LogLine) -> str:
    return f"{moment(line.at)} {line.level:7} {plain(line.text)}"


def rough(seconds: float | None) -> str:
    """A length of time that changes at most once a minute, so that an idle screen stays still."""
    if seconds is None:
        return UNKNOWN
    if seconds < 3570:
        return f"{round(seconds / 60)}m" if seconds >= 60 else "<1m"
    return (
        duration(seconds + 30)
        if seconds < 35_900
        else f"{seconds / 3600:.0f}h"
        if seconds < 3e5
        else f"{seconds / 86400:.0f}d"
    )


def percent(part: float | None) -> str:
    if part is None:
        return UNKNOWN
    return "<1%" if 0 < part < 0.005 else f"{part:.0%}"


def figure(value: float | None) -> str:
    """Three digits, and never a 0.00."""
    if not value:
        return UNKNOWN
    return (
        f"{value:.0f}"
        if value >= 99.5
        else f"{value:.3g}"
        if value >= 1
        else f"{value:.2g}"
        if value >= 0.01
        else "<0.01"
    )


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def speed_up(untuned_ms: float | None, ms: float | None) -> str:
    if not untuned_ms or not ms:
        return UNKNOWN
    ratio = untuned_ms / ms
    return f"{ratio:.0f}x" if ratio >= 9.95 else f"{ratio:.1f}x" if ratio >= 0.1 else "<.1x"


def versus(ms: float | None, rival_ms: float | None) -> str:
    """In a word, so that it reads without colour."""
    if not ms or not rival_ms:
        return UNKNOWN
    ratio = max(ms / rival_ms, rival_ms / ms)
    times = f"{min(ratio, 9999):.0f}x" if ratio >= 9.95 else f"{ratio:.1f}x" if ratio >= 1.1 else f"{ratio - 1:.0%}"
    return "on par" if ratio < ON_PAR else f"{times} {'faster' if ms < rival_ms else 'slower'}"


def headline(job: Job) -> str:
    """The job's build against the user's own framework, or until there is one, its estimate."""
    words = versus(job.built_ms or job.estimate_ms, job.rival_ms)
    return words if job.built_ms or words == UNKNOWN else f"~{words}"


def over_framework(job: Job) -> float | None:
    """How many times as fast as its framework it is."""
    ms = job.built_ms or job.estimate_ms
    return job.rival_ms / ms if job.rival_ms and ms else None


def standing(job: Job) -> str | None:
    ratio = over_framework(job) or 1
    return "faster" if ratio >= ON_PAR else "slower" if ratio <= 1 / ON_PAR else None


def result(job: Job) -> str:
    """The headline, with the latencies behind it."""
    if not (ms := job.built_ms or job.estimate_ms):
        return "not known yet"
    own = f"{'built' if job.built_ms else 'estimated'} {latency(ms)}"
    if not job.rival_ms:
        return own
    words, both = headline(job), f"{own}, against {latency(job.rival_ms)}"
    return f"{words} {'than' if standing(job) else 'with'} {job.framework} ({both})"


def state(job: Job) -> str:
    if job.race and job.race.lost and job.state == JobState.DONE:
        return "lost race"
    return "waiting" if job.waiting_for and job.state != JobState.PAUSED else job.state


def step(name: str) -> str:
    """As what is going on, such as compiling."""
    return _TASK_STEPS.get(name, name)


def race(jobs: Sequence[Job]) -> str:
    """Where a group's race stands. It has a leader for each model."""
    leaders = [one_line(job.name, 40) for job in jobs if job.race and job.race.leads and not job.race.lost]
    parts = [f"{' and '.join(leaders)} {'lead' if leaders[1:] else 'leads'}"] if leaders else []
    running = [(job, job.race) for job in jobs if job.race and not job.ended and job.stage != JobState.BUILDING]
    if any(each.is_judged for _, each in running):
        parts.append("at a checkpoint")
    elif due := min(filter(None, (each.next_checkpoint for _, each in running)), default=None):
        is_late = any(job.covered_seconds is None and (job.progress or 0) > due for job, _ in running)
        parts.append(f"next checkpoint {'once each task has had a round' if is_late else f'at {percent(due)}'}")
    return ", ".join(parts)


def megabytes(mb: float | None) -> str:
    if not mb:
        return UNKNOWN
    return f"{mb / 1024:.1f} GB" if mb >= 1000 else f"{mb:.0f} MB" if mb >= 1 else "<1 MB"


def labels(job: Job) -> str:
    parts = [f"group {job.group}" + (", in its race" if job.race else "")] if job.group else []
    return "; ".join([*parts, *([f"tags {', '.join(job.tags)}"] if job.tags else []), *filter(None, [job.note])])


def trials(job: Job) -> str:
    return f"{job.trials}/{job.budget.trials}" if job.budget.trials else str(job.trials)


def gflops(task: Task) -> float | None:
    return task.flops / task.best_ms / 1e6 if task.flops and task.best_ms else None


def limits(found: Limits) -> str:
    peaks = ", ".join(f"{figure(peak)} GFLOPS in {kind}" for kind, peak in found.gflops.items())
    return f"{peaks}; {figure(found.weights_gb_s)} GB/s for weights, {figure(found.cache_gb_s)} GB/s from cache"


def task_share(job: Job, task: Task) -> float | None:
    return task.model_ms / job.estimate_ms if task.best_ms and job.estimate_ms and not task.stands_by else None


def heaviness(task: Task) -> tuple[float, float]:
    """For listing tasks. Until they are timed, their arithmetic stands in."""
    return task.model_ms, (task.weight - task.unused) * (task.flops or 0)


def task_state(job: Job, task: Task) -> str:
    if task.state == TaskState.TUNING and (
        work := next((each for each in job.in_flight if each.task == task.index), None)
    ):
        return _TASK_STEPS.get(max(work.steps, key=lambda step: work.steps[step], default=""), "in line")
    if task.state == TaskState.TUNING:
        return _TASK_STEPS.get(job.step or "", task.state)
    if task.state == TaskState.WAITING and task.index == job.next_task:
        return "up next"
    return "standby" if task.state == TaskState.WAITING and task.stands_by else task.state


def forecast(job: Job, brief: bool = False) -> str:
    if not job.forecast or not job.estimate_ms:
        return "too early to say" if not job.ended and not job.watch else UNKNOWN
    least, most = (1 - ms / job.estimate_ms for ms in (job.forecast.high_ms, job.forecast.low_ms))
    if most < SMALLEST_GAIN:
        return "nothing"
    latencies = f" ({latency(job.forecast.low_ms)} to {latency(job.forecast.high_ms)})"
    return f"{least * 100:.0f}-{most:.0%} less" + ("" if brief else latencies)


def activity(job: Job) -> str:
    """What the job is doing or waiting for, or why it stopped."""
    if job.error:
        return f"Failed: {job.error}"
    if job.waiting_for:
        return f"Waiting for {job.waiting_for}"
    if job.state in (JobState.BUILDING, JobState.DONE) and job.end_reason:
        return f"{job.state.capitalize()}: {ENDINGS.get(job.end_reason, job.end_reason)}"
    if job.state == JobState.TUNING and job.current_task is not None:
        others = sum(each.task != job.current_task for each in job.in_flight)
        more = f" and {others} more" if others else ""
        return f"Tuning {job.tasks[job.current_task].title}{more} ({step(job.step or 'search')}): {job.reason}"
    if job.watch and job.state == JobState.WATCHING:
        skipped = f", {counted(job.watch.skipped_lines, 'line')} skipped" if job.watch.skipped_lines else ""
        news = f"last grew at {moment(job.watch.grew_at)}" if job.trials else "no record yet"
        return f"Watching ({news}{skipped}): {job.watch.path}"
    if job.preparing and (job.state == JobState.PREPARING or job.imports_while_paused):
        return f"{job.state.capitalize()}: {job.preparing.step}, for {duration(time.time() - job.preparing.since)}"
    return job.state.capitalize()


def first_build(job: Job) -> str | None:
    """While there is one to use, and the job goes on."""
    if job.ended or not (build := job.first_build):
        return None
    return f"Build {build.id} is verified and ready to use while tuning goes on: `tunedeck fetch {job.id} -o DIR`"


def time_left(job: Job) -> str:
    """A job with no budget of its own may end sooner."""
    return "at most" if job.budget.is_default else "about"


def pipeline(job: Job) -> str | None:
    """How much is under way, and what holds it back."""
    if job.state != JobState.TUNING or not job.in_flight:
        return None
    trials = counted(sum(each.candidates for each in job.in_flight), "trial")
    limit = f"; limited by {STAGES.get(job.limited_by, job.limited_by)}" if job.limited_by else ""
    return f"{trials} of {counted(len(job.in_flight), 'task')} in flight{limit}"


def spent(job: Job) -> str:
    """Where the job's time with the CPU has gone."""
    total = sum(job.spent.values())
    parts = [f"{step} {percent(job.spent[step] / total)}" for step in _STEPS if job.spent.get(step)]
    return f"{duration(total)}: {', '.join(parts)}" if parts else UNKNOWN


def estimate(job: Job) -> str:
    if job.estimate_ms is None and job.tasks and not job.ended:
        needed = job.needed_tasks
        return f"{UNKNOWN} ({sum(task.best_ms is not None for task in needed)} of {len(needed)} tasks measured)"
    return latency(job.estimate_ms) + (" (each task once)" if job.watch and job.estimate_ms else "")


def setting(job: Job) -> str:
    """What it runs on."""
    target = " ".join(str(job.target[key]) for key in ("kind", "mcpu", "arch") if key in job.target)
    if job.watch:
        return f"a script's {job.engine} log" + (f" for {target}" if target else "") if job.engine else "a script's log"
    device = "" if job.is_on_cpu else f" at {job.device}"
    cluster = f", in the cluster {job.cluster}" if job.cluster else ""
    return f"{job.engine} on {target}{device}, {counted(job.threads, 'thread')}{cluster}"


def build_result(build: BuildSummary, framework: str) -> str:
    if build.state != BuildState.DONE:
        return f"{build.state}: {build.error}" if build.error else build.state
    if build.weights:
        return f"{build.delivered}, {verdict(build)}, with the weights of {build.weights} ({latency(build.latency_ms)})"
    times = {"as a CUDA graph": build.latency_ms} if build.cuda_graph else {}
    if build.is_first:
        against = f"{latency(build.latency_ms)}, {framework} {latency(build.framework_ms)}"
        return f"first designs, {verdict(build)} ({against})"
    times |= {"tuned": build.tuned_ms, "untuned": build.untuned_ms, framework: build.framework_ms}
    return f"{build.delivered}, {verdict(build)} ({', '.join(f'{name} {latency(ms)}' for name, ms in times.items())})"


def kernel_name(kernel: Kernel, tasks: Sequence[Task]) -> str:
    return tasks[kernel.task].title if kernel.task is not None and kernel.task < len(tasks) else kernel.name


def verdict(build: BuildSummary) -> str:
    if build.verified:
        return "verified" if build.path else "deleted"
    return "WRONG OUTPUT" if any(found.code == "wrong_output" for found in build.findings) else "NOT VERIFIED"


def build_details(build: BuildSummary) -> list[str]:
    if not build.library:
        return []
    timed = (("tuned", build.tuned_ms, build.tuned_spread_ms), ("untuned", build.untuned_ms, build.untuned_spread_ms))
    spreads = ", ".join(f"{name} {percent(spread / ms)}" for name, ms, spread in timed if ms and spread is not None)
    lines = [f"{build.library} ({(build.size_bytes or 0) / 1e6:.1f} MB)"]
    if spreads:
        lines.append(f"Spread of the timings: {spreads}. The first run, left out, took {latency(build.warmup_ms)}.")
    if build.mean_error is not None:
        lines.append(f"Its outputs differ from the framework's by {build.mean_error:.2g} of their mean size.")
    lines += [accuracy(build.accuracy)] if build.accuracy else []
    return lines + list(map(shape, build.shapes)) + ([gap(build.gap)] if build.gap else [])


def accuracy(found: Accuracy) -> str:
    figure = f"{metric(found.metric)} is {found.figure:.5g} on {counted(found.samples, 'sample')}"
    return f"Its {figure} that the search did not see, and the limit is {found.limit:g}."


def metric(name: str) -> str:
    """The user's own goes by the name of its function."""
    return one_line(name.rpartition(":")[2], 40)


def mixture_headings(found: Accuracy) -> tuple[str, str, str, str]:
    return "KERNELS", metric(found.metric).upper(), "LIMIT", "LAYERS"


def mixture(found: Mixture) -> tuple[str, str, str, str]:
    layers = ", ".join(f"{calls} in {precision}" for precision, calls in found.calls.items()) or "all in float32"
    limit = UNKNOWN if found.limit is None else f"{found.limit:.6g}"
    return latency(found.latency_ms), f"{found.figure:.6g}", limit, layers + (" (this build)" if found.is_built else "")


def another_mixture(job: int, found: Accuracy) -> str:
    setting = shlex.quote(f"accuracy={one_line(os.path.basename(found.metric), 200)}=LIMIT")
    return f"For another of them: `tunedeck set {job} {setting}`, and then `tunedeck build {job}`."


def kernel_source(kernel: Kernel) -> str:
    return (kernel.library or kernel.source) + (f", {kernel.precision}" if kernel.precision else "")


def sizes(job: Job) -> str:
    """Which sizes a job with ranges serves, and which requests its latencies are for. Empty for any other job."""
    if not job.traffic:
        return ""
    traffic = "your traffic" if job.traffic == "given" else "traffic in which each doubling of a size is as common"
    traffic = "usual sizes for such a model" if job.traffic == "usual" else traffic
    if not job.bounds:
        return f"fixed shapes. Latencies are means over {traffic}, padded to those"
    ranges = " ".join(f"{name}={low}..{high}" for name, (low, high) in job.bounds.items())
    return f"{one_line(ranges, 120)}, with no padding. Latencies are means over {traffic}"


def shape(found: Shape) -> str:
    sizes = one_line(" ".join(f"{name}={size}" for name, size in found.dims.items()), 80)
    times = [latency(found.latency_ms)] if found.latency_ms else []
    times += [f"the framework's {latency(found.framework_ms)}"] if found.framework_ms else []
    return f"{sizes}, {percent(found.share)} of requests: {' against '.join(times) or 'not timed yet'}"


def gap(split: Gap) -> str:
    parts = {
        "tuned kernels in the model": split.tuned_ms,
        "default kernels in the model": split.default_ms,
        "kernels that are no tasks": split.untasked_ms,
        "libraries": split.library_ms,
        "overhead": split.overhead_ms,
    }
    listed = ", ".join(f"{name} {'+' if ms > 0 else '-'}{latency(abs(ms))}" for name, ms in parts.items() if ms)
    return f"The tasks alone take {latency(split.tasks_ms)} and the model {latency(split.measured_ms)}: {listed}."


def of_layers(contests: Sequence[Contest]) -> list[Contest]:
    """Those between our kernel for a layer and the engine's own, the heaviest first."""
    return sorted((each for each in contests if each.layer is not None), key=lambda each: -(each.tuned_ms or 0))


def outcome(found: Contest) -> str:
    """Who has a layer, and by how much."""
    if found.error:
        return f"{found.won_by}; {found.library} failed"
    if not found.library_ms:
        return f"{found.won_by}; {found.library} {'has no time yet' if found.trials else NOT_TRIED}"
    if not found.speed_up:
        return f"{found.won_by}, untuned"
    if found.speed_up < 1 / ON_PAR:
        return f"{found.won_by}; {found.library} {versus(found.library_ms, found.tuned_ms)} only alone"
    loser = found.backend if found.winner == "library" else found.library
    words = versus(1, found.speed_up)
    return f"{found.won_by}, {words} {'with' if words == 'on par' else 'than'} {loser}"


def layer_contest(found: Contest) -> str:
    """The outcome, with the times behind it."""
    if found.error:
        return f"{outcome(found)}: {one_line(found.error, 200)}"
    if not found.library_ms:
        return outcome(found)
    theirs = f"{found.library} {latency(found.library_ms)} after {counted(found.trials, 'trial')}"
    return f"{outcome(found)} ({found.backend} {latency(found.tuned_ms)}, {theirs})"


def contested_by(job: Job, task: Task) -> list[Contest]:
    """The layers that one of the engine's tasks has a part in."""
    usual = task.index if task.alternative_to is None else task.alternative_to
    return [each for each in job.contests if each.layer is not None and usual in each.leaves]


def task_outcome(job: Job, task: Task, brief: bool = False) -> str:
    """For a layer, who has it. For one of the engine's tasks, which layers it is tuned for."""
    if own := next((each for each in job.contests if each.layer == task.index), None):
        lead = f" {speed_up(own.speed_up, 1)}" if own.speed_up and own.speed_up >= 1 / ON_PAR else ""
        return f"{own.won_by}{lead}" if brief else outcome(own)
    layers = [f"#{each.layer}" for each in contested_by(job, task)]
    whose = "" if brief else f"{job.engine}'s "
    return f"{whose}for {one_line(' '.join(layers), 16)}" if layers else ""


def contests(found: Sequence[Contest]) -> list[str]:
    """A line for each library's, and one for all of the layers'."""
    lines = [_library_contest(each) for each in found if each.layer is None]
    if layers := of_layers(found):
        winners = ", ".join(f"{name} has {count}" for name, count in Counter(e.won_by for e in layers).most_common())
        untried = sum(not (each.trials or each.library_ms or each.error) for each in layers)
        tried = f"{layers[0].library} has been tried on {len(layers) - untried}"
        lines.append(f"Of {counted(len(layers), 'contested layer')}, {winners}; {tried}.")
    return lines


def _library_contest(found: Contest) -> str:
    subject, library = found.name + (f" x{found.calls}" if found.calls > 1 else ""), latency(found.library_ms)
    if found.mode == "offload":
        return f"{subject}: offloaded to {found.library} ({library})"
    winner = found.library if found.winner == "library" else found.winner
    failure = f"; {found.library} failed: {one_line(found.error, 200)}" if found.error else ""
    return f"{subject}: {winner} ({found.library} {library}, tuned {latency(found.tuned_ms)}){failure}"


def finding(found: Finding) -> str:
    """With the sign for something to do, or as a note."""
    return f"{'!' if found.actionable else 'Note'} {found.code}: {found.message} {found.advice}"
