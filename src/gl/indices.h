// Keeps a draw's indices inside its vertices.
#pragma once

#include <stdint.h>

#include "gl/context.h"

typedef struct {
  GLuint buffer;
  GLenum type;
  // Of the primitives: points, lines or triangles.
  GLenum mode;
  int count;
} indices_t;

// Binds, as the element array, a 32-bit copy of the indices that leaves out each primitive with a
// corner at or past `vertex_count`. It changes the program in use.
bool gl_bind_checked_indices(call_t *call, gl_context_t *context, indices_t indices,
                             size_t vertex_count);
