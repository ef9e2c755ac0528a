"""Constructed kernels give their layers' results, whatever the design and the CPU."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.support import aarch64, front_door
from tests.support.awkward_models import MODELS
from tests.support.deck import ROOT

FLAGS = set(Path("/proc/cpuinfo").read_text().split())
full = pytest.mark.full


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("awkward")
    for name, make in MODELS.items():
        front_door.take_in(make(scratch / f"{name}.onnx"), scratch / name, "metaschedule")
    return {name: scratch / name for name in MODELS}


def run(folders, target, threads, designs, **variables):
    command = [sys.executable, "-m", "tests.support.constructed_runs", target, str(threads), str(designs)]
    env = os.environ | {"TVM_NUM_THREADS": "1"} | variables
    done = subprocess.run([*command, *folders.values()], cwd=ROOT, env=env, stdout=subprocess.PIPE, check=True)
    found = dict(zip(folders, map(json.loads, done.stdout.splitlines()), strict=True))
    assert [problem for each in found.values() for problem in (*each["faults"], *each["notes"])] == []
    return found


@pytest.fixture(scope="module")
def found(folders):
    return run(folders, "native", 3, 1)


def test_tails_products_and_attention_are_fused_and_right_on_this_cpu(found):
    assert sorted(found["tokens"]["layers"]) == [
        "attention 3x14 @71x71",
        "matmul 101→42 @71 +add",
        "matmul 42→101 @71 +gelu",
        "matmul 42→126 @71 +add",
        "norm 1x71x42",
    ]
    assert len(found["images"]["layers"]) == 10
    assert found["images"]["others"] == found["tokens"]["others"] == []
    assert any(label.startswith("lookup 2x11x23") for label in found["sound"]["layers"])
    assert {"float32", "winograd 2", "winograd 4"} <= set(found["images"]["methods"])
    assert sum(" int8 " in label for label in found["static_integers"]["layers"]) == 2
    assert sum(" int8 " in label for label in found["dynamic_integers"]["layers"]) == 1
    for flag, unit in (("amx_bf16", "amx-bfloat16"), ("avx512_bf16", "bfloat16"), ("avx512_vnni", "vnni")):
        assert flag not in FLAGS or any(unit in each["methods"] for each in found.values())


def kinds(report):
    return Counter(label.split()[0] for label in report["layers"])


def test_a_u_net_is_all_layers_and_its_convolutions_read_what_a_concatenation_joins(found):
    assert found["volumes"]["others"] == found["skips"]["others"] == []
    assert (kinds(found["volumes"])["conv3d"], kinds(found["volumes"])["concat"]) == (4, 0)
    assert "winograd 4" in found["volumes"]["methods"]
    assert kinds(found["skips"])["resize"] == 2
    assert [label for label in found["skips"]["layers"] if "concat" in label] == ["concat 2x20x9x17"]
    assert kinds(found["skips"])["copy"] == 2  # the nearest resizing and the output; the group norm needs none


def test_recurrent_layers_are_loops(found):
    assert {"lstm 2x37 @7x3", "gru 1x37 @7x3", "rnn 1x70 @7x3"} <= set(found["loops"]["layers"])
    assert found["loops"]["others"] == []


def test_one_query_attends_to_a_cache_where_it_lies(found):
    assert found["cached_step"]["layers"] + found["cached_step"]["others"] == ["attention 3x20 @1x41"]


def test_a_quantized_model_multiplies_integers_and_adds_its_shortcut_in_an_epilogue(found):
    report = found["residual_integers"]
    assert sum(" int8 " in label for label in report["layers"]) == 4
    assert kinds(report) == {"quantize": 1, "conv2d": 3, "max_pool2d": 1, "depthwise_conv2d": 1, "batch_matmul": 1}
    assert report["others"] == []
    assert report["error"] < 1e-3  # so hardly any value is a step away from ONNX Runtime's


def test_weights_of_few_bits_are_read_as_they_are(found):
    heavy = sorted(label for label in found["few_bits"]["layers"] if "copy" not in label)
    assert heavy == ["conv2d 8-bit 37→70 3x3 @3x5", "matmul 4-bit 173→290 @3", "matmul 4-bit 290→185 @3"]
    assert found["few_bits"]["others"] == []


@pytest.mark.skipif("avx512_bf16" not in FLAGS, reason="only such a CPU keeps tensors in bfloat16")
def test_tensors_between_products_are_kept_in_bfloat16(folders):
    found = run({name: folders[name] for name in ("tokens", "skips")}, "native", 2, 1, NARROW="1")
    assert all("narrow" in each["methods"] and 1e-5 < each["error"] < 0.01 for each in found.values())
    assert "rounded winograd" in found["skips"]["methods"]


def test_layers_of_floats_are_right_in_integers_and_with_weights_of_few_bits(folders):
    found = run({name: folders[name] for name in ("images", "rows")}, "native", 2, 1, PRECISION="auto")
    assert "int8" in found["images"]["methods"]
    assert {"int8", "rotated-int8", "8-bit", "4-bit"} <= set(found["rows"]["methods"])


@pytest.mark.skipif("sse2" not in FLAGS, reason="it is for x86")
def test_bfloat16_and_integers_are_right_on_a_cpu_without_instructions_for_them(folders):
    found = run({name: folders[name] for name in ("tokens", "static_integers")}, "llvm -mcpu=x86-64", 1, 1)
    assert "widened-bfloat16" in found["tokens"]["methods"]
    assert "int16" in found["static_integers"]["methods"]


@full
@pytest.mark.timeout(1800)
@pytest.mark.skipif(bool(aarch64.missing()), reason=f"it needs {', '.join(aarch64.missing())}")
@pytest.mark.parametrize(
    ("cpu", "units"), [("neoverse-n1", {"sdot", "widened-bfloat16"}), ("neoverse-v1", {"usdot", "arm-bfloat16"})]
)
def test_arm_s_dot_products_are_right_under_qemu(folders, cpu, units):
    names = "tokens", "skips", "residual_integers", "rows"
    command = [sys.executable, "-m", "tests.support.arm_runs", cpu, *(folders[name] for name in names)]
    builds = list(map(json.loads, subprocess.check_output(command, cwd=ROOT).splitlines()))
    assert units <= {unit for each in builds for unit in each["units"]}
    for each in builds:
        assert each["error"] < {"residual_integers": 1e-3, "rows": 0.2}.get(each["model"], 0.03), each
    assert ("usdot" in builds[-1]["units"]) == ("usdot" in units) and builds[-1]["error"] > 0.02


def run_with_open_sizes(target, threads, designs, *problems):
    command = [sys.executable, "-m", "tests.support.open_runs", target, str(threads), str(designs), *problems]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | {"TVM_NUM_THREADS": "1"}, stdout=subprocess.PIPE, check=True
    )
    *faults, runs = done.stdout.decode().splitlines()
    assert faults == []
    assert int(runs) > 0


def test_kernels_with_open_sizes_are_right_at_sizes_that_they_were_not_tuned_at():
    run_with_open_sizes("native", 3, 1)


@full
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("cpu", "flag", "threads"), [("native", None, 16), ("x86-64", "sse2", 1), ("haswell", "avx2", 2)]
)
def test_many_designs_are_right_with_open_sizes(cpu, flag, threads):
    if flag and flag not in FLAGS:
        pytest.skip(f"this CPU has no {flag}")
    run_with_open_sizes(cpu if cpu == "native" else f"llvm -mcpu={cpu}", threads, 4)


@full
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    ("cpu", "flag", "threads"),
    [
        ("native", None, 2),
        ("native", None, 16),
        ("x86-64", "sse2", 4),
        ("haswell", "avx2", 2),
        ("alderlake", "avx_vnni", 6),
        ("skylake-avx512", "avx512bw", 1),
    ],
)
def test_many_designs_are_right(folders, cpu, flag, threads):
    if flag and flag not in FLAGS:
        pytest.skip(f"this CPU cannot run code for {cpu}")
    assert all(each["layers"] for each in run(folders, f"llvm -mcpu={cpu}" if flag else cpu, threads, 6).values())
