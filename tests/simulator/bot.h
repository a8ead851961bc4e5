// A game client with one agent. It knows only what has reached it over its connection, and it is
// honest unless cheat.h bends it. Millimetres, on the ground, and milliseconds. One thread.
#pragma once

#include "simulator/connection.h"
#include "simulator/level.h"

typedef enum bot_style {
    STYLE_PREDICTING, // Clicks, sets out at once, and takes up the server's corners.
    STYLE_WAITING,    // Clicks, and moves only as the server says.
    STYLE_DETOUR,     // Clicks, follows Detour's route, and claims every metre.
    STYLE_JOYSTICK,
    STYLE_COUNT,
} bot_style;

typedef enum bot_mode {
    MODE_FOLLOWING, // The server's move, by the server's clock.
    MODE_WALKING,   // Its own trail, by its own clock.
    MODE_STEERING,
} bot_mode;

// All zeros is honest.
typedef struct bot_vices {
    double extra_speed; // A share of its speed.
    bool ignores_slows, ignores_roots;
    bool misnames_parts; // Speaks in any frame, as it was or will be.
    int32_t epoch_error;
    optional_vec3 feint; // The target that it announces, wherever it goes.
} bot_vices;

typedef struct bot {
    uint32_t id; // Of both the player and its agent.
    bot_style style;
    bool eager; // Gives input during a leap, claiming where it will land.
    uint32_t frame_ms;
    int32_t clock_error; // In its estimate of the server's time.
    double clock_rate;
    random_state random;
    one_way up, down;
    nav_scratch *scratch;
    detour_reference *detour;
    bot_vices vices;

    const map_generation *map;
    uint64_t map_loads_at; // 0: loaded.
    uint32_t profile, speed, top_speed;
    agent_condition condition;
    told_move told;
    grant_input grant; // Its id is 0 once it is used.
    uint64_t grant_lapses;

    bool rides; // It is in the harbour.
    harbour_glides glides;
    frame_id frame;      // The gliding part that it is on.
    uint64_t carried_at; // When its part was placed, until it hears the move that this causes.

    bot_mode mode;
    trail route;
    double travelled;
    uint64_t leaps_until;  // It is on its way to the start of `route` by a grant.
    nav_spot footing;      // Where it last stood.
    nav_spot told_footing; // Where the latest Move starts. Either may have no polygon.
    double heading, stride;
    nav_path path;

    move_intent intent; // The newest.
    uint32_t answered;  // The highest sequence.
    double claimed_at;  // Along `route`.
    uint64_t now, last_frame, sent_at, next_input;
} bot;

// Where it is, or will land.
typedef struct bot_stance {
    nav_spot spot;
    vec3 claim; // Its own idea of the point, which may be a rounding off the ground.
} bot_stance;

// Takes in what has arrived, and moves on to `now`.
void bot_catch_up(bot *self, uint64_t now);
// One frame's honest input.
void bot_play(bot *self);
void bot_free(bot *self);

static inline const nav_view *bot_view(const bot *self) {
    return map_view_in(self->map, self->profile, self->frame);
}

// False while it cannot give input.
bool bot_take_stance(bot *self, bot_stance *stance);
// Sends the intent, with the next sequence and its epoch.
void bot_send(bot *self, move_intent intent);
// Sets out for somewhere, and says so.
void bot_click(bot *self, const bot_stance *stance, uint32_t speed);
// Says again where it is going, from where it is now.
void bot_claim_again(bot *self, const bot_stance *stance);
void bot_follow_server(bot *self);
void bot_stand_at(bot *self, vec3 point);

// riding.c

// Before it takes the map.
void riding_hear_map(bot *self, const message *news);
// Brings the move into its map's coordinates. False if the move ends its prediction.
bool riding_hear_move(bot *self, told_move *move);
// After the news. If its part has moved and no move came with that, it was not aboard.
void riding_check_aboard(bot *self);
void riding_name_part(bot *self, move_intent *intent);
// Onto or off a gliding part. False if none is in range.
bool riding_leap_across(bot *self, const bot_stance *stance);
