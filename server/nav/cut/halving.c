#include "nav/cut/halving.h"

#include "base/assert.h"

// Keeps a cell's outer sides clear of the polygon's pixels.
#define OUTER_MARGIN 2
#define SMALLEST_CELL 256
// Dividing ground into faces costs by the square of its corners. A ring that is alone may have
// more.
#define EDGES_PER_CELL 32

nav_box halving_first_box(const nav_polygon *polygon) {
    return box_grown(box_of_polygon(polygon), OUTER_MARGIN);
}

bool halving_weigh(cell_load *load, nav_box box, const cut_ring *ring, int32_t change) {
    nav_edge sides[5];
    box = box_grown(box, CELL_MARGIN);
    nav_polygon square = polygon_of_box(box, sides);
    if (!nav_box_meets(box, &ring->outline) || has_separating_edge(&ring->outline, &square))
        return false;
    if (polygon_covers(&ring->outline, &square))
        return true;
    load->rings += change;
    for (const nav_edge *edge = ring->edges; edge < ring->edges + ring->outline.edge_count; edge++)
        load->edges += change * boxes_meet(box_of_segment(edge[0].from, edge[1].from), box);
    return true;
}

static int32_t longer_side(nav_box box) {
    return LARGER(box.max.x - box.min.x, box.max.z - box.min.z);
}

// Halving does not part outlines that run together, so a small cell puts up with more of them. The
// counts were tuned on the scenes of `make bench-obstacles`.
bool halving_is_due(const cut_cell *cell) {
    int32_t side = longer_side(cell->box);
    int32_t most = side > 8192 ? 4 : side > 4096 ? 6 : side > 1024 ? 12 : 24;
    return side > SMALLEST_CELL &&
           (cell->load.rings > most || (cell->load.rings > 1 && cell->load.edges > EDGES_PER_CELL));
}

bool halving_is_crowded(const cut_cell *cell) {
    return longer_side(cell->box) <= SMALLEST_CELL && cell->load.rings > NAV_CUT_CROWDING_LIMIT;
}

static bool is_halved_in_z(nav_box box) {
    return box.max.x - box.min.x < longer_side(box);
}

static nav_xz swapped_if(bool swaps, nav_xz point) {
    return swaps ? (nav_xz){point.z, point.x} : point;
}

// Narrows a box that has just been halved on one axis to where the polygon is on the other.
static nav_box box_fitted(nav_box box, const nav_polygon *polygon, bool was_halved_in_z) {
    nav_xz min = swapped_if(was_halved_in_z, box.min), max = swapped_if(was_halved_in_z, box.max);
    double lowest = INFINITY, highest = -INFINITY;
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        nav_xz a = swapped_if(was_halved_in_z, polygon->edges[i].from);
        nav_xz b = swapped_if(was_halved_in_z, polygon->edges[i + 1].from);
        int32_t ends[2] = {LARGER(SMALLER(a.x, b.x), min.x - CELL_MARGIN),
                           SMALLER(LARGER(a.x, b.x), max.x + CELL_MARGIN)};
        for (int end = 0; end < 2 && ends[0] <= ends[1] && a.x != b.x; end++) {
            double z = a.z + (double)(b.z - a.z) * (ends[end] - a.x) / (b.x - a.x);
            lowest = SMALLER(lowest, z);
            highest = LARGER(highest, z);
        }
    }
    ASSERT(lowest <= highest);
    min.z = LARGER(min.z, round_to_int(lowest) - OUTER_MARGIN);
    max.z = SMALLER(max.z, round_to_int(highest) + OUTER_MARGIN);
    return (nav_box){swapped_if(was_halved_in_z, min), swapped_if(was_halved_in_z, max)};
}

void halving_shape(const cut_cell *cell, const nav_polygon *polygon, bool is_upper,
                   cut_cell *half) {
    nav_box old = cell->box, box = old;
    nav_xz *moved = is_upper ? &box.min : &box.max;
    uint32_t divide;
    if (is_halved_in_z(old)) {
        moved->z = old.min.z + longer_side(old) / 2;
        divide = is_upper ? SIDE_LOW_Z : SIDE_HIGH_Z;
    } else {
        moved->x = old.min.x + longer_side(old) / 2;
        divide = is_upper ? SIDE_LOW_X : SIDE_HIGH_X;
    }
    half->box = box = box_fitted(box, polygon, is_halved_in_z(old));
    uint32_t kept =
        (box.min.z == old.min.z ? SIDE_LOW_Z : 0) | (box.max.x == old.max.x ? SIDE_HIGH_X : 0) |
        (box.max.z == old.max.z ? SIDE_HIGH_Z : 0) | (box.min.x == old.min.x ? SIDE_LOW_X : 0);
    half->inner_sides = (cell->inner_sides & kept) | divide;
}

const cut_cell *halving_leaf_left_of(const cut_cell *cell, nav_xz from, nav_xz to) {
    while (cell->halves[0]) {
        nav_xz divide = cell->halves[0]->box.max;
        bool is_upper = is_halved_in_z(cell->box) ? from.z + to.z + (to.x > from.x) > 2 * divide.z
                                                  : from.x + to.x + (to.z < from.z) > 2 * divide.x;
        cell = cell->halves[is_upper];
    }
    return cell;
}
