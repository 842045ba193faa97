#include "api/opengl.h"

#include <stdatomic.h>

#include "api/library.h"
#include "os/os.h"

opengl_t gl;

static os_mutex_t loading = OS_MUTEX_INIT;
static atomic_bool has_egl;
static atomic_bool has_glx;

#define X(result, name, parameters) {#name, offsetof(opengl_t, name)},
static const symbol_t egl_symbols[] = {EGL_FUNCTIONS(X){0}};
static const symbol_t egl_extension_symbols[] = {EGL_EXTENSION_FUNCTIONS(X){0}};
static const symbol_t glx_symbols[] = {GLX_FUNCTIONS(X){0}};
static const symbol_t gl_symbols[] = {GL_FUNCTIONS(X){0}};
#undef X

static void *find_through_egl(void *library, const char *name) {
  return gl.eglGetProcAddress(name);
}

static void *find_through_glx(void *library, const char *name) {
  return gl.glXGetProcAddressARB(name);
}

// Under libglvnd, which NVIDIA's driver and Mesa both use, one pointer serves every context. So the
// functions are looked up once, through whichever window system comes first.
static void load_gl_functions(symbol_finder_t find) {
  if (!gl.glGetError) library_load_symbols(&gl, gl_symbols, find, NULL);
}

static bool adopt_egl(void *library) {
  if (!library) return false;
  os_lock(&loading);
  if (!has_egl) {
    library_load_symbols(&gl, egl_symbols, os_symbol, library);
    library_load_symbols(&gl, egl_extension_symbols, find_through_egl, library);
    load_gl_functions(find_through_egl);
    has_egl = true;
  }
  os_unlock(&loading);
  return true;
}

static bool adopt_glx(void *library) {
  if (!library) return false;
  os_lock(&loading);
  if (!has_glx) {
    library_load_symbols(&gl, glx_symbols, os_symbol, library);
    load_gl_functions(find_through_glx);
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
