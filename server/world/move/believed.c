// Where a believed claim has parted from the published move, for the room's listener.
#include "world/move/private.h"

// So far back, a claim that is only beside its route is not taken for a longer walk.
#define PARTING_MM 3000

static nav_spot spot_on_move(const room *self, const agent *mover, path_point at, frame_id frame) {
    const nav_view *view = view_of(self, mover);
    if (at.airborne || frame != mover->frame ||
        !nav_is_open(view, path_of(mover).corners[at.segment].spot.polygon))
        return (nav_spot){point_in_frame(self, at.point, mover->frame, frame), NAV_NONE};
    return polyline_spot(path_of(mover), view, at);
}

believed_claim describe_claim(const room *self, const agent *mover, const new_move *next) {
    const motion *moving = motion_of(mover);
    uint64_t time = LARGER(next->fields.start_time, moving->start_time);
    path_point at = motion_at(moving, path_of(mover), time);
    believed_claim claim = {.published = spot_on_move(self, mover, at, next->frame),
                            .claimed = next->path->items[0].spot};
    double apart = vec3_distance_xz(claim.published.position, claim.claimed.position);
    if (time <= moving->end_time + client_lag_limit(self) &&
        !is_flight(published_move(mover)->strategy))
        at = polyline_before(path_of(mover), at, apart + PARTING_MM);
    claim.parted = spot_on_move(self, mover, at, next->frame);
    return claim;
}
