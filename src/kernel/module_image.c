#include "kernel/module_image.h"

#include <string.h>

#include "napi/binding.h"

#define ELF_MAGIC 0x464c457f
#define ELF_HEADER_BYTES 64
#define SECTION_HEADER_BYTES 64
#define PROGRAM_HEADER_BYTES 56
#define FATBIN_MAGIC 0xba55ed50
#define FATBIN_HEADER_BYTES 16

// Offsets and sizes come from the image, so they can be anything. They are added up as doubles,
// which cannot wrap around, and are exact for every sum that is small enough to pass.
static bool need(call_t *call, bytes_t image, double end) {
  return end <= (double)image.length ||
         fail(call, FAILURE_RANGE, "The image is truncated: it needs %.0f bytes, but has %zu", end,
              image.length);
}

// Reads a little-endian integer of `width` bytes, which the caller has found to be in the image.
static double field(bytes_t image, double offset, int width) {
  uint64_t value = 0;
  while (width-- > 0) value = value << 8 | image.data[(size_t)offset + width];
  return (double)value;
}

// For these types of section, the size is that of memory on the GPU and not of bytes in the file.
static bool has_no_bytes(uint32_t type) {
  return type == 8 || type == 0x70000007 || type == 0x70000009 || type == 0x7000000a ||
         type == 0x70000015;
}

static bool check_elf(call_t *call, bytes_t image) {
  if (!need(call, image, ELF_HEADER_BYTES)) return false;
  double segments_at = field(image, 32, 8);
  double sections_at = field(image, 40, 8);
  double segment_count = field(image, 56, 2);
  double section_count = field(image, 60, 2);
  if (!need(call, image, segments_at + segment_count * PROGRAM_HEADER_BYTES) ||
      !need(call, image, sections_at + SECTION_HEADER_BYTES)) {
    return false;
  }
  // A count that is too large for the header is kept in the first section's size.
  if (section_count == 0) section_count = field(image, sections_at + 32, 8);
  if (!need(call, image, sections_at + section_count * SECTION_HEADER_BYTES)) return false;

  for (size_t i = 1; i < (size_t)section_count; i++) {
    double header = sections_at + (double)i * SECTION_HEADER_BYTES;
    if (has_no_bytes((uint32_t)field(image, header + 4, 4))) continue;
    double start = field(image, header + 24, 8);
    if (!need(call, image, start + field(image, header + 32, 8))) return false;
  }
  for (size_t i = 0; i < (size_t)segment_count; i++) {
    double header = segments_at + (double)i * PROGRAM_HEADER_BYTES;
    double start = field(image, header + 8, 8);
    if (!need(call, image, start + field(image, header + 32, 8))) return false;
  }
  return true;
}

// A fatbin is a header and a run of entries. Each gives the size of its header and of its contents.
static bool check_fatbin(call_t *call, bytes_t image) {
  if (!need(call, image, FATBIN_HEADER_BYTES)) return false;
  double entry = field(image, 6, 2);
  double end = entry + field(image, 8, 8);
  if (!need(call, image, end)) return false;
  while (entry < end) {
    if (!need(call, image, entry + FATBIN_HEADER_BYTES)) return false;
    double header_bytes = field(image, entry + 4, 4);
    entry += MAX(header_bytes, FATBIN_HEADER_BYTES) + field(image, entry + 8, 8);
    if (!need(call, image, entry)) return false;
  }
  return true;
}

static uint32_t magic_of(bytes_t image) {
  return image.length >= 4 ? (uint32_t)field(image, 0, 4) : 0;
}

bool module_image_check(call_t *call, bytes_t image) {
  if (image.length == 0) return fail(call, FAILURE_RANGE, "The image is empty");
  if (magic_of(image) == ELF_MAGIC) return check_elf(call, image);
  if (magic_of(image) == FATBIN_MAGIC) return check_fatbin(call, image);

  // The driver reads text up to its zero byte. Requiring PTX's first directive keeps out the binary
  // formats that the driver knows and that are not checked here.
  bool is_ptx = memchr(image.data, 0, image.length) && strstr((const char *)image.data, ".version");
  return is_ptx || fail(call, FAILURE_TYPE,
                        "image must be the bytes of a built module, PTX, a cubin or a fatbin");
}

// moduleCheckImage(image): throws what moduleLoad would for a malformed image. It needs no driver.
static napi_value check(call_t *call) {
  module_image_check(call, arg_bytes(call, 0));
  return NULL;
}

const binding_t module_image_bindings[] = {{"moduleCheckImage", check}, {0}};
