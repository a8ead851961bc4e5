// The flat surface: a map's ground as convex polygons in world space, in whole millimetres.
//
// In XZ it is exact and conforming. Every polygon has positive area and turns left (nav_turn >= 0)
// at each corner, and neighbours share a whole edge, with the same two ends. Polygons that only
// touch at a corner are not connected there. Floors may overlap; only edges and links connect.
//
// Constant once built and reference counted; any thread.
#pragma once

#include "base/shared.h"
#include "nav/layout.h"

typedef struct nav_xz {
    int32_t x, z;
} nav_xz;

// A place on the ground. Its XZ is always inside the polygon or exactly on its outline.
typedef struct nav_spot {
    vec3 position;
    uint32_t polygon;
} nav_spot;

// Runs from `from` to the next edge's `from`. The polygon is on its left.
typedef struct nav_edge {
    nav_xz from;
    uint32_t neighbour; // NAV_NONE at a wall. Searches use nav_cross instead.
    uint32_t twin;      // Which of the neighbour's edges this is.
} nav_edge;

typedef struct nav_triangle {
    vec3 corners[3];
} nav_triangle;

#define NAV_SIEVE_DIRECTIONS 4

// Finds a point among a polygon's triangles; see nav/sieve.h.
typedef struct nav_sieve {
    const uint8_t *rows;
    uint8_t shifts[NAV_SIEVE_DIRECTIONS]; // A slab's width is 2 to this power.
} __attribute__((packed, aligned(4))) nav_sieve;

typedef struct nav_polygon {
    const nav_edge *edges; // edge_count + 1 of them: the last repeats the first.
    uint32_t edge_count;
    uint32_t first_edge; // Edge i is number first_edge + i of the surface's `edge_count`.
    uint32_t region;
    uint32_t source;               // Its polygon in its part's mesh. Several may share one.
    const nav_triangle *triangles; // Heights; see nav_height.
    nav_sieve sieve;
    uint32_t triangle_count;
    vec3 min, max;
} nav_polygon;

// Connected polygons that every profile and every door treats alike.
typedef struct nav_region {
    uint64_t areas;
    uint32_t part;
    nav_agent_type agent_type;
    bool disabled;  // By its file, or because its part has been moved or removed.
    float map_cost; // For a profile that gives its areas none.
} nav_region;

// Two sections that touch. A section is a region, or a share of one that obstacles have cut off.
// Region n's first section has the number n, and on a surface that is not cut it has no other.
typedef struct nav_border {
    uint32_t sections[2];
} nav_border;

// Where one end of a link meets one polygon: a segment, or a point when both spots are the same.
// A link is crossed in a straight line from any point of a landing to any point of one at its
// other end.
typedef struct nav_landing {
    nav_spot spots[2];
    uint32_t link;
    uint32_t end; // 0: the link's start. 1: its end.
} nav_landing;

typedef enum nav_link_origin {
    NAV_LINK_PLANNED, // From nav_layout.links, at the same index.
    NAV_LINK_STORED,  // From a part's mesh; these follow, part by part.
    NAV_LINK_HINGE,   // Stands in for a join that cannot lie flat, such as a fold; these come last.
} nav_link_origin;

typedef struct nav_link {
    nav_link_origin origin;
    uint32_t part;    // Whose mesh stores it, or NAV_NONE.
    const char *name; // In that mesh, which must outlive its use; or NULL.
    vec3 ends[2];     // As given, in world space.
    uint32_t first_landing[2], landing_count[2];
    uint32_t width;
    uint64_t areas;
    float cost;     // Negative: its area's.
    float map_cost; // Its area's, for a profile that gives none.
    nav_agent_type agent_type;
    bool bidirectional;
} nav_link;

// A door closes one link, or a list of regions.
typedef struct nav_door {
    uint32_t link;
    index_array regions;
} nav_door;

#define NAV_PIECES_PER_BLOCK 8

// Pieces that obstacles have left of one polygon. Those past `count` have no edges.
typedef struct nav_piece_block {
    shared_header header;
    uint32_t whole; // The polygon that they were cut from.
    uint32_t count;
    uint32_t sections[NAV_PIECES_PER_BLOCK];
    nav_polygon pieces[NAV_PIECES_PER_BLOCK];
    nav_edge edges[];
} nav_piece_block;

typedef struct nav_surface nav_surface;
struct nav_surface {
    // NULL, or the surface that this one patches. A patch shares the base's polygons and regions
    // under their numbers, disables those of the parts that changed, and adds its own after them.
    const nav_surface *base;
    const nav_polygon *base_polygons, *added_polygons;
    uint32_t base_polygon_count, polygon_count, edge_count;
    bool has_replaced_polygons; // By a patch, or by pieces.
    // The surface that obstacles were cut out of, or else itself. A cut surface shares its base and
    // its polygons, and numbers pieces after them, leaving some numbers unused; see nav/cut.h.
    const nav_surface *uncut;
    struct nav_cut *cut; // NULL unless it is cut.
    uint32_t first_piece;
    shared_table piece_blocks;
    uint32_t section_count;
    vec3 min, max;
    ARRAY(nav_region) regions;
    ARRAY(nav_border) borders;
    ARRAY(nav_link) links;
    ARRAY(nav_landing) landings;
    ARRAY(nav_door) doors;
    // In a patch: the links that land anywhere other than where they do in the base.
    index_array changed_links;
    // In a patch: base polygons that it rebuilt to weld a part to them, in rising order.
    index_array replaced_polygons;
    index_array landings_by_polygon;
    uint64_t landing_filter[64]; // Bit (polygon % 4096): it may have a landing.
    struct nav_storage *storage;
};

// NULL on failure: a limit passed, or a placement out of range.
const nav_surface *nav_surface_build(const nav_layout *layout, problem *why);
// `layout` is the base's own, but for the placement and removal of each part i with changed[i].
// The work grows with those parts and not with the map.
const nav_surface *nav_surface_patch(const nav_surface *base, const nav_layout *layout,
                                     const bool *changed, problem *why);
const nav_surface *nav_surface_retain(const nav_surface *surface);
// Accepts NULL.
void nav_surface_release(const nav_surface *surface);
size_t nav_surface_bytes(const nav_surface *surface);

// What an unused number stands for. It has no edges.
extern const nav_polygon nav_no_polygon;

// NULL if its number is unused.
static inline const nav_piece_block *nav_block_of(const nav_surface *surface, uint32_t piece) {
    return shared_table_get(&surface->piece_blocks,
                            (piece - surface->first_piece) / NAV_PIECES_PER_BLOCK);
}

static inline uint32_t nav_place_in_block(const nav_surface *surface, uint32_t piece) {
    return (piece - surface->first_piece) % NAV_PIECES_PER_BLOCK;
}

static inline const nav_polygon *nav_polygon_at(const nav_surface *surface, uint32_t polygon) {
    if (__builtin_expect(polygon < surface->base_polygon_count, true))
        return &surface->base_polygons[polygon];
    if (polygon < surface->first_piece)
        return &surface->added_polygons[polygon - surface->base_polygon_count];
    const nav_piece_block *block = nav_block_of(surface, polygon);
    return block ? &block->pieces[nav_place_in_block(surface, polygon)] : &nav_no_polygon;
}

__attribute__((pure)) uint32_t nav_section_in_cut(const nav_surface *surface, uint32_t polygon);

static inline uint32_t nav_section_of(const nav_surface *surface, uint32_t polygon) {
    return surface->cut ? nav_section_in_cut(surface, polygon)
                        : nav_polygon_at(surface, polygon)->region;
}

// NAV_NONE for a section's number that is unused.
uint32_t nav_region_of_section(const nav_surface *surface, uint32_t section);

static inline const nav_region *nav_region_of(const nav_surface *surface, uint32_t polygon) {
    return &surface->regions.items[nav_polygon_at(surface, polygon)->region];
}

static inline nav_xz nav_xz_of(vec3 v) {
    nav_xz flat = {v.x, v.z};
    return flat;
}

static inline bool nav_xz_equal(nav_xz a, nav_xz b) {
    return a.x == b.x && a.z == b.z;
}

// Twice the signed area of a, b, c: positive when c is "left" of a to b. Exact.
static inline int64_t nav_turn(nav_xz a, nav_xz b, nav_xz c) {
    return (int64_t)(b.x - a.x) * (c.z - a.z) - (int64_t)(b.z - a.z) * (c.x - a.x);
}

static inline bool nav_link_is_attached(const nav_link *link) {
    return link->landing_count[0] && link->landing_count[1];
}

// False for most polygons that have none.
static inline bool nav_may_have_landing(const nav_surface *surface, uint32_t polygon) {
    return surface->landing_filter[polygon / 64 % 64] >> polygon % 64 & 1;
}

// The ground's height at a point in or near the polygon.
int32_t nav_height(const nav_polygon *polygon, nav_xz point);
// The spot at `point`, which must be in the polygon.
nav_spot nav_spot_at(const nav_surface *surface, uint32_t polygon, nav_xz point);
// A spot at, or within a millimetre or so of, the polygon's centre.
nav_spot nav_centre(const nav_surface *surface, uint32_t polygon);
// The landings of attached links on a polygon, as `*count` indices into `landings`.
const uint32_t *nav_landings_on(const nav_surface *surface, uint32_t polygon, uint32_t *count);
// Labels each region of an uncut surface with its island, counting disabled ones and following no
// link. `labels` has room for every region. Returns the number of islands.
uint32_t nav_label_islands(const nav_surface *surface, uint32_t *labels);
