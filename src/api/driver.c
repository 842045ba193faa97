#include "api/driver.h"

#include "os/os.h"

driver_t driver;

// A function that the driver lacks fails when it is called, so only its own feature is lost.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter): CUDA's prototypes
#define X(name, symbol, result, parameters, arguments) \
  static result missing_##name parameters {            \
    return CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND;  \
  }
DRIVER_FUNCTIONS(X)
#undef X
// NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter)

#define X(name, symbol, result, parameters, arguments) {#symbol, offsetof(driver_t, name)},
static const symbol_t symbols[] = {DRIVER_FUNCTIONS(X){0}};
#undef X

bool driver_load_symbols(void *library) {
#define X(name, symbol, result, parameters, arguments) driver.name = missing_##name;
  DRIVER_FUNCTIONS(X)
#undef X
  library_load_symbols(&driver, symbols, os_symbol, library);
  return driver.cuInit != missing_cuInit;
}

bool status_is_fatal(CUresult status) {
  switch (status) {
    case CUDA_ERROR_CONTAINED:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE: return true;
    default: return false;
  }
}
