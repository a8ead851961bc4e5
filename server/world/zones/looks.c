// Who solves which pair, and when. An agent looks for zones after each change, and every LOOK_MS
// while it moves. A zone looks for agents after each change, and as often for those that stand.
// Agents come first in each millisecond, so a zone finds every track fresh and no crossing due.
#include "world/zones/private.h"

#include "world/core/beats.h"

#define RANK_LAST (1u << 31)

void schedule_agent(room *self, agent_zones *own) {
    uint64_t due = own->looks_at;
    double first = INFINITY;
    for (uint32_t i = 0; i < own->ahead.count; i++)
        first = SMALLER(first, own->ahead.items[i].time);
    if (own->ahead.count)
        due = SMALLER(due, (uint64_t)ceil(first));
    if (own->account.held_share)
        due = SMALLER(due, toll_paid_at(&own->account));
    if (own->speed_is_stale || own->covers_are_stale)
        due = self->now;
    else if (own->speed_is_held)
        due = SMALLER(due, own->speeds_up_from);
    charge(self, own->ahead.count / SCANNED_PER_UNIT);
    deadline_set(&self->zones->agents_due, &own->due, due);
}

// What a look cannot do at once, it does as a task.
static void run_look(room *self, bool (*step)(room *self, void *unused)) {
    self->zones->next = 0;
    if (!step(self, NULL))
        task_start(self, step, 0);
}

static flat_box box_with_jump(flat_box box, const jump *way) {
    return is_jump(way)
               ? box_joining(box, box_joining(box_around(way->from, 0), box_around(way->to, 0)))
               : box;
}

// One that has changed is about to look for itself.
static bool is_settled(const zone *area) {
    return !area->has_changed && !(carrier_of(area) && carrier_of(area)->has_changed);
}

static bool solve_next_zones(room *self, void *unused) {
    (void)unused;
    room_zones *all = self->zones;
    agent_zones *own = all->looker;
    uint32_t visits = own->visits.count;
    for (uint64_t pause = self->work + WORK_PER_STEP; all->next < visits + all->found.count;
         all->next++) {
        if (self->work >= pause)
            return false;
        const visit *stay = all->next < visits ? &own->visits.items[all->next] : NULL;
        zone *area = stay ? stay->zone : zone_of(all->found.items[all->next - visits]);
        charge(self, all->next % 2);
        if (area->mark != all->marks && is_settled(area))
            solve_crossings(self, area, own, stay);
        area->mark = all->marks;
    }
    all->jump = (jump){0};
    array_free(&own->bends);
    schedule_agent(self, own);
    return true;
}

static jump find_jump(room *self, const agent_zones *own) {
    const agent *mover = own->mover;
    if (!own->is_walked || own->frame != mover->frame)
        return (jump){0};
    // A teleport has already left the place that was claimed.
    vec3 start = motion_of(mover)->start.point;
    point3 to = motion_of(mover)->speed ? forecast_point(forecast_of(mover), (double)self->now)
                                        : (point3){start.x, start.y, start.z};
    transform to_world = frame_to_world(self, mover->frame, self->now);
    to_world.offset =
        (point3){to_world.offset.x * 1000, to_world.offset.y * 1000, to_world.offset.z * 1000};
    return (jump){transform_apply(&to_world, own->was_at), transform_apply(&to_world, to)};
}

void look_for_zones(room *self, agent_zones *own) {
    room_zones *all = self->zones;
    all->jump = find_jump(self, own);
    track_renew(self, own);
    for (uint32_t i = 0; i < own->carried.count; i++) {
        zone *area = own->carried.items[i];
        area->has_changed |= own->has_changed;
        if (is_jump(&all->jump))
            area->jump = all->jump;
        deadline_set(&all->zones_due, &area->due, self->now);
    }
    charge(self, own->carried.count);
    all->standing_count -= own->stands;
    own->stands = !own->rider_slot && !is_moving(self, own->mover);
    all->standing_count += own->stands;
    own->looks_at = own->stands ? ROOM_NEVER : beat_by(self, self->now + LOOK_MS);
    own->teams = teams_of(own->mover);
    own->has_changed = own->is_walked = false;
    all->visit_count -= own->ahead.count;
    own->ahead.count = 0;
    double now = (double)self->now;
    flat_box box = forecast_box(track_of(own), now, now + LOOK_MS, 0);
    for (uint32_t i = 0; i < own->bends.count; i++)
        box = box_joining(box, box_around(own->bends.items[i], 0));
    index_find_filed(self, LAYER_ZONES, box_with_jump(box, &all->jump), &all->found);
    if (!is_jump(&all->jump))
        drop_clear_zones(self, track_of(own), &all->found);
    all->looker = own;
    all->marks++;
    run_look(self, solve_next_zones);
}

static void forget_crossings(room *self, agent_zones *own, uint32_t zone_id) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < own->ahead.count; i++)
        if (own->ahead.items[i].zone_id != zone_id)
            own->ahead.items[kept++] = own->ahead.items[i];
    self->zones->visit_count -= own->ahead.count - kept;
    own->ahead.count = kept;
}

static void solve_for_zone(room *self, zone *area, agent_zones *own, bool is_member) {
    if (own->mark == self->zones->marks)
        return;
    own->mark = self->zones->marks;
    charge(self, WORK_TO_WAKE);
    visit *stay = is_member ? find_visit(self, own, area) : NULL;
    if (stay && area->has_changed)
        renew_visit(self, own, stay);
    forget_crossings(self, own, area->terms.zone_id);
    solve_crossings(self, area, own, stay);
    schedule_agent(self, own);
}

static bool solve_next_agents(room *self, void *unused) {
    (void)unused;
    room_zones *all = self->zones;
    zone *area = all->looking_zone;
    uint32_t members = area->members.count, found = members + all->found.count;
    uint32_t count = found + (area->has_changed ? all->riders.count : 0);
    for (uint64_t pause = self->work + WORK_PER_STEP; all->next < count; all->next++) {
        if (self->work >= pause)
            return false;
        uint32_t i = all->next;
        charge(self, i % 2);
        agent_zones *own = i < members ? area->members.items[i]
                           : i < found ? all->found.items[i - members]->mover->zones
                                       : all->riders.items[i - found];
        // On an unchanged course, those who move have seen the zone coming themselves.
        if (area->has_changed || own->stands)
            solve_for_zone(self, area, own, i < members);
    }
    area->has_changed = false;
    area->jump = (jump){0};
    return true;
}

static void follow_carrier(room *self, zone *area) {
    forecast *own = &area->entry.forecast;
    own->pieces.count = 0;
    if (!carrier_of(area)) {
        array_push(&own->pieces, {0, INFINITY, .start = with_offset(area, (point3){0})});
        return;
    }
    const forecast *track = track_of(carrier_of(area));
    for (const forecast_piece *piece = forecast_piece_at(track, (double)self->now);
         piece <= array_last(&track->pieces); piece++) {
        array_push(&own->pieces, *piece);
        array_last(&own->pieces)->start = with_offset(area, piece->start);
    }
    charge(self, own->pieces.count / 4);
}

static flat_box zone_box(const room *self, const zone *area, uint64_t until) {
    flat_box box = forecast_box(&area->entry.forecast, (double)self->now, (double)until, 0);
    box = box_with_jump(
        box, &(jump){with_offset(area, area->jump.from), with_offset(area, area->jump.to)});
    nav_point min = area->outline.min, max = area->outline.max;
    return (flat_box){box.min_x + min.x, box.min_z + min.z, box.max_x + max.x, box.max_z + max.z};
}

void look_for_agents(room *self, zone *area) {
    room_zones *all = self->zones;
    if (area->has_changed) {
        area->course = ++all->courses;
        area->reach = nav_shape_reach(&area->terms.shape) + ROUNDING_MM;
    }
    follow_carrier(self, area);
    index_file(self, &area->entry, zone_box(self, area, self->now + TRACK_MS));
    deadline_set(&all->zones_due, &area->due, area->expires);
    if (!area->has_changed && !all->standing_count)
        return;
    index_find_all(self, zone_box(self, area, self->now + LOOK_MS), &all->found);
    // What they had been found to cross on an earlier course comes to nothing.
    if (!is_jump(&area->jump))
        drop_clear_agents(self, area, &all->found);
    all->looking_zone = area;
    all->marks++;
    run_look(self, solve_next_agents);
}

static void wake_zone(room *self, zone *area) {
    if (!area->has_ended && area->expires <= self->now)
        zone_end(self, area);
    if (!area->has_ended) {
        look_for_agents(self, area);
    } else if (area->members.count) {
        agent_zones *own = *array_last(&area->members);
        leave_zone(self, own, area, agent_world_position(self, own->mover, self->now));
        schedule_agent(self, own);
    } else {
        emit(self, &(room_output){.kind = OUTPUT_ZONE_GONE, .zone = &area->terms});
        zone_free(self, area);
    }
}

// The caller schedules it again.
static void set_rank(room *self, agent_zones *own, uint32_t rank) {
    if (own->due.rank != rank)
        deadline_set(&self->zones->agents_due, &own->due, DEADLINE_NEVER);
    own->due.rank = rank;
}

// Others may have come into the same brush, or its carrier may have jumped too. So before it is
// shown or hidden, the other agents that are due look, and then their zones.
static bool waits_for_brush(room *self, agent_zones *own) {
    const schedule *zones = &self->zones->zones_due;
    if (!(own->due.rank & RANK_LAST)) {
        charge(self,
               (uint64_t)own->visits.count * (1 + own->mover->covers.count) / SCANNED_PER_UNIT);
        add_covers(own);
        set_rank(self, own, own->due.rank | RANK_LAST);
        schedule_agent(self, own);
        return true;
    }
    if (schedule_next(zones) > self->now)
        return false;
    wake_zone(self, OWNER_OF(schedule_first(zones), zone, due));
    return true;
}

static void wake_agent(room *self, agent_zones *own) {
    if (make_crossings(self, own))
        return;
    if (own->looks_at <= self->now) {
        look_for_zones(self, own);
        return;
    }
    if (own->covers_are_stale && waits_for_brush(self, own))
        return;
    set_rank(self, own, own->mover->id);
    settle_covers(self, own);
    settle_speed(self, own);
    schedule_agent(self, own);
}

uint64_t zones_due(const room *self) {
    if (!self->zones)
        return ROOM_NEVER;
    uint64_t agents = schedule_next(&self->zones->agents_due),
             zones = schedule_next(&self->zones->zones_due);
    return SMALLER(agents, zones);
}

void zones_wake(room *self) {
    room_zones *all = self->zones;
    if (schedule_next(&all->agents_due) <= self->now)
        wake_agent(self, OWNER_OF(schedule_first(&all->agents_due), agent_zones, due));
    else
        wake_zone(self, OWNER_OF(schedule_first(&all->zones_due), zone, due));
}
