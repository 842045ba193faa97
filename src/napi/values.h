// Conversions between JavaScript values and C values.
#pragma once

#include "napi/call.h"

typedef struct {
  uint8_t *data;
  size_t length;
} bytes_t;

// Reading arguments. A bad one fails the call and reads as zero, so check once after the last.
bool arg_is_given(call_t *call, int index);
bool arg_bool(call_t *call, int index);
double arg_number(call_t *call, int index);
int arg_int(call_t *call, int index);
uint32_t arg_uint(call_t *call, int index);
size_t arg_size(call_t *call, int index);
void *arg_address(call_t *call, int index);
void arg_string(call_t *call, int index, char *text, size_t capacity);
// The caller frees the result.
char *arg_text(call_t *call, int index);
// An array of strings, with a null after the last. The caller passes the result to texts_free.
char **arg_texts(call_t *call, int index, int *count);
void texts_free(char **texts);
// A typed array's bytes. They stay put only until JavaScript next runs.
bytes_t arg_bytes(call_t *call, int index);

napi_value make_bool(call_t *call, bool value);
napi_value make_number(call_t *call, double value);
napi_value make_address(call_t *call, const void *address);
napi_value make_string(call_t *call, const char *text);
napi_value make_bytes(call_t *call, const void *data, size_t length);
napi_value make_array(call_t *call);
void array_set(call_t *call, napi_value array, uint32_t index, napi_value value);
napi_value make_object(call_t *call);
void set_property(call_t *call, napi_value object, const char *name, napi_value value);
void set_number(call_t *call, napi_value object, const char *name, double value);
