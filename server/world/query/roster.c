// Questions about who is in the room, and where.
#include "world/core/emit.h"
#include "world/ground/ground.h"
#include "world/query/queries.h"
#include "world/space/trajectory.h"
#include "world/vision/visibility.h"
#include "world/zones/zones.h"

#define AGENTS_PER_PAGE 64

typedef struct listing {
    request_tag tag;
    index_array ids;
    uint32_t next;
} listing;

static int compare_presence(const void *a, const void *b) {
    return ORDER(((const presence_event *)a)->player_id, ((const presence_event *)b)->player_id);
}

static void reply_with_room(room *self, const listing *listed) {
    ARRAY(presence_event) players = {0};
    for (uint32_t i = 0; i < self->seats.count; i++)
        if (self->seats.items[i])
            array_push(&players, {self->seats.items[i]->id, self->seats.items[i]->connected});
    array_sort(&players, compare_presence);
    obstacle_state_array obstacles = {0};
    ground_list_obstacles(self, &obstacles);
    room_listing all = {.map = room_current_map(self),
                        .players = players.items,
                        .player_count = players.count,
                        .obstacles = {.set = obstacles.items,
                                      .set_count = obstacles.count,
                                      .profiles = self->profiles}};
    zone_state_array zones = {0};
    zones_list(self, &zones);
    all.zones = zones.items;
    all.zone_count = zones.count;
    charge(self, (uint64_t)WORK_TO_EMIT * zones.count);
    charge(self, (uint64_t)WORK_TO_EMIT * players.count + listed->ids.count);
    reply_to(self, &(room_input){.kind = INPUT_GET_ROOM, .tag = listed->tag},
             (room_reply){.room = all});
    array_free(&zones);
    array_free(&obstacles);
    array_free(&players);
}

static bool list_next_page(room *self, void *state) {
    listing *listed = state;
    agent_state agents[AGENTS_PER_PAGE];
    uint32_t seen_by[AGENTS_PER_PAGE], count = 0;
    while (count < AGENTS_PER_PAGE && listed->next < listed->ids.count) {
        const agent *each = find_agent(self, listed->ids.items[listed->next++]);
        seen_by[count] = visibility_seen_by(each);
        agents[count++] = agent_describe(self, each);
    }
    if (count) {
        charge(self, (uint64_t)(WORK_TO_WAKE + WORK_TO_EMIT) * count);
        emit(self, &(room_output){.kind = OUTPUT_LISTING_PAGE, .page = {agents, count, seen_by}});
        return false;
    }
    reply_with_room(self, listed);
    array_free(&listed->ids);
    return true;
}

void query_room(room *self, const room_input *input) {
    listing *listed = task_start(self, list_next_page, sizeof *listed);
    listed->tag = input->tag;
    for (uint32_t i = 0; i < self->agents_by_id.capacity; i++)
        if (self->agents_by_id.slots[i].value)
            array_push(&listed->ids, (uint32_t)self->agents_by_id.slots[i].key);
    indices_sort_unique(&listed->ids);
    charge(self, listed->ids.count);
}

void query_agent(room *self, const room_input *input) {
    const agent *mover = agent_or_refuse(self, input, input->get_agent.agent_id);
    if (!mover)
        return;
    agent_state state = agent_describe(self, mover);
    reply_to(self, input, (room_reply){.agent = &state});
}

typedef struct position_survey {
    request_tag tag;
    uint64_t time;
    uint32_t *asked_ids; // NULL: all.
    uint32_t next, wanted;
    index_array ids;
    ARRAY(vec3) positions;
} position_survey;

static bool locate_next(room *self, void *state) {
    position_survey *survey = state;
    if (survey->next < survey->wanted) {
        uint32_t i = survey->next++;
        const agent *mover =
            survey->asked_ids ? find_agent(self, survey->asked_ids[i]) : self->agents.items[i];
        if (mover && survey->time >= mover->trajectory->spawned) {
            array_push(&survey->ids, mover->id);
            array_push(&survey->positions, agent_world_position(self, mover, survey->time));
        }
        charge(self, WORK_TO_WAKE);
        return false;
    }
    positions_answer answer = {survey->time, survey->ids.items, survey->positions.items,
                               survey->ids.count};
    reply_to(self, &(room_input){.kind = INPUT_GET_POSITIONS, .tag = survey->tag},
             (room_reply){.positions = answer});
    charge(self, answer.count);
    free(survey->asked_ids);
    array_free(&survey->ids);
    array_free(&survey->positions);
    return true;
}

void query_positions(room *self, const room_input *input) {
    const get_positions_input *asked = &input->get_positions;
    size_t count = asked->agent_ids.count;
    if (count > ROOM_AGENT_LIMIT) {
        reply_plainly(self, input,
                      refused_with(self, REASON_LIMIT_EXCEEDED,
                                   "more than %d agent_ids; send none to get all",
                                   ROOM_AGENT_LIMIT));
        return;
    }
    position_survey *survey = task_start(self, locate_next, sizeof *survey);
    survey->tag = input->tag;
    survey->time = time_in_history(self, asked->time);
    survey->wanted = count ? (uint32_t)count : self->agents.count;
    survey->asked_ids = count ? memory_copy(asked->agent_ids.items, count, sizeof(uint32_t)) : NULL;
}
