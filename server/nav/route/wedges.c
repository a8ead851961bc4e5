#include "base/id_map.h"
#include "nav/route/build.h"
#include "nav/route/fan.h"

#define WEDGE_LIMIT (INDEX_BYTE_LIMIT / sizeof(visible_wedge))
// Cones followed: a few for each wedge that the index has room for.
#define WORK_LIMIT (8 * WEDGE_LIMIT)
// Nodes are taken in this stride, a prime above their limit, so that the first few are a sample.
#define NODE_STRIDE 40009u

// What a node sees of a polygon: between the rays through two points, or without a bound where a
// point is the node's own.
typedef struct cone {
    uint32_t polygon;
    nav_xz right, left;
    uint32_t earlier; // The cone before it in the same polygon, or NAV_NONE.
} cone;

typedef struct placed_wedge {
    uint32_t polygon;
    visible_wedge wedge;
} placed_wedge;

typedef struct wedge_builder {
    route_index *index;
    const nav_view *view;
    ARRAY(fan_blade) corners; // Per node: the blade at a corner's rightmost wall.
    nav_xz origin;
    ARRAY(cone) cones;
    uint32_t followed;   // Cones before this one have been passed on to their neighbours.
    uint32_t *last_cone; // Per polygon.
    index_array fan;
    id_map point_numbers;
    ARRAY(placed_wedge) wedges;
    size_t work;
} wedge_builder;

static bool is_same_ray(nav_xz origin, nav_xz a, nav_xz b) {
    nav_xz to_a = xz_step(origin, a), to_b = xz_step(origin, b);
    return xz_cross(to_a, to_b) == 0 && xz_dot(to_a, to_b) > 0;
}

// Widens `into` by `other` if the two lie side by side.
static bool join_cones(nav_xz origin, cone *into, const cone *other) {
    if (is_same_ray(origin, into->left, other->right))
        into->left = other->left;
    else if (is_same_ray(origin, into->right, other->left))
        into->right = other->right;
    else
        return false;
    return true;
}

// Every vertex in open ground splits a cone. Joining the halves again keeps the work linear.
static void add_cone(wedge_builder *b, cone added) {
    array_reserve(&b->cones, (size_t)b->cones.count + 1);
    added.earlier = b->last_cone[added.polygon];
    for (uint32_t i = added.earlier; i != NAV_NONE && i >= b->followed;
         i = b->cones.items[i].earlier, b->work++)
        if (join_cones(b->origin, &b->cones.items[i], &added))
            return;
    b->last_cone[added.polygon] = b->cones.count;
    b->cones.items[b->cones.count++] = added;
}

static void follow_cone(wedge_builder *b, cone from) {
    const nav_polygon *polygon = nav_polygon_at(b->view->surface, from.polygon);
    nav_xz right = xz_step(b->origin, from.right), left = xz_step(b->origin, from.left);
    int64_t has_right = right.x || right.z, has_left = left.x || left.z;
    for (const nav_edge *edge = polygon->edges; edge < polygon->edges + polygon->edge_count;
         edge++) {
        nav_xz start = xz_step(b->origin, edge[0].from), end = xz_step(b->origin, edge[1].from);
        if (xz_cross(start, end) <= 0 || xz_cross(right, end) < has_right ||
            xz_cross(start, left) < has_left)
            continue;
        uint32_t far = nav_cross(b->view, edge).polygon;
        if (far != NAV_NONE)
            add_cone(b, (cone){far, xz_cross(right, start) >= 0 ? edge[0].from : from.right,
                               xz_cross(end, left) >= 0 ? edge[1].from : from.left, 0});
    }
    b->work += 1 + polygon->edge_count / 8;
}

// The far end of the edge by which a turn leaves the blade.
static nav_xz blade_tip(const nav_view *view, fan_blade blade, bool leftwards) {
    const nav_polygon *polygon = nav_polygon_at(view->surface, blade.polygon);
    return polygon->edges[fan_exit(polygon, blade.vertex, leftwards) + !leftwards].from;
}

// Turns from the wall beside `blade`, and adds a cone for all that lies over half a turn from it.
// Returns the last blade.
static fan_blade add_port_cones(wedge_builder *b, fan_blade blade, bool leftwards) {
    nav_xz wall = xz_step(b->origin, blade_tip(b->view, blade, !leftwards));
    nav_xz opposite = {b->origin.x - wall.x, b->origin.z - wall.z};
    bool is_past = false;
    do {
        int64_t turn = xz_cross(wall, xz_step(b->origin, blade_tip(b->view, blade, leftwards)));
        turn = leftwards ? turn : -turn;
        if (is_past || turn < 0) {
            nav_xz bound = is_past ? b->origin : opposite;
            add_cone(b, (cone){blade.polygon, leftwards ? bound : b->origin,
                               leftwards ? b->origin : bound, 0});
        }
        is_past |= turn <= 0;
    } while (fan_turn(b->view, &blade, leftwards));
    return blade;
}

static void forget_cones(wedge_builder *b) {
    for (uint32_t i = 0; i < b->cones.count; i++)
        b->last_cone[b->cones.items[i].polygon] = NAV_NONE;
    b->cones.count = b->followed = 0;
}

static void add_node(wedge_builder *b, index_node node, fan_blade corner) {
    array_push(&b->index->nodes, node);
    array_push(&b->index->points, nav_xz_of(node.spot.position));
    array_push(&b->corners, corner);
}

static void find_link_nodes(wedge_builder *b) {
    const nav_surface *surface = b->view->surface;
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        if (!nav_link_is_open(b->view, i))
            continue;
        nav_spot start = surface->landings.items[link->first_landing[0]].spots[0];
        nav_spot end = surface->landings.items[link->first_landing[1]].spots[0];
        if (link_has_width(surface, link)) {
            array_push(&b->index->wide_links, i);
        } else if (nav_is_open(b->view, start.polygon) && nav_is_open(b->view, end.polygon)) {
            add_node(b, (index_node){start, i}, (fan_blade){0});
            add_node(b, (index_node){end, i}, (fan_blade){0});
        }
    }
    b->index->link_node_count = b->index->nodes.count;
}

static void find_corner_nodes(wedge_builder *b, uint32_t number) {
    const nav_polygon *polygon = nav_polygon_at(b->view->surface, number);
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        if (nav_cross(b->view, &polygon->edges[i]).polygon != NAV_NONE)
            continue;
        fan_blade blade = {number, i};
        b->origin = polygon->edges[i].from;
        add_port_cones(b, blade, true);
        if (b->cones.count)
            add_node(b, (index_node){nav_spot_at(b->view->surface, number, b->origin), NAV_NONE},
                     blade);
        forget_cones(b);
    }
}

// A ray that cuts nothing off the polygon needs no point of its own.
static uint16_t number_ray(wedge_builder *b, uint32_t node, const nav_polygon *polygon,
                           nav_xz through, int64_t outside) {
    bool cuts = false;
    for (uint32_t i = 0; i < polygon->edge_count; i++)
        cuts |= outside * nav_turn(b->origin, through, polygon->edges[i].from) > 0;
    if (!cuts)
        return (uint16_t)node;
    uint64_t key = (uint64_t)(uint32_t)through.x << 32 | (uint32_t)through.z;
    nav_xz *points = b->index->points.items, *known = id_map_get(&b->point_numbers, key);
    if (!known) {
        if (b->index->points.count == INDEX_POINT_LIMIT)
            return 0;
        known = &points[b->index->points.count++];
        *known = through;
        id_map_put(&b->point_numbers, key, known);
    }
    return (uint16_t)(known - points);
}

// Joins the cone with an earlier one beside it, if there is one.
static bool fold_into_earlier(wedge_builder *b, const cone *later) {
    for (uint32_t i = later->earlier; i != NAV_NONE; i = b->cones.items[i].earlier, b->work++)
        if (join_cones(b->origin, &b->cones.items[i], later))
            return true;
    return false;
}

// Follows the cones that the port starts with, and keeps all that they come to. One port alone
// may pass the limit on work.
static void look_from(wedge_builder *b, uint32_t port) {
    while (b->followed < b->cones.count && b->work <= WORK_LIMIT)
        follow_cone(b, b->cones.items[b->followed++]);
    for (uint32_t i = b->cones.count; i-- && b->work <= WORK_LIMIT;) {
        const cone *seen = &b->cones.items[i];
        if (fold_into_earlier(b, seen))
            continue;
        const nav_polygon *polygon = nav_polygon_at(b->view->surface, seen->polygon);
        visible_wedge wedge = {(uint16_t)port, number_ray(b, port / 2, polygon, seen->right, -1),
                               number_ray(b, port / 2, polygon, seen->left, 1)};
        array_push(&b->wedges, (placed_wedge){seen->polygon, wedge});
    }
    forget_cones(b);
}

static void look_from_node(wedge_builder *b, uint32_t node) {
    b->origin = b->index->points.items[node];
    if (node < b->index->link_node_count) {
        fan_around(b->view, b->index->nodes.items[node].spot.polygon, b->origin, &b->fan);
        for (uint32_t i = 0; i < b->fan.count; i++)
            add_cone(b, (cone){b->fan.items[i], b->origin, b->origin, 0});
        look_from(b, 2 * node);
        return;
    }
    fan_blade leftmost = add_port_cones(b, b->corners.items[node], true);
    look_from(b, 2 * node);
    add_port_cones(b, leftmost, false);
    look_from(b, 2 * node + 1);
}

static bool look_from_all(wedge_builder *b) {
    route_index *index = b->index;
    uint32_t count = index->nodes.count;
    array_reserve(&index->points, INDEX_POINT_LIMIT); // The table of their numbers points into it.
    for (uint32_t i = 0; i < count; i++) {
        nav_xz *point = &index->points.items[i];
        id_map_put(&b->point_numbers, (uint64_t)(uint32_t)point->x << 32 | (uint32_t)point->z,
                   point);
    }
    for (uint32_t done = 0; done < count; done++) {
        look_from_node(b, done * NODE_STRIDE % count);
        bool hopeless = done > 256 && (size_t)b->wedges.count * count / done > WEDGE_LIMIT * 3 / 2;
        if (hopeless || b->wedges.count > WEDGE_LIMIT || b->work > WORK_LIMIT ||
            index->points.count == INDEX_POINT_LIMIT)
            return false;
    }
    index->points.capacity = index->points.count;
    index->points.items = memory_resize(index->points.items, index->points.count, sizeof(nav_xz));
    return true;
}

typedef struct ranked_wedge {
    int64_t squared_distance;
    uint32_t place;
    visible_wedge wedge;
} ranked_wedge;

static int compare_ranked(const void *first, const void *second) {
    const ranked_wedge *a = first, *b = second;
    return 2 * ORDER(a->squared_distance, b->squared_distance) + ORDER(a->place, b->place);
}

void wedges_sort(route_index *index) {
    const nav_surface *surface = index->view->surface;
    ARRAY(ranked_wedge) ranked = {0};
    for (uint32_t polygon = 0; polygon < surface->polygon_count; polygon++) {
        nav_xz middle = xz_middle_of(nav_polygon_at(surface, polygon));
        const uint32_t *first = &index->first_wedge[polygon];
        ranked.count = 0;
        for (uint32_t i = first[0]; i < first[1]; i++) {
            nav_xz out = xz_step(middle, index->points.items[index->wedges[i].port / 2]);
            array_push(&ranked, (ranked_wedge){xz_dot(out, out), i, index->wedges[i]});
        }
        array_sort(&ranked, compare_ranked);
        for (uint32_t i = 0; i < ranked.count; i++)
            index->wedges[first[0] + i] = ranked.items[i].wedge;
    }
    array_free(&ranked);
}

static void file_by_polygon(wedge_builder *b) {
    route_index *index = b->index;
    uint32_t polygon_count = b->view->surface->polygon_count;
    uint32_t *first = index->first_wedge = NEW(uint32_t, polygon_count + 1);
    for (uint32_t i = 0; i < b->wedges.count; i++)
        first[b->wedges.items[i].polygon]++;
    for (uint32_t i = 0; i < polygon_count; i++)
        first[i + 1] += first[i];
    index->wedges = NEW(visible_wedge, b->wedges.count);
    for (uint32_t i = 0; i < b->wedges.count; i++)
        index->wedges[--first[b->wedges.items[i].polygon]] = b->wedges.items[i].wedge;
    index->bytes = sizeof *index + b->wedges.count * sizeof(visible_wedge) +
                   polygon_count * sizeof *first + index->nodes.capacity * sizeof(index_node) +
                   index->points.count * sizeof(nav_xz);
}

bool wedges_build(route_index *index, const nav_view *view) {
    uint32_t polygon_count = view->surface->polygon_count;
    wedge_builder b = {.index = index, .view = view, .last_cone = NEW(uint32_t, polygon_count)};
    memset(b.last_cone, 0xff, polygon_count * sizeof *b.last_cone);
    find_link_nodes(&b);
    for (uint32_t i = 0; i < polygon_count && index->nodes.count <= INDEX_NODE_LIMIT; i++)
        if (nav_is_open(view, i))
            find_corner_nodes(&b, i);
    bool fits = index->nodes.count <= INDEX_NODE_LIMIT && look_from_all(&b);
    if (fits)
        file_by_polygon(&b);
    array_free(&b.corners);
    array_free(&b.cones);
    array_free(&b.fan);
    array_free(&b.wedges);
    id_map_free(&b.point_numbers);
    free(b.last_cone);
    return fits && index->bytes <= INDEX_BYTE_LIMIT;
}
