// Crowds to play, and how well one was played. Millimetres and milliseconds. Main thread only.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "base/array.h"
#include "base/geometry.h"

#define CROWD_RADIUS 400
#define CROWD_SPEED 4000
#define HERO_SPEED 3000
#define HERO_LEGS 5
#define HERO_LEG_MS 4000

typedef enum crowd_scene_kind {
    SCENE_CIRCLE,      // 100 cross a circle.
    SCENE_DOOR,        // 200 go through one door.
    SCENE_COUNTERFLOW, // 50 meet 50 in a corridor.
    SCENE_SIEGE,       // 30 chase a hero, who then stands.
    SCENE_FIELD,       // Each walks from one random place to the next.
    SCENE_COUNT,
    SCENE_ON_A_MAP = SCENE_COUNT, // They have arrived when the room says so.
} crowd_scene_kind;

typedef struct walker {
    vec3 start, goal;
    uint32_t radius, speed;
} walker;

// The ground for bodies' centres is a rectangle round the origin, with a passage across its middle.
typedef struct crowd_scene {
    crowd_scene_kind kind;
    const char *name;
    int32_t half_length, half_width, half_passage_length, half_passage_width;
    uint32_t time_limit;
    uint64_t seed;
    walker *walkers;
    uint32_t count;
    bool is_unwatched; // Overlap is not sampled, which would warm a small room's memory only.
} crowd_scene;

// The caller frees its walkers. `field_count` is the number of them in the field.
crowd_scene crowd_scene_make(crowd_scene_kind kind, uint64_t seed, uint32_t field_count);
// Its outline as a scratch OBJ.
const char *crowd_scene_file(const crowd_scene *scene);
// The hero is walker number `count`.
vec3 hero_at(uint64_t time);

// Whatever moves the walkers.
typedef struct crowd_engine {
    void *state;
    void (*send)(void *state, uint32_t walker, vec3 goal);
    // Plays until then, chasing the hero in a siege.
    void (*advance)(void *state, uint64_t time);
    // False while it is on a link.
    bool (*locate)(void *state, uint32_t walker, vec3 *position);
    // These may be NULL.
    uint64_t (*count_moves)(void *state);
    bool (*has_arrived)(void *state, uint32_t walker);
} crowd_engine;

// Sampled 30 times a second. A walker has arrived when it is first within 0.5 m of its goal, or in
// a siege within 3.5 m of the hero once that stands.
typedef struct crowd_result {
    double worst_overlap; // A share of the distance at which two touch. The hero is left out.
    double seconds;       // Until all had arrived, or the time limit.
    uint32_t never_arrived;
    double moves_per_agent_second; // Until each had arrived; in a siege, over the whole scene.
    uint64_t late_moves;           // From 5 to 10 s after all had arrived.
    double microseconds_per_agent_second; // Of CPU, in `send` and `advance`.
} crowd_result;

crowd_result crowd_play(const crowd_scene *scene, crowd_engine engine);

#ifdef __cplusplus
}
#endif
