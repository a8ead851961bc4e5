// Walkers who each carry a zone, beside a grid that finds the same enterings and leavings 20 times
// a second. Each cost is what is added to that of the walking alone.
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "bench/zones/scenes.h"

#define WALKERS 1000
#define RADIUS_MM 8000
#define SPEED 4000
#define LEG_MS 5000
#define LEGS 12
#define TICK_MS 50
#define ROUNDS 7
#define NEAR_LIMIT 32
#define CELLS_A_SIDE 44

// Walker n begins its legs n shares of a leg late.
static vec3 stops[WALKERS][LEGS + 1];

static uint64_t delay_of(uint32_t walker) {
    return (uint64_t)walker * LEG_MS / WALKERS;
}

static void plan_walks(int32_t side) {
    random_state dice = {1};
    for (uint32_t i = 0; i < WALKERS; i++) {
        stops[i][0].x = (int32_t)random_below(&dice, (uint32_t)side);
        stops[i][0].z = (int32_t)random_below(&dice, (uint32_t)side);
        for (uint32_t leg = 1; leg <= LEGS;) {
            double heading = random_below(&dice, 6283) / 1000.0, length = SPEED * (LEG_MS / 1000.0);
            vec3 next = {stops[i][leg - 1].x + round_to_int(length * cos(heading)), 0,
                         stops[i][leg - 1].z + round_to_int(length * sin(heading))};
            if (next.x > 0 && next.x < side && next.z > 0 && next.z < side)
                stops[i][leg++] = next;
        }
    }
}

typedef struct grid {
    float x[WALKERS], z[WALKERS];
    uint16_t cell[WALKERS], sorted[WALKERS], first[CELLS_A_SIDE * CELLS_A_SIDE + 1];
    uint16_t near[WALKERS][NEAR_LIMIT], near_count[WALKERS];
    uint32_t marks[WALKERS], mark;
} grid;

static void place_by_plan(grid *self, uint64_t time) {
    for (uint32_t i = 0; i < WALKERS; i++) {
        uint64_t walked = time > delay_of(i) ? time - delay_of(i) : 0;
        const vec3 *from = &stops[i][walked / LEG_MS];
        float share = (float)(walked % LEG_MS) / LEG_MS;
        self->x[i] = (float)from->x + (float)(from[1].x - from->x) * share;
        self->z[i] = (float)from->z + (float)(from[1].z - from->z) * share;
    }
}

static void place_by_room(grid *self, field *ground, uint64_t time) {
    room_apply(ground->room, START_MS + time, &(room_input){.kind = INPUT_ADVANCE});
    for (uint32_t i = 0; i < WALKERS; i++) {
        vec3 position;
        room_agent_position(ground->room, i + 1, &position);
        self->x[i] = (float)position.x;
        self->z[i] = (float)position.z;
    }
}

static void fill_grid(grid *self) {
    memset(self->first, 0, sizeof self->first);
    for (uint32_t i = 0; i < WALKERS; i++) {
        self->cell[i] = (uint16_t)((1 + (int)self->z[i] / RADIUS_MM) * CELLS_A_SIDE + 1 +
                                   (int)self->x[i] / RADIUS_MM);
        self->first[self->cell[i]]++;
    }
    for (size_t i = 1; i < COUNT_OF(self->first); i++)
        self->first[i] += self->first[i - 1];
    for (uint16_t i = 0; i < WALKERS; i++)
        self->sorted[--self->first[self->cell[i]]] = i;
}

static uint32_t count_changes(grid *self, uint32_t walker) {
    uint32_t before = self->near_count[walker], count = 0, stayed = 0;
    self->mark++;
    for (uint32_t i = 0; i < before; i++)
        self->marks[self->near[walker][i]] = self->mark;
    for (int row = -1; row <= 1; row++) {
        const uint16_t *cells = &self->first[self->cell[walker] + row * CELLS_A_SIDE - 1];
        for (uint32_t i = cells[0]; i < cells[3] && count < NEAR_LIMIT; i++) {
            uint16_t other = self->sorted[i];
            float x = self->x[other] - self->x[walker], z = self->z[other] - self->z[walker];
            if (other == walker || x * x + z * z > (float)RADIUS_MM * RADIUS_MM)
                continue;
            self->near[walker][count++] = other;
            stayed += self->marks[other] == self->mark;
        }
    }
    self->near_count[walker] = (uint16_t)count;
    return count + before - 2 * stayed;
}

static uint64_t test_grid(grid *self) {
    uint64_t crossings = 0;
    fill_grid(self);
    for (uint32_t i = 0; i < WALKERS; i++)
        crossings += count_changes(self, i);
    return crossings;
}

typedef enum method {
    NOTHING,
    ZONES,
    GRID_ON_ROOM,
    GRID_ON_PLAN,
    METHOD_COUNT
} method;

typedef struct run {
    double seconds;
    uint64_t crossings;
    bool sleeps;
} run;

static run play(method way) {
    field ground;
    grid *cells = NEW(grid, 1);
    field_open(&ground, WALKERS);
    plan_walks(ground.side);
    shape_input circle = {.shape.radius = RADIUS_MM};
    for (uint32_t id = 1; id <= WALKERS; id++)
        field_spawn(&ground, id, stops[id - 1][0], SPEED);
    for (uint32_t id = 1; way == ZONES && id <= WALKERS; id++)
        room_apply(ground.room, START_MS,
                   &(room_input){INPUT_SET_ZONE, .set_zone = {id, {&circle, NULL}, id}});
    double began = thread_seconds();
    for (uint32_t turn = 0; turn < LEGS * WALKERS; turn++) {
        uint32_t leg = turn / WALKERS, i = turn % WALKERS;
        uint64_t time = (uint64_t)leg * LEG_MS + delay_of(i);
        field_send(&ground, START_MS + time, i + 1, stops[i][leg + 1]);
        if (way < GRID_ON_ROOM || time % TICK_MS)
            continue;
        if (way == GRID_ON_ROOM)
            place_by_room(cells, &ground, time);
        else
            place_by_plan(cells, time);
        ground.crossings += test_grid(cells);
    }
    run result = {thread_seconds() - began, ground.crossings, false};
    room_apply(ground.room, START_MS + (LEGS + 2) * LEG_MS, &(room_input){.kind = INPUT_ADVANCE});
    result.sleeps = room_next_wake(ground.room) == ROOM_NEVER;
    field_close(&ground);
    free(cells);
    return result;
}

void measure_aggro(void) {
    run best[METHOD_COUNT];
    for (uint32_t i = 0; i < ROUNDS * METHOD_COUNT; i++) {
        run next = play(i % METHOD_COUNT);
        if (i < METHOD_COUNT || next.seconds < best[i % METHOD_COUNT].seconds)
            best[i % METHOD_COUNT] = next;
    }
    double scale = 1e6 / WALKERS / (LEGS * LEG_MS / 1000.0);
    double ours = (best[ZONES].seconds - best[NOTHING].seconds) * scale;
    for (method way = GRID_ON_ROOM; way <= GRID_ON_PLAN; way++) {
        double theirs = (best[way].seconds - best[NOTHING].seconds) * scale;
        printf("| 1,000 walkers with a zone each | %.2f µs an agent-second, %lu crossings | %.2f "
               "µs on a "
               "grid at 20 Hz, with positions from %s, %lu crossings | %.2f |\n",
               ours, best[ZONES].crossings, theirs, way == GRID_ON_ROOM ? "the room" : "a table",
               best[way].crossings, ours / theirs);
    }
    printf("| The same, once all stand | %s | | |\n",
           best[ZONES].sleeps ? "No wake-up" : "IT WAKES");
}
