// The key to a picture, with only the signs that it uses.
#include <stdarg.h>
#include <string.h>

#include "navgate/render/picture.h"

#define ROW_HEIGHT 24.0
#define SIGN_WIDTH 34.0
#define BOX "<rect y='-11' width='26' height='14' "
#define ARROW "<path d='M1 -4H26' stroke-width='1.5' "

typedef struct legend {
    FILE *out;
    double width;
    pixel next;
} legend;

// `sign` is SVG, drawn to the left of the text.
__attribute__((format(printf, 3, 4))) static void add(legend *key, const char *text,
                                                      const char *sign, ...) {
    double width = SIGN_WIDTH + LETTER_WIDTH * (double)strlen(text) + 20;
    if (key->next.x + width > key->width)
        key->next = (pixel){0, key->next.y + ROW_HEIGHT};
    fprintf(key->out, "<g transform='translate(%.0f %.0f)'>", key->next.x, key->next.y);
    va_list arguments;
    va_start(arguments, sign);
    vfprintf(key->out, sign, arguments);
    va_end(arguments);
    fprintf(key->out, "<text x='%g'>%s</text></g>\n", SIGN_WIDTH, text);
    key->next.x += width;
}

static void add_ground(const picture *page, legend *key) {
    char text[64];
    for (uint32_t area = 0; area < MESH_AREA_COUNT && !page->fills_islands; area++) {
        snprintf(text, sizeof text, "area %u", area);
        if (page->areas >> area & 1)
            add(key, text, BOX "fill='%s'/>", area_colour(page, area));
    }
    for (uint32_t r = 0; r < page->surface->regions.count; r++) {
        if (page->view->islands[r] == NAV_NONE) {
            add(key, "barred", BOX "fill='" BARRED_COLOUR "'/>");
            break;
        }
    }
    for (uint32_t island = 0; island < page->island_count && island < COLOUR_COUNT; island++) {
        if (island + 1 == COLOUR_COUNT && page->island_count > COLOUR_COUNT)
            snprintf(text, sizeof text, "island %u of %u; colours repeat", island + 1,
                     page->island_count);
        else
            snprintf(text, sizeof text, "island %u", island + 1);
        add(key, text, BOX "fill='%s' stroke='%s' stroke-width='1.5'/>",
            page->fills_islands ? island_colour(island, true) : "none",
            island_colour(island, false));
    }
    if (page->floor_count > 1) {
        add(key, "lower floors", BOX "fill='" BELOW_COLOUR "'/>");
        add(key, "goes on in another floor", ARROW "stroke='%s' stroke-dasharray='2 3'/>",
            island_colour(0, false));
    }
    if (page->gaps.count)
        add(key, "parts that do not join; navgate inspect says why",
            "<path d='M8 -9l10 10m0 -10l-10 10' stroke='" GAP_COLOUR "' stroke-width='2.5'/>");
}

static void add_doors(const picture *page, legend *key) {
    bool used[2] = {false, false};
    for (uint32_t door = 0; door < page->surface->doors.count; door++)
        used[map_door_is_closed(page->subject->map, door)] |=
            page->surface->doors.items[door].regions.count > 0;
    if (used[false])
        add(key, "open door", BOX "fill='url(#open)' opacity='0.6'/>");
    if (used[true])
        add(key, "closed door", BOX "fill='url(#closed)' opacity='0.6'/>");
}

static void add_links(const picture *page, legend *key) {
    bool one_way = false, two_way = false, shut = false, unattached = false;
    for (uint32_t i = 0; i < page->surface->links.count; i++) {
        const nav_link *link = &page->surface->links.items[i];
        if (!link_is_listed(page->subject->map, i))
            continue;
        *(!nav_link_is_attached(link)        ? &unattached
          : !nav_link_is_open(page->view, i) ? &shut
          : link->bidirectional              ? &two_way
                                             : &one_way) = true;
    }
#define LINK ARROW "stroke='" LINK_COLOUR "' marker-end='url(#link-end)'"
    if (one_way)
        add(key, "one-way link", LINK "/>");
    if (two_way)
        add(key, "two-way link", LINK " marker-start='url(#link-start)'/>");
    if (shut)
        add(key, "closed or barred link", LINK " stroke-dasharray='4 3'/>");
    if (unattached)
        add(key, "unattached link, ringed at its loose end",
            ARROW "stroke='" FAULT_COLOUR "' marker-end='url(#fault-end)'/>");
}

double draw_legend(const picture *page, double width) {
    legend key = {page->out, width, {0, 12}};
    add_ground(page, &key);
    add_doors(page, &key);
    if (page->view->surface->cut)
        add(&key, "obstacle", BOX "fill='" OBSTACLE_COLOUR "'/>");
    add_links(page, &key);
    if (page->subject->path.count) {
        char text[80];
        snprintf(text, sizeof text, "%s from the hollow dot, %.1f m",
                 page->subject->outcome == NAV_COMPLETE ? "route" : "partial route",
                 nav_path_length(&page->subject->path) / 1000);
        add(&key, text, "<path d='M0 -4H26' stroke='" ROUTE_COLOUR "' stroke-width='3'/>");
    }
    return key.next.y + 6;
}
