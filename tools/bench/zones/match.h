// A match on the three lanes. Minions go up and down them through each other, and never stop to
// fight. Main thread only.
#pragma once

#include "base/random.h"
#include "bench/zones/scenes.h"
#include "support/crowds/scene.h"
#include "world/zone.h"

#define MATCH_MAP "navdata/lanes.json"
#define PLAYERS 10
#define AGENTS (PLAYERS + 200)
#define OBSTACLES 20
#define ZONES 100
#define VIEW_RADIUS_MM 12000
#define CLICK_MS 25 // Between any two players' clicks.
#define WALL_MS 1000
#define WARM_UP_MS 3000
#define PLAY_MS 30000

// The first few are the players' own, and the rest patrol. Odd ids are of team 1.
walker match_walker(random_state *dice, uint32_t id);
// Where a patrol turns, at the other end from its goal.
vec3 match_lane_end(random_state *dice, uint32_t id);
// Anywhere in the lane that an agent, a zone or a wall of that id belongs to.
vec3 match_spot(random_state *dice, uint32_t id);
nav_shape match_wall(random_state *dice, uint32_t id);
// Aggro on heroes and some minions; brush and slows in the lanes.
zone_terms match_zone(random_state *dice, uint32_t id);

// Both give the share of a core that it takes. The first is the rules and the encoding of their
// messages, with no waiting between steps.
double match_in_room(void);
double match_in_daemon(void);
