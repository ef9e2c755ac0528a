/* Runs a model that Tunedeck has built. Link with libtunedeck.so, from this folder. example.c shows the calls. */
#ifndef TUNEDECK_H
#define TUNEDECK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct tunedeck_model tunedeck_model;

typedef struct {
  const char* name;
  const char* dtype; /* as numpy calls it, such as "float32" or "int64" */
  int rank;
  const int64_t* shape;
  const void* data; /* dense and row-major, in the CPU's memory, or as tunedeck_run_on_gpu says; may be NULL if empty */
} tunedeck_tensor;

typedef struct {
  int count;
  const tunedeck_tensor* items;
} tunedeck_tensors;

typedef struct {
  tunedeck_tensors inputs, outputs; /* they have no data, and an axis that a request chooses is -1 */
  const char* manifest;             /* the text of manifest.json, which lists the bounds or the shapes */
} tunedeck_description;

/* Leave a field at 0 for its default. */
typedef struct {
  int threads;     /* of one run on a CPU: the build's, or fewer if the process has too few cores for all runs */
  int concurrency; /* the runs that may be under way at once, which share the weights: 1 */
} tunedeck_options;

/* A function that returns a pointer returns NULL if it fails. This then says why, until the thread's next call. */
const char* tunedeck_last_error(void);

/* `folder` is any build that carries its runtime, or another of the TVM version that this library came with. It fails
 * if this machine cannot run that. The folder may be replaced or deleted afterwards. */
tunedeck_model* tunedeck_load(const char* folder);

/* The same with options, which may be NULL. */
tunedeck_model* tunedeck_load_with(const char* folder, const tunedeck_options* options);

/* The result belongs to the model. */
const tunedeck_description* tunedeck_describe(const tunedeck_model* model);

/* Checks the inputs, which may come in any order, and runs the model. A build with open sizes reads an input in place
 * if its data is aligned to 64 bytes, and one with fixed shapes pads or splits the inputs. Any number of threads may
 * call it at once, and for a CPU's build so may a forked process. The outputs are in the order of the description, and
 * are yours until tunedeck_free_outputs. */
tunedeck_tensors* tunedeck_run(tunedeck_model* model, const tunedeck_tensor* inputs, int count);

/* The same for a CUDA build, with the outputs' data on the GPU. Each input's data may be there or on the host.
 * `stream` is a cudaStream_t, or NULL for the legacy default stream. The call acts as work queued in that stream: it
 * reads the inputs after earlier work, and later work finds the outputs. The host waits only for checks.
 * Free the outputs once your last use of them is queued in that stream, and before you destroy it. */
tunedeck_tensors* tunedeck_run_on_gpu(tunedeck_model* model, const tunedeck_tensor* inputs, int count, void* stream);

void tunedeck_free_outputs(tunedeck_tensors* outputs);

/* No run of the model may be under way. */
void tunedeck_free(tunedeck_model* model);

/* The bytes that a tensor's data takes. 0 if its type is not known, or an axis is -1. */
uint64_t tunedeck_bytes(const tunedeck_tensor* tensor);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
