// Sending work to a worker. A subsystem's job is a struct that begins with a room_job. Between
// job_send and its return, the room touches nothing of it but `cancelled`.
#pragma once

#include <stdatomic.h>

#include "world/core/room_state.h"

typedef struct job_type {
    job_kind kind;
    size_t size;                                      // Of the whole struct.
    void (*run)(room_job *job, nav_scratch *scratch); // Any thread.
    void (*finish)(room *self, room_job *job);        // Also if it was never run.
    void (*release)(room_job *job); // Frees what it points to; or NULL. Any thread.
} job_type;

struct room_job {
    const job_type *type;
    uint64_t id;
    atomic_bool cancelled;
    bool done;
    const map_generation *map;
    // The control request that `finish` answers; INPUT_ADVANCE if it is not the job's to answer.
    input_kind request;
    request_tag tag;
};

// All zeros but for its room_job, which is on the room's present map. `request` may be NULL.
void *job_new(room *self, const job_type *type, const room_input *request);
void job_send(room *self, room_job *job);
// Only for a job whose result can no longer matter. Accepts NULL.
void job_cancel(room_job *job);
// Finishes and frees one that has come back.
void job_take_back(room *self, job_done_input returned);
// Cancels all that are out. With `why`, their requests are refused.
void jobs_abandon(room *self, const refusal *why);

// Enough of the request to reply to it.
static inline room_input job_request(const room_job *job) {
    return (room_input){.kind = job->request, .tag = job->tag};
}
