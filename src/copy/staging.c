#include "copy/staging.h"

#include <stdlib.h>

#include "api/driver_lock.h"

// Caps staging at 64 MiB of pinned memory for a device.
#define LANE_LIMIT 16
#define KEPT_LANE_LIMIT 14

static os_cond_t lane_returned = OS_COND_INIT;

static lane_t *lane_create(call_t *call, context_t *context) {
  lane_t *lane = call_allocate(call, sizeof *lane);
  if (!lane) return NULL;

  void *data;
  lane->stream = stream_create(call, context, 0, NULL);
  if (!lane->stream) goto no_stream;
  if (!CU(call, cuEventCreate, &lane->slots[0].done, CU_EVENT_DISABLE_TIMING)) goto no_first_event;
  if (!CU(call, cuEventCreate, &lane->slots[1].done, CU_EVENT_DISABLE_TIMING)) goto no_second_event;
  if (!CU(call, cuMemHostAlloc, &data, 2 * SLOT_BYTES, CU_MEMHOSTALLOC_PORTABLE)) goto no_slots;
  lane->slots[0].data = data;
  lane->slots[1].data = lane->slots[0].data + SLOT_BYTES;
  context->stats[STAT_STAGING] += 2 * SLOT_BYTES;
  return lane;

no_slots:
  driver.cuEventDestroy(lane->slots[1].done);
no_second_event:
  driver.cuEventDestroy(lane->slots[0].done);
no_first_event:
  object_release(lane->stream);
no_stream:
  free(lane);
  return NULL;
}

static bool has_room(const context_t *context, lane_need_t need) {
  if (need == LANE_KEPT && context->lanes_kept_across_calls >= KEPT_LANE_LIMIT) return false;
  return !list_is_empty(&context->spare_lanes) || context->lane_count < LANE_LIMIT;
}

lane_t *lane_borrow(call_t *call, context_t *context, lane_need_t need, bool *is_new) {
  core_lock();
  while (need == LANE_REQUIRED && !has_room(context, need)) os_wait(&lane_returned, &core_mutex);
  if (!has_room(context, need)) {
    core_unlock();
    return NULL;
  }

  bool kept = need == LANE_KEPT;
  context->lanes_kept_across_calls += kept;
  *is_new = list_is_empty(&context->spare_lanes);
  lane_t *lane;
  if (*is_new) {
    context->lane_count++;
    core_unlock();
    lane = lane_create(call, context);
    core_lock();
  } else {
    lane = CONTAINER_OF(list_take_first(&context->spare_lanes), lane_t, link);
  }

  if (lane) {
    lane->is_kept_across_calls = kept;
  } else {
    context->lane_count--;
    context->lanes_kept_across_calls -= kept;
    os_wake_all(&lane_returned);
  }
  core_unlock();
  return lane;
}

static void lane_free(lane_t *lane) {
  object_release(lane->stream);
  free(lane);
}

void lane_return(lane_t *lane) {
  context_t *context = lane->stream->object.context;
  if (!context->alive) {
    lane_free(lane);
    return;
  }
  lane->slots[0].bytes = lane->slots[1].bytes = 0;
  core_lock();
  context->lanes_kept_across_calls -= lane->is_kept_across_calls;
  list_prepend(&context->spare_lanes, &lane->link);
  os_wake_all(&lane_returned);
  core_unlock();
}

void lanes_abandon(context_t *context) {
  LIST_FOR_EACH (item, &context->spare_lanes) lane_free(CONTAINER_OF(item, lane_t, link));
  list_init(&context->spare_lanes);
}
