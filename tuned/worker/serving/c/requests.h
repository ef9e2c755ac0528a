// Checking a request, and fitting it to one of a build's shapes, as ../requests.py does.
#pragma once
#include <functional>
#include <numeric>

#include "arrays.h"
#include "tunedeck.h"

namespace tunedeck {

// Empty for an axis that has no name.
inline std::string dim_of(const Json& tensor, size_t axis) {
  const auto& axes = tensor["axes"].items;
  return axis < axes.size() ? axes[axis].text : "";
}

// The number of the element of `shape` that broadcasts to that element of `whole`. `place` gets the latter's place.
inline size_t broadcast_from(const std::vector<int64_t>& shape, const std::vector<int64_t>& whole, size_t flat,
                             std::vector<int64_t>& place) {
  size_t number = 0;
  place.resize(shape.size());
  for (size_t axis = shape.size(); axis--; flat /= whole[axis]) place[axis] = flat % whole[axis];
  for (size_t axis = 0; axis < shape.size(); axis++) number = number * shape[axis] + place[axis] % shape[axis];
  return number;
}

// `flags` has each check's in turn. One that needs a longer request than this is the padding's.
inline void require_no_fault(const Json& checks, const Array& given, const std::map<std::string, int64_t>& sizes) {
  const Array flags = given.gpu ? given.copied_to(nullptr) : given;
  std::vector<int64_t> place;
  size_t at = 0;
  for (const Json& check : checks.items) {
    const Array own{"uint8", check["shape"].sizes()};
    const size_t count = own.bytes();
    if (at + count > flags.bytes()) fail("The build's library does not fit its manifest.");
    for (size_t flat = 0; flat < count; flat++) {
      if (!flags.data[at + flat]) continue;
      auto is_long_enough = [&](const std::string& dim) {
        const Json& needs = check["needs"][dim];
        size_t number = broadcast_from(needs["shape"].sizes(), own.shape, flat, place);
        return needs["sizes"].items[number].number <= sizes.at(dim);
      };
      const auto& dims = check["needs"].keys;
      if (std::all_of(dims.begin(), dims.end(), is_long_enough)) fail(check["error"].text);
    }
    at += count;
  }
}

// `ranges` has a low and a high, or null, for each element of `shape`, which broadcasts to the array once it is padded.
inline void require_within(const std::string& name, const Array& given, const Json* ranges,
                           const std::vector<int64_t>& shape = {}) {
  const Array array = given.gpu ? given.copied_to(nullptr) : given;
  std::vector<int64_t> place;
  auto check = [&](const char* dtype, auto value) {
    for (size_t at = 0, end = array.dtype == dtype ? array.bytes() : 0; at < end; at += sizeof value) {
      std::memcpy(&value, array.data + at, sizeof value);
      const auto& range = ranges[shape.empty() ? 0 : broadcast_from(shape, array.shape, at / sizeof value, place)].items;
      if (!range.empty() && !(range[0].number <= value && value < range[1].number))
        fail("The input '", name, place.empty() ? "'" : "' at " + as_text(place), " is an index, and must be from ",
             int64_t(range[0].number), " to ", int64_t(range[1].number) - 1, ". It has ", +value, ".");
    }
    return array.dtype == dtype;
  };
  if (!(check("int64", int64_t()) || check("int32", int32_t()) || check("int16", int16_t()) ||
        check("int8", int8_t()) || check("uint64", uint64_t()) || check("uint32", uint32_t()) ||
        check("uint16", uint16_t()) || check("uint8", uint8_t()) || check("bool", uint8_t()) ||
        check("float32", float()) || check("float64", double())))
    fail("The input '", name, "' is an index of the type ", array.dtype, ", which cannot be checked.");
}

// Whether the mask differs from its padding at "some" position along the axis, at the "first" or at "all", in each row.
inline bool meets(const std::string& rule, const Array& given, size_t axis, std::vector<int64_t> pad) {
  const Array mask = given.gpu ? given.copied_to(nullptr) : given;
  const size_t width = bytes_of(mask.dtype), step = mask.bytes(axis + 1), block = mask.bytes(axis);
  const bool has_signed_zero = pad.empty() && mask.dtype.find("float") != std::string::npos;
  pad.resize(width);
  auto is_on = [&](size_t at) {
    for (size_t byte = 0; byte < width; byte++)
      if ((mask.data[at + byte] & (has_signed_zero && byte + 1 == width ? 0x7f : 0xff)) != pad[byte]) return true;
    return false;
  };
  for (size_t start = 0, end = mask.bytes(); start < end; start += block)
    for (size_t row = start; row < start + step; row += width) {
      int64_t count = 0;
      for (size_t at = row; at < start + block; at += step) count += is_on(at);
      if (rule == "some" ? !count : rule == "first" ? !is_on(row) : count < mask.shape[axis]) return false;
    }
  return true;
}

// In the order of the manifest's `inputs`. `build_gpu` is null for a CPU's build.
inline Arrays typed(const std::vector<Json>& inputs, const tunedeck_tensor* given, int count, Gpu* build_gpu) {
  std::map<std::string, const tunedeck_tensor*> by_name;
  for (const tunedeck_tensor* each = given; given && each < given + count; each++) {
    bool is_described = each->name && each->dtype && each->rank >= 0 && (!each->rank || each->shape);
    if (!is_described || (!each->data && !std::count(each->shape, each->shape + each->rank, 0)))
      fail("Input ", each - given, " lacks its name, type, shape or data.");
    if (std::none_of(inputs.begin(), inputs.end(), [&](auto& own) { return own["name"].text == each->name; }))
      fail("There is no input '", each->name, "'.");
    if (!by_name.emplace(each->name, each).second) fail("The input '", each->name, "' is given twice.");
  }
  Arrays arrays;
  for (const Json& input : inputs) {
    const std::string &name = input["name"].text, &dtype = input["dtype"].text;
    const tunedeck_tensor* own = by_name[name];
    if (!own) fail("The input '", name, "' is missing.");
    if (dtype != own->dtype) fail("The input '", name, "' must be ", dtype, ", not ", own->dtype, ".");
    int gpu = build_gpu && own->data ? Gpu::gpu_of(own->data) : -1;
    if (gpu > 0)
      fail("The input '", name, "' is on GPU ", gpu, ", and the model runs on the process's first GPU, 0.");
    char* data = static_cast<char*>(const_cast<void*>(own->data));
    arrays.push_back({dtype, {own->shape, own->shape + own->rank}, data, gpu ? nullptr : build_gpu});
  }
  return arrays;
}

class Requests {
 public:
  using RunShape = std::function<Arrays(size_t, const Arrays&)>;

  // `gpu` is null for a CPU's build.
  Requests(const Json& manifest, Gpu* gpu, RunShape run)
      : inputs_(manifest["inputs"].items),
        outputs_(manifest["outputs"].items),
        shapes_(manifest["shapes"].items),
        dims_(manifest["dims"]),
        gpu_(gpu),
        run_(run) {
    for (const std::string& name : dims_.keys)
      if (dims_[name]["splits"].number) batch_ = name;
    for (size_t number = 0; number < shapes_.size(); number++) {
      size_t elements = 0;
      for (const Json& shape : shapes_[number]["inputs"].items) elements += Array{"int8", shape.sizes()}.bytes();
      smallest_first_.emplace(elements, number);
    }
  }

  Arrays answer(const tunedeck_tensor* given, int count) const {
    Arrays arrays = typed(inputs_, given, count, gpu_);
    return answer(arrays, sizes_of(arrays));
  }

 private:
  using Sizes = std::map<std::string, int64_t>;

  Sizes sizes_of(const Arrays& arrays) const {
    Sizes sizes;
    for (size_t at = 0; at < arrays.size(); at++) {
      const auto& shape = arrays[at].shape;
      if (shape.size() != inputs_[at]["shape"].items.size()) no_fit(arrays);
      for (size_t axis = 0; axis < shape.size(); axis++) {
        std::string name = dim_of(inputs_[at], axis);
        if (shape[axis] < 0) no_fit(arrays);
        if (!name.empty() && sizes.emplace(name, shape[axis]).first->second != shape[axis])
          fail(name, " is ", shape[axis], " in '", inputs_[at]["name"].text, "', but ", sizes[name],
               " in an earlier input.");
      }
    }
    return sizes;
  }

  bool fits(size_t number, const Arrays& arrays, const std::string& apart_from = "") const {
    for (size_t at = 0; at < arrays.size(); at++)
      for (size_t axis = 0; axis < arrays[at].shape.size(); axis++) {
        std::string name = dim_of(inputs_[at], axis);
        int64_t size = arrays[at].shape[axis], room = shapes_[number]["inputs"].items[at].items[axis].number;
        bool may_differ = size && !name.empty() && (name == apart_from || (size < room && dims_[name]["pads"].number));
        if (size != room && !may_differ) return false;
      }
    return true;
  }

  Arrays answer(const Arrays& arrays, const Sizes& sizes) const {
    int64_t step = 0;
    for (auto [elements, number] : smallest_first_) {
      if (fits(number, arrays)) return in_shape(number, arrays, sizes);
      int64_t room = shapes_[number]["dims"][batch_].number;
      if (room > step && room < sizes.at(batch_) && fits(number, arrays, batch_)) step = room;
    }
    if (!step) no_fit(arrays);
    return in_parts(arrays, sizes, step);
  }

  // Where that row of the batch starts in the array, in bytes.
  size_t offset(const Json& tensor, const Array& array, int64_t row) const {
    size_t found = 0;
    for (size_t axis = 0; axis < array.shape.size(); axis++)
      if (dim_of(tensor, axis) == batch_) found += row * array.bytes(axis + 1);
    return found;
  }

  static std::vector<int64_t> shape_at(const Json& tensor, std::vector<int64_t> shape, const Sizes& sizes) {
    for (size_t axis = 0; axis < shape.size(); axis++)
      if (auto found = sizes.find(dim_of(tensor, axis)); found != sizes.end()) shape[axis] = found->second;
    return shape;
  }

  Arrays in_parts(const Arrays& arrays, const Sizes& sizes, int64_t step) const {
    Arrays whole;
    for (int64_t start = 0; start < sizes.at(batch_); start += step) {
      Sizes own = sizes;
      own[batch_] = std::min(step, sizes.at(batch_) - start);
      Arrays part;
      for (size_t at = 0; at < arrays.size(); at++) {
        part.push_back(arrays[at].like(shape_at(inputs_[at], arrays[at].shape, own)));
        copy_block(arrays[at], offset(inputs_[at], arrays[at], start), part[at], 0, part[at].shape);
      }
      Arrays outputs = answer(part, own);
      for (size_t at = 0; at < outputs.size(); at++) {
        const Array& output = outputs[at];
        if (!start) whole.push_back(output.like(shape_at(outputs_[at], output.shape, sizes)));
        if (output.shape != shape_at(outputs_[at], whole[at].shape, own)) fail("The parts of the batch do not join.");
        copy_block(output, 0, whole[at], offset(outputs_[at], whole[at], start), output.shape);
      }
    }
    return whole;
  }

  Arrays in_shape(size_t number, const Arrays& arrays, const Sizes& sizes) const {
    const Json& shape = shapes_[number];
    Arrays padded;
    for (size_t at = 0; at < arrays.size(); at++) {
      const Array& array = arrays[at];
      const std::string& name = inputs_[at]["name"].text;
      if (const Json& range = shape["ranges"][name]; !range.items.empty()) require_within(name, array, &range);
      if (const Json& own = shape["element_ranges"][name]; !own.items.empty())
        require_within(name, array, own["ranges"].items.data(), own["shape"].sizes());
      std::vector<int64_t> room = shape["inputs"].items[at].sizes();
      padded.push_back(room == array.shape ? array : array.like(room));
      if (room != array.shape) {
        require_mask_fit(inputs_[at], array, room);
        padded[at].fill(inputs_[at]["pad_bytes"].sizes());
        copy_block(array, 0, padded[at], 0, array.shape);
      }
    }
    Arrays outputs = run_(number, padded);
    if (const Json& checks = shape["checks"]; !checks.items.empty()) {
      require_no_fault(checks, outputs.back(), sizes);
      outputs.pop_back();
    }
    for (size_t at = 0; at < outputs.size(); at++) {
      std::vector<int64_t> kept = shape_at(outputs_[at], outputs[at].shape, sizes);
      for (size_t axis = 0; axis < kept.size(); axis++) kept[axis] = std::min(kept[axis], outputs[at].shape[axis]);
      if (kept == outputs[at].shape) continue;
      Array trimmed = outputs[at].like(kept);
      copy_block(outputs[at], 0, trimmed, 0, kept);
      outputs[at] = std::move(trimmed);
    }
    return outputs;
  }

  void require_mask_fit(const Json& input, const Array& array, const std::vector<int64_t>& room) const {
    std::map<std::string, size_t> last_axes;
    for (size_t axis = 0; axis < room.size(); axis++) last_axes[dim_of(input, axis)] = axis;
    for (const auto& [dim, axis] : last_axes) {
      const std::string &name = input["name"].text, &rule = dims_[dim]["masks"][name].text;
      if (array.shape[axis] < room[axis] && !rule.empty() && !meets(rule, array, axis, input["pad_bytes"].sizes()))
        fail("The mask '", name, "' must be on at ", rule == "some" ? "some" : rule == "first" ? "the first" : "every",
             " position of each row, or padding ", dim, " to ", room[axis],
             " would change the answer. Send a request of one of the build's own sizes.");
    }
  }

  [[noreturn]] void no_fit(const Arrays& arrays) const {
    std::string given, own, reasons;
    for (size_t at = 0; at < arrays.size(); at++)
      given += (at ? ", " : "") + inputs_[at]["name"].text + " " + as_text(arrays[at].shape);
    for (const Json& shape : shapes_) {
      own += own.empty() ? "" : ";";
      for (const Json& input : shape["inputs"].items) own += " " + as_text(input.sizes());
    }
    for (const Json& dim : dims_.items) reasons += dim["why"].text.empty() ? "" : " " + dim["why"].text;
    fail("The build has no shape for ", given, ". Its shapes are:", own, ".", reasons);
  }

  const std::vector<Json>&inputs_, &outputs_, &shapes_;
  const Json& dims_;
  Gpu* gpu_;
  RunShape run_;
  std::string batch_;  // the dimension that may be split, if there is one
  std::multimap<size_t, size_t> smallest_first_;
};

}  // namespace tunedeck
