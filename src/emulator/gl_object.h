// Moves the bytes of a real GL buffer or image, in the context that is current, and leaves that
// context's state as it found it.
#pragma once

#include "api/opengl.h"

typedef struct {
  GLuint name;
  // 0 for a buffer.
  GLenum target;
  size_t bytes;
  // For an image.
  CUDA_ARRAY3D_DESCRIPTOR shape;
  GLenum internal_format;
  GLenum format;
  GLenum type;
} gl_object_t;

// Fills in the rest from `name` and `target`.
CUresult gl_object_describe(gl_object_t *object);
bool gl_object_transfer(const gl_object_t *object, uint8_t *data, bool into_gl);
