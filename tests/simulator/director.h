// The battle server of a simulated match. One thread.
#pragma once

#include "simulator/match.h"

// Admits the players and spawns the agents.
void director_open(sim_match *self);
// Slows, roots, pushes, hides and grants at random, and changes the ground.
void director_act(sim_match *self);
// A step of that, in obstacles.c.
void director_change_obstacles(sim_match *self);
void director_change_zones(sim_match *self);
// Sets its kind and its size.
void director_pick_outline(random_state *random, nav_shape *shape);
// Does what a player has asked its battle server for.
void director_oblige(sim_match *self, uint32_t id, provocation asked);

// timetable.c

void timetable_run(sim_match *self);
// In the world, on any of the harbour's parts.
vec3 timetable_pick_ground(sim_match *self);
