// A room pays for all that it does in counted work, so that its host can share the loop out. What
// may be long is a task, which runs a step at a time. Tasks run in the order started, and until the
// last has ended the room's clock stands still and it takes no input. So how the steps are spread
// over time changes nothing that the room says. The loop's thread.
#pragma once

#include "world/core/room_state.h"

// Prices, in units of about a tenth of a microsecond.
enum {
    WORK_TO_VISIT = 1, // An agent, or one receiver of a message.
    WORK_TO_EMIT = 3,
    WORK_TO_WAKE = 5,
    WORK_TO_TAKE_INPUT = 10,
    WORK_TO_START_MOVE = 15,
    WORK_TO_TRACE = 10, // One straight stretch.
    WORK_TO_SEARCH_A_STEP = 2,
    WORK_TO_FIND_NEAREST = 100,
    SCANNED_PER_UNIT = 16, // Items of a plain array.
    BYTES_PER_UNIT = 256,  // Copied for a receiver.
};

static inline void charge(room *self, uint64_t units) {
    self->work += units;
}

// nav_route on the loop, paid for.
nav_outcome charged_route(room *self, const nav_view *view, const nav_request *request,
                          nav_path *path);

// When periodic work should next be done. A room that runs late skips what is already out of date.
static inline uint64_t next_period(const room *self, uint64_t due) {
    return LARGER(due, self->wall_clock);
}

// Both give the task's state: zeros, which the room frees at its end.

// `step` is called until it returns true.
void *task_start(room *self, bool (*step)(room *self, void *state), size_t state_size);
// `visit` is called for each agent, and then `finish`, which may be NULL.
void *sweep_start(room *self, void (*visit)(room *self, agent *subject, void *state),
                  void (*finish)(room *self, void *state), size_t state_size);

// Takes one step, unless there is no task.
bool tasks_step(room *self);
