#include "simulator/parts.h"

#include "nav/locate.h"

#define UNDERFOOT_MM 5
// A straight line between corners passes through the ferry's hump.
#define SAME_FLOOR_MM 1500

harbour_glides glides_of(const part_glide *listed, uint32_t count) {
    harbour_glides glides = {0};
    for (uint32_t i = 0; i < count; i++)
        glides.of[listed[i].part] = listed[i];
    return glides;
}

bool floor_near(const nav_view *view, vec3 point, nav_spot *out) {
    return nav_sample(view, point, UNDERFOOT_MM, SAME_FLOOR_MM, out);
}

frame_id frame_under(const nav_view *view, vec3 point) {
    nav_spot spot;
    if (!floor_near(view, point, &spot))
        return WORLD_FRAME;
    uint32_t part = nav_region_of(view->surface, spot.polygon)->part;
    return part ? frame_of_part(part) : WORLD_FRAME;
}

frame_id frame_on_trail(const nav_view *view, const trail *route, trail_place at) {
    return frame_under(view, at.aloft ? route->items[at.segment + 1].point : at.point);
}

transform berth_of(const map_generation *map, frame_id frame) {
    return frame == WORLD_FRAME ? transform_identity() : map_part_pose(map, part_of_frame(frame));
}

static transform between_poses(transform from, transform to) {
    transform back = transform_inverse(&from);
    return transform_compose(&to, &back);
}

bool part_was_moved(const map_generation *before, const map_generation *after, frame_id frame,
                    transform *carry) {
    *carry = between_poses(berth_of(before, frame), berth_of(after, frame));
    return frame != WORLD_FRAME && !map_same_pose(map_part_placement(before, part_of_frame(frame)),
                                                  map_part_placement(after, part_of_frame(frame)));
}

static transform to_world(const map_generation *map, const harbour_glides *glides, frame_id frame,
                          uint64_t time) {
    if (!frame_glides(glides, frame))
        return transform_identity();
    return between_poses(berth_of(map, frame),
                         glide_pose_at(&glides->of[part_of_frame(frame)], time));
}

transform change_of_frame(const map_generation *map, const harbour_glides *glides, frame_id from,
                          frame_id to, uint64_t time) {
    transform out = to_world(map, glides, from, time), back = to_world(map, glides, to, time);
    back = transform_inverse(&back);
    return from == to ? transform_identity() : transform_compose(&back, &out);
}

void trail_transform(trail *self, const transform *change) {
    for (uint32_t i = 0; i < self->count; i++)
        self->items[i].point = transform_point(change, self->items[i].point);
}

void intent_transform(move_intent *intent, const transform *change) {
    transform aim = *change;
    if (intent->relative)
        aim.offset = (point3){0, 0, 0};
    intent->source.value = transform_point(change, intent->source.value);
    intent->target.value = transform_point(&aim, intent->target.value);
    intent->face.value = transform_direction(change, intent->face.value);
}
