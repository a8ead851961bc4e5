// Places for followers with bodies: rings round a prey that stands, and arcs behind one that walks.
// They are given out by least squared distance, so that no two followers' ways cross.
#include "nav/locate.h"
#include "nav/trace.h"
#include "world/crowd/assignment.h"
#include "world/crowd/chase.h"

#define PACK_LIMIT 64
#define RING_LIMIT 16
#define RING_PLACE_LIMIT 64
// In body widths: between rings, and between neighbours in one.
#define RING_PITCH 1.15
#define PLACE_PITCH 1.2
// A few followers spread out round their prey, up to this far apart.
#define SPREAD_MM 2000
#define TRAILING_ARC 2.8 // Radians.
// The arcs are made anew once the cosine of the prey's turn is below this.
#define TURNED_BACK (-0.2)
// One that is this much nearer than it was asked to come does not back away.
#define WELL_INSIDE_MM 2000
#define SAME_PLACE_MM 10
#define OUTER_RING_COST 1e13
// In a pack that has closed up, a way counts so many times: out of a place in the first ring, where
// a body is hemmed in; and to one, so that a gap there goes to the nearest that can walk to it.
#define HEMMED_IN_WEIGHT 10
#define FIRST_RING_WEIGHT 3

typedef struct member {
    agent *mover;
    nav_point offset;
    double gap, distance; // From the prey: now, and in the first ring.
} member;

typedef struct ring_place {
    nav_point bearing;
    uint32_t ring;
} ring_place;

// Members that keep much the same distance, and share rings.
typedef struct band {
    room *room;
    const pack *pack;
    member *members;
    uint32_t count;
    const nav_view *view;
    nav_spot centre;
    double width; // Of its widest body.
    double inner; // The radius of its first ring, for its first member.
    double pitch;
    ring_place places[PACK_LIMIT + RING_PLACE_LIMIT];
    uint32_t place_count;
} band;

static bool find_centre(room *self, const agent *mover, vec3 point, nav_spot *out) {
    const agent_profile *profile = profile_of(self, mover);
    const nav_view *view = view_of(self, mover);
    uint32_t from = path_of(mover).corners[path_point_of(self, mover).segment].spot.polygon;
    charge(self, WORK_TO_TRACE);
    return nav_is_open(view, from) &&
           nav_sample(view, point, profile->sample_radius, profile->sample_height, out) &&
           nav_reaches(view, from, out->polygon);
}

// The nearest that can get to the prey, nearest first.
static uint32_t gather_members(room *self, const agent *prey, const sighting *seen,
                               member *members) {
    uint32_t count = 0;
    for (agent *mover = prey->following->first_follower; mover; mover = mover->following->next) {
        charge(self, WORK_TO_VISIT);
        if (!has_body(mover) || mover->frame != prey->frame)
            continue;
        member next = {mover, .offset = offset_from(self, mover, seen)};
        next.gap = point_length(next.offset);
        nav_spot centre;
        if ((count == PACK_LIMIT && next.gap >= members[count - 1].gap) ||
            !find_centre(self, mover, seen->point, &centre))
            continue;
        next.distance = chase_distance(mover, prey, &mover->following->step);
        if (next.gap < next.distance - WELL_INSIDE_MM)
            next.distance = fmax(next.gap, chase_distance(mover, prey, &(move_request){0}));
        count += count < PACK_LIMIT;
        uint32_t i = count - 1;
        for (; i > 0 && members[i - 1].gap > next.gap; i--)
            members[i] = members[i - 1];
        members[i] = next;
    }
    return count;
}

static void sort_by_distance(member *members, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        for (uint32_t k = i; k > 0 && members[k - 1].distance > members[k].distance; k--)
            SWAP(members[k], members[k - 1]);
}

// The ground behind a walking prey changes, so there each follower looks for itself.
static void add_ring(band *self, uint32_t ring, double spacing) {
    double radius = self->inner + ring * self->pitch;
    double step = 2 * asin(fmin(1, spacing / (2 * radius)));
    nav_point heading = self->pack->heading, first = self->members[0].offset;
    bool trails = point_length(heading) > 0;
    double fitting = trails ? 1 + TRAILING_ARC / step : 2 * M_PI / step + 1e-6;
    uint32_t count = (uint32_t)fmin(fitting, RING_PLACE_LIMIT);
    step = trails ? step : 2 * M_PI / count;
    double start = trails ? atan2(-heading.z, -heading.x) - step * (count - 1) / 2
                          : atan2(first.z, first.x) + step * (ring % 2) / 2;
    for (uint32_t i = 0; i < count; i++) {
        nav_point bearing = {cos(start + i * step), sin(start + i * step)};
        nav_point at = nav_point_plus(flat_point(self->centre.position), bearing, radius);
        nav_spot spot;
        charge(self->room, WORK_TO_TRACE);
        if (trails || nav_walks_to(self->view, self->centre, nav_point_round_in_range(at), &spot))
            self->places[self->place_count++] = (ring_place){bearing, ring};
    }
}

static void lay_out(band *self) {
    double tight = PLACE_PITCH * self->width;
    double even = 2 * self->inner * sin(M_PI / LARGER(self->count, 2));
    if (point_length(self->pack->heading) == 0 && fmin(even, SPREAD_MM) > tight) {
        add_ring(self, 0, fmin(even, SPREAD_MM));
        if (self->place_count < self->count)
            self->place_count = 0;
    }
    for (uint32_t ring = 0; ring < RING_LIMIT && self->place_count < self->count; ring++)
        add_ring(self, ring, tight);
}

static nav_point place_for(const band *self, const member *taker, const ring_place *station) {
    double radius = self->inner + taker->distance - self->members[0].distance;
    return nav_point_plus((nav_point){0}, station->bearing, radius + station->ring * self->pitch);
}

static double weighed_way(const band *self, const member *taker, const ring_place *station) {
    double way = nav_point_distance(taker->offset, place_for(self, taker, station));
    if (!self->pack->retries)
        return way;
    bool is_hemmed_in = taker->gap < self->inner + self->pitch / 2;
    return way * (is_hemmed_in ? HEMMED_IN_WEIGHT : 1) * (station->ring ? 1 : FIRST_RING_WEIGHT);
}

// Gives how far from the prey its bodies reach.
static double give_places(band *self, void (*moved)(room *self, agent *mover)) {
    uint32_t rows = SMALLER(self->count, self->place_count), columns = self->place_count;
    uint32_t chosen[PACK_LIMIT];
    double *costs = NEW(double, (size_t)rows *columns), edge = 0;
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++) {
            const ring_place *station = &self->places[column];
            double way = weighed_way(self, &self->members[row], station);
            bool is_outer = station->ring == self->places[columns - 1].ring;
            costs[row * columns + column] = way * way + (is_outer ? OUTER_RING_COST : 0);
        }
    charge(self->room, assign_cheapest(costs, rows, columns, chosen) / SCANNED_PER_UNIT);
    free(costs);
    for (uint32_t row = 0; row < rows; row++) {
        agent *mover = self->members[row].mover;
        following *own = mover->following;
        nav_point station = place_for(self, &self->members[row], &self->places[chosen[row]]);
        own->is_in_first_ring = self->places[chosen[row]].ring == 0;
        bool tries_again =
            self->pack->retries && !is_moving(self->room, mover) &&
            misses_place(own, nav_point_distance(station, self->members[row].offset));
        if (!own->has_place || tries_again ||
            nav_point_distance(station, own->place) > SAME_PLACE_MM)
            moved(self->room, mover);
        own->has_place = own->keeps_place = true;
        own->place = station;
        edge = fmax(edge, point_length(station) + RING_PITCH * mover->radius);
    }
    return edge;
}

static void form_pack(room *self, agent *prey, const sighting *seen,
                      void (*moved)(room *self, agent *mover)) {
    pack *own = &prey->following->pack;
    member members[PACK_LIMIT];
    uint32_t count = gather_members(self, prey, seen, members);
    sort_by_distance(members, count);
    own->edge = 0;
    // One follower alone needs no place: it keeps its distance on whatever side it comes from.
    for (uint32_t first = 0; count > 1 && first < count;) {
        band next = {self, own, members + first, .view = view_of(self, members[first].mover)};
        double spread = 0;
        for (; first < count; first++, next.count++) {
            double beyond = members[first].distance - next.members[0].distance;
            double width = fmax(next.width, 2.0 * members[first].mover->radius);
            if (beyond > width)
                break;
            next.width = width;
            spread = beyond;
        }
        next.inner = fmax(next.members[0].distance, own->edge + next.width / 2);
        next.pitch = RING_PITCH * next.width + spread;
        find_centre(self, next.members[0].mover, seen->point, &next.centre);
        lay_out(&next);
        own->edge = fmax(own->edge, give_places(&next, moved));
    }
    for (agent *mover = prey->following->first_follower; mover; mover = mover->following->next) {
        following *its = mover->following;
        if (its->has_place && !its->keeps_place)
            moved(self, mover);
        its->has_place = its->keeps_place;
        its->keeps_place = false;
    }
}

bool places_refresh(room *self, agent *prey, void (*moved)(room *self, agent *mover)) {
    pack *own = &prey->following->pack;
    sighting seen = sight_prey(self, prey->frame, prey);
    double speed = point_length(seen.velocity);
    nav_point heading = nav_point_plus((nav_point){0}, seen.velocity, speed > 0 ? 1 / speed : 0);
    bool stood = point_length(own->heading) == 0;
    bool has_changed =
        seen.stands ? !stood || vec3_distance(own->centre, seen.point) > SAME_PLACE_MM
                    : speed > 0 && (stood || nav_point_dot(heading, own->heading) < TURNED_BACK);
    if (!has_changed && !own->is_stale)
        return true;
    if (self->now < own->formed + CHASE_INTERVAL_MS)
        return false;
    *own = (pack){.formed = self->now,
                  .reacts_at = own->reacts_at,
                  .centre = seen.point,
                  .heading = heading,
                  .retries = has_changed ? 0 : own->retries};
    form_pack(self, prey, &seen, moved);
    return true;
}
