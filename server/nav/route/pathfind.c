#include "nav/route/pathfind.h"

#include "nav/cut.h"
#include "nav/route/corridor.h"
#include "nav/route/descent.h"
#include "nav/route/portal_search.h"

// A descent's route stands if it costs at most this many times what the guide foretold. The guide
// knows no obstacle, so among those it foretells too little. More is allowed for each passage,
// since a long descent's errors even out, and searching again takes longest there.
#define DESCENT_TOLERANCE 1.01
#define CUT_TOLERANCE_PER_PASSAGE 0.00015
#define CUT_TOLERANCE_LIMIT 1.04
// A target is near within this many sides of its leaf.
#define NEAR_SIDES 2
// The straight line gets this many times the work that the tables would take, and then they take
// over. With mixed costs they help less.
#define NEAR_READINGS 2
#define WEIGHTED_NEAR_READINGS 7
// A near route stands if it costs at most this many times what its search counted.
#define NEAR_TOLERANCE 1.01

static inline bool graph_has_height(const route_query *query, const route_turn *turn) {
    return (query_vertex(query, turn) & VERTEX_HAS_HEIGHT) &&
           turn->polygon < query->graph->polygon_count;
}

// A joint that has slid to a vertex stands where the walk turns anyway.
static bool is_repeated(const route_turn *turn) {
    return turn->kind != TURN_DEPARTURE && turn[-1].kind != TURN_DEPARTURE &&
           nav_xz_equal(turn->at, turn[1].at);
}

static void write_turns(route_query *query, nav_path *path) {
    const nav_scratch *scratch = query->scratch;
    const nav_surface *surface = query->view->surface;
    const route_turn *first = scratch->turns.items + 1, *last = array_last(&scratch->turns);
    nav_corner *corner = array_reserve(path, scratch->turns.count);
    *corner++ = (nav_corner){query->from, NAV_NONE};
    for (const route_turn *turn = first; turn < last; turn++) {
        if (is_repeated(turn))
            continue;
        *corner++ = (nav_corner){
            graph_has_height(query, turn)
                ? (nav_spot){{turn->at.x, vertex_height(query_vertex(query, turn)), turn->at.z},
                             turn->polygon}
                : nav_spot_at(surface, turn->polygon, turn->at),
            turn->kind == TURN_DEPARTURE ? scratch->passages.items[turn->passage].link : NAV_NONE};
    }
    *corner++ = (nav_corner){query->to, NAV_NONE};
    path->count = (uint32_t)(corner - path->items);
    query_spend(query, path->count / 2);
}

static search_result search(route_query *query, const route_estimate *estimate, int64_t patience) {
    search_result result = portals_search(query, estimate, patience);
    return result == SEARCH_FOUND && !corridor_trace(query) ? SEARCH_GAVE_UP : result;
}

static search_result search_all_the_way(route_query *query, const route_estimate *estimate) {
    search_result result = search(query, estimate, ENDLESS_PATIENCE);
    if (result == SEARCH_FOUND)
        corridor_straighten(query);
    return result;
}

// Descends as far as it can and searches for the rest. The route stands if it costs about what the
// guide foretold.
static search_result follow_guide(route_query *query, const route_estimate *estimate) {
    nav_scratch *scratch = query->scratch;
    route_query rest = *query;
    rest.from = descend(&rest, estimate, &scratch->descended);
    bool has_descended = scratch->descended.count;
    search_result result = search(&rest, estimate, ENDLESS_PATIENCE);
    query->budget = rest.budget;
    if (result == SEARCH_GAVE_UP)
        return result;
    if (result == SEARCH_FOUND) {
        route_passages whole = scratch->descended;
        for (uint32_t i = 0; i < scratch->passages.count; i++)
            corridor_append(&whole, &scratch->passages.items[i]);
        scratch->descended = scratch->passages;
        scratch->passages = whole;
        double tolerance = DESCENT_TOLERANCE;
        if (query->view->surface->cut)
            tolerance =
                lesser(tolerance + CUT_TOLERANCE_PER_PASSAGE * whole.count, CUT_TOLERANCE_LIMIT);
        if (corridor_straighten(query) <= tolerance * estimate->whole_way || !has_descended)
            return SEARCH_FOUND;
    }
    return search_all_the_way(query, estimate);
}

// Within a leaf or two the straight line steers as well as the guide, and needs no tables read.
static bool is_near(const route_query *query) {
    const cell_tree *tree = query->view->guide->base->tree;
    uint32_t polygon = nav_whole_of(query->view->surface, query->to.polygon);
    return polygon < tree->surface->polygon_count &&
           vec3_distance_xz(query->from.position, query->to.position) <
               NEAR_SIDES * tree->cells.items[tree->leaves[polygon]].side;
}

// Leaves the corridor that the search finds, from the query's start whichever end it began at.
static search_result search_near(route_query *query, bool begins_at_target) {
    route_query asked = *query;
    if (begins_at_target) {
        asked.from = query->to;
        asked.to = query->from;
    }
    int64_t reading = query->view->guide->base->tree->reading_per_route / BATCHES_PER_WORK;
    route_estimate estimate = estimate_begin(&asked);
    search_result result = search(
        &asked, &estimate, reading * (query->weighted ? WEIGHTED_NEAR_READINGS : NEAR_READINGS));
    query->budget = asked.budget;
    if (result == SEARCH_FOUND && begins_at_target)
        corridor_reverse(&query->scratch->passages);
    return result;
}

// A search is quickest from the dearer end, since its estimate knows little of the ground round its
// goal. Where two ways meet on a long edge it may count on a third between them that is not there,
// and then the route proves dearer than it said. From the other end it seldom errs in the same way.
static search_result find_near_corridor(route_query *query) {
    nav_scratch *scratch = query->scratch;
    bool may_reverse = query->weighted && !query->view->has_one_way_link;
    bool begins_at_target = may_reverse && query_ground_cost(query, query->to.polygon) >
                                               query_ground_cost(query, query->from.polygon);
    search_result result = search_near(query, begins_at_target);
    if (result != SEARCH_FOUND)
        return result;
    double foretold = scratch->portals.items[TARGET_PORTAL].spent[0];
    double cost = corridor_straighten(query);
    if (!may_reverse || cost <= NEAR_TOLERANCE * foretold)
        return SEARCH_FOUND;
    SWAP(scratch->passages, scratch->descended);
    result = search_near(query, !begins_at_target);
    if (result == SEARCH_GAVE_UP)
        return result;
    if (result == SEARCH_NOTHING || corridor_straighten(query) > cost) {
        SWAP(scratch->passages, scratch->descended);
        corridor_pull(query);
    }
    return SEARCH_FOUND;
}

static search_result find_corridor(route_query *query) {
    // The guide is not exact, so a search with a length limit does without.
    bool has_guide = query->view->guide && !isfinite(query->max_length);
    if (has_guide && is_near(query))
        return find_near_corridor(query);
    route_estimate estimate = estimate_begin(query);
    if (!has_guide)
        return search_all_the_way(query, &estimate);
    if (!estimate_follow_guide(&estimate, query))
        return SEARCH_GAVE_UP;
    return estimate.field && !query->weighted ? follow_guide(query, &estimate)
                                              : search_all_the_way(query, &estimate);
}

search_result pathfind(route_query *query, nav_path *path) {
    cost_field *field = &query->scratch->field;
    field->read = 0;
    search_result result = find_corridor(query);
    if (result == SEARCH_GAVE_UP || !query_spend(query, field->read / BATCHES_PER_WORK)) {
        query->budget = -1;
        return SEARCH_GAVE_UP;
    }
    if (result == SEARCH_FOUND)
        write_turns(query, path);
    return result;
}
