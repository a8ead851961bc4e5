#include "support/restarts/resuming_bot.h"

#include <string.h>

#include "support/navgated.h"
#include "wire/frame.h"

// As the C# client's.
#define FIRST_PAUSE_MS 100
#define LONGEST_PAUSE_MS 2000
#define CLEARANCE 1000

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

static void hear(void *context, const NavgateServerMessage *message) {
    resuming_bot *self = context;
    if (message->body_case == NAVGATE_SERVER(WELCOME))
        welcome(self, message->welcome);
    else if (message->body_case == NAVGATE_SERVER(OBSTACLES))
        note_obstacles(self, message->obstacles);
    else if (message->body_case == NAVGATE_SERVER(AGENT) && message->agent->agent_id == self->id)
        meet_own_agent(self, message->agent);
    else if (message->body_case == NAVGATE_SERVER(MOVE) && message->move->agent_id == self->id)
        follow(self, message->move);
}

void resuming_bot_connect_at(resuming_bot *self, uint64_t time) {
    deadline_set(&self->world->attempts, &self->attempt, time);
}

static void wait_to_retry(resuming_bot *self) {
    self->retry_pause = SMALLER(LARGER(2 * self->retry_pause, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
    resuming_bot_connect_at(
        self, test_clock_ms() + random_below(&self->world->random, (uint32_t)self->retry_pause));
}

bool resuming_bot_connect(resuming_bot *self) {
    navgate_options options = {self->world->address, .context = self, .on_message = hear};
    self->game = navgate_connect_game(&options,
                                      (ProtobufCBinaryData){self->ticket.count, self->ticket.items},
                                      self->world->map_version, NULL);
    if (!self->game)
        wait_to_retry(self);
    return self->game;
}

void resuming_bot_serve(resuming_bot *self) {
    if (!self->game || navgate_process(self->game))
        return;
    const navgate_error *end = navgate_ended(self->game);
    if (end->failure == NAVGATE_REFUSED && end->reason != NAVGATE_REASON(MOVED) &&
        end->reason != NAVGATE_REASON(OVERLOADED))
        stop_test(__FILE__, __LINE__, end->text);
    bool resumes_at_once = self->is_back && navgate_moved_to(self->game);
    navgate_close(self->game);
    self->game = NULL;
    self->world->connected -= self->is_back;
    self->was_cut_off = true;
    self->is_back = self->has_agent = false;
    if (resumes_at_once)
        resuming_bot_connect_at(self, test_clock_ms());
    else
        wait_to_retry(self);
}

static void on_answer(void *context, const NavgateMove *move, const navgate_error *error) {
    resuming_bot *self = context;
    self->world->moves += !error;
    if (error && move)
        follow(self, move);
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
    navgate_move(self->game,
                 NAVGATE_MOVE(.agent_id = self->id, .epoch = self->epoch,
                              .strategy = NAVGATE_STRATEGY(NAV_MOVE),
                              .source = world->predicts ? NAVGATE_VEC3(at.x, at.y, at.z) : NULL,
                              .target = NAVGATE_VEC3(to.x, to.y, to.z)),
                 on_answer, self, NULL);
    navgate_flush(self->game);
    world->claims_after_outage += self->was_cut_off && world->predicts;
    self->was_cut_off = false;
    if (world->predicts)
        predict(self, (vec3){at.x, at.y, at.z}, to);
}

void resuming_bot_free(resuming_bot *self) {
    navgate_close(self->game);
    array_free(&self->ticket);
    array_free(&self->corners);
}
