#include "world/fairness/private.h"

#include <string.h>

#include "world/core/discard.h"

#define PAST_MAP_LIMIT 16
// How long the rest of a backlog may take to come.
#define CATCH_UP_MS 500
#define TOGETHER_MS 5

void fairness_open(room *self) {
    self->fairness = NEW(room_fairness, 1);
}

void fairness_close(room *self) {
    for (uint32_t i = 0; i < self->fairness->past_maps.count; i++)
        map_release(self->fairness->past_maps.items[i].map);
    array_free(&self->fairness->past_maps);
    free(self->fairness);
}

static void record_pace(const room *self, agent *mover) {
    pace_set(&mover->fairness->pace, &self->movement, self->now, mover->speed,
             mover->condition != CONDITION_FREE);
}

void fairness_add_agent(const room *self, agent *mover) {
    mover->fairness = NEW(agent_fairness, 1);
    record_pace(self, mover);
}

void fairness_free_agent(agent *mover) {
    array_free(&mover->fairness->pace);
    array_free(&mover->fairness->grants);
    free(mover->fairness);
}

odometer odometer_now(const room *self, const agent *mover) {
    odometer reading = mover->fairness->odometer;
    odometer_advance(&reading, &mover->fairness->pace, &self->movement, self->now);
    return reading;
}

double progress_at(const odometer *reading, const agent *mover, path_point shown) {
    // A move's distance is rounded before it is timed, so it may end half a millimetre early.
    return fmax(reading->progress, polyline_walked(path_of(mover), shown) - 0.5);
}

double pace_within(const room *self, const agent *mover, uint32_t window) {
    int64_t now = (int64_t)self->now;
    return pace_distance(&mover->fairness->pace, &self->movement, now - window, now);
}

uint32_t recent_stall(const room *self) {
    const room_fairness *own = self->fairness;
    return self->now <= own->stall_ended + client_lag_limit(self) ? own->stall_length : 0;
}

uint64_t fairness_arrival_time(const room *self) {
    uint64_t began = self->fairness->stall_ended - recent_stall(self);
    return recent_stall(self) ? SMALLER(self->now, began) : self->now;
}

static void prolong_excuse(room *self, agent *mover, void *length) {
    if (self->now < mover->fairness->excuse.until)
        mover->fairness->excuse.until += *(uint32_t *)length;
    if (self->now < mover->fairness->catch_up.until)
        mover->fairness->catch_up.until += *(uint32_t *)length;
}

void fairness_note_stall(room *self, uint32_t length) {
    room_fairness *own = self->fairness;
    length = SMALLER(length, STALL_LENGTH_LIMIT_MS);
    // One stall soon after another may find the first one's backlog still unread.
    uint32_t earlier = SMALLER(recent_stall(self), STALL_LIMIT_MS);
    own->stall_length = saturate((double)length + earlier);
    own->stall_ended = self->now + length;
    for (uint32_t i = 0; i < own->past_maps.count; i++)
        own->past_maps.items[i].until += length;
    *(uint32_t *)sweep_start(self, prolong_excuse, NULL, sizeof length) = length;
}

static odometer *advance_odometer(const room *self, agent *mover) {
    agent_fairness *own = mover->fairness;
    odometer_advance(&own->odometer, &own->pace, &self->movement, self->now);
    return &own->odometer;
}

// The room may take an agent further than its pace does: over the rest of a link while it is held,
// or at an order's own speed. Progress that lagged would use up the pace that refills the reserve.
void fairness_note_progress(const room *self, agent *mover) {
    odometer *meter = advance_odometer(self, mover);
    meter->progress = fmin(meter->extent, progress_at(meter, mover, path_point_of(self, mover)));
}

void fairness_note_pace(const room *self, agent *mover) {
    fairness_note_progress(self, mover);
    record_pace(self, mover);
}

// An owner chooses when it crosses. So all its crossings share the grace of one slow, which it
// earns back by leaving pace unused, as an honest owner does when it hears late of speeding up.
void fairness_note_crossing(const room *self, agent *mover) {
    agent_fairness *own = mover->fairness;
    double grace = self->movement.slow_grace_ms;
    double drop = (double)array_last(&own->pace)->speed - mover->speed;
    double highest = pace_read(&own->pace, &self->movement, (int64_t)self->now).highest;
    fairness_note_pace(self, mover);
    if (drop <= 0)
        return;
    own->grace_speed = fmax(own->grace_owed > 0 ? own->grace_speed : 0, highest);
    double left = (grace * (own->grace_speed - mover->speed) - 1000 * own->grace_owed) / drop;
    array_last(&own->pace)->withheld = (uint32_t)(grace - fmax(0, fmin(left, grace)));
}

// `reserve` is what the next move keeps of the balance.
static void settle_grace(const room *self, agent *mover, const claim_balance *balance,
                         double reserve) {
    agent_fairness *own = mover->fairness;
    if (own->grace_speed <= 0)
        return;
    odometer reading = odometer_now(self, mover);
    double unused = reading.wasted + fmax(0, balance->unspent - balance->catch_up - reserve);
    own->grace_owed = fmax(0, own->grace_owed + reading.graced - unused);
}

// It starts anew only if most of it is new, so that it cannot be kept for later by small delays.
static void keep_catch_up(const room *self, agent *mover, const claim_balance *balance) {
    catch_up *own = &mover->fairness->catch_up;
    if (balance->catch_up > 2 * (self->now < own->until ? own->distance : 0)) {
        double leash = base_leash(self, mover);
        double late = vec3_distance_xz(balance->published, path_of(mover).corners[0].spot.position);
        *own = (catch_up){
            .since = self->now, .until = self->now + CATCH_UP_MS, .anchor = balance->published};
        own->reach =
            leash + fmin(leash, 2 * late) + 2 * pace_within(self, mover, recent_stall(self));
    }
    own->distance =
        balance->catch_up > 0
            ? fmin(balance->catch_up, pace_within(self, mover, STALL_LIMIT_MS + recent_stall(self)))
            : 0;
}

// A claim that comes late shows a stall, and so do two that come together from different places.
static void watch_for_stalls(const room *self, agent *mover, const claim_balance *balance) {
    agent_fairness *own = mover->fairness;
    vec3 claimed = path_of(mover).corners[0].spot.position;
    bool came_together =
        balance->received <= own->last_claim_received + TOGETHER_MS &&
        vec3_distance_xz(own->last_claim, claimed) > pace_within(self, mover, 2 * TOGETHER_MS);
    if (came_together || balance->catch_up > fairness_credit(self, mover) / 2)
        own->stalled = self->now;
    own->last_claim = claimed;
    own->last_claim_received = balance->received;
}

void fairness_note_move(const room *self, agent *mover, move_terms terms, claim_balance balance) {
    agent_fairness *own = mover->fairness;
    uint64_t time = motion_of(mover)->start_time;
    // A flight is made at the agent's own pace, so unlike a granted move it refills nothing.
    bool is_free = terms.runs_to_end && terms.fixed_speed;
    own->is_led = balance.is_led;
    // No claim may go back along a knockback or a dash, though steps follow it.
    if (!balance.is_led || own->terms.runs_to_end)
        own->led_since = time;
    own->terms = terms;
    own->overrun = balance.overrun;
    if (self->now >= self->fairness->stall_ended)
        own->stall_seen = self->fairness->stall_ended;
    keep_catch_up(self, mover, &balance);
    own->is_first_claim_excused &= !balance.received;
    if (balance.received)
        watch_for_stalls(self, mover, &balance);
    double reserve = fmin(balance.unspent, pace_credit(&own->pace, &self->movement, time));
    settle_grace(self, mover, &balance, reserve);
    own->odometer = (odometer){
        .time = time,
        .extent = is_free ? 0 : polyline_walk_length(path_of(mover)),
        .reserve = reserve,
        .asked_speed = terms.asked_speed,
    };
}

void fairness_note_repair(const room *self, agent *mover, double dropped) {
    odometer *meter = advance_odometer(self, mover);
    meter->extent = fmax(0, fmin(meter->extent - dropped, polyline_walk_length(path_of(mover))));
    meter->progress = fmax(0, fmin(meter->progress - dropped, meter->extent));
    // Its owner may still be on the stretch that was dropped, as it may be on an earlier step.
    mover->fairness->is_led |= dropped > 0 && !mover->fairness->terms.runs_to_end;
}

void fairness_note_carry(agent *mover, const transform *carry) {
    agent_fairness *own = mover->fairness;
    own->excuse.anchor = transform_point(carry, own->excuse.anchor);
    own->catch_up.anchor = transform_point(carry, own->catch_up.anchor);
}

void fairness_note_release(const room *self, agent *mover) {
    mover->fairness->led_since = self->now;
}

void fairness_note_correction(agent *mover) {
    mover->fairness->excuse.until = 0;
    mover->fairness->is_first_claim_excused = false;
}

double fairness_pace_since(const room *self, const agent *mover, uint64_t time) {
    return pace_distance(&mover->fairness->pace, &self->movement, (int64_t)time,
                         (int64_t)self->now);
}

double fairness_credit(const room *self, const agent *mover) {
    return pace_within(self, mover, self->movement.lag_credit_ms);
}

bool fairness_credit_is_falling(const room *self, const agent *mover) {
    const movement_settings *rules = &self->movement;
    const pace *speeds = &mover->fairness->pace;
    if (speeds->count == 1 || self->now < rules->lag_credit_ms)
        return false;
    double credit = pace_credit(speeds, rules, self->now);
    return credit + 1 < pace_credit(speeds, rules, self->now - rules->lag_credit_ms);
}

static void drop_past_map(room *self, uint32_t index) {
    room_fairness *own = self->fairness;
    past_map *maps = own->past_maps.items;
    if (maps[index].is_for_worker)
        discard_map(self, maps[index].map);
    else
        map_release(maps[index].map);
    // An older one may be the last to hold what they shared.
    if (index)
        maps[index - 1].is_for_worker |= maps[index].is_for_worker;
    memmove(maps + index, maps + index + 1, (--own->past_maps.count - index) * sizeof *maps);
}

// Drops the one whose neighbours are nearest in time, so that the rest stay spread out. The one
// before it stands in for it, for as long as it would have been kept.
static void thin_past_maps(room *self) {
    past_map *maps = self->fairness->past_maps.items;
    uint32_t count = self->fairness->past_maps.count, dropped = 1;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 1; i < count; i++) {
        uint64_t gap = (i + 1 < count ? maps[i + 1].replaced : self->now) - maps[i - 1].replaced;
        if (gap < least) {
            least = gap;
            dropped = i;
        }
    }
    maps[dropped - 1].until = LARGER(maps[dropped - 1].until, maps[dropped].until);
    drop_past_map(self, dropped);
}

void fairness_remember_map(room *self, const map_generation *map, uint64_t told,
                           bool shares_little) {
    room_fairness *own = self->fairness;
    if (own->past_maps.count == PAST_MAP_LIMIT)
        thin_past_maps(self);
    array_push(&own->past_maps,
               {map, self->now, told + client_lag_limit(self), shares_little && map_is_heavy(map)});
}

void fairness_forget_maps(room *self, uint64_t time) {
    room_fairness *own = self->fairness;
    while (own->past_maps.count && own->past_maps.items[0].until <= time)
        drop_past_map(self, 0);
}

uint64_t fairness_next_forgetting(const room *self) {
    const room_fairness *own = self->fairness;
    return own->past_maps.count ? own->past_maps.items[0].until : ROOM_NEVER;
}

const map_generation *fairness_past_map(const room *self, uint32_t index) {
    const room_fairness *own = self->fairness;
    return index < own->past_maps.count ? own->past_maps.items[index].map : NULL;
}
