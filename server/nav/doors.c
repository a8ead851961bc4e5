#include "nav/doors.h"

#include "nav/grid.h"
#include "nav/locate.h"
#include "nav/polygon.h"

typedef struct door_search {
    const nav_view *view;
    const bool *is_shut;
    vec3 from, to;
    double first;
} door_search;

static void consider(void *context, uint32_t polygon) {
    door_search *search = context;
    const nav_polygon *shape = nav_polygon_at(search->view->surface, polygon);
    nav_point from = nav_point_of(nav_xz_of(search->from)),
              to = nav_point_of(nav_xz_of(search->to));
    double within[2];
    if (!search->is_shut[shape->region] || !nav_polygon_clip(shape, from, to, 0, within) ||
        within[0] >= search->first)
        return;
    double middle = (within[0] + within[1]) / 2;
    nav_xz over = nav_point_round(nav_point_between(from, to, middle));
    vec3 point = {over.x, search->from.y + round_to_int((search->to.y - search->from.y) * middle),
                  over.z};
    uint32_t clearance = (uint32_t)abs(point.y - nav_height(shape, over));
    // A line that only grazes the door is over the open ground beside it too.
    nav_spot open;
    if (!nav_sample(search->view, point, 0, clearance + 1, &open))
        search->first = within[0];
}

double nav_first_shut_door(const nav_view *view, const bool *is_shut, vec3 from, vec3 to) {
    door_search search = {view, is_shut, from, to, INFINITY};
    nav_visit(view->surface, nav_box_around(nav_xz_of(from), nav_xz_of(to), 0), consider, &search);
    return search.first;
}
