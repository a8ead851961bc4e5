#include "support/route_yard.h"

#include <stdio.h>
#include <string.h>

#include "nav/locate.h"
#include "support/route_reference.h"
#include "support/testing.h"

void yard_add(yard *y, yard_slab slab) {
    array_push(&y->slabs, slab);
}

void yard_add_tiles(yard *y, yard_slab slab, double tile_size) {
    for (int row = 0; slab.z0 + row * tile_size < slab.z1; row++)
        for (int column = 0; slab.x0 + column * tile_size < slab.x1; column++) {
            double x = slab.x0 + column * tile_size, z = slab.z0 + row * tile_size;
            yard_add(y, (yard_slab){x, z, x + tile_size, z + tile_size, slab.y0, slab.y0, slab.area,
                                    slab.part});
        }
}

nav_link_plan *yard_add_link(yard *y, point3 start, point3 end) {
    mesh_link shape = {start,
                       end,
                       .reach_sideways = 0.3,
                       .reach_vertically = 1,
                       .areas = 1,
                       .bidirectional = true};
    array_push(&y->links,
               (nav_link_plan){.shape = shape, .parts = {NAV_NONE, NAV_NONE}, .cost = -1});
    return array_last(&y->links);
}

static void read_part(yard *y, uint32_t part, const char *obj) {
    problem why;
    if (!mesh_read_bytes("yard.obj", (const uint8_t *)obj, strlen(obj), NULL, &y->meshes[part],
                         &why))
        fail_msg("%s", why.text);
    y->parts[part] = (nav_part_plan){
        .name = "yard", .mesh = &y->meshes[part], .placement = transform_identity()};
    y->layout.part_count = part + 1;
}

void yard_read(yard *y, const char *obj) {
    read_part(y, 0, obj);
}

static void read_slabs(yard *y, uint32_t part) {
    char *obj = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&obj, &size);
    const yard_slab *end = y->slabs.items + y->slabs.count;
    for (const yard_slab *s = y->slabs.items; s < end; s++)
        if (s->part == part)
            (void)fprintf(text, "v %f %f %f\nv %f %f %f\nv %f %f %f\nv %f %f %f\nf -4 -3 -2 -1\n",
                          s->x0, s->y0, s->z0, s->x0, s->y0, s->z1, s->x1, s->y1, s->z1, s->x1,
                          s->y1, s->z0);
    require(fclose(text) == 0);
    if (size) {
        read_part(y, part, obj);
        mesh_polygon *polygon = y->meshes[part].polygons.items;
        for (const yard_slab *s = y->slabs.items; s < end; s++)
            if (s->part == part)
                (polygon++)->areas = (uint64_t)1 << s->area;
    }
    free(obj);
}

void yard_build(yard *y, const nav_profile *profile) {
    for (uint32_t part = 0; part < YARD_PART_LIMIT && y->slabs.count; part++)
        read_slabs(y, part);
    y->layout = (nav_layout){y->parts,       y->links.items, y->doors.items, y->layout.part_count,
                             y->links.count, y->doors.count, y->weld};
    problem why;
    y->surface = nav_surface_build(&y->layout, &why);
    if (!y->surface)
        fail_msg("%s", why.text);
    y->profile = profile ? *profile : nav_profile_open();
    y->tables = nav_tables_build(y->surface, &y->profile);
    y->scratch = nav_scratch_new();
    yard_look(y, y->surface, NULL);
}

void yard_look(yard *y, const nav_surface *surface, const nav_door_set *closed) {
    for (int bare = 0; bare < 2; bare++) {
        nav_view_free(y->views[bare]);
        y->views[bare] = nav_view_new(surface, &y->profile, closed, bare ? NULL : y->tables);
    }
}

void yard_free(yard *y) {
    array_free(&y->path);
    nav_scratch_free(y->scratch);
    nav_view_free(y->views[0]);
    nav_view_free(y->views[1]);
    nav_tables_free(y->tables);
    nav_surface_release(y->surface);
    for (uint32_t part = 0; part < y->layout.part_count; part++)
        mesh_free(&y->meshes[part]);
    array_free(&y->slabs);
    array_free(&y->links);
    array_free(&y->doors);
}

nav_spot yard_spot(const yard *y, point3 point) {
    nav_spot spot;
    require(nav_sample(y->views[0], point3_to_mm(point), 0, 100, &spot));
    return spot;
}

nav_outcome yard_ask(yard *y, nav_request request) {
    nav_outcome outcomes[2];
    double lengths[2];
    request.budget = request.budget ? request.budget : NAV_BUDGET_FULL;
    for (int bare = 1; bare >= 0; bare--) {
        outcomes[bare] = nav_route(y->views[bare], y->scratch, &request, &y->path);
        lengths[bare] = nav_path_length_xz(&y->path);
        if (outcomes[bare] == NAV_COMPLETE)
            assert_walkable(y->views[bare], &y->path, request.from, request.to);
        else if (outcomes[bare] != NAV_PARTIAL)
            assert_int_equal(y->path.count, 0);
    }
    assert_int_equal(outcomes[0], outcomes[1]);
    assert_near(lengths[0], lengths[1], 2);
    return outcomes[0];
}

double yard_length(yard *y, point3 from, point3 to) {
    assert_int_equal(yard_ask(y, (nav_request){.from = yard_spot(y, from), .to = yard_spot(y, to)}),
                     NAV_COMPLETE);
    return nav_path_length_xz(&y->path);
}
