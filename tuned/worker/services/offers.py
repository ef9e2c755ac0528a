"""What each offer to a library would change.

A library's subgraph cuts through TVM's fusion. So the model is lowered with and without each group of equal subgraphs,
and the difference in its kernels says which ones the library replaces, and which it leaves over.
"""

from collections import Counter
from collections.abc import Collection
from typing import Any

from ...wire.errors import Refusal, headline
from ..engines.base import Engine
from ..graph.naming import label
from ..graph.offload import catalog
from ..values import Contest, Piece, PreparedModel, Task

MOST_NAMED = 4  # operators in a subgraph's name

_Reads = dict[tuple[str, str], int]  # the bytes of a weight, by the workload that reads it and by its key


class NoOffers:
    """One shape of a model that no library is offered subgraphs of. Its methods are as those of `Offers`."""

    def __init__(self, engine: Engine, lowered: Any) -> None:
        self._engine = engine
        self._lowered = lowered

    @classmethod
    def from_pickle(cls, engine: Engine, kept: Any) -> "NoOffers":
        return cls(engine, engine.from_pickle(kept))

    @classmethod
    def of_model(cls, engine: Engine, model: PreparedModel, shape: int, notes: list[str]) -> "NoOffers":
        return cls(engine, engine.lower(model, notes))

    def for_pickle(self) -> Any:
        return self._engine.for_pickle(self._lowered)

    def lowered(self, won: Collection[str]) -> Any:
        return self._lowered

    rest = lowered

    def libraries(self, won: Collection[str]) -> dict[str, str]:
        return {}

    def survey(self, notes: list[str]) -> tuple[list[Task], list[Contest]]:
        return self._engine.extract(self._lowered, notes), []


class Offers:
    """One shape of a model. `module` has every subgraph partitioned off.

    A group has a `library`, a `mode`, its contest's `key` and its subgraphs' `names`.
    """

    def __init__(self, engine: Engine, module: Any, groups: list[dict[str, Any]]) -> None:
        self._engine, self._graphs, self._module, self._groups = (
            engine,
            catalog.graphs_of(engine.graphs),
            module,
            groups,
        )
        self._tasks: dict[str, Task] = {}
        self._pieces: dict[str, Piece] = {}

    @classmethod
    def from_pickle(cls, engine: Engine, kept: Any) -> "Offers":
        return cls(engine, **kept)

    @classmethod
    def of_model(cls, engine: Engine, model: PreparedModel, shape: int, notes: list[str]) -> "Offers":
        """Each library chooses from what those before it have left."""
        graphs = catalog.graphs_of(engine.graphs)
        module, modes = graphs.simplified(engine.import_model(model, notes), engine.setup), dict[str, str]()
        for library in engine.setup.subgraph_libraries:
            try:
                module = catalog.partitioner(library, engine.graphs)(module)
                fresh = set(map(graphs.owner, graphs.subgraphs(module).values())) - set(modes)
            except Exception as error:
                raise Refusal(f"{library['name']} cannot partition the model: {headline(error)}") from error
            modes |= dict.fromkeys(fresh, library["mode"])
            if not fresh:
                notes.append(f"{library['name']} takes no part of the model")
        if shape:  # the code of all shapes is linked into one library
            module = graphs.renamed(module, f"_shape{shape}")
        groups: dict[str, dict[str, Any]] = {}
        subgraphs = graphs.subgraphs(module)
        for name in dict.fromkeys(call.op.name_hint for call in graphs.sites(module)):
            if name in subgraphs:
                owner = graphs.owner(subgraphs[name])
                key = f"{owner} {graphs.identity(subgraphs[name])}"
                group = {"library": owner, "mode": modes[owner], "key": key, "names": []}
                groups.setdefault(key, group)["names"].append(name)
        return cls(engine, module, list(groups.values()))

    def for_pickle(self) -> Any:
        return {"module": self._module, "groups": self._groups}

    def lowered(self, won: Collection[str]) -> Any:
        """The model to build when the contests with these keys go to their libraries."""
        return self._engine.apply_recipe(self._graphs.generated(self._with(won), self._engine.setup), [])

    def libraries(self, won: Collection[str]) -> dict[str, str]:
        """The library of each kernel of that build that is a library's."""
        return {self._graphs.kernel_name(name): g["library"] for g in self._taken(won) for name in g["names"]}

    def rest(self, won: Collection[str]) -> Any:
        """Lowered, but without the libraries' parts, so that it takes no code generator."""
        return self._engine.apply_recipe(self._graphs.cut(self._with(won)), [])

    def survey(self, notes: list[str]) -> tuple[list[Task], list[Contest]]:
        """The tasks of every side, and the contests."""
        base, base_reads = self._census((), notes)
        all_calls = Counter(base)
        contests = []
        for group in self._groups:
            after, reads = self._census([group["key"]], []) if group["mode"] == "compete" else (base, base_reads)
            replaces = base - after
            leaves = after - base
            all_calls += leaves
            left = {key for _, key in reads.keys() - base_reads.keys()}  # to a kernel that is only fused otherwise
            taken = {key: base_reads[task, key] for task, key in base_reads.keys() - reads.keys() if key not in left}
            calls = [call for call in self._graphs.sites(self._module) if call.op.name_hint in group["names"]]
            own = (self._graphs.alone(self._module, calls[0]), len(calls))
            contests.append(
                Contest(
                    key=group["key"],
                    name=self._name(group),
                    library=group["library"],
                    mode=group["mode"],
                    calls=len(calls),
                    replaces=Counter({key: count for key, count in replaces.items() if key in self._tasks}),
                    leaves=Counter({key: count for key, count in leaves.items() if key in self._tasks}),
                    pieces=[[own, *self._among(leaves)], self._among(replaces)],
                    weights=taken,
                )
            )
        for workload, task in self._tasks.items():
            task.weight = all_calls[workload]
        return list(self._tasks.values()), contests

    def _taken(self, won: Collection[str]) -> list[dict[str, Any]]:
        return [group for group in self._groups if group["mode"] == "offload" or (won and group["key"] in won)]

    def _with(self, won: Collection[str]) -> Any:
        lost = [group for group in self._groups if group not in self._taken(won)]
        return self._graphs.undo(self._module, {name for group in lost for name in group["names"]})

    def _census(self, won: Collection[str], notes: list[str]) -> tuple[Counter[str], _Reads]:
        """The calls of each kernel of TVM's own, and the weights that its tasks read."""
        lowered = self.rest(won)
        calls = Counter[str]()
        reads: _Reads = {}
        for task in self._engine.extract(lowered, notes):
            calls[task.workload] += task.weight
            reads |= {(task.workload, key): size for key, size in task.weights.items()}
            known = self._tasks.setdefault(task.workload, task)
            known.weights = known.weights | task.weights
        for key, piece in self._engine.untasked(lowered):
            calls[key] += 1
            self._pieces.setdefault(key, piece)
        return calls, reads

    def _among(self, calls: Counter[str]) -> list[tuple[Piece, int]]:
        return [(self._pieces[key], count) for key, count in calls.items() if key in self._pieces]

    def _name(self, group: dict[str, Any]) -> str:
        function = self._graphs.subgraphs(self._module)[group["names"][0]]
        operators, shapes = self._graphs.operators(function), [shape for shape, _ in self._graphs.arguments(function)]
        if len(operators) > MOST_NAMED:
            return f"{len(operators)} operators, to {'x'.join(map(str, shapes[-1]))}"
        return label("_".join(operators), shapes, "", channels_last=False)
