#include "maps/generation.h"

#include <string.h>

#include "base/assert.h"
#include "maps/generation_state.h"
#include "nav/route.h"

// A placement that has crossed the wire is in millimetres and floats.
#define SAME_ROTATION_TOLERANCE 1e-6

static atomic_uint generations_alive;

static bool was_last_reference(atomic_uint *references) {
    unsigned before = atomic_fetch_sub(references, 1);
    ASSERT(before > 0);
    return before == 1;
}

void map_source_release(map_source *source) {
    if (!was_last_reference(&source->references))
        return;
    profile_set_free(&source->profiles);
    nav_surface_release(source->surface);
    map_plan_free(&source->plan);
    shape_grid_free(&source->sight_shapes[false]);
    shape_grid_free(&source->sight_shapes[true]);
    free(source->mesh_bounds);
    free(source->name);
    free(source);
}

void map_ground_release(map_ground *ground) {
    if (!was_last_reference(&ground->references))
        return;
    nav_surface_release(ground->surface);
    free(ground->placements);
    array_free(&ground->unwelded);
    free(ground);
}

map_ground *map_ground_new(const nav_surface *surface, map_placement *placements) {
    map_ground *ground = NEW(map_ground, 1);
    ground->surface = surface;
    ground->placements = placements;
    return ground;
}

static uint32_t first_bare_view(const map_generation *map) {
    return map->source->profiles.count * (1 + map->gliding.count);
}

static uint32_t view_count(const map_generation *map) {
    return first_bare_view(map) * (map->obstacles ? 2 : 1);
}

// Profiles that would have the same view have the same number.
static uint32_t view_number(const map_generation *map, uint32_t profile) {
    return map->obstacles ? obstacle_set_first_alike(map->obstacles, profile)
                          : map->source->profiles.distinct_of[profile];
}

const map_generation *generation_new(map_source *source, map_ground *ground,
                                     const nav_door_set *closed, const obstacle_set *obstacles) {
    map_generation *map = NEW(map_generation, 1);
    atomic_init(&map->references, 1);
    atomic_fetch_add(&generations_alive, 1);
    atomic_fetch_add(&source->references, 1);
    atomic_fetch_add(&ground->references, 1);
    map->source = source;
    map->ground = ground;
    map->closed = *closed;
    map->obstacles = shared_retain(obstacles);
    for (uint32_t i = 0; closed->gliding_parts && i < closed->gliding_parts->count; i++)
        array_push(&map->gliding, closed->gliding_parts->items[i]);
    map->closed.gliding_parts = &map->gliding;
    map->views = memory_new(view_count(map), sizeof *map->views);
    map->guides = NEW(const route_guide *, source->profiles.distinct.count);
    return map;
}

const map_generation *generation_after(const map_generation *map, map_ground *ground,
                                       const nav_door_set *closed, const obstacle_set *obstacles) {
    const map_generation *next = generation_new(map->source, ground, closed, obstacles);
    const profile_set *profiles = &map->source->profiles;
    for (uint32_t i = 0; i < profiles->count; i++) {
        const nav_view *view = atomic_load(&map->views[view_number(map, i)]);
        if (view && !next->guides[profiles->distinct_of[i]])
            next->guides[profiles->distinct_of[i]] = shared_retain(view->guide);
    }
    for (uint32_t i = 0; i < profiles->distinct.count; i++)
        if (!next->guides[i])
            next->guides[i] = shared_retain(map->guides[i]);
    return next;
}

void mark_door(nav_door_set *set, uint32_t door, bool closed) {
    uint64_t bit = UINT64_C(1) << (door % 64);
    set->words[door / 64] = (set->words[door / 64] & ~bit) | (closed ? bit : 0);
}

static bool is_same_placement(const map_placement *a, const map_placement *b) {
    quaternion p = a->rotation, q = b->rotation;
    double sign = p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w < 0 ? -1 : 1;
    double turn = fabs(p.x - sign * q.x) + fabs(p.y - sign * q.y) + fabs(p.z - sign * q.z) +
                  fabs(p.w - sign * q.w);
    return a->removed == b->removed && turn <= SAME_ROTATION_TOLERANCE &&
           vec3_equal(point3_to_mm(a->position), point3_to_mm(b->position));
}

const nav_surface *surface_with(const map_source *source, const map_placement *placements,
                                const index_array *gliding, problem *why) {
    const map_plan *plan = &source->plan;
    nav_part_plan *parts = NEW(nav_part_plan, plan->parts.count);
    bool *changed = NEW(bool, plan->parts.count), any_changed = false;
    for (uint32_t i = 0; i < plan->parts.count; i++) {
        const map_part *part = &plan->parts.items[i];
        bool glides = gliding && indices_find(gliding, i);
        changed[i] = glides || !is_same_placement(&placements[i], &part->placement);
        any_changed |= changed[i];
        parts[i] = (nav_part_plan){
            .name = part->name,
            .mesh = map_plan_mesh(plan, i),
            .placement =
                transform_of(placements[i].position, placements[i].rotation, part->mirror_x),
            .areas = part->areas,
            .cost = part->cost,
            .agent_type = part->agent_type,
            .removed = placements[i].removed,
            .glides = glides,
        };
    }
    nav_layout layout = {.parts = parts,
                         .links = plan->links.items,
                         .doors = plan->door_shapes.items,
                         .part_count = plan->parts.count,
                         .link_count = plan->links.count,
                         .door_count = plan->doors.count,
                         .weld = plan->weld};
    const nav_surface *surface = !source->surface ? nav_surface_build(&layout, why)
                                 : any_changed
                                     ? nav_surface_patch(source->surface, &layout, changed, why)
                                     : nav_surface_retain(source->surface);
    free(changed);
    free(parts);
    return surface;
}

map_placement *planned_placements(const map_plan *plan) {
    map_placement *placements = NEW(map_placement, plan->parts.count);
    for (uint32_t i = 0; i < plan->parts.count; i++)
        placements[i] = plan->parts.items[i].placement;
    return placements;
}

const map_generation *map_retain(const map_generation *map) {
    ASSERT(map->references > 0);
    atomic_fetch_add(&((map_generation *)map)->references, 1);
    return map;
}

void map_release(const map_generation *map) {
    map_generation *owned = (map_generation *)map;
    if (!owned || !was_last_reference(&owned->references))
        return;
    for (uint32_t i = 0; i < view_count(owned); i++)
        nav_view_free(owned->views[i]);
    for (uint32_t i = 0; i < owned->source->profiles.distinct.count; i++)
        shared_release(owned->guides[i]);
    free((void *)owned->guides);
    array_free(&owned->gliding);
    free(owned->views);
    shared_release(owned->obstacles);
    map_ground_release(owned->ground);
    map_source_release(owned->source);
    free(owned);
    atomic_fetch_sub(&generations_alive, 1);
}

uint32_t map_generations_alive(void) {
    return atomic_load(&generations_alive);
}

const char *map_name(const map_generation *map) {
    return map->source->name;
}

const char *map_path(const map_generation *map) {
    return map->source->plan.path ? map->source->plan.path : "";
}

const char *map_version(const map_generation *map) {
    return map->source->version.digits;
}

bool map_is_same_level(const map_generation *a, const map_generation *b) {
    return a->source == b->source || strcmp(map_version(a), map_version(b)) == 0;
}

static const nav_view *find_view(const map_generation *map, uint32_t profile, frame_id frame,
                                 bool is_bare) {
    const profile_set *profiles = &map->source->profiles;
    const uint32_t *part = frame ? indices_find(&map->gliding, part_of_frame(frame)) : NULL;
    uint32_t number =
        is_bare ? first_bare_view(map) + profiles->distinct_of[profile] : view_number(map, profile);
    if (part)
        number += profiles->count * (uint32_t)(1 + part - map->gliding.items);
    nav_view *view = atomic_load(&map->views[number]);
    if (view)
        return view;
    const distinct_profile *own = &profiles->distinct.items[profiles->distinct_of[profile]];
    nav_door_set closed = map->closed;
    closed.frame = part ? frame : WORLD_FRAME;
    nav_view *made = nav_view_near(is_bare ? map_surface(map) : map_surface_for(map, profile),
                                   &own->profile, &closed, part ? NULL : own->tables,
                                   map->guides[profiles->distinct_of[profile]]);
    if (atomic_compare_exchange_strong(&map->views[number], &view, made))
        return made;
    nav_view_free(made); // Another thread made the same view first.
    return view;
}

const nav_view *map_view_in(const map_generation *map, uint32_t profile, frame_id frame) {
    return find_view(map, profile, frame, false);
}

const nav_view *map_bare_view_in(const map_generation *map, uint32_t profile, frame_id frame) {
    return find_view(map, profile, frame, map_surface_for(map, profile)->cut);
}

const nav_view *map_view(const map_generation *map, uint32_t profile) {
    return map_view_in(map, profile, WORLD_FRAME);
}

nav_view *map_new_sight_view(const map_generation *map, frame_id frame) {
    nav_profile anyone = nav_profile_open();
    nav_door_set closed = map->closed;
    closed.frame = frame;
    return nav_view_new(map_surface(map), &anyone, &closed, NULL);
}

const shape_grid *map_sight_shapes(const map_generation *map, bool blocking) {
    return &map->source->sight_shapes[blocking];
}

const nav_surface *map_surface(const map_generation *map) {
    return map->ground->surface;
}

const nav_surface *map_surface_for(const map_generation *map, uint32_t profile) {
    return map->obstacles ? obstacle_set_surface(map->obstacles, profile) : map->ground->surface;
}

const map_plan *map_plan_of(const map_generation *map) {
    return &map->source->plan;
}

uint32_t map_door_count(const map_generation *map) {
    return map->source->plan.doors.count;
}

const char *map_door_name(const map_generation *map, uint32_t door) {
    return map->source->plan.doors.items[door].name;
}

uint32_t map_find_door(const map_generation *map, const char *name) {
    return map_plan_find_door(&map->source->plan, name);
}

bool map_door_is_closed(const map_generation *map, uint32_t door) {
    return nav_door_set_has(&map->closed, door);
}

const map_generation *map_with_door(const map_generation *map, uint32_t door, bool closed) {
    nav_door_set doors = map->closed;
    mark_door(&doors, door, closed);
    return generation_after(map, map->ground, &doors, map->obstacles);
}

uint64_t map_door_work(const map_generation *map, uint32_t door) {
    const profile_set *profiles = &map->source->profiles;
    uint64_t work = 0;
    for (uint32_t i = 0; i < profiles->distinct.count; i++)
        if (profiles->distinct.items[i].tables)
            work += nav_tables_door_work(profiles->distinct.items[i].tables, door);
    return work;
}

uint32_t map_part_count(const map_generation *map) {
    return map->source->plan.parts.count;
}

const char *map_part_name(const map_generation *map, uint32_t part) {
    return map->source->plan.parts.items[part].name;
}

uint32_t map_find_part(const map_generation *map, const char *name) {
    return map_plan_find_part(&map->source->plan, name);
}

map_placement map_part_placement(const map_generation *map, uint32_t part) {
    return map->ground->placements[part];
}

bool map_part_is_changed(const map_generation *map, uint32_t part) {
    return !is_same_placement(&map->ground->placements[part],
                              &map->source->plan.parts.items[part].placement);
}

transform map_part_transform(const map_generation *map, uint32_t part) {
    const map_placement *placement = &map->ground->placements[part];
    return transform_of(placement->position, placement->rotation,
                        map->source->plan.parts.items[part].mirror_x);
}

transform map_part_pose(const map_generation *map, uint32_t part) {
    const map_placement *placement = &map->ground->placements[part];
    return transform_of(placement->position, placement->rotation, false);
}

void map_part_bounds(const map_generation *map, uint32_t part, point3 corners[8]) {
    const map_part *planned = &map->source->plan.parts.items[part];
    const point3 *ends = map->source->mesh_bounds[planned->mesh];
    for (int i = 0; i < 8; i++)
        corners[i] = (point3){ends[i & 1].x * (planned->mirror_x ? -1 : 1), ends[i >> 1 & 1].y,
                              ends[i >> 2].z};
}

const index_array *map_gliding_parts(const map_generation *map) {
    return &map->gliding;
}

// Fills `parts`, which the set borrows and the caller frees.
static nav_door_set with_gliding(const map_generation *map, uint32_t part, bool glides,
                                 index_array *parts) {
    for (uint32_t i = 0; i < map->gliding.count; i++)
        if (map->gliding.items[i] != part)
            array_push(parts, map->gliding.items[i]);
    if (glides)
        array_push(parts, part);
    indices_sort_unique(parts);
    nav_door_set closed = map->closed;
    closed.gliding_parts = parts;
    return closed;
}

const map_generation *map_with_gliding_part(const map_generation *map, uint32_t part,
                                            obstacle_work *work, problem *why) {
    index_array gliding = {0};
    nav_door_set closed = with_gliding(map, part, true, &gliding);
    obstacle_ground ground = {map->ground->surface, &map->source->profiles, map->ground->placements,
                              &gliding, &map->source->plan};
    const map_generation *next = NULL;
    const obstacle_set *obstacles;
    if (obstacle_set_part_frames(map->obstacles, ground, work, &obstacles, why)) {
        next = generation_after(map, map->ground, &closed, obstacles);
        shared_release(obstacles);
    }
    array_free(&gliding);
    return next;
}

bool placement_check(const map_plan *plan, uint32_t part, map_placement *placement, problem *why) {
    if (!point3_in_range(placement->position))
        return FAIL(why, "the position is out of range; keep it within %d m of the origin",
                    COORDINATE_LIMIT_MM / 1000);
    if (!quaternion_normalize(&placement->rotation))
        return FAIL(why, "the rotation is not one; give a quaternion of length 1");
    return !mesh_stands_on_edge(map_plan_mesh(plan, part), placement->rotation,
                                plan->parts.items[part].mirror_x) ||
           FAIL(why, "the rotation stands it on edge; tilt it less, or remove it");
}

const map_generation *map_with_placement(const map_generation *map, uint32_t part,
                                         map_placement placement, problem *why) {
    const map_plan *plan = &map->source->plan;
    const map_part *planned = &plan->parts.items[part];
    if (!placement_check(plan, part, &placement, why)) {
        problem_prefix(why, "part \"%s\"", planned->name);
        return NULL;
    }
    map_placement *placements =
        memory_copy(map->ground->placements, plan->parts.count, sizeof *placements);
    placements[part] =
        is_same_placement(&placement, &planned->placement) ? planned->placement : placement;
    index_array gliding = {0};
    nav_door_set closed = with_gliding(map, part, false, &gliding);
    const nav_surface *surface = surface_with(map->source, placements, &gliding, why);
    const map_generation *next = NULL;
    const obstacle_set *obstacles;
    obstacle_ground ground = {surface, &map->source->profiles, placements, &gliding, plan};
    if (surface && obstacle_set_move(map->obstacles, ground, &obstacles, why)) {
        next = generation_after(map, map_ground_new(surface, placements), &closed, obstacles);
        next->ground->unwelded = gliding;
        gliding = (index_array){0};
        shared_release(obstacles);
    } else {
        nav_surface_release(surface);
        free(placements);
    }
    array_free(&gliding);
    return next;
}

const obstacle_set *map_obstacles(const map_generation *map) {
    return map->obstacles;
}

const map_generation *map_without_obstacles(const map_generation *map) {
    return generation_new(map->source, map->ground, &map->closed, NULL);
}

// A view that was in use will be again, and most changes leave its islands as they are.
static void inherit_views(const map_generation *next, const map_generation *map) {
    const profile_set *profiles = &map->source->profiles;
    for (uint32_t i = 0; i < profiles->count; i++) {
        const nav_view *old = atomic_load(&map->views[view_number(map, i)]);
        _Atomic(nav_view *) *slot = &next->views[view_number(next, i)];
        const nav_profile *own = &profiles->distinct.items[profiles->distinct_of[i]].profile;
        if (old && !atomic_load(slot))
            atomic_init(slot, nav_view_after(old, map_surface_for(next, i), own, &next->closed));
    }
}

const map_generation *map_with_obstacles(const map_generation *map, const obstacle_change *change,
                                         obstacle_work *work, problem *why) {
    obstacle_ground ground = {map->ground->surface, &map->source->profiles, map->ground->placements,
                              &map->gliding, &map->source->plan};
    const obstacle_set *obstacles;
    if (!obstacle_set_change(map->obstacles, ground, change, work, &obstacles, why))
        return NULL;
    const map_generation *next = generation_after(map, map->ground, &map->closed, obstacles);
    shared_release(obstacles);
    inherit_views(next, map);
    return next;
}
