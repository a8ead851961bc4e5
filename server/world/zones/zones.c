// The lives of zones, and of what they keep for each agent.
#include "world/zones/private.h"

#include "world/vision/visibility.h"

// A move that starts further than this from where the agent was has not come by rounding.
#define JUMP_MM 2

void note_change(room *self, agent_zones *own) {
    own->has_changed = true;
    deadline_set(&self->zones->agents_due, &own->due, own->looks_at = self->now);
}

static void on_move(room *self, agent *mover, point3 was_at, bool is_walked) {
    agent_zones *own = mover->zones;
    if (!own)
        return;
    if (!own->has_changed)
        own->was_at = was_at;
    own->is_walked |= is_walked;
    toll_settle(self, own);
    for (uint32_t i = 0; i < own->carried.count; i++)
        if (own->carried.items[i]->terms.conceals)
            self->zones->brush_moved_at = self->now;
    note_change(self, own);
}

static void before_publishing(room *self, agent *mover) {
    agent_zones *own = mover->zones;
    if (!own || !own->has_changed || !self->zones->concealing_count)
        return;
    point3 at = forecast_point(forecast_of(mover), (double)self->now);
    if (fabs(at.x - own->was_at.x) + fabs(at.y - own->was_at.y) + fabs(at.z - own->was_at.z) >
        JUMP_MM)
        cover_early(self, own);
}

agent_zones *give_agent_zones(agent *mover) {
    agent_zones *own = mover->zones = NEW(agent_zones, 1);
    own->mover = mover;
    own->due.rank = mover->id;
    own->speed_share = FULL_SHARE;
    return own;
}

void zones_add_agent(room *self, agent *mover) {
    if (!self->zones)
        return;
    agent_zones *own = give_agent_zones(mover);
    charge(self, WORK_TO_WAKE);
    own->frame = mover->frame;
    own->was_at = forecast_point(forecast_of(mover), (double)self->now);
    note_change(self, own);
    cover_early(self, own);
}

void zones_note_teams(room *self, agent *mover) {
    if (mover->zones && mover->zones->teams != teams_of(mover))
        on_move(self, mover, forecast_point(forecast_of(mover), (double)self->now), false);
}

static void note_if_riding(room *self, agent *mover, void *unused) {
    (void)unused;
    if (mover->frame != WORLD_FRAME)
        on_move(self, mover, forecast_point(forecast_of(mover), (double)self->now), false);
}

void zones_note_glide(room *self) {
    if (self->zones && self->zones->riders.count)
        sweep_start(self, note_if_riding, NULL, 0);
}

static void take_in(room *self, agent *mover, void *unused) {
    (void)unused;
    zones_add_agent(self, mover);
}

void zones_open(room *self) {
    self->zones = NEW(room_zones, 1);
    index_hold_all(self);
    index_watch_moves(self, on_move);
    moves_listen(self, (moves_listener){before_publishing, zones_note_claim});
    if (self->agents.count)
        sweep_start(self, take_in, NULL, 0);
}

zone *zone_new(room *self, uint32_t id) {
    zone *area = NEW(zone, 1);
    area->entry = index_entry_in(LAYER_ZONES, id);
    area->due.rank = id;
    id_map_put(&self->zones->by_id, id, area);
    return area;
}

void zone_note_change(room *self, zone *area) {
    area->has_changed = true;
    deadline_set(&self->zones->zones_due, &area->due, self->now);
}

vec3 zone_centre(const room *self, const zone *area) {
    vec3 centre = area->terms.shape.centre, carrier = {0};
    if (area->entry.mover)
        carrier = agent_world_position(self, area->entry.mover, self->now);
    return (vec3){centre.x + carrier.x, centre.y + carrier.y, centre.z + carrier.z};
}

static void part_from_carrier(room *self, zone *area) {
    agent_zones *carrier = carrier_of(area);
    area->entry.mover = NULL;
    if (!carrier)
        return;
    zone **at = array_last(&carrier->carried);
    while (*at != area)
        at--;
    charge(self, (uint64_t)(array_last(&carrier->carried) - at) / SCANNED_PER_UNIT);
    *at = carrier->carried.items[--carrier->carried.count];
}

void zone_end(room *self, zone *area) {
    id_map_remove(&self->zones->by_id, area->terms.zone_id);
    self->zones->concealing_count -= area->terms.conceals;
    self->zones->speed_zone_count -= area->terms.speed_percent != 0;
    part_from_carrier(self, area);
    index_unfile(self, &area->entry);
    area->has_ended = true;
    area->set_at = self->now;
    zone_note_change(self, area);
}

void zone_free(room *self, zone *area) {
    ASSERT(area->has_ended && !area->members.count);
    deadline_set(&self->zones->zones_due, &area->due, DEADLINE_NEVER);
    array_free(&area->entry.forecast.pieces);
    array_free(&area->members);
    free(area);
}

typedef struct placing {
    request_tag tag;
    zone_terms terms;
    uint32_t lifetime;
} placing;

static bool place_zone(room *self, void *state) {
    const placing *asked = state;
    room_zones *all = self->zones;
    zone *area = id_map_get(&all->by_id, asked->terms.zone_id);
    if (!area)
        area = zone_new(self, asked->terms.zone_id);
    part_from_carrier(self, area);
    all->concealing_count += asked->terms.conceals;
    all->concealing_count -= area->terms.conceals;
    all->speed_zone_count += asked->terms.speed_percent != 0;
    all->speed_zone_count -= area->terms.speed_percent != 0;
    if (asked->terms.conceals)
        visibility_expect_covers(self);
    area->terms = asked->terms;
    area->set_at = self->now;
    area->expires = asked->lifetime ? self->now + asked->lifetime : ROOM_NEVER;
    area->entry.mover = find_agent(self, asked->terms.agent_id);
    if (area->entry.mover)
        array_push(&carrier_of(area)->carried, area);
    nav_outline_make(&area->outline, &area->terms.shape);
    zone_note_change(self, area);
    emit(self, &(room_output){.kind = OUTPUT_ZONE, .zone = &area->terms});
    reply_plainly(self, &(room_input){.kind = INPUT_SET_ZONE, .tag = asked->tag}, not_refused());
    return true;
}

static refusal check_zone(room *self, const set_zone_input *asked, nav_shape *shape) {
    if (!asked->zone_id)
        return refused_as(REASON_MALFORMED, "zone_id is 0; number zones from 1");
    if (asked->speed_percent > ZONE_SPEED_PERCENT_LIMIT)
        return refused_with(self, REASON_MALFORMED, "speed_percent is over %d",
                            ZONE_SPEED_PERCENT_LIMIT);
    if (asked->agent_id && !find_agent(self, asked->agent_id))
        return refused_with(self, REASON_NOT_FOUND, "agent %u is not in the room", asked->agent_id);
    if (room_zone_count(self) == ROOM_ZONE_LIMIT &&
        !id_map_get(&self->zones->by_id, asked->zone_id))
        return refused_with(self, REASON_LIMIT_EXCEEDED, "the room has %d zones; remove some",
                            ROOM_ZONE_LIMIT);
    return read_shape(self, asked->shape, !asked->agent_id, shape);
}

void zones_set(room *self, const room_input *input) {
    const set_zone_input *asked = &input->set_zone;
    nav_shape shape;
    refusal why = check_zone(self, asked, &shape);
    if (why.reason) {
        reply_plainly(self, input, why);
        return;
    }
    if (!self->zones)
        zones_open(self);
    *(placing *)task_start(self, place_zone, sizeof(placing)) =
        (placing){input->tag,
                  {asked->zone_id, asked->agent_id, asked->teams, asked->speed_percent,
                   asked->conceals, shape},
                  asked->lifetime};
}

void zones_remove(room *self, const room_input *input) {
    uint32_t id = input->remove_zone.zone_id;
    zone *area = self->zones ? id_map_get(&self->zones->by_id, id) : NULL;
    if (area)
        zone_end(self, area);
    reply_plainly(self, input,
                  area ? not_refused()
                       : refused_with(self, REASON_NOT_FOUND, "zone %u is not in the room", id));
}

void zones_list(const room *self, zone_state_array *out) {
    if (!self->zones)
        return;
    const id_map *by_id = &self->zones->by_id;
    index_array ids = {0};
    for (uint32_t i = 0; i < by_id->capacity; i++)
        if (by_id->slots[i].value)
            array_push(&ids, (uint32_t)by_id->slots[i].key);
    indices_sort_unique(&ids);
    for (uint32_t i = 0; i < ids.count; i++) {
        const zone *area = id_map_get(by_id, ids.items[i]);
        array_push(out, {&area->terms,
                         area->expires == ROOM_NEVER ? 0 : (uint32_t)(area->expires - self->now)});
    }
    array_free(&ids);
}

// Once there are no agents. First every zone is made due, since ending one shifts the others'
// slots.
static bool free_next_zone(room *self, void *state) {
    room_zones *all = self->zones;
    uint32_t *slot = state;
    if (*slot < all->by_id.capacity) {
        zone *area = all->by_id.slots[(*slot)++].value;
        if (area)
            zone_note_change(self, area);
        return false;
    }
    if (schedule_next(&all->zones_due) == DEADLINE_NEVER)
        return true;
    zone *area = OWNER_OF(schedule_first(&all->zones_due), zone, due);
    if (!area->has_ended)
        zone_end(self, area);
    zone_free(self, area);
    charge(self, WORK_TO_WAKE);
    return false;
}

void zones_shut_down(room *self) {
    if (self->zones)
        task_start(self, free_next_zone, sizeof(uint32_t));
}

void zones_close(room *self) {
    room_zones *all = self->zones;
    if (!all)
        return;
    for (uint32_t i = 0; i < self->agents.count; i++)
        zones_free_agent(self, self->agents.items[i]);
    for (uint32_t slot = 0; !free_next_zone(self, &slot);)
        ;
    ASSERT(!all->visit_count && !all->concealing_count && !all->speed_zone_count);
    id_map_free(&all->by_id);
    schedule_free(&all->agents_due);
    schedule_free(&all->zones_due);
    array_free(&all->riders);
    array_free(&all->found);
    array_free(&all->nearby);
    array_free(&all->detour);
    free(all);
    self->zones = NULL;
}

uint32_t room_zone_count(const room *self) {
    return self->zones ? self->zones->by_id.count : 0;
}

crossing_counts room_crossing_counts(const room *self) {
    const room_zones *all = self->zones;
    return all ? (crossing_counts){all->crossing_count, all->missed_count} : (crossing_counts){0};
}
