#include "nav/grid.h"

#include "nav/cut/storage.h"
#include "nav/polygon.h"
#include "nav/storage.h"

#define CELLS_PER_POLYGON 8
#define CELL_BITS_LIMIT 24

static uint32_t bits_for(uint64_t count) {
    uint32_t bits = 0;
    while (((uint64_t)1 << bits) < count)
        bits++;
    return bits;
}

// Cells are wide enough that neither large polygons nor long thin ones make many entries.
static void choose_cells(nav_grid *grid, const nav_polygon *polygons) {
    double area = 0, extent = 0;
    nav_xz min = {INT32_MAX, INT32_MAX}, max = {INT32_MIN, INT32_MIN};
    for (uint32_t i = 0; i < grid->polygon_count; i++) {
        const nav_polygon *polygon = &polygons[i];
        for (uint32_t k = 2; k < polygon->edge_count; k++)
            area += (double)nav_turn(polygon->edges[0].from, polygon->edges[k - 1].from,
                                     polygon->edges[k].from) /
                    2;
        extent += (double)(polygon->max.x - polygon->min.x) + (polygon->max.z - polygon->min.z);
        min = (nav_xz){SMALLER(min.x, polygon->min.x), SMALLER(min.z, polygon->min.z)};
        max = (nav_xz){LARGER(max.x, polygon->max.x), LARGER(max.z, polygon->max.z)};
    }
    double cells = (double)grid->polygon_count * CELLS_PER_POLYGON;
    grid->shift = bits_for((uint64_t)fmax(sqrt(area / cells), extent / cells / 2));
    grid->column_bits = bits_for((uint64_t)((max.x - min.x) >> grid->shift) + 2);
    grid->row_bits = bits_for((uint64_t)((max.z - min.z) >> grid->shift) + 2);
    uint32_t bits = SMALLER(bits_for((uint64_t)cells) + 1, CELL_BITS_LIMIT);
    while (grid->column_bits + grid->row_bits > bits)
        --*(grid->column_bits > grid->row_bits ? &grid->column_bits : &grid->row_bits);
}

// The X range of the polygon between two Zs.
static void span_of_row(const nav_polygon *polygon, double low, double high, double span[2]) {
    span[0] = polygon->max.x;
    span[1] = polygon->min.x;
    for (uint32_t i = 0; i < polygon->edge_count; i++) {
        nav_xz a = polygon->edges[i].from, b = polygon->edges[i + 1].from;
        if (LARGER(a.z, b.z) < low || SMALLER(a.z, b.z) > high)
            continue;
        for (int end = 0; end < 2; end++) {
            nav_xz corner = end ? b : a;
            double z = fmin(fmax(corner.z, low), high);
            double x = a.z == b.z ? corner.x : a.x + (z - a.z) * (b.x - a.x) / (b.z - a.z);
            span[0] = fmin(span[0], x);
            span[1] = fmax(span[1], x);
        }
    }
}

// Counts the polygon in each of its cells or, once there are entries, fills them from the back.
static void enter(nav_grid *grid, const nav_polygon *polygon, uint32_t number) {
    double side = 1 << grid->shift, span[2];
    for (int32_t row = polygon->min.z >> grid->shift; row <= polygon->max.z >> grid->shift; row++) {
        span_of_row(polygon, row * side, (row + 1) * side, span);
        int32_t last = (int32_t)ceil(span[1]) >> grid->shift;
        for (int32_t column = (int32_t)floor(span[0]) >> grid->shift; column <= last; column++) {
            uint32_t *first = &grid->first_entry[nav_grid_cell(grid, column, row)];
            if (grid->entries)
                grid->entries[--*first] = number;
            else
                ++*first;
        }
    }
}

static uint32_t cell_count(const nav_grid *grid) {
    return 1u << (grid->column_bits + grid->row_bits);
}

void nav_grid_build(nav_grid *grid, const nav_polygon *polygons, uint32_t first, uint32_t count) {
    *grid = (nav_grid){.first_polygon = first, .polygon_count = count};
    if (count)
        choose_cells(grid, polygons);
    uint32_t cells = cell_count(grid);
    grid->first_entry = NEW(uint32_t, cells + 1);
    for (uint32_t i = 0; i < count; i++)
        enter(grid, &polygons[i], first + i);
    for (uint32_t cell = 1; cell <= cells; cell++)
        grid->first_entry[cell] += grid->first_entry[cell - 1];
    grid->entries = NEW(uint32_t, grid->first_entry[cells]);
    for (uint32_t i = count; i-- > 0;)
        enter(grid, &polygons[i], first + i);
}

void nav_grid_free(nav_grid *grid) {
    free(grid->first_entry);
    free(grid->entries);
}

size_t nav_grid_bytes(const nav_grid *grid) {
    return sizeof(uint32_t) * ((size_t)cell_count(grid) + grid->first_entry[cell_count(grid)]);
}

static int32_t clamp_coordinate(double value) {
    return value < -COORDINATE_LIMIT_MM  ? -COORDINATE_LIMIT_MM
           : value > COORDINATE_LIMIT_MM ? COORDINATE_LIMIT_MM
                                         : (int32_t)value;
}

nav_box nav_box_around(nav_xz a, nav_xz b, double radius) {
    return (nav_box){
        {clamp_coordinate(SMALLER(a.x, b.x) - radius),
         clamp_coordinate(SMALLER(a.z, b.z) - radius)},
        {clamp_coordinate(LARGER(a.x, b.x) + radius), clamp_coordinate(LARGER(a.z, b.z) + radius)}};
}

static void visit_grid(const nav_surface *surface, const nav_grid *grid, nav_box box,
                       nav_visitor *visit, void *context) {
    int32_t left = box.min.x >> grid->shift, right = box.max.x >> grid->shift;
    int32_t bottom = box.min.z >> grid->shift, top = box.max.z >> grid->shift;
    if ((int64_t)(right - left + 1) * (top - bottom + 1) > grid->polygon_count / 4) {
        for (uint32_t i = 0; i < grid->polygon_count; i++)
            if (nav_box_meets(box, nav_polygon_at(surface, grid->first_polygon + i)))
                visit(context, grid->first_polygon + i);
        return;
    }
    for (int32_t row = bottom; row <= top; row++)
        for (int32_t column = left; column <= right; column++) {
            const uint32_t *first = &grid->first_entry[nav_grid_cell(grid, column, row)];
            for (uint32_t i = first[0]; i < first[1]; i++)
                if (nav_box_meets(box, nav_polygon_at(surface, grid->entries[i])))
                    visit(context, grid->entries[i]);
        }
}

void nav_visit(const nav_surface *surface, nav_box box, nav_visitor *visit, void *context) {
    if (surface->cut) {
        cut_visit(surface, box, visit, context);
        return;
    }
    if (surface->base)
        visit_grid(surface, &surface->base->storage->grid, box, visit, context);
    visit_grid(surface, &surface->storage->grid, box, visit, context);
}

static void append(void *context, uint32_t polygon) {
    index_array *list = context;
    array_push(list, polygon);
}

void nav_collect(const nav_surface *surface, nav_box box, index_array *out) {
    out->count = 0;
    nav_visit(surface, box, append, out);
    indices_sort_unique(out);
}
