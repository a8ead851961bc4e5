#include "nav/route/estimate.h"

#include "nav/cut.h"
#include "nav/route/contacts.h"

// Each round finds the ways over one more moved part.
#define CONTACT_ROUND_LIMIT 5
// Of one group; every pair of them is compared.
#define CONTACT_LIMIT 256
// No route is likely to cost this many times what the guide says.
#define CAP_FACTOR 8
// The ground around the target that is looked at, in polygons and in edges of each.
#define DEPTH_POLYGON_LIMIT 6
#define DEPTH_EDGE_LIMIT 24

// How far the target is at least from any link, or ground that is cheaper than its own.
static float depth_in_dear_ground(const route_query *query, float cost) {
    const nav_surface *surface = query->view->surface;
    nav_xz target = nav_xz_of(query->to.position);
    struct {
        uint32_t polygon, from;
        float distance;
    } around[DEPTH_POLYGON_LIMIT] = {{query->to.polygon, NAV_NONE, 0}};
    float depth = INFINITY;
    for (uint32_t i = 0, count = 1; i < count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, around[i].polygon);
        if (polygon->edge_count > DEPTH_EDGE_LIMIT ||
            polygon_has_landing(surface, around[i].polygon))
            depth = float_min(depth, around[i].distance);
        if (around[i].distance >= depth)
            continue;
        for (uint32_t k = 0; k < polygon->edge_count; k++) {
            if (polygon->edges[k].neighbour == NAV_NONE)
                continue;
            float distance =
                (float)xz_distance_to_segment(target, xz_segment_of_edge(&polygon->edges[k]));
            uint32_t far =
                distance < depth ? nav_cross(query->view, &polygon->edges[k]).polygon : NAV_NONE;
            if (far == NAV_NONE || far == around[i].from)
                continue;
            if (count == DEPTH_POLYGON_LIMIT || query_ground_cost(query, far) < cost) {
                depth = distance;
                continue;
            }
            around[count].polygon = far;
            around[count].from = around[i].polygon;
            around[count++].distance = distance;
        }
    }
    return depth;
}

route_estimate estimate_begin(const route_query *query) {
    const nav_surface *surface = query->view->surface;
    float cost = query_ground_cost(query, query->to.polygon), least = (float)query->least_cost;
    return (route_estimate){.surface = surface,
                            .least_cost = least,
                            .last_stretch = cost > least ? depth_in_dear_ground(query, cost) : 0,
                            .surcharge = cost - least,
                            .target = nav_xz_of(query->to.position),
                            .target_polygon = nav_whole_of(surface, query->to.polygon)};
}

static bool is_in_guide(const route_estimate *estimate, uint32_t polygon) {
    return polygon < estimate->surface->base_polygon_count &&
           estimate->field->tree->leaves[polygon] != NAV_NONE;
}

lanes estimate_off_leaves(const route_estimate *estimate, const route_portal *portal) {
    uint32_t whole = nav_whole_of(estimate->surface, portal->polygons[0]);
    if (!is_in_guide(estimate, whole) ||
        cost_field_has_goal(estimate->field, estimate->field->tree->leaves[whole]))
        return lanes_of(0);
    lanes costs = (portal_is_edge(portal) ? cost_field_at : cost_field_at_least)(
        estimate->field, whole, portal->ends.ends[0], portal->direction[0] * portal->along,
        portal->direction[1] * portal->along);
    return estimate->unit * lanes_min(costs, lanes_of(estimate->cap));
}

static float cost_from(const route_estimate *estimate, nav_spot spot) {
    if (!is_in_guide(estimate, spot.polygon))
        return NO_WAY;
    return cost_field_at(estimate->field, spot.polygon, nav_xz_of(spot.position), lanes_of(0),
                         lanes_of(0))[0];
}

// Makes a goal of each contact from which moved ground may lead to the target more cheaply than
// the field knows. False if there are too many to tell.
static bool add_short_cuts(route_estimate *estimate, const route_query *query,
                           const contact_group *group, bool has_target) {
    const route_contact *contacts = query->view->contacts->contacts.items + group->first;
    float costs[CONTACT_LIMIT], price = estimate->least_cost / estimate->unit;
    if (group->count > CONTACT_LIMIT)
        return false;
    for (uint32_t i = 0; i < group->count; i++)
        costs[i] = cost_from(estimate, contacts[i].spot);
    for (uint32_t i = 0; i < group->count; i++) {
        vec3 at = contacts[i].spot.position;
        double best = has_target ? price * vec3_distance_xz(at, query->to.position) : NO_WAY;
        for (uint32_t k = 0; k < group->count; k++)
            best = lesser(best, costs[k] + price * vec3_distance_xz(at, contacts[k].spot.position));
        // The way need not pass through the contact's middle.
        double slack = 2 * price * contacts[i].radius;
        bool is_known = false;
        for (uint32_t k = 0; k < query->scratch->goals.count; k++) {
            const field_goal *goal = &query->scratch->goals.items[k];
            is_known |= vec3_equal(goal->spot.position, at) &&
                        goal->spot.polygon == contacts[i].spot.polygon &&
                        goal->cost + slack <= best * 1.01 + 2 * slack;
        }
        if (best < NO_WAY && best < 0.99 * costs[i] && !is_known &&
            is_in_guide(estimate, contacts[i].spot.polygon)) {
            array_push(&query->scratch->goals,
                       (field_goal){contacts[i].spot, (float)greater(best - slack, 0)});
        }
        if (best < NO_WAY)
            estimate->cap = (float)greater(estimate->cap, CAP_FACTOR * best);
    }
    estimate->field->read += group->count * (group->count + query->scratch->goals.count) / 2;
    return true;
}

static bool add_all_short_cuts(route_estimate *estimate, const route_query *query, float known) {
    const route_contacts *list = query->view->contacts;
    uint32_t region = nav_polygon_at(estimate->surface, estimate->target_polygon)->region;
    for (uint32_t i = 0; list && i < list->groups.count; i++) {
        const contact_group *group = &list->groups.items[i];
        bool has_target =
            !is_in_guide(estimate, estimate->target_polygon) && group->name == list->names[region];
        double least = xz_distance_to_box(nav_xz_of(query->from.position), group->min, group->max) +
                       xz_distance_to_box(estimate->target, group->min, group->max);
        estimate->field->read += 2;
        if (least * estimate->least_cost < (double)known * estimate->unit &&
            (!add_short_cuts(estimate, query, group, has_target) ||
             estimate->field->read / BATCHES_PER_WORK > query->budget))
            return false;
    }
    return true;
}

void estimate_follow_guide(route_estimate *estimate, const route_query *query) {
    nav_scratch *scratch = query->scratch;
    nav_spot start = {query->from.position, nav_whole_of(estimate->surface, query->from.polygon)};
    estimate->field = &scratch->field;
    estimate->field->tree = query->view->guide->base->tree;
    estimate->unit = query->view->guide->units[query->weighted];
    scratch->goals.count = 0;
    if (is_in_guide(estimate, estimate->target_polygon))
        array_push(&scratch->goals,
                   (field_goal){{query->to.position, estimate->target_polygon}, 0});
    for (int round = 0; round < CONTACT_ROUND_LIMIT; round++) {
        uint32_t count = scratch->goals.count;
        cost_field_spread(estimate->field, query->view->guide, scratch->goals.items, count);
        float known = cost_from(estimate, start);
        estimate->whole_way = known * estimate->unit;
        if (known < NO_WAY)
            estimate->cap = LARGER(estimate->cap, CAP_FACTOR * known);
        if (!add_all_short_cuts(estimate, query, known))
            break;
        if (scratch->goals.count == count && estimate->cap > 0)
            return;
        if (scratch->goals.count == count)
            break;
    }
    estimate->field = NULL;
}
