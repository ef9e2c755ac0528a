"""What our code imports from outside. The layers inside are in pyproject.toml, and `make lint` holds them."""

import ast
import subprocess
import sys

import pytest

from tests.support.deck import ROOT, TUNEDECK

HEAVY = {"tvm", "tvm_ffi", "torch", "xgboost", "onnx", "onnxruntime", "numpy", "triton"}


def imports(pattern):
    """(file, top-level package) for every absolute import in the files."""
    paths = list(ROOT.glob(pattern))
    assert paths
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            yield from ((str(path.relative_to(ROOT)), name.partition(".")[0]) for name in names)


def test_the_client_takes_nothing_of_the_daemons_but_its_reader_of_logs():
    users = {path for path, name in imports("tui/**/*.py") if name == "tuned" and "/host/" not in path}
    assert users == {f"tui/cli/{name}.py" for name in ("logs", "export", "csv_export")}
    script = "import sys, tui.cli, tui.app.application; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.split(".")[1] for name in loaded if name.startswith("tuned.")} == {"tvm_logs"}


def test_a_worker_needs_only_what_a_runtime_has():
    found = {each for folder in ("worker", "compiler") for each in imports(f"tuned/{folder}/**/*.py")}
    # Only a service that asks for the module imports those.
    found -= {("tuned/worker/serving/drop_in.py", name) for name in ("transformers", "sentence_transformers")}
    used = {name for _, name in found}
    assert {name for _, name in imports("tuned/wire/*.py")} <= sys.stdlib_module_names
    assert used - sys.stdlib_module_names <= HEAVY - {"onnxruntime"} | {"ml_dtypes"}


def test_the_daemon_and_the_ui_load_no_heavy_library():
    script = "import sys, tuned.daemon, tuned.host.doctor, tui.cli, tui.app.application; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert (HEAVY | {"dask", "distributed"}).isdisjoint(loaded.split())


def test_a_workers_services_leave_tvm_to_be_imported_with_its_workarounds():
    script = "import sys, tuned.worker.services.forked; assert 'tvm' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.full
def test_packages_of_the_same_names_do_not_shadow_ours(deck, dense, tmp_path):
    for name in ("tuned", "protocol", "tui"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit('an impostor')")
    deck.env["PYTHONPATH"] = str(tmp_path)
    deck.cli("submit", dense.name, "--engine", "autotvm", "--trials", 1, cwd=tmp_path)
    subprocess.run([TUNEDECK, "wait", "1"], env=deck.env, cwd=tmp_path, check=True)
    script = "from tunedeck import Client; assert Client().job(1).state == 'done'"
    subprocess.run([sys.executable, "-c", script], env=deck.env, cwd=tmp_path, check=True)
