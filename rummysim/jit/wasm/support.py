"""This module supplies what compiled code calls outside itself: the C library's mathematics, and NumPy's loops."""

import functools
from pathlib import Path

import numpy as np

from rummysim.jit import object_cache
from rummysim.jit.compiler.numpy_loops import LoopPart
from rummysim.jit.wasm import array_loops, c_math

# LLVM calls the first to test a product of two words for overflow, and the others for floats of 32 bits.
WRAPPERS = """
define void @__multi3(ptr %result, i64 %a, i64 %a_high, i64 %b, i64 %b_high) noinline optnone {
  %a0 = and i64 %a, 4294967295
  %a1 = lshr i64 %a, 32
  %b0 = and i64 %b, 4294967295
  %b1 = lshr i64 %b, 32
  %p00 = mul i64 %a0, %b0
  %p10 = mul i64 %a1, %b0
  %p01 = mul i64 %a0, %b1
  %p11 = mul i64 %a1, %b1
  %c0 = lshr i64 %p00, 32
  %first = add i64 %p10, %c0
  %kept = and i64 %first, 4294967295
  %second = add i64 %p01, %kept
  %c1 = lshr i64 %first, 32
  %c2 = lshr i64 %second, 32
  %carries = add i64 %c1, %c2
  %own = add i64 %p11, %carries
  %left = mul i64 %a_high, %b
  %right = mul i64 %a, %b_high
  %crossed = add i64 %left, %right
  %high = add i64 %own, %crossed
  %low = mul i64 %a, %b
  store i64 %low, ptr %result
  %upper = getelementptr i64, ptr %result, i32 1
  store i64 %high, ptr %upper
  ret void
}
""" + "".join(
    f"""
declare double @{name}(double, double) nobuiltin
define float @{name}f(float %x, float %y) {{
  %wide_x = fpext float %x to double
  %wide_y = fpext float %y to double
  %wide = call double @{name}(double %wide_x, double %wide_y)
  %result = fptrunc double %wide to float
  ret float %result
}}"""
    for name in ("pow", "fmod")
)


@functools.cache
def support_digest() -> str:
    parts = object_cache.toolchain_digest(), object_cache.source_digest(Path(__file__).parent)
    return object_cache.digest(map(str.encode, parts))


def support_bitcode() -> bytes:
    def build() -> bytes:
        from rummysim.jit.numba.compiler import translate

        loops = array_loops.map_loop, array_loops.add_loop, array_loops.add_pairwise, array_loops.matmul_loop
        return translate({function.__name__: function for function in (*c_math.FUNCTIONS, *loops)}, {})

    return object_cache.cached(f"bitcode-support-{support_digest()}", build)


def loop_for(part: LoopPart) -> tuple[str, str]:
    """Returns the name and the IR of a function that stands in for one of NumPy's inner loops."""
    ufunc, size = part.ufunc.__name__, np.dtype(part.ufunc.types[part.place][0]).itemsize
    kernel, which = (ufunc, 0) if ufunc in ("add", "matmul") else ("map", array_loops.MAPPED.index(ufunc))
    name = f"numpy_{ufunc}_{size}"
    text = f"""
declare i64 @{kernel}_loop(ptr, ptr, ptr, i64, i64)
define void @{name}(ptr %arrays, ptr %lengths, ptr %steps, ptr %data) {{
  call i64 @{kernel}_loop(ptr %arrays, ptr %lengths, ptr %steps, i64 {size}, i64 {which})
  ret void
}}"""
    return name, text
