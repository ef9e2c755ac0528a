// What libtunedeck.so asks of the runtime that a build carries. The two may come from different releases, so any change
// here needs a new name for the entry. Each call throws a std::exception if it fails.
#pragma once
#include "tunedeck.h"

#define TUNEDECK_ENTRY "tunedeck_entry_1"

struct tunedeck_model {
  struct Outputs : tunedeck_tensors {
    virtual ~Outputs() = default;
  };

  virtual const tunedeck_description* describe() const = 0;
  virtual Outputs* run(const tunedeck_tensor* inputs, int count) = 0;
  virtual Outputs* run_on_gpu(const tunedeck_tensor* inputs, int count, void* stream) = 0;
  virtual void release() = 0;

  // These are for ../carried.py, which checks and fits requests itself. They give the library's outputs, without names.
  virtual Outputs* run_shape(int shape, void* const* inputs) = 0;
  virtual Outputs* launch(int shape) = 0;
  virtual void* input_address(int shape, int input) = 0;

 protected:
  ~tunedeck_model() = default;
};

using tunedeck_entry = tunedeck_model*(const char* folder, const char* runtime_folder, const tunedeck_options& options);
