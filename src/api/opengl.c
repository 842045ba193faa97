#include "api/opengl.h"

#include <stdatomic.h>

#include "os/os.h"

opengl_t gl;

static os_mutex_t loading = OS_MUTEX_INIT;
static atomic_bool has_egl;
static atomic_bool has_glx;

// Under libglvnd, which NVIDIA's driver and Mesa both use, one pointer serves every context.
static void find_gl_functions(void *(*find)(const char *)) {
  if (gl.glGetError) return;
#define X(result, name, parameters) *(void **)&gl.name = find(#name);
  GL_FUNCTIONS(X)
#undef X
}

#define FIND_IN_LIBRARY(result, name, parameters) *(void **)&gl.name = os_symbol(library, #name);

static bool adopt_egl(void *library) {
  if (!library) return false;
  os_lock(&loading);
  if (!has_egl) {
    EGL_FUNCTIONS(FIND_IN_LIBRARY)
#define X(result, name, parameters) *(void **)&gl.name = gl.eglGetProcAddress(#name);
    EGL_EXTENSION_FUNCTIONS(X)
#undef X
    find_gl_functions(gl.eglGetProcAddress);
    has_egl = true;
  }
  os_unlock(&loading);
  return true;
}

static bool adopt_glx(void *library) {
  if (!library) return false;
  os_lock(&loading);
  if (!has_glx) {
    GLX_FUNCTIONS(FIND_IN_LIBRARY)
    find_gl_functions(gl.glXGetProcAddressARB);
    has_glx = true;
  }
  os_unlock(&loading);
  return true;
}

bool opengl_open_egl(void) {
  return has_egl || adopt_egl(os_open_library("libEGL.so.1"));
}

gl_binding_t opengl_current(void) {
  if ((has_egl || adopt_egl(os_find_library("libEGL.so.1"))) && gl.eglGetCurrentContext()) {
    return (gl_binding_t){
        .context = gl.eglGetCurrentContext(),
        .display = gl.eglGetCurrentDisplay(),
        .draw.egl = gl.eglGetCurrentSurface(EGL_DRAW),
        .read.egl = gl.eglGetCurrentSurface(EGL_READ),
    };
  }
  if ((has_glx || adopt_glx(os_find_library("libGLX.so.0"))) && gl.glXGetCurrentContext()) {
    return (gl_binding_t){
        .context = gl.glXGetCurrentContext(),
        .display = gl.glXGetCurrentDisplay(),
        .is_glx = true,
        .draw.glx = gl.glXGetCurrentDrawable(),
        .read.glx = gl.glXGetCurrentReadDrawable(),
    };
  }
  return (gl_binding_t){0};
}

static bool make_current(gl_binding_t to) {
  return to.is_glx ? gl.glXMakeContextCurrent(to.display, to.draw.glx, to.read.glx, to.context)
                   : gl.eglMakeCurrent(to.display, to.draw.egl, to.read.egl, to.context);
}

bool opengl_bind(gl_binding_t binding) {
  gl_binding_t current = opengl_current();
  if (current.context == binding.context) return true;

  // Neither window system will replace the other's context.
  if (current.context && (!binding.context || current.is_glx != binding.is_glx)) {
    make_current((gl_binding_t){.display = current.display, .is_glx = current.is_glx});
  }
  return !binding.context || make_current(binding);
}
