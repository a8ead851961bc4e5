#include "nav/route/estimate.h"

#include "nav/cut.h"

double estimate_doubt(const route_query *query, nav_spot end) {
    const nav_view *view = query->view;
    end.polygon = nav_whole_of(view->surface, end.polygon);
    // Landmarks are not exact, so a search with a length limit does without.
    if (!view->landmark_fit || isfinite(query->max_length) ||
        end.polygon >= view->surface->base_polygon_count)
        return INFINITY;
    const route_landmarks *landmarks = &view->tables->landmarks;
    const nav_polygon *polygon = nav_polygon_at(view->surface, end.polygon);
    double extra = landmarks->view->region_costs[polygon->region] - 1, nearest = INFINITY;
    if (extra <= 0)
        return 0;
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        nearest = lesser(nearest, xz_distance(polygon->edges[i].from, nav_xz_of(end.position)));
    return lesser(extra * nearest / landmarks->unit, INT16_MAX);
}

void estimate_begin(route_estimate *estimate, const route_query *query) {
    const nav_view *view = query->view;
    const landmark_fit *fit = view->landmark_fit;
    estimate->surface = view->surface;
    estimate->landmarks = NULL;
    estimate->least_cost = (float)query->least_cost;
    estimate->target = nav_xz_of(query->to.position);
    double doubt = estimate_doubt(query, query->to);
    if (isinf(doubt))
        return;
    estimate->landmarks = &view->tables->landmarks;
    estimate->unit = fit->units[query->weighted];
    const nav_polygon *polygon =
        nav_polygon_at(view->surface, nav_whole_of(view->surface, query->to.polygon));
    landmark_row row = landmarks_row_at(estimate->landmarks, polygon, estimate->target);
    for (int i = 0; i < LANDMARK_COUNT; i++) {
        int32_t distance = row.distances[i], slack = fit->slack.distances[i] + (int32_t)doubt;
        estimate->range.near.distances[i] = (int16_t)LARGER(distance - slack, 0);
        estimate->range.far.distances[i] = (int16_t)SMALLER(distance + slack, INT16_MAX);
    }
}

float estimate_at_point(const route_estimate *estimate, uint32_t polygon, nav_xz point) {
    polygon = nav_whole_of(estimate->surface, polygon);
    if (polygon >= estimate->surface->base_polygon_count)
        return 0;
    landmark_row row =
        landmarks_row_at(estimate->landmarks, nav_polygon_at(estimate->surface, polygon), point);
    return estimate->unit * (float)landmarks_bound(&row, &estimate->range);
}
