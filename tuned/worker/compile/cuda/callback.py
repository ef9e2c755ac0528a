"""The function through which TVM compiles CUDA source. Stand-alone scripts carry this file, so it needs only TVM."""

import functools
import os
import re
from collections.abc import Callable
from typing import Any

NAME = "tvm_callback_cuda_compile"
KEEP_SOURCE = "TVM_COMPILE_FORCE_FALLBACK"
_EIGHT_HALVES = """
static inline __device__ uint4 make_uint4(half a, half b, half c, half d, half e, half f, half g, half h) {
  return make_uint4(__pack_half2(a, b), __pack_half2(c, d), __pack_half2(e, f), __pack_half2(g, h));
}
"""
_KEEPING_NAN = """
template <typename A, typename B> static inline __device__ A NAME_or_nan(A a, B b) {
  return a != a ? a : b != b ? (A)b : (A)NAME(a, b);
}
"""
_KERNEL = 'extern "C" __global__'
_POSTPROCESS = "tvm_callback_cuda_postproc"
_APPROXIMATED = ("exp", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "tanh", "pow")  # by fast math

Compile = Callable[[str, str], bytearray]  # of the source, for an architecture


def register(tvm: Any, nvrtc: Compile | None) -> None:
    """Without NVRTC, the nvcc on the PATH compiles."""
    if hasattr(tvm.runtime, "tensor"):
        _register_in_relax_tvm(tvm, nvrtc)
    else:
        _register_in_relay_tvm(tvm, nvrtc)


def keeps_source(tvm: Any) -> bool:
    """Whether TVM leaves its own kernels as source, for the machine that loads them. TVM 0.27 does with no driver."""
    return hasattr(tvm.runtime, "tensor") and (KEEP_SOURCE in os.environ or not tvm.runtime.enabled("cuda"))


def mend_kept_source(tvm: Any) -> None:
    """A server's own TVM compiles such source, always with fast math."""
    if not keeps_source(tvm):
        return
    users = tvm.get_global_func(_POSTPROCESS, allow_missing=True) or (lambda source, _: source)
    tvm.register_global_func(
        _POSTPROCESS,
        lambda source, target: _proof_against_fast_math(_keeping_nan(_with_half_vectors(str(users(source, target))))),
        override=True,
    )


def _register_in_relay_tvm(tvm: Any, nvrtc: Compile | None) -> None:
    from tvm.contrib import nvcc

    def compiled(source: str, target: Any) -> Any:
        source = _keeping_nan(_with_accurate_math(_without_clashes(source)))
        if nvrtc:
            return nvrtc(source, str(target.arch))
        return nvcc.compile_cuda(source, target_format="cubin", arch=str(target.arch))

    tvm.register_func(NAME, compiled, override=True)


def _register_in_relax_tvm(tvm: Any, nvrtc: Compile | None) -> None:
    from tvm.support import nvcc

    os.environ["TVM_CUDA_NVCC_NO_FAST_MATH"] = "1"  # with fast math, a power of a negative number is NaN

    def compiled(source: str) -> Any:
        # There is no target when a library that holds only source is loaded. TVM then asks the GPU.
        version = nvcc.get_target_compute_version(tvm.target.Target.current(allow_none=True))
        return cubin_of(_keeping_nan(_with_half_vectors(str(source))), "sm_" + version.replace(".", ""), nvrtc)

    tvm.register_global_func(NAME, compiled, override=True)


# Builds that differ only in constructed kernels have the same source, which may take minutes to compile.
@functools.lru_cache(maxsize=2)
def cubin_of(source: str, arch: str, nvrtc: Compile | None) -> Any:
    from tvm.support import nvcc

    if nvrtc:
        return nvrtc(source, arch)
    return nvcc.compile_cuda(source, target_format="cubin", arch=arch, compiler="nvcc")


def _with_accurate_math(source: str) -> str:
    """TVM 0.19 calls the fast forms, which lose digits in a logarithm near 1 and in the sine of a large angle."""
    return re.sub(rf"\b__({'|'.join(_APPROXIMATED)})f\(", r"\1f(", source)


def _keeping_nan(source: str) -> str:
    """CUDA's max and min give the operand that is not NaN."""
    head, first, kernels = source.partition(_KERNEL)
    if not re.search(pattern := r"\b(max|min)\(", kernels):
        return source
    functions = "".join(_KEEPING_NAN.replace("NAME", name) for name in ("max", "min"))
    return head + functions + first + re.sub(pattern, r"\1_or_nan(", kernels)


def _proof_against_fast_math(source: str) -> str:
    """Fast math replaces a function by its name, so the source calls it by the name that it has in libdevice."""
    lines = ["#ifdef __CUDACC__"]
    for name in _APPROXIMATED:
        parameters = "float, float" if name == "pow" else "float"
        lines += [f'extern "C" __device__ float __nv_{name}f({parameters});', f"#define {name}f __nv_{name}f"]
    return "\n".join([*lines, "#endif", source])


def _without_clashes(source: str) -> str:
    """TVM 0.19 defines htanh in every float16 kernel, and so does cuda_fp16.h since CUDA 12.8."""
    return re.sub(r"\bhtanh\b", "tvm_htanh", source)


def _with_half_vectors(source: str) -> str:
    """TVM 0.27 gathers eight float16 values with a `make_uint4` that takes four, in one tensor-core kernel of eight."""
    if "__pack_half2(const" not in source or _EIGHT_HALVES in source:
        return source
    return source.replace(_KERNEL, _EIGHT_HALVES + _KERNEL, 1)
