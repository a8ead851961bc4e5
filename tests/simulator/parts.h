// The harbour's moving parts, as clients and the referee reckon with them. All ground is in a map's
// own coordinates, which keep a gliding part at its berth. Millimetres and milliseconds. One
// thread.
#pragma once

#include "simulator/trail.h"
#include "world/glide.h"

// The first part is the quay, which never moves, and counts as the world.
#define HARBOUR_PART_COUNT 4

// By part. One at rest has no duration.
typedef struct harbour_glides {
    part_glide of[HARBOUR_PART_COUNT];
} harbour_glides;

harbour_glides glides_of(const part_glide *listed, uint32_t count);

static inline bool frame_glides(const harbour_glides *glides, frame_id frame) {
    return frame != WORLD_FRAME && glides->of[part_of_frame(frame)].duration;
}

bool floor_near(const nav_view *view, vec3 point, nav_spot *out);
// The part at a point, or the world.
frame_id frame_under(const nav_view *view, vec3 point);
// The same for a place on a trail. Aloft, where it will land.
frame_id frame_on_trail(const nav_view *view, const trail *route, trail_place at);
// From a part's own frame to the map's coordinates.
transform berth_of(const map_generation *map, frame_id frame);
// Whether the part is placed differently in the later map, and how its ground got there.
bool part_was_moved(const map_generation *before, const map_generation *after, frame_id frame,
                    transform *carry);
// Between the map's coordinates of two frames, at a time.
transform change_of_frame(const map_generation *map, const harbour_glides *glides, frame_id from,
                          frame_id to, uint64_t time);

void trail_transform(trail *self, const transform *change);
void intent_transform(move_intent *intent, const transform *change);
