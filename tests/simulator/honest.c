// An honest player's input.
#include "simulator/bot.h"

#include "nav/trace.h"

#define CLAIM_EVERY_MM 1000
#define STEER_EVERY_MS 150
#define STEER_HORIZON_MS 1000

static optional_vec3 given(vec3 point) {
    return (optional_vec3){true, point};
}

static vec3 offset_towards(double heading, double length) {
    return (vec3){round_to_int(cos(heading) * length), 0, round_to_int(sin(heading) * length)};
}

static bool plan_by_detour(bot *self, vec3 from, vec3 to) {
    detour_route found = detour_reference_route(self->detour, vec3_to_metres(from),
                                                vec3_to_metres(to), (point3){0.3, 1, 0.3});
    if (found.outcome != DETOUR_COMPLETE)
        return false;
    trail_stand(&self->route, from);
    for (uint32_t i = 1; i < found.corner_count; i++) {
        const float *corner = found.corners[i];
        array_push(&self->route, {point3_to_mm((point3){corner[0], corner[1], corner[2]}), false});
    }
    return true;
}

static bool plan(bot *self, nav_spot from, nav_spot to) {
    if (self->style == STYLE_WAITING)
        return false;
    if (self->style == STYLE_DETOUR)
        return plan_by_detour(self, from.position, to.position);
    nav_request request = {.from = from, .to = to, .budget = NAV_BUDGET_FULL};
    if (nav_route(bot_view(self), self->scratch, &request, &self->path) != NAV_COMPLETE)
        return false;
    trail_from_path(&self->route, &self->path);
    return true;
}

void bot_click(bot *self, const bot_stance *stance, uint32_t speed) {
    uint32_t radius = chance(&self->random, 0.2) ? 100000 : roll(&self->random, 2000, 25000);
    uint32_t reachable_from = chance(&self->random, 0.95) ? stance->spot.polygon : NAV_NONE;
    nav_spot target;
    if (!level_pick_spot(bot_view(self), &self->random, stance->claim, radius, reachable_from,
                         &target))
        return;
    self->mode = plan(self, stance->spot, target) ? MODE_WALKING : MODE_FOLLOWING;
    self->travelled = 0;
    bot_send(self, (move_intent){.strategy = STRATEGY_NAV_MOVE,
                                 .source = given(stance->claim),
                                 .target = given(target.position),
                                 .speed = speed});
}

void bot_claim_again(bot *self, const bot_stance *stance) {
    move_intent again = self->intent;
    again.sync = SYNC_UPDATE;
    again.source = given(stance->claim);
    if (self->mode == MODE_STEERING)
        again.target =
            given(offset_towards(self->heading, self->speed * STEER_HORIZON_MS / 1000.0));
    bot_send(self, again);
}

static void push_stick(bot *self, const bot_stance *stance) {
    self->mode = MODE_STEERING;
    self->footing = stance->spot;
    self->heading += chance(&self->random, 0.5) ? spread(&self->random, -M_PI, M_PI)
                                                : spread(&self->random, -0.3, 0.3);
    self->intent = (move_intent){
        .sequence = self->intent.sequence,
        .strategy = chance(&self->random, 0.8) ? STRATEGY_SLIDE : STRATEGY_LINE,
        .speed = chance(&self->random, 0.2) ? roll(&self->random, 500, self->top_speed) : 0,
        .relative = true,
    };
    bot_claim_again(self, stance);
}

static void stand(bot *self, const bot_stance *stance) {
    bot_stand_at(self, stance->claim);
    bot_send(self, (move_intent){
                       .strategy = chance(&self->random, 0.5) ? STRATEGY_STOP : STRATEGY_ROTATION,
                       .source = given(stance->claim),
                       .face = given((vec3){1000, 0, 0}),
                   });
}

static void leap(bot *self, const bot_stance *stance) {
    const grant_input *skill = &self->grant;
    vec3 from = stance->spot.position, target;
    nav_spot end;
    if (self->rides && riding_leap_across(self, stance))
        return;
    if (skill->strategy == STRATEGY_DASH) {
        vec3 offset = offset_towards(spread(&self->random, -M_PI, M_PI),
                                     skill->range * spread(&self->random, 0.3, 1.1));
        target = (vec3){from.x + offset.x, from.y, from.z + offset.z};
        end = nav_trace(bot_view(self), stance->spot, nav_xz_of(target)).spot;
    } else if (level_pick_spot(bot_view(self), &self->random, from, skill->range,
                               skill->land_anywhere ? NAV_NONE : stance->spot.polygon, &end)) {
        target = end.position;
    } else {
        return;
    }
    bot_stand_at(self, end.position);
    self->footing = end;
    double length = vec3_distance(from, end.position);
    self->leaps_until =
        self->now +
        (skill->strategy == STRATEGY_TELEPORT ? 0 : (uint64_t)(length * 1000 / skill->speed));
    // Only the server can say where a leap beyond its range ends.
    if (!self->eager || self->style == STYLE_WAITING || vec3_distance(from, target) >= skill->range)
        bot_follow_server(self);
    bot_send(self, (move_intent){.strategy = skill->strategy,
                                 .source = given(from),
                                 .target = given(target),
                                 .grant_id = skill->grant_id});
    self->grant.grant_id = 0;
}

// From a held button, which sends on every frame, to a long silence.
static uint32_t time_to_next_input(bot *self) {
    double mood = random_unit(&self->random);
    if (mood < 0.7)
        return mood < 0.45 ? 1 : roll(&self->random, 30, 250);
    return mood < 0.96 ? roll(&self->random, 250, 1500) : roll(&self->random, 1500, 10000);
}

static bool owes_claim(const bot *self) {
    if (self->mode == MODE_STEERING)
        return self->now - self->sent_at >= STEER_EVERY_MS;
    return self->mode == MODE_WALKING && self->style == STYLE_DETOUR &&
           self->travelled - self->claimed_at >= CLAIM_EVERY_MM &&
           !trail_at(&self->route, self->claimed_at).ended;
}

void bot_play(bot *self) {
    bot_stance stance;
    bool has_input = self->now >= self->next_input;
    if (!(has_input || owes_claim(self)) || !bot_take_stance(self, &stance))
        return;
    if (!has_input) {
        bot_claim_again(self, &stance);
        return;
    }
    self->next_input = self->now + time_to_next_input(self);
    bool is_grounded = self->now >= self->leaps_until;
    if (self->grant.grant_id && self->now < self->grant_lapses && is_grounded &&
        chance(&self->random, 0.3))
        leap(self, &stance);
    else if (chance(&self->random, 0.06))
        stand(self, &stance);
    else if (self->style == STYLE_JOYSTICK)
        push_stick(self, &stance);
    else
        bot_click(self, &stance, chance(&self->random, 0.1) ? roll(&self->random, 500, 9000) : 0);
}
