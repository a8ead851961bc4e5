// A place is a frame and a point. The surface keeps a gliding part at its berth, the pose that it
// set out from, and its riders walk there; its frame takes such points to the world, as a function
// of time. Millimetres and milliseconds. The loop's thread.
#pragma once

#include "world/core/room_state.h"

typedef struct place {
    frame_id frame;
    nav_spot spot;
} place;

typedef ARRAY(part_glide) glide_array;

void frames_open(room *self);
void frames_close(room *self);

// In rising order of part. A glide is listed until the part has docked, a moment after its end.
const glide_array *frames_glides(const room *self);
// False for a room in which no part has ever glided.
bool frames_were_used(const room *self);
// Whether its part has.
bool frames_remember(const room *self, frame_id frame);
// NULL unless the part glides.
const part_glide *frames_find_glide(const room *self, uint32_t part);
// NULL if there is none.
const part_glide *frames_first_to_end(const room *self);
// Starts a glide, or takes over from the one that the part is on.
void frames_set_glide(room *self, part_glide glide);
void frames_end_glide(room *self, uint32_t part);

// From a part's own frame to the world. A time before now is right only for a glide.
transform part_pose_at(const room *self, uint32_t part, uint64_t time);
// Whether the part last set out no earlier than `since`, and if so from where.
bool part_departed_since(const room *self, uint32_t part, uint64_t since, transform *berth);

// `time` is from ROOM_HISTORY_MS ago on, when the part glided.
transform frame_to_world(const room *self, frame_id frame, uint64_t time);
// These are for now.
transform frame_to_frame(const room *self, frame_id from, frame_id to);
vec3 point_in_frame(const room *self, vec3 point, frame_id from, frame_id to);
// No less than the speed at which the frame carries a point.
double frame_speed(const room *self, frame_id frame, vec3 point);
// For the moves of its riders; NULL for the world. It lasts as long as the room.
const move_frame *frame_for_moves(const room *self, frame_id frame);

// nav_sample at a point of the world, over the gliding parts alone; and over the world too.
bool sample_gliding_parts(room *self, uint32_t profile, vec3 point, uint32_t radius,
                          uint32_t height, place *out);
bool sample_place(room *self, uint32_t profile, vec3 point, place *out);
