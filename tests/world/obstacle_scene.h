// What tests of obstacles ask of the scene. A test program's main thread.
#pragma once

#include "scene.h"

#define BOX(number, at, metres_wide, metres_long)                                                  \
    ((obstacle_input){number, true,                                                                \
                      .shape = {(at).value, .width = (uint32_t)((metres_wide)*1000),               \
                                .length = (uint32_t)((metres_long)*1000)}})

static inline reason_code change(const obstacle_input *set, size_t set_count, uint32_t removed) {
    scene_apply(
        (room_input){INPUT_CHANGE_OBSTACLES,
                     .change_obstacles = {{set, set_count, NULL}, {&removed, removed > 0}}});
    while (room_is_placing(scene.room))
        scene_finish(scene.jobs.count - 1);
    return last_said(OUTPUT_REPLY, 0)->reason;
}

static inline void put(obstacle_input obstacle) {
    assert_int_equal(change(&obstacle, 1, 0), REASON_NONE);
}

static inline void take_away(uint32_t id) {
    assert_int_equal(change(NULL, 0, id), REASON_NONE);
}

static inline void assert_arrived(uint32_t agent, double x, double z, bool blocked) {
    const said *arrival = last_said(OUTPUT_ARRIVED, agent);
    assert_at(arrival->end, x, 0, z);
    assert_int_equal(arrival->blocked, blocked);
}

static inline void place_ferry(place_part_input placement) {
    placement.part = "ferry";
    scene_apply((room_input){INPUT_PLACE_PART, .place_part = placement});
    scene_finish_all();
}

// Quays from x = 0 to 10 and from 30 to 40. The ferry, 6 m square, is welded to the first.
static inline void open_quays(void) {
    scratch_file("deck.obj", "v -3 0 -3\nv -3 0 3\nv 3 0 3\nv 3 0 -3\nf 1 2 3 4\n");
    scene_open(SLABS(", {\"name\": \"ferry\", \"file\": \"deck.obj\", \"position\": [13, 0, 5]},"
                     " {\"name\": \"raft\", \"file\": \"deck.obj\", \"position\": [13, 0, 90]}],"
                     " \"weld\": 0.1",
                     {0, 0, 10, 10, 0, 0}, {30, 0, 40, 10, 0, 0}));
}

static inline void sail(optional_vec3 to, uint32_t duration) {
    place_ferry((place_part_input){.position = to, .duration = duration});
}

static inline bool has_ground(optional_vec3 point) {
    return scene_command((room_input){INPUT_SAMPLE_POSITION, .sample_position = {"", point, 1}}) ==
           REASON_NONE;
}
