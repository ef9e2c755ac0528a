// Checking a request to a build whose sizes are open, as ../open_requests.py does.
#pragma once
#include "requests.h"

namespace tunedeck {

class OpenRequests {
 public:
  OpenRequests(const Json& manifest, std::function<Arrays(const Arrays&)> run)
      : inputs_(manifest["inputs"].items), bounds_(manifest["bounds"]), shape_(manifest["shapes"].items[0]), run_(run) {}

  Arrays answer(const tunedeck_tensor* given, int count) const {
    const Arrays arrays = typed(inputs_, given, count, nullptr);
    const Sizes sizes = sizes_of(arrays);
    for (size_t at = 0; at < arrays.size(); at++) require_sums(inputs_[at], arrays[at], sizes);
    for (size_t at = 0; at < arrays.size(); at++) {
      const std::string& name = inputs_[at]["name"].text;
      if (const Json& range = shape_["ranges"][name]; !range.items.empty()) require_within(name, arrays[at], &range);
    }
    Arrays outputs = run_(arrays);
    if (const Json& checks = shape_["checks"]; !checks.items.empty()) {
      require_no_fault(checks, outputs.back(), sizes);
      outputs.pop_back();
    }
    return outputs;
  }

 private:
  using Sizes = std::map<std::string, int64_t>;

  Sizes sizes_of(const Arrays& arrays) const {
    Sizes sizes;
    for (size_t at = 0; at < arrays.size(); at++) {
      const std::string& name = inputs_[at]["name"].text;
      const auto& wanted = inputs_[at]["sizes"].items;
      if (arrays[at].shape.size() != wanted.size()) wrong_shape(inputs_[at], arrays[at]);
      for (size_t axis = 0; axis < wanted.size(); axis++) {
        const std::string& dim = wanted[axis].text;
        const int64_t size = arrays[at].shape[axis];
        if (dim.empty() && size != int64_t(wanted[axis].number)) wrong_shape(inputs_[at], arrays[at]);
        if (const auto ends = bounds_[dim].sizes(); ends.size() == 2) {
          if (sizes.emplace(dim, size).first->second != size)
            fail(dim, " is ", size, " in '", name, "', but ", sizes[dim], " in an earlier input or axis.");
          if (size < ends[0] || size > ends[1])
            fail(dim, " is ", size, " in '", name, "', but the build takes ", dim, " from ", ends[0], " to ", ends[1], ".");
        }
      }
    }
    return sizes;
  }

  // An axis may be as long as several dimensions and a number together.
  static void require_sums(const Json& input, const Array& array, const Sizes& sizes) {
    for (size_t axis = 0; axis < array.shape.size(); axis++) {
      const std::string& sum = input["sizes"].items[axis].text;
      if (sum.empty() || sizes.count(sum)) continue;
      int64_t total = 0;
      std::istringstream terms(sum);
      for (std::string term; getline(terms, term, '+');) total += sizes.count(term) ? sizes.at(term) : std::stoll(term);
      if (total != array.shape[axis])
        fail(sum, " is ", array.shape[axis], " in '", input["name"].text, "', but ", total, " by the other inputs.");
    }
  }

  [[noreturn]] static void wrong_shape(const Json& input, const Array& array) {
    std::string wanted;
    for (const Json& size : input["sizes"].items)
      wanted += (wanted.empty() ? "" : ", ") + (size.text.empty() ? std::to_string(int64_t(size.number)) : size.text);
    fail("The input '", input["name"].text, "' must have the shape [", wanted, "], not ", as_text(array.shape), ".");
  }

  const std::vector<Json>& inputs_;
  const Json &bounds_, &shape_;
  std::function<Arrays(const Arrays&)> run_;
};

}  // namespace tunedeck
