"""The engines, each loaded only in a runtime that has it."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .base import Engine

# name: (class, the TVM modules it needs)
ENGINES = {
    "metaschedule": ("MetaSchedule", ("tvm.s_tir.meta_schedule", "tvm.relax")),
    "ansor": ("Ansor", ("tvm.auto_scheduler", "tvm.relay")),
    "autotvm": ("AutoTvm", ("tvm.autotvm", "tvm.relay")),
}


def load_engine(name: str, for_kernel: bool = False) -> "type[Engine]":
    from ..compat.tvm_import import import_tvm

    import_tvm()
    kind = ENGINES[name][0]
    if name == "metaschedule":
        module, kind = "layers.on_relax", f"{kind}WithLayers"
    elif for_kernel:
        module, kind = "single_kernels", f"{kind}Kernel"
    else:
        module, kind = "layers.on_relay", f"{kind}WithLayers"
    engine: type[Engine] = getattr(importlib.import_module(f".{module}", __name__), kind)
    return engine
