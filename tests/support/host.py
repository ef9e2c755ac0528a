"""A process that hosts builds, in a Python of its own: `host.py CHECK FOLDER [FOLDER ...]`.

Each folder is a build of `served.encoder`. A check that fails raises, and one that hangs is ended by an alarm.
"""

import ctypes
import gc
import importlib
import json
import os
import runpy
import shutil
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

REQUEST = {"ids": np.arange(64).reshape(4, 16) % 50, "mask": np.ones((4, 16), "int64")}


def load(folder, **options):
    return runpy.run_path(f"{folder}/run.py")["load"](folder, **options)


def answer(model):
    return model(REQUEST)["tokens"]


def thread_count():
    return len(os.listdir("/proc/self/task"))


def megabytes():
    """With the copies in memory, whose pages count only while they are touched."""
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    copies = [each for each in Path("/proc/self/fd").iterdir() if each.exists() and "memfd" in os.readlink(each)]
    return (resident + sum(each.stat().st_blocks * 512 for each in copies)) / 2**20


def until(condition):
    while not condition():
        time.sleep(0.01)


def in_a_fork(work, leave=os._exit):
    if not (child := os.fork()):
        signal.alarm(30)
        work()
        leave(0)
    assert os.waitpid(child, 0)[1] == 0


def forks(folder):
    model = load(folder, threads=2, concurrency=2)
    first = answer(model)

    def agrees():
        np.testing.assert_array_equal(answer(model), first)

    in_a_fork(agrees, sys.exit)  # with all that Python and C do at an exit
    in_a_fork(lambda: (agrees(), in_a_fork(agrees)))
    has_ended, wrong = threading.Event(), []

    def serve():
        while not has_ended.is_set():
            wrong.extend([] if np.array_equal(answer(model), first) else [1])

    for thread in (busy := [threading.Thread(target=serve) for _ in range(3)]):
        thread.start()
    for _ in range(4):
        in_a_fork(agrees)
    has_ended.set()
    for thread in busy:
        thread.join()
    assert not wrong


def threads(folder):
    answer(warm := load(folder, threads=1))  # TVM's own import may start some
    settings = dict(os.environ), os.sched_getaffinity(0)
    before = thread_count()
    models = [load(folder, threads=count) for count in (1, 3)]
    np.testing.assert_allclose(*map(answer, models), atol=1e-5)
    assert thread_count() - before == 1 + 3
    assert all(os.sched_getaffinity(int(each)) == settings[1] for each in os.listdir("/proc/self/task"))
    assert (dict(os.environ), os.sched_getaffinity(0)) == settings
    getenv = ctypes.CDLL(None).getenv
    assert not getenv(b"TVM_NUM_THREADS") and not getenv(b"TVM_BIND_THREADS")
    models.clear()
    gc.collect()
    until(lambda: thread_count() == before)
    assert warm


def concurrency(folder):
    """Different requests at once get their own answers, from lanes that share the weights."""
    requests = [REQUEST | {"ids": (REQUEST["ids"] + shift) % 50} for shift in range(4)]
    single = load(folder, threads=1)
    wanted = [single(each)["tokens"] for each in requests]
    start = megabytes()
    model = load(folder, threads=1, concurrency=16)
    assert megabytes() - start < 6 * model.manifest["weight_bytes"] / 2**20
    before, wrong = thread_count(), []

    def serve(at):
        wrong.extend(at for _ in range(100) if not np.array_equal(model(requests[at])["tokens"], wanted[at]))

    for thread in (callers := [threading.Thread(target=serve, args=(at,)) for at in range(4)]):
        thread.start()
    for thread in callers:
        thread.join()
    assert not wrong and thread_count() - before > 1


def freeing(folder):
    answer(warm := load(folder, threads=1))
    sizes, before = [], thread_count()
    for _ in range(12):
        answer(load(folder, threads=1))
        gc.collect()
        until(lambda: thread_count() == before)
        sizes.append((megabytes(), len(os.listdir("/proc/self/fd"))))
    weights = warm.manifest["weight_bytes"] / 2**20
    assert sizes[-1][0] - sizes[3][0] < 3 * weights and sizes[-1][1] == sizes[3][1], sizes


def _retrain(folder):
    """Halves the first row of the embedding table."""
    manifest = json.loads((folder / "manifest.json").read_text())
    content = bytearray((folder / "model.so").read_bytes())
    row = np.random.default_rng(0).standard_normal(64).astype("float32").tobytes()
    assert row in content
    (folder / "model.so").write_bytes(content.replace(row, (np.frombuffer(row, "float32") / 2).tobytes()))
    with (folder / "model.so").open("rb") as file:
        manifest["file_checksum"] = runpy.run_path(folder / "run.py")["checksum"](file)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def replacing(folder):
    with tempfile.TemporaryDirectory() as scratch:
        live, retrained = (shutil.copytree(folder, Path(scratch, name)) for name in ("live", "retrained"))
        _retrain(retrained)
        wanted = answer(load(retrained))
        first = answer(old := load(live))
        assert not np.allclose(first, wanted)

        shutil.copyfile(retrained / "manifest.json", live / "manifest.json")
        try:
            load(live)
        except OSError as error:
            assert "model.so does not belong to the rest of its folder" in str(error)
        else:
            raise AssertionError("It took the old library for the new manifest's")

        shutil.copytree(retrained, live, dirs_exist_ok=True)  # which overwrites each file in place, as `cp` does
        np.testing.assert_array_equal(answer(load(live)), wanted)
        live.rename(Path(scratch, "away"))
        shutil.copytree(folder, live)
        np.testing.assert_array_equal(answer(load(live)), first)
    np.testing.assert_array_equal(answer(old), first)


def sharing(*steps):
    """Each is a folder to load, or a module to import."""
    models = []
    for step in steps:
        if os.path.isdir(step):
            models.append(load(step))
        else:
            importlib.import_module(step)
        for model in models:
            np.testing.assert_allclose(answer(model), answer(models[0]), atol=1e-4)
    if "tvm" in sys.modules:
        assert sys.modules["tvm"].get_global_func("runtime.NumThreads")() > 0


def quota(folder):
    """Its cgroup allows one core, and its build has two threads."""
    answer(warm := load(folder, threads=1))
    before = thread_count()
    answer(model := load(folder))
    assert (thread_count() - before, model.manifest["threads"]) == (1, 2) and warm


def openblas(folder, library):
    """The process has loaded the same library for itself."""
    own = ctypes.CDLL(library, os.RTLD_GLOBAL)
    prefix = "scipy_" * ("scipy" in library)
    own[f"{prefix}openblas_set_num_threads"](3)
    answer(load(folder))
    assert own[f"{prefix}openblas_get_num_threads"]() == 3


def alone(folder):
    for check in (threads, concurrency, freeing, replacing, forks):
        check(folder)


if __name__ == "__main__":
    signal.alarm(200)
    globals()[sys.argv[1]](*sys.argv[2:])
