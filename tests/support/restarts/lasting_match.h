// Rooms of resuming bots and their battle server, on a daemon that is replaced while they play.
// The test fails if a room, an agent, a ticket or the boot_id is lost. The maker owns it. Main
// thread only.
#pragma once

#include "support/navgated.h"
#include "support/restarts/resuming_bot.h"

typedef struct lasting_plan {
    const char *map_path;
    const vec3 *places; // Borrowed.
    uint32_t place_count;
    uint32_t rooms, players_per_room, moves_per_second;
    // Bodies in each room that chase the players. With any, obstacles come and go, and bots
    // predict.
    uint32_t monsters;
    uint64_t seed;
} lasting_plan;

typedef struct lasting_match {
    lasting_plan plan;
    navgated *daemon, *successor;
    bot_world world;
    resuming_bot *bots;
    uint32_t bot_count, rooms_ready;
    navgate_connection *control;
    uint64_t boot_id, control_back_at, click_at_us, obstacle_at;
    uint64_t violations; // As events. The log has those that came before a room was watched.
} lasting_match;

// Returns when every bot has its Welcome.
lasting_match *lasting_open(const lasting_plan *plan);
void lasting_play(lasting_match *self, uint32_t duration_ms);
// Until the battle server has found every room whole, and every bot is back.
void lasting_await_everyone(lasting_match *self);
// Starts a daemon that waits for the lock.
void lasting_start_successor(lasting_match *self);
// Signals the daemon, and plays until it has gone and the next is ready, which is started now
// unless it waits already.
void lasting_replace_daemon(lasting_match *self, int signal_number);
void lasting_close(lasting_match *self);
