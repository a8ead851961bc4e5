// The motions that an agent was published with over the last ROOM_HISTORY_MS, before its present
// one. It owns its arrays. The loop's thread.
#pragma once

#include "world/space/motion.h"

typedef struct past_motion {
    motion motion;
    uint64_t until;
    uint32_t first_corner, corner_count;
    uint64_t on_view;
    frame_id frame;
    vec3 carried;  // How far parts have taken the motion's start since,
    double turned; // and by how many radians they have turned the rest about that, +Z towards +X.
} past_motion;

typedef struct history {
    ARRAY(past_motion) motions;
    nav_path corners;
    uint64_t present_since;
} history;

// Call it just before the motion or its path is replaced.
void history_record(history *self, const motion *ending, polyline route, frame_id frame,
                    uint64_t on_view, uint64_t now);
// Drops those that ended more than ROOM_HISTORY_MS ago.
void history_forget(history *self, uint64_t now);
// The frame that it was in at a time before `present_since`.
frame_id history_frame(const history *self, uint64_t time);
// The ground position then, in that frame. `on_view` names `view`.
vec3 history_position(const history *self, const nav_view *view, uint64_t on_view, uint64_t time);
// A part has taken the agent along, at once.
void history_carry(history *self, const transform *carry);
// Where all of those have taken its position at a time before `present_since`.
vec3 history_bring_along(const history *self, uint64_t time, vec3 position);
void history_free(history *self);
