// A small battle server on the arena. It admits two players and gives each a dash with a cooldown.
// A monster wanders, and chases whoever comes near. If the daemon restarts, the room is made again.
//
//     cc battle_server.c $(pkg-config --cflags --libs navgate) -o battle_server
//     ./battle_server 127.0.0.1:7401 navgate.secret
#include <navgate/client.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ROOM "example"
// With no handler, a refusal goes to on_failure.
#define SEND(game, handler, context, ...)                                                          \
    navgate_request((game)->control, NAVGATE_REQUEST(ROOM, __VA_ARGS__), handler, context, NULL)

// Player n owns agent n. Lengths are millimetres.
enum {
    PLAYER_COUNT = 2,
    MONSTER = 100,
    AGGRO_ZONE = 1,
    SIGHT = 8000,
    TICK_MS = 100,
    DASH_COOLDOWN_MS = 3000
};

typedef struct player {
    uint32_t id;
    bool connected, is_near; // The second: in the monster's zone.
    uint32_t dash_id;        // Of its latest grant.
    uint64_t dash_ready_at;  // 0 while it holds one.
} player;

typedef struct battle {
    navgate_connection *control;
    uint64_t boot_id; // Of the daemon that has the room.
    bool has_room;
    player players[PLAYER_COUNT];
    uint32_t prey; // 0 while the monster wanders.
    bool monster_is_idle;
} battle;

static volatile sig_atomic_t stopping;

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static player *player_with(battle *game, uint32_t id) {
    return id >= 1 && id <= PLAYER_COUNT ? &game->players[id - 1] : NULL;
}

static void on_failure(void *context, const navgate_error *error) {
    (void)context;
    printf("failed: %s\n", error->text);
}

// A real game hands the ticket to its player over its own connection, and never logs it.
static void on_ticket(void *context, const NavgateReply *reply, const navgate_error *error) {
    if (error) {
        on_failure(NULL, error);
        return;
    }
    printf("ticket for player %u: ", ((player *)context)->id);
    for (size_t i = 0; i < reply->ticket->ticket.len; i++)
        printf("%02x", reply->ticket->ticket.data[i]);
    printf("\n");
}

// Whoever is inside already enters it at once.
static void set_aggro_zone(battle *game) {
    SEND(game, NULL, NULL, set_zone, .zone_id = AGGRO_ZONE, .agent_id = MONSTER,
         .shape = NAVGATE_SHAPE(.radius = SIGHT));
}

static void make_room(battle *game) {
    SEND(game, NULL, NULL, create_room, .map = "arena");
    SEND(game, NULL, NULL, watch_room);
    SEND(game, NULL, NULL, spawn_agent, .agent_id = MONSTER, .speed = 3000,
         .position = NAVGATE_VEC3(32000, 0, 15000));
    set_aggro_zone(game);
    for (uint32_t id = 1; id <= PLAYER_COUNT; id++) {
        player *joining = player_with(game, id);
        *joining = (player){.id = id, .dash_ready_at = now_ms()};
        SEND(game, on_ticket, joining, admit_player, .player_id = id, .team = id);
        SEND(game, NULL, NULL, spawn_agent, .agent_id = id, .owner = id, .speed = 5000,
             .position = NAVGATE_VEC3(3000, 0, 3000 * (int32_t)id));
    }
    game->boot_id = navgate_boot_id(game->control);
    printf("making the room\n");
}

// Events were missed while the connection was down, a dash among them perhaps.
static void catch_up(battle *game, const Navgate__V1__Room *room) {
    for (size_t i = 0; i < room->n_players; i++) {
        player *known = player_with(game, room->players[i]->player_id);
        if (!known)
            continue;
        known->connected = room->players[i]->connected;
        known->is_near = false;
        known->dash_ready_at = now_ms() + DASH_COOLDOWN_MS;
        SEND(game, NULL, NULL, revoke_grant, .agent_id = known->id, .grant_id = known->dash_id);
    }
    SEND(game, NULL, NULL, remove_zone, .zone_id = AGGRO_ZONE);
    set_aggro_zone(game);
    // After a crash, a real game would first send again whatever the listing lacks.
    if (navgate_lost_time(game->control))
        SEND(game, NULL, NULL, resume_room);
    printf("back in the running room\n");
}

static void on_room(void *context, const NavgateReply *reply, const navgate_error *error) {
    battle *game = context;
    if (!reply)
        return;
    if (!error && game->boot_id == navgate_boot_id(game->control)) {
        catch_up(game, reply->room);
    } else {
        if (!error) // Left by an earlier run of this program.
            SEND(game, NULL, NULL, close_room);
        make_room(game);
    }
    game->has_room = game->monster_is_idle = true;
    game->prey = 0;
}

static void on_ready(void *context) {
    battle *game = context;
    if (game->boot_id && game->boot_id != navgate_boot_id(game->control))
        printf("the daemon has restarted\n");
    else if (game->boot_id)
        SEND(game, NULL, NULL, watch_room);
    SEND(game, on_room, game, get_room);
}

static void on_closed(void *context, const navgate_error *error) {
    battle *game = context;
    printf("disconnected: %s\n", error->text);
    navgate_close(game->control);
    game->control = NULL;
    game->has_room = false;
}

static void on_event(void *context, const NavgateEvent *event) {
    battle *game = context;
    player *who;
    if (event->body_case == NAVGATE_EVENT(PRESENCE) &&
        (who = player_with(game, event->presence->player_id))) {
        who->connected = event->presence->connected;
        printf("player %u %s\n", who->id, who->connected ? "joined" : "left");
    } else if (event->body_case == NAVGATE_EVENT(MOVE) && event->move->grant_id &&
               (who = player_with(game, event->move->agent_id))) {
        who->dash_ready_at = now_ms() + DASH_COOLDOWN_MS;
        printf("player %u dashed\n", who->id);
    } else if (event->body_case == NAVGATE_EVENT(ARRIVED) && event->arrived->agent_id == MONSTER) {
        game->monster_is_idle = !game->prey;
    } else if (event->body_case == NAVGATE_EVENT(CROSSING) &&
               (who = player_with(game, event->crossing->agent_id))) {
        who->is_near = event->crossing->entered;
    } else if (event->body_case == NAVGATE_EVENT(VIOLATION)) {
        printf("player %u made a false claim\n", event->violation->player_id);
    } else if (event->body_case == NAVGATE_EVENT(CLOSED)) {
        game->has_room = false;
        SEND(game, on_room, game, get_room);
    }
}

static void on_monster_move(void *context, const NavgateReply *reply, const navgate_error *error) {
    (void)reply;
    battle *game = context;
    if (error && error->reason != NAVGATE_REASON(STALE_VERSION)) {
        game->prey = 0;
        game->monster_is_idle = true;
    }
}

static void on_wander_point(void *context, const NavgateReply *reply, const navgate_error *error) {
    battle *game = context;
    if (error) {
        game->monster_is_idle = true;
    } else if (!game->prey) {
        SEND(game, on_monster_move, game, move_agent, .agent_id = MONSTER, .target = reply->point,
             .strategy = NAVGATE_STRATEGY(NAV_MOVE));
        printf("the monster wanders\n");
    }
}

static void on_monster(void *context, const NavgateReply *reply, const navgate_error *error) {
    battle *game = context;
    if (error)
        game->monster_is_idle = true;
    else
        SEND(game, on_wander_point, game, random_point, .center = reply->agent->position,
             .min_distance = 2000, .max_distance = 6000, .reachable_from = reply->agent->position);
}

static void lead_monster(battle *game) {
    uint32_t prey = 0;
    for (const player *each = game->players; each < game->players + PLAYER_COUNT; each++)
        if (each->connected && each->is_near && (!prey || each->id == game->prey))
            prey = each->id;
    if (prey && prey != game->prey) {
        // One request: the daemon routes again as the prey moves.
        SEND(game, on_monster_move, game, move_agent, .agent_id = MONSTER, .target_agent = prey,
             .strategy = NAVGATE_STRATEGY(NAV_MOVE), .stopping_distance = 1500);
        printf("the monster chases player %u\n", prey);
    } else if (!prey && (game->prey || game->monster_is_idle)) {
        SEND(game, on_monster, game, get_agent, .agent_id = MONSTER);
    }
    game->prey = prey;
    game->monster_is_idle = false;
}

static void tick(battle *game) {
    for (player *each = game->players; each < game->players + PLAYER_COUNT; each++) {
        if (!each->dash_ready_at || now_ms() < each->dash_ready_at)
            continue;
        each->dash_ready_at = 0;
        each->dash_id++;
        SEND(game, NULL, NULL, grant, .agent_id = each->id, .grant_id = each->dash_id,
             .strategy = NAVGATE_STRATEGY(DASH), .range = 6000, .speed = 20000);
        printf("player %u may dash with grant %u\n", each->id, each->dash_id);
    }
    lead_monster(game);
}

// The file is read at each attempt, since a daemon that starts later may be the one to write it.
static void try_to_connect(battle *game, const char *address, const char *secret_file) {
    char secret[1025];
    FILE *file = fopen(secret_file, "r");
    bool has_secret = file && fscanf(file, " %1024[^\r\n]", secret) == 1;
    if (file)
        fclose(file);
    if (!has_secret) {
        printf("%s holds no secret yet\n", secret_file);
        return;
    }
    navgate_options options = {.address = address,
                               .context = game,
                               .on_ready = on_ready,
                               .on_event = on_event,
                               .on_failure = on_failure,
                               .on_closed = on_closed};
    navgate_error error;
    game->control = navgate_connect_control(&options, secret, &error);
    if (!game->control)
        on_failure(game, &error);
}

static void stop(int signal_number) {
    stopping = signal_number;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s HOST:PORT SECRET_FILE\n", argv[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    battle game = {0};
    for (uint64_t next_tick = 0, next_attempt = 0; !stopping;) {
        uint64_t now = now_ms();
        if (!game.control && now >= next_attempt) {
            next_attempt = now + 500;
            try_to_connect(&game, argv[1], argv[2]);
        }
        if (now >= next_tick) {
            next_tick = now + TICK_MS;
            if (game.has_room)
                tick(&game);
        }
        // A game would poll its own sockets here too.
        struct pollfd watched = {.fd = -1};
        if (game.control)
            watched =
                (struct pollfd){navgate_fd(game.control), navgate_poll_events(game.control), 0};
        poll(&watched, 1, (int)(next_tick - now));
        if (game.control)
            navgate_process(game.control);
    }
    if (game.has_room)
        navgate_free(navgate_call(game.control, NAVGATE_REQUEST(ROOM, close_room), NULL));
    navgate_close(game.control);
    return 0;
}
