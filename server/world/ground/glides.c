// Starting a part's glide. It is shut off from the ground around it as by a door, and those on it
// change to its frame. parts.c docks it at the end.
#include "world/ground/private.h"
#include "world/zones/zones.h"

#define SAME_TILT 1e-6

// Those that clients are told, so that they work out the same poses.
static map_placement as_on_wire(map_placement placement) {
    quaternion q = placement.rotation;
    placement.position = vec3_to_metres(point3_to_mm(placement.position));
    placement.rotation = (quaternion){(float)q.x, (float)q.y, (float)q.z, (float)q.w};
    quaternion_normalize(&placement.rotation);
    return placement;
}

map_placement present_placement(const room *self, uint32_t part) {
    const part_glide *glide = frames_find_glide(self, part);
    return glide ? as_on_wire(glide_at(glide, self->now)) : map_part_placement(self->map, part);
}

// What the worker would refuse at the end must be refused now.
static refusal check_destination(room *self, uint32_t part, map_placement to) {
    const map_plan *plan = map_plan_of(self->map);
    const char *name = map_part_name(self->map, part);
    transform pose = transform_of(to.position, to.rotation, false);
    point3 corners[8];
    map_part_bounds(self->map, part, corners);
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        if (!point3_in_range(transform_apply(&pose, corners[i])))
            return refused_with(self, REASON_MALFORMED,
                                "part \"%s\" would reach beyond 100 km; place it nearer", name);
    transform berth = map_part_pose(self->map, part);
    double tilt = 0;
    for (int axis = 0; axis < 3; axis++)
        tilt += fabs(pose.rows[1][axis] - berth.rows[1][axis]);
    if (tilt <= SAME_TILT)
        return not_refused();
    charge(self, map_plan_mesh(plan, part)->polygons.count);
    if (mesh_stands_on_edge(map_plan_mesh(plan, part), to.rotation,
                            plan->parts.items[part].mirror_x))
        return refused_with(self, REASON_MALFORMED,
                            "the rotation stands part \"%s\" on edge; tilt it less", name);
    return not_refused();
}

static refusal check_glide(room *self, uint32_t part, map_placement to) {
    if (to.removed || map_part_placement(self->map, part).removed)
        return refused_with(self, REASON_MALFORMED,
                            "part \"%s\" cannot glide while removed; restore or remove it with no "
                            "duration",
                            map_part_name(self->map, part));
    if (!frames_find_glide(self, part) && frames_glides(self)->count == ROOM_GLIDE_LIMIT)
        return refused_with(self, REASON_LIMIT_EXCEEDED, "%d parts are gliding; let one stop first",
                            ROOM_GLIDE_LIMIT);
    return check_destination(self, part, to);
}

typedef struct departure {
    uint32_t part;
    xz_box box;
    changed_ground recut[]; // By profile.
} departure;

static bool is_of_part(const nav_view *view, uint32_t polygon, uint32_t part) {
    return polygon != NAV_NONE && nav_region_of(view->surface, polygon)->part == part;
}

// One in the air goes with the ground that it will land on.
static bool is_aboard(const room *self, const agent *mover, const nav_view *view, uint32_t part) {
    path_point at = path_point_of(self, mover);
    uint32_t polygon = at.airborne ? path_of(mover).corners[at.segment + 1].spot.polygon
                                   : polyline_spot(path_of(mover), view, at).polygon;
    return is_of_part(view, polygon, part);
}

static void repair_at_departure(room *self, agent *mover, ground_change change, void *context,
                                repaired_list *unpublished) {
    departure *leaving = context;
    change.same_polygons = NAV_NONE;
    change.same_links = true;
    bool is_ashore = mover->frame == WORLD_FRAME;
    if (!recut_touches(self, mover, &change, leaving->recut) &&
        !(is_ashore && route_is_touched(path_of(mover), &change, leaving->box)))
        return;
    if (is_ashore && is_aboard(self, mover, change.before, leaving->part)) {
        trajectory_remember(self, mover, change.before_id);
        mover->frame = frame_of_part(leaving->part);
        change.after = view_of(self, mover);
        change.changes_frame = true;
        moves_note_departure(
            self, mover,
            is_of_part(change.before, polyline_end(path_of(mover)).polygon, leaving->part));
    }
    repair_agent(self, mover, &change, false, unpublished);
}

static void set_glide(room *self, part_order order) {
    part_glide glide = {order.part, as_on_wire(present_placement(self, order.part)),
                        as_on_wire(order.to), self->now, order.duration};
    quaternion q = glide.from.rotation;
    if (quaternion_dot(q, glide.to.rotation) < 0)
        glide.from.rotation = (quaternion){-q.x, -q.y, -q.z, -q.w};
    frames_set_glide(self, glide);
}

void start_departure(room *self, const room_input *request, part_order order,
                     const map_generation *parted) {
    const map_generation *before = map_retain(self->map);
    set_glide(self, order);
    adopt_map(self, parted);
    // On a map of one part, clients have not been told where its obstacles are in its frame.
    if (map_part_count(self->map) == 1)
        tell_obstacles(self, obstacles_on(self, order.part));
    departure *leaving =
        repair_agents(self, before, request, repair_at_departure,
                      sizeof *leaving + self->profile_count * sizeof(changed_ground));
    leaving->part = order.part;
    leaving->box = box_of_part(before, order.part);
}

static void set_out(room *self, const room_input *request, part_order order) {
    obstacle_work work = {QUICK_WORK_LIMIT, 0};
    problem why;
    const map_generation *parted = map_with_gliding_part(self->map, order.part, &work, &why);
    charge(self, WORK_TO_CUT_A_STEP * work.spent);
    if (parted)
        start_departure(self, request, order, parted);
    else
        send_placement(self, request, order);
}

void start_glide(room *self, const room_input *request, uint32_t part, map_placement to) {
    part_order order = {part, request->place_part.duration, to};
    refusal why = check_glide(self, part, to);
    if (why.reason) {
        reply_plainly(self, request, why);
    } else if (frames_find_glide(self, part)) {
        set_glide(self, order);
        zones_note_glide(self);
        announce_map(self);
        reply_with_map(self, request);
    } else {
        set_out(self, request, order);
    }
}
