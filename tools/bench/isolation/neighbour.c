#include "bench/isolation/neighbour.h"

#include <fcntl.h>
#include <navgate/client.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"

// Enough for each to stay under the rate limit.
#define AGENT_COUNT 32

struct neighbour {
    navgate_connection *control, *game;
    int loop_statistics;
    cpu_set_t loop_core;
    pthread_t thread;
    atomic_bool is_stopping;
    _Atomic uint64_t worst_wait_ns;
    uint64_t reported_cpu_ns, reported_at_ms;
};

static uint64_t loop_cpu_ns(const neighbour *self) {
    char text[80] = "";
    require(pread(self->loop_statistics, text, sizeof text - 1, 0) > 0);
    return strtoull(text, NULL, 10);
}

// The system counts a thread's time when it leaves its core, so this one shares the loop's. Without
// the right to go first there, it reads late, and the waits come out too long.
static void *keep_moving(void *context) {
    neighbour *self = context;
    sched_setaffinity(0, sizeof self->loop_core, &self->loop_core);
    pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
    for (uint32_t i = 0; !self->is_stopping; i++) {
        uint64_t before = loop_cpu_ns(self);
        NavgateMove *move = navgate_call_move(self->game,
                                              NAVGATE_MOVE(.agent_id = 1 + i % AGENT_COUNT,
                                                           .strategy = NAVGATE_STRATEGY(NAV_MOVE),
                                                           .target = NAVGATE_VEC3(90000, 0, 90000)),
                                              NULL);
        uint64_t wait = loop_cpu_ns(self) - before;
        require(move);
        navgate_free(move);
        if (wait > self->worst_wait_ns)
            self->worst_wait_ns = wait;
        test_sleep_ms(1);
    }
    return NULL;
}

static NavgateReply *call(neighbour *self, const NavgateRequest *request) {
    NavgateReply *reply = navgate_call(self->control, request, NULL);
    require(reply);
    return keep_until_exit(reply);
}

static void pin_loop(neighbour *self, pid_t loop) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t core = CPU_SETSIZE - 1; !CPU_COUNT(&self->loop_core); core--)
        if (CPU_ISSET(core, &allowed))
            CPU_SET(core, &self->loop_core);
    sched_setaffinity(loop, sizeof self->loop_core, &self->loop_core);
    char *path = memory_format("/proc/%d/task/%d/schedstat", loop, loop);
    self->loop_statistics = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    require(self->loop_statistics >= 0);
}

neighbour *neighbour_start(const navgated *daemon) {
    neighbour *self = NEW(neighbour, 1);
    pin_loop(self, daemon->pid);
    self->control =
        navgate_connect_control(&(navgate_options){.address = daemon->control}, TEST_SECRET, NULL);
    require(self->control);
    const char *version =
        call(self, NAVGATE_REQUEST("quiet", create_room, .map = "flat"))->room_map->map_version;
    for (uint32_t id = 1; id <= AGENT_COUNT; id++)
        call(self, NAVGATE_REQUEST("quiet", spawn_agent, .agent_id = id, .owner = 1, .speed = 100,
                                   .position = NAVGATE_VEC3(1000, 0, 1000)));
    self->game = navgate_connect_game(
        &(navgate_options){.address = daemon->clients, .timeout_ms = PATIENCE_MS},
        call(self, NAVGATE_REQUEST("quiet", admit_player, .player_id = 1))->ticket->ticket, version,
        NULL);
    require(self->game && navgate_wait_ready(self->game, NULL));
    neighbour_take_report(self);
    require(pthread_create(&self->thread, NULL, keep_moving, self) == 0);
    return self;
}

neighbour_report neighbour_take_report(neighbour *self) {
    uint64_t cpu_ns = loop_cpu_ns(self), now = test_clock_ms();
    neighbour_report report = {(double)atomic_exchange(&self->worst_wait_ns, 0) / 1e6,
                               (double)(cpu_ns - self->reported_cpu_ns) / 1e6,
                               (double)(now - self->reported_at_ms)};
    self->reported_cpu_ns = cpu_ns;
    self->reported_at_ms = now;
    return report;
}

void neighbour_stop(neighbour *self) {
    self->is_stopping = true;
    pthread_join(self->thread, NULL);
    navgate_close(self->game);
    navgate_close(self->control);
    close(self->loop_statistics);
    free(self);
}
