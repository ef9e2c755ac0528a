// Whether a build can run here, as ../machine.py decides it.
#pragma once
#include <dlfcn.h>

#include <fstream>

#include "values.h"

namespace tunedeck {

inline void require_cpu(const Json& manifest) {
  const Json& target = manifest["target"]["host"].keys.empty() ? manifest["target"] : manifest["target"]["host"];
  std::ifstream listing("/proc/cpuinfo");
  std::string flags, lacking;
  while (std::getline(listing, flags) && flags.rfind("flags", 0) && flags.rfind("Features", 0)) {
  }
  for (const Json& name : manifest["cpu_features"].items)
    if (listing && (flags + " ").find(" " + name.text + " ") == std::string::npos)
      lacking += (lacking.empty() ? "" : ", ") + name.text;
  if (!lacking.empty())
    fail("The build is for the CPU ", target["mcpu"].text, ", and this one lacks ", lacking,
         ". Tune the model with a target that this CPU has, such as --target \"llvm -mcpu=x86-64-v3\".");
  const long arch_prctl = 158, request_permission = 0x1023, tile_data = 18;
  for (const Json& name : manifest["cpu_features"].items)
    if (!name.text.rfind("amx", 0) && syscall(arch_prctl, request_permission, tile_data))
      fail("The build uses AMX, which Linux refuses to this process: ", strerror(errno),
           ". Tune the model with a target that has none, such as --target \"llvm -mcpu=icelake-server\".");
}

inline void require_tvm(const Json& manifest, const std::string& version) {
  auto release = [](const std::string& text) { return text.substr(0, text.find('.', text.find('.') + 1)); };
  if (release(version) != release(manifest["tvm"].text))
    fail("The build needs TVM ", manifest["tvm"].text, ", and this runtime is ", version,
         ". Fetch the build with --with-runtime, and use that one.");
}

inline void require_nvidia_libraries(const Json& manifest) {
  for (const Json& library : manifest["nvidia_libraries"].items)
    if (!dlopen(library["file"].text.c_str(), RTLD_NOW))
      fail("The build calls ", library["name"].text, ", which cannot be loaded: ", dlerror(), ". Install ",
           library["requirement"].text, ", and add its folder to LD_LIBRARY_PATH.");
}

// `capability` is as in "9.0", or empty if there is no GPU.
inline void require_gpu(const Json& manifest, const std::string& capability) {
  const std::string& arch = manifest["target"]["arch"].text;
  if (capability.empty()) fail("The build is for an NVIDIA GPU (", arch, "), and this process sees none.");
  int wanted = std::stoi(arch.substr(3)), own = 10 * std::stoi(capability) + capability.back() - '0';
  const auto& kernels = manifest["kernels"].items;
  auto is_triton = [](const Json& kernel) { return kernel["backend"].text == "triton"; };
  // A library's call may have Triton's kernels around it.
  bool has_triton = std::any_of(kernels.begin(), kernels.end(), is_triton) || manifest["nvidia_libraries"].items.size();
  bool is_tied = arch.back() == 'a' || (wanted >= 90 && has_triton);
  if (own != wanted && (own < wanted || own / 10 != wanted / 10 || is_tied))
    fail("The build is for a GPU of ", arch, ", and this one is sm_", own, ". Tune the model on such a GPU.");
}

}  // namespace tunedeck
