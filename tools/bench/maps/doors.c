// What a door costs a room's loop on Iron Harvest, counted in that map's published routes.
#include <stdio.h>

#include "bench/maps/staging.h"
#include "nav/locate.h"
#include "support/route_site.h"
#include "world/room.h"

#define ROUNDS 9
#define CLOSINGS 100

typedef struct host {
    room *room;
    nav_scratch *scratch;
    ARRAY(room_job *) jobs;
    uint32_t moves;
} host;

static void listen_to_room(void *context, const room_output *output) {
    host *self = context;
    self->moves += output->kind == OUTPUT_MOVE;
    if (output->kind == OUTPUT_JOB)
        array_push(&self->jobs, output->job);
}

// Time stands still, so that agents stay on their way.
static void apply(host *self, room_input input) {
    room_apply(self->room, 1, &input);
    while (self->jobs.count) {
        room_job *job = self->jobs.items[--self->jobs.count];
        room_job_run(job, self->scratch);
        room_apply(self->room, 1, &(room_input){.kind = INPUT_JOB_DONE, .job_done = {job, false}});
    }
}

// Closing is the dearer way, since it checks every agent's route.
static double time_closings(host *self) {
    double total = 0;
    for (int i = 0; i < CLOSINGS; i++) {
        double start = cpu_microseconds();
        apply(self, (room_input){.kind = INPUT_SET_DOOR, .set_door = {"gate", true}});
        total += cpu_microseconds() - start;
        apply(self, (room_input){.kind = INPUT_SET_DOOR, .set_door = {"gate", false}});
    }
    return total / CLOSINGS;
}

static double time_routes(const nav_view *view, nav_scratch *scratch, const published_routes *all) {
    nav_path path = {0};
    double start = cpu_microseconds();
    for (uint32_t i = 0; i < all->count; i++) {
        nav_request request = {.budget = NAV_BUDGET_FULL};
        require(nav_sample(view, all->items[i].ends[0], 300, 1000, &request.from) &&
                nav_sample(view, all->items[i].ends[1], 300, 1000, &request.to) &&
                nav_route(view, scratch, &request, &path) == NAV_COMPLETE);
    }
    double each = (cpu_microseconds() - start) / all->count;
    array_free(&path);
    return each;
}

static void run(const map_generation *map, const published_routes *routes, uint32_t agent_count) {
    agent_profile profile = agent_profile_default();
    host self = {.scratch = nav_scratch_new()};
    self.room = room_new(&(room_setup){.map = map,
                                       .settings = {&profile, 1, movement_settings_default()},
                                       .scratch = self.scratch,
                                       .listener = listen_to_room,
                                       .context = &self},
                         1);
    for (uint32_t id = 1; id <= agent_count; id++) {
        const vec3 *ends = routes->items[(id - 1) * routes->count / agent_count].ends;
        apply(&self, (room_input){.kind = INPUT_SPAWN_AGENT,
                                  .spawn_agent = {id, 0, "", {true, ends[0]}, .speed = 5000}});
        apply(&self, (room_input){.kind = INPUT_MOVE_AGENT,
                                  .move_agent.intent = {id, 0, STRATEGY_NAV_MOVE,
                                                        .target = {true, ends[1]}}});
    }
    require(room_agent_count(self.room) == agent_count && self.moves >= agent_count);
    // The first closing reroutes those who would cross the door; none of the later ones does.
    time_closings(&self);
    self.moves = 0;
    double closings[ROUNDS], searches[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        searches[round] = time_routes(map_view(map, 0), self.scratch, routes);
        closings[round] = time_closings(&self);
        ratios[round] = closings[round] / searches[round];
    }
    require(self.moves == 0 && room_current_map(self.room).generation > 2 * ROUNDS * CLOSINGS);
    printf("| %u | %.2f | %.2f | %.1f |\n", agent_count, quantile_of(closings, ROUNDS, 0.5),
           quantile_of(searches, ROUNDS, 0.5), quantile_of(ratios, ROUNDS, 0.5));
    room_free(self.room);
    nav_scratch_free(self.scratch);
    array_free(&self.jobs);
}

int main(void) {
    const map_generation *map = must_load(
        row_of(IRON_HARVEST, 1, "",
               ", 'doors': [{'name': 'gate', 'box': {'min': [-5, -1, -5], 'max': [5, 1, 5]}}]"),
        NULL);
    published_routes routes =
        published_routes_read(sample_path("benchmarks/iron-harvest-routes.tsv"));
    puts("| Agents walking | Closing, us | A route, us | Closing, in routes |\n|---|---|---|---|");
    static const uint32_t crowds[] = {0, 20, 200, 1000};
    for (size_t i = 0; i < COUNT_OF(crowds); i++)
        run(map, &routes, crowds[i]);
    array_free(&routes);
    map_release(map);
    return 0;
}
