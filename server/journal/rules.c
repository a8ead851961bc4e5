#include "journal/rules.h"

#include <string.h>

static Navgate__V1__JournalProfile *profile_encode(const agent_profile *profile) {
    Navgate__V1__JournalProfile *message = NEW(Navgate__V1__JournalProfile, 1);
    navgate__v1__journal_profile__init(message);
    message->name = (char *)profile->name;
    message->areas = profile->ground.areas;
    message->n_costs = MESH_AREA_COUNT;
    message->costs = (float *)profile->ground.costs;
    message->has_agent_type = profile->ground.agent_type.is_set;
    message->agent_type = profile->ground.agent_type.id;
    message->sample_radius = profile->sample_radius;
    message->sample_height = profile->sample_height;
    message->base_offset = profile->base_offset;
    message->strategies = profile->strategies;
    message->approach = profile->approach;
    message->radius = profile->ground.radius;
    return message;
}

Navgate__V1__JournalRules *rules_encode(const map_generation *map, const world_settings *settings) {
    Navgate__V1__JournalRules *message = NEW(Navgate__V1__JournalRules, 1);
    navgate__v1__journal_rules__init(message);
    message->map = (char *)map_name(map);
    message->map_version = (char *)map_version(map);
    message->map_path = (ProtobufCBinaryData){strlen(map_path(map)), (uint8_t *)map_path(map)};
    message->n_profiles = settings->profile_count;
    message->profiles = NEW(Navgate__V1__JournalProfile *, settings->profile_count);
    for (uint32_t i = 0; i < settings->profile_count; i++)
        message->profiles[i] = profile_encode(&settings->profiles[i]);
    message->lag_credit = settings->movement.lag_credit_ms;
    message->slow_grace = settings->movement.slow_grace_ms;
    message->leash = settings->movement.leash;
    message->moves_per_second = settings->movement.moves_per_second;
    message->enforce = settings->movement.enforce;
    message->route_horizon = settings->movement.route_horizon_ms;
    return message;
}

void rules_message_free(Navgate__V1__JournalRules *message) {
    if (!message)
        return;
    for (size_t i = 0; i < message->n_profiles; i++)
        free(message->profiles[i]);
    free(message->profiles);
    free(message);
}

static bool profile_decode(const Navgate__V1__JournalProfile *message, agent_profile *out) {
    const int32_t limit = PROFILE_DISTANCE_LIMIT;
    if (strlen(message->name) > PROFILE_NAME_LIMIT || message->n_costs != MESH_AREA_COUNT ||
        message->sample_radius > (uint32_t)limit || message->sample_height > (uint32_t)limit ||
        message->base_offset > limit || message->base_offset < -limit ||
        message->radius > (uint32_t)limit)
        return false;
    *out = (agent_profile){
        .ground = {.areas = message->areas,
                   .agent_type = {message->has_agent_type, message->agent_type},
                   .radius = message->radius},
        .sample_radius = message->sample_radius,
        .sample_height = message->sample_height,
        .base_offset = message->base_offset,
        .strategies = message->strategies,
        .approach = message->approach,
    };
    memcpy(out->name, message->name, strlen(message->name));
    for (size_t area = 0; area < MESH_AREA_COUNT; area++) {
        if (message->costs[area] != 0 &&
            !(message->costs[area] >= 1 && message->costs[area] <= NAV_COST_LIMIT))
            return false;
        out->ground.costs[area] = message->costs[area];
    }
    return true;
}

bool rules_decode(const Navgate__V1__JournalRules *message, world_settings *out) {
    if (message->n_profiles == 0 || message->n_profiles > PROFILE_LIMIT ||
        message->lag_credit > MOVEMENT_WINDOW_LIMIT_MS ||
        message->slow_grace > MOVEMENT_WINDOW_LIMIT_MS || message->moves_per_second == 0 ||
        message->route_horizon > ROUTE_HORIZON_LIMIT_MS)
        return false;
    agent_profile *profiles = NEW(agent_profile, message->n_profiles);
    for (size_t i = 0; i < message->n_profiles; i++) {
        if (!profile_decode(message->profiles[i], &profiles[i])) {
            free(profiles);
            return false;
        }
    }
    *out = (world_settings){
        .profiles = profiles,
        .profile_count = (uint32_t)message->n_profiles,
        .movement = {.lag_credit_ms = message->lag_credit,
                     .slow_grace_ms = message->slow_grace,
                     .leash = message->leash,
                     .moves_per_second = message->moves_per_second,
                     .enforce = message->enforce,
                     .route_horizon_ms = message->route_horizon},
    };
    return true;
}
