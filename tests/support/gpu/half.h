// float16, bfloat16 and the tensor cores' `wmma` calls, for kernel.h. A warp's first thread holds each whole fragment.
using half = _Float16;
using __half = half;
struct half2 { half x, y; };
using __half2 = half2;
static half2 make_half2(half x, half y) { return {x, y}; }
static half2 __halves2half2(half x, half y) { return {x, y}; }
static float __half2float(half value) { return value; }
static half __float2half(float value) { return value; }
static half __float2half_rn(float value) { return value; }
static bool __hgt(half a, half b) { return a > b; }
static bool __hlt(half a, half b) { return a < b; }

struct nv_bfloat16 {
  uint16_t bits;
  nv_bfloat16() = default;
  nv_bfloat16(float value) {
    uint32_t whole;
    memcpy(&whole, &value, 4);
    bits = (whole + 0x7FFF + (whole >> 16 & 1)) >> 16;
  }
  operator float() const {
    uint32_t whole = bits << 16;
    float value;
    memcpy(&value, &whole, 4);
    return value;
  }
};
using __nv_bfloat16 = nv_bfloat16;
struct nv_bfloat162 {
  nv_bfloat16 x, y;
  nv_bfloat162() = default;
  nv_bfloat162(nv_bfloat16 x, nv_bfloat16 y) : x(x), y(y) {}
};
using __nv_bfloat162 = nv_bfloat162;
static float __bfloat162float(nv_bfloat16 value) { return value; }
static nv_bfloat16 __float2bfloat16(float value) { return value; }
static nv_bfloat16 __float2bfloat16_rn(float value) { return value; }

namespace nvcuda::wmma {
struct matrix_a; struct matrix_b; struct accumulator; struct row_major; struct col_major;
enum layout_t { mem_row_major, mem_col_major };
template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  static const int rows = __is_same(Use, matrix_b) ? K : M, columns = __is_same(Use, matrix_a) ? K : N;
  static const layout_t layout = __is_same(Layout, col_major) ? mem_col_major : mem_row_major;
  T at[rows][columns];
};
#define EACH(F) if (current % 32 == 0) for (int i = 0; i < F::rows; i++) for (int j = 0; j < F::columns; j++)
#define PLACE(layout) (layout == mem_row_major ? i * stride + j : j * stride + i)
template <class F> void fill_fragment(F& to, float value) { EACH(F) to.at[i][j] = value; }
template <class F, class T> void load_matrix_sync(F& to, T* from, unsigned stride, layout_t layout = F::layout) {
  EACH(F) to.at[i][j] = from[PLACE(layout)];
}
template <class F, class T> void store_matrix_sync(T* to, F& from, unsigned stride, layout_t layout) {
  EACH(F) to[PLACE(layout)] = from.at[i][j];
}
template <class F, class A, class B> void mma_sync(F& to, A& a, B& b, F& plus) {
  EACH(F) {
    float sum = plus.at[i][j];
    for (int k = 0; k < A::columns; k++) sum += (float)a.at[i][k] * (float)b.at[k][j];
    to.at[i][j] = sum;
  }
}
}  // namespace nvcuda::wmma
