/* In the build's folder:
 *
 *   cc runtime/example.c -Lruntime -ltunedeck -Wl,-rpath,'$ORIGIN/runtime' -o example
 *   ./example .                             lists the model's inputs and outputs
 *   ./example . 1x20 ids.bin 1x20 mask.bin  runs it, and writes output0.bin and so on
 *
 * Each input is a shape and a file of its plain bytes, as numpy's `tofile` writes them.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tunedeck.h"

#define MOST_AXES 16

static void fail(const char* subject, const char* problem) {
  fprintf(stderr, "%s: %s\n", subject, problem);
  exit(1);
}

static void print(const char* kind, const tunedeck_tensors* tensors) {
  for (const tunedeck_tensor* each = tensors->items; each < tensors->items + tensors->count; each++) {
    printf("%s %s %s [", kind, each->name, each->dtype);
    for (int axis = 0; axis < each->rank; axis++) printf(axis ? ", %" PRId64 : "%" PRId64, each->shape[axis]);
    printf("]\n");
  }
}

static tunedeck_tensor read_input(tunedeck_tensor input, char* sizes, const char* path) {
  int64_t* shape = calloc(MOST_AXES, sizeof *shape);
  for (input.rank = 0; *sizes && input.rank < MOST_AXES; sizes += *sizes == 'x')
    shape[input.rank++] = strtoll(sizes, &sizes, 10);
  input.shape = shape;
  size_t bytes = tunedeck_bytes(&input);
  void* data = malloc(bytes);
  FILE* file = fopen(path, "rb");
  if ((bytes && !data) || !file || fread(data, 1, bytes, file) != bytes) fail(path, "cannot read a tensor of that shape");
  fclose(file);
  input.data = data;
  return input;
}

int main(int argc, char** argv) {
  if (argc < 2) fail("usage", "example FOLDER [SHAPE FILE]...");
  tunedeck_model* model = tunedeck_load(argv[1]);
  if (!model) fail(argv[1], tunedeck_last_error());

  const tunedeck_description* described = tunedeck_describe(model);
  int count = described->inputs.count;
  if (argc != 2 + 2 * count) {
    print("input", &described->inputs);
    print("output", &described->outputs);
    tunedeck_free(model);
    return argc != 2;
  }

  tunedeck_tensor* inputs = calloc(count, sizeof *inputs);
  for (int at = 0; at < count; at++)
    inputs[at] = read_input(described->inputs.items[at], argv[2 + 2 * at], argv[3 + 2 * at]);
  tunedeck_tensors* outputs = tunedeck_run(model, inputs, count);
  if (!outputs) fail("run", tunedeck_last_error());

  print("output", outputs);
  for (int at = 0; at < outputs->count; at++) {
    char path[32];
    snprintf(path, sizeof path, "output%d.bin", at);
    size_t bytes = tunedeck_bytes(&outputs->items[at]);
    FILE* file = fopen(path, "wb");
    if (!file || fwrite(outputs->items[at].data, 1, bytes, file) != bytes || fclose(file)) fail(path, "cannot write");
  }
  tunedeck_free_outputs(outputs);
  tunedeck_free(model);
  return 0;
}
