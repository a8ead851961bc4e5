// A battle server and its bots, all on the C library, in rooms of their own on one server.
// The maker owns it. One thread.
#pragma once

#include <navgate/client.h>
#include <signal.h>

#include "navgate/load/field.h"
#include "navgate/load/tally.h"
#include "navgate/load/websocket_tunnel.h"

// What it points to is borrowed for the swarm's life.
typedef struct swarm_plan {
    navgate_options control, game;  // With no callbacks.
    const websocket_url *websocket; // Of `game`, or NULL for the client port.
    const char *secret;
    const bot_field *field;
    const char *profile; // NULL: the default one.
    int32_t base_offset; // The profile's.
    uint32_t rooms, players_per_room;
    uint32_t speed;        // Millimetres a second.
    double steering_share; // From 0 to 1; the rest click.
    bool watch;            // The battle server takes every room's events.
    uint64_t seed;
    const volatile sig_atomic_t *interrupted; // Optional; once it is set, opening and play end.
} swarm_plan;

typedef struct swarm_pace {
    double seconds;
    double moves_per_second, reconnects_per_second; // Of all bots together; either may be 0.
} swarm_pace;

typedef struct swarm swarm;

// Returns when every bot has its Welcome. NULL on failure, with its rooms closed.
swarm *swarm_open(const swarm_plan *plan, problem *why);
// Bots take turns on the clock's beat, whether or not answers have come; then it waits for the last
// answers. False if a connection was lost.
bool swarm_play(swarm *self, swarm_pace pace, load_tally *tally, problem *why);
// Closes its rooms. Accepts NULL.
void swarm_close(swarm *self);
