// The two halves of our part in a reset, between which the caller has CUDA carry it out.
#pragma once

#include "device/context.h"

// Closes the gate for the rest of the call, and lets all queued work finish.
bool device_begin_reset(call_t *call, device_t *device);
void device_note_reset(device_t *device);
