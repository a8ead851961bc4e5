#include "maps/obstacles.h"

#include <string.h>

#define VISITS_PER_WORK 8

typedef struct kept_obstacle {
    shared_header header;
    map_obstacle obstacle;
    uint64_t serial;
    // As it was set, and where its part was then, so that rounding does not add up as that moves.
    vec3 first_centre;
    nav_xz first_direction;
    map_placement first_placement;
    uint32_t gliding_count;
    uint32_t gliding_parts[]; // When it was last cut.
} kept_obstacle;

typedef struct profile_ground {
    const nav_surface *surface;
    uint32_t first_alike;
} profile_ground;

struct obstacle_set {
    shared_header header;
    shared_table by_id;
    uint32_t count, profile_count;
    uint64_t last_serial, piece_count;
    profile_ground grounds[];
};

// What one change cuts out and puts back, in order. It holds a reference to each obstacle.
typedef struct cut_step {
    const kept_obstacle *kept;
    bool adds;
} cut_step;

typedef ARRAY(cut_step) step_array;

static void empty_set(void *block) {
    obstacle_set *set = block;
    shared_table_free(&set->by_id);
    for (uint32_t i = 0; i < set->profile_count; i++)
        nav_surface_release(set->grounds[i].surface);
}

// Its profiles have no ground yet.
static obstacle_set *set_like(const obstacle_set *old, uint32_t profile_count) {
    obstacle_set *set = shared_new(sizeof *set + profile_count * sizeof(profile_ground), empty_set);
    set->profile_count = profile_count;
    if (old) {
        set->by_id = shared_table_copy(&old->by_id);
        set->count = old->count;
        set->last_serial = old->last_serial;
    }
    return set;
}

static index_array gliding_when_cut(const kept_obstacle *kept) {
    return (index_array){(uint32_t *)kept->gliding_parts, kept->gliding_count, 0};
}

static bool cuts_for(const kept_obstacle *kept, uint32_t profile) {
    return !kept->obstacle.is_removed && !obstacle_is_ignored_by(&kept->obstacle, profile);
}

typedef struct clearance {
    uint32_t sideways, downward;
} clearance;

// One of the map's own keeps at least as clear as the ground that it stands on was baked to.
static clearance clearance_of(obstacle_ground ground, uint32_t id, nav_agent_type type,
                              uint32_t radius) {
    clearance most = {radius, 0};
    const mesh_obstacle *own = ground.plan ? map_plan_obstacle(ground.plan, id) : NULL;
    for (uint32_t i = 0; own && i < own->clearances.count; i++) {
        const mesh_clearance *each = &own->clearances.items[i];
        if (!agent_types_match(each->agent_type, type))
            continue;
        most.sideways = LARGER(most.sideways, (uint32_t)round_to_int(each->sideways * 1000));
        most.downward = LARGER(most.downward, (uint32_t)round_to_int(each->downward * 1000));
    }
    return most;
}

static clearance clearance_for(obstacle_ground ground, const kept_obstacle *kept,
                               uint32_t profile) {
    const profile_set *all = ground.profiles;
    return clearance_of(ground, kept->obstacle.id,
                        all->distinct.items[all->distinct_of[profile]].profile.agent_type,
                        all->radii[profile]);
}

static bool cut_alike(obstacle_ground ground, const step_array *steps, uint32_t a, uint32_t b) {
    for (uint32_t i = 0; i < steps->count; i++) {
        const kept_obstacle *kept = steps->items[i].kept;
        clearance p = clearance_for(ground, kept, a), q = clearance_for(ground, kept, b);
        if (cuts_for(kept, a) != cuts_for(kept, b) || p.sideways != q.sideways ||
            p.downward != q.downward)
            return false;
    }
    return true;
}

// So that it also cuts ground where it would be in the way of an agent's head.
static nav_shape reaching_down(nav_shape shape, uint32_t depth) {
    if (shape.height && shape.height <= NAV_SHAPE_SIZE_LIMIT * 2) {
        shape.centre.y = LARGER(shape.centre.y - (int32_t)depth / 2, -COORDINATE_LIMIT_MM);
        shape.height += depth / 2;
    }
    return shape;
}

static bool name_culprit(const map_plan *plan, uint32_t id, problem *why) {
    const mesh_obstacle *own = plan ? map_plan_obstacle(plan, id) : NULL;
    return own ? FAIL_WITHIN(why, "obstacle %u (\"%s\")", id, own->name)
               : FAIL_WITHIN(why, "obstacle %u", id);
}

// NULL on failure.
static const nav_surface *cut_for(const nav_surface *surface, obstacle_ground ground,
                                  const step_array *steps, uint32_t profile, obstacle_work *work,
                                  problem *why) {
    nav_cutting *cutting = nav_cutting_begin_on(surface, ground.surface,
                                                work->limit - SMALLER(work->spent, work->limit));
    bool ok = true;
    for (uint32_t i = 0; ok && i < steps->count; i++) {
        const kept_obstacle *kept = steps->items[i].kept;
        const index_array gliding = gliding_when_cut(kept);
        clearance grown = clearance_for(ground, kept, profile);
        nav_shape shape = reaching_down(kept->obstacle.shape, grown.downward);
        nav_obstacle obstacle = {&shape, grown.sideways, kept->serial, &gliding,
                                 kept->obstacle.frame};
        ok =
            !cuts_for(kept, profile) ||
            (steps->items[i].adds ? nav_cutting_add : nav_cutting_remove)(cutting, obstacle, why) ||
            name_culprit(ground.plan, kept->obstacle.id, why);
    }
    work->spent += nav_cutting_work(cutting);
    if (ok)
        return nav_cutting_finish(cutting);
    nav_cutting_abandon(cutting);
    return NULL;
}

// Profiles of one radius that heed the same obstacles share a surface. With no `old`, they start
// from the uncut one.
static bool cut_grounds(obstacle_set *set, const obstacle_set *old, obstacle_ground ground,
                        const step_array *steps, obstacle_work *work, problem *why) {
    const profile_set *profiles = ground.profiles;
    for (uint32_t i = 0; i < set->profile_count; i++) {
        const nav_surface *before = old ? old->grounds[i].surface : ground.surface;
        profile_ground *own = &set->grounds[i];
        for (uint32_t k = 0; k < i && !own->surface; k++)
            if (profiles->radii[k] == profiles->radii[i] &&
                (!old || old->grounds[k].surface == before) && cut_alike(ground, steps, k, i))
                own->surface = nav_surface_retain(set->grounds[k].surface);
        if (!own->surface) {
            own->surface = cut_for(before, ground, steps, i, work, why);
            if (!own->surface)
                return false;
            set->piece_count += own->surface->polygon_count - own->surface->first_piece;
        }
        while (set->grounds[own->first_alike].surface != own->surface ||
               profiles->distinct_of[own->first_alike] != profiles->distinct_of[i])
            own->first_alike++;
    }
    return true;
}

static void steps_free(step_array *steps) {
    for (uint32_t i = 0; i < steps->count; i++)
        shared_release(steps->items[i].kept);
    array_free(steps);
}

// Takes over the set and the steps.
static bool conclude(obstacle_set *set, step_array *steps, bool ok, const obstacle_set **out) {
    steps_free(steps);
    *out = ok && set->count ? set : NULL;
    if (!*out)
        shared_release(set);
    return ok;
}

static void take_out(obstacle_set *set, uint32_t id, step_array *steps) {
    const kept_obstacle *old = shared_table_get(&set->by_id, id);
    if (!old)
        return;
    array_push(steps, (cut_step){shared_retain(old), false});
    shared_table_put(&set->by_id, id, NULL);
    set->count--;
}

// Like `model`, but for the parts that glide.
static kept_obstacle *kept_new(const kept_obstacle *model, const index_array *gliding) {
    kept_obstacle *kept = shared_new(sizeof *kept + gliding->count * sizeof(uint32_t), NULL);
    size_t start = offsetof(kept_obstacle, obstacle);
    memcpy((char *)kept + start, (const char *)model + start, sizeof *kept - start);
    for (kept->gliding_count = 0; kept->gliding_count < gliding->count; kept->gliding_count++)
        kept->gliding_parts[kept->gliding_count] = gliding->items[kept->gliding_count];
    return kept;
}

// A part that glides has left its berth, though the surface keeps it there.
static uint32_t part_under(const map_obstacle *obstacle, obstacle_ground ground) {
    if (obstacle->frame != WORLD_FRAME)
        return part_of_frame(obstacle->frame);
    return nav_part_under(ground.surface, &obstacle->shape, ground.gliding_parts);
}

static void put_in(obstacle_set *set, const map_obstacle *obstacle, obstacle_ground ground,
                   step_array *steps) {
    kept_obstacle *kept = kept_new(&(kept_obstacle){.obstacle = *obstacle}, ground.gliding_parts);
    kept->obstacle.part = part_under(obstacle, ground);
    kept->obstacle.is_removed = false;
    kept->serial = ++set->last_serial;
    kept->first_centre = obstacle->shape.centre;
    kept->first_direction = obstacle->shape.direction;
    if (kept->obstacle.part != NAV_NONE)
        kept->first_placement = ground.placements[kept->obstacle.part];
    take_out(set, obstacle->id, steps);
    array_push(steps, (cut_step){shared_retain(kept), true});
    shared_table_put(&set->by_id, obstacle->id, kept);
    set->count++;
}

bool obstacle_set_change(const obstacle_set *old, obstacle_ground ground,
                         const obstacle_change *change, obstacle_work *work,
                         const obstacle_set **out, problem *why) {
    obstacle_set *set = set_like(old, ground.profiles->count);
    step_array steps = {0};
    for (uint32_t i = 0; i < change->removed_count; i++)
        take_out(set, change->removed[i], &steps);
    // With nothing left standing, it is quicker to start from the uncut ground.
    while (!set->count && steps.count)
        shared_release(steps.items[--steps.count].kept);
    const obstacle_set *start = set->count ? old : NULL;
    for (uint32_t i = 0; i < change->set_count; i++)
        put_in(set, &change->set[i], ground, &steps);
    bool ok = set->count <= MAP_OBSTACLE_LIMIT ||
              FAIL(why, "a room holds at most %d obstacles; remove some", MAP_OBSTACLE_LIMIT);
    ok = ok && (!set->count || cut_grounds(set, start, ground, &steps, work, why));
    return conclude(set, &steps, ok, out);
}

// It stays upright on a part that tilts. One carried out of range is as good as removed.
static kept_obstacle *carried(const kept_obstacle *old, obstacle_ground ground) {
    kept_obstacle *kept = kept_new(old, ground.gliding_parts);
    if (old->obstacle.part == NAV_NONE)
        return kept;
    const map_placement *placement = &ground.placements[old->obstacle.part];
    kept->obstacle.frame = frame_for(ground.gliding_parts, old->obstacle.part);
    transform from =
        transform_of(old->first_placement.position, old->first_placement.rotation, false);
    transform to = transform_of(placement->position, placement->rotation, false);
    point3 centre = transform_apply(&to, transform_undo(&from, vec3_to_metres(old->first_centre)));
    kept->obstacle.is_removed = placement->removed || !point3_in_range(centre);
    if (kept->obstacle.is_removed)
        return kept;
    nav_shape *shape = &kept->obstacle.shape;
    shape->centre = point3_to_mm(centre);
    shape->direction = old->first_direction;
    quaternion p = old->first_placement.rotation, q = placement->rotation;
    if (p.x == q.x && p.y == q.y && p.z == q.z && p.w == q.w)
        return kept;
    from.offset = to.offset = (point3){0, 0, 0};
    double length =
        vec3_distance_xz((vec3){shape->direction.x, 0, shape->direction.z}, (vec3){0, 0, 0});
    point3 forward = length > 0
                         ? (point3){shape->direction.x / length, 0, shape->direction.z / length}
                         : (point3){0, 0, 1};
    forward = transform_apply(&to, transform_undo(&from, forward));
    shape->direction = (nav_xz){round_to_int(forward.x * 1e7), round_to_int(forward.z * 1e7)};
    return kept;
}

typedef struct frame_check {
    const kept_obstacle *kept;
    const nav_surface *surface;
    const index_array *gliding;
    nav_box box;
    uint32_t visits;
    bool differs;
} frame_check;

static void compare_frames(void *context, uint32_t polygon) {
    frame_check *check = context;
    const map_obstacle *obstacle = &check->kept->obstacle;
    const index_array then = gliding_when_cut(check->kept);
    uint32_t part = nav_region_of(check->surface, polygon)->part;
    bool shared_frame = frame_for(&then, part) == obstacle->frame;
    bool shares_frame =
        frame_for(check->gliding, part) == frame_for(check->gliding, obstacle->part);
    check->visits++;
    check->differs |= shared_frame != shares_frame &&
                      nav_box_meets(check->box, nav_polygon_at(check->surface, polygon));
}

static uint32_t widest_margin(obstacle_ground ground, uint32_t id) {
    uint32_t radius = 0;
    for (uint32_t i = 0; i < ground.profiles->count; i++)
        radius = LARGER(radius, ground.profiles->radii[i]);
    return clearance_of(ground, id, (nav_agent_type){0}, radius).sideways;
}

// Whether ground near it has left its frame, or joined that, since it was cut.
static bool is_cut_for_other_glides(const kept_obstacle *kept, obstacle_ground ground,
                                    uint64_t *work) {
    if (kept->obstacle.is_removed || (!kept->gliding_count && !ground.gliding_parts->count))
        return false;
    frame_check check = {
        kept, ground.surface, ground.gliding_parts,
        .box = nav_shape_cut_box(&kept->obstacle.shape, widest_margin(ground, kept->obstacle.id))};
    nav_visit(ground.surface, check.box, compare_frames, &check);
    *work += 1 + check.visits / VISITS_PER_WORK;
    return check.differs;
}

bool obstacle_set_part_frames(const obstacle_set *old, obstacle_ground ground, obstacle_work *work,
                              const obstacle_set **out, problem *why) {
    obstacle_set *set = NULL;
    step_array steps = {0};
    const kept_obstacle *kept;
    for (uint64_t id = 0;
         old && work->spent <= work->limit && (kept = shared_table_next(&old->by_id, &id)); id++) {
        if (!is_cut_for_other_glides(kept, ground, &work->spent))
            continue;
        set = set ? set : set_like(old, old->profile_count);
        kept_obstacle *parted = kept_new(kept, ground.gliding_parts);
        parted->obstacle.frame = frame_for(ground.gliding_parts, kept->obstacle.part);
        parted->serial = ++set->last_serial;
        array_push(&steps, (cut_step){shared_retain(kept), false});
        array_push(&steps, (cut_step){shared_retain(parted), true});
        shared_table_put(&set->by_id, (uint32_t)id, parted);
    }
    bool ok = work->spent <= work->limit || FAIL(why, "there are too many obstacles to look at");
    if (set)
        return conclude(set, &steps, ok && cut_grounds(set, old, ground, &steps, work, why), out);
    *out = ok ? shared_retain(old) : NULL;
    return ok;
}

static bool stands_alike(const map_obstacle *a, const map_obstacle *b) {
    return vec3_equal(a->shape.centre, b->shape.centre) &&
           nav_xz_equal(a->shape.direction, b->shape.direction) && a->is_removed == b->is_removed &&
           a->frame == b->frame;
}

// Carries the obstacles that `set` has from `old`. Lists those that must be cut again: what comes
// off the old ground, and what goes on the new. With no `lifted`, that is all of them.
static void carry_all(obstacle_set *set, const obstacle_set *old, obstacle_ground ground,
                      step_array *lifted, step_array *lowered) {
    uint64_t work = 0;
    const kept_obstacle *kept;
    for (uint64_t id = 0; (kept = shared_table_next(&old->by_id, &id)); id++) {
        kept_obstacle *moved = carried(kept, ground);
        const nav_shape *shape = &kept->obstacle.shape;
        uint32_t margin = widest_margin(ground, kept->obstacle.id);
        if (lifted && stands_alike(&kept->obstacle, &moved->obstacle) &&
            !nav_shape_may_meet_patch(old->grounds[0].surface->uncut, shape, margin) &&
            !nav_shape_may_meet_patch(ground.surface, shape, margin) &&
            !is_cut_for_other_glides(kept, ground, &work)) {
            shared_release(moved);
            continue;
        }
        if (lifted)
            array_push(lifted, (cut_step){shared_retain(kept), false});
        array_push(lowered, (cut_step){shared_retain(moved), true});
        shared_table_put(&set->by_id, (uint32_t)id, moved);
    }
}

bool obstacle_set_move(const obstacle_set *old, obstacle_ground ground, const obstacle_set **out,
                       problem *why) {
    *out = NULL;
    if (!old)
        return true;
    obstacle_set *set = set_like(old, old->profile_count), *between = NULL;
    obstacle_ground old_ground = {old->grounds[0].surface->uncut, ground.profiles, NULL, NULL,
                                  ground.plan};
    if (nav_patches_are_alike(old_ground.surface, ground.surface))
        between = set_like(NULL, old->profile_count);
    step_array lifted = {0}, lowered = {0};
    carry_all(set, old, ground, between ? &lifted : NULL, &lowered);
    obstacle_work work = {UINT64_MAX, 0};
    bool ok = (!between || cut_grounds(between, old, old_ground, &lifted, &work, why)) &&
              cut_grounds(set, between, ground, &lowered, &work, why);
    steps_free(&lifted);
    shared_release(between);
    return conclude(set, &lowered, ok, out);
}

void obstacle_record_of(const map_obstacle *obstacle, obstacle_record *out) {
    const kept_obstacle *kept =
        (const void *)((const char *)obstacle - offsetof(kept_obstacle, obstacle));
    out->obstacle = *obstacle;
    out->first_centre = kept->first_centre;
    out->first_direction = kept->first_direction;
    out->first_placement = kept->first_placement;
    out->gliding_count = kept->gliding_count;
    memcpy(out->gliding_parts, kept->gliding_parts, kept->gliding_count * sizeof(uint32_t));
}

bool obstacle_set_has_record(const obstacle_set *set, const obstacle_record *record) {
    const map_obstacle *other = &record->obstacle;
    const kept_obstacle *kept = shared_table_get(&set->by_id, other->id);
    // A shape has no padding, and zeros after its last point.
    return kept && memcmp(&kept->obstacle.shape, &other->shape, sizeof other->shape) == 0 &&
           stands_alike(&kept->obstacle, other) && kept->obstacle.part == other->part &&
           kept->obstacle.blocks_sight == other->blocks_sight && !obstacle_ignorer_count(other) &&
           !record->gliding_count && vec3_equal(kept->first_centre, record->first_centre) &&
           nav_xz_equal(kept->first_direction, record->first_direction) &&
           map_same_pose(kept->first_placement, record->first_placement);
}

bool obstacle_set_from_records(const obstacle_record *records, uint32_t count,
                               obstacle_ground ground, const obstacle_set **out, problem *why) {
    obstacle_set *set = set_like(NULL, ground.profiles->count);
    step_array steps = {0};
    for (const obstacle_record *each = records; set->count < count; each++, set->count++) {
        index_array gliding = {0};
        for (uint32_t i = 0; i < each->gliding_count; i++)
            array_push(&gliding, each->gliding_parts[i]);
        indices_sort_unique(&gliding);
        kept_obstacle *kept = kept_new(&(kept_obstacle){.obstacle = each->obstacle,
                                                        .serial = ++set->last_serial,
                                                        .first_centre = each->first_centre,
                                                        .first_direction = each->first_direction,
                                                        .first_placement = each->first_placement},
                                       &gliding);
        array_free(&gliding);
        array_push(&steps, (cut_step){shared_retain(kept), true});
        shared_table_put(&set->by_id, each->obstacle.id, kept);
    }
    obstacle_work work = {UINT64_MAX, 0};
    return conclude(set, &steps, !count || cut_grounds(set, NULL, ground, &steps, &work, why), out);
}

bool obstacle_set_from_plan(obstacle_ground ground, const obstacle_set **out, problem *why) {
    uint32_t count = ground.plan->obstacles.count;
    obstacle_record *records = NEW(obstacle_record, count);
    for (uint32_t i = 0; i < count; i++) {
        const planned_obstacle *own = &ground.plan->obstacles.items[i];
        records[i].first_centre = own->shape.centre;
        records[i].first_direction = own->shape.direction;
        records[i].first_placement = ground.placements[own->part];
        records[i].obstacle = (map_obstacle){.id = MAP_FIRST_OBSTACLE_ID + i,
                                             .part = own->part,
                                             .is_removed = ground.placements[own->part].removed,
                                             .shape = own->shape};
    }
    bool ok = obstacle_set_from_records(records, count, ground, out, why);
    free(records);
    return ok;
}

uint32_t obstacle_set_count(const obstacle_set *set) {
    return set ? set->count : 0;
}

uint64_t obstacle_set_piece_count(const obstacle_set *set) {
    return set ? set->piece_count : 0;
}

const map_obstacle *obstacle_set_find(const obstacle_set *set, uint32_t id) {
    const kept_obstacle *kept = set ? shared_table_get(&set->by_id, id) : NULL;
    return kept ? &kept->obstacle : NULL;
}

const map_obstacle *obstacle_set_after(const obstacle_set *set, uint32_t id) {
    uint64_t next = (uint64_t)id + 1;
    const kept_obstacle *kept = set ? shared_table_next(&set->by_id, &next) : NULL;
    return kept ? &kept->obstacle : NULL;
}

const nav_surface *obstacle_set_surface(const obstacle_set *set, uint32_t profile) {
    return set->grounds[profile].surface;
}

uint32_t obstacle_set_first_alike(const obstacle_set *set, uint32_t profile) {
    return set->grounds[profile].first_alike;
}
