// NVTX ranges. NVTX has no library: a profiler names its own in the environment, and that library
// fills in a table of functions.

#include <stdatomic.h>
#include <stdlib.h>

#include "napi/binding.h"
#include "os/os.h"

#define NVTX_VERSION 3
// These exceed the number of NVTX's modules, and of the functions in each.
#define MODULE_LIMIT 8
#define SLOT_LIMIT 32

enum { CORE_MODULE = 1 };
enum { CALLBACKS_TABLE = 1, VERSION_TABLE = 3 };
enum { RANGE_START = 5, RANGE_END = 7, RANGE_PUSH = 9, RANGE_POP = 11 };

typedef void (*function_t)(void);

static function_t functions[MODULE_LIMIT][SLOT_LIMIT];
static function_t *slots[MODULE_LIMIT][SLOT_LIMIT];

static int get_slots(unsigned module, function_t ***table, unsigned *count) {
  if (module == 0 || module >= MODULE_LIMIT) return 0;
  for (int i = 0; i < SLOT_LIMIT; i++) slots[module][i] = &functions[module][i];
  if (table) *table = slots[module];
  if (count) *count = SLOT_LIMIT - 1;
  return 1;
}

static void note_profiler_version(uint32_t version) {}

static const void *get_table(uint32_t id) {
  static const struct {
    size_t bytes;
    int (*get_slots)(unsigned, function_t ***, unsigned *);
  } callbacks = {sizeof callbacks, get_slots};
  static const struct {
    size_t bytes;
    uint32_t version;
    uint32_t reserved;
    void (*note_profiler_version)(uint32_t);
  } version = {sizeof version, NVTX_VERSION, 0, note_profiler_version};
  if (id == CALLBACKS_TABLE) return &callbacks;
  return id == VERSION_TABLE ? &version : NULL;
}

static bool inject(const char *path) {
  void *library = os_open_library(path);
  int (*initialize)(const void *(*)(uint32_t));
  *(void **)&initialize = library ? os_symbol(library, "InitializeInjectionNvtx2") : NULL;
  function_t *core = functions[CORE_MODULE];
  return initialize && initialize(get_table) && core[RANGE_PUSH] && core[RANGE_POP];
}

static atomic_bool is_attached;

// profilerAttach(path): whether it listens. Only the first call in a process counts.
static napi_value attach(call_t *call) {
  static os_mutex_t mutex = OS_MUTEX_INIT;
  static bool was_tried;
  char *path = arg_text(call, 0);
  os_lock(&mutex);
  if (path && !was_tried) is_attached = inject(path);
  was_tried = true;
  os_unlock(&mutex);
  free(path);
  return make_bool(call, is_attached);
}

static function_t core_function(int slot) {
  return is_attached ? functions[CORE_MODULE][slot] : NULL;
}

static napi_value push(call_t *call) {
  char *name = arg_text(call, 0);
  function_t function = core_function(RANGE_PUSH);
  if (name && function) ((int (*)(const char *))function)(name);
  free(name);
  return NULL;
}

static napi_value pop(call_t *call) {
  function_t function = core_function(RANGE_POP);
  if (function) ((int (*)(void))function)();
  return NULL;
}

// rangeStart(name): an id, as a bigint. Such a range may overlap others.
static napi_value start(call_t *call) {
  char *name = arg_text(call, 0);
  function_t function = core_function(RANGE_START);
  uint64_t id = name && function ? ((uint64_t(*)(const char *))function)(name) : 0;
  free(name);
  napi_value result = NULL;
  NAPI(call, napi_create_bigint_uint64, id, &result);
  return result;
}

static napi_value end(call_t *call) {
  uint64_t id;
  bool is_exact;
  function_t function = core_function(RANGE_END);
  if (function && NAPI(call, napi_get_value_bigint_uint64, call->args[0], &id, &is_exact)) {
    ((void (*)(uint64_t))function)(id);
  }
  return NULL;
}

const binding_t profiler_bindings[] = {
    {"profilerAttach", attach}, {"rangePush", push}, {"rangePop", pop},
    {"rangeStart", start},      {"rangeEnd", end},   {0},
};
