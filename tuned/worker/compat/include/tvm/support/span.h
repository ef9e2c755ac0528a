// The headers in the wheel of TVM 0.19 include this one, which it lacks. Its CUDA runtime does not use it.
#pragma once

namespace tvm::support {
template <class T, class W>
struct Span {
  Span(T*, T*) {}
};
}  // namespace tvm::support
