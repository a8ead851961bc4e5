// Questions about who is in the room, and where.
#include "world/core/emit.h"
#include "world/crowd/orders.h"
#include "world/fairness/grants.h"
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
    admit_player_input *admissions = NEW(admit_player_input, players.count);
    for (uint32_t i = 0; i < players.count; i++) {
        const player *each = find_player(self, players.items[i].player_id);
        admissions[i] = (admit_player_input){each->id, each->team, each->is_spectator};
    }
    obstacle_state_array obstacles = {0};
    ground_list_obstacles(self, &obstacles);
    room_listing all = {.map = room_current_map(self),
                        .vision = visibility_settings(self),
                        .admissions = admissions,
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
    free(admissions);
}

static agent_details details_of(room *self, const agent *subject,
                                grant_input grants[AGENT_GRANT_LIMIT]) {
    const move_request *step = orders_step(subject);
    agent_details details = {.hidden_from = visibility_hidden_from(subject),
                             .speed = subject->base_speed,
                             .traits = subject->traits,
                             .grants = grants,
                             .grant_count = grants_list(self, subject, grants),
                             .has_order = step};
    if (step)
        details.order = moves_order_of(self, subject, step, &details.next_waypoint);
    charge(self, WORK_TO_EMIT * (1 + details.grant_count) + details.order.waypoints.count);
    return details;
}

static bool list_next_page(room *self, void *state) {
    listing *listed = state;
    agent_state agents[AGENTS_PER_PAGE];
    agent_details details[AGENTS_PER_PAGE];
    grant_input grants[AGENTS_PER_PAGE][AGENT_GRANT_LIMIT];
    uint32_t seen_by[AGENTS_PER_PAGE], count = 0;
    while (count < AGENTS_PER_PAGE && listed->next < listed->ids.count) {
        const agent *each = find_agent(self, listed->ids.items[listed->next++]);
        seen_by[count] = visibility_seen_by(each);
        details[count] = details_of(self, each, grants[count]);
        agents[count++] = agent_describe(self, each);
    }
    if (count) {
        charge(self, (uint64_t)(WORK_TO_WAKE + WORK_TO_EMIT) * count);
        emit(self, &(room_output){.kind = OUTPUT_LISTING_PAGE,
                                  .page = {agents, count, seen_by, details}});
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

void room_describe(room *self, room_listener *listener, void *context) {
    obstacle_state_array obstacles = {0};
    ground_list_obstacles(self, &obstacles);
    obstacle_news news = {obstacles.items,  NULL,          obstacles.count, 0,
                          self->generation, self->profiles};
    listener(context, &(room_output){.kind = OUTPUT_OBSTACLES, .obstacles = &news});
    array_free(&obstacles);
    zone_state_array zones = {0};
    zones_list(self, &zones);
    for (uint32_t i = 0; i < zones.count; i++)
        listener(context, &(room_output){.kind = OUTPUT_ZONE, .zone = zones.items[i].terms});
    array_free(&zones);
    for (uint32_t i = 0; i < self->agents.count; i++) {
        agent_state state = agent_describe(self, self->agents.items[i]);
        listener(context,
                 &(room_output){.kind = OUTPUT_LISTING_PAGE, .page = {&state, .count = 1}});
    }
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
