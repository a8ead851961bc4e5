#include "nav/route/corridors.h"

#include "nav/route/compass.h"
#include "nav/route/crossing.h"
#include "nav/route/joints.h"
#include "nav/route/marks.h"

// How many corridors a search follows through one edge.
#define VISIT_LIMIT 4
// What a search finds may yet be shortened, so it looks this far past a length limit.
#define LIMIT_SLACK 1.25

typedef struct search {
    route_query *query;
    const nav_view *view;
    nav_scratch *scratch;
    nav_xz target;
    double weight;
    double limit; // Corridors that must cost more are dropped.
    double first_limit;
    route_compass compass;
    float *distances; // NULL unless it is a flood, which has no target.
    index_array *reached;
    // Going straight back over a wide link may lead to ground that nothing else does.
    bool may_turn_back, refused_a_turn;
} search;

static const route_bend *bend_at(const search *s, uint32_t bend) {
    return &s->scratch->tree.items[bend];
}

static void push_step(search *s, route_step step, double estimate) {
    array_push(&s->scratch->steps, step);
    route_heap_push(&s->scratch->heap, estimate, s->scratch->steps.count - 1);
}

static double estimate_of(const search *s, outlook way) {
    return way.spent + s->weight * way.rest;
}

// The target, or its mirror image if a walk through the mouth must come back for it.
static nav_xz target_beyond(nav_xz target, xz_segment mouth) {
    nav_xz span = xz_step(mouth.ends[0], mouth.ends[1]);
    int64_t turn = xz_cross(span, xz_step(mouth.ends[0], target));
    if (turn <= 0)
        return target;
    double scale = 2 * (double)turn / (double)xz_dot(span, span);
    return (nav_xz){target.x + round_to_int(scale * span.z),
                    target.z - round_to_int(scale * span.x)};
}

static double cheapest_on_mouth(const search *s, route_funnel funnel, double cost) {
    const route_bend *right = bend_at(s, funnel.right), *left = bend_at(s, funnel.left);
    const route_bend *apex = bend_at(s, funnel.apex);
    xz_segment mouth = {{right->at, left->at}};
    return greater(apex->cost + cost * xz_distance_to_segment(apex->at, mouth),
                   (right->cost + left->cost - cost * xz_distance(right->at, left->at)) / 2);
}

// As if nothing stood in the way beyond the mouth.
static outlook outlook_direct(const search *s, route_funnel funnel, double cost) {
    xz_segment mouth = {{bend_at(s, funnel.right)->at, bend_at(s, funnel.left)->at}};
    double least_cost = s->query->least_cost;
    if (cost > least_cost)
        return (outlook){cheapest_on_mouth(s, funnel, cost),
                         least_cost * xz_distance_to_segment(s->target, mouth)};
    nav_xz target = target_beyond(s->target, mouth);
    const route_bend *last = bend_at(s, funnel_last_bend(&s->scratch->tree, funnel, target));
    double onward = least_cost * xz_distance(last->at, target);
    double before = fabs((double)nav_turn(mouth.ends[0], mouth.ends[1], last->at));
    double after = fabs((double)nav_turn(mouth.ends[0], mouth.ends[1], target));
    double share = before > 0 ? before / (before + after) : 0;
    return (outlook){last->cost + onward * share, onward * (1 - share)};
}

// Lays the start and the target out flat on either side of the mouth, each at its distances from
// the two ends.
static outlook outlook_by_compass(const search *s, const route_step *step, double cost) {
    const nav_polygon *polygon = nav_polygon_at(s->view->surface, step->polygon);
    const route_bend *right = bend_at(s, step->funnel.right), *left = bend_at(s, step->funnel.left);
    double width = xz_distance(right->at, left->at), least_cost = s->query->least_cost;
    double from_right = compass_rest(&s->compass, polygon, next_vertex(polygon, step->entry),
                                     right->at, right->cost / least_cost);
    double from_left =
        compass_rest(&s->compass, polygon, step->entry, left->at, left->cost / least_cost);
    outlook way = outlook_across(
        offset_by_distances(right->cost / cost, left->cost / cost, width),
        offset_by_distances(greater(from_right, 0), greater(from_left, 0), width), width, 0, 1);
    return (outlook){cost * way.spent, least_cost * way.rest};
}

static void offer_through_edge(search *s, route_step step, double cost) {
    if (s->distances) {
        push_step(s, step, cheapest_on_mouth(s, step.funnel, cost));
        return;
    }
    outlook way = outlook_direct(s, step.funnel, cost);
    double steered = s->compass.landmarks ? estimate_of(s, outlook_by_compass(s, &step, cost)) : 0;
    if (way.spent + way.rest <= s->limit)
        push_step(s, step, greater(estimate_of(s, way), steered));
}

static bool improves(const route_mark *mark, double first, double second) {
    return first < mark->costs[0] - COST_TIE || second < mark->costs[1] - COST_TIE;
}

static uint32_t edge_key(const search *s, uint32_t polygon, uint32_t edge) {
    return nav_polygon_at(s->view->surface, polygon)->first_edge + edge;
}

// Whether earlier corridors through the step's edge reached both its ends as cheaply.
static bool is_outdone(const search *s, const route_mark *mark, route_funnel funnel) {
    return mark->visits >= (s->distances ? 1 : VISIT_LIMIT) ||
           !improves(mark, bend_at(s, funnel.right)->cost, bend_at(s, funnel.left)->cost);
}

static void cross_edge(search *s, route_step step, double cost) {
    if (!is_outdone(s, marks_get(s->scratch, edge_key(s, step.polygon, step.entry)), step.funnel))
        offer_through_edge(s, step, cost);
}

// A route may turn anywhere on an edge between two costs. This tries the point that suits a
// straight walk on to the target, and both ends.
static void cross_into_other_cost(search *s, const route_step *from, route_step step,
                                  xz_segment edge) {
    route_tree *tree = &s->scratch->tree;
    double cost = query_ground_cost(s->query, from->polygon);
    double far_cost = query_ground_cost(s->query, step.polygon);
    route_passage passage = passage_by_edge(from->polygon, edge, step.polygon);
    joint_place(s->query, &passage, bend_at(s, from->funnel.apex)->at, s->target, far_cost);
    nav_xz points[] = {passage.points[0], edge.ends[0], edge.ends[1]};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        if (i && nav_xz_equal(points[i], points[0]))
            continue;
        step.joint = funnel_reach(tree, from->funnel, points[i], from->polygon, cost);
        step.funnel = funnel_through(tree, funnel_at(step.joint), edge, from->polygon, far_cost);
        cross_edge(s, step, far_cost);
    }
    query_spend(s->query, 3);
}

// The bend at a corner of the step's polygon, made once for the edges on both sides of it.
static uint32_t corner_bend(search *s, const route_step *step, const nav_polygon *polygon,
                            uint32_t vertex, double cost) {
    uint32_t *bend = &s->scratch->corner_bends.items[vertex];
    if (*bend == NAV_NONE)
        *bend = funnel_reach(&s->scratch->tree, step->funnel, polygon->edges[vertex].from,
                             step->polygon, cost);
    return *bend;
}

static void cross_edges(search *s, uint32_t number, const route_step *step, double cost) {
    const nav_polygon *polygon = nav_polygon_at(s->view->surface, step->polygon);
    index_array *corners = &s->scratch->corner_bends;
    array_reserve(corners, polygon->edge_count);
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        corners->items[i] = NAV_NONE;
    uint32_t entry = step->departure == NAV_NONE ? step->entry : NAV_NONE;
    if (entry != NAV_NONE) {
        corners->items[entry] = step->funnel.left;
        corners->items[next_vertex(polygon, entry)] = step->funnel.right;
    }
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        nav_side far = nav_cross(s->view, &polygon->edges[i]);
        if (i == entry || far.polygon == NAV_NONE)
            continue;
        route_step next = {.previous = number,
                           .polygon = far.polygon,
                           .entry = far.edge,
                           .departure = NAV_NONE,
                           .joint = NAV_NONE};
        query_spend(s->query, 1);
        if (query_ground_cost(s->query, far.polygon) != cost) {
            cross_into_other_cost(s, step, next, xz_segment_of_edge(&polygon->edges[i]));
            continue;
        }
        uint32_t right = corner_bend(s, step, polygon, i, cost);
        uint32_t left = corner_bend(s, step, polygon, next_vertex(polygon, i), cost);
        next.funnel = funnel_between(&s->scratch->tree, right, left, cost);
        cross_edge(s, next, cost);
    }
}

// Whether no earlier crossing leads as cheaply to both ends of the landing. Notes this one.
static bool claim_landing(search *s, uint32_t landing, xz_segment gate, const route_bend *bend) {
    double cost = query_ground_cost(s->query, bend->polygon);
    double first = bend->cost + cost * xz_distance(bend->at, gate.ends[0]);
    double second = bend->cost + cost * xz_distance(bend->at, gate.ends[1]);
    route_mark *mark = marks_get(s->scratch, LANDING_KEYS + landing);
    bool straighter = !xz_segment_is_point(gate) && mark->visits++ < VISIT_LIMIT;
    if (!improves(mark, first, second) && !straighter)
        return false;
    mark->costs[0] = lesser(mark->costs[0], first);
    mark->costs[1] = lesser(mark->costs[1], second);
    return true;
}

static void land(search *s, const route_step *from, route_step step, const route_passage *passage) {
    route_tree *tree = &s->scratch->tree;
    uint32_t departure = funnel_reach(tree, from->funnel, passage->points[0], from->polygon,
                                      query_ground_cost(s->query, from->polygon));
    route_bend arrival = {passage->points[1], departure, step.polygon, passage->link, 0};
    step.joint = tree_add(tree, arrival, query_link_cost(s->query, passage->link));
    const route_bend *bend = bend_at(s, step.joint);
    if (!claim_landing(s, step.entry, passage->gates[1], bend))
        return;
    step.funnel = funnel_at(step.joint);
    double least_cost = s->distances ? 0 : s->query->least_cost;
    outlook way = {bend->cost, least_cost * xz_distance(bend->at, s->target)};
    if (way.spent + way.rest <= s->limit)
        push_step(s, step, estimate_of(s, way));
}

static void cross_link(search *s, const route_step *from, route_step step) {
    const nav_landing *landings = s->view->surface->landings.items;
    route_passage passage = passage_by_link(&landings[step.departure], &landings[step.entry]);
    double width = xz_distance(passage.gates[0].ends[0], passage.gates[0].ends[1]) +
                   xz_distance(passage.gates[1].ends[0], passage.gates[1].ends[1]);
    // Until its joints settle, a route over a wide link may look this much too long.
    s->limit = greater(s->limit, s->first_limit + 2 * width);
    nav_xz before =
        bend_at(s, funnel_last_bend(&s->scratch->tree, from->funnel, passage.gates[0].ends[0]))->at;
    double far_cost = query_ground_cost(s->query, step.polygon);
    nav_xz aims[] = {s->target, passage.gates[1].ends[0], passage.gates[1].ends[1]};
    for (size_t i = 0; i < (width > 0 ? COUNT_OF(aims) : 1); i++) {
        joint_place(s->query, &passage, before, aims[i], far_cost);
        land(s, from, step, &passage);
        query_spend(s->query, width > 0 ? 3 : 1);
    }
}

static void cross_links(search *s, uint32_t number, const route_step *step) {
    const nav_surface *surface = s->view->surface;
    uint32_t count;
    const uint32_t *here = nav_landings_on(surface, step->polygon, &count);
    for (uint32_t i = 0; i < count && query_spend(s->query, 1); i++) {
        const nav_landing *departure = &surface->landings.items[here[i]];
        const nav_link *link = &surface->links.items[departure->link];
        bool allowed = departure->end == 0 || link->bidirectional || s->distances;
        bool turns_back = step->departure != NAV_NONE && step->entry == here[i];
        if (!allowed || !nav_link_is_open(s->view, departure->link))
            continue;
        uint32_t far_end = !departure->end;
        if (turns_back && !s->may_turn_back) {
            s->refused_a_turn |= link->landing_count[far_end] > 1;
            continue;
        }
        for (uint32_t j = 0; j < link->landing_count[far_end]; j++) {
            uint32_t arrival = link->first_landing[far_end] + j;
            uint32_t polygon = surface->landings.items[arrival].spots[0].polygon;
            if (nav_is_open(s->view, polygon))
                cross_link(s, step,
                           (route_step){.previous = number,
                                        .polygon = polygon,
                                        .entry = arrival,
                                        .departure = here[i]});
        }
    }
}

// Whether the step is still worth following, now that its turn has come. Notes that it was.
static bool visit(search *s, const route_step *step) {
    if (step->entry == NAV_NONE || step->departure != NAV_NONE)
        return true;
    route_mark *mark = marks_slot(s->scratch, edge_key(s, step->polygon, step->entry));
    if (is_outdone(s, mark, step->funnel))
        return false;
    mark->visits++;
    mark->costs[0] = lesser(mark->costs[0], bend_at(s, step->funnel.right)->cost);
    mark->costs[1] = lesser(mark->costs[1], bend_at(s, step->funnel.left)->cost);
    return true;
}

static void note_distances(search *s, const route_step *step) {
    const nav_polygon *polygon = nav_polygon_at(s->view->surface, step->polygon);
    float *distances = &s->distances[polygon->first_edge];
    if (isinf(distances[0]))
        array_push(s->reached, step->polygon);
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        distances[i] =
            (float)lesser(distances[i], bend_at(s, corner_bend(s, step, polygon, i, 1))->cost);
    query_spend(s->query, polygon->edge_count);
}

static void expand(search *s, uint32_t number, const route_step *step) {
    double cost = query_ground_cost(s->query, step->polygon);
    if (step->polygon == s->query->to.polygon) {
        uint32_t bend =
            funnel_reach(&s->scratch->tree, step->funnel, s->target, step->polygon, cost);
        route_step arrived = {.funnel = funnel_at(bend), .previous = number, .polygon = NAV_NONE};
        if (bend_at(s, bend)->cost <= s->limit)
            push_step(s, arrived, bend_at(s, bend)->cost);
    }
    cross_edges(s, number, step, cost);
    if (s->distances)
        note_distances(s, step);
    if (s->view->surface->landings.count)
        cross_links(s, number, step);
}

static search_result run(search *s, int64_t budget_floor, uint32_t *arrived) {
    nav_scratch *scratch = s->scratch;
    scratch->steps.count = scratch->heap.count = 0;
    marks_restart(scratch);
    route_step first = {.funnel = funnel_at(tree_restart(&scratch->tree, s->query->from)),
                        .previous = NAV_NONE,
                        .polygon = s->query->from.polygon,
                        .entry = NAV_NONE,
                        .departure = NAV_NONE,
                        .joint = NAV_NONE};
    push_step(s, first, 0);
    while (s->query->budget >= budget_floor) {
        if (!scratch->heap.count)
            return SEARCH_NOTHING;
        *arrived = route_heap_pop(&scratch->heap);
        route_step step = scratch->steps.items[*arrived];
        if (step.polygon == NAV_NONE)
            return SEARCH_FOUND;
        if (visit(s, &step))
            expand(s, *arrived, &step);
        query_pay_for_tree(s->query);
    }
    return SEARCH_GAVE_UP;
}

search_result corridors_search(route_query *query, search_effort effort, uint32_t *last) {
    search s = {.query = query,
                .view = query->view,
                .scratch = query->scratch,
                .target = nav_xz_of(query->to.position),
                .weight = effort.weight,
                .limit = query->max_length * LIMIT_SLACK,
                .first_limit = query->max_length * LIMIT_SLACK,
                .compass = compass_of(query, effort)};
    uint32_t arrived;
    int64_t budget_floor = query_budget_floor(query, effort);
    search_result result = run(&s, budget_floor, &arrived);
    if (result == SEARCH_NOTHING && s.refused_a_turn) {
        s.may_turn_back = true;
        result = run(&s, budget_floor, &arrived);
    }
    if (result == SEARCH_FOUND)
        *last = joints_settle(query, arrived);
    return result;
}

int64_t corridors_flood(const nav_view *view, nav_scratch *scratch, nav_spot from, int64_t budget,
                        float *distances, index_array *reached) {
    route_query query = {.view = view,
                         .scratch = scratch,
                         .from = from,
                         .to = {from.position, NAV_NONE},
                         .budget = budget,
                         .least_cost = 1};
    search s = {.query = &query,
                .view = view,
                .scratch = scratch,
                .limit = INFINITY,
                .first_limit = INFINITY,
                .reached = reached};
    s.distances = distances;
    uint32_t unused;
    run(&s, 0, &unused);
    return query.budget;
}
