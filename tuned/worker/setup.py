"""A job's settings, as a worker has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..wire.runtime import Settings
from .compat.tvm_import import import_tvm
from .user_code import load_setup

_OWN_RULES = {"metaschedule": "schedule_rules", "ansor": "sketch_rules"}  # by engine, in a set-up file


@dataclass(frozen=True)
class Setup(Settings):
    has_shapes: bool = False  # several
    has_open_sizes: bool = False
    engine: str = "metaschedule"
    is_kernel: bool = False  # a single one, in place of a model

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

    def library_options(self, library: dict[str, Any]) -> dict[str, Any]:
        """CUTLASS would otherwise profile every kernel that it has, for an architecture of its own choosing."""
        if library["name"] != "cutlass":
            return dict(library["options"])
        architecture = int("".join(filter(str.isdigit, self.target["arch"])))
        return {"sm": architecture, "find_first_valid": True, **library["options"]}

    @property
    def subgraph_libraries(self) -> list[dict[str, Any]]:
        """The libraries that are offered subgraphs, as opposed to layers."""
        return [library for library in self.libraries if not library.get("in_layers")]

    @property
    def is_stock(self) -> bool:
        """Whether the graph is left as TVM imports it, so that its tasks are those of people's own logs."""
        return self.recipe == "stock"

    @property
    def setting_against_layers(self) -> str | None:
        """The first of the job's settings that makes sense only for the engine's own kernels."""
        rules = _OWN_RULES.get(self.engine)
        settings = {
            "graph.layers = false": not self.graph.layers,
            "the recipe stock": self.is_stock,
            "graph.layout": self.graph.layout,
            "graph.float16": self.graph.float16,
            "graph_tuner": self.graph_tuner,
            f"the set-up file's {rules}": rules and self.own(rules),
        }
        return next((name for name, is_set in settings.items() if is_set), None)

    @property
    def shares_weights(self) -> bool:
        """Whether tasks that read one weight agree on its layout. A stock job of one shape keeps each best record."""
        return self.has_shapes or not self.is_stock

    @property
    def has_layers(self) -> bool:
        """Whether the model may be cut into layers."""
        if self.way.only_tvm or self.is_kernel or self.setting_against_layers:
            return False
        return self.has_triton or not self.on_gpu

    @property
    def approximates(self) -> bool:
        """Whether tuned kernels of TVM's own get polynomials in place of exp and its kin."""
        return not (self.is_stock or self.on_gpu)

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
