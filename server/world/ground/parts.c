// Placing and removing the parts of a map. A worker builds the new ground.
#include "world/core/jobs.h"
#include "world/ground/private.h"

typedef struct placement_job {
    room_job job;
    uint32_t part;
    map_placement placement;
    const map_generation *result;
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

static bool is_same_pose(map_placement a, map_placement b) {
    return a.position.x == b.position.x && a.position.y == b.position.y &&
           a.position.z == b.position.z && a.rotation.x == b.rotation.x &&
           a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z &&
           a.rotation.w == b.rotation.w;
}

static void move_part(room *self, const map_generation *after, uint32_t part) {
    const map_generation *before = self->map;
    bool carries = !map_part_placement(after, part).removed;
    transform old_placement = map_part_transform(before, part);
    transform new_placement = map_part_transform(after, part);
    adopt_map(self, map_retain(after));
    repaired_list unpublished = {0};
    for (uint32_t i = 0; i < self->agents.count; i++) {
        agent *mover = self->agents.items[i];
        ground_change change = change_for(self, mover, before, mover->profile);
        change.same_polygons = map_surface(after)->base_polygon_count;
        change.moved_part = carries ? part : NAV_NONE;
        change.old_placement = old_placement;
        change.new_placement = new_placement;
        repair_agent(self, mover, &change, false, &unpublished);
        follow_retry_if_blocked(self, mover);
    }
    repair_publish(self, &unpublished);
}

static void run_job(room_job *job, nav_scratch *scratch) {
    (void)scratch;
    placement_job *own = (placement_job *)job;
    own->result = map_with_placement(job->map, own->part, own->placement, &own->failure);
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
        move_part(self, own->result, own->part);
        reply_with_map(self, &request);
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
    if (present.removed == placement.removed && is_same_pose(present, placement)) {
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
