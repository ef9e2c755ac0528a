"""Lines in the formats of TVM's logs, with made-up figures."""

import base64
import json

CPU, GPU = "llvm -keys=cpu -mcpu=haswell", "cuda -keys=cuda,gpu"
KEY = "0123456789abcdef0123456789abcdef"
START = 1_700_000_000


def _result(ms, error, at):
    return [[1e9] if error else [ms / 2000, 3 * ms / 2000], error, 0.5, START + at]


def ansor(ms, at=0, rows=16, target=CPU, error=0, version="v0.6", steps=1):
    key = json.dumps([KEY, [rows, 64], [64, 64], [rows, 64]] if version == "v0.6" else [KEY, *[rows] * (rows != 16)])
    task = [key, target, [8, 64, 64, 0, 0, 0, 0, 0], "", 2, []][: {"v0.2": 2, "v0.3": 3, "v0.5": 5}.get(version, 6)]
    state = [[], [["SP", 2, 0, rows, [1, 2, 4], 1]] * steps]
    return json.dumps({"i": [task, state], "r": _result(ms, error, at), "v": version})


def _template(rows, target):
    return [target, "dense_pack.x86", [["TENSOR", [rows, 64], "float32"], ["TENSOR", [64, 64], "float32"], None], {}]


def autotvm(ms, at=0, rows=16, target=CPU, error=0):
    config = {"index": at, "code_hash": None, "entity": [["tile_y", "sp", [-1, 2, 4]]]}
    fields = {"input": _template(rows, target), "config": config, "result": _result(ms, error, at)}
    return json.dumps(fields | {"version": 0.2, "tvm_version": "0.19.0"})


def old_autotvm(ms, at=0, rows=16, target=CPU, error=0):
    given = [*_template(rows, target), ["dense", [rows, 64]], {"i": at, "t": "direct", "c": None, "e": []}]
    return json.dumps({"v": 0.1, "r": _result(ms, error, at), "i": given})


def design(ms, at=0, rows=16, target=CPU, error=0):
    layer = ["ansor", f"layer {rows}", target, f"matmul 64→64 @{rows}", [[rows, 64], [64, 64], [rows, 64]]]
    trace = [[["Annotate", ["b0", f'"{json.dumps({"rows": at})}"'], ["tunedeck.design"], []]], []]
    return "# tunedeck.design " + json.dumps({"result": _result(ms, error, at), "layer": layer, "config": trace})


def workload(rows, padding=0):
    module = json.dumps({"nodes": [rows, "x" * padding], "attrs": {"tvm_version": "0.17.dev0"}})
    return json.dumps([str(rows), base64.b64encode(module.encode()).decode()], separators=(",", ":"))


def metaschedule(ms, at=0, rows=16, target=CPU, error=0, position=None):
    trace = [[["GetBlock", [], ["matmul", "main"], ["b0"]]], [[3, [at, 2]]]]
    table = {"kind": target.split()[0], "keys": ["cpu"], "tag": ""}
    record = [trace, [1e10] if error else [ms / 1000], table, [["TENSOR", "float32", [rows, 64]]]]
    return json.dumps([rows // 16 - 1 if position is None else position, record], separators=(",", ":"))


FORMS = {
    "ansor": ansor,
    "ansor-v0.2": lambda *args, **fields: ansor(*args, version="v0.2", **fields),
    "ansor-v0.5": lambda *args, **fields: ansor(*args, version="v0.5", **fields),
    "ansor-designs": design,
    "autotvm": autotvm,
    "autotvm-0.1": old_autotvm,
    "metaschedule": metaschedule,
}


def run(form):
    """Six records of three tasks, whose best take 2, 5 and 7 ms."""
    line = FORMS[form]
    same_task = [line(4, 1), line(2, 2), line(1, 3, error=7), line(3, 4)]
    return [*same_task, line(5, 5, rows=32), line(7, 6, target=GPU)]


def text(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def save(folder, form, data=None):
    """Returns the file of records."""
    folder.mkdir(exist_ok=True)
    if form == "metaschedule":
        (folder / "database_workload.json").write_bytes(text([workload(16), workload(32)]))
    path = folder / ("database_tuning_record.json" if form == "metaschedule" else "log.json")
    path.write_bytes(text(run(form)) if data is None else data)
    return path
