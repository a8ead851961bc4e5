#include "nav/route/landmarks.h"

#include "nav/route/corridors.h"

#define FEWEST_POLYGONS 128
#define BYTE_LIMIT ((size_t)16 << 20)
// A flood crosses a polygon once for each way into it, so thousands of edges or links on one would
// take minutes and gigabytes. Each flood gets this for every edge, on top of a full search's
// budget.
#define WORK_PER_EDGE 16

typedef struct survey {
    const nav_view *view;
    nav_scratch *scratch;
    float *distances[LANDMARK_COUNT]; // Per edge.
    index_array reached;              // The polygons of the piece in hand.
    int64_t flood_budget;
    int64_t budget; // Left for all floods; negative once the survey has failed.
} survey;

static uint32_t farthest_from_landmarks(const survey *s, int landmark_count) {
    uint32_t farthest = 0;
    double greatest = -1;
    for (uint32_t i = 0; i < s->reached.count; i++) {
        uint32_t edge = nav_polygon_at(s->view->surface, s->reached.items[i])->first_edge;
        double nearest = INFINITY;
        for (int landmark = 0; landmark < landmark_count; landmark++)
            nearest = lesser(nearest, s->distances[landmark][edge]);
        if (nearest > greatest) {
            greatest = nearest;
            farthest = s->reached.items[i];
        }
    }
    return farthest;
}

static void measure_from(survey *s, int landmark, uint32_t start) {
    for (uint32_t i = 0; i < s->reached.count; i++) {
        const nav_polygon *polygon = nav_polygon_at(s->view->surface, s->reached.items[i]);
        for (uint32_t k = 0; k < polygon->edge_count; k++)
            s->distances[landmark][polygon->first_edge + k] = INFINITY;
    }
    s->reached.count = 0;
    int64_t left = corridors_flood(s->view, s->scratch, nav_centre(s->view->surface, start),
                                   s->flood_budget, s->distances[landmark], &s->reached);
    s->budget = left < 0 ? left : s->budget - (s->flood_budget - left);
}

// Each connected piece of ground gets landmarks of its own.
static void survey_piece(survey *s, uint32_t polygon) {
    s->reached.count = 0;
    measure_from(s, 0, polygon);
    for (int landmark = 0; landmark < LANDMARK_COUNT && s->budget >= 0; landmark++)
        measure_from(s, landmark, farthest_from_landmarks(s, landmark ? landmark : 1));
}

static route_landmarks pack(const survey *s, uint32_t count) {
    double longest = 1;
    for (int landmark = 0; landmark < LANDMARK_COUNT; landmark++)
        for (uint32_t i = 0; i < count; i++)
            if (isfinite(s->distances[landmark][i]))
                longest = greater(longest, s->distances[landmark][i]);
    route_landmarks landmarks = {.rows = NEW(landmark_row, count), .unit = longest / INT16_MAX};
    for (uint32_t i = 0; i < count; i++)
        for (int landmark = 0; landmark < LANDMARK_COUNT; landmark++)
            if (isfinite(s->distances[landmark][i]))
                landmarks.rows[i].distances[landmark] =
                    (int16_t)(s->distances[landmark][i] / landmarks.unit);
    return landmarks;
}

static double mean_edge_length(const nav_surface *surface) {
    double sum = 0;
    for (uint32_t i = 0; i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        for (uint32_t k = 0; k < polygon->edge_count; k++)
            sum += xz_distance(polygon->edges[k].from, polygon->edges[k + 1].from);
    }
    return sum / surface->edge_count;
}

route_landmarks landmarks_build(const nav_view *view) {
    const nav_surface *surface = view->surface;
    uint32_t count = surface->edge_count;
    if (surface->polygon_count < FEWEST_POLYGONS || count > BYTE_LIMIT / sizeof(landmark_row))
        return (route_landmarks){0};
    survey s = {.view = view, .scratch = nav_scratch_new()};
    s.flood_budget = NAV_BUDGET_FULL + (int64_t)WORK_PER_EDGE * count;
    s.budget = (LANDMARK_COUNT + 1) * s.flood_budget;
    for (int landmark = 0; landmark < LANDMARK_COUNT; landmark++) {
        s.distances[landmark] = NEW(float, count);
        for (uint32_t i = 0; i < count; i++)
            s.distances[landmark][i] = INFINITY;
    }
    for (uint32_t i = 0; i < surface->polygon_count && s.budget >= 0; i++)
        if (nav_is_open(view, i) && isinf(s.distances[0][nav_polygon_at(surface, i)->first_edge]))
            survey_piece(&s, i);
    route_landmarks landmarks = s.budget >= 0 ? pack(&s, count) : (route_landmarks){0};
    landmarks.mean_edge_length = mean_edge_length(surface);
    for (int landmark = 0; landmark < LANDMARK_COUNT; landmark++)
        free(s.distances[landmark]);
    array_free(&s.reached);
    nav_scratch_free(s.scratch);
    return landmarks;
}

landmark_range landmarks_range(const route_landmarks *landmarks, const nav_polygon *polygon,
                               nav_xz point) {
    landmark_range range = {0};
    for (int i = 0; i < LANDMARK_COUNT; i++)
        range.far.distances[i] = INT16_MAX;
    for (uint32_t k = 0; k < polygon->edge_count; k++) {
        const int16_t *distances = landmarks->rows[polygon->first_edge + k].distances;
        int32_t way = (int32_t)lesser(xz_distance(point, polygon->edges[k].from) / landmarks->unit,
                                      INT16_MAX);
        for (int i = 0; i < LANDMARK_COUNT; i++) {
            range.near.distances[i] = (int16_t)LARGER(range.near.distances[i], distances[i] - way);
            range.far.distances[i] = (int16_t)SMALLER(range.far.distances[i], distances[i] + way);
        }
    }
    return range;
}
