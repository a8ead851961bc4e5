// What a listing tells the battle server of each agent, beyond what players are told.
#include "protocol/parts.h"

// Room.details.
#define DETAILS_TAG "\x82\x02"

static Navgate__V1__Grant *wire_grant(encoder *self, const grant_input *terms) {
    Navgate__V1__Grant *out = PART(self, Grant, GRANT);
    out->agent_id = terms->agent_id;
    out->grant_id = terms->grant_id;
    out->strategy = (Navgate__V1__Strategy)terms->strategy;
    out->range = terms->range;
    out->speed = terms->speed;
    out->lifetime = terms->lifetime;
    out->land_anywhere = terms->land_anywhere;
    out->stop_on_contact = terms->stop_on_contact;
    return out;
}

static Navgate__V1__MoveBegin *wire_order(encoder *self, const move_intent *order) {
    Navgate__V1__MoveBegin *out = PART(self, MoveBegin, MOVE_BEGIN);
    out->agent_id = order->agent_id;
    out->strategy = (Navgate__V1__Strategy)order->strategy;
    out->target = wire_optional_point(self, order->target);
    out->speed = order->speed;
    out->stopping_distance = order->stopping_distance;
    out->face = wire_optional_point(self, order->face);
    out->extra = (ProtobufCBinaryData){order->extra_size, (uint8_t *)order->extra};
    out->target_agent = order->target_agent;
    out->n_waypoints = order->waypoints.count;
    out->waypoints = TAKE(self, Navgate__V1__Vec3 *, order->waypoints.count);
    for (size_t i = 0; i < order->waypoints.count; i++)
        out->waypoints[i] = wire_point(self, point_list_at(&order->waypoints, i));
    out->loop = order->loop;
    out->part = (char *)order->part;
    out->range = order->range;
    return out;
}

static Navgate__V1__AgentDetails *wire_details(encoder *self, uint32_t agent_id,
                                               const agent_details *details) {
    Navgate__V1__AgentDetails *out = PART(self, AgentDetails, AGENT_DETAILS);
    out->agent_id = agent_id;
    out->hidden_from = details->hidden_from;
    out->traits = PART(self, Traits, TRAITS);
    out->traits->radius = details->traits.radius;
    out->traits->priority = details->traits.priority;
    out->traits->teams = details->traits.teams;
    out->traits->sight_radius = details->traits.sight_radius;
    out->speed = details->speed;
    out->n_grants = details->grant_count;
    out->grants = TAKE(self, Navgate__V1__Grant *, details->grant_count);
    for (uint32_t i = 0; i < details->grant_count; i++)
        out->grants[i] = wire_grant(self, &details->grants[i]);
    out->order = details->has_order ? wire_order(self, &details->order) : NULL;
    out->next_waypoint = details->next_waypoint;
    return out;
}

void wire_append_details(encoder *self, listing_page page) {
    for (uint32_t i = 0; i < page.count; i++) {
        bytes_append(&self->frame, DETAILS_TAG, sizeof DETAILS_TAG - 1);
        frame_encode(&self->frame,
                     &wire_details(self, page.agents[i].agent_id, &page.details[i])->base);
        wire_release_parts(self);
    }
}
