#include "nav/route/landmarks.h"

#include "nav/fetch.h"
#include "nav/route/portal_search.h"

#define FEWEST_POLYGONS 128
#define FEWEST_VERTICES_IN_A_PIECE 32
#define BYTE_LIMIT ((size_t)128 << 20)
// Dearer ground counts as this, or a few spots of it would use up the distances' 15 bits.
#define COST_RATIO_LIMIT 16.0f
// A flood crosses a polygon once for each way into it, so thousands of edges or links on one would
// take minutes. Each flood gets this much work, and so much for every edge.
#define FLOOD_WORK 20000
#define FLOOD_WORK_PER_EDGE 4

typedef struct survey {
    route_landmarks *landmarks;
    const nav_surface *surface;
    route_query flood;
    float *distances, *nearest; // Per row: from the latest landmark, and from the nearest.
    nav_spot *spots;            // Per row.
    index_array piece;          // The rows that the latest flood reached.
    float *units;               // Per row: what its distances are in, until all have one unit.
} survey;

static void note_distance(survey *s, const route_portal *portal, int end) {
    uint32_t row = portal->vertices[end];
    if (isinf(s->distances[row])) {
        nav_xz at = portal->ends.ends[end];
        s->spots[row] = (nav_spot){{at.x, 0, at.z}, portal->polygons[0]};
        array_push(&s->piece, row);
    }
    s->distances[row] = SMALLER(s->distances[row], portal->spent[end * (LANE_COUNT - 1)]);
}

static bool measure_from(survey *s, nav_spot start) {
    for (uint32_t i = 0; i < s->piece.count; i++)
        s->distances[s->piece.items[i]] = INFINITY;
    s->piece.count = 0;
    s->flood.from = start;
    if (!portals_flood(&s->flood))
        return false;
    const nav_scratch *scratch = s->flood.scratch;
    for (uint32_t i = 0; i < scratch->portals.count; i++) {
        const route_portal *portal = &scratch->portals.items[i];
        for (int end = 0; end < 2 && portal_is_edge(portal); end++)
            note_distance(s, portal, end);
    }
    return true;
}

static uint32_t greatest_in_piece(const survey *s, const float *values) {
    uint32_t greatest = s->piece.items[0];
    for (uint32_t i = 1; i < s->piece.count; i++)
        if (values[s->piece.items[i]] > values[greatest])
            greatest = s->piece.items[i];
    return greatest;
}

// Each connected piece of ground gets landmarks of its own, each the farthest from those before.
static bool survey_piece(survey *s, uint32_t polygon) {
    if (!measure_from(s, nav_centre(s->surface, polygon)))
        return false;
    uint32_t next = greatest_in_piece(s, s->distances);
    // No two places are farther apart than twice the farthest is from any one.
    float unit = 2.1f * s->distances[next] / INT16_MAX + 1e-3f;
    for (uint32_t i = 0; i < s->piece.count; i++) {
        s->units[s->piece.items[i]] = unit;
        s->nearest[s->piece.items[i]] = INFINITY;
    }
    s->landmarks->unit = LARGER(s->landmarks->unit, unit);
    for (int landmark = 0;
         landmark < LANDMARK_COUNT && s->piece.count >= FEWEST_VERTICES_IN_A_PIECE; landmark++) {
        if (!measure_from(s, s->spots[next]))
            return false;
        for (uint32_t i = 0; i < s->piece.count; i++) {
            uint32_t row = s->piece.items[i];
            s->landmarks->rows[row].distances[landmark] =
                (int16_t)SMALLER(s->distances[row] / unit + 0.5f, INT16_MAX);
            s->nearest[row] = SMALLER(s->nearest[row], s->distances[row]);
        }
        next = greatest_in_piece(s, s->nearest);
    }
    return true;
}

static bool survey_all(survey *s) {
    route_landmarks *landmarks = s->landmarks;
    for (uint32_t row = 0; row < landmarks->graph->vertices.count; row++)
        s->distances[row] = INFINITY;
    for (uint32_t i = 0; i < s->surface->polygon_count; i++) {
        uint32_t row = landmarks->graph->vertex_of_edge[nav_polygon_at(s->surface, i)->first_edge];
        if (row && s->units[row] == 0 && !survey_piece(s, i))
            return false;
    }
    for (uint32_t row = 0; row < landmarks->graph->vertices.count; row++) {
        int16_t *distances = landmarks->rows[row].distances;
        for (int i = 0; i < LANDMARK_COUNT; i++)
            distances[i] =
                (int16_t)((float)distances[i] * (s->units[row] / landmarks->unit) + 0.5f);
    }
    return true;
}

static void limit_costs(float *costs, uint32_t count, float least) {
    for (uint32_t i = 0; i < count; i++)
        if (costs[i] > 0)
            costs[i] = SMALLER(costs[i] / least, COST_RATIO_LIMIT);
}

static bool fill_rows(route_landmarks *landmarks) {
    const nav_surface *surface = landmarks->view->surface;
    uint32_t count = landmarks->graph->vertices.count;
    landmarks->rows = aligned_alloc(CACHE_LINE_BYTES, count * sizeof(landmark_row));
    if (!landmarks->rows)
        return false;
    memset(landmarks->rows, 0, count * sizeof(landmark_row));
    int64_t flood_work = FLOOD_WORK + (int64_t)FLOOD_WORK_PER_EDGE * surface->edge_count;
    survey s = {.landmarks = landmarks,
                .surface = surface,
                .flood = {.view = landmarks->view,
                          .graph = landmarks->graph,
                          .scratch = nav_scratch_new(),
                          .to = {.polygon = NAV_NONE},
                          .budget = LANDMARK_COUNT * flood_work,
                          .weighted = true},
                .distances = NEW(float, count),
                .nearest = NEW(float, count),
                .spots = NEW(nav_spot, count),
                .units = NEW(float, count)};
    bool done = survey_all(&s);
    nav_scratch_free(s.flood.scratch);
    free(s.distances);
    free(s.nearest);
    free(s.spots);
    free(s.units);
    array_free(&s.piece);
    return done;
}

route_landmarks landmarks_build(const portal_graph *graph, const nav_profile *profile) {
    const nav_surface *surface = graph->surface;
    route_landmarks landmarks = {.graph = graph, .unit = 1e-3f};
    if (surface->polygon_count < FEWEST_POLYGONS ||
        graph->vertices.count > BYTE_LIMIT / sizeof(landmark_row))
        return landmarks;
    nav_view *view = landmarks.view = nav_view_new(surface, profile, NULL, NULL);
    limit_costs(view->region_costs, surface->regions.count, view->least_cost);
    limit_costs(view->link_costs, surface->links.count, view->least_cost);
    if (!fill_rows(&landmarks))
        landmarks_free(&landmarks);
    return landmarks;
}

void landmarks_free(route_landmarks *landmarks) {
    free(landmarks->rows);
    nav_view_free(landmarks->view);
    *landmarks = (route_landmarks){0};
}

// Blends the corners of the triangle that holds the point, of a fan from the polygon's first
// corner.
landmark_row landmarks_row_at(const route_landmarks *landmarks, const nav_polygon *polygon,
                              nav_xz point) {
    const nav_edge *edges = polygon->edges;
    uint32_t last = 2;
    while (last + 1 < polygon->edge_count &&
           (nav_turn(edges[0].from, edges[last].from, point) > 0 ||
            nav_turn(edges[0].from, edges[last - 1].from, edges[last].from) == 0))
        last++;
    uint32_t corners[] = {0, last - 1, last};
    float weights[3], sum = 0;
    const int16_t *rows[3];
    for (int i = 0; i < 3; i++) {
        int64_t area =
            nav_turn(edges[corners[(i + 1) % 3]].from, edges[corners[(i + 2) % 3]].from, point);
        sum += weights[i] = (float)LARGER(area, 1);
        rows[i] =
            landmarks->rows[landmarks->graph->vertex_of_edge[polygon->first_edge + corners[i]]]
                .distances;
    }
    float second = weights[1] / sum, third = weights[2] / sum;
    landmark_row row;
    for (int i = 0; i < LANDMARK_COUNT; i++)
        row.distances[i] =
            (int16_t)(rows[0][i] + (int16_t)(second * (float)(rows[1][i] - rows[0][i]) +
                                             third * (float)(rows[2][i] - rows[0][i])));
    return row;
}
