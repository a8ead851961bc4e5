// What a move and an idle player cost navgated, beside the relay. Two servers take turns in short
// slices, or play at once, so that both meet the same machine.
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/load/rig.h"

enum {
    RATE = 2000,
    SLICES = 9,
    WARM_UP_SLICES = 4,
    SLICES_AT_ONCE = 27, // Long enough for every room to replace its file.
    FEW_ROOMS = 30,
    SOME_ROOMS = 100,
    MANY_ROOMS = 1000
};

#define SLICE_SECONDS 1.5

typedef struct comparison {
    double microseconds[2], ratio; // The second to the first.
} comparison;

static const bot_field *field;
static uint64_t moved, refused, corrected;

// The number of moves.
static double play(const rig *on, double seconds) {
    load_tally *tally = NEW(load_tally, 1);
    rig_play(on->bots, (swarm_pace){seconds, .moves_per_second = RATE}, tally);
    double moves = (double)tally->moved;
    require(tally->moved && tally->heard > (RIG_ROOM_SIZE - 1) * tally->moved);
    if (on->kind == DAEMON) {
        moved += tally->moved;
        refused += tally->sent - tally->moved;
        corrected += tally->corrected;
    }
    free(tally);
    return moves;
}

// Every bot moves before anything is measured.
static void fill_by(rig *on, swarm_plan plan) {
    on->bots = rig_open(plan);
    play(on, 0.5 + (double)plan.rooms * RIG_ROOM_SIZE / RATE);
}

static void fill(rig *on, uint32_t rooms) {
    fill_by(on, rig_plan(on->server, field, rooms));
}

// Its bots play a slice for each byte that is sent to the socket, and answer with their moves. One
// process may not be allowed the open files for two crowds.
static int fill_from_another_process(rig *on, uint32_t rooms) {
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0);
    pid_t child = fork();
    require(child >= 0);
    close(ends[child ? 1 : 0]);
    if (child)
        return ends[0];
    fill(on, rooms);
    for (char turn; read(ends[1], &turn, 1) == 1;) {
        double moves = play(on, SLICE_SECONDS);
        require(write(ends[1], &moves, sizeof moves) == sizeof moves);
    }
    _exit(EXIT_SUCCESS);
}

// For what follows the clock and not the moves: a server that rested would be charged wrongly.
static comparison compare_at_once(const rig pair[2], int first_bots) {
    double seconds[2] = {0}, moves[2] = {0};
    for (int slice = -WARM_UP_SLICES; slice < SLICES_AT_ONCE; slice++) {
        for (int side = 0; side < 2 && slice == 0; side++) {
            seconds[side] = -process_cpu_seconds(pair[side].server->pid);
            moves[side] = 0;
        }
        double first_moves = 0;
        require(write(first_bots, "", 1) == 1);
        moves[1] += play(&pair[1], SLICE_SECONDS);
        require(read(first_bots, &first_moves, sizeof first_moves) == sizeof first_moves);
        moves[0] += first_moves;
    }
    comparison cost;
    for (int side = 0; side < 2; side++)
        cost.microseconds[side] =
            (seconds[side] + process_cpu_seconds(pair[side].server->pid)) * 1e6 / moves[side];
    cost.ratio = cost.microseconds[1] / cost.microseconds[0];
    return cost;
}

// A slice also pays for what it leaves to do, such as arrivals, until its server's next one.
static comparison compare(const rig pair[2]) {
    double began[2][SLICES + 1], moves[2][SLICES + 1], costs[2][SLICES], ratios[SLICES];
    for (int slice = 0; slice <= SLICES; slice++) {
        for (int side = 0; side < 2; side++) {
            began[side][slice] = process_cpu_seconds(pair[side].server->pid);
            moves[side][slice] = play(&pair[side], SLICE_SECONDS);
        }
    }
    for (int slice = 0; slice < SLICES; slice++) {
        for (int side = 0; side < 2; side++)
            costs[side][slice] =
                (began[side][slice + 1] - began[side][slice]) * 1e6 / moves[side][slice];
        ratios[slice] = costs[1][slice] / costs[0][slice];
    }
    return (comparison){{median(costs[0], SLICES), median(costs[1], SLICES)},
                        median(ratios, SLICES)};
}

static comparison compare_in_few_rooms(rig first, rig second) {
    rig pair[] = {first, second};
    fill(&pair[0], FEW_ROOMS);
    fill(&pair[1], FEW_ROOMS);
    comparison cost = compare(pair);
    rig_stop(&pair[0]);
    rig_stop(&pair[1]);
    return cost;
}

static void bench_move(void) {
    comparison cost =
        compare_in_few_rooms(rig_start(RELAY, field, ""), rig_start(DAEMON, field, ""));
    printf("| CPU per move, 2,000 a second in 30 rooms | %.1f us | %.1f us |", cost.microseconds[0],
           cost.microseconds[1]);
    print_verdict(cost.ratio, "x", 1.5, 1.15);
}

static void bench_journals(void) {
    comparison cost =
        compare_in_few_rooms(rig_start(DAEMON, field, ""),
                             rig_start(DAEMON, field, ", 'journal': {'directory': 'journals'}"));
    printf("| The same with journals, against without | | %.1f / %.1f us | %.2fx | | | |\n",
           cost.microseconds[1], cost.microseconds[0], cost.ratio);
}

static void bench_websocket(void) {
    rig pair[] = {rig_start(DAEMON, field, ""),
                  rig_start(DAEMON, field, ", 'listen': {'websocket': '127.0.0.1:0'}")};
    static websocket_url url = {.target = "/"};
    snprintf(url.address, sizeof url.address, "%s", pair[1].server->websocket);
    swarm_plan plan = rig_plan(pair[1].server, field, FEW_ROOMS);
    plan.game.address = url.address;
    plan.websocket = &url;
    fill(&pair[0], FEW_ROOMS);
    fill_by(&pair[1], plan);
    comparison cost = compare(pair);
    rig_stop(&pair[0]);
    rig_stop(&pair[1]);
    printf("| The same over WebSocket, against TCP | | %.1f / %.1f us |", cost.microseconds[1],
           cost.microseconds[0]);
    print_verdict(cost.ratio, "x", 1.15, 0);
}

static void compare_checkpoints(const char *where, uint32_t rooms) {
    rig pair[] = {rig_start(DAEMON, field, ""),
                  rig_start(DAEMON, field, ", 'state_directory': 'state'")};
    int first_bots = fill_from_another_process(&pair[0], rooms);
    fill(&pair[1], rooms);
    comparison cost = compare_at_once(pair, first_bots);
    close(first_bots);
    rig_stop(&pair[0]);
    rig_stop(&pair[1]);
    printf("| With `state_directory` in %s, against without | | %.1f / %.1f us |", where,
           cost.microseconds[1], cost.microseconds[0]);
    print_verdict(cost.ratio, "x", 1.05, 0);
}

static void bench_checkpoints(void) {
    compare_checkpoints("30 rooms", FEW_ROOMS);
    compare_checkpoints("1,000 rooms", MANY_ROOMS);
}

typedef struct crowd {
    comparison cost;
    double kilobytes_a_player;
} crowd;

static crowd measure_crowd(server_kind kind) {
    rig pair[] = {rig_start(kind, field, ""), rig_start(kind, field, "")};
    double empty = rig_memory_bytes(pair[1].server->pid);
    fill(&pair[0], SOME_ROOMS);
    fill(&pair[1], MANY_ROOMS);
    crowd result = {.cost = compare(pair)};
    result.kilobytes_a_player =
        (rig_memory_bytes(pair[1].server->pid) - empty) / 1000 / (MANY_ROOMS * RIG_ROOM_SIZE);
    rig_stop(&pair[0]);
    rig_stop(&pair[1]);
    return result;
}

static void bench_crowd(void) {
    crowd relay = measure_crowd(RELAY), daemon = measure_crowd(DAEMON);
    printf("| Memory per idle player, 10,000 in 1,000 rooms | %.2f kB | %.2f kB |",
           relay.kilobytes_a_player, daemon.kilobytes_a_player);
    print_verdict(daemon.kilobytes_a_player, " kB", 8, 4);
    printf("| CPU per move at 1,000 rooms, against 100 | %.1f / %.1f us | %.1f / %.1f us |",
           relay.cost.microseconds[1], relay.cost.microseconds[0], daemon.cost.microseconds[1],
           daemon.cost.microseconds[0]);
    print_verdict(daemon.cost.ratio, "x", 1.2, 0);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"move", bench_move},
                 {"journals", bench_journals},
                 {"websocket", bench_websocket},
                 {"checkpoints", bench_checkpoints},
                 {"crowd", bench_crowd}};
    if (argc != 2 && argc != 3) {
        fputs("Usage: cost MAP [move|journals|websocket|checkpoints|crowd]\n", stderr);
        return 2;
    }
    field = rig_field(argv[1]);
    puts("| Figure | Relay | navgated | Result | Must | Aim | Meets "
         "|\n|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (argc == 2 || strcmp(argv[2], parts[i].name) == 0)
            parts[i].run();
    printf("\nnavgated committed %llu moves, corrected %llu of them and refused %llu.\n",
           (unsigned long long)moved, (unsigned long long)corrected, (unsigned long long)refused);
    return EXIT_SUCCESS;
}
