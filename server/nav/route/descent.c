// Each edge is crossed at one point, the best from the point before. A way that turns out worse
// than one passed over is left for that.

#include "nav/route/descent.h"

#include "base/fetch.h"
#include "nav/cut/faces.h"
#include "nav/route/portal_edges.h"
#include "nav/route/processor.h"

#define STEPS_PER_WORK 4
// The edges of pieces that one descent may meet, and those of one piece.
#define CUT_EDGE_LIMIT 4096
#define PIECE_EDGE_LIMIT FACE_EDGE_LIMIT
#define PIECE_POINT_LIMIT (2 * PIECE_EDGE_LIMIT + LANE_COUNT)
// The way so far counts for less than the rest, so that going on beats going back.
#define SPENT_WEIGHT 0.93f
// How far the cost may dip between an edge's ends; see estimate_between.
#define SAG 1.2f
// A crossing keeps this share of the edge's width from its ends, but no more millimetres than this.
#define MARGIN_SHARE 0.1f
#define MARGIN_LIMIT 500

typedef struct descent {
    route_query *query;
    const nav_surface *surface;
    nav_scratch *scratch;
    const portal_graph *graph;
    route_estimate estimate;
    cost_field *field;
    const float *region_costs;
    float price, unit; // Of all ground, in the field's units; and its inverse.
    held_item held;
    uint32_t leaf;
    const float *costs; // That leaf's.
} descent;

// Roughly, from the sine. A crossing that is a little off costs next to nothing more.
static inline float tangent_of(float sine) {
    float squared = sine * sine, fourth = squared * squared;
    return sine * (1 + 0.6f * squared) + (2.4f * sine * fourth) * fourth;
}

// Fills the step, and returns its priority. `from` is given from `origin`.
static inline float step_over(descent_step *step, const portal_edge *edge, const float *costs,
                              nav_xz origin, const descent_step *from, float price, float unit) {
    nav_xz span = xz_step(edge->gate.ends.ends[0], edge->gate.ends.ends[1]);
    nav_xz out = xz_step(edge->gate.ends.ends[0], origin);
    float x = from->x + (float)out.x, z = from->z + (float)out.z;
    float along_x = (float)span.x * edge->inverse_width;
    float along_z = (float)span.z * edge->inverse_width;
    float along = x * along_x + z * along_z, off = fabsf(z * along_x - x * along_z);
    float first = costs[edge->gate.leaf_vertices[0]],
          rise = costs[edge->gate.leaf_vertices[1]] - first;
    float slope = rise * edge->inverse_width;
    // At a vertex itself, all its edges would tie.
    float margin = float_min(MARGIN_SHARE * edge->width, MARGIN_LIMIT);
    float crossing = along - off * tangent_of(slope * unit);
    crossing = float_max(float_min(crossing, edge->width - margin), margin);
    float share = crossing * edge->inverse_width, run = along - crossing;
    float sag = SAG * (price * edge->width - fabsf(rise)) * share * (1 - share);
    step->edge = edge;
    step->x = along_x * crossing;
    step->z = along_z * crossing;
    step->spent = from->spent + SPENT_WEIGHT * price * sqrtf(run * run + off * off);
    return float_max(step->spent + first + slope * crossing - sag, 0);
}

static inline void cross_polygon(descent *d, uint32_t number, const portal_edge *first,
                                 const portal_edge *end, const float *costs) {
    nav_scratch *scratch = d->scratch;
    descent_step *steps =
        array_reserve(&scratch->steps, scratch->steps.count + (size_t)(end - first));
    const portal_edge *entry = steps[number].edge;
    nav_xz way_in = number ? entry->gate.ends.ends[1] : NO_ENTRY;
    for (const portal_edge *edge = first; (edge += portal_edge_starts_at(edge, way_in)) < end;
         edge++) {
        if (d->region_costs[edge->far_region] < 0 || estimate_rules_out(&d->estimate, edge))
            continue;
        portal_graph_fetch(d->graph, edge);
        descent_step *step = &steps[scratch->steps.count];
        float priority = step_over(step, edge, costs, entry->gate.ends.ends[0], &steps[number],
                                   d->price, d->unit);
        step->before = number;
        route_heap_offer(&scratch->heap, &d->held, priority, scratch->steps.count++);
    }
}

// The field knows the polygon that the piece was cut from, which gives the costs at its corners.
static inline void cross_piece(descent *d, uint32_t number, const nav_piece_block *block) {
    portal_edges *edges = &d->scratch->changed_edges;
    const portal_edge *entry = d->scratch->steps.items[number].edge;
    const nav_polygon *piece = &block->pieces[nav_place_in_block(d->surface, entry->far.polygon)];
    portal_edge *first = edges->items + edges->count;
    portal_edge *end = portal_edges_list(d->query->view, entry->far.polygon, piece,
                                         number ? entry->gate.ends.ends[1] : NO_ENTRY, first);
    if (end == first)
        return;
    edges->count += (uint32_t)(end - first);
    nav_xz origin = entry->gate.ends.ends[0], last = NO_ENTRY;
    float xs[PIECE_POINT_LIMIT], zs[PIECE_POINT_LIMIT], costs[PIECE_POINT_LIMIT];
    uint16_t count = 0;
    for (portal_edge *edge = first; edge < end; last = edge++->gate.ends.ends[1]) {
        count = (uint16_t)(count - portal_edge_starts_at(edge, last));
        for (int k = 0; k < 2; k++) {
            xs[count] = (float)(edge->gate.ends.ends[k].x - origin.x);
            zs[count] = (float)(edge->gate.ends.ends[k].z - origin.z);
            edge->gate.leaf_vertices[k] = count++;
        }
    }
    lanes_put(xs + count, lanes_of(0));
    lanes_put(zs + count, lanes_of(0));
    uint32_t i = 0;
    do
        lanes_put(costs + i, cost_field_at(d->field, block->whole, origin, lanes_at(xs + i),
                                           lanes_at(zs + i)));
    while ((i += LANE_COUNT) < count);
    cross_polygon(d, number, first, end, costs);
}

// An edge of the graph, as it is now that the polygon beyond it has been replaced. NULL at a wall.
static inline const portal_edge *edge_now(descent *d, const portal_edge *before) {
    nav_side far = nav_redirect(d->surface, before->far);
    if (far.polygon == NAV_NONE || nav_is_barred(d->query->view, far.polygon))
        return NULL;
    portal_edge *edge = &d->scratch->changed_edges.items[d->scratch->changed_edges.count++];
    *edge = *before;
    edge->far = far;
    return edge;
}

// Returns the last step.
static inline uint32_t run(descent *d) {
    nav_scratch *scratch = d->scratch;
    const nav_surface *surface = d->surface;
    int64_t step_limit = (d->query->budget + 1) * STEPS_PER_WORK;
    while ((scratch->heap.count || d->held.item != NOTHING_HELD) &&
           scratch->steps.count <= step_limit) {
        uint32_t number = route_heap_take(&scratch->heap, &d->held);
        descent_step *step = &scratch->steps.items[number];
        if (surface->has_replaced_polygons &&
            step->edge->far.polygon < surface->base_polygon_count &&
            portal_graph_is_stale_at(surface, step->edge->far.polygon))
            step->edge = edge_now(d, step->edge);
        if (!step->edge || key_is_met(scratch->met, step->edge->gate.key))
            continue;
        uint32_t polygon = step->edge->far.polygon;
        const nav_piece_block *block =
            polygon < surface->first_piece ? NULL : nav_block_of(surface, polygon);
        uint32_t whole = block ? block->whole : polygon;
        if (whole >= surface->base_polygon_count || polygon_has_landing(surface, polygon) ||
            (block && polygon_has_landing(d->graph->surface, whole)) ||
            scratch->changed_edges.count + PIECE_EDGE_LIMIT + 2 > CUT_EDGE_LIMIT)
            return step->before;
        const portal_node *node = &d->graph->nodes[whole];
        if (!d->costs || node->leaf != d->leaf) {
            d->leaf = node->leaf;
            if (cost_field_has_goal(d->field, d->leaf))
                return number;
            d->costs = cost_field_in_leaf(d->field, d->leaf);
        }
        key_meet(scratch->met, step->edge->gate.key);
        if (!block)
            cross_polygon(d, number, d->graph->edges.items + node->first_edge,
                          d->graph->edges.items + node->end_edge, d->costs);
        else
            cross_piece(d, number, block);
    }
    return 0;
}

static inline void write_passages(const descent *d, uint32_t last, route_passages *out) {
    const descent_step *steps = d->scratch->steps.items;
    out->count = 0;
    for (uint32_t i = last; i; i = steps[i].before)
        out->count++;
    route_passage *passage = array_reserve(out, out->count) + out->count;
    for (const descent_step *step = &steps[last]; step > steps; step = &steps[step->before]) {
        // Field by field, since clearing the whole of it first would take as long as all the rest.
        (--passage)->polygons[0] = steps[step->before].edge->far.polygon;
        passage->polygons[1] = step->edge->far.polygon;
        passage->gates[0] = step->edge->gate.ends;
        size_t number =
            ((uintptr_t)step->edge - (uintptr_t)d->graph->edges.items) / sizeof(portal_edge);
        uint32_t vertex = number < d->graph->edges.count ? 2 * (uint32_t)number : NAV_NONE;
        passage->vertices[0] = vertex;
        passage->vertices[1] = vertex | 1;
        if (vertex != NAV_NONE)
            fetch_line(&d->graph->vertices.items[vertex]);
        passage->costs[0] = passage->costs[1] = 1;
        passage->link = NAV_NONE;
        passage->is_joint = false;
    }
}

HOT_LOOP nav_spot descend(route_query *query, const route_estimate *estimate, route_passages *out) {
    nav_scratch *scratch = query->scratch;
    descent d = {.query = query,
                 .surface = query->view->surface,
                 .scratch = scratch,
                 .graph = query->graph,
                 .estimate = *estimate,
                 .field = estimate->field,
                 .region_costs = query->view->region_costs,
                 .price = 1 / estimate->unit,
                 .unit = estimate->unit,
                 .held = {route_heap_item(0, 0), 0}};
    nav_xz start = nav_xz_of(query->from.position);
    // Steps point into it, so it must not grow.
    array_reserve(&scratch->changed_edges, CUT_EDGE_LIMIT);
    scratch->changed_edges.count = scratch->steps.count = scratch->heap.count = 0;
    array_push(&scratch->changed_edges,
               portal_edge_along((xz_segment){{start, start}}, query_reserve_keys(query),
                                 (nav_side){query->from.polygon, 0}, 0));
    array_push(&scratch->steps, (descent_step){.edge = scratch->changed_edges.items});
    uint32_t number = run(&d);
    for (uint32_t i = 0; i < scratch->steps.count; i++)
        if (scratch->steps.items[i].edge)
            key_forget(scratch->met, scratch->steps.items[i].edge->gate.key);
    write_passages(&d, number, out);
    query_spend(query, (scratch->steps.count + scratch->changed_edges.count) / STEPS_PER_WORK);
    const descent_step *last = &scratch->steps.items[number];
    nav_xz origin = last->edge->gate.ends.ends[0];
    return (nav_spot){{origin.x + round_to_int(last->x), 0, origin.z + round_to_int(last->z)},
                      last->edge->far.polygon};
}
