// Fills a struct of function pointers from a shared library. Every library is loaded this way.
#pragma once

#include <stddef.h>

// A function's exported name, and where in the struct its pointer goes.
typedef struct {
  const char *name;
  size_t offset;
} symbol_t;

// Returns a symbol's address in `library`, or null. os_symbol is one such function.
typedef void *(*symbol_finder_t)(void *library, const char *name);

// Declares the struct's member for one row of a generated list, such as DRIVER_FUNCTIONS.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define FUNCTION_POINTER(name, symbol, result, parameters, arguments) result(*name) parameters;

// Stores the address of each symbol in `functions`. The list ends with a null name. A pointer whose
// symbol is missing keeps its value. Returns the name of the first missing symbol, or null.
const char *library_load_symbols(void *functions, const symbol_t *symbols, symbol_finder_t find,
                                 void *library);
