// What searches and zones cost, and a whole match. An argument picks one: searches, aggro or match.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "bench/zones/scenes.h"
#include "support/map_files.h"

double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void count_output(void *context, const room_output *output) {
    field *self = context;
    self->crossings += output->kind == OUTPUT_CROSSING;
    if (output->kind == OUTPUT_REPLY && output->reply->body == REPLY_POSITIONS)
        self->found += output->reply->positions.count;
}

void field_open(field *self, uint32_t agent_count) {
    double side = ceil(sqrt(agent_count * SQUARE_METRES_EACH));
    agent_profile profile = agent_profile_default();
    *self = (field){.map = must_load(floor_file("field.obj", side, side), NULL),
                    .scratch = nav_scratch_new(),
                    .side = (int32_t)side * 1000};
    room_setup setup = {self->map,
                        {&profile, 1, movement_settings_default()},
                        .scratch = self->scratch,
                        .listener = count_output,
                        .context = self};
    self->room = room_new(&setup, START_MS);
}

void field_close(field *self) {
    room_free(self->room);
    map_release(self->map);
    nav_scratch_free(self->scratch);
}

void field_spawn(field *self, uint32_t id, vec3 position, uint32_t speed) {
    spawn_agent_input spawn = {id, 0, "", {true, position}, .speed = speed};
    room_apply(self->room, START_MS, &(room_input){INPUT_SPAWN_AGENT, .spawn_agent = spawn});
}

void field_send(field *self, uint64_t now, uint32_t id, vec3 target) {
    move_intent walk = {id, .strategy = STRATEGY_NAV_MOVE, .target = {true, target}};
    room_apply(self->room, now, &(room_input){INPUT_MOVE_AGENT, .move_agent.intent = walk});
}

int main(int argc, char **argv) {
    const char *only = argc > 1 ? argv[1] : "";
    puts("| Scene | Cost | Against | Ratio |\n|---|---|---|---|");
    if (strstr("searches", only))
        measure_searches();
    if (strstr("aggro", only))
        measure_aggro();
    if (strstr("match", only))
        measure_match();
    return 0;
}
