#include "navgate/replay/report.h"

#include <inttypes.h>

#include "navgate/command.h"
#include "navgate/terminal.h"

// Of each list, unless one agent was asked for.
#define LINE_LIMIT 20

typedef struct told_verdict {
    uint64_t time;
    verdict said;
    char *text;
} told_verdict;

struct report {
    selection shown;
    ARRAY(told_verdict) history; // Of the one agent that was asked for.
    uint64_t history_count;
};

report *report_new(selection shown) {
    report *self = NEW(report, 1);
    self->shown = shown;
    return self;
}

void report_free(report *self) {
    for (uint32_t i = 0; i < self->history.count; i++)
        free(self->history.items[i].text);
    array_free(&self->history);
    free(self);
}

void report_observe(report *self, uint64_t time, const room_output *output) {
    verdict said;
    if (self->shown.agent_id && replayed_verdict(output, &said) &&
        is_selected(self->shown, time, said.agent_id) && self->history_count++ < FINDING_LIMIT)
        array_push(&self->history,
                   {time, said, memory_format("%s", describe_output(output, &said).text)});
}

static void print_heading(const char *title) {
    printf("\n%s%s%s\n", style(stdout, STYLE_BOLD), title, style(stdout, STYLE_PLAIN));
}

static void print_rest(uint64_t count) {
    if (count)
        printf("  and %" PRIu64 " more; narrow it with --agent, --from or --to\n", count);
}

static void print_summary(const replayed_match *match) {
    const replay_result *result = match->result;
    const Navgate__V1__JournalHeader *header = match->header;
    puts(phrase_of("Room        %s", header->room).text);
    puts(phrase_of("Map         %s, version %.12s", header->rules->map, header->rules->map_version)
             .text);
    puts(phrase_of("Recorded    %s by navgated %s", describe_start(match).text, header->release)
             .text);
    if (header->restart)
        printf("Restored    from a snapshot taken %.3f s before\n",
               (double)header->restart->age / 1000);
    printf("Length      %s, %" PRIu64 " inputs\n", describe_time(result->duration).text,
           result->input_count);
    if (match->loss)
        printf("%sCut short%s   %s\n", style(stdout, STYLE_YELLOW), style(stdout, STYLE_PLAIN),
               match->loss);
    if (*result->lacking_profile)
        puts(phrase_of("Note        the config lacks the match's profile \"%s\", so requests that "
                       "name it fail",
                       result->lacking_profile)
                 .text);
    printf("Moves       %" PRIu64 "\nRefusals    ", result->move_count);
    const char *separator = "";
    for (uint32_t reason = 0; reason < REASON_COUNT; reason++) {
        if (result->refusal_counts[reason]) {
            printf("%s%" PRIu64 " %s", separator, result->refusal_counts[reason],
                   reason_name(reason));
            separator = ", ";
        }
    }
    printf("%s\nViolations  %" PRIu64 "\n", *separator ? "" : "0", result->violation_count);
    for (uint32_t i = 0; i < result->unstored.count; i++)
        printf("Not stored  %" PRIu64 " requests of player %u that changed nothing\n",
               result->unstored.items[i].count, result->unstored.items[i].player_id);
}

static void print_change(const finding *found, bool is_trial) {
    uint32_t agent_id = finding_verdict(found)->agent_id;
    const char *subject =
        finding_verdict(found)->kind == VERDICT_DIGEST ? "what was sent" : "the battle server";
    printf("  %s  %s\n", describe_time(found->time).text,
           agent_id ? phrase_of("agent %u", agent_id).text : subject);
    printf("    recorded  %s\n", describe_side(found, SIDE_RECORDED).text);
    printf("    %s  %s\n", is_trial ? "would be" : "replayed",
           describe_side(found, SIDE_REPLAYED).text);
}

static void print_violation(const finding *found) {
    printf("  %s  agent %u  %s\n", describe_time(found->time).text,
           finding_verdict(found)->agent_id, describe_side(found, SIDE_REPLAYED).text);
}

static void print_findings(const report *self, const comparison *compared, bool changes) {
    const finding_list *list = changes ? &compared->changes : &compared->violations;
    uint64_t count = 0, limit = self->shown.agent_id ? FINDING_LIMIT : LINE_LIMIT;
    for (uint32_t i = 0; i < list->count; i++) {
        const finding *found = &list->items[i];
        if (!is_selected(self->shown, found->time, finding_verdict(found)->agent_id) ||
            !(changes || found->has[SIDE_REPLAYED]))
            continue;
        if (count == 0)
            print_heading(changes ? "Changes" : "Violations");
        if (count++ >= limit)
            continue;
        if (changes)
            print_change(found, compared->rulings_only);
        else
            print_violation(found);
    }
    print_rest(count > limit ? count - limit : 0);
}

static void print_history(const report *self) {
    print_heading(phrase_of("Agent %u", self->shown.agent_id).text);
    for (uint32_t i = 0; i < self->history.count; i++)
        printf("  %s  %s\n", describe_time(self->history.items[i].time).text,
               self->history.items[i].text);
    if (self->history_count == 0)
        puts("  has no verdict in this time");
    print_rest(self->history_count - self->history.count);
}

void report_print(const report *self, const replayed_match *match) {
    const comparison *compared = &match->result->compared;
    print_summary(match);
    if (self->shown.agent_id)
        print_history(self);
    else
        print_findings(self, compared, false);
    print_findings(self, compared, true);
    const char *plural = compared->change_count == 1 ? "" : "s";
    if (compared->rulings_only)
        printf("\n%" PRIu64 " verdict%s would change.\n", compared->change_count, plural);
    else if (compared->change_count)
        printf("\n%" PRIu64 " verdict%s changed.\n", compared->change_count, plural);
    else
        printf("\n%sAll %" PRIu64 " verdicts are the same.%s\n", style(stdout, STYLE_GREEN),
               match->result->verdict_count, style(stdout, STYLE_PLAIN));
}

void report_print_json(const report *self, const replayed_match *match) {
    const replay_result *result = match->result;
    cJSON *json = match_json(match);
    cJSON *refusals = cJSON_AddObjectToObject(json, "refusals");
    for (uint32_t reason = 0; reason < REASON_COUNT; reason++)
        if (result->refusal_counts[reason])
            cJSON_AddNumberToObject(refusals, reason_name(reason),
                                    (double)result->refusal_counts[reason]);
    add_findings(json, "violations", &result->compared.violations, self->shown);
    add_findings(json, "changes", &result->compared.changes, self->shown);
    cJSON *history = self->shown.agent_id ? cJSON_AddArrayToObject(json, "history") : NULL;
    for (uint32_t i = 0; i < self->history.count; i++) {
        const told_verdict *told = &self->history.items[i];
        cJSON *item = verdict_json(&told->said, told->text);
        cJSON_AddNumberToObject(item, "time", (double)told->time / 1000);
        cJSON_AddItemToArray(history, item);
    }
    print_json(json);
}
