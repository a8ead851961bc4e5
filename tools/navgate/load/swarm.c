#include "navgate/load/swarm.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "config/secret.h"
#include "host/metrics.h"
#include "navgate/load/bot.h"
#include "navgate/terminal.h"

enum {
    JOINING_AT_ONCE = 128, // Well under what the daemon allows to be unauthenticated.
    EVENTS_PER_TURN = 64,
    MOVES_PER_TURN = 256, // When it is behind, answers are still read.
    SPARE_DESCRIPTORS = 16
};

#define SECOND_NS 1000000000u
#define SWEEP_EVERY_NS (SECOND_NS / 4)

// Seat 0 is the battle server's, and has only a connection.
typedef struct seat {
    bot bot; // First, since the two are one context.
    swarm *owner;
    int watched_fd;
    short watched_events;
} seat;

struct swarm {
    swarm_plan plan;
    bot_common common;
    int poller;
    seat *seats;
    uint32_t bot_count, joining, rooms_made, rooms_closing;
    uint32_t *turns, next_turn; // Bots' seats, shuffled.
    uint32_t name;
    uint64_t sweep_at_ns;
    bool has_failed;
    problem failure; // The first.
};

typedef struct room_name {
    char text[32];
} room_name;

static room_name name_of_room(const swarm *self, uint32_t room) {
    room_name name;
    snprintf(name.text, sizeof name.text, "load-%08x-%u", self->name, room + 1);
    return name;
}

static bool goes_on(const swarm *self) {
    return !self->has_failed && !(self->plan.interrupted && *self->plan.interrupted);
}

static void on_failure(void *context, const navgate_error *error) {
    const seat *at = context;
    swarm *self = at->owner;
    if (!self->has_failed)
        problem_set(&self->failure, "%s: %s", at == self->seats ? "control" : "a bot", error->text);
    self->has_failed = true;
}

static void watch_socket(seat *at) {
    int poller = at->owner->poller, fd = navgate_fd(at->bot.game);
    short events = navgate_poll_events(at->bot.game);
    if (fd == at->watched_fd && events == at->watched_events)
        return;
    struct epoll_event wanted = {EPOLLIN | (events & POLLOUT ? EPOLLOUT : 0), {.ptr = at}};
    int change = !events ? EPOLL_CTL_DEL : fd == at->watched_fd ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    epoll_ctl(poller, change, fd, &wanted);
    at->watched_fd = fd;
    at->watched_events = events;
}

static void serve(seat *at) {
    navgate_process(at->bot.game);
    watch_socket(at);
}

static void flush(seat *at) {
    navgate_flush(at->bot.game);
    watch_socket(at);
}

// Pings and timeouts need no better than a sweep.
static void meet_deadlines(swarm *self) {
    for (seat *at = self->seats; at <= self->seats + self->bot_count; at++)
        if (at->bot.game && navgate_timeout_ms(at->bot.game) == 0)
            serve(at);
    self->sweep_at_ns = stopwatch_ns() + SWEEP_EVERY_NS;
}

static void take_turn(swarm *self, uint64_t until_ns) {
    uint64_t now_ns = stopwatch_ns();
    until_ns = SMALLER(until_ns, self->sweep_at_ns);
    struct timespec wait = {.tv_nsec = until_ns > now_ns ? (long)(until_ns - now_ns) : 0};
    struct epoll_event events[EVENTS_PER_TURN];
    int count = epoll_pwait2(self->poller, events, EVENTS_PER_TURN, &wait, NULL);
    for (int i = 0; i < count; i++)
        serve(events[i].data.ptr);
    if (now_ns >= self->sweep_at_ns)
        meet_deadlines(self);
}

static void on_welcome(void *context) {
    ((seat *)context)->owner->joining--;
}

// The old connection stays open until the new one has its ticket.
static void connect_bot(seat *at, ProtobufCBinaryData ticket) {
    const swarm_plan *plan = &at->owner->plan;
    navgate_options options = plan->game;
    options.context = at;
    options.on_ready = on_welcome;
    options.on_message = bot_hear;
    options.on_closed = on_failure;
    navgate_error error;
    navgate_connection *game =
        navgate_connect_game(&options, ticket, map_version(plan->field->map), &error);
    if (game && plan->websocket)
        connection_use_tunnel(game, websocket_tunnel_new(plan->websocket));
    navgate_close(at->bot.game);
    at->bot.game = game;
    at->watched_fd = -1;
    if (game)
        watch_socket(at);
    else
        on_failure(at, &error);
}

static void on_ticket(void *context, const NavgateReply *reply, const navgate_error *error) {
    seat *at = context;
    if (error)
        on_failure(at->owner->seats, error);
    else if (reply->body_case == NAVGATE__V1__REPLY__BODY_TICKET && goes_on(at->owner))
        connect_bot(at, reply->ticket->ticket);
}

static void ask(swarm *self, const NavgateRequest *request, navgate_reply_handler *handler,
                seat *about) {
    navgate_error error;
    if (!navgate_request(self->seats->bot.game, request, handler, about, &error))
        on_failure(self->seats, &error);
    watch_socket(self->seats);
}

static void make_room(swarm *self, const char *name) {
    const swarm_plan *plan = &self->plan;
    ask(self, NAVGATE_REQUEST(name, create_room, .map = (char *)map_name(plan->field->map)), NULL,
        NULL);
    if (plan->watch)
        ask(self, NAVGATE_REQUEST(name, watch_room, ), NULL, NULL);
    self->rooms_made++;
}

// A room's requests take effect in order, so a bot's agent is there when its ticket comes.
static void admit(swarm *self, uint32_t index) {
    const swarm_plan *plan = &self->plan;
    random_state *random = &self->common.random;
    room_name room = name_of_room(self, index / plan->players_per_room);
    uint32_t id = index % plan->players_per_room + 1;
    if (id == 1)
        make_room(self, room.text);
    vec3 place = field_any_place(plan->field, random);
    bot newcomer = {.common = &self->common,
                    .id = id,
                    .steers = floor((index + 1) * plan->steering_share) >
                              floor(index * plan->steering_share),
                    .heading = 2 * M_PI * random_unit(random),
                    .position = place};
    seat *at = &self->seats[index + 1];
    *at = (seat){newcomer, self, .watched_fd = -1};
    self->joining++;
    ask(self,
        NAVGATE_REQUEST(room.text, spawn_agent, .agent_id = id, .owner = id, .speed = plan->speed,
                        .profile = plan->profile ? (char *)plan->profile : "",
                        .position = NAVGATE_VEC3(place.x, place.y + plan->base_offset, place.z)),
        NULL, NULL);
    ask(self, NAVGATE_REQUEST(room.text, admit_player, .player_id = id), on_ticket, at);
    uint32_t other = random_below(random, index + 1);
    self->turns[index] = self->turns[other];
    self->turns[other] = index + 1;
}

static bool allow_descriptors(uint64_t needed, problem *why) {
    descriptors_allow_all();
    uint64_t allowed = descriptors_allowed();
    return needed <= allowed ||
           FAIL(why, "%llu open files are needed and %llu allowed; use fewer bots, or ulimit -Hn",
                (unsigned long long)needed, (unsigned long long)allowed);
}

static bool fill_rooms(swarm *self, problem *why) {
    navgate_options options = self->plan.control;
    options.context = self->seats;
    options.on_failure = options.on_closed = on_failure;
    navgate_error error;
    navgate_connection *control = navgate_connect_control(&options, self->plan.secret, &error);
    *self->seats = (seat){.bot.game = control, .owner = self, .watched_fd = -1};
    if (!control)
        return FAIL(why, "%s", error.text);
    for (uint32_t admitted = 0; admitted < self->bot_count || self->joining;) {
        while (admitted < self->bot_count && self->joining < JOINING_AT_ONCE)
            admit(self, admitted++);
        progress_show("Joining", admitted - self->joining, self->bot_count);
        take_turn(self, UINT64_MAX);
        if (!goes_on(self))
            return FAIL(why, "%s", self->has_failed ? self->failure.text : "interrupted");
    }
    return true;
}

swarm *swarm_open(const swarm_plan *plan, problem *why) {
    uint64_t bot_count = (uint64_t)plan->rooms * plan->players_per_room;
    if (!allow_descriptors(bot_count + SPARE_DESCRIPTORS, why))
        return NULL;
    int poller = epoll_create1(EPOLL_CLOEXEC);
    if (poller < 0) {
        problem_set(why, "cannot wait for sockets: %s", strerror(errno));
        return NULL;
    }
    swarm *self = NEW(swarm, 1);
    *self = (swarm){.plan = *plan,
                    .common = {plan->field, plan->base_offset, {plan->seed}},
                    .poller = poller,
                    .seats = NEW(seat, bot_count + 1),
                    .bot_count = (uint32_t)bot_count,
                    .turns = NEW(uint32_t, bot_count)};
    secret_random_bytes(&self->name, sizeof self->name);
    bool is_open = fill_rooms(self, why);
    progress_clear();
    if (is_open)
        return self;
    swarm_close(self);
    return NULL;
}

// Evenly spaced moments.
typedef struct beat {
    uint64_t start_ns, done, total;
    double per_second;
} beat;

static beat beat_of(uint64_t start_ns, double per_second, double seconds) {
    return (beat){start_ns, 0, (uint64_t)llround(per_second * seconds), per_second};
}

static uint64_t beat_next(const beat *self) {
    return self->done < self->total
               ? self->start_ns + (uint64_t)((double)self->done / self->per_second * SECOND_NS)
               : UINT64_MAX;
}

static void send_due_moves(swarm *self, beat *moves, load_tally *tally) {
    for (int i = 0; i < MOVES_PER_TURN; i++) {
        uint64_t now_ns = stopwatch_ns(), due_ns = beat_next(moves);
        if (due_ns > now_ns)
            return;
        moves->done++;
        seat *at = &self->seats[self->turns[self->next_turn++ % self->bot_count]];
        tally->sent += bot_move(&at->bot);
        flush(at);
        latencies_add(&tally->lag, now_ns - due_ns);
    }
}

// Only a bot that waits for nothing, so that no move goes unanswered through its own fault.
static void reconnect_one(swarm *self, load_tally *tally) {
    seat *at = &self->seats[1 + random_below(&self->common.random, self->bot_count)];
    if (at->bot.in_flight || !navgate_is_ready(at->bot.game))
        return;
    self->joining++;
    tally->reconnected++;
    connect_bot(at, navgate_resume_ticket(at->bot.game));
}

static void show_progress(const load_tally *tally, uint64_t elapsed_ns, double seconds) {
    char label[120];
    snprintf(label, sizeof label, "%llu moves, %llu refused, p99 %.2f ms; second",
             (unsigned long long)tally->moved, (unsigned long long)tally_refusals(tally),
             latencies_percentile_ms(&tally->answer, 99));
    progress_show(label, elapsed_ns / SECOND_NS, (uint64_t)ceil(seconds));
}

bool swarm_play(swarm *self, swarm_pace pace, load_tally *tally, problem *why) {
    uint64_t start_ns = stopwatch_ns(), now_ns = start_ns, show_at_ns = start_ns;
    uint64_t end_ns = start_ns + (uint64_t)(pace.seconds * SECOND_NS);
    beat moves = beat_of(start_ns, pace.moves_per_second, pace.seconds);
    beat reconnects = beat_of(start_ns, pace.reconnects_per_second, pace.seconds);
    self->common.tally = tally;
    for (; now_ns < end_ns && goes_on(self); now_ns = stopwatch_ns()) {
        if (now_ns >= show_at_ns) {
            show_progress(tally, now_ns - start_ns, pace.seconds);
            show_at_ns = now_ns + SECOND_NS;
        }
        take_turn(self, SMALLER(SMALLER(beat_next(&moves), beat_next(&reconnects)), end_ns));
        send_due_moves(self, &moves, tally);
        if (beat_next(&reconnects) <= stopwatch_ns() && goes_on(self)) {
            reconnects.done++;
            reconnect_one(self, tally);
        }
    }
    tally->seconds += (double)(now_ns - start_ns) / SECOND_NS;
    tally->due += now_ns < end_ns ? moves.done : moves.total;
    while ((self->common.in_flight || self->joining) && !self->has_failed)
        take_turn(self, UINT64_MAX);
    self->common.tally = NULL;
    progress_clear();
    return !self->has_failed || FAIL(why, "%s", self->failure.text);
}

static void on_room_closed(void *context, const NavgateReply *reply, const navgate_error *error) {
    (void)reply, (void)error;
    ((seat *)context)->owner->rooms_closing--;
}

void swarm_close(swarm *self) {
    if (!self)
        return;
    self->has_failed = true;
    for (uint32_t i = 1; i <= self->bot_count; i++) {
        navgate_close(self->seats[i].bot.game);
        array_free(&self->seats[i].bot.corners);
    }
    navgate_connection *control = self->seats->bot.game;
    for (uint32_t room = 0; room < self->rooms_made; room++) {
        room_name name = name_of_room(self, room);
        self->rooms_closing += navgate_request(control, NAVGATE_REQUEST(name.text, close_room, ),
                                               on_room_closed, self->seats, NULL);
    }
    while (self->rooms_closing)
        navgate_wait(control, -1);
    navgate_close(control);
    close(self->poller);
    free(self->seats);
    free(self->turns);
    free(self);
}
