// Questions about who is in the room, and where.
#include "world/core/emit.h"
#include "world/query/queries.h"
#include "world/space/trajectory.h"

static int compare_presence(const void *a, const void *b) {
    return ORDER(((const presence_event *)a)->player_id, ((const presence_event *)b)->player_id);
}

// In rising order of id. The caller frees it.
static presence_event *list_players(const room *self) {
    presence_event *list = NEW(presence_event, self->players_by_id.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->players_by_id.capacity; i++) {
        const player *member = self->players_by_id.slots[i].value;
        if (member)
            list[count++] = (presence_event){member->id, member->connected};
    }
    qsort(list, count, sizeof *list, compare_presence);
    return list;
}

static int compare_agents(const void *a, const void *b) {
    return ORDER(((const agent_state *)a)->agent_id, ((const agent_state *)b)->agent_id);
}

void query_room(room *self, const room_input *input) {
    presence_event *players = list_players(self);
    agent_state *agents = NEW(agent_state, self->agents.count);
    for (uint32_t i = 0; i < self->agents.count; i++)
        agents[i] = agent_describe(self, self->agents.items[i]);
    qsort(agents, self->agents.count, sizeof *agents, compare_agents);
    room_listing listing = {room_current_map(self), players, agents, self->players_by_id.count,
                            self->agents.count};
    reply_to(self, input, (room_reply){.room = listing});
    free(players);
    free(agents);
}

void query_agent(room *self, const room_input *input) {
    const agent *mover = agent_or_refuse(self, input, input->get_agent.agent_id);
    if (!mover)
        return;
    agent_state state = agent_describe(self, mover);
    reply_to(self, input, (room_reply){.agent = &state});
}

void query_positions(room *self, const room_input *input) {
    const get_positions_input *asked = &input->get_positions;
    if (asked->agent_ids.count > ROOM_AGENT_LIMIT) {
        reply_plainly(self, input,
                      refused_with(self, REASON_LIMIT_EXCEEDED,
                                   "more than %d agent_ids; send none to get all",
                                   ROOM_AGENT_LIMIT));
        return;
    }
    uint64_t time = asked->time && asked->time < self->now ? asked->time : self->now;
    if (time + ROOM_HISTORY_MS < self->now)
        time = self->now - ROOM_HISTORY_MS;
    uint32_t wanted =
        asked->agent_ids.count ? (uint32_t)asked->agent_ids.count : self->agents.count;
    uint32_t *ids = NEW(uint32_t, wanted);
    vec3 *positions = NEW(vec3, wanted);
    positions_answer answer = {time, ids, positions, 0};
    for (uint32_t i = 0; i < wanted; i++) {
        const agent *mover = asked->agent_ids.count ? find_agent(self, asked->agent_ids.items[i])
                                                    : self->agents.items[i];
        if (!mover || time < mover->trajectory->spawned)
            continue;
        ids[answer.count] = mover->id;
        positions[answer.count++] =
            to_wire(profile_of(self, mover), agent_position_at(self, mover, time));
    }
    reply_to(self, input, (room_reply){.positions = answer});
    free(ids);
    free(positions);
}
