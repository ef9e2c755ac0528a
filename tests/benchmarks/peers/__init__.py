"""Builds against OpenVINO and ONNX Runtime on six models, and what fewer bits, more time and less time give.

PARTS (float32, bfloat16, int8, quantized, auto, other_layers, winograd, longer, quick) and MODELS narrow it. MINUTES
sets the tuning time, and LONG_MINUTES that of the longer run. With FOLDER, the models and the jobs stay there, and a
later run goes on with them. With TARGET, such as "llvm -mcpu=haswell", the first six parts build for an older CPU.
ENGINE names the engine of those.
"""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks import forecast
from tests.benchmarks.peers.turns import in_turns
from tests.benchmarks.race.stock import THREADS
from tests.support.deck import Deck

MINUTES, LONG_MINUTES = float(os.environ.get("MINUTES", 5)), float(os.environ.get("LONG_MINUTES", 30))
NAMES = ("resnet18", "inverted_residuals", "minilm", "vit", "gpt2", "wav2vec2")
OTHERS = ("unet3d", "unet2d", "lstm")
LONGER = ("resnet18", "vit")
TARGET = os.environ.get("TARGET")
ENGINE = os.environ.get("ENGINE", "metaschedule")
QUICK_SECONDS = 5
ACCURACY = "cosine=0.995"


def _chosen(variable, names):
    return [name for name in names if name in os.environ.get(variable, " ".join(names)).replace(",", " ").split()]


def _cpu_has(*flags):
    return bool(set(flags) & set(Path("/proc/cpuinfo").read_text().split()))


class Jobs:
    """One for each model and precision, which is extended when more tuning is wanted."""

    def __init__(self, deck, folder):
        self.deck, self._folder = deck, folder

    def model(self, name):
        if not (path := self._folder / f"{name}.onnx").exists():
            from tests.benchmarks.peers import models

            if name.endswith("_qdq"):
                return models.statically_quantized(path, self.model(name.removesuffix("_qdq")))
            models.MODELS[name](path)
        return path

    def samples(self, name):
        if not (path := self._folder / f"{name}.npz").exists():
            import onnx

            from tests.benchmarks.peers import samples

            samples.write(name, [each.name for each in onnx.load(self.model(name)).graph.input], path)
        return path

    def fetched(self, job, label):
        """Its build, as a side."""
        self.deck.client.fetch(job.build, kept := self._folder / f"{job.name}-{label}")
        return f"build:{job.engine}", kept

    def built(self, name, minutes, precision="float32"):
        """The job's folder, and its build after that much tuning as a side."""
        client, title = self.deck.client, f"{name}-{ENGINE}-{precision}"
        if not (kept := self._folder / f"{title}-{minutes:g}").exists():
            if job := next((each for each in client.jobs() if each.name == title), None):
                assert job.tuning_seconds < 60 * minutes, f"{title} has been tuned for longer already"
                client.extend(title, time=60 * minutes - job.tuning_seconds)
            else:
                settings = {"precision": precision, "threads": THREADS, "time": 60 * minutes, "target": TARGET}
                settings |= {"data": self.samples(name), "accuracy": ACCURACY} if precision == "auto" else {}
                self.deck.submit(self.model(name), name=title, engine=ENGINE, **settings)
            self.fetched(self.deck.done(title, 600 * minutes + 900), f"{minutes:g}")
        return client.job_folder(client.job(title).id), (f"build:{ENGINE}", kept)


def _against_openvino(jobs, precision, hint, names=NAMES, suffix=""):
    """For each model, its ratios over OpenVINO and over ONNX Runtime."""
    print(f"{ENGINE} in {precision}, {MINUTES:g} minutes: ms, and the mean error against ONNX Runtime in float32")
    ratios, over_onnxruntime = [], []
    for name in (each + suffix for each in _chosen("MODELS", names)):
        (folder, ours), model = jobs.built(name, MINUTES, precision), jobs.model(name)
        timed = in_turns(folder, ours=ours, openvino=(f"openvino:{hint}", model), onnxruntime=("onnxruntime", model))
        ratios.append(timed["ours"].over(timed["openvino"]))
        over_onnxruntime.append(timed["ours"].over(timed["onnxruntime"]))
        sides = ", ".join(f"{side} {each.ms:.3g} ({each.error:.1g})" for side, each in timed.items())
        over = f"{ratios[-1]:.2f} of OpenVINO, {over_onnxruntime[-1]:.2f} of ONNX Runtime"
        print(f"  {name}: {over}; {sides}", flush=True)
        if accuracy := json.loads((ours[1] / "manifest.json").read_text()).get("accuracy"):
            print(
                f"    {accuracy['metric']} {accuracy['figure']:.4f} on {accuracy['samples']} unseen samples", flush=True
            )
    print(f"  geometric mean {statistics.geometric_mean(ratios):.2f}, highest {max(ratios):.2f}")
    return ratios, over_onnxruntime


def float32(jobs):
    ratios, _ = _against_openvino(jobs, "float32", "f32")
    mean, highest = (1, 1.15) if ENGINE == "metaschedule" else (0.9, 1.05)
    return statistics.geometric_mean(ratios) <= mean and max(ratios) <= highest


def bfloat16(jobs):
    if not _cpu_has("avx512_bf16", "amx_bf16"):
        print("bfloat16: not timed, as this CPU has no instructions for it")
        return True
    ratios, _ = _against_openvino(jobs, "bfloat16", "bf16")
    return statistics.geometric_mean(ratios) <= 0.8 and max(ratios) <= 0.95


def quantized(jobs):
    """All three sides run the same statically quantized file, and the errors are against ONNX Runtime's run of it."""
    return statistics.geometric_mean(_against_openvino(jobs, "float32", "f32", suffix="_qdq")[0]) <= 0.9


def auto(jobs):
    """Against what OpenVINO does by default on such a CPU."""
    if not (_cpu_has("avx512_bf16", "amx_bf16") and _cpu_has("avx512_vnni")):
        print("auto: not timed, as this CPU lacks instructions for bfloat16 or int8")
        return True
    return statistics.geometric_mean(_against_openvino(jobs, "auto", "bf16")[0]) <= 0.6


def other_layers(jobs):
    return max(map(max, _against_openvino(jobs, "float32", "f32", OTHERS))) <= 0.9


def int8(jobs):
    (_, floats), (folder, integers) = jobs.built("minilm", MINUTES), jobs.built("minilm_int8", MINUTES)
    timed = in_turns(folder, floats=floats, integers=integers, onnxruntime=("onnxruntime", jobs.model("minilm_int8")))
    ratio, over = timed["integers"].over(timed["floats"]), timed["integers"].over(timed["onnxruntime"])
    print(f"int8 MiniLM: {timed['integers'].ms:.3g} ms, {ratio:.2f} of our float32, {over:.2f} of ONNX Runtime's int8")
    return ratio <= 0.7 if _cpu_has("avx512_vnni", "avx_vnni") and not TARGET else ratio < 1


def winograd(jobs):
    """What the method gives ResNet-18 under Ansor, and what the bound on a build's size withholds of it."""
    pairs = {
        "Ansor with Winograd's method over without": (
            {"engine": "ansor", "graph": {"layers": False}},
            {"engine": "ansor", "graph": {"layers": False}, "tasks": {"skip": ["winograd"]}},
        ),
        "MetaSchedule with max_size = 4 over the usual": ({"graph": {"max_size": 4}}, {}),
    }
    deck, model = jobs.deck, jobs.model("resnet18")
    for title, pair in pairs.items():
        done = [deck.done(deck.submit(model, time=60 * MINUTES, **each), 600 * MINUTES + 900) for each in pair]
        first, second = (each.latency_ms for each in deck.client.compare(*(job.id for job in done)).jobs)
        sizes = " and ".join(f"{deck.client.get_build(job.build.id).size_bytes / 1e6:.0f}" for job in done)
        print(f"{title}: {first / second:.2f} ({first:.3g} and {second:.3g} ms; {sizes} MB)", flush=True)
    return True


def longer(jobs):
    """The models share the cores and tune side by side, so that this takes half an hour and not two halves."""
    deck, names = jobs.deck, _chosen("MODELS", LONGER)
    threads, recorder = max(1, THREADS // len(names)), forecast.Recorder(deck.client)
    ids = [
        deck.submit(jobs.model(name), name=f"{name}-longer", threads=threads, time=60, paused=True) for name in names
    ]

    def builds(label):
        while not all(job.ended for job in map(deck.client.job, ids)):
            for job in ids:
                recorder.look(deck.client.job(job))
            time.sleep(2)
        return [jobs.fetched(deck.done(job), label) for job in ids]

    for job in ids:
        deck.client.resume(job)
    early = builds("short")
    for job in ids:
        deck.client.extend(job, time=60 * (LONG_MINUTES - 1))
    late, ratios = builds("long"), []
    recorder.keep()
    for job, short, long in zip(map(deck.client.job, ids), early, late, strict=True):
        timed = in_turns(deck.client.job_folder(job.id), threads, short=short, long=long)
        ratios.append(timed["long"].over(timed["short"]))
        reached = sum(task.model_ms * (task.of_limit or 0) for task in job.tasks) / sum(t.model_ms for t in job.tasks)
        print(f"{job.name}: {LONG_MINUTES:g} minutes give {ratios[-1]:.2f} of one minute's latency")
        print(
            f"  {timed['long'].ms:.3g} ms after {job.trials} trials, at {reached:.0%} of the CPU's limits", flush=True
        )
    return all(ratio <= 0.9 for ratio in ratios)


def quick(jobs):
    """The daemon starts with the clock."""
    model = jobs.model("resnet18")
    jobs.deck.cli("daemon", "stop")
    start = time.monotonic()
    job = jobs.deck.done(jobs.deck.json("submit", model, "--no-reuse", "--time", f"{QUICK_SECONDS}s")["id"])
    seconds, folder = time.monotonic() - start, jobs.deck.client.job_folder(job.id)
    timed = in_turns(folder, ours=(f"build:{job.engine}", job.build.path), onnxruntime=("onnxruntime", model))
    ratio = timed["ours"].over(timed["onnxruntime"])
    print(f"ResNet-18: verified {seconds:.0f} s after submit, at {ratio:.2f} of ONNX Runtime's latency")
    return job.build.verified and seconds <= 60 and ratio <= 1.1


def main():
    parts = {
        each.__name__: each
        for each in (quick, float32, bfloat16, int8, quantized, auto, other_layers, winograd, longer)
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("FOLDER", scratch))
        with Deck(folder / "home") as deck:
            return [f"peers, {name}" for name in _chosen("PARTS", parts) if not parts[name](Jobs(deck, folder))]
