// A daemon with a state folder and the fake clock, and one room in it. A test program's main
// thread.
#pragma once

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "host/forwarding.h"
#include "host/limits.h"
#include "host/saving.h"
#include "state/folder.h"
#include "support/match.h"
#include "support/probes.h"
#include "support/program.h"
#include "support/raw_login.h"

static char folder[32];
static const char *version;

static inline const char *in_folder(const char *name) {
    return scratch_path(keep_until_exit(memory_format("%s/%s", folder, name)));
}

static inline void connect_battle(void) {
    match.battle = peer_control(match.daemon);
}

// Room "r", where player 1's agent is on its way.
static inline void begin(const char *settings) {
    static int count;
    snprintf(folder, sizeof folder, "state-%d", ++count);
    match.daemon = navgated_start_with_fake_clock("'state_directory': '%s'%s", folder, settings);
    match.room = "r";
    connect_battle();
    version = DO(create_room, .map = "flat")->room_map->map_version;
    SPAWN(1, 1, M(1, 0, 1), CRAWL);
    ORDER_MOVE(1, AS(NAV_MOVE), .target = M(90, 0, 90));
}

// The daemon exits sooner if its peers hang up.
static inline void stop(navgated *daemon) {
    kill(daemon->pid, SIGTERM);
    peer_await_end(match.battle);
    peers_run_for(20);
    assert_int_equal(navgated_await_exit(daemon), 0);
}

static inline void restart(void (*end)(navgated *)) {
    end(match.daemon);
    navgated_restart(match.daemon);
    connect_battle();
}

static inline void await_checkpoint(void) {
    double before = metric_of(match.daemon, "navgate_checkpoints_total");
    navgated_skip_ms(match.daemon, CHECKPOINT_MS);
    await_metric(match.daemon, "navgate_checkpoints_total", before + 1, INFINITY);
    await_metric(match.daemon, "navgate_state_queued_bytes", 0, 0);
}

static inline ProtobufCBinaryData admit(uint32_t id) {
    return DO(admit_player, .player_id = id, .team = id)->ticket->ticket;
}

static inline peer *come_in(ProtobufCBinaryData ticket) {
    peer *game = peer_open_game(match.daemon, ticket, version);
    peer_await_ready(game);
    return game;
}

static inline ProtobufCBinaryData next_ticket(peer *game) {
    return EXPECT(game, WELCOME, 0)->welcome->resume_ticket;
}

#define assert_turned_away(ticket, why)                                                            \
    assert_int_equal(peer_await_end(peer_open_game(match.daemon, ticket, version))->reason,        \
                     NAVGATE_REASON(why))

static inline uint64_t boot_id(void) {
    return navgate_boot_id(peer_connection(match.battle));
}

static inline uint32_t lost_time(void) {
    return navgate_lost_time(peer_connection(match.battle));
}

static inline void assert_not_restored(const char *cause) {
    assert_contains(navgated_log(match.daemon), "room_not_restored");
    assert_contains(navgated_log(match.daemon), cause);
    assert_near(metric_of(match.daemon, "navgate_rooms_not_restored_total"), 1, 0);
    DONT(NOT_FOUND, get_room);
    assert_int_equal(access(in_folder("r.room"), F_OK), 0);
}

// As if the machine had started again since.
static inline void lose_power(void) {
    problem why;
    state_folder *state = folder_open(scratch_path(folder), &why);
    require(state);
    Navgate__V1__DaemonRecord last = folder_read_daemon(state);
    last.machine_started -= 3600000;
    assert_int_equal(folder_write_daemon(state, &last), 0);
    folder_close(state);
}

#define QUIET_MS 20000

// Player 1 has agent 2, whose grant lapses early in a long quiet.
static inline ProtobufCBinaryData stand_quiet(void) {
    ProtobufCBinaryData ticket = admit(1);
    DO(despawn_agent, .agent_id = 1);
    SPAWN(2, 1, M(10, 0, 50), RUN_SPEED);
    DO(grant, .agent_id = 2, .grant_id = 5, AS(TELEPORT), .range = 90000, .lifetime = 5000);
    await_checkpoint();
    navgated_skip_ms(match.daemon, QUIET_MS);
    // The second reply comes after the pass in which the time was noticed.
    DONT(ALREADY_EXISTS, create_room, .map = "flat");
    DONT(ALREADY_EXISTS, create_room, .map = "flat");
    // And this one after the writer has come to all that went before.
    MUST(match.battle, "later", create_room, .map = "flat");
    MUST(match.battle, "later", close_room);
    return ticket;
}

static inline void assert_quiet_earned_nothing(ProtobufCBinaryData ticket) {
    peer *game = come_in(ticket);
    REJECTED(STRATEGY_FORBIDDEN, game, .agent_id = 2, AS(TELEPORT), .grant_id = 5,
             .target = M(25, 0, 50));
    MOVED(game, .agent_id = 2, AS(STOP), .source = M(90, 0, 50), .epoch = AGENT(2)->move->epoch);
    assert_at(AGENT(2)->position, M(10, 0, 50));
}

// Or ThreadSanitizer sleeps for a second at each of the daemon's many exits.
static inline void let_daemons_exit_at_once(void) {
    const char *options = getenv("TSAN_OPTIONS");
    setenv("TSAN_OPTIONS",
           keep_until_exit(memory_format("%s:atexit_sleep_ms=0", options ? options : "")), 1);
}
