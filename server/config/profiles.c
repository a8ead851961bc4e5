#include <stdio.h>
#include <string.h>

#include "config/setting.h"

#define LIST_LIMIT 256

static bool read_areas(const reading *in) {
    uint64_t *areas = in->field;
    if (!json_array(in->value, LIST_LIMIT, in->why))
        return false;
    *areas = 0;
    JSON_EACH(item, in->value) {
        int64_t area = 0;
        if (!json_integer(&item, 0, MESH_AREA_COUNT - 1, &area, in->why))
            return false;
        *areas |= (uint64_t)1 << area;
    }
    return *areas || JSON_FAIL(in->value, in->why,
                               "is empty, which leaves no ground; list areas, or leave the key "
                               "out for all of them");
}

static bool read_costs(const reading *in) {
    float *costs = in->field;
    if (!json_object(in->value, NULL, in->why))
        return false;
    JSON_EACH(member, in->value) {
        unsigned long area = strtoul(member.node->string, NULL, 10);
        char plain[24];
        snprintf(plain, sizeof plain, "%lu", area);
        if (area >= MESH_AREA_COUNT || strcmp(plain, member.node->string) != 0)
            return JSON_FAIL(&member, in->why, "not an area; use its number, \"0\" to \"%d\"",
                             MESH_AREA_COUNT - 1);
        double cost = 1;
        if (!json_number(&member, 1, NAV_COST_LIMIT, &cost, in->why))
            return false;
        costs[area] = (float)cost;
    }
    return true;
}

static bool read_agent_type(const reading *in) {
    int64_t id = 0;
    bool ok = json_integer(in->value, INT32_MIN, INT32_MAX, &id, in->why);
    *(nav_agent_type *)in->field = (nav_agent_type){.is_set = true, .id = (int32_t)id};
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

#define AT(field) offsetof(agent_profile, field)
#define METRES (PROFILE_DISTANCE_LIMIT / 1000.0)

// The defaults are agent_profile_default's.
static const setting profile_rows[] = {
    {"areas", read_areas, .offset = AT(ground.areas)},
    {"costs", read_costs, .offset = AT(ground.costs)},
    {"agent_type", read_agent_type, .offset = AT(ground.agent_type)},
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
    config_profiles *profiles = in->field;
    if (!check_names(in, PROFILE_LIMIT, PROFILE_NAME_LIMIT))
        return false;
    JSON_EACH(member, in->value) {
        array_push(profiles, agent_profile_default());
        agent_profile *profile = array_last(profiles);
        snprintf(profile->name, sizeof profile->name, "%s", member.node->string);
        if (!read_section(&(reading){&section, &member, profile, in->file, in->why}))
            return false;
    }
    return true;
}
