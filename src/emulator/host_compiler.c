// It compiles twice. The first object file shows which kernels there are, and the second pass adds
// a table through which they can be called.

#include "emulator/host_compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator/elf_file.h"

#define PATH_BYTES 4096

// libcu++ offers the standard library's own headers under these names.
static const char *const standard_headers[] = {
    "array",   "cfloat",     "climits", "cmath",    "complex", "cstddef",     "cstdint",
    "cstdlib", "functional", "limits",  "optional", "tuple",   "type_traits", "utility",
};

bool strings_add(strings_t *list, const char *format, ...) {
  va_list values;
  va_start(values, format);
  bool added =
      list->count < LIST_LIMIT - 1 && vasprintf(&list->items[list->count], format, values) >= 0;
  va_end(values);
  list->count += added;
  list->items[list->count] = NULL;
  return added;
}

void strings_free(strings_t *list) {
  while (list->count > 0) free(list->items[--list->count]);
}

// Opens a file in the folder, and makes the folders that a new one needs.
static FILE *open_in(const char *folder, const char *name, const char *mode) {
  char path[PATH_BYTES];
  if (strstr(name, "..") || snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_BYTES) {
    return NULL;
  }
  for (char *slash = path + strlen(folder); mode[0] == 'w' && (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  return fopen(path, mode);
}

__attribute__((format(printf, 4, 5))) static bool print_to(const char *folder, const char *name,
                                                           const char *mode, const char *format,
                                                           ...) {
  FILE *file = open_in(folder, name, mode);
  if (!file) return false;
  va_list values;
  va_start(values, format);
  bool written = vfprintf(file, format, values) >= 0;
  va_end(values);
  return fclose(file) == 0 && written;
}

#define APPEND_TO_SOURCE(folder, ...) print_to(folder, "source.cpp", "ae", __VA_ARGS__)

static blob_t read_from(const char *folder, const char *name) {
  blob_t blob = {0};
  FILE *file = open_in(folder, name, "re");
  if (!file) return blob;
  struct stat status;
  if (fstat(fileno(file), &status) == 0) blob.data = calloc(1, status.st_size + 1);
  if (blob.data) blob.bytes = fread(blob.data, 1, status.st_size, file);
  (void)fclose(file);
  return blob;
}

static bool write_sources(const char *folder, const compile_input_t *input) {
  char name[PATH_BYTES];
  bool written = print_to(folder, "source.cpp", "we", "\n");
  for (size_t i = 0; i < sizeof standard_headers / sizeof *standard_headers; i++) {
    (void)snprintf(name, sizeof name, "include/cuda/std/%s", standard_headers[i]);
    written &=
        print_to(folder, name, "we", "#include <%s>\nnamespace cuda { namespace std = ::std; }\n",
                 standard_headers[i]);
  }
  for (int i = 0; i < input->headers.count; i++) {
    const char *header = input->header_names.items[i];
    (void)snprintf(name, sizeof name, "include/%s", header);
    written &=
        print_to(folder, name, "we", "#line 1 \"%s\"\n%s\n", header, input->headers.items[i]);
  }
  for (int i = 0; i < input->directives.count; i++) {
    written &= APPEND_TO_SOURCE(folder, "%s\n", input->directives.items[i]);
  }
  written &=
      APPEND_TO_SOURCE(folder,
                       "#line 1 \"%s\"\n%s\n\n#line 1 \"name expressions\"\n"
                       "__attribute__((used)) static const void *const cudajs_expressions[] = {",
                       input->name, input->source);
  for (int i = 0; i < input->expressions.count; i++) {
    written &= APPEND_TO_SOURCE(folder, "(const void *)(%s), ", input->expressions.items[i]);
  }
  return written && APPEND_TO_SOURCE(folder, "nullptr};\n");
}

// The headers lie in the package's sources, two folders above the library.
static bool add_include_folders(strings_t *command, const char *folder) {
  Dl_info own;
  if (!dladdr(standard_headers, &own)) return false;
  const char *slash = strrchr(own.dli_fname, '/');
  return slash && strings_add(command, "-I%s/include", folder) &&
         strings_add(command, "-isystem%.*s/../../src/emulator/include",
                     (int)(slash - own.dli_fname), own.dli_fname);
}

static char *compiler_name(void) {
  char *name = getenv("CXX");
  return name && *name ? name : "c++";
}

static bool run_logged(char *const *command, const char *log) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                   S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child;
  int error = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = -1;
  while (!error && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

bool host_compiler_exists(void) {
  char *command[] = {compiler_name(), "--version", NULL};
  return run_logged(command, "/dev/null");
}

typedef enum { PASS_SYMBOLS, PASS_DECLARATIONS, PASS_LIBRARY } pass_t;

static blob_t compile(const char *folder, const compile_input_t *input, pass_t pass) {
  bool link = pass == PASS_LIBRARY;
  static const char *const always[] = {
      "-std=c++17",
      "-fPIC",
      "-fno-strict-aliasing",
      "-fwrapv",
      "-ffp-contract=off",
      "-w",
      "-fno-exceptions",
      "-fdiagnostics-color=never",
      "-includecuda_builtins.h",
      "-includekernel_table.h",
      "-D__CUDACC__",
  };
  // Hidden types would hide the kernels that are instances for them, so the first pass has none.
  static const char *const for_linking[] = {"-O1", "-shared", "-Wl,-z,defs", "-fvisibility=hidden"};
  strings_t *command = calloc(1, sizeof *command);
  if (!command) return (blob_t){0};

  bool ready = strings_add(command, "%s", compiler_name()) && add_include_folders(command, folder);
  for (size_t i = 0; i < sizeof always / sizeof *always; i++) {
    ready &= strings_add(command, "%s", always[i]);
  }
  for (size_t i = 0; i < (link ? sizeof for_linking / sizeof *for_linking : 1); i++) {
    ready &= strings_add(command, "%s", link ? for_linking[i] : "-c");
  }
  if (pass == PASS_DECLARATIONS) ready &= strings_add(command, "-fcallgraph-info");
  for (int i = 0; i < input->flags.count; i++) {
    ready &= strings_add(command, "%s", input->flags.items[i]);
  }
  ready &=
      strings_add(command, "%s/source.cpp", folder) && strings_add(command, "-o%s/output", folder);
  char log[PATH_BYTES];
  (void)snprintf(log, sizeof log, "%s/log", folder);
  bool compiled = ready && run_logged(command->items, log);
  strings_free(command);
  free(command);
  return compiled ? read_from(folder, "output") : (blob_t){0};
}

static bool is_kernel(const Elf64_Sym *symbol) {
  return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
         ELF64_ST_VISIBILITY(symbol->st_other) == STV_PROTECTED;
}

// Finds the bracket that opens the one at `close`.
static char *matching_bracket(const char *text, char *close, char open) {
  char *at = close;
  for (int depth = 1; depth > 0 && at > text;) {
    at--;
    depth += (*at == *close) - (*at == open);
  }
  return at;
}

static bool is_mangled(const char *symbol) {
  return strncmp(symbol, "_Z", 2) == 0;
}

// Defines cudajs_pointer_to_SYMBOL for an `extern "C"` kernel, from its declaration in GCC's call
// graph. The types there are spelled as the kernel's namespace sees them, so it is defined inside.
static bool append_pointer(const char *folder, const char *symbol, const char *call_graph) {
  char *node;
  if (asprintf(&node, "title: \"%s\" label: \"void ", symbol) < 0) return false;
  const char *scope = strstr(call_graph, node);
  if (scope) scope += strlen(node);
  free(node);
  const char *parameters = scope ? strchr(scope, '(') : NULL;
  if (!parameters) return false;

  int scope_length = (int)(parameters - scope - strlen(symbol));
  return APPEND_TO_SOURCE(folder,
                          "namespace %.*scudajs_c { constexpr void (*cudajs_pointer_to_%s)%.*s = "
                          "&%s; }\nusing %.*scudajs_c::cudajs_pointer_to_%s;\n",
                          scope_length, scope, symbol, (int)strcspn(parameters, "\\\""), parameters,
                          symbol, scope_length, scope, symbol);
}

// The name alone picks out a template's instance. Anything else may be overloaded, and needs its
// parameters too.
static bool append_kernel(const char *folder, const char *symbol, bool has_pointer) {
  if (!is_mangled(symbol)) {
    return APPEND_TO_SOURCE(folder, "CUDAJS_KERNEL(\"%s\", %s%s),\n", symbol,
                            has_pointer ? "+cudajs_pointer_to_" : "&", symbol);
  }
  // A lambda inside a kernel is protected too, and so is every template that is used with one. Such
  // names have a function for a scope, if they demangle at all.
  char *spelling = os_demangle(symbol);
  if (!spelling || strstr(spelling, ")::")) {
    free(spelling);
    return true;
  }

  char *parameters = matching_bracket(spelling, spelling + strlen(spelling) - 1, '(');
  int length = (int)(parameters - spelling);
  const int result = sizeof "void";
  bool written =
      strncmp(spelling, "void ", result) == 0
          ? APPEND_TO_SOURCE(folder, "CUDAJS_KERNEL(\"%s\", &%.*s),\n", symbol, length - result,
                             spelling + result)
          : APPEND_TO_SOURCE(folder, "CUDAJS_KERNEL(\"%s\", static_cast<void (*)%s>(&%.*s)),\n",
                             symbol, parameters, length, spelling);
  free(spelling);
  return written;
}

// An `extern __shared__` array leaves two undefined symbols: itself, and an initializer, which GCC
// calls from templates without checking that it exists.
static const char *stand_in_for(const Elf64_Sym *symbol, const char *name) {
  if (ELF64_ST_TYPE(symbol->st_info) == STT_TLS) return "cudajs_dynamic_shared";
  return strncmp(name, "_ZTH", 4) == 0 ? "cudajs_no_initializer" : NULL;
}

static bool append_table(const char *folder, symbol_table_t table, const char *call_graph) {
  bool written = true;
  for (size_t i = 0; i < table.count; i++) {
    const Elf64_Sym *symbol = &table.symbols[i];
    const char *name = symbol_name(&table, symbol);
    const char *meaning = symbol->st_shndx == SHN_UNDEF ? stand_in_for(symbol, name) : NULL;
    if (meaning) written &= APPEND_TO_SOURCE(folder, "__asm__(\".set %s, %s\");\n", name, meaning);
    if (call_graph && is_kernel(symbol) && !is_mangled(name)) {
      written &= append_pointer(folder, name, call_graph);
    }
  }
  written &= APPEND_TO_SOURCE(folder, "static const cudajs_kernel_t cudajs_kernels[] = {\n");
  for (size_t i = 0; i < table.count; i++) {
    const Elf64_Sym *symbol = &table.symbols[i];
    if (is_kernel(symbol))
      written &= append_kernel(folder, symbol_name(&table, symbol), call_graph != NULL);
  }
  return written && APPEND_TO_SOURCE(
                        folder,
                        "{}};\nextern \"C\" __attribute__((visibility(\"default\")))\n"
                        "const cudajs_module_t cudajs_module = {\n"
                        "  [] { return &cudajs_thread; }, cudajs_kernels, cudajs_expressions};\n");
}

// Returns whether the first pass succeeded.
static bool build_library(const char *folder, const compile_input_t *input, pass_t first,
                          blob_t *library) {
  blob_t object = write_sources(folder, input) ? compile(folder, input, first) : (blob_t){0};
  if (!object.data) return false;
  blob_t call_graph = read_from(folder, "output.ci");
  if (append_table(folder, elf_symbols(object.data), call_graph.data)) {
    *library = compile(folder, input, PASS_LIBRARY);
  }
  free(call_graph.data);
  free(object.data);
  return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  return remove(path);
}

void host_compile(const compile_input_t *input, blob_t *library, blob_t *log) {
  const char *temporary = getenv("TMPDIR");
  char folder[PATH_BYTES / 2];
  (void)snprintf(folder, sizeof folder, "%s/cudajs-XXXXXX", temporary ? temporary : "/tmp");
  *library = *log = (blob_t){0};
  if (!mkdtemp(folder)) return;

  bool has_object = build_library(folder, input, PASS_SYMBOLS, library);
  *log = read_from(folder, "log");
  // The symbol of an `extern "C"` kernel is not enough to name it if it is overloaded, or inside a
  // namespace. Only GCC can list the declarations, so they are asked for only after a failure.
  if (has_object && !library->data) {
    build_library(folder, input, PASS_DECLARATIONS, library);
    if (library->data) {
      free(log->data);
      *log = read_from(folder, "log");
    }
  }
  if (log->data && (strstr(log->data, "cub/") || strstr(log->data, "cooperative_groups"))) {
    print_to(folder, "log", "ae",
             "CUB and cooperative groups need a GPU: the emulator lacks them.\n");
    free(log->data);
    *log = read_from(folder, "log");
  }
  nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
