"""Builds in other people's processes. test_serving.py has the quick checks of host.py."""

import json
import os
import platform
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest

from protocol import wheel
from tests.support import served
from tests.support.deck import ENGINES
from tests.support.host import REQUEST
from tuned.processes import runtimes
from tuned.worker.graph.offload import openblas

DIMS = {"batch": 4, "seq": 16}
APPLICATION = """
import json, os, numpy as np, encoder

def load():
    global model
    model = encoder.load(concurrency=2)
    model(ids=np.zeros((4, 16), "int64"), mask=np.ones((4, 16), "int64"))

def application(environment, start):
    ids = np.int64(json.load(environment["wsgi.input"]))
    pooled = model(ids=ids, mask=np.ones_like(ids))["pooled"]
    start("200 OK", [])
    return [json.dumps(pooled.tolist()).encode()]

load()
"""
SETTINGS = """
preload_app, workers, threads, control_socket_disable = True, 2, 4, True

def on_reload(server):
    import application
    application.load()
"""
AMX_KERNEL = """
import tvm
from tvm import relax
from tuned.compiler.backends.cpu.backend import CpuBackend
from tuned.compiler.backends.cpu.design import Cpu, Design
from tuned.compiler.frontends import functions
from tuned.compiler.ir.layers import Policy, Problem
from tests.support.problems import PROBLEMS

backend = CpuBackend(Cpu(16, 32, 1, frozenset({"avx2", "avx512bw", "avx512bf16", "amx-bf16"})))
plain = PROBLEMS["matmul"]("float32")
problem, design = Problem(plain.layer, plain.arguments, Policy("bfloat16")), Design("amx-bfloat16", block=(32, 2))
arguments = backend.arguments(problem, design)
function = functions.function_of(backend.emit(problem, design, "kernel"), arguments)
builder = relax.BlockBuilder()
*given, result = [relax.Var(f"tensor{at}", relax.TensorType(*each)) for at, each in enumerate(arguments)]
with builder.function("main", given):
    builder.emit_func_output(builder.emit(relax.call_tir(builder.add_func(function, "layer"), given, result.ty)))
built = tvm.compile(builder.get(), tvm.target.Target({"kind": "llvm", "mcpu": "sapphirerapids"}))
relax.VirtualMachine(built, tvm.cpu())["main"](*(tvm.runtime.empty(*each) for each in arguments[:-1]))
"""


def built(deck, tmp_path, engine="metaschedule", seed=0, **settings):
    model = served.encoder(tmp_path / f"encoder{seed}.onnx", hidden=256, seed=seed)
    return model, deck.done(deck.submit(model, dims=DIMS, engine=engine, tune=False, **settings))


@pytest.mark.full
def test_builds_of_every_engine_share_a_process_in_any_order(deck, tmp_path):
    pythons = {}
    for engine in ENGINES:
        model, job = built(deck, tmp_path, engine)
        deck.client.fetch(job.build, tmp_path / engine, with_runtime=True)
        pythons[runtimes.find(job.runtime).python] = job.best_path
    carried = [tmp_path / engine for engine in ENGINES]
    for python, plain in pythons.items():
        served.assert_hosts(python, "sharing", *carried, plain)
        served.assert_hosts(python, "sharing", "tvm", plain, *reversed(carried))
    served.assert_hosts(sys.executable, "sharing", carried[0], "tvm_ffi", *carried[1:], "tvm")
    for linked, loaded in zip(carried, [*carried[1:], carried[0]], strict=True):
        served.assert_same(served.in_c(linked, REQUEST, tmp_path, build=loaded), served.expected(model, REQUEST))


@pytest.mark.full
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a cgroup's files")
@pytest.mark.parametrize("files", [{"cpu.max": "150000 100000"}, {"cpu.cfs_quota_us": "50", "cpu.cfs_period_us": "50"}])
def test_a_cgroup_s_quota_limits_the_threads(deck, two_cores, tmp_path, files):
    _, job = built(deck, tmp_path, threads=2)
    deck.client.fetch(job.build, carried := tmp_path / "carried", with_runtime=True)
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        (group := tmp_path / "groups" / line.split(":")[1]).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (group / name).write_text(text)
    under = ["unshare", "-m", "sh", "-c", 'mount --bind "$0" /sys/fs/cgroup && exec "$@"', tmp_path / "groups"]
    for folder in (carried, job.best_path):
        served.assert_hosts(sys.executable, "quota", folder, under=under)


@pytest.mark.full
@pytest.mark.parametrize("engine", ["metaschedule", "ansor"])
def test_a_build_leaves_the_process_s_openblas_alone(deck, tmp_path, engine):
    _, job = built(deck, tmp_path, engine, libraries=["openblas:offload"])
    deck.client.fetch(job.build, carried := tmp_path / "carried", with_runtime=True)
    python = runtimes.find(job.runtime).python
    scipys = next(Path(python).parents[1].glob("lib/*/site-packages/scipy.libs/libscipy_openblas-*.so"))
    library = openblas.SYSTEM if openblas.SYSTEM in subprocess.getoutput("ldconfig -p") else str(scipys)
    for folder in (carried, job.best_path):
        served.assert_hosts(python, "openblas", folder, library)
        served.assert_hosts(python, "forks", folder)


@pytest.mark.full
@pytest.mark.skipif(platform.machine() != "x86_64" or "amx" in Path("/proc/cpuinfo").read_text(), reason="has AMX")
def test_a_kernel_that_is_refused_amx_raises():
    done = subprocess.run([sys.executable, "-c", AMX_KERNEL], capture_output=True, text=True)
    assert done.returncode == 1 and "uses AMX, which Linux refuses" in done.stderr, done.stderr


def test_a_wheel_s_tag_tells_what_its_libraries_need(tmp_path):
    (tmp_path / "manifest.json").write_text(
        json.dumps({"file": "model.so", "target": {"mtriple": "x86_64-linux-gnu"}, "inputs": [], "outputs": []})
    )
    (tmp_path / "caller.c").write_text("void called(void); void caller(void) { called(); }")
    (tmp_path / "called.c").write_text("void called(void) {}")
    for version, tag in (("GLIBC_2.17", 28), ("GLIBC_2.34", 34), ("GLIBCXX_3.4.30", 35), ("CXXABI_1.3.12", 31)):
        (tmp_path / "versions").write_text(f"{version} {{ called; }};")
        for sources in (
            ["called.c", "-Wl,--version-script=versions", "-osystem.so"],
            ["caller.c", "system.so", "-omodel.so"],
        ):
            subprocess.run(["cc", "-shared", "-fPIC", "-nostdlib", *sources], cwd=tmp_path, check=True)
        (folder := tmp_path.with_name(f"{tmp_path.name}-{version}")).mkdir()
        assert wheel.write_wheel(tmp_path, "m", "1", folder).name == f"m-1-py3-none-manylinux_2_{tag}_x86_64.whl"


@pytest.mark.full
def test_gunicorn_serves_a_wheel_through_a_reload_with_new_weights(deck, two_cores, tmp_path):
    """It preloads and warms up, and four clients keep asking while pip replaces the package under it."""
    python = served.venv_with(tmp_path / "venv", "numpy", "gunicorn", "packaging")
    wanted, wheels = [], []
    for seed in (0, 1):
        model, job = built(deck, tmp_path, seed=seed, threads=2)
        wheels.append(deck.json("fetch", job.id, "-o", tmp_path / f"wheel{seed}", "--wheel", "encoder")["library"])
        wanted.append(served.expected(model, REQUEST)["pooled"])
    install = [sys.executable, "-m", "pip", "-q", "--python", python, "install", "--no-index", "--upgrade", "encoder"]
    subprocess.run([*install, "-f", tmp_path / "wheel0"], check=True)
    (tmp_path / "application.py").write_text(APPLICATION)
    (tmp_path / "gunicorn.conf.py").write_text(SETTINGS)
    seen, has_ended = [], threading.Event()

    def ask():
        while not has_ended.is_set():
            try:
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, body, 60) as response:
                    pooled = json.load(response)
            except ConnectionError:  # gunicorn drops what a worker has accepted but not begun when it is told to end
                continue
            except OSError as error:
                seen.append(error)
            else:
                seen.append(next((at for at in (0, 1) if np.allclose(pooled, wanted[at], atol=1e-4)), "wrong"))

    def until_all_get(weights):
        start, deadline = len(seen), time.monotonic() + 120
        while seen[start:][-200:] != [weights] * 200:
            assert time.monotonic() < deadline and set(seen) <= {0, 1}, set(seen)
            time.sleep(0.05)

    with socket.create_server(("127.0.0.1", 0)) as listening, (tmp_path / "log").open("w") as log:
        url, body = f"http://127.0.0.1:{listening.getsockname()[1]}", json.dumps(REQUEST["ids"].tolist()).encode()
        command = [python, "-m", "gunicorn", "-b", f"fd://{listening.fileno()}", "application"]
        server = subprocess.Popen(command, cwd=tmp_path, pass_fds=[listening.fileno()], stderr=log)
        clients = [threading.Thread(target=ask) for _ in range(4)]
        try:
            for client in clients:
                client.start()
            until_all_get(0)
            subprocess.run([*install, "-f", tmp_path / "wheel0", "-f", tmp_path / "wheel1"], check=True)
            until_all_get(0)
            server.send_signal(signal.SIGHUP)
            until_all_get(1)
        finally:
            has_ended.set()
            for client in clients:
                client.join()
            server.terminate()
            status = server.wait(60)
    assert status == 0 and set(seen) == {0, 1}
    said = (tmp_path / "log").read_text()
    assert said.count("Booting worker") == 4 and not any(word in said for word in ("SIGABRT", "SIGSEGV", "SIGKILL")), (
        said
    )
