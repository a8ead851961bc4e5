// A server with bots on it, for the benchmarks and the soak. Any failure ends the program.
// Main thread only.
#pragma once

#include "navgate/load/swarm.h"
#include "support/navgated.h"

#define RIG_ROOM_SIZE 10

typedef enum server_kind {
    RELAY,
    DAEMON,
    SERVER_KINDS
} server_kind;

typedef struct rig {
    server_kind kind;
    navgated *server;
    swarm *bots;
} rig;

// Under the name "map", until the program exits.
const bot_field *rig_field(const char *path);
// Gives this program one core and the server the rest. `settings` are more members for the daemon's
// config, as navgated_start takes them, each after a comma.
rig rig_start(server_kind kind, const bot_field *field, const char *settings);
swarm_plan rig_plan(const navgated *server, const bot_field *field, uint32_t rooms);
swarm *rig_open(swarm_plan plan);
void rig_play(swarm *bots, swarm_pace pace, load_tally *tally);
void rig_stop(rig *self);

// Heap and stacks that are resident, without the system's socket buffers.
double rig_memory_bytes(pid_t process);

// Sorts them.
double median(double *values, size_t count);
// The last cells of a row: the figure, its targets (an `aim` of 0 is none), and which it meets.
void print_verdict(double figure, const char *unit, double must, double aim);
