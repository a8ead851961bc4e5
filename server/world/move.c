#include "world/move.h"

static const char *const strategy_names[STRATEGY_COUNT] = {
    "unspecified", "nav_move", "character_nav_move", "line",      "stop",  "rotation",
    "dash",        "jump",     "teleport",           "knockback", "slide", "fly",
};

static const char *const reason_names[REASON_COUNT] = {
    "none",           "malformed",    "unauthorized",    "not_found",   "already_exists",
    "limit_exceeded", "map_mismatch", "stale_version",   "stale_epoch", "strategy_forbidden",
    "immobile",       "off_mesh",     "incomplete_path", "overloaded",  "timed_out",
    "replaced",       "removed",      "shutting_down",   "moved",
};

const char *strategy_name(uint32_t strategy) {
    return strategy < STRATEGY_COUNT ? strategy_names[strategy] : "unknown";
}

const char *reason_name(uint32_t reason) {
    return reason < REASON_COUNT ? reason_names[reason] : "unknown";
}
