// When one agent crosses the edge of one zone. As the zone sees it, the agent moves in straight
// stretches. Where heights may matter, they are tried along each stretch that is inside the
// outline.
#include "world/zones/private.h"

#include "world/space/floors.h"

#define FLOOR_STEP_MM 500
#define FLOOR_STEP_LIMIT 16
#define FLOOR_PRECISION_MS 0.25

typedef enum height_match {
    HEIGHTS_UNTRIED,
    HEIGHTS_MATCH,
    HEIGHTS_DIFFER,
    HEIGHTS_VARY,
} height_match;

typedef struct solver {
    room *room;
    zone *area;
    agent_zones *own, *carrier;
    bool is_inside;
    height_match heights;
} solver;

// How the agent moves from the zone's centre.
typedef struct stretch {
    double since, until;
    nav_point from, to;
    double speed; // Of the faster of the two, in millimetres a millisecond.
} stretch;

static vec3 centre_at(solver *self, double time) {
    vec3 centre = self->area->terms.shape.centre;
    if (!self->carrier)
        return centre;
    vec3 carrier = track_position(self->room, self->carrier, time);
    if (!self->area->terms.shape.height)
        carrier = to_ground(profile_of(self->room, self->carrier->mover), carrier);
    return (vec3){carrier.x + centre.x, carrier.y + centre.y, carrier.z + centre.z};
}

static height_match match_heights(solver *self) {
    const nav_shape *shape = &self->area->terms.shape;
    height_range own = track_heights(self->room, self->own), carrier = {0, 0};
    double lift = shape->height ? profile_of(self->room, self->own->mover)->base_offset : 0;
    if (self->carrier) {
        carrier = track_heights(self->room, self->carrier);
        lift -= shape->height ? profile_of(self->room, self->carrier->mover)->base_offset : 0;
    }
    double least = own.low + lift - carrier.high - shape->centre.y;
    double most = own.high + lift - carrier.low - shape->centre.y;
    double reach = shape->height ? shape->height : SAME_FLOOR_MM;
    if (least >= -reach && most <= reach)
        return HEIGHTS_MATCH;
    return shape->height && (least > reach || most < -reach) ? HEIGHTS_DIFFER : HEIGHTS_VARY;
}

static bool is_at_height(solver *self, double time) {
    return shape_reaches_floor(self->room, centre_at(self, time), self->area->terms.shape.height,
                               self->own->mover, track_position(self->room, self->own, time),
                               (uint64_t)time);
}

static void note_at(solver *self, double time, bool is_inside, vec3 position) {
    if (is_inside == self->is_inside)
        return;
    self->is_inside = is_inside;
    charge(self->room, WORK_TO_VISIT);
    array_push(&self->own->ahead,
               {time, self->area->course, self->area->terms.zone_id, is_inside, position});
}

static void note(solver *self, double time, bool is_inside) {
    if (is_inside != self->is_inside)
        note_at(self, time, is_inside, track_position(self->room, self->own, time));
}

// Between two times in which it is inside the outline.
static void follow_heights(solver *self, double since, double until, double speed) {
    if (self->heights == HEIGHTS_UNTRIED)
        self->heights = match_heights(self);
    note(self, since,
         self->heights == HEIGHTS_VARY ? is_at_height(self, since)
                                       : self->heights == HEIGHTS_MATCH);
    if (self->heights != HEIGHTS_VARY)
        return;
    int steps = (int)fmin(ceil((until - since) * speed / FLOOR_STEP_MM), FLOOR_STEP_LIMIT);
    for (int i = 1; i <= steps; i++) {
        double before = since + (until - since) * (i - 1) / steps;
        double after = since + (until - since) * i / steps;
        if (is_at_height(self, after) == self->is_inside)
            continue;
        while (after - before > FLOOR_PRECISION_MS) {
            double middle = (before + after) / 2;
            *(is_at_height(self, middle) == self->is_inside ? &before : &after) = middle;
        }
        note(self, after, !self->is_inside);
    }
}

static void follow(solver *self, const stretch *way) {
    nav_span spans[NAV_SPAN_LIMIT];
    uint32_t count = nav_outline_spans(&self->area->outline, way->from, way->to, spans);
    double length = way->until - way->since;
    charge(self->room, WORK_TO_VISIT + self->area->outline.corner_count / 8);
    if (!count || spans[0].from > 0)
        note(self, way->since, false);
    for (uint32_t i = 0; i < count; i++) {
        double leaves = SMALLER(way->since + length * spans[i].to, way->until);
        follow_heights(self, SMALLER(way->since + length * spans[i].from, leaves), leaves,
                       way->speed);
        if (spans[i].to < 1)
            note(self, leaves, false);
    }
}

static nav_point offset_between(point3 own, point3 centre) {
    return (nav_point){own.x - centre.x, own.z - centre.z};
}

static nav_point offset_at(const solver *self, double time) {
    return offset_between(forecast_point(track_of(self->own), time),
                          forecast_point(&self->area->entry.forecast, time));
}

// Whether it is plain at a glance that an agent which is outside stays there.
static inline bool stays_clear(const zone *area, const forecast *track, double now) {
    double ends = now + LOOK_MS;
    const forecast_piece *own = forecast_piece_at(track, now);
    const forecast_piece *centre = forecast_piece_at(&area->entry.forecast, now);
    nav_point from = offset_between(piece_point(own, now), piece_point(centre, now));
    nav_point to = offset_between(piece_point(own, ends), piece_point(centre, ends));
    nav_point step = {to.x - from.x, to.z - from.z};
    double along = -nav_point_dot(from, step), length = nav_point_dot(step, step);
    double reach = area->reach * area->reach, excess = nav_point_dot(from, from) - reach;
    bool passes_by = (along <= 0) | (along >= length) | (along * along < excess * length);
    return (own->until >= ends) & (centre->until >= ends) & (excess > 0) &
           (nav_point_dot(to, to) > reach) & passes_by;
}

// These two keep an entry with no branch, since the processor cannot foresee which.

void drop_clear_zones(room *self, const forecast *track, entry_array *zones) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < zones->count; i++) {
        const zone *area = zone_of(zones->items[kept] = zones->items[i]);
        kept += !area->has_changed && !stays_clear(area, track, (double)self->now);
    }
    charge(self, zones->count / 4);
    zones->count = kept;
}

void drop_clear_agents(room *self, const zone *area, entry_array *agents) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < agents->count; i++) {
        const index_entry *entry = agents->items[kept] = agents->items[i];
        kept += !stays_clear(area, &entry->forecast, (double)self->now);
    }
    charge(self, agents->count / 2);
    agents->count = kept;
}

static double speed_of(const forecast_piece *piece) {
    return fabs(piece->velocity.x) + fabs(piece->velocity.y) + fabs(piece->velocity.z);
}

static void follow_tracks(solver *self) {
    double since = (double)self->room->now, ends = since + LOOK_MS;
    const forecast_piece *own = forecast_piece_at(track_of(self->own), since);
    const forecast_piece *centre = forecast_piece_at(&self->area->entry.forecast, since);
    for (;;) {
        double until = SMALLER(ends, SMALLER(own->until, centre->until));
        follow(self, &(stretch){since, until,
                                offset_between(piece_point(own, since), piece_point(centre, since)),
                                offset_between(piece_point(own, until), piece_point(centre, until)),
                                LARGER(speed_of(own), speed_of(centre))});
        if (until >= ends)
            return;
        since = until;
        own += own->until <= until;
        centre += centre->until <= until;
    }
}

static vec3 position_in_jump(const solver *self, const jump *own, double fraction) {
    return track_on_wire(self->room, self->own, point3_between(own->from, own->to, fraction));
}

static jump jump_or_stand(const solver *self, const jump *way, agent_zones *own) {
    vec3 at = own ? to_ground(profile_of(self->room, own->mover),
                              track_position(self->room, own, (double)self->room->now))
                  : (vec3){0};
    return is_jump(way) ? *way : (jump){{at.x, at.y, at.z}, {at.x, at.y, at.z}};
}

static void follow_jump(solver *self, jump own, jump carrier) {
    room *host = self->room;
    double now = (double)host->now;
    nav_span spans[NAV_SPAN_LIMIT];
    uint32_t count = nav_outline_spans(
        &self->area->outline, offset_between(own.from, with_offset(self->area, carrier.from)),
        offset_between(own.to, with_offset(self->area, carrier.to)), spans);
    for (uint32_t i = 0; i < count; i++) {
        // Where it was before is known already.
        vec3 edge = position_in_jump(self, &own, spans[i].from);
        if (spans[i].from > 0 &&
            shape_reaches_floor(host, centre_at(self, now), self->area->terms.shape.height,
                                self->own->mover, edge, host->now))
            note_at(self, now, true, edge);
        if (spans[i].to < 1)
            note_at(self, now, false, position_in_jump(self, &own, spans[i].to));
    }
}

static void follow_jumps(solver *self) {
    const jump *way = &self->room->zones->jump;
    if (!is_jump(way) && !is_jump(&self->area->jump))
        return;
    jump own = jump_or_stand(self, way, self->own);
    jump carrier = jump_or_stand(self, &self->area->jump, self->carrier);
    for (uint32_t i = 0; is_jump(way) && i < self->own->bends.count; i++) {
        point3 bend = self->own->bends.items[i];
        follow_jump(self, (jump){own.from, bend}, (jump){carrier.from, carrier.from});
        own.from = bend;
    }
    follow_jump(self, own, carrier);
}

// Whether the first two crossings only take back one that has just been made.
static bool is_rounding(const solver *self, const crossing *first) {
    const nav_outline *outline = &self->area->outline;
    uint64_t now = self->room->now;
    bool has_just_left = self->own->left_at == now && self->area->left_at == now;
    return first[0].time <= (double)now && (!first[0].enters || has_just_left) &&
           nav_outline_edge_distance(outline, offset_at(self, first[0].time)) <= ROUNDING_MM &&
           nav_outline_edge_distance(
               outline, offset_at(self, (first[0].time + first[1].time) / 2)) <= ROUNDING_MM;
}

// A leaving is always kept, so that every entering has one.
static void keep_within_limit(room_zones *all, crossing_array *ahead, uint32_t first) {
    if (all->visit_count + ahead->count - first > ROOM_VISIT_LIMIT && ahead->count > first) {
        uint32_t kept = first + !ahead->items[first].enters;
        all->missed_count += ahead->count - kept;
        ahead->count = kept;
    }
    all->visit_count += ahead->count - first;
}

void solve_crossings(room *self, zone *area, agent_zones *own, const visit *stay) {
    solver pair = {self, area, own, carrier_of(area), stay != NULL, HEIGHTS_UNTRIED};
    crossing_array *ahead = &own->ahead;
    uint32_t first = ahead->count;
    charge(self, WORK_TO_VISIT);
    bool is_heeded = heeds(area, own->mover, own->teams);
    if (stay && (!is_heeded || stay->is_acted_on != acts_on(area, own->teams)))
        note(&pair, (double)self->now, false);
    if (is_heeded) {
        follow_jumps(&pair);
        uint32_t next = ahead->count;
        follow_tracks(&pair);
        if (ahead->count >= next + 2 && is_rounding(&pair, &ahead->items[next])) {
            ahead->count -= 2;
            memmove(ahead->items + next, ahead->items + next + 2,
                    (ahead->count - next) * sizeof(crossing));
        }
    }
    keep_within_limit(self->zones, ahead, first);
}
