#include "support/restarts/resuming_bot.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/raw_socket.h"

// As the C# client's.
#define FIRST_PAUSE_MS 100
#define LONGEST_PAUSE_MS 2000
#define CLEARANCE 1000
#define FRAME_LIMIT (1 << 20)

static void walk_along(resuming_bot *self, const int32_t *corners, size_t count, uint32_t speed,
                       uint32_t duration, uint64_t start) {
    array_reserve(&self->corners, count);
    memcpy(self->corners.items, corners, count * sizeof *corners);
    self->walk = (NavgateMove){.n_corners = count,
                               .corners = self->corners.items,
                               .speed = speed,
                               .duration = duration,
                               .start_time = start};
}

static void follow(resuming_bot *self, const NavgateMove *move) {
    self->epoch = move->epoch;
    walk_along(self, move->corners, move->n_corners, move->speed, move->duration,
               (uint64_t)LARGER((int64_t)move->start_time - self->clock_offset, 0));
}

// Half of the bots keep to where they have walked, whatever the daemon remembers.
static void meet_own_agent(resuming_bot *self, const NavgateAgent *agent) {
    if (self->was_cut_off && self->walk.n_corners && self->id % 2)
        self->epoch = agent->move->epoch;
    else
        follow(self, agent->move);
    self->has_agent = true;
}

static void note_obstacles(resuming_bot *self, const Navgate__V1__Obstacles *news) {
    for (size_t i = 0; i < news->n_removed; i++)
        self->obstacles[news->removed[i] % BOT_OBSTACLE_IDS].radius = 0;
    for (size_t i = 0; i < news->n_set; i++) {
        const Navgate__V1__Shape *shape = news->set[i]->shape;
        uint32_t id = news->set[i]->obstacle_id % BOT_OBSTACLE_IDS;
        self->obstacles[id].center = (vec3){shape->center->x, shape->center->y, shape->center->z};
        self->obstacles[id].radius = shape->radius;
    }
}

static void welcome(resuming_bot *self, const Navgate__V1__Welcome *message) {
    require(message->player_id == self->id);
    self->ticket.count = 0;
    bytes_append(&self->ticket, message->resume_ticket.data, message->resume_ticket.len);
    self->welcomed_at = test_clock_ms();
    self->clock_offset = (int64_t)message->server_time - (int64_t)self->welcomed_at;
    memset(self->obstacles, 0, sizeof self->obstacles);
    self->is_back = true;
    self->retry_pause = 0;
    self->world->connected++;
}

static void hear(resuming_bot *self, const NavgateServerMessage *message) {
    if (message->body_case == NAVGATE_SERVER(WELCOME)) {
        welcome(self, message->welcome);
    } else if (message->body_case == NAVGATE_SERVER(OBSTACLES)) {
        note_obstacles(self, message->obstacles);
    } else if (message->body_case == NAVGATE_SERVER(AGENT)) {
        meet_own_agent(self, message->agent);
    } else if (message->body_case == NAVGATE_SERVER(MOVE)) {
        self->world->moves += message->move->sequence != 0;
        follow(self, message->move);
    } else if (message->body_case == NAVGATE_SERVER(MOVE_REJECTED)) {
        if (message->move_rejected->current)
            follow(self, message->move_rejected->current);
    } else if (message->body_case == NAVGATE_SERVER(GOODBYE)) {
        self->was_moved = message->goodbye->reason == NAVGATE_REASON(MOVED);
        if (!self->was_moved && message->goodbye->reason != NAVGATE_REASON(OVERLOADED))
            stop_test(__FILE__, __LINE__, message->goodbye->detail);
    }
}

// The daemon writes `agent_id` first in a Move and in an Agent.
static bool is_about_another(const resuming_bot *self, wire_bytes frame) {
    uint32_t body = frame.data[0] >> 3, at = 1;
    if (body != NAVGATE_SERVER(MOVE) && body != NAVGATE_SERVER(AGENT))
        return false;
    while (frame.data[at++] & 0x80) {
    }
    require(frame.data[at] == 1 << 3);
    return frame.data[at + 1] != self->id;
}

// False when the connection has ended.
static bool read_frames(resuming_bot *self) {
    uint8_t bytes[16384];
    ssize_t size = recv(self->socket, bytes, sizeof bytes, 0);
    if (size <= 0)
        return size < 0 && errno == EAGAIN;
    wire_bytes input = {bytes, (size_t)size}, frame;
    while (frame_next(&self->reader, &input, FRAME_LIMIT, &frame) == FRAME_READY) {
        ProtobufCMessage *message;
        problem why;
        if (is_about_another(self, frame))
            continue;
        require(decode_message(&self->world->arena, &navgate__v1__server_message__descriptor, frame,
                               &message, &why) == DECODE_OK);
        hear(self, (NavgateServerMessage *)message);
    }
    return !self->was_moved;
}

// If not, errno says why. A bot writes too little to fill a socket.
static bool send_message(resuming_bot *self, const NavgateClientMessage *message) {
    byte_array *frame = &self->world->frame;
    frame->count = 0;
    frame_encode(frame, &message->base);
    return send(self->socket, frame->items, frame->count, MSG_NOSIGNAL) == frame->count;
}

// It waits to write only until it has connected. False if it cannot.
static bool say_hello(resuming_bot *self, int poller_change) {
    self->has_said_hello = send_message(
        self, NAVGATE_MESSAGE(hello, .ticket = {self->ticket.count, self->ticket.items},
                              .map_version = (char *)self->world->map_version));
    if (!self->has_said_hello && errno != EAGAIN)
        return false;
    struct epoll_event wanted = {self->has_said_hello ? EPOLLIN : EPOLLOUT, {.ptr = self}};
    require(epoll_ctl(self->world->poller, poller_change, self->socket, &wanted) == 0);
    return true;
}

void resuming_bot_connect_at(resuming_bot *self, uint64_t time) {
    deadline_set(&self->world->attempts, &self->attempt, time);
}

static void wait_to_retry(resuming_bot *self) {
    self->retry_pause = SMALLER(LARGER(2 * self->retry_pause, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
    resuming_bot_connect_at(
        self, test_clock_ms() + random_below(&self->world->random, (uint32_t)self->retry_pause));
}

static void hang_up(resuming_bot *self) {
    if (self->socket)
        close(self->socket);
    self->socket = 0;
    frame_reader_free(&self->reader);
    self->reader = (frame_reader){0};
}

static void cut_off(resuming_bot *self) {
    hang_up(self);
    if (self->is_back && self->was_moved)
        resuming_bot_connect_at(self, test_clock_ms());
    else
        wait_to_retry(self);
    self->world->connected -= self->is_back;
    self->was_cut_off = true;
    self->is_back = self->was_moved = self->has_agent = false;
}

void resuming_bot_connect(resuming_bot *self) {
    self->socket = raw_begin_connect(self->world->address);
    if (!say_hello(self, EPOLL_CTL_ADD))
        cut_off(self);
}

void resuming_bot_serve(resuming_bot *self) {
    if (!(self->has_said_hello ? read_frames(self) : say_hello(self, EPOLL_CTL_MOD)))
        cut_off(self);
}

static bool looks_clear(const resuming_bot *self, vec3 from, vec3 to) {
    double length = vec3_distance_xz(from, to);
    for (uint32_t id = 0; id < BOT_OBSTACLE_IDS; id++) {
        vec3 center = self->obstacles[id].center;
        double reach = self->obstacles[id].radius + CLEARANCE;
        // The ellipse round the way that holds every point within that reach of it.
        if (self->obstacles[id].radius &&
            vec3_distance_xz(from, center) + vec3_distance_xz(center, to) < length + 2 * reach)
            return false;
    }
    return true;
}

static void predict(resuming_bot *self, vec3 from, vec3 to) {
    if (!looks_clear(self, from, to))
        to = from;
    int32_t corners[] = {from.x, from.y, from.z, to.x - from.x, to.y - from.y, to.z - from.z};
    walk_along(self, corners, COUNT_OF(corners), BOT_SPEED,
               (uint32_t)ceil(vec3_distance(from, to) * 1000 / BOT_SPEED), test_clock_ms());
}

void resuming_bot_click(resuming_bot *self) {
    bot_world *world = self->world;
    if (!self->has_agent)
        return;
    NavgateVec3 at = navgate_move_position(&self->walk, test_clock_ms());
    vec3 to = world->places[random_below(&world->random, world->place_count)];
    send_message(self,
                 NAVGATE_MESSAGE(move_begin, .agent_id = self->id, .sequence = ++self->sequence,
                                 .epoch = self->epoch, .strategy = NAVGATE_STRATEGY(NAV_MOVE),
                                 .source = world->predicts ? NAVGATE_VEC3(at.x, at.y, at.z) : NULL,
                                 .target = NAVGATE_VEC3(to.x, to.y, to.z)));
    world->claims_after_outage += self->was_cut_off && world->predicts;
    self->was_cut_off = false;
    if (world->predicts)
        predict(self, (vec3){at.x, at.y, at.z}, to);
}

void resuming_bot_free(resuming_bot *self) {
    hang_up(self);
    array_free(&self->ticket);
    array_free(&self->corners);
}
