// Headless EGL contexts of our own. Each stays on the JavaScript thread that made it.
#pragma once

#include "api/opengl.h"
#include "napi/object.h"

// The `code` of the errors that report trouble with OpenGL.
#define GL_ERROR_CODE "ERR_CUDAJS_GL"

// What indices.c makes at a context's first draw with indices. It goes with the context.
typedef struct {
  GLuint program;
  GLuint buffer;
  intptr_t capacity;
  void (*bind_range)(GLenum target, GLuint index, GLuint buffer, intptr_t offset, intptr_t bytes);
  void (*dispatch)(GLuint x, GLuint y, GLuint z);
  void (*barrier)(unsigned bits);
} index_checker_t;

typedef struct {
  object_t object;
  gl_binding_t binding;
  // What was current before glEnter.
  gl_binding_t outer;
  index_checker_t index_checker;
} gl_context_t;

extern const object_class_t gl_context_class;

// The context of ours with this handle, if there is one.
gl_context_t *gl_context_find(const void *handle);
bool gl_context_bind(call_t *call, const gl_context_t *context);
// A bit for each device, by ordinal, that runs the current GL context.
uint64_t gl_devices(void);
// Fails the call if CUDA is already bound to the other of GLX and EGL.
bool gl_check_window_system(call_t *call, bool is_glx);
