#include "support/restarts/lasting_match.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "wire/frame.h"

#define FIRST_MONSTER 1000
#define OBSTACLE_EVERY_MS 150
#define CONNECTS_PER_TURN 256
#define DECODED_LIMIT (16 << 20)
#define SETTINGS "'maps': {'map': '%s'}, 'state_directory': 'lasting-state', 'drain_seconds': 25"

typedef struct room_name {
    char text[16];
} room_name;

static room_name name_of(uint32_t room) {
    room_name name;
    snprintf(name.text, sizeof name.text, "room %u", room);
    return name;
}

#define ASK(self, room, handler, context, ...)                                                     \
    navgate_request((self)->control, NAVGATE_REQUEST(name_of(room).text, __VA_ARGS__), handler,    \
                    context, NULL)

static NavgateVec3 any_place(lasting_match *self) {
    vec3 place = self->plan.places[random_below(&self->world.random, self->plan.place_count)];
    return *NAVGATE_VEC3(place.x, place.y, place.z);
}

static void on_failure(void *context, const navgate_error *error) {
    (void)context;
    if (error->failure == NAVGATE_REFUSED)
        stop_test(__FILE__, __LINE__, error->text);
}

static void on_created(void *context, const NavgateReply *reply, const navgate_error *error) {
    lasting_match *self = context;
    require(!error);
    if (!self->world.map_version)
        self->world.map_version =
            keep_until_exit(memory_format("%s", reply->room_map->map_version));
}

static void on_ticket(void *context, const NavgateReply *reply, const navgate_error *error) {
    require(!error);
    bytes_append(&((resuming_bot *)context)->ticket, reply->ticket->ticket.data,
                 reply->ticket->ticket.len);
    resuming_bot_connect_at(context, test_clock_ms());
}

// Anything may stand in a monster's way.
static void ignore(void *context, const NavgateReply *reply, const navgate_error *error) {
    (void)context, (void)reply, (void)error;
}

static void make_room(lasting_match *self, uint32_t room) {
    const lasting_plan *plan = &self->plan;
    ASK(self, room, on_created, self, create_room, .map = "map");
    for (uint32_t id = 1; id <= plan->players_per_room; id++) {
        resuming_bot *bot = &self->bots[room * plan->players_per_room + id - 1];
        *bot = (resuming_bot){.world = &self->world, .id = id};
        NavgateVec3 place = any_place(self);
        ASK(self, room, NULL, NULL, spawn_agent, .agent_id = id, .owner = id, .speed = BOT_SPEED,
            .position = &place);
        ASK(self, room, on_ticket, bot, admit_player, .player_id = id);
    }
    require(plan->players_per_room);
    Navgate__V1__Traits body = NAVGATE__V1__TRAITS__INIT;
    body.radius = 400;
    for (uint32_t i = 0; i < plan->monsters; i++) {
        NavgateVec3 place = any_place(self);
        ASK(self, room, NULL, NULL, spawn_agent, .agent_id = FIRST_MONSTER + i, .speed = 4000,
            .position = &place, .traits = &body);
        ASK(self, room, ignore, NULL, move_agent, .agent_id = FIRST_MONSTER + i,
            .strategy = NAVGATE_STRATEGY(NAV_MOVE), .target_agent = i % plan->players_per_room + 1);
    }
}

static void on_listing(void *context, const NavgateReply *reply, const navgate_error *error) {
    lasting_match *self = context;
    if (error) {
        on_failure(self, error);
        return;
    }
    assert_int_equal(reply->room->n_players, self->plan.players_per_room);
    assert_int_equal(reply->room->n_agents, self->plan.players_per_room + self->plan.monsters);
    self->rooms_ready++;
}

static void on_ready(void *context) {
    lasting_match *self = context;
    bool is_first = !self->boot_id;
    if (is_first)
        self->boot_id = navgate_boot_id(self->control);
    assert_int_equal(navgate_boot_id(self->control), self->boot_id);
    self->control_back_at = test_clock_ms();
    for (uint32_t room = 0; room < self->plan.rooms; room++) {
        if (is_first)
            make_room(self, room);
        ASK(self, room, NULL, NULL, watch_room, );
        ASK(self, room, on_listing, self, get_room, );
        if (navgate_lost_time(self->control))
            ASK(self, room, NULL, NULL, resume_room, );
    }
}

static void on_event(void *context, const NavgateEvent *event) {
    lasting_match *self = context;
    require(event->body_case != NAVGATE_EVENT(CLOSED));
    self->violations += event->body_case == NAVGATE_EVENT(VIOLATION);
}

static void serve_control(lasting_match *self) {
    navgate_options options = {self->daemon->control, .context = self, .on_ready = on_ready,
                               .on_event = on_event, .on_failure = on_failure};
    if (!self->control)
        self->control = navgate_connect_control(&options, TEST_SECRET, NULL);
    if (!self->control || navgate_process(self->control))
        return;
    on_failure(self, navgate_ended(self->control));
    navgate_close(self->control);
    self->control = NULL;
    self->rooms_ready = 0;
}

static void drop_obstacle(lasting_match *self) {
    random_state *random = &self->world.random;
    NavgateVec3 center = any_place(self);
    Navgate__V1__Shape shape = NAVGATE__V1__SHAPE__INIT;
    shape.center = &center;
    shape.radius = 500 + random_below(random, 1000);
    Navgate__V1__Obstacle obstacle = NAVGATE__V1__OBSTACLE__INIT, *list = &obstacle;
    obstacle.obstacle_id = 1 + random_below(random, BOT_OBSTACLE_IDS - 1);
    obstacle.shape = &shape;
    obstacle.lifetime = random_below(random, 2) * 3000;
    ASK(self, random_below(random, self->plan.rooms), NULL, NULL, change_obstacles, .n_set = 1,
        .set = &list);
}

static void take_turn(lasting_match *self) {
    serve_control(self);
    uint32_t connects = 0;
    uint64_t now = test_clock_ms();
    schedule *attempts = &self->world.attempts;
    for (; connects < CONNECTS_PER_TURN && schedule_next(attempts) <= now; connects++) {
        resuming_bot *bot = OWNER_OF(schedule_first(attempts), resuming_bot, attempt);
        deadline_set(attempts, &bot->attempt, DEADLINE_NEVER);
        resuming_bot_connect(bot);
    }
    struct epoll_event events[256];
    int count = epoll_wait(self->world.poller, events, COUNT_OF(events), !connects);
    for (int i = 0; i < count; i++)
        resuming_bot_serve(events[i].data.ptr);
    self->click_at_us = LARGER(self->click_at_us, (now - 10) * 1000);
    for (; self->click_at_us <= now * 1000;
         self->click_at_us += 1000000 / self->plan.moves_per_second)
        resuming_bot_click(&self->bots[random_below(&self->world.random, self->bot_count)]);
    if (self->plan.monsters && self->rooms_ready && now >= self->obstacle_at) {
        self->obstacle_at = now + OBSTACLE_EVERY_MS;
        drop_obstacle(self);
    }
}

void lasting_play(lasting_match *self, uint32_t duration_ms) {
    for (uint64_t end = test_clock_ms() + duration_ms; test_clock_ms() < end;)
        take_turn(self);
}

void lasting_await_everyone(lasting_match *self) {
    uint64_t limit = test_clock_ms() + PATIENCE_MS;
    while (self->rooms_ready < self->plan.rooms || self->world.connected < self->bot_count) {
        require(test_clock_ms() < limit);
        take_turn(self);
    }
}

lasting_match *lasting_open(const lasting_plan *plan) {
    descriptors_allow_all();
    lasting_match *self = NEW(lasting_match, 1);
    *self = (lasting_match){.plan = *plan,
                            .daemon = navgated_start(SETTINGS, plan->map_path),
                            .bot_count = plan->rooms * plan->players_per_room};
    self->bots = NEW(resuming_bot, self->bot_count);
    self->world = (bot_world){.address = self->daemon->clients,
                              .places = plan->places,
                              .place_count = plan->place_count,
                              .predicts = plan->monsters > 0,
                              .random = {plan->seed},
                              .poller = epoll_create1(EPOLL_CLOEXEC),
                              .arena.limit = DECODED_LIMIT};
    lasting_await_everyone(self);
    return self;
}

static void play_until_logged(lasting_match *self, const navgated *daemon, const char *part) {
    for (uint64_t limit = test_clock_ms() + PATIENCE_MS; !strstr(navgated_log(daemon), part);) {
        if (test_clock_ms() > limit || strstr(navgated_log(daemon), "start_failed"))
            stop_test(__FILE__, __LINE__, navgated_log(daemon));
        lasting_play(self, 10);
    }
}

void lasting_start_successor(lasting_match *self) {
    self->successor = navgated_succeed(self->daemon);
    play_until_logged(self, self->successor, "\"event\":\"waiting\"");
}

static void check_log(const navgated *daemon) {
    const char *log = navgated_log(daemon), *fault = strstr(log, "\"event\":\"violation\"");
    if (fault || (fault = strstr(log, "\"level\":\"error\"")))
        stop_test(__FILE__, __LINE__, keep_until_exit(strndup(fault, strcspn(fault, "\n"))));
}

static bool has_exited(pid_t child) {
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid;
}

void lasting_replace_daemon(lasting_match *self, int signal_number) {
    kill(self->daemon->pid, signal_number);
    for (uint64_t limit = test_clock_ms() + PATIENCE_MS; !has_exited(self->daemon->pid);) {
        require(test_clock_ms() < limit);
        take_turn(self);
    }
    assert_int_equal(navgated_await_exit(self->daemon),
                     signal_number == SIGKILL ? 128 + SIGKILL : 0);
    check_log(self->daemon);
    navgated *next = self->successor ? self->successor : navgated_succeed(self->daemon);
    play_until_logged(self, next, "\"event\":\"ready\"");
    navgated_await_ready(next);
    self->daemon = next;
    self->successor = NULL;
}

void lasting_close(lasting_match *self) {
    assert_int_equal(self->violations, 0);
    for (uint32_t i = 0; i < self->bot_count; i++)
        resuming_bot_free(&self->bots[i]);
    navgate_close(self->control);
    navgated_stop(self->daemon);
    check_log(self->daemon);
    close(self->world.poller);
    decode_arena_release(&self->world.arena);
    array_free(&self->world.frame);
    schedule_free(&self->world.attempts);
    free(self->bots);
    free(self);
}
