// The GL steps that the Renderer draws with. Each takes the Renderer's own context, which has
// to be current, and none hands GL a host pointer whose size it has not checked.

#include <stdlib.h>

#include "device/resource.h"
#include "gl/context.h"
#include "gl/indices.h"
#include "gl_abi.h"
#include "napi/binding.h"

#define LOG_BYTES 8192
#define NAME_BYTES 256

static gl_context_t *arg_current_context(call_t *call) {
  gl_context_t *context = resource_get(call, call->args[0], &gl_context_class);
  if (context && opengl_current().context != context->binding.context) {
    fail_with_code(call, GL_ERROR_CODE, "The Renderer's GL context is not current");
  }
  return call->failed ? NULL : context;
}

static napi_value finish(call_t *call, const char *work, napi_value result) {
  GLenum error = gl.glGetError();
  if (error) fail_with_code(call, GL_ERROR_CODE, "OpenGL could not %s (error 0x%x)", work, error);
  return result;
}

static void attach_storage(GLuint framebuffer, GLenum attachment, GLenum format, int width,
                           int height) {
  GLuint storage;
  gl.glCreateRenderbuffers(1, &storage);
  gl.glNamedRenderbufferStorage(storage, format, width, height);
  gl.glNamedFramebufferRenderbuffer(framebuffer, attachment, GL_RENDERBUFFER, storage);
}

// glCreateFrame(context, width, height): { scene, output }. The scene is drawn in floats, so that
// faint points add up, and the output holds it as bytes.
static napi_value create_frame(call_t *call) {
  int width = arg_int(call, 1);
  int height = arg_int(call, 2);
  if (!arg_current_context(call)) return NULL;

  GLuint framebuffers[2];
  GLuint vertex_array;
  gl.glCreateFramebuffers(2, framebuffers);
  attach_storage(framebuffers[0], GL_COLOR_ATTACHMENT0, GL_RGBA32F, width, height);
  attach_storage(framebuffers[0], GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, width, height);
  attach_storage(framebuffers[1], GL_COLOR_ATTACHMENT0, GL_RGBA8, width, height);
  gl.glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffers[0]);
  gl.glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffers[1]);
  gl.glViewport(0, 0, width, height);
  gl.glCreateVertexArrays(1, &vertex_array);
  gl.glBindVertexArray(vertex_array);
  gl.glEnable(GL_PROGRAM_POINT_SIZE);
  gl.glDepthFunc(GL_LEQUAL);
  gl.glPixelStorei(GL_UNPACK_ALIGNMENT, 1);

  napi_value result = make_object(call);
  set_number(call, result, "scene", framebuffers[0]);
  set_number(call, result, "output", framebuffers[1]);
  return finish(call, "make a frame of that size", result);
}

// Binds the buffer that an image's pixels go to or come from, if it is large enough. Were the
// binding to fail unnoticed, GL would take the offset that it is given next for a host address.
static bool bind_pixel_buffer(call_t *call, GLenum target, GLuint buffer, int width, int height,
                              int pixel_bytes) {
  int64_t size = 0;
  gl.glBindBuffer(target, buffer);
  gl.glGetBufferParameteri64v(target, GL_BUFFER_SIZE, &size);
  if (width > 0 && height > 0 && pixel_bytes > 0 && (int64_t)width * height <= size / pixel_bytes)
    return true;

  gl.glBindBuffer(target, 0);
  // An unknown buffer leaves an error behind, which the next step must not be blamed for.
  gl.glGetError();
  return fail(
      call, FAILURE_RANGE,
      "An image of %d by %d pixels, of %d bytes each, does not fit a GL buffer of %lld bytes",
      width, height, pixel_bytes, (long long)size);
}

// glReadFrame(context, scene, output, width, height, buffer): RGBA bytes, the top row first.
static napi_value read_frame(call_t *call) {
  GLuint scene = arg_uint(call, 1);
  GLuint output = arg_uint(call, 2);
  int width = arg_int(call, 3);
  int height = arg_int(call, 4);
  GLuint buffer = arg_uint(call, 5);
  if (!arg_current_context(call) || !buffer) return NULL;

  if (!bind_pixel_buffer(call, GL_PIXEL_PACK_BUFFER, buffer, width, height, 4)) return NULL;
  gl.glBlitNamedFramebuffer(scene, output, 0, 0, width, height, 0, height, width, 0,
                            GL_COLOR_BUFFER_BIT, GL_NEAREST);
  gl.glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
  gl.glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  return finish(call, "read the frame", NULL);
}

static const float *arg_vector(call_t *call, int index) {
  bytes_t bytes = arg_bytes(call, index);
  if (bytes.length != 4 * sizeof(float)) fail(call, FAILURE_RANGE, "Expected four floats");
  return (const float *)bytes.data;
}

static napi_value clear(call_t *call) {
  const float *color = arg_vector(call, 1);
  if (!arg_current_context(call)) return NULL;
  gl.glClearColor(color[0], color[1], color[2], color[3]);
  gl.glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  return finish(call, "clear the frame", NULL);
}

static napi_value create_buffer(call_t *call) {
  size_t bytes = arg_size(call, 1);
  if (!arg_current_context(call)) return NULL;
  GLuint buffer;
  gl.glCreateBuffers(1, &buffer);
  gl.glNamedBufferData(buffer, (intptr_t)bytes, NULL, GL_DYNAMIC_COPY);
  finish(call, "allocate a buffer", NULL);
  if (call->failed) gl.glDeleteBuffers(1, &buffer);
  return make_number(call, buffer);
}

static napi_value delete_buffer(call_t *call) {
  GLuint buffer = arg_uint(call, 1);
  if (arg_current_context(call)) gl.glDeleteBuffers(1, &buffer);
  return NULL;
}

// Returns 0 for a type that an image cannot have.
static int channel_bytes(GLenum type) {
  switch (type) {
    case GL_UNSIGNED_BYTE: return 1;
    case GL_UNSIGNED_SHORT:
    case GL_HALF_FLOAT: return 2;
    case GL_FLOAT: return 4;
    default: return 0;
  }
}

// glLoadTexture(context, previous, buffer, width, height, channels, type): a texture on unit 0,
// filled from a buffer. It replaces `previous`.
static napi_value load_texture(call_t *call) {
  GLuint texture = arg_uint(call, 1);
  GLuint buffer = arg_uint(call, 2);
  int width = arg_int(call, 3);
  int height = arg_int(call, 4);
  int channels = arg_int(call, 5);
  GLenum type = arg_uint(call, 6);
  if (!arg_current_context(call) || !buffer) return NULL;

  if (channels < 1 || channels > 4) {
    fail(call, FAILURE_RANGE, "An image has 1 to 4 channels, not %d", channels);
    return NULL;
  }
  if (!bind_pixel_buffer(call, GL_PIXEL_UNPACK_BUFFER, buffer, width, height,
                         channels * channel_bytes(type)))
    return NULL;

  gl.glDeleteTextures(1, &texture);
  gl.glCreateTextures(GL_TEXTURE_2D, 1, &texture);
  gl.glTextureStorage2D(texture, 1, type == GL_UNSIGNED_BYTE ? GL_RGBA8 : GL_RGBA32F, width,
                        height);
  gl.glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  gl.glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  if (channels == 1) {
    gl.glTextureParameteri(texture, GL_TEXTURE_SWIZZLE_G, GL_RED);
    gl.glTextureParameteri(texture, GL_TEXTURE_SWIZZLE_B, GL_RED);
  }
  GLenum formats[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  gl.glTextureSubImage2D(texture, 0, 0, 0, width, height, formats[channels - 1], type, NULL);
  gl.glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  gl.glBindTextureUnit(0, texture);
  finish(call, "load an image of that size", NULL);
  if (call->failed) gl.glDeleteTextures(1, &texture);
  return make_number(call, texture);
}

static void attach_shader(call_t *call, GLuint program, GLenum stage, int index) {
  char *source = arg_text(call, index);
  if (!source) return;
  GLuint shader = gl.glCreateShader(stage);
  gl.glShaderSource(shader, 1, (const char *const *)&source, NULL);
  free(source);
  gl.glCompileShader(shader);

  int compiled = 0;
  gl.glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled) {
    gl.glAttachShader(program, shader);
  } else {
    char log[LOG_BYTES] = "";
    gl.glGetShaderInfoLog(shader, sizeof log, NULL, log);
    fail_with_code(call, GL_ERROR_CODE, "The %s shader did not compile:\n%s",
                   stage == GL_VERTEX_SHADER ? "vertex" : "fragment", log);
  }
  gl.glDeleteShader(shader);
}

static napi_value list_inputs(call_t *call, GLuint program, GLenum which) {
  bool uniforms = which == GL_ACTIVE_UNIFORMS;
  napi_value inputs = make_object(call);
  int count = 0;
  gl.glGetProgramiv(program, which, &count);
  for (int i = 0; i < count; i++) {
    char name[NAME_BYTES] = "";
    int length;
    GLenum type;
    (uniforms ? gl.glGetActiveUniform : gl.glGetActiveAttrib)(program, i, sizeof name, NULL,
                                                              &length, &type, name);
    int location = (uniforms ? gl.glGetUniformLocation : gl.glGetAttribLocation)(program, name);
    if (location < 0) continue;
    napi_value input = make_object(call);
    set_number(call, input, "location", location);
    set_number(call, input, "type", type);
    set_number(call, input, "length", length);
    set_property(call, inputs, name, input);
  }
  return inputs;
}

// glCreateProgram(context, vertex, fragment): { name, attributes, uniforms }
static napi_value create_program(call_t *call) {
  if (!arg_current_context(call)) return NULL;
  GLuint program = gl.glCreateProgram();
  attach_shader(call, program, GL_VERTEX_SHADER, 1);
  attach_shader(call, program, GL_FRAGMENT_SHADER, 2);
  int linked = 0;
  if (!call->failed) gl.glLinkProgram(program);
  gl.glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (!linked) {
    char log[LOG_BYTES] = "";
    gl.glGetProgramInfoLog(program, sizeof log, NULL, log);
    fail_with_code(call, GL_ERROR_CODE, "The shaders did not link:\n%s", log);
    gl.glDeleteProgram(program);
    return NULL;
  }
  napi_value result = make_object(call);
  set_number(call, result, "name", program);
  set_property(call, result, "attributes", list_inputs(call, program, GL_ACTIVE_ATTRIBUTES));
  set_property(call, result, "uniforms", list_inputs(call, program, GL_ACTIVE_UNIFORMS));
  return result;
}

static napi_value delete_program(call_t *call) {
  GLuint program = arg_uint(call, 1);
  if (arg_current_context(call)) gl.glDeleteProgram(program);
  return NULL;
}

// glSetUniform(context, program, location, components, values). 0 components means integers.
static napi_value set_uniform(call_t *call) {
  GLuint program = arg_uint(call, 1);
  int location = arg_int(call, 2);
  uint32_t components = arg_uint(call, 3);
  bytes_t bytes = arg_bytes(call, 4);
  if (!arg_current_context(call)) return NULL;

  int count = (int)(bytes.length / sizeof(float) / MAX(components, 1));
  const float *values = (const float *)bytes.data;
  gl.glUseProgram(program);
  switch (components) {
    case 0: gl.glUniform1iv(location, count, (const int *)bytes.data); break;
    case 1: gl.glUniform1fv(location, count, values); break;
    case 2: gl.glUniform2fv(location, count, values); break;
    case 3: gl.glUniform3fv(location, count, values); break;
    case 4: gl.glUniform4fv(location, count, values); break;
    case 9: gl.glUniformMatrix3fv(location, count, false, values); break;
    case 16: gl.glUniformMatrix4fv(location, count, false, values); break;
    default: fail(call, FAILURE_RANGE, "No uniform has %u components", components);
  }
  return finish(call, "set a uniform", NULL);
}

// glSetAttribute(context, location, buffer, components, type, stride, offset)
static napi_value set_attribute(call_t *call) {
  GLuint location = arg_uint(call, 1);
  GLuint buffer = arg_uint(call, 2);
  int components = arg_int(call, 3);
  GLenum type = arg_uint(call, 4);
  int stride = arg_int(call, 5);
  size_t offset = arg_size(call, 6);
  if (!arg_current_context(call) || !buffer) return NULL;

  gl.glBindBuffer(GL_ARRAY_BUFFER, buffer);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes the offset in a pointer's place
  gl.glVertexAttribPointer(location, components, type, true, stride, (const void *)offset);
  gl.glEnableVertexAttribArray(location);
  return finish(call, "set an attribute", NULL);
}

// glSetConstantAttribute(context, location, vector)
static napi_value set_constant_attribute(call_t *call) {
  GLuint location = arg_uint(call, 1);
  const float *vector = arg_vector(call, 2);
  if (!arg_current_context(call)) return NULL;
  gl.glDisableVertexAttribArray(location);
  gl.glVertexAttrib4fv(location, vector);
  return finish(call, "set an attribute", NULL);
}

// glDraw(context, program, mode, count, indexBuffer, indexType, blend, depthTest, vertexCount)
static napi_value draw(call_t *call) {
  GLuint program = arg_uint(call, 1);
  GLenum mode = arg_uint(call, 2);
  int count = arg_int(call, 3);
  GLuint indices = arg_uint(call, 4);
  GLenum index_type = arg_uint(call, 5);
  blend_t blend = (blend_t)arg_uint(call, 6);
  bool depth_test = arg_bool(call, 7);
  size_t vertex_count = indices ? arg_size(call, 8) : 0;
  gl_context_t *context = arg_current_context(call);
  if (!context) return NULL;

  indices_t given = {.buffer = indices, .type = index_type, .mode = mode, .count = count};
  if (indices && !gl_bind_checked_indices(call, context, given, vertex_count)) return NULL;
  gl.glUseProgram(program);
  (depth_test ? gl.glEnable : gl.glDisable)(GL_DEPTH_TEST);
  (blend != BLEND_NONE ? gl.glEnable : gl.glDisable)(GL_BLEND);
  gl.glBlendFuncSeparate(GL_SRC_ALPHA, blend == BLEND_ADD ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA, GL_ONE,
                         GL_ONE_MINUS_SRC_ALPHA);
  if (indices) {
    gl.glDrawElements(mode, count, GL_UNSIGNED_INT, NULL);
  } else {
    gl.glDrawArrays(mode, 0, count);
  }
  return finish(call, "draw", NULL);
}

const binding_t gl_draw_bindings[] = {
    {"glCreateFrame", create_frame},
    {"glReadFrame", read_frame},
    {"glClear", clear},
    {"glCreateBuffer", create_buffer},
    {"glDeleteBuffer", delete_buffer},
    {"glLoadTexture", load_texture},
    {"glCreateProgram", create_program},
    {"glDeleteProgram", delete_program},
    {"glSetUniform", set_uniform},
    {"glSetAttribute", set_attribute},
    {"glSetConstantAttribute", set_constant_attribute},
    {"glDraw", draw},
    {0},
};
