#include "world/space/frames.h"

#include "nav/locate.h"
#include "world/core/work.h"
#include "world/space/saved.h"

// Past this many takeovers in the time remembered, the oldest are forgotten early.
#define LEG_LIMIT 128
// Covers the history of positions, and a client's lag.
#define MEMORY_MS (3 * ROOM_HISTORY_MS)
#define ROUNDING_MM 2

typedef struct glide_leg {
    part_glide glide;
    map_placement berth;
    transform from_berth; // To the part's own frame.
} glide_leg;

// Of a part that has glided in this room.
typedef struct voyage {
    ARRAY(glide_leg) legs;
    move_frame for_moves;
    uint64_t departed, docked; // The last is ROOM_NEVER during a glide.
} voyage;

typedef struct room_frames {
    glide_array glides;
    const part_glide *first_to_end;
    id_map voyages; // By frame.
} room_frames;

void frames_open(room *self) {
    self->frames = NEW(room_frames, 1);
}

void frames_close(room *self) {
    id_map *voyages = &self->frames->voyages;
    for (uint32_t i = 0; i < voyages->capacity; i++) {
        voyage *each = voyages->slots[i].value;
        if (each)
            array_free(&each->legs);
        free(each);
    }
    id_map_free(voyages);
    array_free(&self->frames->glides);
    free(self->frames);
}

static voyage *voyage_of(const room *self, frame_id frame) {
    return id_map_get(&self->frames->voyages, frame);
}

const glide_array *frames_glides(const room *self) {
    return &self->frames->glides;
}

bool frames_were_used(const room *self) {
    return self->frames->voyages.count > 0;
}

const part_glide *frames_find_glide(const room *self, uint32_t part) {
    const voyage *own = voyage_of(self, frame_of_part(part));
    return own && own->docked == ROOM_NEVER ? &array_last(&own->legs)->glide : NULL;
}

const part_glide *frames_first_to_end(const room *self) {
    return self->frames->first_to_end;
}

static void find_first_to_end(room_frames *own) {
    own->first_to_end = NULL;
    for (uint32_t i = 0; i < own->glides.count; i++)
        if (!own->first_to_end || glide_end(&own->glides.items[i]) < glide_end(own->first_to_end))
            own->first_to_end = &own->glides.items[i];
}

// Where the part is in the list, or would be.
static uint32_t slot_of(const glide_array *glides, uint32_t part) {
    uint32_t slot = 0;
    while (slot < glides->count && glides->items[slot].part < part)
        slot++;
    return slot;
}

static voyage *depart(room *self, uint32_t part, uint32_t slot) {
    glide_array *glides = &self->frames->glides;
    array_push(glides, {0});
    memmove(glides->items + slot + 1, glides->items + slot,
            (glides->count - 1 - slot) * sizeof *glides->items);
    voyage *own = voyage_of(self, frame_of_part(part));
    if (!own) {
        own = NEW(voyage, 1);
        id_map_put(&self->frames->voyages, frame_of_part(part), own);
    }
    transform berth = map_part_pose(self->map, part);
    own->for_moves = (move_frame){part, map_part_name(self->map, part), transform_inverse(&berth)};
    own->departed = self->now;
    own->docked = ROOM_NEVER;
    return own;
}

void frames_set_glide(room *self, part_glide glide) {
    uint32_t slot = slot_of(&self->frames->glides, glide.part);
    voyage *own = frames_find_glide(self, glide.part) ? voyage_of(self, frame_of_part(glide.part))
                                                      : depart(self, glide.part, slot);
    self->frames->glides.items[slot] = glide;
    find_first_to_end(self->frames);
    uint32_t stale = own->legs.count == LEG_LIMIT;
    while (stale + 1 < own->legs.count &&
           own->legs.items[stale + 1].glide.start_time + MEMORY_MS < self->now)
        stale++;
    own->legs.count -= stale;
    if (stale)
        memmove(own->legs.items, own->legs.items + stale, own->legs.count * sizeof(glide_leg));
    array_push(&own->legs,
               {glide, map_part_placement(self->map, glide.part), own->for_moves.to_part});
}

void frames_end_glide(room *self, uint32_t part) {
    if (!frames_find_glide(self, part))
        return;
    glide_array *glides = &self->frames->glides;
    uint32_t slot = slot_of(glides, part);
    memmove(glides->items + slot, glides->items + slot + 1,
            (--glides->count - slot) * sizeof *glides->items);
    voyage_of(self, frame_of_part(part))->docked = self->now;
    find_first_to_end(self->frames);
}

static const glide_leg *leg_at(const voyage *own, uint64_t time) {
    const glide_leg *leg = array_last(&own->legs);
    while (leg > own->legs.items && leg->glide.start_time > time)
        leg--;
    return leg;
}

transform part_pose_at(const room *self, uint32_t part, uint64_t time) {
    const voyage *own = voyage_of(self, frame_of_part(part));
    return own && time < own->docked ? glide_pose_at(&leg_at(own, time)->glide, time)
                                     : map_part_pose(self->map, part);
}

bool part_departed_since(const room *self, uint32_t part, uint64_t since, transform *berth) {
    const voyage *own = voyage_of(self, frame_of_part(part));
    if (!own || own->departed < since)
        return false;
    *berth = transform_inverse(&own->for_moves.to_part);
    return true;
}

transform frame_to_world(const room *self, frame_id frame, uint64_t time) {
    if (frame == WORLD_FRAME)
        return transform_identity();
    const glide_leg *leg = leg_at(voyage_of(self, frame), time);
    transform pose = glide_pose_at(&leg->glide, time);
    return transform_compose(&pose, &leg->from_berth);
}

transform frame_to_frame(const room *self, frame_id from, frame_id to) {
    if (from == to)
        return transform_identity();
    transform out = frame_to_world(self, from, self->now),
              back = frame_to_world(self, to, self->now);
    back = transform_inverse(&back);
    return transform_compose(&back, &out);
}

vec3 point_in_frame(const room *self, vec3 point, frame_id from, frame_id to) {
    if (from == to)
        return point;
    transform change = frame_to_frame(self, from, to);
    return transform_point(&change, point);
}

double frame_speed(const room *self, frame_id frame, vec3 point) {
    if (frame == WORLD_FRAME)
        return 0;
    const glide_leg *leg = array_last(&voyage_of(self, frame)->legs);
    const part_glide *glide = &leg->glide;
    double angle = 2 * acos(fmin(1, quaternion_dot(glide->from.rotation, glide->to.rotation)));
    double radius = vec3_distance(transform_point(&leg->from_berth, point), (vec3){0, 0, 0});
    double way =
        vec3_distance(point3_to_mm(glide->from.position), point3_to_mm(glide->to.position));
    return (way + angle * radius) * 1000 / glide->duration;
}

const move_frame *frame_for_moves(const room *self, frame_id frame) {
    return frame == WORLD_FRAME ? NULL : &voyage_of(self, frame)->for_moves;
}

// `point` is in the part's own frame.
static bool may_reach_part(const map_generation *map, uint32_t part, point3 point, double reach) {
    point3 corners[8];
    map_part_bounds(map, part, corners);
    point3 a = corners[0], b = corners[7];
    return point.x >= fmin(a.x, b.x) - reach && point.x <= fmax(a.x, b.x) + reach &&
           point.y >= a.y - reach && point.y <= b.y + reach && point.z >= a.z - reach &&
           point.z <= b.z + reach;
}

bool sample_gliding_parts(room *self, uint32_t profile, vec3 point, uint32_t radius,
                          uint32_t height, place *out) {
    const glide_array *glides = &self->frames->glides;
    double nearest = INFINITY, reach = ((double)radius + height + ROUNDING_MM) / 1000;
    charge(self, (uint64_t)WORK_TO_VISIT * glides->count);
    for (uint32_t i = 0; i < glides->count; i++) {
        const part_glide *glide = &glides->items[i];
        transform pose = glide_pose_at(glide, self->now);
        if (!may_reach_part(self->map, glide->part, transform_undo(&pose, vec3_to_metres(point)),
                            reach))
            continue;
        place found = {.frame = frame_of_part(glide->part)};
        vec3 aboard = point_in_frame(self, point, WORLD_FRAME, found.frame);
        charge(self, WORK_TO_TRACE);
        if (nav_sample(map_view_in(self->map, profile, found.frame), aboard, radius, height,
                       &found.spot) &&
            vec3_distance(aboard, found.spot.position) < nearest) {
            nearest = vec3_distance(aboard, found.spot.position);
            *out = found;
        }
    }
    return nearest < INFINITY;
}

bool sample_place(room *self, uint32_t profile, vec3 point, place *out) {
    const agent_profile *rules = &self->profiles[profile];
    *out = (place){.frame = WORLD_FRAME};
    bool is_ashore = nav_sample(map_view(self->map, profile), point, rules->sample_radius,
                                rules->sample_height, &out->spot);
    place aboard = {0};
    if (!sample_gliding_parts(self, profile, point, rules->sample_radius, rules->sample_height,
                              &aboard))
        return is_ashore;
    vec3 on_part = point_in_frame(self, aboard.spot.position, aboard.frame, WORLD_FRAME);
    if (!is_ashore ||
        vec3_distance(point, on_part) <= vec3_distance(point, out->spot.position) + ROUNDING_MM)
        *out = aboard;
    return true;
}

bool frames_remember(const room *self, frame_id frame) {
    return voyage_of(self, frame);
}

static const void *get_voyage(saving *to, const void *owner, uint32_t *cursor, void *record) {
    (void)record;
    const voyage *found = NULL;
    while (!found && ((const room_frames *)owner)->voyages.count &&
           *cursor < map_part_count(to->room->map))
        found = voyage_of(to->room, frame_of_part((*cursor)++));
    return found;
}

// It is filed under the world's frame until its part is known.
static void *make_voyage(loading *from, void *owner) {
    (void)from;
    voyage *own = NEW(voyage, 1);
    id_map_put(&((room_frames *)owner)->voyages, WORLD_FRAME, own);
    return own;
}

static void put_voyage(loading *from, void *owner, void *record) {
    room_frames *all = owner;
    voyage *own = record;
    uint32_t part = own->for_moves.part;
    if (!load_requires(from, own->legs.count && !voyage_of(from->room, frame_of_part(part)),
                       "a voyage has no glide, or no part of its own"))
        return;
    id_map_put(&all->voyages, frame_of_part(part), id_map_remove(&all->voyages, WORLD_FRAME));
    for (uint32_t i = 0; i < own->legs.count; i++)
        own->legs.items[i].glide.part = part;
    own->for_moves.name = map_part_name(from->room->map, part);
    own->for_moves.to_part = array_last(&own->legs)->from_berth;
    if (own->docked == ROOM_NEVER)
        array_push(&all->glides, array_last(&own->legs)->glide);
}

static void leg_restored(loading *from, void *value) {
    glide_leg *leg = value;
    load_requires(from,
                  leg->glide.duration && placement_is_sound(&leg->glide.from) &&
                      placement_is_sound(&leg->glide.to) && placement_is_sound(&leg->berth) &&
                      quaternion_dot(leg->glide.from.rotation, leg->glide.to.rotation) >= 0,
                  "a glide has no duration or no rotation");
    transform berth = transform_of(leg->berth.position, leg->berth.rotation, false);
    leg->from_berth = transform_inverse(&berth);
}

static int compare_glides(const void *a, const void *b) {
    return ORDER(((const part_glide *)a)->part, ((const part_glide *)b)->part);
}

static void frames_restored(loading *from, void *value) {
    room_frames *own = value;
    const index_array *gliding = map_gliding_parts(from->room->map);
    array_sort(&own->glides, compare_glides);
    bool agree = own->glides.count == gliding->count && gliding->count <= ROOM_GLIDE_LIMIT;
    for (uint32_t i = 0; agree && i < gliding->count; i++)
        agree = own->glides.items[i].part == gliding->items[i];
    load_requires(from, agree, "the parts that glide are not those that have glides");
    find_first_to_end(own);
}

static const saved_adapter voyages = {get_voyage, put_voyage, make_voyage};

// clang-format off
#define SAVED_STRUCT glide_leg
SAVED_TYPE(saved_glide, "SavedGlide", leg_restored,
    SAVE(1, glide.from, AS(saved_placement)),
    SAVE(2, glide.to, AS(saved_placement)),
    SAVE(3, glide.start_time, AS_PAST),
    SAVE(4, glide.duration, AS_U32),
    SAVE(5, berth, AS(saved_placement)),
    DERIVED(glide.part), DERIVED(from_berth));
#undef SAVED_STRUCT

#define SAVED_STRUCT voyage
SAVED_TYPE(saved_voyage, "SavedVoyage", NULL,
    SAVE(1, for_moves.part, AS_PART),
    SAVE_ARRAY(2, legs, LEG_LIMIT, AS(saved_glide)),
    SAVE(3, departed, AS_PAST),
    SAVE(4, docked, AS_DEADLINE),
    DERIVED(for_moves.name), DERIVED(for_moves.to_part));
#undef SAVED_STRUCT

#define SAVED_STRUCT room_frames
SAVED_TYPE(saved_frames, "SavedRoom", frames_restored,
    SAVE_BY(30, voyages, voyage, NAV_PART_LIMIT, AS(saved_voyage)),
    ADAPTED(voyages), DERIVED(glides), DERIVED(first_to_end));
// clang-format on
