// A quiet room beside the busy one, whose player moves every millisecond from a thread of its own.
// A move's wait is the CPU time that the daemon's loop uses between the request and its answer.
// Main thread only.
#pragma once

#include "support/navgated.h"

typedef struct neighbour neighbour;

typedef struct neighbour_report {
    double worst_wait_ms;
    double loop_cpu_ms, elapsed_ms;
} neighbour_report;

neighbour *neighbour_start(const navgated *daemon);
// Since the start, or the last call.
neighbour_report neighbour_take_report(neighbour *self);
void neighbour_stop(neighbour *self);
