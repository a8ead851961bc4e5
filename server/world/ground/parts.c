// Placing and removing the parts of a map, and docking them after a glide. A worker builds the new
// ground.
#include "world/core/jobs.h"
#include "world/crowd/orders.h"
#include "world/ground/private.h"
#include "world/space/recheck.h"

// Beyond a part and its welds, for rounding.
#define MARGIN_MM 10
#define DOCKING_RETRY_MS 100

typedef struct placement_job {
    room_job job;
    uint32_t part;
    map_placement placement;
    uint32_t duration; // Of a glide that sets out; else 0.
    const map_generation *result;
    bool holds_requests;
    uint64_t glide_start; // Of the glide that it ends, if no request asked for it.
    problem failure;
} placement_job;

static refusal plan_placement(room *self, const place_part_input *asked, uint32_t part,
                              map_placement *placement) {
    if (part == NAV_NONE)
        return refused_with(self, REASON_NOT_FOUND,
                            "map \"%s\" has no part named \"%s\"; see its manifest",
                            map_name(self->map), asked->part);
    *placement = present_placement(self, part);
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

xz_box box_of_part(const map_generation *map, uint32_t part) {
    transform pose = map_part_pose(map, part);
    int32_t margin = MARGIN_MM + (int32_t)fmin(map_plan_of(map)->weld * 1000, COORDINATE_LIMIT_MM);
    point3 corners[8];
    map_part_bounds(map, part, corners);
    xz_box box = EMPTY_BOX;
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        vec3 at = point3_to_mm_in_range(transform_apply(&pose, corners[i]));
        box_include(&box, (vec3){at.x - margin, 0, at.z - margin});
        box_include(&box, (vec3){at.x + margin, 0, at.z + margin});
    }
    return box;
}

bool route_is_touched(polyline route, const ground_change *change, xz_box box) {
    for (uint32_t i = 0; i < route.count; i++) {
        const nav_corner *corner = &route.corners[i];
        vec3 a = corner->spot.position,
             b = route.corners[SMALLER(i + 1, route.count - 1)].spot.position;
        if (corner->spot.polygon >= change->same_polygons ||
            !nav_is_open(change->after, corner->spot.polygon) || box_may_meet(box, a, b) ||
            (corner->link != NAV_NONE &&
             !link_survives(change->before, change->after, corner->link)))
            return true;
    }
    return false;
}

typedef struct part_move {
    uint32_t part;
    bool is_removed, docks;
    transform old_placement, new_placement;
    xz_box old_box, new_box;
} part_move;

static void repair_by_part(room *self, agent *mover, ground_change change, void *context,
                           repaired_list *unpublished) {
    const part_move *moved = context;
    change.same_polygons = map_surface(self->map)->base_polygon_count;
    change.moved_part = moved->is_removed ? NAV_NONE : moved->part;
    change.old_placement = moved->old_placement;
    change.new_placement = moved->new_placement;
    change.changes_frame = mover->frame == frame_of_part(moved->part);
    change.is_smooth = moved->docks;
    if (change.changes_frame && moved->is_removed) {
        repair_set_down(self, mover, &change, unpublished);
    } else if (change.changes_frame) {
        trajectory_remember(self, mover, change.before_id);
        mover->frame = WORLD_FRAME;
        repair_agent(self, mover, &change, false, unpublished);
    } else if (map_obstacles(self->map) || // All are cut again, and some may reach out of the part.
               route_is_touched(path_of(mover), &change, moved->old_box) ||
               route_is_touched(path_of(mover), &change, moved->new_box)) {
        repair_agent(self, mover, &change, false, unpublished);
    }
    orders_note_ground(self, mover);
}

// With no request, the part docks.
static void move_part(room *self, const room_input *request, const placement_job *placed) {
    const map_generation *before = map_retain(self->map), *after = placed->result;
    tell_obstacles(self, obstacles_on(self, placed->part));
    frames_end_glide(self, placed->part);
    adopt_map(self, map_retain(after));
    part_move *moved = repair_agents(self, before, request, repair_by_part, sizeof *moved);
    *moved = (part_move){placed->part,
                         placed->placement.removed,
                         !request,
                         map_part_transform(before, placed->part),
                         map_part_transform(after, placed->part),
                         box_of_part(before, placed->part),
                         box_of_part(after, placed->part)};
}

static void run_job(room_job *job, nav_scratch *scratch) {
    (void)scratch;
    placement_job *own = (placement_job *)job;
    own->result = own->duration
                      ? map_with_gliding_part(job->map, own->part, &(obstacle_work){UINT64_MAX, 0},
                                              &own->failure)
                      : map_with_placement(job->map, own->part, own->placement, &own->failure);
}

static void release_job(room_job *job) {
    map_release(((placement_job *)job)->result);
}

static void finish_placing(room *self, room_job *job);
static void finish_docking(room *self, room_job *job);

void send_placement(room *self, const room_input *request, part_order order) {
    static const job_type type = {JOB_PLACEMENT, sizeof(placement_job), run_job, finish_placing,
                                  release_job};
    placement_job *own = job_new(self, &type, request);
    own->part = order.part;
    own->placement = order.to;
    own->duration = order.duration;
    self->ground->is_placing = true;
    job_send(self, &own->job);
}

static void finish_placing(room *self, room_job *job) {
    const placement_job *own = (placement_job *)job;
    const room_input request = job_request(job);
    part_order order = {own->part, own->duration, own->placement};
    reason_code failed = order.duration ? REASON_LIMIT_EXCEEDED : REASON_MALFORMED;
    self->ground->is_placing = false;
    if (!job->done)
        reply_plainly(self, &request,
                      refused_as(REASON_OVERLOADED, "the workers' queue is full; try again"));
    else if (!own->result)
        reply_plainly(self, &request, refused_as(failed, own->failure.text));
    else if (job->map != self->map) // A part has docked meanwhile, or a lifetime has ended.
        send_placement(self, &request, order);
    else if (order.duration)
        start_departure(self, &request, order, map_retain(own->result));
    else
        move_part(self, &request, own);
}

static void send_docking(room *self, const part_glide *glide, bool holds_requests) {
    static const job_type type = {JOB_PLACEMENT, sizeof(placement_job), run_job, finish_docking,
                                  release_job};
    placement_job *own = job_new(self, &type, NULL);
    own->part = glide->part;
    own->placement = glide->to;
    own->glide_start = glide->start_time;
    own->holds_requests = holds_requests;
    self->ground->is_docking = true;
    self->ground->is_placing |= holds_requests;
    job_send(self, &own->job);
}

// Requests go on during the first try. If they changed the map, they wait for the second.
static void finish_docking(room *self, room_job *job) {
    const placement_job *own = (placement_job *)job;
    const part_glide *glide = frames_find_glide(self, own->part);
    self->ground->is_docking = false;
    self->ground->is_placing &= !own->holds_requests;
    if (!glide || glide->start_time != own->glide_start)
        return;
    if (job->done && job->map != self->map) {
        if (!self->ground->is_placing)
            send_docking(self, glide, true);
    } else if (job->done && own->result) {
        move_part(self, NULL, own);
    } else {
        // It stays an island, and lets the others dock first.
        part_glide stay = {own->part, glide->to, glide->to, self->now, DOCKING_RETRY_MS};
        frames_set_glide(self, stay);
        announce_map(self);
    }
}

uint64_t ground_docking_due(const room *self) {
    const part_glide *first = frames_first_to_end(self);
    return first && !self->ground->is_placing && !self->ground->is_docking ? glide_end(first)
                                                                           : ROOM_NEVER;
}

void ground_start_docking(room *self) {
    send_docking(self, frames_first_to_end(self), false);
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
    if (input->place_part.duration)
        start_glide(self, input, part, placement);
    else if (!frames_find_glide(self, part) && present.removed == placement.removed &&
             map_same_pose(present, placement))
        reply_with_map(self, input);
    else
        send_placement(self, input, (part_order){part, .to = placement});
}
