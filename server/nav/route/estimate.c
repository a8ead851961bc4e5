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

static inline float squared_distance_to(const portal_edge *edge, nav_xz point) {
    nav_xz span = xz_step(edge->gate.ends.ends[0], edge->gate.ends.ends[1]);
    nav_xz out = xz_step(edge->gate.ends.ends[0], point);
    float along = (float)xz_dot(span, out) * edge->inverse_width;
    float off = (float)xz_cross(span, out) * edge->inverse_width;
    float past = float_max(float_max(-along, along - edge->width), 0);
    return past * past + off * off;
}

// How far the target is at least from any link, or ground that is cheaper than its own.
static float depth_in_dear_ground(const route_query *query, float cost) {
    const nav_surface *surface = query->view->surface;
    const portal_graph *graph = query->graph;
    nav_xz target = nav_xz_of(query->to.position);
    struct {
        uint32_t polygon, from;
        float squared; // Its distance.
    } around[DEPTH_POLYGON_LIMIT + 1];
    // A patch may add ways out, which obstacles cannot.
    around[0].polygon =
        surface->base || !graph ? NAV_NONE : nav_whole_of(surface, query->to.polygon);
    around[0].from = NAV_NONE;
    around[0].squared = 0;
    float squared_depth = INFINITY;
    if (around[0].polygon == NAV_NONE)
        return 0;
    for (uint32_t i = 0, count = 1; i < count; i++) {
        const portal_node *node = &graph->nodes[around[i].polygon];
        if (node->end_edge - node->first_edge > DEPTH_EDGE_LIMIT ||
            polygon_has_landing(graph->surface, around[i].polygon))
            squared_depth = float_min(squared_depth, around[i].squared);
        if (around[i].squared >= squared_depth)
            continue;
        for (uint32_t k = node->first_edge; k < node->end_edge; k++) {
            const portal_edge *edge = &graph->edges.items[k];
            float squared = squared_distance_to(edge, target);
            float far_cost = query->view->region_costs[edge->far_region];
            // None of this can be foreseen, so it has no branch.
            bool counts =
                (far_cost >= 0) & (edge->far.polygon != around[i].from) & (squared < squared_depth);
            bool is_end = (far_cost < cost) | (count >= DEPTH_POLYGON_LIMIT);
            squared_depth = (const float[]){squared_depth, squared}[counts & is_end];
            around[count].polygon = edge->far.polygon;
            around[count].from = around[i].polygon;
            around[count].squared = squared;
            count += counts & !is_end;
            portal_graph_fetch(graph, edge);
        }
    }
    return sqrtf(squared_depth);
}

route_estimate estimate_begin(const route_query *query) {
    const nav_surface *surface = query->view->surface;
    float cost = query_ground_cost(query, query->to.polygon), least = (float)query->least_cost;
    uint32_t whole = nav_whole_of(surface, query->to.polygon);
    // A patch may open a pocket at its far end, and an obstacle may push a landing into one.
    bool skips_pockets = query->graph && !surface->base &&
                         surface->links.items == query->graph->surface->links.items;
    return (route_estimate){.surface = surface,
                            .least_cost = least,
                            .last_stretch = cost > least ? depth_in_dear_ground(query, cost) : 0,
                            .surcharge = cost - least,
                            .target = nav_xz_of(query->to.position),
                            .target_polygon = whole,
                            .skips_pockets = skips_pockets,
                            .target_pocket =
                                skips_pockets ? query->graph->nodes[whole].pocket : NAV_NONE};
}

static bool is_in_guide(const route_estimate *estimate, uint32_t polygon) {
    return polygon < estimate->surface->base_polygon_count &&
           estimate->field->tree->leaves[polygon] != NAV_NONE;
}

uint32_t estimate_ground_under(const route_estimate *estimate, uint32_t polygon) {
    uint32_t whole = nav_whole_of(estimate->surface, polygon);
    return is_in_guide(estimate, whole) &&
                   !cost_field_has_goal(estimate->field, estimate->field->tree->leaves[whole])
               ? whole
               : NAV_NONE;
}

static float cost_from(const route_estimate *estimate, nav_spot spot) {
    if (!is_in_guide(estimate, spot.polygon))
        return NO_WAY;
    cost_field *field = estimate->field;
    bool may_stay = cost_field_has_goal(field, field->tree->leaves[spot.polygon]) ||
                    polygon_has_landing(field->tree->surface, spot.polygon);
    return (may_stay ? cost_field_at_least : cost_field_at)(
        field, spot.polygon, nav_xz_of(spot.position), lanes_of(0), lanes_of(0))[0];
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

bool estimate_follow_guide(route_estimate *estimate, const route_query *query) {
    // Reading its tables cannot stop half way, so it does not begin without the budget for it.
    if (query->budget < query->view->guide->base->tree->reading_per_route / BATCHES_PER_WORK / 2)
        return false;
    nav_scratch *scratch = query->scratch;
    nav_spot start = {query->from.position, nav_whole_of(estimate->surface, query->from.polygon)};
    estimate->field = &scratch->field;
    estimate->field->graph = query->graph;
    estimate->field->tree = query->view->guide->base->tree;
    estimate->unit = query->view->guide->units[query->weighted];
    float straight = estimate->least_cost / estimate->unit *
                     (float)vec3_distance_xz(start.position, query->to.position);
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
            estimate->cap = LARGER(estimate->cap, CAP_FACTOR * LARGER(known, straight));
        if (!add_all_short_cuts(estimate, query, known))
            break;
        if (scratch->goals.count == count && estimate->cap > 0)
            return true;
        if (scratch->goals.count == count)
            break;
    }
    estimate->field = NULL;
    return true;
}
