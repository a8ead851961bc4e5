// Records the matches that the replay page is tried on, with the maps of navdata.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/random.h"
#include "support/recorded_match.h"

#define AT(x, y, z) ((optional_vec3){true, {x, y, z}})
#define APPLY(self, KIND, ...)                                                                     \
    recorded_room_apply(self, (room_input){.kind = INPUT_##KIND, __VA_ARGS__})
#define TEAM(number) (1u << (number))

#define SIEGE_AGENTS 2000
#define SIEGE_PLAYERS 6
#define SIEGE_ORDERS_PER_TICK 10
#define SIEGE_TICK_MS 100

// Each of the first four has the player of its own number.
enum {
    CLIMBER = 1,
    CHEAT,
    SNIPER,
    LURKER,
    SENTRY = 20,
    PACK = 100,
};

static void pass_time(recorded_room *self, uint32_t duration) {
    recorded_room_wait(self, duration);
    recorded_room_apply(self, (room_input){.kind = INPUT_ADVANCE});
}

static void join(recorded_room *self, uint32_t id, uint32_t team, optional_vec3 position) {
    APPLY(self, ADMIT_PLAYER, .admit_player = {id, .team = team});
    APPLY(self, PLAYER_CONNECTED, .player_id = id);
    APPLY(self, SPAWN_AGENT,
          .spawn_agent = {id, id, "", position, .speed = 5000, .traits.radius = 500});
}

// An unset `claim` claims nothing.
static void ask(recorded_room *self, uint32_t id, optional_vec3 claim, optional_vec3 target) {
    APPLY(self, CLIENT_MOVE, .player_id = id,
          .move = {id, (uint32_t)++self->request_count, STRATEGY_NAV_MOVE, .source = claim,
                   .target = target, .epoch = self->epochs[id]});
}

static void walk(recorded_room *self, uint32_t id, optional_vec3 target) {
    ask(self, id, (optional_vec3){0}, target);
}

static void set_zone(recorded_room *self, set_zone_input zone, vec3 centre, uint32_t radius) {
    shape_input shape = {true, {centre, .radius = radius}};
    zone.shape = (shape_field){&shape, NULL};
    APPLY(self, SET_ZONE, .set_zone = zone);
}

static void set_up_skirmish(recorded_room *self) {
    join(self, CLIMBER, 1, AT(23000, 0, 28000));
    join(self, CHEAT, 2, AT(29000, 0, 4000));
    join(self, SNIPER, 2, AT(3000, 3000, 23000));
    join(self, LURKER, 1, AT(9000, 0, 24000));
    APPLY(self, SPAWN_AGENT,
          .spawn_agent = {SENTRY, 0, "ogre", AT(38000, 0, 20000), .speed = 3000});
    for (int32_t i = 0; i < 12; i++)
        APPLY(self, SPAWN_AGENT,
              .spawn_agent = {PACK + (uint32_t)i, 0, "",
                              AT(2000 + i % 4 * 1000, 0, 2000 + i / 4 * 1000), .speed = 3000,
                              .traits = {.radius = 400, .teams = TEAM(1)}});
    set_zone(self, (set_zone_input){1, .conceals = true}, (vec3){21000, 0, 14000}, 2000);
    set_zone(self, (set_zone_input){2, .speed_percent = 50}, (vec3){33000, 0, 13000}, 2500);
    set_zone(self, (set_zone_input){3, .agent_id = SENTRY}, (vec3){0}, 3000);
    static const obstacle_input crates[] = {
        {1, true, .shape = {{8000, 3000, 22000}, .width = 1500, .length = 1000}},
        {2, true, .shape = {{14000, 0, 12000}, .width = 600, .length = 4000}},
        {3, true, .shape = {{43000, 0, 16000}, .radius = 400}},
    };
    APPLY(self, CHANGE_OBSTACLES, .change_obstacles = {{crates, COUNT_OF(crates), NULL}});
}

// Twelve seconds on the arena. The climber walks up the ramp and along the gallery from 1 s to
// 5.4 s. The cheat breaks each rule, and hides in brush.
static void play_skirmish(recorded_room *self) {
    pass_time(self, 1000);
    walk(self, CLIMBER, AT(1500, 3000, 28000));
    for (uint32_t i = 0; i < 12; i++)
        APPLY(self, MOVE_AGENT,
              .move_agent.intent = {PACK + i, .strategy = STRATEGY_NAV_MOVE,
                                    .target = AT(19000, 0, 9000)});
    pass_time(self, 1000);
    ask(self, CHEAT, AT(29000, 0, 8500), AT(26500, 0, 4000));
    pass_time(self, 1000);
    ask(self, CHEAT, AT(23500, 0, 4000), AT(21000, 0, 14000));
    APPLY(self, SET_CONDITION, .set_condition = {SENTRY, CONDITION_ROOTED, 2000});
    pass_time(self, 1000);
    ask(self, LURKER, AT(10000, 0, 10000), AT(9000, 0, 24000));
    walk(self, SNIPER, AT(17000, 0, 16000));
    pass_time(self, 2000);
    walk(self, SNIPER, AT(6000, 0, 15000));
    APPLY(self, SET_DOOR, .set_door = {"gate", true});
    walk(self, LURKER, AT(36000, 4000, 27000));
    APPLY(self, DESPAWN_AGENT, .despawn_agent.agent_id = 999);
    pass_time(self, 3000);
    APPLY(self, SET_CONDITION, .set_condition = {SENTRY, .condition = CONDITION_DEAD});
    APPLY(self, PLACE_PART, .place_part = {"platform", .position = AT(43000, 0, 5000)});
    APPLY(self, PLAYER_DISCONNECTED, .player_id = SNIPER);
    pass_time(self, 3000);
}

static recorded_room *open_skirmish(bool team_vision) {
    recorded_room *self = recorded_room_on(
        "skirmish", (match_names){"skirmish-7", "ogre"}, movement_settings_default(),
        (match_stage){"arena", "navdata/arena.json", {10000, team_vision, team_vision}});
    set_up_skirmish(self);
    return self;
}

// This plays far faster than a match, and the journal would stop if its writer fell behind.
static void await_disk(recorded_room *self, uint64_t backlog) {
    while (journal_store_counts(self->store).queued_bytes > backlog)
        usleep(1000);
}

// In one of the three lanes.
static optional_vec3 lane_point(random_state *random, uint32_t lane) {
    return AT(3000 + (int32_t)random_below(random, 154000), 0,
              5000 + (int32_t)(lane % 3 * 41000 + random_below(random, 8000)));
}

// Each of the server's agents is sent somewhere new every 20 s, and each player clicks once a
// second. The first player claims to be 8 m away every 2 s.
static recorded_room *play_siege(uint32_t seconds) {
    recorded_room *self =
        recorded_room_on("siege", (match_names){"siege-1", "ogre"}, movement_settings_default(),
                         (match_stage){"lanes", .path = "navdata/lanes.json"});
    random_state random = {1};
    for (uint32_t id = 1; id <= SIEGE_PLAYERS; id++) {
        APPLY(self, ADMIT_PLAYER, .admit_player = {id, .team = 1 + id % 2});
        APPLY(self, PLAYER_CONNECTED, .player_id = id);
    }
    for (uint32_t id = 1; id <= SIEGE_AGENTS; id++)
        APPLY(self, SPAWN_AGENT,
              .spawn_agent = {id, id <= SIEGE_PLAYERS ? id : 0, "", lane_point(&random, id),
                              .speed = 4000, .traits.teams = TEAM(1 + id % 2)});
    for (uint32_t tick = 0, next = 0; tick < seconds * 1000 / SIEGE_TICK_MS; tick++) {
        for (uint32_t i = 0; i < SIEGE_ORDERS_PER_TICK; i++) {
            uint32_t id = 1 + SIEGE_PLAYERS + next++ % (SIEGE_AGENTS - SIEGE_PLAYERS);
            APPLY(self, MOVE_AGENT,
                  .move_agent.intent = {id, .strategy = STRATEGY_NAV_MOVE,
                                        .target = lane_point(&random, id + next % 7 / 6)});
        }
        uint32_t player = 1 + tick % 10;
        optional_vec3 claim = {0};
        if (tick % 20 == 0 && (claim.is_set = room_agent_position(self->room, 1, &claim.value)))
            claim.value.x += claim.value.x < 80000 ? 8000 : -8000;
        if (player <= SIEGE_PLAYERS)
            ask(self, player, claim, lane_point(&random, player));
        pass_time(self, SIEGE_TICK_MS);
        await_disk(self, JOURNAL_QUEUE_LIMIT / 4);
    }
    return self;
}

static recorded_room *play_scene(const char *name, uint32_t seconds) {
    if (strcmp(name, "siege") == 0)
        return play_siege(seconds);
    recorded_room *self = open_skirmish(strcmp(name, "radius") != 0);
    if (strcmp(name, "restored") != 0) {
        play_skirmish(self);
        return self;
    }
    walk(self, CLIMBER, AT(1500, 3000, 28000));
    pass_time(self, 1000);
    recorded_room_restart(self, "restored", 2000);
    pass_time(self, 1000);
    APPLY(self, PLAYER_CONNECTED, .player_id = CLIMBER);
    pass_time(self, 2000);
    return self;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("Usage: record_scene skirmish|radius|restored|siege FILE.journal SIEGE_SECONDS\n",
              stderr);
        return 2;
    }
    log_set_level(LEVEL_ERROR);
    recorded_room *played = play_scene(argv[1], (uint32_t)strtoul(argv[3], NULL, 10));
    await_disk(played, 0);
    file_bytes bytes = {0};
    problem why;
    bool ok = file_read(recorded_room_finish(played), 64 << 20, &bytes, &why) &&
              file_write_atomically(argv[2], bytes.data, bytes.size, &why);
    if (!ok)
        fprintf(stderr, "%s\n", why.text);
    free(bytes.data);
    return !ok;
}
