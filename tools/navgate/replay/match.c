#include "navgate/replay/match.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "base/utf8.h"
#include "protocol/decode_input.h"

#define LAST_SECOND_OF_9999 253402300799

static bool is_control(const uint8_t *character, size_t size) {
    return size == 1 ? *character < ' ' || *character == 0x7f
                     : *character == 0xc2 && character[1] < 0xa0;
}

phrase phrase_of(const char *format, ...) {
    phrase made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    uint8_t *end = (uint8_t *)made.text + strlen(made.text);
    for (uint8_t *at = (uint8_t *)made.text; at < end;) {
        size_t size = utf8_character_size(at, (size_t)(end - at));
        if (size == 0 || is_control(at, size))
            *at++ = '?';
        else
            at += size;
    }
    return made;
}

phrase describe_time(uint64_t time) {
    return phrase_of("%" PRIu64 ":%06.3f", time / 60000, (double)(time % 60000) / 1000);
}

phrase describe_start(const replayed_match *match) {
    uint64_t seconds = match->header->unix_time / 1000;
    time_t start = seconds > LAST_SECOND_OF_9999 ? LAST_SECOND_OF_9999 : (time_t)seconds;
    struct tm parts;
    phrase made;
    strftime(made.text, sizeof made.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&start, &parts));
    return made;
}

static phrase describe_point(optional_vec3 point) {
    point3 metres = vec3_to_metres(point.value);
    return phrase_of("%.10g,%.10g,%.10g", metres.x, metres.y, metres.z);
}

static const char *const correction_names[] = {"source_replaced", "target_snapped", "speed_clamped",
                                               "cut_short"};

static phrase describe_move(const verdict *said) {
    phrase made =
        said->sequence ? phrase_of("request %u accepted: ", said->sequence) : (phrase){""};
    made = phrase_of("%s%s from %s to %s in %.3f s, epoch %u", made.text,
                     strategy_name(said->subject), describe_point(said->from).text,
                     describe_point(said->to).text, said->duration / 1000.0, said->epoch);
    for (size_t bit = 0; bit < COUNT_OF(correction_names); bit++)
        if (said->flags >> bit & 1)
            made = phrase_of("%s, %s", made.text, correction_names[bit]);
    if (said->flags & VERDICT_IN_PART_FRAME)
        made = phrase_of("%s, in its part's frame", made.text);
    return made;
}

static phrase describe_reply(const verdict *said) {
    phrase request = phrase_of("%s %" PRIu64, request_name(said->subject), said->id);
    if (said->reason != REASON_NONE)
        return phrase_of("%s refused: %s", request.text, reason_name(said->reason));
    if (!said->to.is_set)
        return phrase_of("%s done", request.text);
    return phrase_of("%s done, at %s", request.text, describe_point(said->to).text);
}

phrase describe_verdict(const verdict *said) {
    switch (said->kind) {
    case VERDICT_MOVE:
        return describe_move(said);
    case VERDICT_REJECTED:
        return phrase_of("request %u refused: %s", said->sequence, reason_name(said->reason));
    case VERDICT_VIOLATION:
        return phrase_of("violation (%s) by player %u: claimed %s, expected %s, %.2f m apart",
                         verdict_rule_name(said->subject), said->player_id,
                         describe_point(said->to).text, describe_point(said->from).text,
                         vec3_distance(said->to.value, said->from.value) / 1000);
    case VERDICT_ARRIVED:
        if (said->subject)
            return phrase_of("touched agent %u at %s", said->subject,
                             describe_point(said->to).text);
        return phrase_of("arrived at %s%s", describe_point(said->to).text,
                         said->flags ? ", blocked" : "");
    case VERDICT_CROSSING:
        return phrase_of("%s zone %u at %s", said->flags ? "entered" : "left", said->subject,
                         describe_point(said->to).text);
    case VERDICT_DIGEST:
        return phrase_of("messages and their receivers with digest %08x", said->flags);
    default:
        return describe_reply(said);
    }
}

phrase describe_output(const room_output *output, const verdict *said) {
    if (said->reason == REASON_NONE)
        return describe_verdict(said);
    problem explanation;
    refusal_explain(output->kind == OUTPUT_REPLY ? &output->reply->refusal
                                                 : &output->rejected->refusal,
                    &explanation);
    return phrase_of("%s (%s)", describe_verdict(said).text, explanation.text);
}

phrase describe_side(const finding *found, verdict_side side) {
    if (found->has[side])
        return describe_verdict(&found->verdicts[side]);
    return phrase_of(finding_verdict(found)->kind == VERDICT_VIOLATION ? "no violation"
                                                                       : "nothing");
}

bool is_selected(selection shown, uint64_t time, uint32_t agent_id) {
    return time >= shown.from && time <= shown.to &&
           (shown.agent_id == 0 || shown.agent_id == agent_id);
}

cJSON *match_json(const replayed_match *match) {
    const Navgate__V1__JournalHeader *header = match->header;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "room", phrase_of("%s", header->room).text);
    cJSON_AddStringToObject(json, "map", phrase_of("%s", header->rules->map).text);
    cJSON_AddStringToObject(json, "map_version", header->rules->map_version);
    cJSON_AddStringToObject(json, "release", phrase_of("%s", header->release).text);
    cJSON_AddStringToObject(json, "started", describe_start(match).text);
    cJSON_AddNumberToObject(json, "seconds", (double)match->result->duration / 1000);
    cJSON_AddItemToObject(json, "cut_short",
                          match->loss ? cJSON_CreateString(match->loss) : cJSON_CreateNull());
    cJSON_AddBoolToObject(json, "other_config", match->result->compared.rulings_only);
    if (*match->result->lacking_profile)
        cJSON_AddStringToObject(json, "lacking_profile",
                                phrase_of("%s", match->result->lacking_profile).text);
    cJSON_AddNumberToObject(json, "input_count", (double)match->result->input_count);
    cJSON_AddNumberToObject(json, "verdict_count", (double)match->result->verdict_count);
    cJSON_AddNumberToObject(json, "move_count", (double)match->result->move_count);
    cJSON_AddNumberToObject(json, "violation_count", (double)match->result->violation_count);
    cJSON *unstored = cJSON_AddArrayToObject(json, "unstored");
    for (uint32_t i = 0; i < match->result->unstored.count; i++) {
        cJSON *item = cJSON_CreateObject();
        cJSON_AddNumberToObject(item, "player", match->result->unstored.items[i].player_id);
        cJSON_AddNumberToObject(item, "count", (double)match->result->unstored.items[i].count);
        cJSON_AddItemToArray(unstored, item);
    }
    cJSON_AddNumberToObject(json, "change_count", (double)match->result->compared.change_count);
    return json;
}

static void add_point(cJSON *json, const char *key, optional_vec3 point) {
    point3 metres = vec3_to_metres(point.value);
    if (point.is_set)
        cJSON_AddItemToObject(json, key,
                              cJSON_CreateDoubleArray((double[]){metres.x, metres.y, metres.z}, 3));
}

cJSON *verdict_json(const verdict *said, const char *text) {
    static const char *const kinds[] = {"move",  "rejected", "violation", "arrived",
                                        "reply", "job",      "crossing",  "digest"};
    _Static_assert(COUNT_OF(kinds) == VERDICT_DIGEST + 1, "each kind has a name");
    bool is_violation = said->kind == VERDICT_VIOLATION;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "kind", kinds[said->kind]);
    cJSON_AddStringToObject(json, "text", text);
    if (said->player_id)
        cJSON_AddNumberToObject(json, "player", said->player_id);
    if (said->sequence)
        cJSON_AddNumberToObject(json, "sequence", said->sequence);
    if (said->reason != REASON_NONE)
        cJSON_AddStringToObject(json, "reason", reason_name(said->reason));
    if (is_violation)
        cJSON_AddStringToObject(json, "rule", verdict_rule_name(said->subject));
    add_point(json, is_violation ? "expected" : "from", said->from);
    add_point(json, is_violation ? "claimed" : "to", said->to);
    return json;
}

static cJSON *finding_json(const finding *found) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "time", (double)found->time / 1000);
    cJSON_AddNumberToObject(json, "agent", finding_verdict(found)->agent_id);
    for (verdict_side side = SIDE_RECORDED; side <= SIDE_REPLAYED; side++)
        cJSON_AddItemToObject(
            json, side == SIDE_RECORDED ? "recorded" : "replayed",
            found->has[side] ? verdict_json(&found->verdicts[side], describe_side(found, side).text)
                             : cJSON_CreateNull());
    return json;
}

void add_findings(cJSON *json, const char *key, const finding_list *list, selection shown) {
    cJSON *items = cJSON_AddArrayToObject(json, key);
    for (uint32_t i = 0; i < list->count; i++)
        if (is_selected(shown, list->items[i].time, finding_verdict(&list->items[i])->agent_id))
            cJSON_AddItemToArray(items, finding_json(&list->items[i]));
}
