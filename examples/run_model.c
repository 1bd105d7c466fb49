/* Runs a saved model from C, with no compiler and no Python. docs/saved-models.md builds it.
 *
 *   run_model MODEL.fvm [SIZE]
 *
 * SIZE, which is 2 by default, stands for each size that the model leaves open. Element i of each
 * input is i % 7. The program prints the shape and the first elements of each output of floats. */
#include <fervor.h>

#include <stdio.h>
#include <stdlib.h>

enum { MOST_SHOWN = 8 };

static void check(fervor_status_t status) {
  if (status != FERVOR_OK) {
    fprintf(stderr, "run_model: %s\n", fervor_last_error());
    exit(EXIT_FAILURE);
  }
}

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) {
    fputs("run_model: out of memory\n", stderr);
    exit(EXIT_FAILURE);
  }
  return memory;
}

static size_t count_elements(const int64_t *shape, size_t rank) {
  size_t count = 1;
  for (size_t axis = 0; axis < rank; ++axis)
    count *= (size_t)shape[axis];
  return count;
}

static fervor_tensor_t make_input(const fervor_port_t *port, int64_t open_size) {
  int64_t *shape = allocate(port->rank, sizeof *shape);
  for (size_t axis = 0; axis < port->rank; ++axis)
    shape[axis] = port->shape[axis] < 0 ? open_size : port->shape[axis];
  size_t count = count_elements(shape, port->rank);
  void *data = allocate(count, fervor_dtype_size(port->dtype));
  /* Inputs of other types stay zero. */
  for (size_t i = 0; i < count; ++i) {
    if (port->dtype == FERVOR_FLOAT32)
      ((float *)data)[i] = (float)(i % 7);
    else if (port->dtype == FERVOR_INT64)
      ((int64_t *)data)[i] = (int64_t)(i % 7);
  }
  return (fervor_tensor_t){port->dtype, port->rank, shape, data};
}

static void print_output(const char *name, const fervor_tensor_t *output) {
  printf("%s [", name);
  for (size_t axis = 0; axis < output->rank; ++axis)
    printf("%s%lld", axis ? ", " : "", (long long)output->shape[axis]);
  printf("]:");
  size_t count = output->dtype == FERVOR_FLOAT32 ? count_elements(output->shape, output->rank) : 0;
  for (size_t i = 0; i < count && i < MOST_SHOWN; ++i)
    printf(" %.9g", ((const float *)output->data)[i]);
  printf("\n");
}

int main(int argc, char **argv) {
  int64_t open_size = argc > 2 ? strtoll(argv[2], NULL, 10) : 2;
  if (argc < 2 || argc > 3 || open_size < 0) {
    fputs("Usage: run_model MODEL.fvm [SIZE]\n", stderr);
    return EXIT_FAILURE;
  }
  fervor_model_t *model = NULL;
  check(fervor_model_load(argv[1], &model));

  size_t input_count = fervor_model_input_count(model);
  fervor_tensor_t *inputs = allocate(input_count, sizeof *inputs);
  for (size_t i = 0; i < input_count; ++i)
    inputs[i] = make_input(fervor_model_input(model, i), open_size);

  fervor_results_t *results = NULL;
  check(fervor_model_run(model, inputs, input_count, &results));
  for (size_t i = 0; i < fervor_model_output_count(model); ++i)
    print_output(fervor_model_output(model, i)->name, fervor_results_get(results, i));

  fervor_results_free(results);
  for (size_t i = 0; i < input_count; ++i) {
    free((void *)inputs[i].shape);
    free((void *)inputs[i].data);
  }
  free(inputs);
  fervor_model_free(model);
  return EXIT_SUCCESS;
}
