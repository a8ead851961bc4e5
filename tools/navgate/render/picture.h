// A map being drawn as SVG: a panel per floor, all at one scale, and a legend beneath.
// The map is in millimetres and the page in pixels. Main thread only.
#pragma once

#include "navgate/inspect/gaps.h"
#include "navgate/trip.h"

#define INK "#1f2933"
#define FAINT_INK "#7b8794"
#define LINK_COLOUR "#5b21b6"
#define FAULT_COLOUR "#e11d1d"
#define GAP_COLOUR "#b45309"
#define BELOW_COLOUR "#eceef1"
#define ROUTE_COLOUR "#0b57d0"
#define BARRED_COLOUR "#b8bec6"
#define OBSTACLE_COLOUR "#52606d"
#define COLOUR_COUNT 10
#define LETTER_WIDTH 6.6 // Pixels, on average.
#define NOTABLE_RISE_MM 500
#define LABELLED_LIMIT 40 // More names of one kind would hide the map.

typedef struct pixel {
    double x, y;
} pixel;

typedef struct picture {
    FILE *out;
    const trip *subject;
    const nav_surface *surface; // With no obstacle cut out of it.
    const nav_view *view;       // With all of them.
    bool fills_islands;
    uint32_t *floors, floor_count;   // Per polygon.
    uint32_t *islands, island_count; // Per region; 0 is the largest.
    uint64_t areas;                  // Those in use.
    gap_array gaps;
    bool z_runs_up;
    vec3 min, max; // What a panel shows.
    double scale;  // Pixels per millimetre.
    pixel panel_size;
} picture;

// `title` heads the page. Returns the text, which the caller frees.
char *picture_draw(const trip *subject, const char *title, bool fills_islands, size_t *size);
// Its top left corner is the origin.
void draw_panel(const picture *page, uint32_t floor);
// Returns its height.
double draw_legend(const picture *page, double width);

// From a map's X and Z to a panel.
pixel project(const picture *page, double x, double z);
// In metres, to one decimal.
double in_tenths(int32_t millimetres);
// Square millimetres, as seen from above.
double polygon_area(const nav_polygon *polygon);
const char *area_colour(const picture *page, uint32_t area);
// `pale` suits a fill, and the other an outline.
const char *island_colour(uint32_t island, bool pale);
// Writes a user's text as XML character data.
void draw_escaped(FILE *out, const char *text);
// A round length in millimetres that spans at most `pixels`.
double round_length(const picture *page, double pixels);
