"""Run a library built by Tunedeck, with nothing but the TVM version that built it.

    python run.py INPUTS.npz OUTPUTS.npz

INPUTS.npz holds an array for each input that manifest.json names. Set TVM_NUM_THREADS to the
manifest's `threads`, as this script does, to get the latency that was measured.
"""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np


class Library:
    def __init__(self, path: Path, input_names: Sequence[str], kind: str = "llvm") -> None:
        import tvm

        self.open(tvm.runtime.load_module(str(path)), input_names, tvm.device("cpu" if kind == "llvm" else kind, 0))

    def open(self, module: Any, input_names: Sequence[str], device: Any) -> None:
        import tvm

        self.module, self.device, self._names = module, device, input_names
        self.graph: Any = None
        self._result: Any = None
        if hasattr(tvm.runtime, "tensor"):  # MetaSchedule: a Relax virtual machine
            from tvm.runtime.vm import VirtualMachine

            self.machine = VirtualMachine(module, device)
            self._main = self.machine["main"]
        else:  # Ansor and AutoTVM: a Relay graph
            from tvm.contrib.graph_executor import GraphModule

            self.graph = GraphModule(module["default"](device))

    def set_inputs(self, arrays: Sequence[np.ndarray]) -> None:
        import tvm

        if self.graph is None:
            self._inputs = [tvm.runtime.tensor(array, self.device) for array in arrays]
            return
        for name, array in zip(self._names, arrays, strict=True):
            if self.graph.get_input_index(name) >= 0:  # Relay drops inputs that nothing reads
                self.graph.set_input(name, array)

    def run(self) -> None:
        if self.graph is None:
            self._result = self._main(*self._inputs)
        else:
            self.graph.run()

    def outputs(self) -> list[np.ndarray]:
        if self.graph is None:
            return flatten(self._result)
        return [self.graph.get_output(i).numpy() for i in range(self.graph.get_num_outputs())]


def flatten(result: Any) -> list[np.ndarray]:
    if hasattr(result, "numpy"):
        return [result.numpy()]
    if isinstance(result, int | float):
        return [np.asarray(result)]
    return [array for part in result or () for array in flatten(part)]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder = Path(__file__).resolve().parent
    manifest = json.loads((folder / "manifest.json").read_text())
    os.environ.setdefault("TVM_NUM_THREADS", str(manifest["threads"]))
    names = [each["name"] for each in manifest["inputs"]]
    library = Library(folder / manifest["file"], names, manifest["target"]["kind"])
    with np.load(sys.argv[1]) as given:
        library.set_inputs([given[name] for name in names])
    library.run()
    np.savez(sys.argv[2], *library.outputs())


if __name__ == "__main__":
    main()
