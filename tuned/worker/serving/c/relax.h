// MetaSchedule's builds, on the runtime of TVM 0.27: one virtual machine, with a function for each shape.
#pragma once
#include <tvm/ffi/container/array.h>
#include <tvm/ffi/container/tensor.h>
#include <tvm/ffi/extra/json.h>
#include <tvm/ffi/extra/module.h>
#include <tvm/runtime/device_api.h>

#include "values.h"

namespace tunedeck {
namespace ffi = tvm::ffi;
using tvm::runtime::DeviceAPI;

// The wheel's runtime/tensor.h includes a header that the wheel lacks, so tensors are made and copied here.
struct DeviceMemory {
  void AllocData(DLTensor* tensor) {
    tensor->data =
        DeviceAPI::Get(tensor->device)->AllocDataSpace(tensor->device, tensor->ndim, tensor->shape, tensor->dtype);
  }
  void FreeData(DLTensor* tensor) { DeviceAPI::Get(tensor->device)->FreeDataSpace(tensor->device, tensor->data); }
};

inline void copy(const ffi::Tensor& tensor, const Array& array, bool into_tensor) {
  DLTensor there = *tensor.GetDLTensorPtr(), here = there;
  here.data = const_cast<char*>(array.data());
  here.device = {kDLCPU, 0};
  here.byte_offset = 0;
  DeviceAPI* api = DeviceAPI::Get(there.device);
  api->CopyDataFromTo(into_tensor ? &here : &there, into_tensor ? &there : &here, nullptr);
  api->StreamSync(there.device, nullptr);
}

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

class Library {
 public:
  Library(const std::string& path, const Json&, DLDevice device)
      : device_(device),
        file_(ffi::Module::LoadFromFile(path)),
        machine_(function(file_, "vm_load_executable")().cast<ffi::Module>()) {
    const int pooled = 2, cpu = kDLCPU;  // a GPU's machine works shapes out on the CPU
    ffi::Function start = function(machine_, "vm_initialization");
    device.device_type == kDLCPU ? start(cpu, 0, pooled) : start(int(device.device_type), 0, pooled, cpu, 0, pooled);
  }

  void set_inputs(size_t, const Arrays& arrays) {
    inputs_.clear();
    for (const Array& array : arrays) {
      DLDataType dtype = ffi::StringToDLDataType(array.dtype);
      inputs_.push_back(ffi::Tensor::FromNDAlloc(DeviceMemory(), ffi::Shape(array.shape), dtype, device_));
      copy(inputs_.back(), array, true);
    }
  }

  void run(size_t shape) {
    std::vector<ffi::AnyView> arguments(inputs_.begin(), inputs_.end());
    result_ = nullptr;
    function(machine_, shape ? "main_" + std::to_string(shape) : "main")
        .CallPacked(arguments.data(), arguments.size(), &result_);
  }

  // The machine records a CUDA graph by itself, in its first run.
  void record(size_t shape) {
    run(shape);
    DeviceAPI::Get(device_)->StreamSync(device_, nullptr);
  }

  Arrays outputs(size_t) const {
    Arrays found;
    add_leaves(result_, found);
    return found;
  }

 private:
  static ffi::Function function(ffi::Module module, const std::string& name) {
    auto found = module->GetFunction(name, true);
    if (!found) fail("The build's library has no function ", name, ".");
    return *found;
  }

  static void add_leaves(const ffi::Any& result, Arrays& found) {
    if (auto tensor = result.as<ffi::Tensor>()) {
      auto shape = tensor->shape();
      found.push_back(Array::zeros(ffi::DLDataTypeToString(tensor->dtype()), {shape.begin(), shape.end()}));
      if (found.back().bytes()) copy(*tensor, found.back(), false);
    } else if (auto parts = result.as<ffi::Array<ffi::Any>>()) {
      for (const ffi::Any& each : *parts) add_leaves(each, found);
    } else if (auto sizes = result.as<ffi::Shape>()) {
      found.push_back(Array::zeros("int64", {int64_t(sizes->size())}));
      std::memcpy(found.back().own.data(), sizes->data(), found.back().bytes());
    } else {
      int64_t number = result.cast<int64_t>();
      found.push_back(Array::zeros("int64", {}));
      std::memcpy(found.back().own.data(), &number, sizeof number);
    }
  }

  DLDevice device_;
  ffi::Module file_, machine_;
  std::vector<ffi::Tensor> inputs_;
  ffi::Any result_;
};

}  // namespace tunedeck
