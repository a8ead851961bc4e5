// Cuts obstacles out of a surface. Millimetres.
//
// A polygon that an obstacle touches is replaced by convex pieces with new numbers. The result is a
// surface like any other: constant, exact and conforming. Its ground depends only on the obstacles
// that stand, and not on the order in which they came; its numbers do. A straight edge is cut
// within 2 mm of its place, and a curve from outside. See docs/obstacles.md for the method.
#pragma once

#include "nav/grid.h"
#include "nav/shape.h"
#include "nav/view.h"

// The outlines that may pass through one square of 25 cm or less.
#define NAV_CUT_CROWDING_LIMIT 64
#define NAV_PIECE_LIMIT 4000000

typedef struct nav_obstacle {
    const nav_shape *shape;
    uint32_t margin; // How much it is grown by; at most NAV_SHAPE_SIZE_LIMIT.
    uint64_t serial; // Tells it from every other obstacle on the surface.
    // Unless NULL, it cuts only the ground of its own frame while these parts glide. Rising.
    const index_array *gliding_parts;
    frame_id frame;
} nav_obstacle;

// A cut surface in the making. One thread at a time.
typedef struct nav_cutting nav_cutting;

// From any surface, which stays as it is.
nav_cutting *nav_cutting_begin(const nav_surface *surface, uint64_t work_limit);
// The same, with `uncut` in place of the surface's own. Unless it is that one, the two are patches
// that are alike, and no obstacle of `surface` may meet what either adds. The result is then as if
// made from `uncut`.
nav_cutting *nav_cutting_begin_on(const nav_surface *surface, const nav_surface *uncut,
                                  uint64_t work_limit);
// False if a limit is passed. The cutting is then good only for nav_cutting_abandon.
bool nav_cutting_add(nav_cutting *cutting, nav_obstacle obstacle, problem *why);
// The obstacle is as it was added. Only the limit on work can make this fail.
bool nav_cutting_remove(nav_cutting *cutting, nav_obstacle obstacle, problem *why);
// So far, in the units of a route's budget. It depends only on the calls made.
uint64_t nav_cutting_work(const nav_cutting *cutting);
// Frees the cutting. With no obstacle left on the ground, the result is the uncut surface itself.
const nav_surface *nav_cutting_finish(nav_cutting *cutting);
void nav_cutting_abandon(nav_cutting *cutting);

// What follows serves any thread, and takes surfaces that are not cut too.

// The uncut polygon that a piece was cut from; any other polygon is its own.
uint32_t nav_whole_of(const nav_surface *surface, uint32_t polygon);
// Whether an uncut polygon has been replaced by pieces, or by nothing.
bool nav_is_cut(const nav_surface *surface, uint32_t whole);
// Appends its pieces, or the polygon itself if it is not cut.
void nav_pieces_of(const nav_surface *surface, uint32_t whole, index_array *out);
// Replaces `out` with the uncut polygons that are cut, in rising order.
void nav_cut_polygons(const nav_surface *surface, index_array *out);
// Of a cut surface: the uncut polygons whose pieces differ from those of the surface that it was
// made from, in rising order.
const index_array *nav_recut_polygons(const nav_surface *surface);

typedef ARRAY(nav_box) nav_box_array;

// Appends boxes that hold all the polygons of either surface that the other lacks. `after` was made
// from `before`, or from the uncut surface.
void nav_cut_changes(const nav_surface *before, const nav_surface *after, nav_box_array *out);
// Finds a spot again on another cut of the same surface. It moves by 2 mm at most, where rounding
// has moved a wall, and keeps to its side of a gap of no width. False, changing nothing, if an
// obstacle covers it.
bool nav_carry_spot(const nav_surface *from, const nav_surface *to, nav_spot *spot);

// For a spot that `after` has covered: the end of the shortest walk on `before` to ground that is
// left, crossing no link. False if there is none within some 2,000 polygons. `*work` is in the
// units of a route's budget. `carry` takes the old ground to the new; it is NULL for two cuts of
// one surface.
bool nav_step_out(const nav_view *before, const nav_view *after, const transform *carry,
                  nav_spot from, nav_spot *out, uint32_t *work);

// Whether two uncut surfaces are patches of one base that differ only in where their added polygons
// lie, with no weld to the base.
bool nav_patches_are_alike(const nav_surface *a, const nav_surface *b);
// Holds all that the shape cuts out when it is grown by `margin`.
nav_box nav_shape_cut_box(const nav_shape *shape, uint32_t margin);
// False only if the shape, grown by `margin`, is clear of the polygons that an uncut patch adds.
bool nav_shape_may_meet_patch(const nav_surface *patch, const nav_shape *shape, uint32_t margin);

// The part that has the ground nearest to a shape's centre, within the shape's reach; or NAV_NONE.
// The `absent` parts, in rising order, are passed over.
uint32_t nav_part_under(const nav_surface *surface, const nav_shape *shape,
                        const index_array *absent);

// The outline has only edges, and bounds in XZ.
typedef void nav_outline_visitor(void *context, const nav_polygon *outline);

// Visits convex outlines, turning left, that together are what the shape cuts out.
void nav_shape_outlines(const nav_shape *shape, uint32_t margin, nav_outline_visitor *visit,
                        void *context);
