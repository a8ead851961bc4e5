#include "world/ground/repair.h"

#include <string.h>

#include "nav/locate.h"
#include "nav/polygon.h"
#include "nav/trace.h"
#include "world/core/work.h"
#include "world/fairness/fairness.h"
#include "world/space/recheck.h"
#include "world/space/trajectory.h"

#define CLIPPING_MM 5
#define UNTOLD_BEND_MM 2
#define BEND_BUDGET 4000
#define SAME_FLOOR_MM 2000
#define STRIDE_MM 8000
#define STRIDE_LIMIT 64
#define WORTH_WALKING_MM 50
// At a fraction of 0 it would count as standing on the first corner.
#define JUST_ALOFT 1e-9

// The path before and after, corner for corner, and the stretch around the agent that holds.
typedef struct path_repair {
    const ground_change *change;
    nav_path *before, *after;
    bool flies, carried;
    path_point at;
    uint32_t first, last;
    bool cut;
} path_repair;

static bool link_holds(const path_repair *repair, uint32_t link) {
    const ground_change *change = repair->change;
    if (change->same_links || repair->carried)
        return nav_link_is_open(change->after, link) && link < change->before->surface->links.count;
    return link_survives(change->before, change->after, link);
}

static bool segment_holds(const path_repair *repair, uint32_t segment) {
    const nav_corner *before = &repair->before->items[segment],
                     *after = &repair->after->items[segment];
    if (after[0].spot.polygon == NAV_NONE || after[1].spot.polygon == NAV_NONE)
        return false;
    if (repair->flies)
        return true;
    if (before->link != NAV_NONE)
        return link_holds(repair, before->link);
    if (nav_sees(repair->change->after, after[0].spot, after[1].spot))
        return true;
    // An end rounded to the millimetre may clip a wall. It holds if it clipped the same one before.
    nav_xz end = nav_xz_of(before[1].spot.position);
    return !repair->carried && !nav_sees(repair->change->before, before[0].spot, before[1].spot) &&
           vec3_equal(nav_trace(repair->change->before, before[0].spot, end).spot.position,
                      nav_trace(repair->change->after, after[0].spot, end).spot.position);
}

static void insert_corner(nav_path *path, uint32_t index, nav_spot spot) {
    array_push(path, {0});
    memmove(path->items + index + 1, path->items + index,
            (path->count - 1 - index) * sizeof *path->items);
    path->items[index] = (nav_corner){spot, NAV_NONE};
}

static void map_corners(path_repair *repair, polyline route, nav_spot here) {
    repair->before->count = repair->after->count = 0;
    for (uint32_t i = 0; i < route.count; i++) {
        nav_corner corner = route.corners[i];
        array_push(repair->before, corner);
        bool stays = repair->at.airborne && i == repair->at.segment &&
                     !repair->change->changes_frame &&
                     !ground_is_on_moved_part(repair->change, corner.spot);
        corner.spot = ground_find_again(repair->change, corner.spot, repair->carried && !stays);
        array_push(repair->after, corner);
    }
    if (repair->at.fraction <= 0 || repair->at.airborne ||
        segment_holds(repair, repair->at.segment))
        return;
    repair->at = (path_point){.segment = repair->at.segment + 1, .point = here.position};
    insert_corner(repair->before, repair->at.segment, here);
    insert_corner(repair->after, repair->at.segment,
                  ground_find_again(repair->change, here, repair->carried));
}

// A way from one corner to the next that differs from the straight line only by rounding.
static bool find_bend(room *self, const path_repair *repair, const nav_corner *ends,
                      nav_path *way) {
    vec3 from = ends[0].spot.position, to = ends[1].spot.position;
    nav_request request = {ends[0].spot, ends[1].spot, BEND_BUDGET,
                           .max_length = saturate(vec3_distance_xz(from, to) + CLIPPING_MM)};
    if (charged_route(self, repair->change->after, &request, way) != NAV_COMPLETE)
        return false;
    nav_point a = nav_point_of(nav_xz_of(from)), b = nav_point_of(nav_xz_of(to));
    // Nobody is told of a bend unless the agent is carried, and a smooth carry raises no epoch.
    double most = !repair->carried            ? UNTOLD_BEND_MM
                  : repair->change->is_smooth ? CLIPPING_MM
                                              : INFINITY;
    for (uint32_t i = 0; i + 1 < way->count; i++) {
        nav_point corner = nav_point_of(nav_xz_of(way->items[i].spot.position));
        if (way->items[i].link != NAV_NONE ||
            nav_point_distance(corner, nav_segment_nearest(a, b, corner)) > most)
            return false;
    }
    return true;
}

// A route hugs walls, which are rounded anew when their part turns or is cut again elsewhere. So a
// segment may clip one by a millimetre, and then gains the corners that take it round.
static void mend_clipped_segments(room *self, path_repair *repair) {
    const nav_surface *before = repair->change->before->surface,
                      *after = repair->change->after->surface;
    if (repair->flies || !(repair->carried ||
                           (ground_has_new_surface(repair->change) && (before->cut || after->cut))))
        return;
    nav_path way = {0};
    for (uint32_t i = 0; i + 1 < repair->after->count; i++) {
        const nav_corner *ends = &repair->after->items[i];
        if (ends[0].link != NAV_NONE || ends[0].spot.polygon == NAV_NONE ||
            ends[1].spot.polygon == NAV_NONE || segment_holds(repair, i) ||
            !find_bend(self, repair, ends, &way))
            continue;
        for (uint32_t k = 1; k + 1 < way.count; k++, i++) {
            insert_corner(repair->before, i + 1, repair->before->items[i].spot);
            insert_corner(repair->after, i + 1, way.items[k].spot);
            repair->at.segment += i < repair->at.segment;
        }
    }
    array_free(&way);
}

// Moves a corner to where the walk towards it from its neighbour now ends.
static bool walk_towards(path_repair *repair, uint32_t from, uint32_t to) {
    nav_corner *corners = repair->after->items;
    if (repair->flies || corners[from < to ? from : to].link != NAV_NONE ||
        corners[from].spot.polygon == NAV_NONE)
        return false;
    corners[to].spot =
        nav_trace(repair->change->after, corners[from].spot, nav_xz_of(corners[to].spot.position))
            .spot;
    return !vec3_equal(corners[to].spot.position, corners[from].spot.position);
}

static void find_stretch(path_repair *repair) {
    while (repair->first > 0 && !(repair->at.airborne && repair->carried) &&
           segment_holds(repair, repair->first - 1))
        repair->first--;
    if (repair->first > 0 && !(repair->at.airborne && repair->carried) &&
        walk_towards(repair, repair->first, repair->first - 1))
        repair->first--;
    while (repair->last + 1 < repair->after->count && segment_holds(repair, repair->last))
        repair->last++;
    repair->cut = repair->last + 1 < repair->after->count;
    if (repair->cut && walk_towards(repair, repair->last, repair->last + 1))
        repair->last++;
    repair->after->items[repair->last].link = NAV_NONE;
}

// Whether it moved the end.
static bool keep_end_clear(path_repair *repair) {
    nav_corner *end = &repair->after->items[repair->last];
    nav_spot clear =
        ground_clear_of_split(repair->change, repair->before->items[repair->last].spot, end->spot);
    bool is_walked_to = repair->last > repair->first && !repair->flies && end[-1].link == NAV_NONE;
    if (vec3_equal(clear.position, end->spot.position) ||
        (is_walked_to && !nav_sees(repair->change->after, end[-1].spot, clear)))
        return false;
    end->spot = clear;
    return true;
}

static bool is_untouched(const path_repair *repair, polyline route) {
    return !repair->cut && repair->first == 0 && repair->after->count == route.count &&
           memcmp(repair->after->items, route.corners, route.count * sizeof *route.corners) == 0;
}

// The stretch's start becomes the last believed source, with the progress up to it spent.
static void adopt_stretch(room *self, agent *mover, const path_repair *repair) {
    nav_path stretch = {repair->after->items + repair->first, repair->last - repair->first + 1, 0};
    path_point start =
        polyline_point((polyline){stretch.items, stretch.count}, repair->at.segment - repair->first,
                       repair->at.fraction, repair->flies);
    // Nobody may be told, so the timing must stay as it was.
    if (!repair->carried && !repair->cut)
        start.point = motion_point(motion_of(mover), path_of(mover), self->now);
    moves_repair_path(self, mover, &stretch, start, !repair->cut);
}

// Moves those that are on the part, whether or not an obstacle or a door has closed the ground
// there.
static void carry_goals(const room *self, const ground_change *change, agent *mover, uint32_t part,
                        const transform *carry) {
    vec3 *goals[MOVE_GOAL_LIMIT];
    nav_spot spot;
    for (uint32_t i = moves_goals(mover, goals); i-- > 0;)
        if (nav_nearest_of_parts(change->before->surface->uncut, *goals[i], GOAL_ON_GROUND_MM,
                                 &(index_array){.items = &part, .count = 1}, false, &spot))
            *goals[i] = transform_point(carry, *goals[i]);
    moves_note_carried_goals(self, mover);
}

void repair_publish(room *self, repaired_agent *repaired) {
    moves_carry_on(self, repaired->mover, repaired->reroutes ? &repaired->reroute : NULL);
}

void repair_set_down(room *self, agent *mover, const ground_change *change,
                     repaired_list *unpublished) {
    transform to_world = frame_to_world(self, mover->frame, self->now);
    nav_spot spot = {transform_point(&to_world, path_point_of(self, mover).point), NAV_NONE};
    trajectory_remember(self, mover, change->before_id);
    carry_goals(self, change, mover, part_of_frame(mover->frame), &to_world);
    mover->frame = WORLD_FRAME;
    charge(self, WORK_TO_FIND_NEAREST);
    nav_nearest(view_of(self, mover), spot.position, NAV_NONE, &spot);
    moves_turn(mover, &to_world);
    moves_displace_to(self, mover, spot);
    array_push(unpublished, {.mover = mover});
}

static void carry_along(const room *self, const ground_change *change, agent *mover) {
    transform carry = ground_carrying(change);
    history_carry(&mover->trajectory->history, &carry);
    fairness_note_carry(mover, &carry);
    carry_goals(self, change, mover, change->moved_part, &carry);
    moves_turn(mover, &carry);
}

// False if nobody could tell the repaired path from the old one.
static bool commit_stretch(room *self, agent *mover, const path_repair *repair, bool displaces) {
    const ground_change *change = repair->change;
    uint32_t corrections = repair->cut ? CORRECTION_CUT_SHORT : 0;
    if (repair->carried && !change->is_smooth)
        moves_carry(self, mover, change->moved_part, corrections);
    else if (displaces || repair->cut)
        moves_displace(self, mover, corrections);
    else if (change->changes_frame)
        moves_retell(self, mover, corrections);
    else
        return false;
    return true;
}

// The last ground along the old route that can be reached from a polygon. It looks from the end, a
// stride at a time, since the search for ground takes in the whole box round a line.
static bool find_last_in_reach(room *self, const path_repair *repair, uint32_t polygon,
                               nav_spot *out) {
    const nav_corner *corners = repair->before->items;
    uint32_t corner = repair->before->count - 1;
    vec3 to = corners[corner].spot.position;
    for (int tried = 0; tried < STRIDE_LIMIT && corner > repair->at.segment; tried++) {
        vec3 start = corners[corner - 1].spot.position;
        bool is_link = corners[corner - 1].link != NAV_NONE;
        double share = STRIDE_MM / fmax(STRIDE_MM, vec3_distance_xz(start, to));
        vec3 from = is_link ? to : vec3_between(to, start, share);
        charge(self, WORK_TO_FIND_NEAREST);
        if (nav_last_ground(repair->change->after, from, to, polygon, out) &&
            out->position.y >= SMALLER(from.y, to.y) - SAME_FLOOR_MM &&
            out->position.y <= LARGER(from.y, to.y) + SAME_FLOOR_MM)
            return true;
        to = is_link ? start : from;
        corner -= is_link || share >= 1;
    }
    return false;
}

// With no way to its goal, it goes round the obstacles that it can, up to the one that seals its
// route.
static void aim_at_last_cut(room *self, const agent *mover, const path_repair *repair,
                            move_request *reroute) {
    nav_spot end = polyline_end(path_of(mover)), last;
    if (!profile_of(self, mover)->approach && end.polygon != NAV_NONE &&
        !moves_goal_is_in_reach(self, mover) &&
        find_last_in_reach(self, repair, end.polygon, &last) &&
        vec3_distance(last.position, end.position) > WORTH_WALKING_MM)
        request_fall_short(self, mover, reroute, last.position);
}

// An obstacle covers its landing, so it goes on from its place in the air to the ground beside
// that.
static bool divert_landing(room *self, path_repair *repair, nav_spot landing) {
    nav_corner *ends = &repair->after->items[repair->first];
    if (!ground_step_out(self, repair->change, landing, &ends[1].spot))
        return false;
    vec3 point = repair->at.point;
    ends[0].spot =
        (nav_spot){repair->carried ? ground_carry(repair->change, point) : point, NAV_NONE};
    ends[1].link = NAV_NONE;
    repair->at.fraction = JUST_ALOFT;
    repair->cut = true;
    return true;
}

// `here` is where it stands, or took off from.
static nav_spot find_refuge(room *self, const path_repair *repair, nav_spot here, vec3 point) {
    const ground_change *change = repair->change;
    nav_spot refuge;
    if (!repair->at.airborne && ground_step_out(self, change, here, &refuge))
        return refuge;
    refuge = ground_nearest_refuge(self, change, here,
                                   repair->carried ? ground_carry(change, point) : point);
    return repair->at.airborne ? refuge : ground_keep_to_near_side(self, change, here, refuge);
}

void repair_agent(room *self, agent *mover, const ground_change *change, bool announce,
                  repaired_list *unpublished) {
    polyline route = path_of(mover);
    path_repair repair = {change, &self->other_path, &self->path, motion_of(mover)->flies,
                          .at = path_point_of(self, mover)};
    nav_spot here = polyline_spot(route, change->before, repair.at);
    nav_spot footing = repair.at.airborne ? route.corners[repair.at.segment + 1].spot : here;
    vec3 point = repair.at.airborne ? repair.at.point : here.position;
    repair.carried = ground_is_on_moved_part(change, footing);
    charge(self, (uint64_t)WORK_TO_TRACE * (route.count + 1));
    map_corners(&repair, route, here);
    mend_clipped_segments(self, &repair);
    repair.first = repair.at.segment;
    repair.last = repair.first + (repair.at.fraction > 0 || repair.at.airborne);
    bool is_lost = repair.after->items[repair.last].spot.polygon == NAV_NONE;
    nav_spot refuge = here;
    if (!is_lost)
        find_stretch(&repair);
    else if (repair.at.airborne && divert_landing(self, &repair, footing))
        is_lost = false;
    else
        refuge = find_refuge(self, &repair, here, point);
    if (is_lost && refuge.polygon == NAV_NONE && mover->frame != WORLD_FRAME) {
        repair_set_down(self, mover, change, unpublished);
        return;
    }
    announce |= !is_lost && keep_end_clear(&repair);
    if (!announce && !change->changes_frame &&
        (is_lost ? here.polygon == NAV_NONE && refuge.polygon == NAV_NONE && !repair.at.airborne
                 : is_untouched(&repair, route)))
        return;

    trajectory_remember(self, mover, change->before_id);
    if (repair.carried)
        carry_along(self, change, mover);
    bool is_under_way = moves_is_held_up(mover) ||
                        (is_moving(self, mover) && is_routed(published_move(mover)->strategy));
    bool reroutes = is_under_way && (is_lost || repair.cut);
    move_request reroute = moves_repeat_request(self, mover);
    if (reroutes || repair.cut)
        moves_block(mover);
    if (is_lost) {
        moves_displace_to(self, mover, refuge);
    } else {
        adopt_stretch(self, mover, &repair);
        if (!commit_stretch(self, mover, &repair, announce))
            return;
    }
    if (reroutes && ground_is_recut(change))
        aim_at_last_cut(self, mover, &repair, &reroute);
    array_push(unpublished, {mover, reroutes, reroute});
}

void repair_if_way_opened(room *self, agent *mover, repaired_list *unpublished) {
    bool is_listed = unpublished->count && array_last(unpublished)->mover == mover;
    if ((is_listed && array_last(unpublished)->reroutes) || !moves_may_go_on(self, mover))
        return;
    unpublished->count -= is_listed;
    array_push(unpublished, {mover, true, moves_repeat_request(self, mover)});
}
