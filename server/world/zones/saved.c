#include "world/zones/saved.h"

#include "world/zones/private.h"

void zones_note_restart(room *self) {
    room_zones *all = self->zones;
    if (!all)
        return;
    for (uint32_t i = 0; i < all->by_id.capacity; i++) {
        zone *area = all->by_id.slots[i].value;
        if (!area)
            continue;
        area->members.count = 0;
        zone_note_change(self, area);
    }
    all->standing_count = all->visit_count = 0;
    for (uint32_t i = 0; i < self->agents.count; i++) {
        agent_zones *own = self->agents.items[i]->zones;
        for (uint32_t k = 0; k < own->visits.count; k++)
            array_push(&own->visits.items[k].zone->members, own);
        all->visit_count += own->visits.count;
        track_free(self, own);
        own->ahead.count = 0;
        own->stands = false;
        own->frame = own->mover->frame;
        own->was_at = forecast_point(forecast_of(own->mover), (double)self->now);
        note_change(self, own);
    }
}

void zones_restored(loading *from) {
    room *self = from->room;
    if (!self->zones)
        return;
    for (uint32_t i = 0; i < self->agents.count; i++) {
        agent *mover = self->agents.items[i];
        list_covers(mover->zones ? mover->zones : give_agent_zones(mover));
    }
    for (uint32_t i = 0; i < self->zones->by_id.capacity; i++) {
        zone *area = self->zones->by_id.slots[i].value;
        if (!area || !area->terms.agent_id)
            continue;
        area->entry.mover = find_agent(self, area->terms.agent_id);
        load_requires(from, area->entry.mover, "a zone goes with no agent");
        if (area->entry.mover)
            array_push(&carrier_of(area)->carried, area);
    }
}

static const void *get_has_zones(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)owner, (void)cursor;
    *(bool *)record = true;
    return to->room->zones ? record : NULL;
}

static void put_has_zones(loading *from, void *owner, void *record) {
    (void)owner, (void)record;
    zones_open(from->room);
}

static const void *get_zone(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const id_map *by_id = &((const room_zones *)owner)->by_id;
    const zone *found = NULL;
    (void)to, (void)record;
    while (!found && *cursor < by_id->capacity)
        found = by_id->slots[(*cursor)++].value;
    return found;
}

static void put_zone(loading *from, void *owner, void *record) {
    room_zones *all = owner;
    const zone *saved = record;
    uint32_t id = saved->terms.zone_id;
    if (!load_requires(from, id && !id_map_get(&all->by_id, id), "a zone has no id of its own"))
        return;
    zone *area = zone_new(from->room, id);
    area->terms = saved->terms;
    area->expires = saved->expires;
    area->left_at = saved->left_at;
    all->concealing_count += area->terms.conceals;
    all->speed_zone_count += area->terms.speed_percent != 0;
    nav_outline_make(&area->outline, &area->terms.shape);
}

static const void *get_agent_zones(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)to, (void)cursor, (void)record;
    return ((const agent *)owner)->zones;
}

static void *make_agent_zones(loading *from, void *owner) {
    load_requires(from, from->room->zones, "the room has no zones");
    if (!from->room->zones)
        from->room->zones = NEW(room_zones, 1);
    return give_agent_zones(owner);
}

static const void *get_visit(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const agent_zones *own = owner;
    (void)to, (void)record;
    return *cursor < own->visits.count ? &own->visits.items[(*cursor)++] : NULL;
}

static void put_visit(loading *from, void *owner, void *record) {
    agent_zones *own = owner;
    visit *stay = record;
    zone *area = stay->zone;
    if (!area || (area->members.count && *array_last(&area->members) == own) ||
        from->room->zones->visit_count == ROOM_VISIT_LIMIT) {
        load_requires(from, false, "it is in a zone twice, or in one that is not there");
        return;
    }
    stay->is_covered = area->terms.conceals;
    stay->speed_percent = stay->is_acted_on ? area->terms.speed_percent : 0;
    array_push(&own->visits, *stay);
    array_push(&area->members, own);
    from->room->zones->visit_count++;
}

static const void *get_zone_id(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)to, (void)cursor, (void)record;
    return &((const visit *)owner)->zone->terms.zone_id;
}

static void put_zone_id(loading *from, void *owner, void *record) {
    ((visit *)owner)->zone = id_map_get(&from->room->zones->by_id, *(uint32_t *)record);
}

static const saved_adapter zones = {get_zone, put_zone, NULL},
                           visits = {get_visit, put_visit, NULL},
                           zone_id = {get_zone_id, put_zone_id, NULL};
const saved_adapter saved_has_zones = {get_has_zones, put_has_zones, NULL},
                    saved_visits = {get_agent_zones, NULL, make_agent_zones};

static void account_restored(loading *from, void *value) {
    const toll_account *account = value;
    load_requires(from,
                  account->lead >= 0 && account->excused >= 0 && account->ease >= 0 &&
                      account->toll >= (account->held_share ? 1 : 0) &&
                      account->walks_until >= account->settled_at,
                  "its toll does not add up");
}

// clang-format off
#define SAVED_STRUCT zone
SAVED_TYPE(saved_zone, "SavedZone", NULL,
    SAVE(1, terms.zone_id, AS_U32),
    SAVE(2, terms.shape, AS(saved_outline)),
    SAVE(3, terms.agent_id, AS_U32),
    SAVE(4, terms.teams, AS_U32),
    SAVE(5, expires, AS_DEADLINE),
    SAVE(6, terms.speed_percent, AS_UP_TO(ZONE_SPEED_PERCENT_LIMIT)),
    SAVE(7, terms.conceals, AS_FLAG),
    SAVE(8, left_at, AS_PAST),
    DERIVED(outline), DERIVED(members),
    // By its next look.
    DERIVED(entry), DERIVED(reach), DERIVED(course), DERIVED(mark), DERIVED(has_changed),
    DERIVED(jump), DERIVED(due),
    UNSAVED(set_at), UNSAVED(has_ended)); // Never between inputs.
#undef SAVED_STRUCT

#define SAVED_STRUCT visit
SAVED_TYPE(saved_visit, "SavedVisit", NULL,
    SAVE_BY(1, zone_id, uint32_t, 0, AS_U32),
    SAVE(2, is_acted_on, AS_FLAG),
    ADAPTED(zone), DERIVED(is_covered), DERIVED(speed_percent));
#undef SAVED_STRUCT

#define SAVED_STRUCT toll_account
SAVED_TYPE(saved_account, "SavedToll", account_restored,
    SAVE(1, lead, AS_REAL(LEAD_LIMIT_MS)),
    SAVE(2, toll, AS_REAL(TOLL_LIMIT_MS)),
    SAVE(3, held_share, AS_UP_TO(SHARE_LIMIT)),
    SAVE(4, settled_at, AS_PAST),
    SAVE(5, walks_until, AS_TIME),
    SAVE(6, ease, AS_REAL(1)),
    SAVE(7, earlier_share, AS_UP_TO(SHARE_LIMIT)),
    SAVE(8, slowed_at, AS_PAST),
    SAVE(9, excused_until, AS_TIME),
    SAVE(10, excused, AS_LENGTH));
#undef SAVED_STRUCT

#define SAVED_STRUCT agent_zones
SAVED_TYPE(saved_agent_zones, "SavedVisits", NULL,
    SAVE_BY(1, visits, visit, ROOM_ZONE_LIMIT, AS(saved_visit)),
    SAVE(2, left_at, AS_PAST),
    SAVE(3, speed_share, AS_UP_TO(SHARE_LIMIT)),
    SAVE(4, speed_is_held, AS_FLAG),
    SAVE(5, met_moving_zone, AS_FLAG),
    SAVE(6, sped_up_at, AS_PAST),
    SAVE(7, speeds_up_from, AS_TIME),
    SAVE(8, account, AS(saved_account)),
    ADAPTED(visits), DERIVED(mover), DERIVED(carried),
    // By its next look.
    DERIVED(due), DERIVED(looks_at), DERIVED(mark), DERIVED(ahead), DERIVED(frame), DERIVED(teams),
    DERIVED(rider_slot), DERIVED(aboard), DERIVED(track_ends), DERIVED(stands),
    DERIVED(knows_heights), DERIVED(heights), DERIVED(has_changed), DERIVED(was_at),
    // Never between inputs.
    UNSAVED(is_walked), UNSAVED(covers_are_stale), UNSAVED(speed_is_stale),
    UNSAVED(bends), UNSAVED(met_new_zone));
#undef SAVED_STRUCT

#define SAVED_STRUCT room_zones
SAVED_TYPE(saved_room_zones, "SavedRoom", NULL,
    SAVE_BY(70, zones, zone, ROOM_ZONE_LIMIT, AS(saved_zone)),
    ADAPTED(by_id), DERIVED(agents_due), DERIVED(zones_due), DERIVED(riders), DERIVED(courses),
    DERIVED(marks), DERIVED(concealing_count), DERIVED(speed_zone_count), DERIVED(standing_count),
    DERIVED(visit_count),
    UNSAVED(crossing_count), UNSAVED(missed_count), UNSAVED(looker), UNSAVED(looking_zone),
    UNSAVED(jump), UNSAVED(found), UNSAVED(next), UNSAVED(nearby), UNSAVED(brush_moved_at),
    UNSAVED(detour));
// clang-format on
