#include "world/fairness/pace.h"

#include <string.h>

// Beyond those windows, for a stalled connection.
#define PACE_MEMORY_MS 2000

void pace_set(pace *self, const movement_settings *rules, uint64_t now, uint32_t speed,
              bool rooted) {
    int64_t horizon =
        (int64_t)now - 2 * ((int64_t)rules->slow_grace_ms + rules->lag_credit_ms) - PACE_MEMORY_MS;
    uint32_t stale = 0;
    while (stale + 1 < self->count && self->items[stale + 1].since <= horizon)
        stale++;
    if (!stale && self->count == PACE_STEP_LIMIT) {
        if (self->items[0].speed > self->items[1].speed)
            self->items[1].speed = self->items[0].speed;
        stale = 1;
    }
    if (stale) {
        self->count -= stale;
        memmove(self->items, self->items + stale, self->count * sizeof *self->items);
    }
    array_push(self, {(int64_t)now, speed, rooted, 0});
}

pace_reading pace_read(const pace *self, const movement_settings *rules, int64_t time) {
    int64_t until = INT64_MAX;
    uint32_t step = self->count - 1;
    for (; step > 0 && self->items[step].since > time; step--)
        until = self->items[step].since;
    if (self->items[step].rooted)
        return (pace_reading){.until = until};
    double speed = self->items[step].speed;
    pace_reading reading = {speed, speed, speed, until};
    for (; step > 0; step--) {
        int64_t forgotten = self->items[step].since + rules->slow_grace_ms;
        if (forgotten <= time)
            break;
        speed = self->items[step - 1].speed;
        if (speed > reading.highest)
            forgotten -= self->items[step].withheld;
        if (forgotten <= time || (speed <= reading.highest && speed >= reading.lowest))
            continue;
        *(speed > reading.highest ? &reading.highest : &reading.lowest) = speed;
        if (forgotten < reading.until)
            reading.until = forgotten;
    }
    return reading;
}

double pace_distance(const pace *self, const movement_settings *rules, int64_t from, int64_t to) {
    double distance = 0;
    while (from < to) {
        pace_reading reading = pace_read(self, rules, from);
        int64_t end = reading.until < to ? reading.until : to;
        distance += reading.highest * (double)(end - from) / 1000;
        from = end;
    }
    return distance;
}

double pace_credit(const pace *self, const movement_settings *rules, uint64_t time) {
    return pace_distance(self, rules, (int64_t)time - rules->lag_credit_ms, (int64_t)time);
}

static double within_asked(const odometer *self, double speed) {
    return self->asked_speed && self->asked_speed < speed ? self->asked_speed : speed;
}

// Returns the pace that the move did not use.
static double make_progress(odometer *self, pace_reading reading, double seconds) {
    double rate = within_asked(self, reading.highest);
    double gain = fmin(rate * seconds, self->extent - self->progress);
    if (gain <= 0)
        return reading.highest * seconds;
    double growing = gain / rate, announced = within_asked(self, reading.current);
    self->progress += gain;
    self->ahead += growing * (rate - announced);
    self->behind += growing * (announced - within_asked(self, reading.lowest));
    return reading.highest * seconds - gain;
}

void odometer_advance(odometer *self, const pace *speeds, const movement_settings *rules,
                      uint64_t now) {
    while (self->time < now) {
        pace_reading reading = pace_read(speeds, rules, (int64_t)self->time);
        uint64_t end = (uint64_t)reading.until < now ? (uint64_t)reading.until : now;
        double unused = make_progress(self, reading, (double)(end - self->time) / 1000);
        self->graced += (reading.highest - reading.current) * (double)(end - self->time) / 1000;
        if (unused > 0) {
            double refilled = fmin(self->reserve + unused, pace_credit(speeds, rules, end));
            self->wasted += unused - fmax(0, refilled - self->reserve);
            self->reserve = fmax(self->reserve, refilled);
        }
        self->time = end;
    }
}
