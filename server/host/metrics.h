// What the daemon counts. Only the loop writes, so no update needs a locked instruction; any thread
// may read. All zeros is a new one.
#pragma once

#include <stdatomic.h>
#include <time.h>

#include "config/config.h"

#define PEER_PORT_COUNT PORT_ADMIN // Those before it carry frames.
#define CORRECTION_KIND_COUNT 4

typedef _Atomic uint64_t metric;

// Bucket n holds times up to 4^n microseconds; the last holds the rest.
#define HISTOGRAM_BUCKETS 13

typedef struct histogram {
    metric buckets[HISTOGRAM_BUCKETS];
    metric sum_ns;
} histogram;

typedef struct metrics {
    metric moves[STRATEGY_COUNT];
    metric corrections[CORRECTION_KIND_COUNT]; // By bit.
    metric violations;
    metric refusals[PEER_PORT_COUNT][REASON_COUNT];
    metric disconnects[PEER_PORT_COUNT][REASON_COUNT];
    metric connections[PEER_PORT_COUNT], strangers[PEER_PORT_COUNT];
    metric received_bytes[PEER_PORT_COUNT], sent_bytes[PEER_PORT_COUNT];
    metric unsent_bytes[PEER_PORT_COUNT], holds[PEER_PORT_COUNT];
    histogram client_message_time, control_request_time;
    histogram pass_time, job_wait, job_time;
    metric jobs, rooms, rooms_abandoned, agents, gliding_parts, obstacles, maps;
    metric rooms_late, rooms_fell_behind, stalls, crowd_passes, sight_lines;
    metric zones, crossings, crossings_missed;
    metric checkpoints, rooms_restored, rooms_not_restored;
    metric reloads[2]; // Failed, then done.
    metric last_reload_failed;
} metrics;

static inline uint64_t metric_get(const metric *self) {
    return atomic_load_explicit(self, memory_order_relaxed);
}

static inline void metric_set(metric *self, uint64_t value) {
    atomic_store_explicit(self, value, memory_order_relaxed);
}

static inline void metric_add(metric *self, int64_t change) {
    metric_set(self, metric_get(self) + (uint64_t)change);
}

// Over both ports that players use.
static inline uint64_t metric_of_clients(const metric by_port[PEER_PORT_COUNT]) {
    return metric_get(&by_port[PORT_CLIENTS]) + metric_get(&by_port[PORT_WEBSOCKET]);
}

static inline uint64_t histogram_bound_ns(uint32_t bucket) {
    return (uint64_t)1000 << 2 * bucket;
}

static inline void histogram_add(histogram *self, uint64_t ns) {
    uint32_t bucket = 0;
    while (bucket < HISTOGRAM_BUCKETS - 1 && ns > histogram_bound_ns(bucket))
        bucket++;
    metric_add(&self->buckets[bucket], 1);
    metric_add(&self->sum_ns, (int64_t)ns);
}

// For measuring only: no rule reads it.
static inline uint64_t stopwatch_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
