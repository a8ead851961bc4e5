// What a client does with what it hears, and how it moves between frames.
#include "simulator/bot.h"

#include <string.h>

#include "nav/trace.h"

#define MAP_LOADING_MS 300
#define SAME_FLOOR_MM 100

static uint64_t server_time(const bot *self) {
    return (uint64_t)((int64_t)self->now + self->clock_error);
}

void bot_follow_server(bot *self) {
    self->mode = MODE_FOLLOWING;
    self->frame = frame_glides(&self->glides, self->told.frame) ? self->told.frame : WORLD_FRAME;
    self->leaps_until = 0;
}

void bot_stand_at(bot *self, vec3 point) {
    self->mode = MODE_WALKING;
    trail_stand(&self->route, point);
    self->travelled = self->claimed_at = 0;
}

// A point on a wall of no thickness is on the side that the agent came from.
static bool walks_from(const bot *self, nav_spot from, vec3 to, nav_spot *out) {
    return nav_is_open(bot_view(self), from.polygon) &&
           nav_walks_to(bot_view(self), from, nav_xz_of(to), out) &&
           abs(out->position.y - to.y) < SAME_FLOOR_MM;
}

static void track_told_footing(bot *self) {
    vec3 start = self->told.route.items[0].point;
    if (!walks_from(self, self->told_footing, start, &self->told_footing) &&
        !ground_under(bot_view(self), start, &self->told_footing))
        self->told_footing.polygon = NAV_NONE;
}

static void hear_move(bot *self, told_move *move) {
    if (move->fields.version <= self->told.fields.version)
        return;
    bool predicts_on =
        self->rides ? riding_hear_move(self, move) : move->fields.epoch == self->told.fields.epoch;
    told_move older = self->told;
    self->told = *move;
    *move = older;
    if (!predicts_on)
        bot_follow_server(self);
    track_told_footing(self);
    const agent_move *fields = &self->told.fields;
    self->answered = LARGER(self->answered, fields->sequence);
    if (fields->sequence == self->intent.sequence && self->intent.speed &&
        fields->speed > self->intent.speed)
        bot_follow_server(self);
    if (fields->sequence == self->intent.sequence && self->mode == MODE_WALKING &&
        self->style == STYLE_PREDICTING && fields->strategy == STRATEGY_NAV_MOVE &&
        !self->vices.feint.is_set) {
        trail_copy(&self->route, &self->told.route);
        self->travelled -= self->claimed_at;
        self->claimed_at = 0;
    }
}

static void hear_rejection(bot *self, message *news) {
    if (news->move.route.count)
        hear_move(self, &news->move);
    self->answered = LARGER(self->answered, news->sequence);
    bool was_leap = news->reason == REASON_STRATEGY_FORBIDDEN;
    if ((news->sequence == self->intent.sequence || was_leap) && !self->vices.ignores_roots)
        bot_follow_server(self);
}

static void fit_to_ground(bot *self) {
    const nav_view *view = bot_view(self);
    // Only the polygons of the map's own files keep their numbers.
    if (self->footing.polygon >= view->surface->base_polygon_count)
        self->footing.polygon = NAV_NONE;
    if (self->told_footing.polygon >= view->surface->base_polygon_count)
        self->told_footing.polygon = NAV_NONE;
    if (self->mode == MODE_STEERING
            ? !nav_is_open(view, self->footing.polygon) &&
                  !ground_under(view, self->footing.position, &self->footing)
            : self->mode == MODE_WALKING &&
                  !trail_holds(&self->route, view, self->scratch,
                               trail_at(&self->route, self->travelled).segment))
        bot_follow_server(self);
}

static void hear_map(bot *self, const message *news) {
    const map_generation *map = news->map;
    if (self->rides)
        riding_hear_map(self, news);
    if (strcmp(map_version(map), map_version(self->map)) != 0) {
        self->footing.polygon = self->told_footing.polygon = NAV_NONE;
        self->map_loads_at = self->now + roll(&self->random, 1, MAP_LOADING_MS);
        bot_follow_server(self);
    }
    map_release(self->map);
    self->map = map_retain(map);
    fit_to_ground(self);
}

static void hear_agent(bot *self, message *news) {
    hear_move(self, &news->move);
    self->speed = news->speed;
    self->top_speed = LARGER(self->top_speed, self->speed);
    self->condition = news->condition;
    if (news->condition == CONDITION_DEAD)
        self->grant.grant_id = 0;
    if (news->profile != self->profile) {
        self->profile = news->profile;
        fit_to_ground(self);
    }
}

static void hear_grant(bot *self, const message *news) {
    self->grant = news->grant;
    self->grant_lapses = news->grant_lapses;
}

static void hear(bot *self, message *news) {
    if (news->kind == MESSAGE_MOVE)
        hear_move(self, &news->move);
    else if (news->kind == MESSAGE_REJECTED)
        hear_rejection(self, news);
    else if (news->kind == MESSAGE_AGENT)
        hear_agent(self, news);
    else if (news->kind == MESSAGE_ROOM_MAP)
        hear_map(self, news);
    else
        hear_grant(self, news);
}

static void steer(bot *self, double distance) {
    self->stride += distance;
    vec3 from = self->footing.position;
    vec3 to = {from.x + round_to_int(cos(self->heading) * fmax(0, self->stride)), from.y,
               from.z + round_to_int(sin(self->heading) * fmax(0, self->stride))};
    // What rounding adds to one frame's step is taken off the next.
    self->stride -= vec3_distance_xz(from, to);
    self->footing = self->intent.strategy == STRATEGY_SLIDE
                        ? nav_slide(bot_view(self), self->footing, nav_xz_of(to), &self->path).spot
                        : nav_trace(bot_view(self), self->footing, nav_xz_of(to)).spot;
}

static void move_on(bot *self) {
    uint64_t from = LARGER(self->last_frame, self->leaps_until);
    self->last_frame = self->now;
    if (self->now <= from)
        return;
    uint32_t speed = self->vices.ignores_slows ? self->top_speed : self->speed;
    if (self->intent.speed)
        speed = SMALLER(speed, self->intent.speed);
    double distance = (double)(self->now - from) * speed / 1000 * self->clock_rate *
                      (1 + self->vices.extra_speed);
    if (self->mode == MODE_WALKING)
        self->travelled += distance;
    else if (self->mode == MODE_STEERING)
        steer(self, distance);
}

void bot_catch_up(bot *self, uint64_t now) {
    self->now = now;
    move_on(self);
    for (message news; connection_receive(&self->down, now, &news); message_free(&news))
        hear(self, &news);
    if (self->rides)
        riding_check_aboard(self);
    if (self->map_loads_at && self->map_loads_at <= now) {
        self->map_loads_at = 0;
        connection_send(&self->up, now,
                        (message){.kind = MESSAGE_MAP_LOADED, .map = map_retain(self->map)});
    }
}

bool bot_take_stance(bot *self, bot_stance *stance) {
    bool is_held = self->condition != CONDITION_FREE || !self->speed;
    if (self->map_loads_at || !self->told.route.count || (is_held && !self->vices.ignores_roots))
        return false;
    if (self->mode == MODE_STEERING) {
        *stance = (bot_stance){self->footing, self->footing.position};
        return true;
    }
    bool follows = self->mode == MODE_FOLLOWING;
    const trail *route = follows ? &self->told.route : &self->route;
    trail_place at =
        follows ? told_move_at(&self->told, server_time(self)) : trail_at(route, self->travelled);
    if (follows && (self->answered != self->intent.sequence ||
                    (told_move_runs_to_end(&self->told) && !at.ended)))
        return false;
    if (at.aloft || (self->now < self->leaps_until && !self->eager))
        return false;
    bool is_near = follows ? walks_from(self, self->told_footing, at.point, &stance->spot)
                           : walks_from(self, self->footing, at.point, &stance->spot);
    if (!is_near && !trail_footing(route, bot_view(self), at, &stance->spot))
        return false;
    self->footing = stance->spot;
    stance->claim = (vec3){at.point.x, stance->spot.position.y, at.point.z};
    return true;
}

void bot_send(bot *self, move_intent intent) {
    intent.agent_id = intent.agent_id ? intent.agent_id : self->id;
    intent.sequence = self->intent.sequence + 1;
    intent.epoch = self->told.fields.epoch + (uint32_t)self->vices.epoch_error;
    self->intent = intent;
    self->sent_at = self->now;
    self->claimed_at = self->travelled;
    if (self->vices.feint.is_set && !intent.relative)
        intent.target = self->vices.feint;
    if (self->rides)
        riding_name_part(self, &intent);
    connection_send(&self->up, self->now, (message){.kind = MESSAGE_MOVE_BEGIN, .intent = intent});
}

void bot_free(bot *self) {
    connection_free(&self->up);
    connection_free(&self->down);
    map_release(self->map);
    array_free(&self->told.route);
    array_free(&self->route);
    array_free(&self->path);
}
