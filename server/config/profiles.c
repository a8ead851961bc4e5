#include <stdio.h>
#include <string.h>

#include "config/setting.h"

#define LIST_LIMIT 256

// The field of the rows that take names.
typedef struct profile_draft {
    agent_profile profile;
    config *owner;
} profile_draft;

static bool is_name(const char *text) {
    const char *digits = text + (*text == '-' || *text == '+');
    return digits[strspn(digits, "0123456789")] && strlen(text) <= MESH_NAME_LIMIT;
}

// False unless `text`, which may be NULL, is a name.
static bool add_name(const reading *in, const char *text, editor_name use) {
    config *owner = ((profile_draft *)in->field)->owner;
    if (!text || !is_name(text))
        return false;
    use.profile = owner->profiles.count;
    use.name = memory_format("%s", text);
    array_push(&owner->editor_names, use);
    return true;
}

static bool read_areas(const reading *in) {
    uint64_t *areas = &((profile_draft *)in->field)->profile.ground.areas;
    if (!json_array(in->value, LIST_LIMIT, in->why))
        return false;
    *areas = 0;
    JSON_EACH(item, in->value) {
        int64_t area = 0;
        if (add_name(in, cJSON_GetStringValue(item.node), (editor_name){.use = NAMES_AREA}))
            continue;
        if (!json_integer(&item, 0, MESH_AREA_COUNT - 1, &area, in->why))
            return false;
        *areas |= (uint64_t)1 << area;
    }
    return json_count(in->value) ||
           JSON_FAIL(in->value, in->why,
                     "is empty, which leaves no ground; list areas, or leave the key "
                     "out for all of them");
}

static bool read_costs(const reading *in) {
    float *costs = ((profile_draft *)in->field)->profile.ground.costs;
    if (!json_object(in->value, NULL, in->why))
        return false;
    JSON_EACH(member, in->value) {
        double cost = 1;
        if (!json_number(&member, 1, NAV_COST_LIMIT, &cost, in->why))
            return false;
        if (member_index >= LIST_LIMIT)
            return JSON_FAIL(in->value, in->why, "names over %d areas; a map has at most %d",
                             LIST_LIMIT, MESH_AREA_COUNT);
        if (add_name(in, member.node->string,
                     (editor_name){.use = NAMES_COST, .cost = (float)cost}))
            continue;
        unsigned long area = strtoul(member.node->string, NULL, 10);
        char plain[24];
        snprintf(plain, sizeof plain, "%lu", area);
        if (area >= MESH_AREA_COUNT || strcmp(plain, member.node->string) != 0)
            return JSON_FAIL(
                &member, in->why,
                "not an area; use its name in the editor, or its number, \"0\" to \"%d\"",
                MESH_AREA_COUNT - 1);
        costs[area] = (float)cost;
    }
    return true;
}

static bool read_agent_type(const reading *in) {
    int64_t id = 0;
    if (add_name(in, cJSON_GetStringValue(in->value->node), (editor_name){.use = NAMES_AGENT_TYPE}))
        return true;
    bool ok = json_integer(in->value, INT32_MIN, INT32_MAX, &id, in->why);
    ((profile_draft *)in->field)->profile.ground.agent_type =
        (nav_agent_type){.is_set = true, .id = (int32_t)id};
    return ok;
}

static bool read_strategies(const reading *in) {
    uint32_t *strategies = in->field;
    const char *names[STRATEGY_COUNT] = {0};
    for (uint32_t strategy = 1; strategy < STRATEGY_COUNT; strategy++)
        names[strategy - 1] = strategy_name(strategy);
    if (!json_array(in->value, LIST_LIMIT, in->why))
        return false;
    *strategies = 0;
    JSON_EACH(item, in->value) {
        uint32_t place = 0;
        if (!json_choice(&item, names, &place, in->why))
            return false;
        *strategies |= STRATEGY_BIT(place + 1);
    }
    return true;
}

static bool read_unreachable(const reading *in) {
    uint32_t place = 0;
    bool ok = json_choice(in->value, JSON_NAMES("reject", "approach"), &place, in->why);
    *(bool *)in->field = place == 1;
    return ok;
}

#define AT(field) offsetof(profile_draft, profile.field)
#define METRES (PROFILE_DISTANCE_LIMIT / 1000.0)

// The defaults are agent_profile_default's.
static const setting profile_rows[] = {
    {"areas", read_areas, .offset = 0},
    {"costs", read_costs, .offset = 0},
    {"agent_type", read_agent_type, .offset = 0},
    {"strategies", read_strategies, .offset = AT(strategies)},
    {"radius", read_thousandths, AT(ground.radius), .min = 0, .max = METRES},
    {"sample_radius", read_thousandths, AT(sample_radius), .min = 0, .max = METRES},
    {"sample_height", read_thousandths, AT(sample_height), .min = 0, .max = METRES},
    {"base_offset", read_thousandths, AT(base_offset), .min = -METRES, .max = METRES},
    {"unreachable", read_unreachable, .offset = AT(approach)},
    {0},
};

bool read_profiles(const reading *in) {
    static const setting section = {.rows = profile_rows};
    config *owner = in->field;
    if (!check_names(in, PROFILE_LIMIT, PROFILE_NAME_LIMIT))
        return false;
    JSON_EACH(member, in->value) {
        profile_draft draft = {agent_profile_default(), owner};
        snprintf(draft.profile.name, sizeof draft.profile.name, "%s", member.node->string);
        if (!read_section(&(reading){&section, &member, &draft, in->file, in->why}))
            return false;
        array_push(&owner->profiles, draft.profile);
    }
    return true;
}
