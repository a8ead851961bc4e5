#include "world/fairness/private.h"

#include <string.h>

#include "world/space/trajectory.h"

#define PAST_MAP_LIMIT 16

void fairness_open(room *self) {
    self->fairness = NEW(room_fairness, 1);
}

void fairness_close(room *self) {
    fairness_forget_maps(self, ROOM_NEVER);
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

static odometer *advance_odometer(const room *self, agent *mover) {
    agent_fairness *own = mover->fairness;
    odometer_advance(&own->odometer, &own->pace, &self->movement, self->now);
    return &own->odometer;
}

void fairness_note_pace(const room *self, agent *mover) {
    advance_odometer(self, mover);
    record_pace(self, mover);
}

void fairness_note_move(const room *self, agent *mover, move_terms terms, double unspent) {
    agent_fairness *own = mover->fairness;
    uint64_t time = motion_of(mover)->start_time;
    // A flight is made at the agent's own pace, so unlike a granted move it refills nothing.
    bool is_free = terms.runs_to_end && terms.fixed_speed;
    own->terms = terms;
    own->odometer = (odometer){
        .time = time,
        .extent = is_free ? 0 : polyline_length_xz(path_of(mover)),
        .reserve = fmin(unspent, pace_credit(&own->pace, &self->movement, time)),
        .asked_speed = terms.asked_speed,
    };
}

void fairness_note_repair(const room *self, agent *mover, double dropped) {
    odometer *meter = advance_odometer(self, mover);
    meter->extent = fmax(0, fmin(meter->extent - dropped, polyline_length_xz(path_of(mover))));
    meter->progress = fmax(0, fmin(meter->progress - dropped, meter->extent));
}

void fairness_excuse(const room *self, agent *mover) {
    mover->fairness->excused_until = self->now + client_lag_limit(self);
}

void fairness_note_correction(agent *mover) {
    mover->fairness->excused_until = 0;
}

double fairness_pace_since(const room *self, const agent *mover, uint64_t time) {
    return pace_distance(&mover->fairness->pace, &self->movement, (int64_t)time,
                         (int64_t)self->now);
}

bool fairness_credit_is_falling(const room *self, const agent *mover) {
    const movement_settings *rules = &self->movement;
    const pace *speeds = &mover->fairness->pace;
    if (speeds->count == 1 || self->now < rules->lag_credit_ms)
        return false;
    double credit = pace_credit(speeds, rules, self->now);
    return credit + 1 < pace_credit(speeds, rules, self->now - rules->lag_credit_ms);
}

static void drop_past_map(room_fairness *own, uint32_t index) {
    past_map *maps = own->past_maps.items;
    map_release(maps[index].map);
    memmove(maps + index, maps + index + 1, (--own->past_maps.count - index) * sizeof *maps);
}

void fairness_remember_map(room *self, const map_generation *map) {
    room_fairness *own = self->fairness;
    if (own->past_maps.count == PAST_MAP_LIMIT)
        drop_past_map(own, PAST_MAP_LIMIT / 2);
    array_push(&own->past_maps, {map, self->now + client_lag_limit(self)});
}

void fairness_forget_maps(room *self, uint64_t time) {
    room_fairness *own = self->fairness;
    while (own->past_maps.count && own->past_maps.items[0].until <= time)
        drop_past_map(own, 0);
}

uint64_t fairness_next_forgetting(const room *self) {
    const room_fairness *own = self->fairness;
    return own->past_maps.count ? own->past_maps.items[0].until : ROOM_NEVER;
}

const nav_view *fairness_past_view(const room *self, const agent *mover, uint32_t index) {
    const room_fairness *own = self->fairness;
    return index < own->past_maps.count ? map_view(own->past_maps.items[index].map, mover->profile)
                                        : NULL;
}
