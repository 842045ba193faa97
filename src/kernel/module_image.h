// Checks that a module's image holds all that it claims to. The driver takes an image with no
// length, and reads as far as the image's own tables say, so a truncated one could crash it.
#pragma once

#include "napi/values.h"

// Fails the call unless the image is a whole cubin, a whole fatbin, or PTX that ends in a zero
// byte.
bool module_image_check(call_t *call, bytes_t image);
