// Ansor's and AutoTVM's builds, on the runtime of TVM 0.19: a graph for each shape. The first holds every weight.
#pragma once
#include <picojson.h>
#include <tvm/runtime/c_backend_api.h>
#include <tvm/runtime/device_api.h>
#include <tvm/runtime/registry.h>

#include "arrays.h"

namespace tunedeck {
using tvm::runtime::Module;
using tvm::runtime::NDArray;
using tvm::runtime::PackedFunc;

inline Json copied(const picojson::value& value) {
  Json made;
  if (value.is<std::string>()) made.text = value.get<std::string>();
  if (value.is<double>()) made.number = value.get<double>();
  if (value.is<bool>()) made.number = value.get<bool>();
  if (value.is<picojson::array>())
    for (const auto& each : value.get<picojson::array>()) made.items.push_back(copied(each));
  if (value.is<picojson::object>())
    for (const auto& [key, each] : value.get<picojson::object>()) {
      made.keys.push_back(key);
      made.items.push_back(copied(each));
    }
  return made;
}

inline Json parsed(const std::string& text) {
  picojson::value value;
  return picojson::parse(value, text).empty() ? copied(value) : Json();
}

inline std::string gpu_capability() {
  tvm::runtime::TVMRetValue found;
  auto* api = tvm::runtime::DeviceAPI::Get({kDLCUDA, 0});
  api->GetAttr({kDLCUDA, 0}, tvm::runtime::kExist, &found);
  if (!found.operator int()) return "";
  api->GetAttr({kDLCUDA, 0}, tvm::runtime::kComputeVersion, &found);
  return found.operator std::string();
}

inline bool has_cuda() { return tvm::runtime::Registry::Get("device_api.cuda"); }

inline std::vector<void*> function_of_each_library() { return {reinterpret_cast<void*>(&TVMBackendParallelLaunch)}; }

inline void configure_thread_pool(int mode, int threads, const std::vector<std::string>& cpus) {
  tvm::runtime::Array<tvm::runtime::String> names;
  for (const std::string& cpu : cpus) names.push_back(cpu);
  (*tvm::runtime::Registry::Get("runtime.config_threadpool"))(mode, threads, names);
}

// A graph executor owns its storage.
inline void free_pooled_memory() {}

class Library {
 public:
  // It shares the weights of `first`, unless that is null.
  Library(const std::string& path, const Json& manifest, Gpu* gpu, const Library* first)
      : gpu_(gpu), device_{gpu ? kDLCUDA : kDLCPU, 0}, file_(first ? first->file_ : Module::LoadFromFile(path, "so")) {
    for (const Json& input : manifest["inputs"].items) names_.push_back(input["name"].text);
    if (first) {
      graphs_.push_back(borrowing(function(file_, "get_graph_json")(), first->graphs_[0]));
    } else {
      graphs_.push_back(function(file_, "default")(device_));
      file_ = function(file_, "remove_params")();  // the graph has copied them
    }
    for (size_t shape = 1; shape < manifest["shapes"].items.size(); shape++) {
      // graph/relay_shapes.py wrote it beside the weights.
      Array text = as_array(function(graphs_[0], "get_input")("graph:" + std::to_string(shape))).copied_to(nullptr);
      graphs_.push_back(borrowing({text.data, text.bytes()}, graphs_[0]));
    }
  }

  Arrays inputs(size_t shape) const {
    PackedFunc index_of = function(graphs_[shape], "get_input_index");
    Arrays found;
    for (const std::string& name : names_) {
      int index = index_of("input:" + name);  // its name if a weight has its own
      if (index < 0) index = index_of(name);
      found.push_back(index < 0 ? Array() : as_array(function(graphs_[shape], "get_input")(index)));
    }
    return found;
  }

  Arrays answer(const Arrays&) { fail("This runtime takes no build with open sizes."); }

  void run(size_t shape) { function(graphs_[shape], "run")(); }

  bool has_own_graphs() const { return false; }

  // A graph executor owns its storage.
  std::shared_ptr<void> keep_storage(size_t) { return nullptr; }

  Arrays outputs(size_t shape) const {
    Arrays found;
    for (int at = 0, count = function(graphs_[shape], "get_num_outputs")(); at < count; at++)
      found.push_back(as_array(function(graphs_[shape], "get_output")(at)));
    return found;
  }

 private:
  static PackedFunc function(Module module, const std::string& name) {
    PackedFunc found = module.GetFunction(name);
    if (found == nullptr) fail("The build's library has no function ", name, ".");
    return found;
  }

  Array as_array(NDArray tensor) const {
    return {tvm::runtime::DLDataType2String(tensor->dtype), {tensor->shape, tensor->shape + tensor->ndim},
            static_cast<char*>(tensor->data) + tensor->byte_offset,
            tensor->device.device_type == kDLCUDA ? gpu_ : nullptr};
  }

  // A graph whose weights are those of the same names in `holder`.
  Module borrowing(const std::string& text, Module holder) const {
    const Json graph = parsed(text);
    const std::vector<int64_t> storages = graph["attrs"]["storage_id"].items[1].sizes();
    const std::vector<int64_t> entries = graph["node_row_ptr"].sizes();
    std::map<std::string, int64_t> by_name;
    for (int64_t at : graph["arg_nodes"].sizes()) by_name[graph["nodes"].items[at]["name"].text] = storages[entries[at]];
    for (const std::string& name : names_)
      if (!by_name.erase("input:" + name)) by_name.erase(name);
    std::map<int64_t, NDArray> weights;  // by storage
    for (const auto& [name, storage] : by_name) weights[storage] = function(holder, "get_input")(name);
    PackedFunc lend([weights](tvm::runtime::TVMArgs arguments, tvm::runtime::TVMRetValue* lent) {
      if (auto found = weights.find(arguments[1].operator int()); found != weights.end()) *lent = found->second;
    });
    auto* create = tvm::runtime::Registry::Get("tvm.graph_executor.create");
    return (*create)(text, file_, lend, int(device_.device_type), 0);
  }

  Gpu* gpu_;
  DLDevice device_;
  Module file_;
  std::vector<std::string> names_;
  std::vector<Module> graphs_;
};

}  // namespace tunedeck
