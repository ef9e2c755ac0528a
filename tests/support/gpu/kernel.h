// Enough of CUDA's language for TVM's kernels. A block's threads are fibers, which yield at each barrier.
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#define __CUDA_ARCH__ 750
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __shared__ static
#define __launch_bounds__(...)
#define alignas(bytes) __attribute__((aligned(bytes)))
#define __align__ alignas
#define __expf expf
#define __logf logf
#define rsqrtf(x) (1 / sqrtf(x))
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define __activemask() 0u
#define VECTORS(type, name) \
  struct name##2 { type x, y; }; struct name##3 { type x, y, z; }; struct name##4 { type x, y, z, w; }; \
  static name##2 make_##name##2(type x, type y) { return {x, y}; } \
  static name##3 make_##name##3(type x, type y, type z) { return {x, y, z}; } \
  static name##4 make_##name##4(type x, type y, type z, type w) { return {x, y, z, w}; }
VECTORS(float, float) VECTORS(int, int) VECTORS(unsigned, uint) VECTORS(long long, longlong) VECTORS(unsigned short, ushort)
template <class A, class B> static auto max(A a, B b) { return a > b ? a : b; }
template <class A, class B> static auto min(A a, B b) { return a < b ? a : b; }

static uint3 threadIdx, blockIdx, blockDim;
static ucontext_t scheduler, fibers[1024];
static bool ended[1024];
static unsigned current;
static void **arguments, *kernel;
static void __syncthreads() { swapcontext(&fibers[current], &scheduler); }
static float __shfl_sync(unsigned, float value, int lane, int = 32) {
  static float lanes[1024];
  lanes[current] = value;
  __syncthreads();
  value = lanes[current / 32 * 32 + lane % 32];
  __syncthreads();
  return value;
}
static float __shfl_down_sync(unsigned, float value, int by, int) {
  return __shfl_sync(0, value, current % 32 + by < 32 ? current + by : current);
}

#include "half.h"

static void thread() {
  void** a = arguments;
  ((void (*)(...))kernel)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
  ended[current] = true;
}

extern "C" void launch(void* function, uint3* sizes, void** given) {
  static char stacks[1024][1 << 17];
  uint3 grid = sizes[0], block = blockDim = sizes[1];
  unsigned count = block.x * block.y * block.z;
  kernel = function;
  arguments = given;
  for (unsigned at = 0; at < grid.x * grid.y * grid.z; at++) {
    blockIdx = {at % grid.x, at / grid.x % grid.y, at / grid.x / grid.y};
    for (unsigned each = 0; each < count; each++) {
      getcontext(&fibers[each]);
      fibers[each].uc_stack = {stacks[each], 0, sizeof stacks[each]};
      fibers[each].uc_link = &scheduler;
      makecontext(&fibers[each], thread, 0);
      ended[each] = false;
    }
    for (bool any = true; any;)
      for (any = false, current = 0; current < count; current++)
        if (!ended[current]) {
          threadIdx = {current % block.x, current / block.x % block.y, current / block.x / block.y};
          swapcontext(&scheduler, &fibers[current]);
          any = true;
        }
  }
}
