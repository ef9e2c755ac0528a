// The files of a build's folder, which may be replaced at any moment.
#pragma once
#include <stdlib.h>

#include <fstream>
#include <memory>

#include "private_library.h"
#include "values.h"

namespace tunedeck {

inline std::string real_path(const char* path) {
  std::unique_ptr<char, void (*)(void*)> found(realpath(path, nullptr), free);
  if (!found) fail("Cannot read ", path, ": ", strerror(errno), ".");
  return found.get();
}

inline std::string text_of(const std::string& path) {
  std::ifstream file(path);
  if (!file) fail("Cannot read ", path, ".");
  return {std::istreambuf_iterator<char>(file), {}};
}

// It is unloaded as it ends.
struct LoadedLibrary : PrivateLibrary {
  LoadedLibrary() = default;
  LoadedLibrary(const LoadedLibrary&) = delete;
  ~LoadedLibrary() { unload(); }
};

// `checksum` is in hexadecimal, and empty for a build that states none.
inline std::unique_ptr<LoadedLibrary> loaded(const std::string& path, const std::string& checksum,
                                             std::vector<void*> providers, const char* soname = nullptr) {
  auto library = std::make_unique<LoadedLibrary>();
  if (!library->copy(path.c_str())) fail("Cannot read ", path, ": ", strerror(errno), ".");
  char found[17];
  sprintf(found, "%016llx", static_cast<unsigned long long>(library->checksum()));
  if (!checksum.empty() && checksum != found)
    fail(path, " does not belong to the rest of its folder. It is damaged, or the build is being replaced.");
  providers.push_back(nullptr);
  if (!library->load(providers.data(), soname)) fail("Cannot load ", path, ": ", dlerror());
  return library;
}

// A folder `runtime`. Its libraries stay for good once they are loaded, as TVM cannot be unloaded.
class RuntimeFolder {
 public:
  static constexpr const char* LIST = "/libraries.txt";

  explicit RuntimeFolder(const std::string& path) : path_(path) {
    std::istringstream lines(text_of(path + LIST));
    for (std::string checksum, name; lines >> checksum >> name;) {
      names_.push_back(name);
      checksums_[name] = checksum;
    }
  }

  // In the order in which they are loaded.
  const std::vector<std::string>& names() const { return names_; }

  // Empty if there is none.
  std::string starting_with(const std::string& prefix) const {
    auto found = std::find_if(names_.begin(), names_.end(), [&](auto& name) { return !name.rfind(prefix, 0); });
    return found == names_.end() ? "" : *found;
  }

  void* load(const std::string& name, const std::vector<void*>& providers, bool keeps_name = false) const {
    return loaded(path_ + "/" + name, checksums_.at(name), providers, keeps_name ? name.c_str() : nullptr)
        .release()
        ->handle;
  }

 private:
  std::string path_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> checksums_;
};

}  // namespace tunedeck
