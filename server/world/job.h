// Work that is too long for the loop: a route, a query or a change of ground. A job holds all that
// it reads, and its result depends on nothing else.
//
// OUTPUT_JOB hands one to the host, which runs it on any thread and gives it back to the same room
// in INPUT_JOB_DONE. Only once that room is freed may the host free the job instead.
#pragma once

#include "nav/route.h"

typedef struct room_job room_job;

typedef enum job_kind {
    JOB_ROUTE,
    JOB_QUERY,
    JOB_PLACEMENT, // Of a part, or of obstacles.
    JOB_DISCARD,   // Frees ground that the room has done with.
} job_kind;

// Counts from 1 in each room, so the same inputs give the same ids.
uint64_t room_job_id(const room_job *job);
job_kind room_job_kind(const room_job *job);
// Returns at once if the room has lost interest meanwhile, which changes no verdict.
void room_job_run(room_job *job, nav_scratch *scratch);
void room_job_free(room_job *job);
