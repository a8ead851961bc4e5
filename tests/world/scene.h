// One room on a virtual clock, with everything that it says written down. Its jobs wait until a
// test runs them. Points are given in metres. A test program's main thread.
#pragma once

#include "support/held_requests.h"
#include "support/testing.h"
#include "world/room.h"

#define SPEED 5000
#define AT(x, y, z) ((optional_vec3){true, point3_to_mm((point3){x, y, z})})
#define NOWHERE ((optional_vec3){0})
#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, scene_set_up, scene_tear_down)

#define assert_at(actual, x_m, y_m, z_m)                                                           \
    assert_near(vec3_distance(actual, AT(x_m, y_m, z_m).value), 0, 2)

// An output, with what it pointed to copied.
typedef struct said {
    output_kind kind;
    uint64_t time, tag;
    uint32_t players; // Bit n: player n was told.
    uint32_t player_count;
    uint32_t agent_id, sequence;
    reason_code reason;
    agent_move move;  // Its pointers are NULL.
    vec3 start, end;  // Of the move; or in `end`, the one point that it has.
    const char *part; // Whose frame the move is in; empty for the world's.
    path_status status;
    const char *rule;
    bool blocked;
    uint32_t touched_agent, seen_by, speed;
    const char *detail;                // Of a refusal, until the next.
    uint32_t set_count, removed_count; // Of obstacles; `end` is the first one's centre.
    crossing_event crossing;
    uint32_t found_count, found[16]; // The agents in a reply of positions.
} said;

typedef struct scene_state {
    // A test may change these before it opens the room.
    agent_profile profile;
    movement_settings movement;
    uint32_t view_radius;
    bool team_vision, walls_block_sight;

    const map_generation *map;
    room *room;
    nav_scratch *scratch;
    uint64_t now, tags;
    uint32_t sequences;
    ARRAY(said) log;
    ARRAY(room_job *) jobs;
    held_requests held;
} scene_state;

extern scene_state scene;

int scene_set_up(void **state);
int scene_tear_down(void **state);

// Ground from (x0, z0) to (x1, z1), whose height goes from y0 to y1 along X.
typedef struct slab {
    double x0, z0, x1, z1, y0, y1;
} slab;

// Writes a manifest whose first part, "ground", is the slabs. `rest` is JSON that follows that
// part, and closes the list of parts. Gives its path.
const char *slab_map(const slab *slabs, size_t count, const char *rest);
#define SLABS(rest, ...)                                                                           \
    slab_map((slab[]){__VA_ARGS__}, sizeof((slab[]){__VA_ARGS__}) / sizeof(slab), rest)

// With no route tables, so that its long routes go to a worker. The caller releases it.
const map_generation *scene_load(const char *path);
// Players 1 to 3 are connected, each on the team of its own number. Replaces any earlier room.
void scene_open(const char *path);
// Replaces the room with a snapshot's, on the scene's map and settings. No player is connected.
void scene_restore(const byte_array *sealed, uint64_t age, uint32_t outage, uint32_t lost);
void scene_apply(room_input input);
// Sends a control request, and gives its reply's reason, which must come at once.
reason_code scene_command(room_input input);
void scene_wait(uint64_t milliseconds);
// Gives a job back to the room, having run it.
void scene_finish(uint32_t job);
void scene_finish_all(void);

// At SPEED. An agent from 1 to 3 is owned by the player of that number.
void spawn(uint32_t agent, optional_vec3 position);
void set_speed(uint32_t agent, uint32_t speed);
void set_condition(uint32_t agent, agent_condition condition, uint32_t duration);
void give_grant(grant_input terms);
void set_door(const char *door, bool closed);
void change_map(const map_generation *map);
vec3 position_of(uint32_t agent);
// Player 1 sends it for agent 1, on the epoch last told. Gives its sequence.
uint32_t ask(move_intent intent);
uint32_t ask_on_epoch(move_intent intent, uint32_t epoch);
uint32_t walk(optional_vec3 source, optional_vec3 target);
// The battle server sends an agent somewhere.
void order(move_intent intent);
void lead(uint32_t agent, move_strategy strategy, optional_vec3 target);

// These point into the log, until the next input.
// NULL if it has none yet. Fails the test if it has two.
const said *answer_if_any(uint32_t sequence);
const said *answer_to(uint32_t sequence);
// `agent` may be 0 for any. Fails the test if there is none.
const said *last_said(output_kind kind, uint32_t agent);
uint32_t count_said(output_kind kind, uint32_t agent);
// Whether it was answered by a Move from its own source.
bool is_believed(uint32_t sequence);

// For tests of orders. The first waits, with jobs run as they come.
void scene_play(uint64_t milliseconds);
// The reason in the reply to an order, which is a NAV_MOVE unless it says otherwise.
reason_code try_order(move_intent intent);
void give_order(move_intent intent);
void set_radius(uint32_t agent, uint32_t radius);
// In XZ.
double gap_between(uint32_t agent, uint32_t other);
// From x = 0 to 20 and z = 0 to 10. "door" is its whole width, from x = 10 to 11.
void open_hall_with_door(void);
