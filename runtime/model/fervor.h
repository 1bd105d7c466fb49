/* Runs a saved Fervor model (a .fvm file) from C. Link with -lfervor_runtime.
 *
 * A model holds machine code, so load only those that you would trust as a program.
 * Any thread may call any function, and several may run one model at once. */
#ifndef FERVOR_H
#define FERVOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fervor_model fervor_model_t;
typedef struct fervor_results fervor_results_t;

typedef int32_t fervor_status_t;
enum {
  FERVOR_OK = 0,
  FERVOR_FAILED = 1,       /* a file cannot be read, or a kernel raised an error */
  FERVOR_OUT_OF_RANGE = 2, /* an index in the data is out of range */
  FERVOR_OUT_OF_MEMORY = 3,
  FERVOR_INVALID_VALUE = 4, /* a damaged file, a wrong shape, or a CPU that lacks instructions */
  FERVOR_INVALID_TYPE = 16  /* a wrong dtype or number of inputs */
};

/* Says why the calling thread's last call failed. The text lasts until another one fails. */
const char *fervor_last_error(void);

/* A bool is a byte that holds 0 or 1. */
typedef int32_t fervor_dtype_t;
enum {
  FERVOR_BOOL = 0x01,
  FERVOR_UINT8 = 0x20,
  FERVOR_INT8,
  FERVOR_UINT16,
  FERVOR_INT16,
  FERVOR_UINT32,
  FERVOR_INT32,
  FERVOR_UINT64,
  FERVOR_INT64,
  FERVOR_FLOAT16 = 0x40,
  FERVOR_BFLOAT16,
  FERVOR_FLOAT32,
  FERVOR_FLOAT64
};

/* The bytes in an element, or 0 if that is no dtype. */
size_t fervor_dtype_size(fervor_dtype_t dtype);

/* Dense, in row-major order, and aligned to an element. `data` may be null if it is empty. */
typedef struct fervor_tensor {
  fervor_dtype_t dtype;
  size_t rank;
  const int64_t *shape;
  const void *data;
} fervor_tensor_t;

/* An input or an output. A size is -1 if it can differ between runs. */
typedef struct fervor_port {
  const char *name;
  fervor_dtype_t dtype;
  size_t rank;
  const int64_t *shape;
} fervor_port_t;

/* Checks the file and maps it. While the model lives, replace the file only by renaming. */
fervor_status_t fervor_model_load(const char *path, fervor_model_t **model);
/* Takes null too. No run may be in progress, but results stay valid. */
void fervor_model_free(fervor_model_t *model);

size_t fervor_model_input_count(const fervor_model_t *model);
size_t fervor_model_output_count(const fervor_model_t *model);
/* Null if the index is out of range. The port lasts as long as the model. */
const fervor_port_t *fervor_model_input(const fervor_model_t *model, size_t index);
const fervor_port_t *fervor_model_output(const fervor_model_t *model, size_t index);

/* Takes the inputs in the model's order. It never writes to them, and does not keep them.
 * After a failure, `*results` is null. */
fervor_status_t fervor_model_run(const fervor_model_t *model, const fervor_tensor_t *inputs,
                                 size_t input_count, fervor_results_t **results);

/* Null if the index is out of range. The tensor lasts as long as the results. */
const fervor_tensor_t *fervor_results_get(const fervor_results_t *results, size_t index);
/* Takes null too. */
void fervor_results_free(fervor_results_t *results);

#ifdef __cplusplus
}
#endif

#endif
