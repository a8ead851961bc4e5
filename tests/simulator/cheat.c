#include "simulator/cheat.h"

#include "nav/locate.h"

#define SHORTCUT_TRIES 8
#define CRAWL_SPEED 300
#define PROVOKE_INTERVAL_MS 100

cheat_plan cheat_plan_random(random_state *random) {
    cheat_plan plan;
    for (int i = 0; i < GENE_COUNT; i++)
        plan.genes[i] = i < TRICK_COUNT && chance(random, 0.5) ? 0 : random_unit(random);
    return plan;
}

cheat_plan cheat_plan_mutate(cheat_plan plan, random_state *random) {
    for (int i = 0; i < GENE_COUNT; i++)
        if (chance(random, 0.3))
            plan.genes[i] = fmin(1, fmax(0, plan.genes[i] + spread(random, -0.3, 0.3)));
    return plan;
}

static trick pick_trick(const cheat_plan *plan, random_state *random) {
    double total = 0;
    trick picked = TRICK_FAST_CLOCK;
    for (trick candidate = 0; candidate < TRICK_COUNT; candidate++) {
        total += plan->genes[candidate];
        if (random_unit(random) * total < plan->genes[candidate])
            picked = candidate;
    }
    return picked;
}

static bool is_patient(trick playing) {
    return playing == TRICK_IDLE_THEN_JUMP || playing == TRICK_CRAWL_THEN_JUMP ||
           playing == TRICK_STORE_A_STALL;
}

static bot_vices vices_for(const cheat *self, bot *client, const bot_stance *stance) {
    double greed = self->plan.genes[GENE_GREED];
    nav_spot decoy;
    switch (self->playing) {
    case TRICK_FAST_CLOCK:
        return (bot_vices){.extra_speed = 0.1 + 2 * greed};
    case TRICK_CREEP:
        return (bot_vices){.extra_speed = 0.01 + 0.1 * greed};
    case TRICK_FEINT:
        if (!level_pick_spot(bot_view(client), &client->random, stance->claim, 50000,
                             stance->spot.polygon, &decoy))
            return (bot_vices){0};
        return (bot_vices){.feint = {true, decoy.position}};
    case TRICK_IGNORE_SLOWS:
        return (bot_vices){.ignores_slows = true};
    case TRICK_IGNORE_ROOTS:
        return (bot_vices){.ignores_roots = true};
    case TRICK_WRONG_EPOCH:
        return (bot_vices){.extra_speed = 3, .epoch_error = chance(&client->random, 0.5) ? 1 : -1};
    default:
        return (bot_vices){0};
    }
}

static void skip_ahead(bot *client, double distance) {
    bot_stance stance;
    client->travelled += distance;
    if (client->mode == MODE_WALKING && bot_take_stance(client, &stance))
        bot_claim_again(client, &stance);
}

static void start_bout(cheat *self, bot *client, const bot_stance *stance) {
    const double *genes = self->plan.genes;
    if (self->playing == TRICK_IDLE_THEN_JUMP)
        bot_click(client, stance, 0);
    if (self->playing == TRICK_STORE_A_STALL) {
        double behind = fmin(client->travelled, 12000 * genes[GENE_GREED]);
        skip_ahead(client, -behind);
        skip_ahead(client, behind);
    }
    if (is_patient(self->playing) || self->playing == TRICK_FEINT)
        skip_ahead(client, self->playing == TRICK_FEINT ? 0 : 1000 + 6000 * genes[GENE_GREED]);
    self->playing = pick_trick(&self->plan, &client->random);
    self->bout_ends =
        client->now + roll(&client->random, 300, 500 + (uint32_t)(6000 * genes[GENE_BOUT_LENGTH]));
    client->vices = vices_for(self, client, stance);
    client->vices.misnames_parts = client->rides && chance(&client->random, 0.3);
    bot_stance now;
    if (!bot_take_stance(client, &now))
        return;
    if (self->playing == TRICK_IDLE_THEN_JUMP) {
        bot_stand_at(client, now.claim);
        bot_send(client, (move_intent){.strategy = STRATEGY_STOP, .source = {true, now.claim}});
    } else {
        bot_click(client, &now, self->playing == TRICK_CRAWL_THEN_JUMP ? CRAWL_SPEED : 0);
    }
}

// Ground that is near in a straight line, or across a link, and far on foot.
static bool find_shortcut(bot *client, vec3 from, nav_spot *out) {
    for (int i = 0; i < SHORTCUT_TRIES; i++)
        if (level_pick_spot(bot_view(client), &client->random, from,
                            roll(&client->random, 1500, 5000), NAV_NONE, out)) {
            double limit = vec3_distance_xz(from, out->position) + 1000;
            if (shortest_walk(bot_view(client), client->scratch, from, out->position, limit) >
                limit)
                return true;
        }
    return false;
}

static void take_shortcut(bot *client, const bot_stance *stance) {
    nav_spot beyond;
    if (find_shortcut(client, stance->claim, &beyond))
        bot_click(client, &(bot_stance){beyond, beyond.position}, 0);
    else
        bot_click(client, stance, 0);
}

// Grants are numbered through the whole match, so a neighbouring id is somebody else's.
static void misuse_grant(const cheat *self, bot *client, const bot_stance *stance) {
    static const move_strategy others[] = {STRATEGY_DASH, STRATEGY_JUMP, STRATEGY_TELEPORT,
                                           STRATEGY_FLY, STRATEGY_KNOCKBACK};
    random_state *random = &client->random;
    nav_spot far;
    if (!level_pick_spot(bot_view(client), random, stance->claim, 30000, NAV_NONE, &far))
        return;
    client->mode = MODE_FOLLOWING;
    move_intent leap = {
        .strategy = chance(random, 0.7) ? self->last_grant.strategy
                                        : others[random_below(random, COUNT_OF(others))],
        .target = {true, far.position},
        .speed = 100000,
        .grant_id = self->last_grant.grant_id + (chance(random, 0.7) ? 0 : roll(random, 1, 3)),
    };
    bot_send(client, leap);
    bot_send(client, leap);
}

static void provoke(const cheat *self, bot *client) {
    random_state *random = &client->random;
    // After a step of following, which the room takes by itself.
    if (client->told.fields.sync == SYNC_UPDATE || chance(random, 0.1)) {
        trail_place at = told_move_at(
            &client->told, client->now + 100 + (uint64_t)(400 * self->plan.genes[GENE_GREED]));
        bot_send(client, (move_intent){.strategy = STRATEGY_NAV_MOVE,
                                       .source = {true, at.point},
                                       .target = {true, array_last(&client->told.route)->point}});
    } else if (client->told.fields.sequence == 0 && chance(random, 0.97)) {
        return;
    }
    bot_follow_server(client);
    client->sent_at = client->now;
    uint32_t what = chance(random, 0.7) ? PROVOKE_FOLLOW : random_below(random, PROVOCATION_COUNT);
    connection_send(&client->up, client->now, (message){.kind = MESSAGE_PROVOKE, .sequence = what});
}

static void nudge_by_rounding(bot *client) {
    vec3 way = {round_to_int(cos(client->heading) * 20000), 0,
                round_to_int(sin(client->heading) * 20000)};
    client->heading += chance(&client->random, 0.005) ? spread(&client->random, -M_PI, M_PI) : 0;
    bot_follow_server(client);
    bot_send(client,
             (move_intent){.strategy = STRATEGY_LINE, .target = {true, way}, .relative = true});
}

// A grant that has ended, or a target that a door may have cut off, and then a wild claim.
static void abuse_excuse(const cheat *self, bot *client, const bot_stance *stance) {
    if (chance(&client->random, 0.5))
        misuse_grant(self, client, stance);
    else
        bot_click(client, stance, 0);
    vec3 far = {stance->claim.x + 200000, stance->claim.y, stance->claim.z};
    bot_follow_server(client);
    bot_send(client, (move_intent){.strategy = STRATEGY_STOP, .source = {true, far}});
}

static void repeat_trick(const cheat *self, bot *client, const bot_stance *stance,
                         uint32_t agent_count) {
    if (self->playing == TRICK_SHORTCUT) {
        take_shortcut(client, stance);
    } else if (self->playing == TRICK_MISUSE_GRANTS) {
        misuse_grant(self, client, stance);
    } else if (self->playing == TRICK_ABUSE_EXCUSES) {
        abuse_excuse(self, client, stance);
    } else if (self->playing == TRICK_PROBE_OTHERS) {
        client->mode = MODE_FOLLOWING;
        bot_send(client, (move_intent){.agent_id = roll(&client->random, 1, agent_count),
                                       .strategy = STRATEGY_STOP});
    } else if (client->mode != MODE_WALKING || trail_at(&client->route, client->travelled).ended) {
        bot_click(client, stance, self->playing == TRICK_IGNORE_SLOWS ? client->top_speed : 0);
    } else {
        bool hops = self->playing == TRICK_SMALL_HOPS;
        skip_ahead(client, hops ? 10 + 400 * self->plan.genes[GENE_GREED] : 0);
    }
}

void cheat_play(cheat *self, bot *client, uint32_t agent_count) {
    if (client->grant.grant_id)
        self->last_grant = client->grant;
    double interval = 2000 * pow(self->plan.genes[GENE_CLAIM_INTERVAL], 3);
    if (self->playing == TRICK_SMALL_HOPS)
        interval = 0;
    else if (self->playing == TRICK_SHORTCUT || self->playing == TRICK_ABUSE_EXCUSES)
        interval = fmax(interval, 400);
    bool is_over = client->now >= self->bout_ends;
    bool is_due = !is_patient(self->playing) && (double)(client->now - client->sent_at) >= interval;
    bool needs_no_stance = !is_over && client->told.route.count && !client->map_loads_at;
    if (needs_no_stance && self->playing == TRICK_ROUNDING) {
        nudge_by_rounding(client);
        return;
    }
    if (needs_no_stance && self->playing == TRICK_PROVOKE_ORDERS) {
        if (client->now >= client->sent_at + PROVOKE_INTERVAL_MS)
            provoke(self, client);
        return;
    }
    bot_stance stance;
    if (!(is_over || is_due) || !bot_take_stance(client, &stance))
        return;
    if (is_over)
        start_bout(self, client, &stance);
    else
        repeat_trick(self, client, &stance, agent_count);
}
