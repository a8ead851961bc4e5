#include <errno.h>
#include <string.h>

#include "config/names.h"
#include "navgate/command.h"
#include "navgate/replay/find_map.h"
#include "navgate/replay/page.h"
#include "navgate/replay/report.h"
#include "navgate/terminal.h"

#define SECONDS_LIMIT 1e9

typedef struct replay_run {
    const invocation *call;
    const char *path;
    config *other; // NULL: as recorded.
    selection shown;
    report *summary;
    page *drawing; // NULL without --output.
} replay_run;

static const map_generation *load_map(void *context, const wanted_map *wanted, problem *why) {
    const replay_run *run = context;
    return find_recorded_map(run->call, run->other, wanted, why);
}

static void observe(void *context, const room *source, uint64_t time, const room_output *output) {
    replay_run *run = context;
    report_observe(run->summary, time, output);
    if (run->drawing)
        page_observe(run->drawing, source, output);
}

static int conclude(const replay_run *run, const replayed_match *match) {
    problem why;
    if (run->drawing && !page_write(run->drawing, match, option_text(run->call, "output"), &why))
        return command_fail(run->call, "%s", why.text);
    if (run->call->json)
        report_print_json(run->summary, match);
    else
        report_print(run->summary, match);
    if (run->other || match->result->compared.change_count == 0)
        return EXIT_SUCCESS;
    problem_set(&why,
                "%s: the verdicts are not those recorded; replay it with the release that "
                "recorded it, %.32s (this is " NAVGATE_VERSION ")",
                run->path, match->header->release);
    return command_fail(run->call, "%s", why.text);
}

// As on the map that the match began on.
static bool settle_names(config *other, const Navgate__V1__JournalHeader *header, problem *why) {
    uint32_t map = header->rules ? config_find_map(other, header->rules->map) : NAV_NONE;
    return names_settle(other, other->maps.items[map == NAV_NONE ? 0 : map].path, why);
}

static int replay_stream(replay_run *run, FILE *stream) {
    problem why;
    journal_reader *reader = journal_reader_new(stream, &why);
    if (reader && run->other && !settle_names(run->other, journal_reader_header(reader), &why)) {
        journal_reader_free(reader);
        return command_fail(run->call, "%s", why.text);
    }
    world_settings settings = run->other ? config_world_settings(run->other) : (world_settings){0};
    replay_options options = {run->other ? &settings : NULL, load_map, observe, run};
    replay_result result = {0};
    progress_show("Replaying", 0, 0);
    int status;
    if (reader && journal_replay(reader, &options, &result, &why)) {
        progress_clear();
        replayed_match match = {journal_reader_header(reader), journal_reader_loss(reader),
                                &result};
        status = conclude(run, &match);
    } else {
        problem_prefix(&why, "%s", run->path);
        status = command_fail(run->call, "%s", why.text);
    }
    replay_result_free(&result);
    journal_reader_free(reader);
    return status;
}

static int replay_file(replay_run *run) {
    FILE *stream = fopen(run->path, "rbe");
    if (!stream) {
        problem why;
        problem_set(&why, "%s: %s; check the path and its permissions", run->path, strerror(errno));
        return command_fail(run->call, "%s", why.text);
    }
    run->summary = report_new(run->shown);
    run->drawing = option_text(run->call, "output") ? page_new(run->shown) : NULL;
    int status = replay_stream(run, stream);
    page_free(run->drawing);
    report_free(run->summary);
    fclose(stream);
    return status;
}

// Seconds, or minutes and seconds as the report prints them.
static bool read_time(const invocation *call, const char *name, double min, double *out) {
    const char *text = option_text(call, name);
    if (!text)
        return true;
    size_t digits = strspn(text, "0123456789");
    bool has_minutes = digits > 0 && text[digits] == ':';
    double seconds;
    if (parse_numbers(has_minutes ? text + digits + 1 : text, &seconds, 1) && seconds >= 0) {
        *out = seconds + (has_minutes ? 60 * strtod(text, NULL) : 0);
        if (*out >= min && *out <= SECONDS_LIMIT)
            return true;
    }
    command_misuse(call, "--%s must be a time such as 65.5 or 1:05.5%s, not \"%s\"", name,
                   min > 0 ? " and no earlier than --from" : "", text);
    return false;
}

static bool read_selection(const invocation *call, selection *out) {
    double from = 0, to = SECONDS_LIMIT;
    int64_t agent_id = 0;
    if (!read_time(call, "from", 0, &from) || !read_time(call, "to", from, &to) ||
        !option_integer(call, "agent", 1, UINT32_MAX, &agent_id))
        return false;
    *out = (selection){(uint64_t)llround(from * 1000), (uint64_t)llround(to * 1000),
                       (uint32_t)agent_id};
    return true;
}

static bool names_a_page(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".html") == 0 || strcasecmp(dot, ".htm") == 0);
}

static int run_replay(const invocation *call) {
    replay_run run = {.call = call, .path = call->operands.items[0]};
    if (!read_selection(call, &run.shown))
        return EXIT_USAGE;
    const char *output = option_text(call, "output"), *config_path = option_text(call, "config");
    if (output && !names_a_page(output))
        return command_misuse(call, "--output writes a web page, so its name must end in .html");
    problem why;
    if (config_path && !(run.other = config_read(config_path, &why)))
        return command_fail(call, "%s", why.text);
    int status = replay_file(&run);
    config_free(run.other);
    return status;
}

static const command replay_command = {
    .name = "replay",
    .summary = "Run a recorded match through the rules again",
    .operands = "JOURNAL",
    .min_operands = 1,
    .max_operands = 1,
    .details = "Fails unless the map is the one recorded and every verdict comes out the same.\n"
               "With --config, uses that file's movement settings and profiles instead, and\n"
               "lists the verdicts that would change. Times count from the room's creation.",
    .example = "navgate replay match.journal -o match.html\n"
               "navgate replay match.journal --agent 7 --from 1:00 --to 1:05\n"
               "navgate replay match.journal --config stricter.json",
    .options =
        (const command_option[]){
            {"output", "FILE.html", "Write a page that plays the match", 'o'},
            {"config", "FILE", "Try the settings of this navgated config", 0},
            {"map", "FILE", "Where the map is now; repeat for each of several", 0},
            {"agent", "ID", "List this agent's verdicts, with their reasons", 0},
            {"from", "TIME", "List and draw nothing before this: 65 or 1:05", 0},
            {"to", "TIME", "List and draw nothing after this", 0},
            {0},
        },
    .has_json = true,
    .run = run_replay,
};

REGISTER_COMMAND(replay_command)
