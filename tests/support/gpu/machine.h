// The machine that the stand-ins for NVIDIA's driver and NVML share. The folder $GPUS has a folder for each GPU, named
// INDEX-MODEL. A process with a context leaves a file there, and a file `fault` is an error.
#pragma once
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

namespace fs = std::filesystem;
const int NOT_INITIALIZED = 3, OLD_DRIVER = 35, UNAVAILABLE = 46, NO_DEVICE = 100, NO_BINARY = 209, ILLEGAL_ADDRESS = 700;

inline std::vector<fs::path> gpus() {
  std::set<fs::path> found(fs::directory_iterator(getenv("GPUS")), {});
  return {found.begin(), found.end()};
}
inline std::string uuid(long index) { return "GPU-" + std::string(8, 'a' + index); }
inline long index_of(const char* name) {
  for (long at = 0; name && at < (long)gpus().size(); at++)
    if (uuid(at) == name) return at;
  return -1;
}
// Zero, or CUDA's error.
inline int open_context(long index) {
  std::ofstream(gpus()[index] / std::to_string(getpid()));
  return 0;
}
