// MetaSchedule's builds, on the runtime of TVM 0.27: one virtual machine, with a function for each shape.
#pragma once
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/json.h>
#include <tvm/ffi/extra/module.h>
#include <tvm/runtime/c_backend_api.h>
#include <tvm/runtime/device_api.h>

#include "arrays.h"

namespace tunedeck {
namespace ffi = tvm::ffi;
using tvm::runtime::DeviceAPI;

// The wheel's runtime/tensor.h includes a header that the wheel lacks, so tensors are made here.
struct DeviceMemory {
  void AllocData(DLTensor* tensor) {
    tensor->data =
        DeviceAPI::Get(tensor->device)->AllocDataSpace(tensor->device, tensor->ndim, tensor->shape, tensor->dtype);
  }
  void FreeData(DLTensor* tensor) { DeviceAPI::Get(tensor->device)->FreeDataSpace(tensor->device, tensor->data); }
};

// A caller's memory, which outlives the tensor.
struct BorrowedMemory {
  void AllocData(DLTensor* tensor, void* data) { tensor->data = data; }
  void FreeData(DLTensor*) {}
};

inline Json copied(const ffi::Any& value) {
  Json made;
  if (auto text = value.as<ffi::String>()) made.text = *text;
  if (auto number = value.try_cast<double>()) made.number = *number;
  if (auto items = value.as<ffi::json::Array>())
    for (const ffi::Any& each : *items) made.items.push_back(copied(each));
  if (auto object = value.as<ffi::json::Object>())
    for (const auto& [key, each] : *object) {
      made.keys.push_back(key.cast<ffi::String>());
      made.items.push_back(copied(each));
    }
  return made;
}

inline Json parsed(const std::string& text) {
  ffi::String error;
  return copied(ffi::json::Parse(text, &error));
}

inline std::string gpu_capability() {
  ffi::Any found;
  auto* api = DeviceAPI::Get({kDLCUDA, 0});
  api->GetAttr({kDLCUDA, 0}, tvm::runtime::kExist, &found);
  if (!found.cast<int>()) return "";
  api->GetAttr({kDLCUDA, 0}, tvm::runtime::kComputeVersion, &found);
  return found.cast<std::string>();
}

inline bool has_cuda() { return ffi::Function::GetGlobal("device_api.cuda").has_value(); }

inline std::vector<void*> function_of_each_library() {
  return {reinterpret_cast<void*>(&TVMFFIFunctionCall), reinterpret_cast<void*>(&TVMBackendParallelLaunch)};
}

inline void configure_thread_pool(int mode, int threads, const std::vector<std::string>& cpus) {
  ffi::Array<ffi::String> names;
  for (const std::string& cpu : cpus) names.push_back(cpu);
  ffi::Function::GetGlobalRequired("runtime.config_threadpool")(mode, threads, names);
}

// A machine hands its working memory to a pool, which would keep it for good.
inline void free_pooled_memory() {
  try {
    ffi::Function::GetGlobalRequired("vm.builtin.memory_manager.clear")();
  } catch (const std::exception&) {  // a forked process cannot free what its parent has on a GPU
  }
}

class Library {
 public:
  // It shares the weights of `first`, unless that is null.
  Library(const std::string& path, const Json& manifest, Gpu* gpu, const Library* first)
      : gpu_(gpu),
        file_(first ? first->file_ : opened(path)),
        machine_(function(file_, "vm_load_executable")().cast<ffi::Module>()) {
    const int pooled = 2, cpu = kDLCPU;  // a GPU's machine works shapes out on the CPU
    ffi::Function start = function(machine_, "vm_initialization");
    gpu ? start(int(kDLCUDA), 0, pooled, cpu, 0, pooled) : start(cpu, 0, pooled);
    if (has_open_sizes(manifest)) return;
    for (const Json& shape : manifest["shapes"].items) {
      auto& own = inputs_.emplace_back();
      for (const Json& sizes : shape["inputs"].items) {
        DLDataType dtype = ffi::StringToDLDataType(manifest["inputs"].items[own.size()]["dtype"].text);
        DLDevice device{gpu ? kDLCUDA : kDLCPU, 0};
        own.push_back(ffi::Tensor::FromNDAlloc(DeviceMemory(), ffi::Shape(sizes.sizes()), dtype, device));
      }
    }
  }

  Arrays inputs(size_t shape) const {
    Arrays found;
    for (const ffi::Tensor& tensor : inputs_[shape]) add_leaves(tensor, found);
    return found;
  }

  void run(size_t shape) {
    std::vector<ffi::AnyView> arguments(inputs_[shape].begin(), inputs_[shape].end());
    result_ = nullptr;
    function(machine_, shape ? "main_" + std::to_string(shape) : "main")
        .CallPacked(arguments.data(), arguments.size(), &result_);
  }

  // For a CPU's build with open sizes. Kernels read each array where it lies, unless it is not aligned for them.
  Arrays answer(const Arrays& arrays) {
    const uintptr_t alignment = 64;
    const DLDevice cpu{kDLCPU, 0};
    std::vector<ffi::Tensor> tensors;
    for (const Array& array : arrays) {
      const ffi::Shape shape(array.shape);
      const DLDataType dtype = ffi::StringToDLDataType(array.dtype);
      if (array.bytes() && reinterpret_cast<uintptr_t>(array.data) % alignment == 0) {
        tensors.push_back(ffi::Tensor::FromNDAlloc(BorrowedMemory(), shape, dtype, cpu, array.data));
      } else {
        tensors.push_back(ffi::Tensor::FromNDAlloc(DeviceMemory(), shape, dtype, cpu));
        if (array.bytes()) std::memcpy(tensors.back().data_ptr(), array.data, array.bytes());
      }
    }
    std::vector<ffi::AnyView> arguments(tensors.begin(), tensors.end());
    ffi::Any result;
    function(machine_, "main").CallPacked(arguments.data(), arguments.size(), &result);
    Arrays outputs;
    add_leaves(result, outputs);
    for (Array& output : outputs) output = output.copied_to(nullptr);
    return outputs;
  }

  // As a build has that was compiled with relax.backend.use_cuda_graph.
  bool has_own_graphs() const {
    return function(file_, "has_function")("vm.builtin.cuda_graph.run_or_capture").cast<bool>();
  }

  // It holds all storage of the next run, which the machine would hand back to a pool that every model takes from.
  std::shared_ptr<void> keep_storage(size_t shape) {
    auto kept = std::make_shared<std::vector<ffi::Any>>();
    auto keep = [kept](ffi::PackedArgs call, ffi::Any*) { kept->emplace_back(call[3]); };
    function(machine_, "set_instrument")(ffi::Function::FromPacked(keep));
    run(shape);  // it fills that pool for the next
    kept->clear();
    return kept;
  }

  Arrays outputs(size_t) const {
    Arrays found;
    add_leaves(result_, found);
    return found;
  }

 private:
  static ffi::Module opened(const std::string& path) {
    return ffi::Function::GetGlobalRequired("ffi.Module.load_from_file.so")(path, "so").cast<ffi::Module>();
  }

  static ffi::Function function(ffi::Module module, const std::string& name) {
    auto found = module->GetFunction(name, true);
    if (!found) fail("The build's library has no function ", name, ".");
    return *found;
  }

  void add_leaves(const ffi::Any& result, Arrays& found) const {
    if (auto tensor = result.as<ffi::Tensor>()) {
      const DLTensor* plain = tensor->GetDLTensorPtr();
      found.push_back({ffi::DLDataTypeToString(plain->dtype), {plain->shape, plain->shape + plain->ndim},
                       static_cast<char*>(plain->data) + plain->byte_offset,
                       plain->device.device_type == kDLCUDA ? gpu_ : nullptr});
    } else if (auto parts = result.as<ffi::Array<ffi::Any>>()) {
      for (const ffi::Any& each : *parts) add_leaves(each, found);
    } else if (auto sizes = result.as<ffi::Shape>()) {
      found.push_back(Array::empty("int64", {int64_t(sizes->size())}));
      std::memcpy(found.back().data, sizes->data(), found.back().bytes());
    } else {
      int64_t number = result.cast<int64_t>();
      found.push_back(Array::empty("int64", {}));
      std::memcpy(found.back().data, &number, sizeof number);
    }
  }

  Gpu* gpu_;
  ffi::Module file_, machine_;
  std::vector<std::vector<ffi::Tensor>> inputs_;  // by shape
  ffi::Any result_;
};

}  // namespace tunedeck
