// A battle server for a three-lane match on navdata/lanes.json. It keeps the game's rules and no
// positions: zones say who is in range, sightings say who may be attacked, and find_agents says
// whom a blast hits. Each team has one hero, which plays itself until its player joins.
//
//     cc three_lanes.c $(pkg-config --cflags --libs navgate) -o three_lanes
//     ./three_lanes 127.0.0.1:7401 navgate.secret [TIMES_AS_FAST]
#include <navgate/client.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROOM "three-lanes"
// With no handler, a refusal goes to on_failure.
#define SEND(game, handler, context, ...)                                                          \
    navgate_request((game)->control, NAVGATE_REQUEST(ROOM, __VA_ARGS__), handler, context, NULL)

// Lengths are millimetres. Times are ticks of the game, ten to its second.
enum {
    MAP_LENGTH = 160000,
    LANE_END = 20000, // From either end of the map.
    TOWER_LINE = 50000,
    TOWER_ASIDE = 4000, // From the middle of its lane.
    LANE_COUNT = 3,
    MIDDLE_LANE = 1,
    WAVE_SIZE = 4,
    WAVE_TICKS = 200,
    ATTACK_TICKS = 10,
    SKILL_TICKS = 30,
    RESPAWN_TICKS = 100,
    BLAST_DAMAGE = 40,
};

// Unit n is agent n, and carries the zones AGGRO + n and REACH + n. The hero of team t is unit t +
// 1, and belongs to player t + 1. A skill's zone or obstacle is SKILL + its caster.
enum {
    UNIT_LIMIT = 256,
    AGGRO = 1000,
    REACH = 2000,
    SKILL = 3000,
    BRUSH = 4000,
};

typedef enum unit_kind {
    HERO,
    MINION,
    TOWER,
    CORE,
    WARD
} unit_kind;

static const struct {
    const char *name;
    int health, damage;
    uint32_t speed, radius, sight, aggro, reach;
} kinds[] = {
    [HERO] = {"hero", 600, 30, 5000, 500, 14000, 10000, 5000},
    [MINION] = {"minion", 100, 10, 4000, 400, 11000, 8000, 3500},
    [TOWER] = {"tower", 600, 30, 0, 1200, 14000, 0, 9000},
    [CORE] = {"core", 1000, 30, 0, 1500, 14000, 0, 9000},
    [WARD] = {"ward", 30, 0, 0, 0, 12000, 0, 0},
};

static const int32_t lanes[LANE_COUNT] = {9000, 50000, 91000};
static const int32_t brush[][2] = {{80000, 16000}, {80000, 84000}, {70000, 50000}, {90000, 50000}};

typedef struct unit {
    struct battle *game;
    uint32_t id, team, lane;
    unit_kind kind;
    int health; // 0: its place is free.
    uint32_t seen_by, target, skills_cast;
    bool has_left_lane, is_played, is_lost; // The last: its order was refused.
    uint64_t attacks_at, casts_at, returns_at;
    bool in_aggro[UNIT_LIMIT], in_reach[UNIT_LIMIT];
} unit;

typedef struct battle {
    navgate_connection *control;
    uint32_t haste, waves;
    uint64_t tick;
    bool has_lost_tower[2]; // Until it has, a team's core cannot be hurt.
    bool is_over;
    unit units[UNIT_LIMIT];
} battle;

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

__attribute__((format(printf, 2, 3))) static void say(const unit *who, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%6.1f s  team %u, unit %u ", (double)who->game->tick / 10, who->team, who->id);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

static void on_failure(void *context, const navgate_error *error) {
    (void)context;
    printf("failed: %s\n", error->text);
}

static uint32_t enemies_of(const unit *who) {
    return 1u << !who->team;
}

// So far from its own end of the map.
static int32_t along(uint32_t team, int32_t distance) {
    return team ? MAP_LENGTH - distance : distance;
}

// A wall may be in the way, or the target gone. It tries again at the next tick.
static void on_order(void *context, const NavgateReply *reply, const navgate_error *error) {
    unit *who = context;
    who->is_lost |= reply && error && error->reason != NAVGATE_REASON(STALE_VERSION);
}

static void give_order(unit *who) {
    who->is_lost = false;
    if (!kinds[who->kind].speed || who->is_played)
        return;
    int32_t siege = who->game->has_lost_tower[!who->team] ? 8000 : TOWER_LINE;
    NavgateVec3 *goal = who->has_left_lane
                            ? NAVGATE_VEC3(along(!who->team, siege), 0, lanes[MIDDLE_LANE])
                            : NAVGATE_VEC3(along(!who->team, LANE_END), 0, lanes[who->lane]);
    SEND(who->game, on_order, who, move_agent, .agent_id = who->id,
         .strategy = NAVGATE_STRATEGY(NAV_MOVE), .target = who->target ? NULL : goal,
         .target_agent = who->target, .range = kinds[who->kind].reach * 3 / 4);
}

static void give_zone(unit *who, uint32_t first_id, uint32_t radius) {
    if (radius)
        SEND(who->game, NULL, NULL, set_zone, .zone_id = first_id + who->id, .agent_id = who->id,
             .teams = enemies_of(who), .shape = NAVGATE_SHAPE(.radius = radius));
}

// Crossings alone change who is in its zones, since some may yet come for the unit that was here.
static void spawn_as(unit *who, unit_kind kind, uint32_t team, uint32_t lane,
                     NavgateVec3 *position) {
    who->kind = kind;
    who->team = team;
    who->lane = lane;
    who->health = kinds[kind].health;
    who->seen_by = who->target = 0;
    who->has_left_lane = false;
    SEND(who->game, NULL, NULL, spawn_agent, .agent_id = who->id,
         .owner = who->is_played ? who->id : 0, .position = position,
         .speed = kinds[kind].speed * who->game->haste,
         .condition = kinds[kind].speed ? NAVGATE_CONDITION(FREE) : NAVGATE_CONDITION(ROOTED),
         .traits = NAVGATE_TRAITS(.radius = kinds[kind].radius, .teams = 1u << team,
                                  .sight_radius = kinds[kind].sight));
    give_zone(who, AGGRO, kinds[kind].aggro);
    give_zone(who, REACH, kinds[kind].reach);
    give_order(who);
}

// NULL if the field is full.
static unit *spawn(battle *game, unit_kind kind, uint32_t team, uint32_t lane, int32_t x,
                   int32_t z) {
    for (unit *who = game->units + 3; who < game->units + UNIT_LIMIT; who++)
        if (!who->health) {
            spawn_as(who, kind, team, lane, NAVGATE_VEC3(x, 0, z));
            return who;
        }
    return NULL;
}

static bool is_vulnerable(const unit *who) {
    return who->health && (who->kind != CORE || who->game->has_lost_tower[who->team]);
}

static void hurt(unit *who, int damage) {
    battle *game = who->game;
    if (!is_vulnerable(who) || (who->health -= damage) > 0)
        return;
    who->health = 0;
    game->has_lost_tower[who->team] |= who->kind == TOWER;
    who->returns_at = game->tick + RESPAWN_TICKS;
    SEND(game, NULL, NULL, despawn_agent, .agent_id = who->id);
    say(who, "falls: a %s", kinds[who->kind].name);
    if (who->kind == CORE && !game->is_over)
        printf("team %u wins\n", !who->team);
    game->is_over |= who->kind == CORE;
}

static void on_blast(void *context, const NavgateReply *reply, const navgate_error *error) {
    unit *hero = context;
    if (error)
        return;
    say(hero, "blasts %zu enemies", reply->positions->n_agent_ids);
    for (size_t i = 0; i < reply->positions->n_agent_ids; i++)
        if (hero->game->units[reply->positions->agent_ids[i]].team != hero->team)
            hurt(&hero->game->units[reply->positions->agent_ids[i]], BLAST_DAMAGE);
}

// A real game would cast these when its player asks. This one goes through them in turn.
static void cast_skill(unit *hero, NavgateVec3 *at) {
    battle *game = hero->game;
    uint32_t lifetime = 4000 / game->haste, turn = hero->skills_cast++ + 2 * hero->team;
    hero->casts_at = game->tick + SKILL_TICKS;
    if (turn % 4 == 0) {
        SEND(game, on_blast, hero, find_agents, .teams = enemies_of(hero), .in_sight = true,
             .shape = NAVGATE_SHAPE(at, .radius = 4000));
    } else if (turn % 4 == 1) {
        SEND(game, NULL, NULL, set_zone, .zone_id = SKILL + hero->id, .teams = enemies_of(hero),
             .speed_percent = 40, .lifetime = lifetime, .shape = NAVGATE_SHAPE(at, .radius = 5000));
        say(hero, "slows the ground");
    } else if (turn % 4 == 2) {
        NavgateObstacle *wall =
            NAVGATE_OBSTACLE(SKILL + hero->id, .lifetime = lifetime, .blocks_sight = true,
                             .shape = NAVGATE_SHAPE(at, .width = 400, .length = 7000));
        SEND(game, NULL, NULL, change_obstacles, .set = &wall, .n_set = 1);
        say(hero, "raises a wall");
    } else {
        const int32_t *place = brush[turn / 4 % 2];
        unit *ward =
            spawn(game, WARD, hero->team, 0, place[0] + (hero->team ? 2000 : -2000), place[1]);
        if (ward)
            say(hero, "places a ward");
    }
}

static void on_crossing(battle *game, const NavgateCrossing *crossing) {
    unit *who = &game->units[crossing->agent_id];
    unit *carrier = &game->units[crossing->zone_id % AGGRO];
    if (crossing->zone_id >= BRUSH) {
        if (crossing->entered && who->health && who->kind != MINION)
            say(who, "hides in the brush");
    } else if (crossing->zone_id >= REACH && crossing->zone_id < SKILL) {
        carrier->in_reach[who->id] = crossing->entered;
    } else if (crossing->zone_id < REACH) {
        carrier->in_aggro[who->id] = crossing->entered;
        if (carrier->kind == HERO && carrier->health && crossing->entered &&
            game->tick >= carrier->casts_at)
            cast_skill(carrier, crossing->position);
    }
}

static void hand_over(unit *hero, bool is_played) {
    hero->is_played = is_played;
    say(hero, is_played ? "is joined by its player" : "plays itself");
    if (!hero->health)
        return;
    SEND(hero->game, NULL, NULL, set_owner, .agent_id = hero->id,
         .owner = is_played ? hero->id : 0);
    SEND(hero->game, NULL, NULL, move_agent, .agent_id = hero->id,
         .strategy = NAVGATE_STRATEGY(STOP));
    give_order(hero);
}

static void on_event(void *context, const NavgateEvent *event) {
    battle *game = context;
    if (game->is_over)
        return;
    if (event->body_case == NAVGATE_EVENT(CROSSING)) {
        on_crossing(game, event->crossing);
    } else if (event->body_case == NAVGATE_EVENT(SIGHTING)) {
        game->units[event->sighting->agent_id].seen_by = event->sighting->seen_by;
    } else if (event->body_case == NAVGATE_EVENT(PRESENCE)) {
        hand_over(&game->units[event->presence->player_id], event->presence->connected);
    } else if (event->body_case == NAVGATE_EVENT(ARRIVED)) {
        unit *who = &game->units[event->arrived->agent_id];
        bool is_at_lane_end = along(!who->team, event->arrived->position->x) < LANE_END + 10000;
        who->is_lost |= !who->target && !(who->has_left_lane && is_at_lane_end);
        who->has_left_lane |= is_at_lane_end;
    }
}

static bool may_attack(const unit *who, uint32_t id) {
    const unit *other = &who->game->units[id];
    return (who->in_aggro[id] || who->in_reach[id]) && is_vulnerable(other) &&
           other->team != who->team && other->seen_by >> who->team & 1;
}

// It keeps a target that it can hit, and else prefers one that it can.
static uint32_t choose_target(const unit *who) {
    uint32_t best = may_attack(who, who->target) ? who->target : 0;
    for (uint32_t id = 1; id < UNIT_LIMIT && !who->in_reach[best]; id++)
        if (may_attack(who, id) && (!best || who->in_reach[id]))
            best = id;
    return best;
}

static void act(unit *who) {
    battle *game = who->game;
    uint32_t target = choose_target(who);
    if (target && target != who->target && who->kind != MINION)
        say(who, "attacks unit %u", target);
    who->is_lost |= target != who->target;
    who->target = target;
    if (who->is_lost)
        give_order(who);
    if (!who->in_reach[target] || game->tick < who->attacks_at)
        return;
    who->attacks_at = game->tick + ATTACK_TICKS;
    // Each wave hits buildings harder, so that the match ends.
    unit *victim = &game->units[target];
    int siege =
        victim->kind == TOWER || victim->kind == CORE ? (int)(game->waves * game->waves) : 1;
    hurt(victim, kinds[who->kind].damage * siege);
}

// Each team has a lane of its own in which its waves grow.
static void send_wave(battle *game) {
    printf("wave %u marches\n", ++game->waves);
    for (uint32_t team = 0; team < 2; team++)
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
            for (int32_t i = 0; i < WAVE_SIZE + (lane == 2 * team ? (int32_t)game->waves : 0); i++)
                spawn(game, MINION, team, lane, along(team, LANE_END + i / 3 * 1500),
                      lanes[lane] + (i % 3 - 1) * 1500);
}

static void tick(battle *game) {
    if (game->tick % WAVE_TICKS == 0)
        send_wave(game);
    for (unit *who = game->units + 1; who < game->units + UNIT_LIMIT; who++)
        if (who->health)
            act(who);
        else if (who->id <= 2 && game->tick >= who->returns_at)
            spawn_as(who, HERO, who->id - 1, MIDDLE_LANE,
                     NAVGATE_VEC3(along(who->id - 1, 14000), 0, lanes[MIDDLE_LANE]));
    game->tick++;
}

// Answers come in order. So a match that is sped up goes no faster than the daemon can play it.
static void catch_up(battle *game) {
    navgate_free(
        navgate_call(game->control, NAVGATE_REQUEST(ROOM, get_agent, .agent_id = 1), NULL));
}

// A real game hands the ticket to its player over its own connection, and never logs it.
static void on_ticket(void *context, const NavgateReply *reply, const navgate_error *error) {
    if (error)
        return;
    printf("ticket for player %u: ", ((unit *)context)->id);
    for (size_t i = 0; i < reply->ticket->ticket.len; i++)
        printf("%02x", reply->ticket->ticket.data[i]);
    printf("\n");
}

static bool make_room(battle *game, navgate_error *error) {
    // An earlier run may have left one.
    navgate_free(navgate_call(game->control, NAVGATE_REQUEST(ROOM, close_room), NULL));
    NavgateReply *made =
        navgate_call(game->control,
                     NAVGATE_REQUEST(ROOM, create_room, .map = "lanes", .view_radius = 14000,
                                     .team_vision = true, .walls_block_sight = true),
                     error);
    if (!made)
        return false;
    navgate_free(made);
    SEND(game, NULL, NULL, watch_room);
    for (uint32_t id = 0; id < UNIT_LIMIT; id++)
        game->units[id] = (unit){.game = game, .id = id};
    for (uint32_t i = 0; i < sizeof brush / sizeof *brush; i++)
        SEND(game, NULL, NULL, set_zone, .zone_id = BRUSH + i, .conceals = true,
             .shape = NAVGATE_SHAPE(NAVGATE_VEC3(brush[i][0], 0, brush[i][1]), .width = 8000,
                                    .length = 5000));
    for (uint32_t team = 0; team < 2; team++) {
        SEND(game, on_ticket, &game->units[team + 1], admit_player, .player_id = team + 1,
             .team = team);
        spawn(game, CORE, team, MIDDLE_LANE, along(team, 8000), lanes[MIDDLE_LANE]);
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
            spawn(game, TOWER, team, lane, along(team, TOWER_LINE), lanes[lane] + TOWER_ASIDE);
    }
    return true;
}

static navgate_connection *connect_to(battle *game, const char *address, const char *secret_file,
                                      navgate_error *error) {
    char secret[1025] = "";
    FILE *file = fopen(secret_file, "r");
    if (!file || fscanf(file, " %1024[^\r\n]", secret) != 1)
        printf("%s holds no secret\n", secret_file);
    if (file)
        fclose(file);
    navgate_options options = {
        .address = address, .context = game, .on_event = on_event, .on_failure = on_failure};
    return navgate_connect_control(&options, secret, error);
}

// battle_server.c shows how to outlive a dropped connection and a restart.
int main(int argc, char **argv) {
    static battle game;
    game.haste = argc == 4 ? (uint32_t)strtoul(argv[3], NULL, 10) : argc == 3;
    if (game.haste < 1 || game.haste > 100) {
        fprintf(stderr, "usage: %s HOST:PORT SECRET_FILE [TIMES_AS_FAST, 1 to 100]\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    navgate_error error;
    game.control = connect_to(&game, argv[1], argv[2], &error);
    bool has_room = game.control && make_room(&game, &error);
    if (!has_room)
        on_failure(&game, &error);
    for (uint64_t next_tick = 0; has_room && !game.is_over && !navgate_ended(game.control);) {
        uint64_t now = now_ms();
        if (now >= next_tick) {
            next_tick = now + 100 / game.haste;
            tick(&game);
            catch_up(&game);
        }
        navgate_wait(game.control, (int)(next_tick - now));
    }
    if (game.is_over)
        navgate_free(navgate_call(game.control, NAVGATE_REQUEST(ROOM, close_room), NULL));
    navgate_close(game.control);
    return !game.is_over;
}
