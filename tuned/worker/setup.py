"""A job's settings, as a worker has them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .tvm_import import import_tvm
from .user_code import load_setup


@dataclass(frozen=True)
class Graph:
    """A job's [graph] table."""

    layout: str | None = None
    float16: bool = False
    passes: Sequence[str] = ()
    opt_level: int | None = None
    config: dict[str, Any] = field(default_factory=dict)
    disabled_passes: Sequence[str] = ()


@dataclass(frozen=True)
class Method:
    """A job's [tuning] table, with times in seconds. None leaves a thing to us."""

    seed: int | None = None
    number: int | None = None
    repeat: int | None = None
    min_repeat_ms: float | None = None
    flush_cache: bool = False
    cooldown: float | None = None
    compile_timeout: float | None = None
    run_timeout: float | None = None


@dataclass(frozen=True)
class Setup:
    target: dict[str, Any]
    threads: int  # of this machine's; the device's are in the target
    tuner: str
    graph_tuner: bool
    recipe: int  # 0 rewrites nothing
    search: str  # fast, or stock for TVM's own parameters
    guided: bool = True  # false once the cost model has failed
    libraries: list[dict[str, Any]] = field(default_factory=list)  # each a name, a mode and options
    setup_file: str | None = None
    graph: Graph = field(default_factory=Graph)
    tuning: Method = field(default_factory=Method)

    def own(self, name: str) -> list[Any]:
        """A list that the set-up file defines."""
        return list(load_setup(self.setup_file).get(name, ()))

    def passes(self, opt_level: int, config: dict[str, Any] | None = None, disabled: Sequence[str] = ()) -> Any:
        """The context for every lowering, so that tasks, trials and builds all get the job's pass settings."""
        graph, own = self.graph, flattened(self.graph.config)
        return import_tvm().transform.PassContext(
            opt_level=opt_level if graph.opt_level is None else graph.opt_level,
            config=(config or {}) | own,
            required_pass=["ToANormalForm"],  # Ansor cannot find tasks without it, and level 0 leaves it out
            disabled_pass=[*disabled, *graph.disabled_passes],
        )

    @property
    def on_gpu(self) -> bool:
        return bool(self.target["kind"] != "llvm")


def flattened(config: dict[str, Any]) -> dict[str, Any]:
    """TOML reads a key such as tir.disable_vectorize as a table, unless it is quoted."""
    known, found = import_tvm().transform.PassContext.list_configs(), dict[str, Any]()
    for key, value in config.items():
        if key not in known and isinstance(value, dict):
            found |= flattened({f"{key}.{inner}": each for inner, each in value.items()})
        else:
            found[key] = value
    return found
