"""Writing one function of LLVM IR. Arithmetic on a `Value` adds instructions; that on Python's numbers adds none.

TVM's own lowering takes seconds over an unrolled block of registers and may rearrange it, so kernels go around it.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ....ir.open_sizes import Open, value_at
from ....ir.sizes import round_up

T = TypeVar("T")
BITS = {"i1": 1, "i8": 8, "i16": 16, "bfloat": 16, "half": 16, "i32": 32, "float": 32, "i64": 64, "double": 64}
FLOATS = ("half", "float", "double")
LINE_WORDS = 16  # of four bytes, in a cache line


def type_of(kind: str, lanes: int) -> str:
    return kind if lanes == 1 else f"<{lanes} x {kind}>"


@dataclass(frozen=True, eq=False)
class Value:
    """A scalar that meets a vector is repeated. Kinds must agree, and integers that are divided not be negative."""

    code: "Code" = field(repr=False)
    text: str
    kind: str
    lanes: int = 1

    def __str__(self) -> str:
        return f"{type_of(self.kind, self.lanes)} {self.text}"

    def __bool__(self) -> bool:
        raise TypeError("A value is known only at run time. Branch on it with `code.when`.")

    def __add__(self, other: "Operand") -> "Value":
        return self if self._is_whole(other, 0) else self._with("add", "fadd contract", other)

    def __sub__(self, other: "Operand") -> "Value":
        return self if self._is_whole(other, 0) else self._with("sub", "fsub contract", other)

    def __rsub__(self, other: float) -> "Value":
        return self.code.value(other, self.kind) - self

    def __mul__(self, other: "Operand") -> "Value":
        return self if self._is_whole(other, 1) else self._with("mul", "fmul contract", other)

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: "Operand") -> "Value":
        return self._with("", "fdiv", other)

    def __rtruediv__(self, other: float) -> "Value":
        return self.code.constant(other, self.kind) / self

    def __floordiv__(self, other: "Index") -> "Value":
        return self if self._is_whole(other, 1) else self._with("udiv", "", self._divisor(other))

    def __rfloordiv__(self, other: int) -> "Value":
        return self.code.value(other, self.kind) // self

    def __mod__(self, other: "Index") -> "Value":
        return self._with("urem", "", self._divisor(other))

    def __rmod__(self, other: int) -> "Value":
        return self.code.value(other, self.kind) % self

    def __and__(self, other: "Operand") -> "Value":
        return self if other is True else self._with("and", "", other)

    __rand__ = __and__

    def __lshift__(self, bits: int) -> "Value":
        return self._with("shl", "", bits)

    def __rshift__(self, bits: int) -> "Value":
        return self._with("ashr", "", bits)

    def __lt__(self, other: "Operand") -> "Value":
        return self._with("icmp slt", "fcmp olt", other, "i1")

    def __le__(self, other: "Operand") -> "Value":
        return self._with("icmp sle", "fcmp ole", other, "i1")

    def __gt__(self, other: "Operand") -> "Value":
        return self._with("icmp sgt", "fcmp ogt", other, "i1")

    def __ge__(self, other: "Operand") -> "Value":
        return self._with("icmp sge", "fcmp oge", other, "i1")

    def equals(self, other: "Operand") -> "Value":
        return self._with("icmp eq", "fcmp oeq", other, "i1")

    def differs(self, other: "Operand") -> "Value":
        return self._with("icmp ne", "fcmp une", other, "i1")

    def select(self, if_true: "Operand", if_false: "Operand") -> "Value":
        known = [each for each in (if_true, if_false) if isinstance(each, Value)]
        kind, lanes = known[0].kind, max(each.lanes for each in (self, *known))
        first, second = (self.code.value(each, kind, lanes) for each in (if_true, if_false))
        return self.code.emit(f"select {self}, {first}, {second}", kind, lanes)

    def converted(self, instruction: str, kind: str) -> "Value":
        return self.code.emit(f"{instruction} {self} to {type_of(kind, self.lanes)}", kind, self.lanes)

    def as_bits(self, kind: str) -> "Value":
        lanes = self.lanes * BITS[self.kind] // BITS[kind]
        return self.code.emit(f"bitcast {self} to {type_of(kind, lanes)}", kind, lanes)

    def splat(self, lanes: int) -> "Value":
        if self.lanes == lanes:
            return self
        if self.lanes != 1:
            raise TypeError(f"A vector of {self.lanes} lanes meets one of {lanes}")
        first = self.code.emit(f"insertelement {type_of(self.kind, lanes)} poison, {self}, i32 0", self.kind, lanes)
        return first.shuffled(first, [0] * lanes)

    def widened(self, lanes: int) -> "Value":
        """Its last lane fills the new ones."""
        if self.lanes in (1, lanes):
            return self.splat(lanes)
        return self.shuffled(self, [min(lane, self.lanes - 1) for lane in range(lanes)])

    def shuffled(self, other: "Value", order: Sequence[int]) -> "Value":
        """`order` counts through its own lanes, and then through the other's."""
        mask = ", ".join(f"i32 {each}" for each in order)
        return self.code.emit(f"shufflevector {self}, {other}, <{len(order)} x i32> <{mask}>", self.kind, len(order))

    def lane(self, position: int) -> "Value":
        return self if self.lanes == 1 else self.code.emit(f"extractelement {self}, i32 {position}", self.kind)

    def intrinsic(self, name: str, *others: "Operand") -> "Value":
        """One of LLVM's on floats, such as sqrt."""
        if self.kind not in FLOATS:
            raise TypeError(f"{name} does not apply to {self.kind}")
        lanes = max(each.lanes for each in (self, *others) if isinstance(each, Value))
        operands = [self.code.value(each, self.kind, lanes) for each in (self, *others)]
        suffix = f"{f'v{lanes}' if lanes > 1 else ''}f{BITS[self.kind]}"
        return self.code.call(f"llvm.{name}.{suffix}", operands, self.kind, lanes)

    def _divisor(self, other: "Index") -> "Index":
        """A size may be 0, where nothing reads the quotient. One that cannot trap may also be moved out of a loop."""
        if isinstance(other, int):
            return other
        return self.code.call("llvm.umax.i64", [self.code.value(other, "i64"), "i64 1"], "i64")

    def _is_whole(self, other: "Operand", number: int) -> bool:
        return self.kind not in FLOATS and isinstance(other, int) and other == number

    def _with(self, on_integers: str, on_floats: str, other: "Operand", kind: str | None = None) -> "Value":
        lanes = max(self.lanes, other.lanes if isinstance(other, Value) else 1)
        left, right = self.splat(lanes), self.code.value(other, self.kind, lanes)
        if not (instruction := on_floats if self.kind in FLOATS else on_integers):
            raise TypeError(f"{on_floats or on_integers} does not apply to {self.kind}")
        return self.code.emit(f"{instruction} {left}, {right.text}", kind or self.kind, lanes)


Operand = Value | float
Index = Value | int


def smaller(first: Index, second: Index) -> Index:
    if isinstance(first, int) and isinstance(second, int):
        return min(first, second)
    is_first = first < second
    assert isinstance(is_first, Value)
    return is_first.select(first, second)


def not_negative(index: Index) -> Index:
    return max(index, 0) if isinstance(index, int) else (index < 0).select(0, index)


def clamped(index: Index, size: Index) -> Index:
    """The nearest of 0 to size - 1."""
    return smaller(not_negative(index), size - 1)


@dataclass(frozen=True, eq=False)
class Pointer:
    code: "Code" = field(repr=False)
    text: str
    kind: str

    def __str__(self) -> str:
        return f"ptr {self.text}"

    def __add__(self, elements: Index) -> "Pointer":
        if isinstance(elements, int) and not elements:
            return self
        moved = self.code.emit(f"getelementptr {self.kind}, {self}, {self.code.value(elements, 'i64')}", "ptr")
        return Pointer(self.code, moved.text, self.kind)

    def to(self, kind: str) -> "Pointer":
        return Pointer(self.code, self.text, kind)

    def load(self, lanes: int = 1, stride: int = 1) -> Value:
        """With stride 0, a scalar."""
        lanes = lanes if stride else 1
        if lanes == 1 or stride == 1:
            return self.code.emit(f"load {type_of(self.kind, lanes)}, {self}, align 1", self.kind, lanes)
        vector = Value(self.code, "poison", self.kind, lanes)
        for lane in range(lanes):
            element = (self + lane * stride).load()
            vector = self.code.emit(f"insertelement {vector}, {element}, i32 {lane}", self.kind, lanes)
        return vector

    def store(self, value: Value) -> None:
        self.code.line(f"store {value}, {self}, align 1")

    def prefetch(self) -> None:
        """Into the second level of the cache."""
        self.code.call("llvm.prefetch.p0", [self, "i32 0", "i32 2", "i32 1"])


class Variable:
    def __init__(self, first: Value) -> None:
        self._place, self._lanes = first.code.on_stack(first.kind, first.lanes), first.lanes
        self.set(first)

    def get(self) -> Value:
        return self._place.load(self._lanes)

    def set(self, value: Value) -> None:
        self._place.store(value)


class Code:
    """A function that each of `tasks` threads calls with its number, its own scratch memory, and the tensors.

    A loop or a condition is written as `for index in code.loop(...)`, whose body Python runs once at most.

    With `dims`, the sizes that it is tuned at, it also takes those dimensions, the number of tasks and its settings.
    """

    def __init__(self, kinds: Sequence[str], threads: int, dims: Mapping[str, int] | None = None) -> None:
        self.settings: list[int] = []
        self.has_open_sizes = bool(dims)
        self._dims = dims or {}
        self._integers: list[str] = []  # parameters
        self._entry: list[str] = []  # what is worked out from them
        self._sizes: dict[int, Value] = {}
        self.tensors = [Pointer(self, f"%tensor{number}", kind) for number, kind in enumerate(kinds)]
        self.tasks, self.scratch_words = 1, 0
        self.uses_amx = False
        self.serial_axis: int | None = None  # as in an `LlvmKernel`
        self._threads = threads
        self._count = 0
        self._unfinished = 0  # loops and conditions
        self._stack: list[str] = []
        self._lines: list[str] = []
        self._notes: list[str] = []
        self._declarations: dict[str, None] = {}
        self._dimensions = {name: self._integer() for name in self._dims}
        self._given_tasks = self._integer() if dims else None

    def text(self, name: str) -> str:
        parameters = ["i64 %task", "ptr noalias %scratch", *(f"ptr noalias {each.text}" for each in self.tensors)]
        return self.function(name, [*parameters, *self._integers], self.constant(0, "i32"))

    def function(self, name: str, parameters: Sequence[object], result: Value) -> str:
        """The text of a function with any signature."""
        if self._unfinished:
            raise RuntimeError("The body of a loop or a condition was left early, as by `break` or `return`")
        head = f"define {type_of(result.kind, result.lanes)} @{name}({', '.join(map(str, parameters))}) nounwind {{"
        body = [*self._stack, *self._entry, *self._lines]
        return "\n".join([head, *body, f"ret {result}", "}", *self._declarations, *self._notes])

    def size(self, size: Index) -> Index:
        """An open size as a value."""
        if not isinstance(size, Open):
            return size
        if size not in self._sizes:
            lines = self._lines
            self._lines = self._entry
            self._sizes[size] = value_at(size, self._dimensions)
            self._lines = lines
        return self._sizes[size]

    def usual(self, size: int) -> int:
        """Its value at the sizes that the kernel is tuned at."""
        return int(value_at(size, self._dims))

    def setting(self, number: int) -> Value:
        """A number that the caller passes, so that designs which differ only in it share their code."""
        self.settings.append(number)
        return self._integer()

    def _integer(self) -> Value:
        """TVM inlines the kernel. A trial passes constants, and must not time code that is specialized for them."""
        name = f"%integer{len(self._integers)}"
        self._integers.append(f"i64 {name}")
        place = self.on_stack("i64", 1)
        self._entry += [f"store volatile i64 {name}, {place}", f"{name}.read = load volatile i64, {place}"]
        return Value(self, f"{name}.read", "i64")

    def line(self, text: str) -> None:
        self._lines.append(text)

    def declare(self, text: str) -> None:
        self._declarations[text] = None

    def emit(self, instruction: str, kind: str, lanes: int = 1) -> Value:
        self.line(f"%{(name := self._name())} = {instruction}")
        return Value(self, f"%{name}", kind, lanes)

    def constant(self, number: float, kind: str = "float", lanes: int = 1) -> Value:
        if kind in FLOATS:  # LLVM wants the digits of the double that equals it
            with np.errstate(over="ignore"):
                exact = float(np.array(number).astype(f"float{BITS[kind]}"))
            text = f"0x{struct.pack('>d', exact).hex()}"
        elif number == int(number):
            text = str(int(number))
        else:
            raise TypeError(f"{number} is no {kind}")
        return Value(self, text if lanes == 1 else f"<{', '.join([f'{kind} {text}'] * lanes)}>", kind, lanes)

    def vector(self, numbers: Sequence[float]) -> Value:
        """Of floats."""
        return Value(self, f"<{', '.join(str(self.constant(each)) for each in numbers)}>", "float", len(numbers))

    def value(self, operand: Operand, kind: str, lanes: int = 1) -> Value:
        if isinstance(operand, Open):
            size = self.value(self.size(operand), "i64")
            operand = size.converted("sitofp", kind) if kind in FLOATS else size
        if not isinstance(operand, Value):
            return self.constant(operand, kind, lanes)
        if operand.kind != kind:
            raise TypeError(f"{operand.kind} is given where {kind} is needed")
        return operand.splat(lanes)

    def call(self, name: str, arguments: Sequence[Any], kind: str = "void", lanes: int = 1) -> Value:
        """An argument may be given as its text, such as "i32 0"."""
        texts, result = list(map(str, arguments)), type_of(kind, lanes)
        types = [text[: text.index(">") + 1] if text.startswith("<") else text.split()[0] for text in texts]
        self.declare(f"declare {result} @{name}({', '.join(types)})")
        instruction = f"call {result} @{name}({', '.join(texts)})"
        if kind != "void":
            return self.emit(instruction, kind, lanes)
        self.line(instruction)
        return Value(self, "", kind)

    def on_stack(self, kind: str, count: int) -> Pointer:
        self._stack.append(f"%{(name := self._name())} = alloca [{count} x {kind}], align 64")
        return Pointer(self, f"%{name}", kind)

    def scratch(self, words: int) -> Pointer:
        """It is called outside any loop."""
        start = self.scratch_words
        self.scratch_words += round_up(words, LINE_WORDS)
        return Pointer(self, "%scratch", "float") + start

    def in_series(self, axis: int) -> Value:
        """An index along that axis of the output. All threads have finished with the one before."""
        self.serial_axis = axis
        return Value(self, "%task", "i64") >> 32

    def share(self, items: Index, usual_items: int | None = None) -> Iterator[Index]:
        """A loop over this thread's part of the items. A value needs its number at the sizes that it is tuned at."""
        usual = usual_items or items
        assert not isinstance(usual, Value)
        self.tasks = min(self.usual(usual), self._threads)
        task = Value(self, "%task", "i64")
        task = task if self.serial_axis is None else task & 0xFFFFFFFF
        tasks = self.tasks if self._given_tasks is None else self._given_tasks
        if tasks == 1:
            yield from self.loop(items)
        else:
            yield from self.loop((task + 1) * items // tasks, task * items // tasks)

    def loop(self, end: Index, start: Index = 0, unroll: int = 1) -> Iterator[Index]:
        start, end = map(self.size, (start, end))
        if isinstance(start, int) and isinstance(end, int) and end - start <= 1:
            yield from self._body(start) if start < end else []
            return
        counter = Variable(self.value(start, "i64"))
        for _ in self.when(start < end):
            self.line(f"br label %{(body := self._name())}\n{body}:")
            index = counter.get()
            yield index
            counter.set(following := index + 1)
            goes_on, after = following < end, self._name()
            self.line(f"br {goes_on}, label %{body}, label %{after}, !llvm.loop {self._loop_note(unroll)}\n{after}:")

    def when(self, condition: Value | bool) -> Iterator[None]:
        if isinstance(condition, bool):
            yield from self._body(None) if condition else []
            return
        body, after = self._name(), self._name()
        self.line(f"br {condition}, label %{body}, label %{after}\n{body}:")
        yield from self._body(None)
        self.line(f"br label %{after}\n{after}:")

    def spans(self, count: Index, lanes: int, unroll: int = 1) -> Iterator[tuple[Index, int]]:
        """Where each vector of `count` elements starts, and its lanes.

        The last may have fewer. If only the run knows how many, those elements come one by one.
        """
        rest = count % lanes
        count = self.size(count)
        for vector in self.loop(count // lanes, unroll=unroll):
            yield vector * lanes, lanes
        if not isinstance(rest, int):
            yield from ((element, 1) for element in self.loop(count, count - count % lanes))
        elif rest:
            yield count - rest, rest

    def _body(self, value: T) -> Iterator[T]:
        """Gives the value once, and notes whether the caller came back for what has to follow the body."""
        self._unfinished += 1
        yield value
        self._unfinished -= 1

    def _loop_note(self, unroll: int) -> str:
        """It keeps LLVM from unrolling or vectorizing the loop in any other way."""
        own = f"!{len(self._notes)}"
        how = f'!"llvm.loop.unroll.count", i32 {unroll}' if unroll > 1 else '!"llvm.loop.unroll.disable"'
        self._notes.append(f'{own} = distinct !{{{own}, !{{{how}}}, !{{!"llvm.loop.isvectorized", i32 1}}}}')
        return own

    def _name(self) -> str:
        self._count += 1
        return f"v{self._count}"
