// A circle at random places among walkers, in two rooms of one density that take turns.
#include <stdio.h>

#include "base/random.h"
#include "bench/zones/scenes.h"
#include "support/match.h"

#define RADIUS_MM 8000
#define SPEED 4000
#define ROUNDS 20
#define ROUND_MS 500
#define SEARCHES_A_ROUND 5000
#define SEARCHES_A_TICK 10

static vec3 anywhere(const field *ground, random_state *dice) {
    int32_t x = (int32_t)random_below(dice, (uint32_t)ground->side);
    return (vec3){x, 0, (int32_t)random_below(dice, (uint32_t)ground->side)};
}

// Microseconds for one.
static double search(field *ground, uint64_t now, uint32_t ago, random_state *dice) {
    shape_input circle = {true, {.centre = {0}, .radius = RADIUS_MM}};
    room_input asked = {INPUT_FIND_AGENTS, .find_agents = {{&circle, NULL}, now - ago}};
    room_apply(ground->room, now, &asked);
    double began = thread_seconds();
    for (uint32_t i = 0; i < SEARCHES_A_ROUND; i++) {
        circle.shape.centre = anywhere(ground, dice);
        room_apply(ground->room, now, &asked);
    }
    return (thread_seconds() - began) * 1e6 / SEARCHES_A_ROUND;
}

static void print_row(const char *name, const double costs[2]) {
    printf("| %s | %.2f µs | %.2f µs among 1,000 | %.2f |\n", name, costs[1], costs[0],
           costs[1] / costs[0]);
}

static void compare(const char *name, uint32_t ago) {
    field fields[2];
    double costs[2] = {0};
    random_state dice = {1};
    for (uint32_t i = 0, count = 1000; i < 2; i++, count *= 10) {
        field_open(&fields[i], count);
        for (uint32_t id = 1; id <= count; id++) {
            field_spawn(&fields[i], id, anywhere(&fields[i], &dice), SPEED);
            field_send(&fields[i], START_MS, id, anywhere(&fields[i], &dice));
        }
    }
    for (uint32_t round = 2; round < 2 + ROUNDS; round++)
        for (uint32_t i = 0; i < 2; i++)
            costs[i] += search(&fields[i], START_MS + round * ROUND_MS, ago, &dice) / ROUNDS;
    print_row(name, costs);
    field_close(&fields[0]);
    field_close(&fields[1]);
}

// The battle server sends a tick's searches together, and the daemon reads, decodes and answers
// them.
static void compare_in_daemon(void) {
    static const char *const rooms[] = {"small", "large"};
    static const uint32_t sides[] = {316228, 1000000};
    double costs[2] = {0};
    random_state dice = {1};
    match.daemon = navgated_start(
        "'maps': {'field': '%s'}",
        scratch_file("square.obj", "v 0 0 0\nv 0 0 1000\nv 1000 0 1000\nv 1000 0 0\nf 1 2 3 4\n"));
    match.battle = peer_control(match.daemon);
#define ANYWHERE                                                                                   \
    NAVGATE_VEC3((int32_t)random_below(&dice, sides[i]), 0, (int32_t)random_below(&dice, sides[i]))
    for (uint32_t i = 0, count = 1000; i < 2; i++, count *= 10) {
        match.room = rooms[i];
        DO(create_room, .map = "field");
        for (uint32_t id = 1; id <= count; id++) {
            POST(spawn_agent, .agent_id = id, .position = ANYWHERE, .speed = SPEED);
            POST(move_agent, .agent_id = id, AS(NAV_MOVE), .target = ANYWHERE);
        }
        DO(find_agents, .shape = NAVGATE_SHAPE(ANYWHERE, .radius = RADIUS_MM));
    }
    for (uint32_t round = 0; round < 2 * ROUNDS; round++) {
        uint32_t i = round % 2;
        double began = process_cpu_seconds(match.daemon->pid);
        match.room = rooms[i];
        for (uint32_t sent = 1; sent <= SEARCHES_A_ROUND; sent++) {
            const peer_answer *answer =
                POST(find_agents, .shape = NAVGATE_SHAPE(ANYWHERE, .radius = RADIUS_MM));
            if (sent % SEARCHES_A_TICK == 0)
                ANSWERED(NONE, answer);
        }
        costs[i] +=
            (process_cpu_seconds(match.daemon->pid) - began) * 1e6 / SEARCHES_A_ROUND / ROUNDS;
    }
    print_row("Now, through the daemon, 10 at a time", costs);
    navgated_stop(match.daemon);
}

void measure_searches(void) {
    compare("A circle of 8 m among 10,000 agents", 0);
    compare("The same, 200 ms ago", 200);
    compare_in_daemon();
}
