// The real daemon, with a platform moving ten times a second in each of 20 rooms on Iron Harvest.
#include <stdio.h>

#include "bench/maps/staging.h"
#include "support/peer.h"
#include "support/route_site.h"

#define ROOMS 20
#define WALKERS 20
#define TICK_MS 100
#define TICKS 150

static char rooms[ROOMS][8];

// Each room has one agent aboard, and others on routes that outlast the run.
static void fill_rooms(peer *control, const published_routes *routes) {
    for (uint32_t i = 0; i < ROOMS; i++) {
        snprintf(rooms[i], sizeof rooms[i], "room%u", i);
        MUST(control, rooms[i], create_room, .map = "harbour");
        MUST(control, rooms[i], spawn_agent, .agent_id = 1, .speed = 1000,
             .position = NAVGATE_VEC3(-43000, 0, -107000));
        for (uint32_t k = 0; k < WALKERS; k++) {
            const vec3 *ends = routes->items[routes->count - 1 - i - k * ROOMS].ends;
            MUST(control, rooms[i], spawn_agent, .agent_id = 2 + k, .speed = 1000,
                 .position = NAVGATE_VEC3(ends[0].x, 0, ends[0].z));
            MUST(control, rooms[i], move_agent, .agent_id = 2 + k,
                 .strategy = NAVGATE_STRATEGY(NAV_MOVE),
                 .target = NAVGATE_VEC3(ends[1].x, 0, ends[1].z));
        }
    }
}

static void move_platforms(peer *control, uint32_t tick) {
    vec3 at = point3_to_mm(platform_position(tick));
    const peer_answer *answers[ROOMS];
    for (uint32_t i = 0; i < ROOMS; i++)
        answers[i] = peer_post(control, NAVGATE_REQUEST(rooms[i], place_part, .part = "platform",
                                                        .position = NAVGATE_VEC3(at.x, 0, at.z)));
    for (uint32_t i = 0; i < ROOMS; i++)
        ANSWERED(NONE, answers[i]);
}

static void run(const published_routes *routes, bool welded) {
    navgated *daemon = navgated_start("'maps': {'harbour': '%s'}", harbour(1, 1, welded));
    peer *control = peer_control(daemon);
    fill_rooms(control, routes);
    double waits[TICKS], cpu = process_cpu_seconds(daemon->pid);
    uint32_t late = 0;
    uint64_t start = test_clock_ms();
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        move_platforms(control, tick);
        // From when the tick was due, so that a backlog would add up.
        uint64_t wait = test_clock_ms() - start - (uint64_t)tick * TICK_MS;
        waits[tick] = (double)wait;
        late += wait >= TICK_MS;
        test_sleep_ms(wait < TICK_MS ? (uint32_t)(TICK_MS - wait) : 0);
    }
    cpu = process_cpu_seconds(daemon->pid) - cpu;
    require(MUST(control, rooms[0], get_agent, .agent_id = 1)->agent->position->x ==
            point3_to_mm(platform_position(TICKS - 1)).x + 2000);
    printf("| %s | %.0f | %.0f | %u of %u | %.1f%% |\n", welded ? "Welded" : "Linked",
           quantile_of(waits, TICKS, 0.5), quantile_of(waits, TICKS, 1), late, TICKS,
           100 * cpu / (TICKS * TICK_MS / 1000.0));
    peer_close(control);
    navgated_stop(daemon);
}

int main(void) {
    published_routes routes =
        published_routes_read(sample_path("benchmarks/iron-harvest-routes.tsv"));
    puts("| Platform | All 20 replies, median ms | Worst | Ticks overrun | Daemon, of one core |\n"
         "|---|---|---|---|---|");
    run(&routes, false);
    run(&routes, true);
    array_free(&routes);
    return 0;
}
