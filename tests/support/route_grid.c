#include "support/route_grid.h"

#include "nav/polygon.h"

point3 grid_random_point(random_state *random, int side) {
    return (point3){random_below(random, 2 * (uint32_t)side + 1) / 2.0, 0,
                    random_below(random, 2 * (uint32_t)side + 1) / 2.0};
}

yard grid_of(grid_recipe recipe, random_state *random) {
    yard y = {0};
    for (int z = 0; z < recipe.side; z++)
        for (int x = 0; x < recipe.side; x++)
            if ((int)random_below(random, 100) >= recipe.holes_in_100)
                yard_add(&y,
                         (yard_slab){x, z, x + 1, z + 1,
                                     .area = (int)random_below(random, (uint32_t)recipe.areas)});
    for (int i = 0; i < recipe.links; i++) {
        point3 start = grid_random_point(random, recipe.side);
        nav_link_plan *link = yard_add_link(&y, start, grid_random_point(random, recipe.side));
        link->shape.bidirectional = random_below(random, 2);
        link->width = recipe.link_width;
    }
    return y;
}

nav_spot grid_random_spot(const yard *y, random_state *random) {
    const nav_view *view = y->views[0];
    uint32_t number;
    do
        number = random_below(random, view->surface->polygon_count);
    while (!nav_is_open(view, number));
    const nav_polygon *polygon = nav_polygon_at(view->surface, number);
    nav_xz a = polygon->edges[random_below(random, polygon->edge_count)].from;
    nav_xz b = polygon->edges[random_below(random, polygon->edge_count)].from;
    // Rounding may take it off a piece that an obstacle left.
    nav_xz middle = {(a.x + b.x) / 2, (a.z + b.z) / 2};
    return nav_spot_at(view->surface, number, nav_polygon_holds(polygon, middle) ? middle : a);
}
