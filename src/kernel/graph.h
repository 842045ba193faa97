// Work that is captured once and replayed. A graph holds all that its work touches.
#pragma once

#include "memory/usage.h"

typedef struct graph graph_t;

void graph_hold(graph_t *graph, usage_t *usage);
