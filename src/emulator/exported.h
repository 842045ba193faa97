// Declares the libraries' own symbols, for code that is built on the exported driver, as any other
// caller is. Only those that are defined somewhere get exported.
#pragma once

#include "emulator/emulator.h"
#include "runtime_api.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define X(name, symbol, result, parameters, arguments) EXPORT result symbol parameters;
DRIVER_ALL_FUNCTIONS(X)
RUNTIME_ALL_FUNCTIONS(X)
#undef X
