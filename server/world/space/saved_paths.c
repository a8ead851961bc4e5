// Paths are saved by where their corners are, and found again on whatever polygons are there.
#include "nav/grid.h"
#include "nav/polygon.h"
#include "world/space/saved.h"

// A corner keeps its height as the ground is cut again, and floors are further apart than this.
#define SAME_FLOOR_MM 500
// A link that the ground does not have. Like a closed one, it is crossed but not repaired.
#define UNKNOWN_LINK (NAV_NONE - 1)

static nav_xz way_inward(const nav_polygon *polygon, vec3 from) {
    int64_t x = 0, z = 0, count = LARGER(1, polygon->edge_count);
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        x += polygon->edges[i].from.x - from.x;
        z += polygon->edges[i].from.z - from.z;
    }
    return (nav_xz){(int32_t)(x / count), (int32_t)(z / count)};
}

const void *path_get_corner(saving *to, const nav_path *path, bool is_outdated, uint32_t *cursor,
                            saved_corner *record) {
    if (*cursor == path->count)
        return NULL;
    const nav_corner *corner = &path->items[(*cursor)++];
    *record = (saved_corner){corner->spot.position, .crosses = corner->link != NAV_NONE};
    if (is_outdated)
        return record;
    const nav_view *view = view_of(to->room, to->agent);
    record->is_on_ground = nav_is_open(view, corner->spot.polygon);
    if (record->is_on_ground)
        record->inward =
            way_inward(nav_polygon_at(view->surface, corner->spot.polygon), record->position);
    if (corner->link < view->surface->links.count)
        memcpy(record->link_ends, view->surface->links.items[corner->link].ends,
               sizeof record->link_ends);
    return record;
}

typedef struct corner_search {
    const nav_view *view;
    const saved_corner *wanted;
    uint32_t polygon;
    double misfit;
} corner_search;

static void consider_polygon(void *context, uint32_t polygon) {
    corner_search *search = context;
    vec3 at = search->wanted->position;
    nav_xz flat = nav_xz_of(at);
    const nav_polygon *shape = nav_polygon_at(search->view->surface, polygon);
    if (search->misfit == 0 || !nav_box_meets((nav_box){flat, flat}, shape))
        return;
    double misfit = nav_point_distance(nav_point_of(way_inward(shape, at)),
                                       nav_point_of(search->wanted->inward));
    if (misfit >= search->misfit || !nav_is_open(search->view, polygon) ||
        !nav_polygon_holds(shape, flat))
        return;
    int32_t rise = abs(nav_height(shape, flat) - at.y);
    if (rise <= SAME_FLOOR_MM && misfit + rise < search->misfit) {
        search->misfit = misfit + rise;
        search->polygon = polygon;
    }
}

static uint32_t find_link(const nav_view *view, const vec3 ends[2]) {
    uint32_t found = UNKNOWN_LINK;
    for (uint32_t i = 0; i < view->surface->links.count && !nav_link_is_open(view, found); i++)
        if (memcmp(view->surface->links.items[i].ends, ends, 2 * sizeof *ends) == 0)
            found = i;
    return found;
}

void path_put_corner(loading *from, nav_path *path, const saved_corner *record) {
    if (!load_requires(from, vec3_in_range(record->position), "a corner is out of range"))
        return;
    corner_search search = {view_of(from->room, from->agent), record, NAV_NONE, INFINITY};
    nav_xz flat = nav_xz_of(record->position);
    if (record->is_on_ground)
        nav_visit(search.view->surface, (nav_box){flat, flat}, consider_polygon, &search);
    array_push(path, {{record->position, search.polygon},
                      record->crosses ? find_link(search.view, record->link_ends) : NAV_NONE});
}

// clang-format off
#define SAVED_STRUCT saved_corner
SAVED_TYPE(saved_corner_type, "SavedCorner", NULL,
    SAVE(1, position, AS_POINT),
    SAVE_IF(2, is_on_ground, inward, AS_XZ),
    SAVE_IF(3, crosses, link_ends[0], AS_POINT),
    SAVE(4, link_ends[1], AS_POINT));
// clang-format on
