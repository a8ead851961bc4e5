#include "navgate/replay/roster.h"

#include "base/id_map.h"
#include "navgate/replay/match.h"
#include "world/snapshot.h"

// In a player's view: it has connected or left, so it knows of nobody.
#define VIEW_CLEARED 0
// The numbers of a move's record that come before its corners.
#define MOVE_HEAD_COUNT 4

struct roster {
    timeline *tracks;
    uint64_t start;
    // A view is a list of changes, so before the start it is kept here: for each player, an id_map
    // of the agents that it knows of.
    id_map early_views;
    id_map agents; // Those in the room, as a set.
    ARRAY(int64_t) numbers;
};

// What a set holds for each of its keys.
static char present;

roster *roster_new(timeline *tracks, uint64_t start) {
    roster *self = NEW(roster, 1);
    *self = (roster){tracks, .start = start};
    return self;
}

static void free_view(id_map *view) {
    if (view)
        id_map_free(view);
    free(view);
}

static void free_early_views(roster *self) {
    for (uint32_t i = 0; i < self->early_views.capacity; i++)
        free_view(self->early_views.slots[i].value);
    id_map_free(&self->early_views);
    self->early_views = (id_map){0};
}

void roster_free(roster *self) {
    free_early_views(self);
    id_map_free(&self->agents);
    array_free(&self->numbers);
    free(self);
}

// An agent's id, or its negative when it leaves the view.
static void change_view(roster *self, uint32_t player_id, uint64_t time, int64_t change) {
    if (time >= self->start) {
        timeline_record(self->tracks, (track_key){TRACK_VIEW, player_id}, time, &change, 1);
        return;
    }
    id_map *view = id_map_get(&self->early_views, player_id);
    if (change == VIEW_CLEARED) {
        free_view(id_map_remove(&self->early_views, player_id));
    } else if (change > 0) {
        if (!view)
            id_map_put(&self->early_views, player_id, view = NEW(id_map, 1));
        id_map_put(view, (uint64_t)change, &present);
    } else if (view) {
        id_map_remove(view, (uint64_t)-change);
    }
}

void roster_finish(roster *self) {
    for (uint32_t i = 0; i < self->early_views.capacity; i++) {
        const id_map *view = self->early_views.slots[i].value;
        for (uint32_t k = 0; view && k < view->capacity; k++)
            if (view->slots[k].value)
                change_view(self, (uint32_t)self->early_views.slots[i].key, self->start,
                            (int64_t)view->slots[k].key);
    }
    free_early_views(self);
}

// Each corner is a step from the last. Its Y is doubled, and odd if a link leads to it.
static void add_move(roster *self, const room *source, uint64_t time, const agent_move *move) {
    self->numbers.count = 0;
    array_push(&self->numbers, (int64_t)move->start_time - (int64_t)room_time(source));
    array_push(&self->numbers, move->duration);
    array_push(&self->numbers, move->strategy | move->corrections << 4);
    array_push(&self->numbers, move->frame ? frame_of_part(move->frame->part) : WORLD_FRAME);
    vec3 last = {0};
    for (uint32_t i = 0; i < move->corner_count; last = move->corners[i++]) {
        array_push(&self->numbers, (int64_t)move->corners[i].x - last.x);
        array_push(&self->numbers, 2 * ((int64_t)move->corners[i].y - last.y));
        array_push(&self->numbers, (int64_t)move->corners[i].z - last.z);
    }
    for (uint32_t i = 0; i < move->link_segment_count; i++)
        self->numbers.items[MOVE_HEAD_COUNT + 3 * (move->link_segments[i] + 1) + 1]++;
    timeline_record(self->tracks, (track_key){TRACK_MOVES, move->agent_id}, time,
                    self->numbers.items, self->numbers.count);
}

static void add_sighting(roster *self, uint64_t time, uint32_t agent_id, int64_t seen_by) {
    timeline_record(self->tracks, (track_key){TRACK_SIGHTINGS, agent_id}, time, &seen_by, 1);
}

static void update_player(roster *self, const room *source, uint64_t time, uint32_t id) {
    player_facts facts;
    cJSON *json = NULL;
    if (room_player_facts(source, id, &facts)) {
        json = cJSON_CreateObject();
        cJSON_AddNumberToObject(json, "team", facts.team);
        cJSON_AddBoolToObject(json, "spectator", facts.is_spectator);
        cJSON_AddBoolToObject(json, "connected", facts.is_connected);
    }
    timeline_set(self->tracks, (track_key){TRACK_PLAYER, id}, time, json);
}

static void add_unless_zero(cJSON *json, const char *key, double number) {
    if (number != 0)
        cJSON_AddNumberToObject(json, key, number);
}

static cJSON *agent_json(const agent_facts *facts, uint64_t clock) {
    const agent_state *state = &facts->state;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "profile", phrase_of("%s", state->profile).text);
    add_unless_zero(json, "owner", state->owner);
    add_unless_zero(json, "condition", state->condition);
    if (state->condition_ends)
        cJSON_AddNumberToObject(json, "until", (double)state->condition_ends - (double)clock);
    add_unless_zero(json, "radius", state->radius);
    add_unless_zero(json, "teams", facts->traits.teams);
    add_unless_zero(json, "sightRadius", facts->traits.sight_radius);
    add_unless_zero(json, "hiddenFrom", facts->hidden_from);
    add_unless_zero(json, "baseOffset", facts->base_offset);
    return json;
}

// It asks the room, since an agent that nobody sees changes without any output.
static void update_agent(roster *self, const room *source, uint64_t time, uint32_t id) {
    agent_facts facts;
    track_key key = {TRACK_AGENT, id};
    if (!room_agent_facts(source, id, &facts)) {
        timeline_set(self->tracks, key, time, NULL);
        id_map_remove(&self->agents, id);
        return;
    }
    timeline_set(self->tracks, key, time, agent_json(&facts, room_time(source) - time));
    if (id_map_get(&self->agents, id))
        return;
    id_map_put(&self->agents, id, &present);
    add_move(self, source, time, &facts.state.move);
    add_sighting(self, time, id, facts.seen_by);
    update_player(self, source, time, facts.state.owner);
}

static void note_reply(roster *self, const room *source, uint64_t time, const room_reply *reply) {
    uint32_t agent_id = (uint32_t)reply->tag.connection;
    if (reply->player_id)
        update_player(self, source, time, reply->player_id);
    if (agent_id && reply->request != INPUT_MOVE_AGENT)
        update_agent(self, source, time, agent_id);
    // Another map comes with its own profiles.
    for (uint32_t i = 0; reply->request == INPUT_CHANGE_MAP && i < self->agents.capacity; i++)
        if (self->agents.slots[i].value)
            update_agent(self, source, time, (uint32_t)self->agents.slots[i].key);
}

void roster_observe(roster *self, const room *source, uint64_t time, const room_output *output) {
    if (time >= self->start && self->early_views.capacity)
        roster_finish(self);
    switch (output->kind) {
    case OUTPUT_MOVE:
        add_move(self, source, time, output->move);
        break;
    case OUTPUT_AGENT:
    case OUTPUT_AGENT_GONE:
        for (uint32_t i = 0; i < output->player_count; i++)
            change_view(self, output->players[i], time,
                        output->kind == OUTPUT_AGENT ? (int64_t)output->agent->agent_id
                                                     : -(int64_t)output->agent_id);
        break;
    case OUTPUT_SIGHTING:
        add_sighting(self, time, output->sighting.agent_id, output->sighting.seen_by);
        break;
    case OUTPUT_PRESENCE:
        update_player(self, source, time, output->presence.player_id);
        change_view(self, output->presence.player_id, time, VIEW_CLEARED);
        break;
    case OUTPUT_LISTING_PAGE:
        for (uint32_t i = 0; i < output->page.count; i++)
            update_agent(self, source, time, output->page.agents[i].agent_id);
        break;
    case OUTPUT_REPLY:
        note_reply(self, source, time, output->reply);
        break;
    default:
        break;
    }
}
