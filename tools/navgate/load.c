// navgate load: bots against a running daemon.
#include <string.h>

#include "config/names.h"
#include "navgate/load/report.h"
#include "navgate/login.h"

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    interrupted = number;
}

static bool read_numbers(const invocation *call, swarm_plan *plan, swarm_pace *pace) {
    int64_t rooms = 3, players = 10, seed = 1;
    double steering = 50, speed = 5;
    *pace = (swarm_pace){.seconds = 10};
    if (!option_integer(call, "rooms", 1, 1000000, &rooms) ||
        !option_integer(call, "players", 1, ROOM_PLAYER_LIMIT, &players) ||
        !option_integer(call, "seed", 0, UINT32_MAX, &seed) ||
        !option_number(call, "speed", 0.001, SPEED_LIMIT / 1000.0, &speed) ||
        !option_number(call, "steering", 0, 100, &steering))
        return false;
    *plan = (swarm_plan){.rooms = (uint32_t)rooms,
                         .players_per_room = (uint32_t)players,
                         .speed = (uint32_t)round_to_int(speed * 1000),
                         .steering_share = steering / 100,
                         .watch = option_text(call, "watch"),
                         .profile = option_text(call, "profile"),
                         .seed = (uint64_t)seed,
                         .interrupted = &interrupted};
    pace->moves_per_second = 5 * (double)(rooms * players);
    return option_number(call, "rate", 0, 1e7, &pace->moves_per_second) &&
           option_number(call, "reconnects", 0, 10000, &pace->reconnects_per_second) &&
           option_number(call, "seconds", 0.01, 604800, &pace->seconds);
}

static bot_field *field_of_config(const invocation *call, config *settings, swarm_plan *plan,
                                  problem *why) {
    const char *name = option_text(call, "map"),
               *wanted = plan->profile ? plan->profile : "default";
    uint32_t index = name ? config_find_map(settings, name) : 0;
    if (index == NAV_NONE) {
        problem_set(why, "the config has no map \"%s\"; give --map one such as \"%s\"", name,
                    settings->maps.items[0].name);
        return NULL;
    }
    const config_map *map = &settings->maps.items[index];
    const char *path = call->operands.count ? call->operands.items[0] : map->path;
    if (!names_settle(settings, path, why))
        return NULL;
    for (uint32_t i = 0; i < settings->profiles.count; i++) {
        const agent_profile *profile = &settings->profiles.items[i];
        if (strcmp(profile->name, wanted) != 0)
            continue;
        plan->base_offset = profile->base_offset;
        return field_load(map->name, path, &profile->ground, why);
    }
    problem_set(why, "the config has no profile \"%s\"; give --profile one such as \"%s\"", wanted,
                settings->profiles.items[0].name);
    return NULL;
}

static bot_field *field_of_file(const char *name, const char *path, problem *why) {
    const char *file = basename(path);
    char *stem = memory_format("%.*s", (int)strcspn(file, "."), file);
    nav_profile ground = nav_profile_open();
    bot_field *field = field_load(name ? name : stem, path, &ground, why);
    free(stem);
    return field;
}

static bot_field *load_field(const invocation *call, swarm_plan *plan, problem *why) {
    const char *config_path = option_text(call, "config");
    if (!config_path)
        return field_of_file(option_text(call, "map"), call->operands.items[0], why);
    config *settings = config_read(config_path, why);
    bot_field *field = settings ? field_of_config(call, settings, plan, why) : NULL;
    config_free(settings);
    return field;
}

static int play(const invocation *call, const swarm_plan *plan, swarm_pace pace) {
    // The first signal ends the play, so that the rooms are closed; a second ends the program.
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    problem why;
    swarm *bots = swarm_open(plan, &why);
    if (!bots)
        return command_fail(call, "%s", why.text);
    load_tally *tally = NEW(load_tally, 1);
    bool ok = swarm_play(bots, pace, tally, &why) &&
              (!tally->unanswered || FAIL(&why, "some moves had no answer within the --timeout"));
    swarm_close(bots);
    (call->json ? report_json : report_text)(plan, tally);
    free(tally);
    return ok ? EXIT_SUCCESS : command_fail(call, "%s", why.text);
}

static int play_as(const invocation *call, swarm_plan *plan, swarm_pace pace) {
    login as;
    int status = login_read(call, &as);
    if (status == EXIT_SUCCESS) {
        plan->control = as.options;
        plan->game = as.game;
        plan->websocket = as.websocket;
        plan->secret = as.secret;
        status = play(call, plan, pace);
    }
    login_free(&as);
    return status;
}

static int run(const invocation *call) {
    swarm_plan plan;
    swarm_pace pace;
    if (!read_numbers(call, &plan, &pace))
        return EXIT_USAGE;
    if (!call->operands.count && !option_text(call, "config"))
        return command_misuse(call, "the bots need the map: give its file, or --config");
    problem why;
    bot_field *field = load_field(call, &plan, &why);
    if (!field)
        return command_fail(call, "%s", why.text);
    plan.field = field;
    int status = play_as(call, &plan, pace);
    field_free(field);
    return status;
}

static const command load = {
    .name = "load",
    .summary = "Run bots against a daemon, and report rates and latency",
    .operands = "[MAP]",
    .max_operands = 1,
    .details = "It makes rooms of its own and closes them afterwards. Each bot is a connection\n"
               "with one agent, and either clicks on places 5 to 40 m away or steers with a\n"
               "joystick. Moves are sent by the clock, whether or not answers have come.\n"
               "MAP is the file that the daemon loaded; with --config it may be left out.\n"
               "Ctrl-C ends the run early, with a report. The exit status is 1 if a connection\n"
               "is lost or a move has no answer; refusals are only counted.",
    .example = "navgate load --config config/navgate.json\n"
               "navgate load navdata/arena.json --rooms 30 --rate 2000 --seconds 60",
    .options =
        (const command_option[]){
            {"rooms", "COUNT", "Rooms to make (3)", 0},
            {"players", "COUNT", "Bots in each room (10)", 0},
            {"rate", "MOVES", "Moves a second, of all bots together (5 each)", 0},
            {"seconds", "SECONDS", "How long to play (10)", 0},
            {"steering", "PERCENT", "Bots that steer rather than click (50)", 0},
            {"speed", "METRES", "The agents' speed, a second (5)", 0},
            {"reconnects", "COUNT", "Bots that drop and resume, each second (0)", 0},
            {"watch", NULL, "Take the rooms' events, as a battle server may", 0},
            {"map", "NAME", "The map's name (the config's first, or MAP's own)", 0},
            {"profile", "NAME", "The agents' profile (default)", 0},
            {"seed", "NUMBER", "For the bots' choices (1)", 0},
            {"clients", "HOST:PORT", "The client port (the control host's 7400)", 0},
            {"websocket", "URL", "Play over a WebSocket instead, at ws://... or wss://...", 0},
            LOGIN_OPTIONS,
            {0},
        },
    .has_json = true,
    .run = run,
};

REGISTER_COMMAND(load)
