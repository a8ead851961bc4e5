// Handing a room's outputs to its listener. The loop's thread.
#pragma once

#include "world/core/refusals.h"
#include "world/core/work.h"

static inline void emit(room *self, const room_output *output) {
    charge(self, WORK_TO_EMIT + (uint64_t)WORK_TO_VISIT * output->player_count);
    self->listener(self->context, output);
}

// A move or a map is emitted even to nobody, for a replay.
void emit_to(room *self, const audience *listeners, room_output output);
// `listener` may be NULL or away; the output then has no audience.
void emit_to_player(room *self, const player *listener, room_output output);

void audience_add(audience *self, const player *listener);
void audience_free(audience *self);

static inline void audience_clear(audience *self) {
    self->ids.count = self->handles.count = 0;
}

// Every request is answered once, by these or by a move's own answer.
static inline void count_answer(room *self) {
    ASSERT(self->unanswered > 0);
    self->unanswered--;
}

void reply_to(room *self, const room_input *request, room_reply reply);
void reply_plainly(room *self, const room_input *request, refusal outcome);
// The agent that a request names; NULL, after refusing the request, if there is none.
agent *agent_or_refuse(room *self, const room_input *request, uint32_t id);
