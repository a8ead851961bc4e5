// An agent's recent full speeds, and what they allow an owner who hears of each change late.
// Millimetres and milliseconds. A pace owns its array. The loop's thread.
#pragma once

#include "world/settings.h"

// Past this many changes in one window, the oldest two count as the faster of them.
#define PACE_STEP_LIMIT 128

typedef struct pace_step {
    int64_t since; // The first step reaches back for ever.
    uint32_t speed;
    bool rooted;
    uint32_t
        withheld; // How much sooner than `slow_grace_ms` a higher speed before it is forgotten.
} pace_step;

typedef ARRAY(pace_step) pace;

// Speeds over the last `slow_grace_ms`; all 0 while rooted.
typedef struct pace_reading {
    double highest, current, lowest;
    int64_t until; // It holds until then.
} pace_reading;

// Forgets what no reading from `now` on can need.
void pace_set(pace *self, const movement_settings *rules, uint64_t now, uint32_t speed,
              bool rooted);
pace_reading pace_read(const pace *self, const movement_settings *rules, int64_t time);
// The distance covered at pace between two times.
double pace_distance(const pace *self, const movement_settings *rules, int64_t from, int64_t to);
double pace_credit(const pace *self, const movement_settings *rules, uint64_t time);

// How far an agent may have walked since its last believed source.
typedef struct odometer {
    uint64_t time;
    double progress, extent; // Along the announced move: so far at pace, and in all.
    double reserve;
    double graced; // Pace that was above the full speed of the moment.
    double wasted; // Pace that neither the move nor the reserve had room for.
    // How far an owner who heard of speed changes late may be from the announced position.
    double ahead, behind;
    uint32_t asked_speed; // 0: none.
} odometer;

void odometer_advance(odometer *self, const pace *speeds, const movement_settings *rules,
                      uint64_t now);
