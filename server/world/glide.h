// A part on its way from one pose to another. Metres, and milliseconds on the room's clock. A plain
// value. Any thread.
#pragma once

#include "maps/plan.h"

typedef struct part_glide {
    uint32_t part;
    map_placement from, to; // The rotations' signs make this the shorter way round.
    uint64_t start_time;
    uint32_t duration; // Not 0.
} part_glide;

static inline uint64_t glide_end(const part_glide *glide) {
    return glide->start_time + glide->duration;
}

// Before its start and after its end, it stands.
static inline map_placement glide_at(const part_glide *glide, uint64_t time) {
    if (time <= glide->start_time || time >= glide_end(glide))
        return time <= glide->start_time ? glide->from : glide->to;
    double share = (double)(time - glide->start_time) / glide->duration;
    return (map_placement){
        .position = point3_between(glide->from.position, glide->to.position, share),
        .rotation = quaternion_between(glide->from.rotation, glide->to.rotation, share),
    };
}

static inline transform glide_pose_at(const part_glide *glide, uint64_t time) {
    map_placement placement = glide_at(glide, time);
    return transform_of(placement.position, placement.rotation, false);
}
