// Precedes every source, and builds the entries of its cudajs_module from the kernels' own types.
#pragma once

#include <type_traits>
#include <utility>

extern "C" {
// Every `extern __shared__` array is made another name for this one.
alignas(16) thread_local char cudajs_dynamic_shared[CUDAJS_DYNAMIC_SHARED_BYTES];
void cudajs_no_initializer() {}
}

template <class T>
constexpr cudajs_parameter_t cudajs_parameter = {sizeof(T), alignof(T),
                                                 std::is_floating_point<T>::value ? 'f'
                                                 : std::is_scalar<T>::value       ? 'u'
                                                                                  : 'b'};

template <class Pointer, Pointer kernel>
struct cudajs_entry;

template <class... Parameters, void (*kernel)(Parameters...)>
struct cudajs_entry<void (*)(Parameters...), kernel> {
  template <size_t... indices>
  static void call(void **arguments, std::index_sequence<indices...>) {
    kernel(*static_cast<Parameters *>(arguments[indices])...);
  }

  static void invoke(void **arguments) {
    call(arguments, std::index_sequence_for<Parameters...>());
  }

  static cudajs_kernel_t cudajs_describe(const char *symbol) {
    static_assert(sizeof...(Parameters) <= CUDAJS_MAX_PARAMETERS, "Too many for the emulator");
    static const cudajs_parameter_t parameters[] = {cudajs_parameter<Parameters>..., {}};
    return {symbol, invoke, sizeof...(Parameters), parameters};
  }
};

#define CUDAJS_KERNEL(symbol, ...) \
  cudajs_entry<decltype(__VA_ARGS__), __VA_ARGS__>::cudajs_describe(symbol)
