// Entering and leaving, and telling the battle server and vision of them.
#include "world/zones/private.h"

#include "world/space/floors.h"
#include "world/vision/visibility.h"

visit *find_visit(room *self, const agent_zones *own, const zone *area) {
    uint32_t i = own->visits.count;
    while (i && own->visits.items[i - 1].zone != area)
        i--;
    charge(self, (own->visits.count - i) / SCANNED_PER_UNIT);
    return i ? &own->visits.items[i - 1] : NULL;
}

static void report(room *self, crossing_event made) {
    self->zones->crossing_count++;
    charge(self, WORK_TO_WAKE);
    emit(self, &(room_output){.kind = OUTPUT_CROSSING, .crossing = made});
}

static void note_speed_zone(const room *self, agent_zones *own, const zone *area) {
    own->met_new_zone |= area->set_at == self->now;
    own->speed_is_stale = true;
    own->met_moving_zone |= area->entry.mover != NULL;
}

void renew_visit(const room *self, agent_zones *own, visit *stay) {
    const zone_terms *terms = &stay->zone->terms;
    own->covers_are_stale |= stay->is_covered != terms->conceals;
    stay->is_covered = terms->conceals;
    uint32_t percent = stay->is_acted_on ? terms->speed_percent : 0;
    if (percent != stay->speed_percent)
        note_speed_zone(self, own, stay->zone);
    stay->speed_percent = percent;
}

static void enter_zone(room *self, agent_zones *own, zone *area, vec3 position) {
    array_push(&own->visits, {area, .is_acted_on = acts_on(area, own->teams)});
    array_push(&area->members, own);
    self->zones->visit_count++;
    if (array_last(&own->visits)->is_acted_on)
        report(self,
               (crossing_event){area->terms.zone_id, own->mover->id, true, self->now, position});
    renew_visit(self, own, array_last(&own->visits));
}

static void end_visit(room *self, agent_zones *own, visit *stay) {
    zone *area = stay->zone;
    agent_zones **at = array_last(&area->members);
    while (*at != own)
        at--;
    charge(self, (uint64_t)(array_last(&area->members) - at) / SCANNED_PER_UNIT);
    *at = area->members.items[--area->members.count];
    *stay = own->visits.items[--own->visits.count];
    self->zones->visit_count--;
}

void leave_zone(room *self, agent_zones *own, zone *area, vec3 position) {
    visit *stay = find_visit(self, own, area);
    ASSERT(stay);
    visit ended = *stay;
    end_visit(self, own, stay);
    own->left_at = area->left_at = self->now;
    if (ended.speed_percent)
        note_speed_zone(self, own, area);
    if (ended.is_acted_on)
        report(self,
               (crossing_event){area->terms.zone_id, own->mover->id, false, self->now, position});
    own->covers_are_stale |= ended.is_covered;
}

// Takes the earliest, if it is due.
static bool take_crossing(room *self, agent_zones *own, crossing *out) {
    if (!own->ahead.count)
        return false;
    crossing *first = own->ahead.items, *last = array_last(&own->ahead);
    for (crossing *each = first + 1; each <= last; each++)
        first = each->time < first->time ? each : first;
    charge(self, 2 * own->ahead.count / SCANNED_PER_UNIT);
    if (first->time > (double)self->now)
        return false;
    *out = *first;
    memmove(first, first + 1, (size_t)(last - first) * sizeof *first);
    own->ahead.count--;
    self->zones->visit_count--;
    return true;
}

bool make_crossings(room *self, agent_zones *own) {
    crossing due;
    for (uint64_t pause = self->work + WORK_PER_STEP; self->work < pause;) {
        if (!take_crossing(self, own, &due))
            return false;
        zone *area = id_map_get(&self->zones->by_id, due.zone_id);
        charge(self, WORK_TO_VISIT);
        if (!area || area->course != due.course)
            continue;
        (due.enters ? enter_zone : leave_zone)(self, own, area, due.position);
    }
    return true;
}

static bool holds_now(room *self, const zone *area, const agent *mover, vec3 position) {
    vec3 centre = zone_centre(self, area);
    charge(self, WORK_TO_WAKE);
    return nav_outline_holds(&area->outline,
                             (nav_point){position.x - centre.x, position.z - centre.z}) &&
           shape_reaches_floor(self, centre, area->terms.shape.height, mover, position, self->now);
}

// A change of ground moves many agents at once, and their zones are still filed where they were.
static void find_covers_near(room *self, vec3 position, entry_array *found) {
    const room_zones *all = self->zones;
    if (!self->first_task || all->brush_moved_at != self->now) {
        index_find_filed(self, LAYER_ZONES, box_around((point3){position.x, 0, position.z}, 0),
                         found);
        return;
    }
    found->count = 0;
    for (uint32_t i = 0; i < all->by_id.capacity; i++)
        if (all->by_id.slots[i].value)
            array_push(found, &((zone *)all->by_id.slots[i].value)->entry);
    charge(self, all->by_id.count / 2);
}

void cover_early(room *self, agent_zones *own) {
    if (!self->zones->concealing_count)
        return;
    agent *mover = own->mover;
    entry_array *found = &self->zones->nearby;
    vec3 position = agent_world_position(self, mover, self->now);
    find_covers_near(self, position, found);
    own->covers_are_stale = true;
    mover->covers.count = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        const zone *area = zone_of(found->items[i]);
        if (area->terms.conceals && area->entry.mover != mover &&
            holds_now(self, area, mover, position))
            array_push(&mover->covers, {area->terms.zone_id, acts_on(area, teams_of(mover))});
    }
}

void add_covers(const agent_zones *own) {
    agent *mover = own->mover;
    uint32_t known = mover->covers.count;
    for (uint32_t i = 0; i < own->visits.count; i++) {
        const visit *stay = &own->visits.items[i];
        bool is_new = stay->is_covered;
        for (uint32_t k = 0; is_new && k < known; k++)
            is_new = mover->covers.items[k].zone_id != stay->zone->terms.zone_id;
        if (is_new)
            array_push(&mover->covers, {stay->zone->terms.zone_id, stay->is_acted_on});
    }
}

void list_covers(const agent_zones *own) {
    own->mover->covers.count = 0;
    add_covers(own);
}

void settle_covers(room *self, agent_zones *own) {
    if (!own->covers_are_stale)
        return;
    own->covers_are_stale = false;
    list_covers(own);
    charge(self, own->visits.count / SCANNED_PER_UNIT);
    visibility_note_cover(self, own->mover);
}

void zones_free_agent(room *self, agent *mover) {
    agent_zones *own = mover->zones;
    if (!own)
        return;
    charge(self, WORK_TO_WAKE + own->visits.count + WORK_TO_WAKE * own->carried.count);
    while (own->visits.count)
        end_visit(self, own, array_last(&own->visits));
    while (own->carried.count)
        zone_end(self, *array_last(&own->carried));
    self->zones->visit_count -= own->ahead.count;
    self->zones->standing_count -= own->stands;
    deadline_set(&self->zones->agents_due, &own->due, DEADLINE_NEVER);
    track_free(self, own);
    array_free(&own->visits);
    array_free(&own->ahead);
    array_free(&own->carried);
    array_free(&own->bends);
    free(own);
    mover->zones = NULL;
}

typedef struct farewell {
    crossing_event leaving;
    index_array zone_ids;
} farewell;

static bool report_next_leaving(room *self, void *state) {
    farewell *gone = state;
    gone->leaving.zone_id = gone->zone_ids.items[--gone->zone_ids.count];
    report(self, gone->leaving);
    if (gone->zone_ids.count)
        return false;
    array_free(&gone->zone_ids);
    return true;
}

void zones_remove_agent(room *self, agent *mover) {
    const agent_zones *own = mover->zones;
    index_array zone_ids = {0};
    for (uint32_t i = 0; own && i < own->visits.count; i++)
        if (own->visits.items[i].is_acted_on)
            array_push(&zone_ids, own->visits.items[i].zone->terms.zone_id);
    if (zone_ids.count)
        *(farewell *)task_start(self, report_next_leaving, sizeof(farewell)) = (farewell){
            {0, mover->id, false, self->now, agent_world_position(self, mover, self->now)},
            zone_ids};
    zones_free_agent(self, mover);
}
