// Makes the addon's own calls to the C library and to Node-API fail, by rewriting its table of
// imports. Nothing else in the process is touched.

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NO_EXTERNAL_BUFFERS_ALLOWED 22

static atomic_int calls_to_skip = -1;

static int strikes(void) {
  return calls_to_skip >= 0 && calls_to_skip-- == 0;
}

static void *own_calloc(size_t count, size_t bytes) {
  return strikes() ? NULL : calloc(count, bytes);
}

static void *own_realloc(void *old, size_t bytes) {
  return strikes() ? NULL : realloc(old, bytes);
}

static void *own_malloc(size_t bytes) {
  return own_realloc(NULL, bytes);
}

static int own_vasprintf(char **text, const char *format, va_list values) {
  return strikes() ? -1 : vasprintf(text, format, values);
}

static void *own_mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset) {
  return strikes() ? MAP_FAILED : mmap(at, bytes, protection, flags, file, offset);
}

static int own_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*run)(void *), void *data) {
  return strikes() ? EAGAIN : pthread_create(thread, attributes, run, data);
}

static int refuse_external_buffer(void) {
  return NO_EXTERNAL_BUFFERS_ALLOWED;
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF's tables hold addresses as integers
static int replace_import(const char *addon, const char *name, void *replacement) {
  struct link_map *map;
  void *library = dlopen(addon, RTLD_NOW);
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) return 0;
  uintptr_t tables[DT_NUM] = {0};
  for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag < DT_NUM) tables[entry->d_tag] = entry->d_un.d_ptr;
  }
  const ElfW(Rela) *imports = (const ElfW(Rela) *)tables[DT_JMPREL];
  const ElfW(Sym) *symbols = (const ElfW(Sym) *)tables[DT_SYMTAB];
  for (size_t i = 0; symbols && imports && i < tables[DT_PLTRELSZ] / sizeof *imports; i++) {
    const char *own =
        (const char *)(tables[DT_STRTAB] + symbols[ELF64_R_SYM(imports[i].r_info)].st_name);
    if (strcmp(own, name) != 0) continue;
    uintptr_t slot = map->l_addr + imports[i].r_offset;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    if (mprotect((void *)(slot / page * page), page, PROT_READ | PROT_WRITE) != 0) return 0;
    *(void **)slot = replacement;
    return 1;
  }
  return 0;
}
// NOLINTEND(performance-no-int-to-ptr)

// Returns whether the imports that the addon is known to have were all found.
int watch(const char *addon) {
  replace_import(addon, "malloc", own_malloc);
  replace_import(addon, "vasprintf", own_vasprintf);
  return replace_import(addon, "calloc", own_calloc) &
         replace_import(addon, "realloc", own_realloc) &
         (replace_import(addon, "mmap", own_mmap) | replace_import(addon, "mmap64", own_mmap)) &
         replace_import(addon, "pthread_create", own_pthread_create);
}

// Fails one call after `skip` others, or none for -1. Returns whether the last plan had yet to
// strike.
int fail_after(int skip) {
  return atomic_exchange(&calls_to_skip, skip) >= 0;
}

int forbid_external_buffers(const char *addon) {
  return replace_import(addon, "napi_create_external_arraybuffer", refuse_external_buffer);
}
