#include "world/core/emit.h"

void emit_to(room *self, const audience *listeners, room_output output) {
    output.players = listeners->ids.items;
    output.player_handles = listeners->handles.items;
    output.player_count = listeners->ids.count;
    if (output.player_count || output.kind == OUTPUT_MOVE || output.kind == OUTPUT_ROOM_MAP)
        emit(self, &output);
}

void emit_to_player(room *self, const player *listener, room_output output) {
    if (listener && listener->connected) {
        output.players = &listener->id;
        output.player_handles = &listener->handle;
        output.player_count = 1;
    }
    emit(self, &output);
}

void audience_add(audience *self, const player *listener) {
    array_push(&self->ids, listener->id);
    array_push(&self->handles, listener->handle);
}

void audience_free(audience *self) {
    array_free(&self->ids);
    array_free(&self->handles);
}

#define REPLY_NUMBER(field) REPLY_NUMBER
#define BODY_OF(NAME, name, handler, reply, fields) [INPUT_##NAME] = REPLY_##reply,
static const reply_body reply_bodies[INPUT_KIND_COUNT] = {ROOM_REQUESTS(BODY_OF, NO_FIELD)};

void reply_to(room *self, const room_input *request, room_reply reply) {
    count_answer(self);
    reply.tag = request->tag;
    reply.request = request->kind;
    reply.body = reply.refusal.reason ? REPLY_EMPTY : reply_bodies[request->kind];
    if (!reply.refusal.detail)
        reply.refusal.detail = "";
    emit(self, &(room_output){.kind = OUTPUT_REPLY, .reply = &reply});
}

void reply_plainly(room *self, const room_input *request, refusal outcome) {
    reply_to(self, request, (room_reply){.refusal = outcome});
}

agent *agent_or_refuse(room *self, const room_input *request, uint32_t id) {
    agent *found = find_agent(self, id);
    if (!found)
        reply_plainly(self, request,
                      refused_with(self, REASON_NOT_FOUND, "agent %u is not in the room", id));
    return found;
}
