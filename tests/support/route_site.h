// A navmesh file made ready for routing, with stock Detour beside it. For the route tests and the
// route benchmark. Millimetres. One thread at a time.
#pragma once

#include "base/random.h"
#include "nav/route.h"
#include "support/detour_reference.h"

typedef struct route_site {
    mesh source;
    transform placement;
    const nav_surface *surface;
    uint32_t small_door_count;
    nav_profile profile;
    nav_tables *tables;
    nav_view *view;      // With the tables, once there are any.
    nav_view *bare_view; // With none.
    nav_scratch *scratch;
    nav_path path;
} route_site;

typedef struct route_range {
    uint32_t min, max;
} route_range;

#define ROUTE_CLICK ((route_range){5000, 40000})
#define ROUTE_CLAIM ((route_range){200, 5000})

// Places the file's mesh as the file says, but upright, and then moves it by `offset` metres.
// These two abort with the reason if they fail.
route_site route_site_open(const char *path, point3 offset);
detour_reference *route_site_detour(const route_site *site, const char *path);
void route_site_build_tables(route_site *site);
// Leaves the tables as they are on a surface too large for an index.
void route_site_drop_index(route_site *site);
// Makes the site again, with tables, and with every `stride`th polygon of the file in
// ROUTE_SITE_AREA, which is then a closed door, or ground of that cost if `cost` is above 0.
#define ROUTE_SITE_AREA 63
void route_site_obstruct(route_site *site, uint32_t stride, float cost);
// Makes the site again, with tables. Of its 20 m squares, a quarter cost 2 and a quarter cost 4.
// Unless `stride` is 0, every `stride`th polygon is a closed door.
void route_site_mix_costs(route_site *site, uint32_t stride);
// Makes the site again, with tables and this many doors, each one polygon of the file, drawn
// evenly.
#define ROUTE_SITE_DOOR_LIMIT 60
void route_site_add_doors(route_site *site, uint32_t count, random_state *random);
// Cuts boxes of 4 by 1 m, turned anyhow, out of the site's views.
void route_site_cut(route_site *site, const nav_spot *centres, uint32_t count);
// Gives Detour the costs and doors of the site's view.
void route_site_tell_detour(const route_site *site, detour_reference *detour);
void route_site_close(route_site *site);

// The centre of an open polygon.
nav_spot route_site_centre(const route_site *site, random_state *random);
// Two centres, the second reachable from the first.
void route_site_long_pair(const route_site *site, random_state *random, nav_spot ends[2]);
// Sets the second end to a point reachable from the first, at a distance within the range. False
// if there is none.
bool route_site_near(const route_site *site, random_state *random, route_range range,
                     nav_spot ends[2]);

typedef struct published_route {
    vec3 ends[2];
    double length;
} published_route;

typedef ARRAY(published_route) published_routes;

// Rows of source X and Z, target X and Z and shortest length, in metres, after a heading.
published_routes published_routes_read(const char *path);
