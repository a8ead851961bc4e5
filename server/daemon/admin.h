// The admin port: /healthz, /readyz and /metrics, read-only. It has a thread of its own, so that it
// can report a loop that is stuck. The maker owns it.
#pragma once

#include "host/metrics.h"
#include "journal/store.h"

#define ADMIN_CONNECTION_LIMIT 16
#define ADMIN_IDLE_SECONDS 5
#define HEARTBEAT_MS 1000
#define LOOP_STUCK_MS 5000

typedef enum daemon_phase {
    PHASE_LOADING,
    PHASE_WAITING, // For the state folder's lock.
    PHASE_SERVING,
    PHASE_DRAINING,
    PHASE_FINISHING, // The requests that it has read, before it saves its rooms.
    PHASE_STOPPING,
} daemon_phase;

// The loop writes it, and the admin's thread reads it.
typedef struct daemon_status {
    _Atomic daemon_phase phase;
    metric heartbeat_ns;     // On stopwatch_ns.
    uint64_t started_at;     // Seconds since 1970. Constant.
    journal_store *journals; // May be NULL. Constant.
    metrics counts;
} daemon_status;

typedef struct admin admin;

// Takes over the listening socket, and borrows the status. NULL on failure.
admin *admin_start(int socket, const daemon_status *status, problem *why);
// Accepts NULL.
void admin_stop(admin *self);

// Prometheus's text format. The caller frees it.
char *metrics_text(const daemon_status *status);
