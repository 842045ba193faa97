// Gives back to the driver everything that is no longer needed, as when memory has run out.
#pragma once

#include "napi/call.h"

// If the call failed for lack of something that reclaiming may supply, this clears the failure,
// reclaims, and returns true. The caller should try again for as long as it does. The first time it
// gives back only what was disposed, which is all that a program that disposes needs. The second
// time it also collects garbage.
bool reclaim_after_failure(call_t *call);
