#include "navgate/load/bot.h"

#include <string.h>

#include "host/metrics.h"

#define STICK_REACH 3000 // Millimetres.
#define STICK_WOBBLE 0.6 // Radians between inputs.

typedef struct sent_move {
    bot *sender;
    uint64_t at_ns;
} sent_move;

static void follow(bot *self, const NavgateMove *move, uint64_t now_ns) {
    self->epoch = move->epoch;
    if (!move->n_corners)
        return;
    array_reserve(&self->corners, move->n_corners);
    memcpy(self->corners.items, move->corners, move->n_corners * sizeof *move->corners);
    self->walk = (NavgateMove){.n_corners = move->n_corners,
                               .corners = self->corners.items,
                               .duration = move->duration,
                               .speed = move->speed};
    self->walk_began_ns = now_ns;
    if (move->wall_normal)
        self->heading = atan2(move->wall_normal->z, move->wall_normal->x);
}

static void on_answer(void *context, const NavgateMove *move, const navgate_error *error) {
    sent_move sent = *(sent_move *)context;
    free(context);
    bot *self = sent.sender;
    load_tally *tally = self->common->tally;
    uint64_t now_ns = stopwatch_ns();
    self->in_flight--;
    self->common->in_flight--;
    if (!tally)
        return;
    if (!error) {
        tally->moved++;
        tally->corrected += move->corrections & NAVGATE_CORRECTION(SOURCE_REPLACED) ? 1 : 0;
        latencies_add(&tally->answer, now_ns - sent.at_ns);
        follow(self, move, now_ns);
    } else if (error->failure == NAVGATE_REFUSED && (uint32_t)error->reason < REASON_COUNT) {
        tally->refused[error->reason]++;
        self->epoch = move ? move->epoch : self->epoch;
    } else {
        tally->unanswered++;
    }
}

// It waits for each route before it walks on, so that it never claims more than it was granted.
static void walk_until(bot *self, uint64_t now_ns) {
    if (self->in_flight || !self->walk.n_corners)
        return;
    NavgateVec3 at = navgate_move_position(&self->walk, (now_ns - self->walk_began_ns) / 1000000);
    self->position =
        field_ground(self->common->field, (vec3){at.x, at.y - self->common->base_offset, at.z});
}

static vec3 next_target(bot *self) {
    bot_common *common = self->common;
    if (self->steers) {
        self->heading += (2 * random_unit(&common->random) - 1) * STICK_WOBBLE;
        return (vec3){round_to_int(STICK_REACH * cos(self->heading)), 0,
                      round_to_int(STICK_REACH * sin(self->heading))};
    }
    vec3 place = field_click(common->field, self->position, &common->random);
    place.y += common->base_offset;
    return place;
}

bool bot_move(bot *self) {
    walk_until(self, stopwatch_ns());
    vec3 from = self->position, to = next_target(self);
    NavgateMoveBegin *move =
        NAVGATE_MOVE(.agent_id = self->id, .epoch = self->epoch, .relative = self->steers,
                     .strategy =
                         self->steers ? NAVGATE_STRATEGY(SLIDE) : NAVGATE_STRATEGY(NAV_MOVE),
                     .source = NAVGATE_VEC3(from.x, from.y + self->common->base_offset, from.z),
                     .target = NAVGATE_VEC3(to.x, to.y, to.z));
    sent_move *sent = memory_copy(&(sent_move){self, stopwatch_ns()}, 1, sizeof *sent);
    if (!navgate_move(self->game, move, on_answer, sent, NULL)) {
        free(sent);
        return false;
    }
    self->in_flight++;
    self->common->in_flight++;
    return true;
}

void bot_hear(void *context, const NavgateServerMessage *message) {
    const bot *self = context;
    if (message->body_case == NAVGATE_SERVER(MOVE) && self->common->tally)
        self->common->tally->heard++;
}
