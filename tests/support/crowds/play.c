// Plays a crowd on any engine, and watches it from outside.
#include <time.h>

#include "base/random.h"
#include "support/crowds/scene.h"

#define SAMPLES_PER_SECOND 30
#define ARRIVED_MM 500
#define SURROUNDED_MM 3500
#define SAME_FLOOR_MM 1000
#define SETTLING_MS 5000
#define NEVER UINT64_MAX

typedef struct watched {
    vec3 position, goal;
    uint32_t radius;
    uint64_t arrived_at, next_look;
    random_state dice;
} watched;

static double thread_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

// `order` stays nearly sorted from one sample to the next.
static double worst_overlap(watched **order, uint32_t count, uint32_t widest) {
    double worst = 0;
    for (uint32_t i = 1; i < count; i++) {
        watched *next = order[i];
        uint32_t k = i;
        for (; k > 0 && order[k - 1]->position.x > next->position.x; k--)
            order[k] = order[k - 1];
        order[k] = next;
    }
    for (uint32_t i = 0; i < count; i++) {
        const watched *a = order[i];
        for (uint32_t k = i + 1;
             a->radius && k < count && order[k]->position.x - a->position.x < (int32_t)(2 * widest);
             k++) {
            const watched *b = order[k];
            if (b->radius && abs(a->position.z - b->position.z) < (int32_t)(2 * widest) &&
                abs(a->position.y - b->position.y) < SAME_FLOOR_MM / 2)
                worst = fmax(worst, 1 - vec3_distance_xz(a->position, b->position) /
                                            (a->radius + b->radius));
        }
    }
    return worst;
}

static vec3 next_place(const crowd_scene *scene, watched *each) {
    for (;;) {
        vec3 next = {each->goal.x + (int32_t)random_below(&each->dice, 40001) - 20000, 0,
                     each->goal.z + (int32_t)random_below(&each->dice, 40001) - 20000};
        if (LARGER(abs(next.x), abs(next.z)) < scene->half_width - 1000 &&
            vec3_distance_xz(next, each->goal) > 3000)
            return next;
    }
}

static bool is_there(const crowd_scene *scene, crowd_engine engine, uint32_t i, const watched *each,
                     uint64_t time) {
    if (scene->kind == SCENE_ON_A_MAP)
        return engine.has_arrived(engine.state, i);
    double left = vec3_distance_xz(each->position, each->goal);
    return scene->kind == SCENE_SIEGE
               ? time >= (uint64_t)HERO_LEGS * HERO_LEG_MS && left < SURROUNDED_MM
               : left < ARRIVED_MM;
}

static uint64_t moves_so_far(crowd_engine engine) {
    return engine.count_moves ? engine.count_moves(engine.state) : 0;
}

crowd_result crowd_play(const crowd_scene *scene, crowd_engine engine) {
    watched *all = NEW(watched, scene->count), **order = NEW(watched *, scene->count);
    index_array to_send = {0};
    uint32_t widest = 0;
    for (uint32_t i = 0; i < scene->count; i++) {
        all[i] = (watched){.goal = scene->walkers[i].goal,
                           .arrived_at = NEVER,
                           .dice = {hash_u64(scene->seed << 32 | i)}};
        order[i] = &all[i];
        widest = LARGER(widest, scene->walkers[i].radius);
        if (scene->kind != SCENE_SIEGE && scene->kind != SCENE_FIELD)
            array_push(&to_send, i);
    }
    crowd_result result = {.never_arrived = scene->kind == SCENE_FIELD ? 0 : scene->count};
    uint64_t ended = NEVER, time = 0, settled_moves = NEVER;
    double cpu = 0;
    bool is_siege = scene->kind == SCENE_SIEGE;
    for (uint64_t sample = 1;
         time < (ended == NEVER || is_siege ? scene->time_limit : ended + 2 * SETTLING_MS);
         sample++) {
        time = sample * 1000 / SAMPLES_PER_SECOND;
        double before = thread_microseconds();
        for (uint32_t i = 0; i < to_send.count; i++)
            engine.send(engine.state, to_send.items[i], all[to_send.items[i]].goal);
        engine.advance(engine.state, time);
        cpu += ended == NEVER ? thread_microseconds() - before : 0;
        to_send.count = 0;
        for (uint32_t i = 0; i < scene->count; i++) {
            watched *each = &all[i];
            if (time < each->next_look)
                continue;
            each->radius =
                engine.locate(engine.state, i, &each->position) ? scene->walkers[i].radius : 0;
            if (scene->is_unwatched)
                each->next_look =
                    time +
                    (uint64_t)(fmax(0, vec3_distance_xz(each->position, each->goal) - ARRIVED_MM) *
                               1000 / CROWD_SPEED);
            if (each->arrived_at != NEVER || !is_there(scene, engine, i, each, time))
                continue;
            if (scene->kind == SCENE_FIELD) {
                each->goal = next_place(scene, each);
                array_push(&to_send, i);
            } else {
                each->arrived_at = time;
                ended = --result.never_arrived ? NEVER : time;
            }
        }
        if (!scene->is_unwatched)
            result.worst_overlap =
                fmax(result.worst_overlap, worst_overlap(order, scene->count, widest));
        if (ended != NEVER && time >= ended + SETTLING_MS && settled_moves == NEVER)
            settled_moves = moves_so_far(engine);
    }
    ended = SMALLER(ended, time);
    double agent_seconds = 0;
    for (uint32_t i = 0; i < scene->count; i++)
        agent_seconds += (double)(is_siege ? time : SMALLER(all[i].arrived_at, ended)) / 1000;
    result.seconds = (double)ended / 1000;
    result.moves_per_agent_second = (double)moves_so_far(engine) / agent_seconds;
    result.late_moves = settled_moves == NEVER ? 0 : moves_so_far(engine) - settled_moves;
    result.microseconds_per_agent_second = cpu / scene->count / result.seconds;
    array_free(&to_send);
    free(order);
    free(all);
    return result;
}
