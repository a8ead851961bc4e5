// A polyline as a client has it, and the simulator's own geometry, which shares no code with the
// rules. Millimetres, on the ground. A trail owns its array. One thread.
#pragma once

#include "maps/generation.h"
#include "nav/route.h"
#include "world/move.h"

typedef struct trail_corner {
    vec3 point;
    bool aloft; // The way to the next corner is a link or a flight.
} trail_corner;

typedef ARRAY(trail_corner) trail;

typedef struct trail_place {
    vec3 point;
    uint32_t segment;
    bool aloft, ended;
    double to_corner; // In 3D, to the end of the segment.
} trail_place;

// A Move that outlives its output. It owns its trail.
typedef struct told_move {
    agent_move fields; // Its pointers are NULL.
    trail route;
    frame_id frame;
    bool starts_aloft; // It was told again in the air, which only the move before it can show.
} told_move;

void told_move_set(told_move *self, const agent_move *move, int32_t base_offset);
// Where it shows the agent.
trail_place told_move_at(const told_move *self, uint64_t time);
// A dash, jump, flight or knockback.
bool told_move_runs_to_end(const told_move *self);

void trail_copy(trail *self, const trail *other);
void trail_from_path(trail *self, const nav_path *path);
void trail_stand(trail *self, vec3 point);
// `distance` is in 3D from the first corner.
trail_place trail_at(const trail *self, double distance);
// The ground under a place, on the trail's own floor. Aloft, the ground that it left.
bool trail_footing(const trail *self, const nav_view *view, trail_place at, nav_spot *out);
// Whether every corner from `first` on is on the ground, with no wall between those that walk.
bool trail_holds(const trail *self, const nav_view *view, nav_scratch *scratch, uint32_t first);

// The ground at a point that has only been rounded.
bool ground_under(const nav_view *view, vec3 point, nav_spot *out);
// How far a point is from the part of the trail between two distances from its start.
double trail_gap(const trail *self, double from, double to, vec3 point);
// The shortest walk, in XZ but for links; infinite if there is none within the limit.
double shortest_walk(const nav_view *view, nav_scratch *scratch, vec3 from, vec3 to, double limit);
