// What the other parts hand to each other: a manifest, and errors.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace tunedeck {

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream text;
  text.precision(15);
  (text << ... << parts);
  throw std::runtime_error(text.str());
}

// Each TVM has a parser of its own, whose result is copied into this. What is missing is empty, or 0.
struct Json {
  double number = 0;
  std::string text;
  std::vector<std::string> keys;  // of an object, whose values are the items
  std::vector<Json> items;

  const Json& operator[](const std::string& key) const {
    static const Json nothing;
    size_t at = std::find(keys.begin(), keys.end(), key) - keys.begin();
    return at < keys.size() ? items[at] : nothing;
  }
  std::vector<int64_t> sizes() const {
    std::vector<int64_t> found;
    for (const Json& each : items) found.push_back(each.number);
    return found;
  }
};

inline bool has_open_sizes(const Json& manifest) { return !manifest["bounds"].keys.empty(); }

inline std::string as_text(const std::vector<int64_t>& shape) {
  std::string text;
  for (int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "[" + text + "]";
}

}  // namespace tunedeck
