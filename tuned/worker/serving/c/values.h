// What the other parts hand to each other: a manifest, arrays, and errors.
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

// 0 for a name that is no type's.
inline size_t bytes_of(const std::string& dtype) {
  size_t digits = dtype.find_first_of("0123456789");
  return dtype == "bool" ? 1 : digits == std::string::npos ? 0 : std::atoi(&dtype[digits]) / 8;
}

// It either has its own bytes, or looks at a caller's.
struct Array {
  std::string dtype;
  std::vector<int64_t> shape;
  const char* borrowed = nullptr;
  std::vector<char> own;

  static Array zeros(const std::string& dtype, const std::vector<int64_t>& shape) {
    Array made{dtype, shape};
    made.own.resize(made.bytes());
    return made;
  }
  const char* data() const { return borrowed ? borrowed : own.data(); }
  size_t bytes(size_t from_axis = 0) const {
    size_t found = bytes_of(dtype);
    for (size_t axis = from_axis; axis < shape.size(); axis++) found *= shape[axis];
    return found;
  }
};
using Arrays = std::vector<Array>;

// Copies a block of `sizes`, which starts at these offsets in bytes.
inline void copy_block(const Array& from, size_t source, Array& to, size_t place, const std::vector<int64_t>& sizes,
                       size_t axis = 0) {
  if (axis + 1 >= sizes.size()) {
    std::memcpy(&to.own[place], from.data() + source, bytes_of(to.dtype) * (sizes.empty() ? 1 : sizes.back()));
    return;
  }
  for (int64_t at = 0; at < sizes[axis]; at++)
    copy_block(from, source + at * from.bytes(axis + 1), to, place + at * to.bytes(axis + 1), sizes, axis + 1);
}

inline std::string as_text(const std::vector<int64_t>& shape) {
  std::string text;
  for (int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "[" + text + "]";
}

}  // namespace tunedeck
