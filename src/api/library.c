#include "api/library.h"

#include <string.h>

const char *library_load_symbols(void *functions, const symbol_t *symbols, symbol_finder_t find,
                                 void *library) {
  const char *first_missing = NULL;
  for (const symbol_t *symbol = symbols; symbol->name; symbol++) {
    void *address = find(library, symbol->name);
    if (address) {
      memcpy((char *)functions + symbol->offset, &address, sizeof address);
    } else if (!first_missing) {
      first_missing = symbol->name;
    }
  }
  return first_missing;
}
