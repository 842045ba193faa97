// Gives back to the driver everything that is no longer needed, as when memory has run out.
#pragma once

#include "napi/call.h"

// Collects garbage, empties the caches, and blocks until the driver has it all back.
void reclaim_everything(call_t *call);
// If the call failed for lack of something that reclaiming may supply, this clears the failure,
// reclaims, and returns true. The caller should then try once more.
bool reclaim_after_failure(call_t *call);
