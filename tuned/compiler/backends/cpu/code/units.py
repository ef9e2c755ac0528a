"""The ways in which a CPU multiplies and adds.

Each takes its first operand as words of four bytes, which hold one, two or four elements that follow each other in the
sum. A vector of the second operand has as many elements for each lane.
"""

from dataclasses import dataclass

from ..design import Cpu
from .llvm import Code, Pointer, Value

FEATURES = {  # by architecture, as LLVM calls them
    "x86_64": ("avx2", "avx512bw", "avx512vnni", "avxvnni", "avx512bf16", "amx-bf16", "amx-int8"),
    "aarch64": ("dotprod", "i8mm", "bf16"),
}
TILE = 16  # the rows of an AMX tile, and the words in each


@dataclass(frozen=True)
class Unit:
    name: str
    elements: str  # of the weights
    per_word: int
    cycles: float  # for one vector of results and one word
    spare_registers: int = 0  # for each vector of weights

    @property
    def has_tiles(self) -> bool:
        return self.name.startswith("amx")

    @property
    def operand(self) -> str:
        """The type of the first operand's elements."""
        return {4: "uint8", 2: "int16"}[self.per_word] if self.elements == "int8" else self.elements

    @property
    def total(self) -> str:
        return "i32" if self.elements.startswith("int") else "float"

    @property
    def weight_bytes(self) -> int:
        """For one lane and one word."""
        return self.per_word * {"float32": 4, "bfloat16": 2, "int16": 2, "int8": 1}[self.elements]


UNITS = {
    unit.name: unit
    for unit in (
        Unit("float32", "float32", 1, 0.5),
        Unit("amx-bfloat16", "bfloat16", 2, 1 / 16),
        Unit("bfloat16", "bfloat16", 2, 0.6),
        Unit("arm-bfloat16", "bfloat16", 2, 0.6),
        Unit("widened-bfloat16", "bfloat16", 2, 1.2, spare_registers=2),  # it only reads half as much
        Unit("amx-int8", "int8", 4, 1 / 16),
        Unit("vnni", "int8", 4, 0.5),
        Unit("usdot", "int8", 4, 0.5),
        Unit("sdot", "int8", 4, 0.6, spare_registers=2),  # it takes signed bytes, so each sum is off by that of zeros
        Unit("int16", "int8", 2, 0.7, spare_registers=1),
        Unit("int16-pairs", "int16", 2, 0.6, spare_registers=1),
    )
}


def has_bfloat16(cpu: Cpu) -> bool:
    """Whether it has instructions that multiply it, and that round to it."""
    return not cpu.features.isdisjoint({"avx512bf16", "bf16"})


def usable(elements: str, cpu: Cpu) -> list[Unit]:
    has = cpu.features
    available = {
        "amx-bfloat16": "amx-bf16" in has,
        "bfloat16": "avx512bf16" in has,
        "arm-bfloat16": "bf16" in has,
        "widened-bfloat16": not has_bfloat16(cpu),
        "amx-int8": "amx-int8" in has,
        "vnni": ("avx512vnni" if cpu.lanes == 16 else "avxvnni") in has,
        "usdot": "i8mm" in has,
        "sdot": "dotprod" in has and "i8mm" not in has,
    }
    available["int16"] = not any(available[name] for name in ("vnni", "usdot", "sdot"))
    available["int16-pairs"] = "avx2" in has
    return [unit for unit in UNITS.values() if unit.elements == elements and available.get(unit.name, True)]


def narrowed(unit: Unit, floats: Value) -> Value:
    """As elements of the unit's first operand, unless they are those already."""
    if unit.elements == "float32" or floats.kind != "float":
        return floats
    if unit.total == "i32":
        return floats.converted("fptosi", "i32").converted("trunc", "i8" if unit.per_word == 4 else "i16")
    if unit.name != "widened-bfloat16":
        return floats.converted("fptrunc", "bfloat").as_bits("i16")
    bits = floats.as_bits("i32")
    return ((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16).converted("trunc", "i16")


def paired(unit: Unit, first: Value, second: Value) -> Value:
    """Words of two elements, each with a lane of both vectors."""
    if (lanes := first.lanes) == 1:
        return paired(unit, first.splat(2), second.splat(2)).lane(0)
    halves = narrowed(unit, first.shuffled(second, range(2 * lanes)))
    return halves.shuffled(halves, [lane + half for lane in range(lanes) for half in (0, lanes)]).as_bits("float")


def weights_at(unit: Unit, place: Pointer, lanes: int) -> Value:
    if unit.name == "int16":
        return place.to("i8").load(2 * lanes).converted("sext", "i16").as_bits("i32")
    return place.to("float" if unit.name == "float32" else "i32").load(lanes)


def word_at(unit: Unit, place: Pointer, lanes: int) -> Value:
    return place.to("float" if unit.name == "float32" else "i32").load().splat(lanes)


def multiply_add(code: Code, unit: Unit, cpu: Cpu, total: Value, word: Value, weights: Value) -> Value:
    lanes, bits = total.lanes, 32 * total.lanes
    if unit.name == "float32":
        return word.intrinsic("fmuladd", weights, total)
    if unit.name == "bfloat16":
        operands = [total, word.as_bits("bfloat"), weights.as_bits("bfloat")]
        return code.call(f"llvm.x86.avx512bf16.dpbf16ps.{bits}", operands, "float", lanes)
    if unit.name == "arm-bfloat16":
        operands = [total, word.as_bits("bfloat"), weights.as_bits("bfloat")]
        return code.call("llvm.aarch64.neon.bfdot.v4f32.v8bf16", operands, "float", lanes)
    if unit.name in ("usdot", "sdot"):
        own = word.as_bits("i8") + (-128 if unit.name == "sdot" else 0)
        return code.call(
            f"llvm.aarch64.neon.{unit.name}.v4i32.v16i8", [total, own, weights.as_bits("i8")], "i32", lanes
        )
    if unit.name == "widened-bfloat16":
        total = (word << 16).as_bits("float").intrinsic("fmuladd", (weights << 16).as_bits("float"), total)
        return (word & -65536).as_bits("float").intrinsic("fmuladd", (weights & -65536).as_bits("float"), total)
    if unit.name == "vnni":
        return code.call(f"llvm.x86.avx512.vpdpbusd.{bits}", [total, word, weights], "i32", lanes)
    if ("avx512bw" if lanes == 16 else "avx2") in cpu.features:
        name = "llvm.x86.avx512.pmaddw.d.512" if lanes == 16 else "llvm.x86.avx2.pmadd.wd"
        return total + code.call(name, [word.as_bits("i16"), weights.as_bits("i16")], "i32", lanes)
    return total + (word & 0xFFFF) * (weights << 16 >> 16) + (word >> 16) * (weights >> 16)
