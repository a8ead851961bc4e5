// Placing and removing the parts of a map. A worker builds the new ground.
#include "world/core/jobs.h"
#include "world/crowd/following.h"
#include "world/ground/private.h"
#include "world/space/recheck.h"

// Beyond a part and its welds, for rounding.
#define MARGIN_MM 10

typedef struct placement_job {
    room_job job;
    uint32_t part;
    map_placement placement;
    const map_generation *result;
    xz_box old_box, new_box;
    problem failure;
} placement_job;

static refusal plan_placement(room *self, const place_part_input *asked, uint32_t part,
                              map_placement *placement) {
    if (part == NAV_NONE)
        return refused_with(self, REASON_NOT_FOUND,
                            "map \"%s\" has no part named \"%s\"; see its manifest",
                            map_name(self->map), asked->part);
    *placement = map_part_placement(self->map, part);
    placement->removed = asked->removed;
    if (asked->position.is_set && !vec3_in_range(asked->position.value))
        return refused_with(self, REASON_MALFORMED,
                            "the position of part \"%s\" is beyond 100 km; send millimetres",
                            asked->part);
    if (asked->position.is_set)
        placement->position = vec3_to_metres(asked->position.value);
    if (!asked->rotation.is_set)
        return not_refused();
    placement->rotation = asked->rotation.value;
    if (!quaternion_normalize(&placement->rotation))
        return refused_with(self, REASON_MALFORMED,
                            "the rotation of part \"%s\" is not one; send a unit quaternion",
                            asked->part);
    return not_refused();
}

typedef struct part_move {
    uint32_t carrier; // The part, unless it is removed.
    transform old_placement, new_placement;
    xz_box old_box, new_box;
} part_move;

static bool is_touched(polyline route, const ground_change *change, const part_move *moved) {
    for (uint32_t i = 0; i < route.count; i++) {
        const nav_corner *corner = &route.corners[i];
        vec3 a = corner->spot.position,
             b = route.corners[SMALLER(i + 1, route.count - 1)].spot.position;
        if (corner->spot.polygon >= change->same_polygons ||
            !nav_is_open(change->after, corner->spot.polygon) ||
            box_may_meet(moved->old_box, a, b) || box_may_meet(moved->new_box, a, b) ||
            (corner->link != NAV_NONE &&
             !link_survives(change->before, change->after, corner->link)))
            return true;
    }
    return false;
}

static void repair_by_part(room *self, agent *mover, ground_change change, void *context,
                           repaired_list *unpublished) {
    const part_move *moved = context;
    change.same_polygons = map_surface(self->map)->base_polygon_count;
    change.moved_part = moved->carrier;
    change.old_placement = moved->old_placement;
    change.new_placement = moved->new_placement;
    if (is_touched(path_of(mover), &change, moved))
        repair_agent(self, mover, &change, false, unpublished);
    follow_retry_if_blocked(self, mover);
}

static void move_part(room *self, const room_input *request, const placement_job *placed) {
    const map_generation *before = map_retain(self->map), *after = placed->result;
    adopt_map(self, map_retain(after));
    part_move *moved = repair_agents(self, before, request, repair_by_part, sizeof *moved);
    *moved = (part_move){placed->placement.removed ? NAV_NONE : placed->part,
                         map_part_transform(before, placed->part),
                         map_part_transform(after, placed->part), placed->old_box, placed->new_box};
}

static xz_box box_of_part(const map_generation *map, uint32_t part) {
    const mesh *shape = map_plan_mesh(map_plan_of(map), part);
    transform placement = map_part_transform(map, part);
    int32_t margin = MARGIN_MM + (int32_t)ceil(map_plan_of(map)->weld * 1000);
    xz_box box = EMPTY_BOX;
    for (uint32_t i = 0; i < shape->vertices.count; i++) {
        point3 corner = transform_apply(&placement, shape->vertices.items[i]);
        if (!point3_in_range(corner))
            continue;
        vec3 at = point3_to_mm(corner);
        box_include(&box, (vec3){at.x - margin, 0, at.z - margin});
        box_include(&box, (vec3){at.x + margin, 0, at.z + margin});
    }
    return box;
}

static void run_job(room_job *job, nav_scratch *scratch) {
    (void)scratch;
    placement_job *own = (placement_job *)job;
    own->result = map_with_placement(job->map, own->part, own->placement, &own->failure);
    if (!own->result)
        return;
    own->old_box = box_of_part(job->map, own->part);
    own->new_box = box_of_part(own->result, own->part);
}

static void finish_job(room *self, room_job *job) {
    const placement_job *own = (placement_job *)job;
    const room_input request = job_request(job);
    self->ground->is_placing = false;
    if (!job->done) {
        reply_plainly(self, &request,
                      refused_as(REASON_OVERLOADED, "the workers' queue is full; try again"));
    } else if (!own->result) {
        reply_plainly(self, &request, refused_as(REASON_MALFORMED, own->failure.text));
    } else {
        move_part(self, &request, own);
    }
}

static void release_job(room_job *job) {
    map_release(((placement_job *)job)->result);
}

void ground_place_part(room *self, const room_input *input) {
    uint32_t part = map_find_part(self->map, input->place_part.part);
    map_placement placement = {0};
    refusal why = plan_placement(self, &input->place_part, part, &placement);
    if (why.reason) {
        reply_plainly(self, input, why);
        return;
    }
    map_placement present = map_part_placement(self->map, part);
    if (present.removed == placement.removed && map_same_pose(present, placement)) {
        reply_with_map(self, input);
        return;
    }
    static const job_type type = {JOB_PLACEMENT, sizeof(placement_job), run_job, finish_job,
                                  release_job};
    placement_job *own = job_new(self, &type, input);
    own->part = part;
    own->placement = placement;
    self->ground->is_placing = true;
    job_send(self, &own->job);
}
