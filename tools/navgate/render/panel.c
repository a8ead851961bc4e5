// One floor from above: its ground, doors, links and share of the route.
#include "nav/trace.h"
#include "navgate/render/labels.h"

#define ELSEWHERE_OPACITY 0.25
#define ROOM_FOR_A_LABEL 60.0

static void draw_point(const picture *page, char verb, nav_xz point) {
    pixel at = project(page, point.x, point.z);
    fprintf(page->out, "%c%.2f %.2f", verb, at.x, at.y);
}

static void draw_ring(const picture *page, uint32_t polygon) {
    const nav_polygon *shape = nav_polygon_at(page->view->surface, polygon);
    for (uint32_t e = 0; e < shape->edge_count; e++)
        draw_point(page, e ? 'L' : 'M', shape->edges[e].from);
    fputc('z', page->out);
}

static void draw_frame(const picture *page, uint32_t floor) {
    FILE *out = page->out;
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (uint32_t p = 0; p < page->surface->polygon_count; p++) {
        const nav_polygon *polygon = nav_polygon_at(page->surface, p);
        low = page->floors[p] == floor && polygon->min.y < low ? polygon->min.y : low;
        high = page->floors[p] == floor && polygon->max.y > high ? polygon->max.y : high;
    }
    fprintf(out, "<text y='-8' font-size='14' font-weight='bold'>Floor %u", floor + 1);
    fputs("<tspan dx='10' font-size='12' font-weight='normal' fill='" FAINT_INK "'>", out);
    if (low <= high)
        fprintf(out, "Y %g", in_tenths(low));
    if (low <= high && in_tenths(low) != in_tenths(high))
        fprintf(out, " to %g", in_tenths(high));
    fprintf(out, "%sX across, Z %s</tspan>", low <= high ? " m; " : "",
            page->z_runs_up ? "up" : "down");
    fprintf(out,
            "</text>\n<rect width='%.1f' height='%.1f' fill='#fbfbfc' stroke='#cbd2d9'/>\n"
            "<g font-size='11' fill='" FAINT_INK "'>\n",
            page->panel_size.x, page->panel_size.y);
    double step = round_length(page, 130);
    for (int i = (int)ceil(page->min.x / step); i * step <= page->max.x; i++) {
        double x = project(page, i * step, 0).x;
        fprintf(out,
                "<path d='M%.1f 0V%.1f' stroke='#e4e7eb'/>"
                "<text x='%.1f' y='%.1f' text-anchor='middle'>%g</text>\n",
                x, page->panel_size.y, x, page->panel_size.y + 14, i * step / 1000);
    }
    for (int i = (int)ceil(page->min.z / step); i * step <= page->max.z; i++) {
        double y = project(page, 0, i * step).y;
        fprintf(out,
                "<path d='M0 %.1fH%.1f' stroke='#e4e7eb'/>"
                "<text x='-5' y='%.1f' text-anchor='end'>%g</text>\n",
                y, page->panel_size.x, y + 4, i * step / 1000);
    }
    fputs("</g>\n", out);
}

static void draw_lower_floors(const picture *page, uint32_t floor) {
    fputs("<path fill='" BELOW_COLOUR "' d='", page->out);
    for (uint32_t p = 0; p < page->surface->polygon_count; p++)
        if (page->floors[p] < floor)
            draw_ring(page, p);
    fputs("'/>\n", page->out);
}

static const char *fill_of(const picture *page, uint32_t region) {
    const nav_region *own = &page->surface->regions.items[region];
    if (page->view->islands[region] == NAV_NONE || own->areas == 0)
        return BARRED_COLOUR;
    return page->fills_islands ? island_colour(page->islands[region], true)
                               : area_colour(page, (uint32_t)__builtin_ctzll(own->areas));
}

static void draw_region(const picture *page, uint32_t region, const index_array *polygons) {
    const nav_region *own = &page->surface->regions.items[region];
    fprintf(page->out, "<path fill='%s' stroke='white' stroke-width='0.4' d='",
            fill_of(page, region));
    for (uint32_t i = 0; i < polygons->count; i++)
        draw_ring(page, polygons->items[i]);
    fputs("'><title>", page->out);
    draw_escaped(page->out, map_part_name(page->subject->map, own->part));
    fprintf(page->out, ", island %u", page->islands[region] + 1);
    for (int area = 0; area < MESH_AREA_COUNT; area++)
        if (own->areas >> area & 1)
            fprintf(page->out, ", area %d", area);
    fputs("</title></path>\n", page->out);
}

// Walls, or else the edges where the ground goes on in another panel.
static void draw_edges(const picture *page, uint32_t region, const index_array *polygons,
                       bool walls) {
    bool is_open = false;
    for (uint32_t i = 0; i < polygons->count; i++) {
        const nav_polygon *polygon = nav_polygon_at(page->surface, polygons->items[i]);
        for (uint32_t e = 0; e < polygon->edge_count; e++) {
            uint32_t other = polygon->edges[e].neighbour;
            if (walls
                    ? other != NAV_NONE
                    : other == NAV_NONE || page->floors[other] == page->floors[polygons->items[i]])
                continue;
            if (!is_open)
                fprintf(page->out, "<path stroke='%s' %s d='",
                        island_colour(page->islands[region], false),
                        walls ? "stroke-linecap='round'" : "stroke-dasharray='2 3'");
            is_open = true;
            draw_point(page, 'M', polygon->edges[e].from);
            draw_point(page, 'L', polygon->edges[e + 1].from);
        }
    }
    fputs(is_open ? "'/>\n" : "", page->out);
}

static void draw_doors(const picture *page, const index_array *by_region, label_array *labels) {
    const map_generation *map = page->subject->map;
    for (uint32_t door = 0; door < page->surface->doors.count; door++) {
        const index_array *regions = &page->surface->doors.items[door].regions;
        pixel low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
        for (uint32_t r = 0; r < regions->count; r++) {
            const index_array *polygons = &by_region[regions->items[r]];
            for (uint32_t i = 0; i < polygons->count; i++) {
                const nav_polygon *shape = nav_polygon_at(page->surface, polygons->items[i]);
                for (uint32_t e = 0; e < shape->edge_count; e++) {
                    pixel at = project(page, shape->edges[e].from.x, shape->edges[e].from.z);
                    low = (pixel){fmin(low.x, at.x), fmin(low.y, at.y)};
                    high = (pixel){fmax(high.x, at.x), fmax(high.y, at.y)};
                }
                fprintf(page->out, "<path fill='url(#%s)' opacity='0.6' d='",
                        map_door_is_closed(map, door) ? "closed" : "open");
                draw_ring(page, polygons->items[i]);
                fputs("'/>\n", page->out);
            }
        }
        if (isfinite(low.y) && page->surface->doors.count <= LABELLED_LIMIT)
            label_add(labels, (pixel){(low.x + high.x) / 2, low.y - 5}, INK,
                      map_door_name(map, door));
    }
}

static bool link_touches_floor(const picture *page, const nav_link *link, uint32_t floor) {
    for (int end = 0; end < 2; end++) {
        if (!link->landing_count[end])
            continue;
        const nav_landing *landing = &page->surface->landings.items[link->first_landing[end]];
        if (page->floors[landing->spots[0].polygon] == floor)
            return true;
    }
    return floor == 0 && !link->landing_count[0] && !link->landing_count[1];
}

static void draw_link_end(const picture *page, const nav_link *link, int end) {
    pixel at = project(page, link->ends[end].x, link->ends[end].z);
    if (link->landing_count[end] == 0) {
        fprintf(page->out, "<circle cx='%.1f' cy='%.1f' r='7'/>", at.x, at.y);
        return;
    }
    fputs("<path stroke-width='4' stroke-linecap='round' d='", page->out);
    for (uint32_t i = 0; i < link->landing_count[end]; i++) {
        const nav_spot *spots = page->surface->landings.items[link->first_landing[end] + i].spots;
        draw_point(page, 'M', nav_xz_of(spots[0].position));
        draw_point(page, 'L', nav_xz_of(spots[1].position));
    }
    fputs("'/>", page->out);
}

static char *with_remark(char *caption, char *remark) {
    char *longer = memory_format("%s, %s", caption, remark);
    free(caption);
    free(remark);
    return longer;
}

static char *link_caption(const picture *page, uint32_t index) {
    const map_generation *map = page->subject->map;
    const nav_link *link = &page->surface->links.items[index];
    char *caption = link_label(map, index);
    if (link->areas > 1)
        caption = with_remark(caption, memory_format("area %d", __builtin_ctzll(link->areas)));
    if (abs(link->ends[0].y - link->ends[1].y) >= NOTABLE_RISE_MM)
        caption = with_remark(caption, memory_format("Y %g to %g", in_tenths(link->ends[0].y),
                                                     in_tenths(link->ends[1].y)));
    for (uint32_t door = 0; door < page->surface->doors.count; door++)
        if (page->surface->doors.items[door].link == index)
            caption = with_remark(caption, memory_format("door %s", map_door_name(map, door)));
    return caption;
}

// A link with no width is crossed from where it lands, which may be beside the point given.
static nav_xz arrow_end(const picture *page, const nav_link *link, int end) {
    if (link->width || !link->landing_count[end])
        return nav_xz_of(link->ends[end]);
    return nav_xz_of(page->surface->landings.items[link->first_landing[end]].spots[0].position);
}

static void draw_link(const picture *page, uint32_t index, label_array *labels) {
    const nav_link *link = &page->surface->links.items[index];
    bool is_attached = nav_link_is_attached(link);
    const char *kind = is_attached ? "link" : "fault";
    const char *colour = is_attached ? LINK_COLOUR : FAULT_COLOUR;
    char *caption = link_caption(page, index);
    fprintf(page->out, "<g class='%s' fill='none' stroke='%s' stroke-width='1.5'><title>", kind,
            colour);
    draw_escaped(page->out, caption);
    fprintf(page->out, "</title><path marker-end='url(#%s-end)'", kind);
    if (link->bidirectional)
        fprintf(page->out, " marker-start='url(#%s-start)'", kind);
    fputs(is_attached && !nav_link_is_open(page->view, index) ? " stroke-dasharray='4 3' d='"
                                                              : " d='",
          page->out);
    draw_point(page, 'M', arrow_end(page, link, 0));
    draw_point(page, 'L', arrow_end(page, link, 1));
    fputs("'/>", page->out);
    draw_link_end(page, link, 0);
    draw_link_end(page, link, 1);
    fputs("</g>\n", page->out);
    pixel a = project(page, link->ends[0].x, link->ends[0].z);
    pixel b = project(page, link->ends[1].x, link->ends[1].z);
    if (link->origin == NAV_LINK_PLANNED &&
        (!is_attached || map_plan_of(page->subject->map)->links.count <= LABELLED_LIMIT)) {
        double y = fabs(a.y - b.y) > ROOM_FOR_A_LABEL ? (a.y + b.y) / 2 : fmin(a.y, b.y) - 10;
        label_add(labels, (pixel){(a.x + b.x) / 2, y}, colour, caption);
        label_avoid(labels, a);
        label_avoid(labels, b);
    }
    free(caption);
}

static void draw_gap(const picture *page, uint32_t floor, const part_gap *gap) {
    if (page->floors[gap->polygons[0]] != floor && page->floors[gap->polygons[1]] != floor)
        return;
    pixel a = project(page, gap->ends[0].x, gap->ends[0].z);
    pixel b = project(page, gap->ends[1].x, gap->ends[1].z);
    fputs("<g class='gap' stroke='" GAP_COLOUR "'><title>", page->out);
    draw_escaped(page->out, gap->reason.text);
    fprintf(page->out,
            "</title><path d='M%.1f %.1fL%.1f %.1f' stroke-dasharray='2 2'/>"
            "<path d='M%.1f %.1fl10 10m0 -10l-10 10' stroke-width='2.5'/></g>\n",
            a.x, a.y, b.x, b.y, (a.x + b.x) / 2 - 5, (a.y + b.y) / 2 - 5);
}

// What is missing from each polygon that is cut, so that each floor shows what it has lost.
static void draw_obstacles(const picture *page, uint32_t floor) {
    index_array cut = {0}, rings = {0};
    nav_cut_polygons(page->view->surface, &cut);
    for (uint32_t i = 0; i < cut.count; i++)
        if (page->floors[cut.items[i]] == floor) {
            array_push(&rings, cut.items[i]);
            nav_pieces_of(page->view->surface, cut.items[i], &rings);
        }
    if (rings.count)
        fputs("<path class='obstacles' fill='" OBSTACLE_COLOUR "' fill-rule='evenodd' d='",
              page->out);
    for (uint32_t i = 0; i < rings.count; i++)
        draw_ring(page, rings.items[i]);
    fputs(rings.count ? "'/>\n" : "", page->out);
    array_free(&cut);
    array_free(&rings);
}

static uint32_t floor_of(const picture *page, nav_spot on_route) {
    return page->floors[nav_whole_of(page->view->surface, on_route.polygon)];
}

static void draw_stretch(const picture *page, nav_spot from, nav_spot to, bool is_here,
                         bool is_link) {
    fprintf(page->out, "<path opacity='%g'%s d='", is_here ? 1 : ELSEWHERE_OPACITY,
            is_link ? " stroke-dasharray='1 6'" : "");
    draw_point(page, 'M', nav_xz_of(from.position));
    draw_point(page, 'L', nav_xz_of(to.position));
    fputs("'/>\n", page->out);
}

// A straight walk may climb from one floor to another, so it is followed a few pixels at a time.
static void draw_walk(const picture *page, uint32_t floor, nav_spot from, nav_spot to) {
    double pixels = vec3_distance_xz(from.position, to.position) * page->scale;
    int steps = page->floor_count > 1 ? 1 + (int)(pixels / 3) : 1;
    nav_spot start = from;
    for (int i = 1; i <= steps; i++) {
        nav_spot at = i == steps ? to : nav_along(page->view, from, to, (double)i / steps);
        bool was_here = floor_of(page, start) == floor;
        if (i == steps || was_here != (floor_of(page, at) == floor)) {
            draw_stretch(page, start, at, was_here, false);
            start = at;
        }
    }
}

static void draw_route(const picture *page, uint32_t floor, label_array *labels) {
    const nav_path *path = &page->subject->path;
    fputs("<g class='route' fill='none' stroke='" ROUTE_COLOUR
          "' stroke-width='3' stroke-linecap='round'>\n",
          page->out);
    for (uint32_t i = 1; i < path->count; i++) {
        nav_spot from = path->items[i - 1].spot, to = path->items[i].spot;
        if (path->items[i - 1].link == NAV_NONE)
            draw_walk(page, floor, from, to);
        else
            draw_stretch(page, from, to,
                         floor_of(page, from) == floor || floor_of(page, to) == floor, true);
    }
    for (int end = 0; end < 2; end++) {
        nav_spot spot = path->items[end ? path->count - 1 : 0].spot;
        pixel at = project(page, spot.position.x, spot.position.z);
        label_avoid(labels, at);
        fprintf(page->out, "<circle cx='%.1f' cy='%.1f' r='5' fill='%s' opacity='%g'/>\n", at.x,
                at.y, end ? ROUTE_COLOUR : "white",
                floor_of(page, spot) == floor ? 1 : ELSEWHERE_OPACITY);
    }
    fputs("</g>\n", page->out);
}

void draw_panel(const picture *page, uint32_t floor) {
    const nav_surface *surface = page->surface;
    index_array *by_region = NEW(index_array, surface->regions.count);
    for (uint32_t p = 0; p < surface->polygon_count; p++)
        if (page->floors[p] == floor)
            array_push(&by_region[nav_polygon_at(surface, p)->region], p);
    draw_frame(page, floor);
    if (floor > 0)
        draw_lower_floors(page, floor);
    // Disabled ground first, since it may be a copy of ground that is walked.
    for (int is_disabled = 1; is_disabled >= 0; is_disabled--)
        for (uint32_t r = 0; r < surface->regions.count; r++)
            if (by_region[r].count && surface->regions.items[r].disabled == is_disabled)
                draw_region(page, r, &by_region[r]);
    label_array labels = {0};
    draw_doors(page, by_region, &labels);
    fprintf(page->out, "<g fill='none' stroke-width='%g'>\n",
            surface->polygon_count > 2000 ? 0.7 : 1.5);
    for (uint32_t r = 0; r < surface->regions.count; r++) {
        if (surface->regions.items[r].disabled)
            continue;
        draw_edges(page, r, &by_region[r], true);
        draw_edges(page, r, &by_region[r], false);
    }
    fputs("</g>\n", page->out);
    draw_obstacles(page, floor);
    if (page->subject->path.count)
        draw_route(page, floor, &labels);
    for (uint32_t i = 0; i < surface->links.count; i++)
        if (link_is_listed(page->subject->map, i) &&
            link_touches_floor(page, &surface->links.items[i], floor))
            draw_link(page, i, &labels);
    for (uint32_t i = 0; i < page->gaps.count; i++)
        draw_gap(page, floor, &page->gaps.items[i]);
    label_ground(page, floor, &labels);
    labels_draw(page, &labels);
    for (uint32_t r = 0; r < surface->regions.count; r++)
        array_free(&by_region[r]);
    free(by_region);
}
