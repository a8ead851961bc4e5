// Which of an order's fields go together.
#include "world/move/private.h"

static const char *servers_field_in(const move_intent *intent) {
    return intent->target_agent      ? "target_agent"
           : intent->waypoints.count ? "waypoints"
           : intent->loop            ? "loop"
           : intent->flee            ? "flee"
           : intent->stop_on_contact ? "stop_on_contact"
                                     : NULL;
}

static const char *routed_field_in(const move_intent *intent) {
    return intent->target_agent      ? "target_agent"
           : intent->waypoints.count ? "waypoints"
           : intent->flee            ? "flee"
           : intent->range           ? "range"
                                     : NULL;
}

static const char *conflict_in(const move_intent *intent) {
    bool is_straight = intent->strategy == STRATEGY_LINE || intent->strategy == STRATEGY_DASH ||
                       intent->strategy == STRATEGY_KNOCKBACK;
    bool ends_short = intent->range || intent->stopping_distance;
    if (intent->target_agent && intent->target_agent == intent->agent_id)
        return "an agent cannot follow or flee itself";
    if (intent->stop_on_contact && !is_straight)
        return "stop_on_contact needs LINE, DASH or KNOCKBACK";
    if (intent->range && intent->stopping_distance)
        return "range and stopping_distance both say where to stop; set one";
    if (intent->flee && ends_short)
        return "flee goes away from its target, so it takes no range or stopping_distance";
    if (intent->loop && !intent->waypoints.count)
        return "loop needs waypoints";
    if (intent->loop && ends_short)
        return "a loop has no end, so it takes no range or stopping_distance";
    if (intent->waypoints.count && (intent->target_agent || intent->flee || intent->relative))
        return "waypoints lead to a fixed target, so they take no target_agent, flee or relative";
    return NULL;
}

refusal check_order_form(room *self, const move_request *request) {
    const move_intent *intent = &request->intent;
    if (request->sender.kind == SENDER_PLAYER && servers_field_in(intent))
        return refused_with(self, REASON_STRATEGY_FORBIDDEN, "only the battle server sets %s",
                            servers_field_in(intent));
    if (!is_routed(intent->strategy) && routed_field_in(intent))
        return refused_with(self, REASON_MALFORMED, "%s needs NAV_MOVE or CHARACTER_NAV_MOVE",
                            routed_field_in(intent));
    if (conflict_in(intent))
        return refused_as(REASON_MALFORMED, conflict_in(intent));
    if (intent->flee > FLEE_LIMIT)
        return refused_with(self, REASON_MALFORMED, "flee is over %d mm", FLEE_LIMIT);
    if (intent->waypoints.count > WAYPOINT_LIMIT)
        return refused_with(self, REASON_MALFORMED, "there are over %d waypoints", WAYPOINT_LIMIT);
    for (size_t i = 0; i < intent->waypoints.count; i++)
        if (!vec3_in_range(point_list_at(&intent->waypoints, i)))
            return refused_with(self, REASON_MALFORMED, "waypoint %zu is out of range", i);
    return not_refused();
}
