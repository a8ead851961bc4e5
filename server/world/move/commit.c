// The last steps of a move: through the version gate, and out to its viewers.
#include "nav/polygon.h"
#include "world/core/alarms.h"
#include "world/fairness/claim.h"
#include "world/move/private.h"
#include "world/space/agent_index.h"
#include "world/vision/visibility.h"

// An agent that has no ground left at all stands on no polygon.
static bool corners_are_on_their_polygons(const nav_view *view, polyline path) {
    for (uint32_t i = 0; i < path.count; i++) {
        nav_spot spot = path.corners[i].spot;
        if (nav_is_open(view, spot.polygon) &&
            !nav_polygon_holds(nav_polygon_at(view->surface, spot.polygon),
                               nav_xz_of(spot.position)))
            return false;
    }
    return true;
}

static gate_result pass_gate(const room *self, gate *own, const new_move *next) {
    if (!next->path)
        return gate_commit_again(own, next->token, self->generation);
    if (next->complete && next->path->count == 1)
        return gate_commit_standing(own, next->token, self->generation, next->path->items[0].spot);
    return gate_commit(own, next->token, self->generation, next->complete, next->path);
}

gate_result commit_move(room *self, agent *mover, const new_move *next) {
    agent_moves *own = mover->moves;
    path_point start = {0};
    if (!next->path) {
        start = path_point_of(self, mover);
        start.point = agent_position(self, mover);
    }
    bool tells_claim =
        next->balance.received && self->moves->listener.believed && next->path && next->path->count;
    believed_claim claim = tells_claim ? describe_claim(self, mover, next) : (believed_claim){0};
    trajectory_remember(self, mover, view_id_of(self, mover));
    gate_result result = pass_gate(self, &own->gate, next);
    if (result != GATE_PASSED)
        return result;
    if (next->path)
        mover->frame = next->frame;
    polyline path = gate_path(&own->gate);
    ASSERT(corners_are_on_their_polygons(view_of(self, mover), path));
    agent_move move = next->fields;
    move.agent_id = mover->id;
    move.version = own->gate.committed;
    move.epoch = own->epoch;
    move.generation = self->generation;
    trajectory_start(self, mover, path, next->path ? polyline_start(path) : start, &move);
    if (tells_claim)
        self->moves->listener.believed(self, mover, &claim);
    index_note_move(self, mover, next->balance.received || move.start_time < self->now);
    charge(self, path.count);
    own->unpublished = true;
    if (next->path) {
        own->goal_number += !next->is_steered;
        own->steering = next->steering;
        own->goal = next->goal;
        fairness_note_move(self, mover, next->goal.terms, next->balance);
    }
    bool arrives = !is_standing(move.strategy) && own->steering == STEERED_TO_GOAL;
    alarm_set(self, mover, ALARM_ARRIVAL, arrives ? motion_of(mover)->end_time : ROOM_NEVER);
    return GATE_PASSED;
}

void commit_remainder(room *self, agent *mover, uint32_t speed, uint32_t corrections) {
    new_move next = {.token = gate_begin(&mover->moves->gate, self->generation),
                     .fields = *published_move(mover)};
    agent_move *move = &next.fields;
    move->speed = speed;
    if (!is_moving(self, mover) && mover->alarms[ALARM_ARRIVAL] == ROOM_NEVER) {
        move->strategy = STRATEGY_STOP;
        move->corrections = move->speed = 0;
        move->wall_normal.is_set = false;
    }
    move->sync = SYNC_UPDATE;
    move->corrections = (move->corrections & CORRECTION_CUT_SHORT) | corrections;
    move->grant_id = 0;
    move->start_time = self->now;
    commit_move(self, mover, &next);
}

void commit_standing(room *self, agent *mover, nav_spot spot) {
    // A new agent has nothing in reserve.
    claim_balance balance =
        path_of(mover).count ? claim_balance_in_place(self, mover) : (claim_balance){0};
    optional_vec3 face = is_moving(self, mover) ? (optional_vec3){0} : published_move(mover)->face;
    new_move next = {
        .token = gate_begin(&mover->moves->gate, self->generation),
        .path = &(nav_path){&(nav_corner){spot, NAV_NONE}, 1, 1},
        .frame = mover->frame,
        .complete = true,
        .fields = {.strategy = STRATEGY_STOP, .face = face, .start_time = self->now},
        .goal = {.point = spot.position},
        .balance = balance,
    };
    commit_move(self, mover, &next);
}

void moves_repair_path(room *self, agent *mover, const nav_path *stretch, path_point start,
                       bool keeps_end_time) {
    trajectory *moving = mover->trajectory;
    double walked = polyline_walked(moving->path, path_point_of(self, mover));
    uint64_t end_time = moving->motion.end_time;
    gate_repair(&mover->moves->gate, stretch);
    moving->path = gate_path(&mover->moves->gate);
    ASSERT(corners_are_on_their_polygons(view_of(self, mover), moving->path));
    moving->motion =
        motion_start(moving->path, start, self->now, moving->motion.speed, moving->motion.flies);
    if (keeps_end_time)
        moving->motion.end_time = end_time;
    index_note_move(self, mover, false);
    fairness_note_repair(self, mover, walked - polyline_walked(moving->path, start));
}

void raise_epoch(agent *mover) {
    mover->moves->epoch++;
    mover->moves->carrier = 0;
    mover->moves->is_delayed = false;
}

void publish_move(room *self, agent *mover, uint32_t sequence) {
    publish_answer(self, mover, sequence, NULL);
}

void publish_answer(room *self, agent *mover, uint32_t sequence, const move_frame *for_owner) {
    ASSERT(published_move(mover)->epoch == mover->moves->epoch);
    mover->moves->unpublished = false;
    if (self->moves->listener.before_publishing)
        self->moves->listener.before_publishing(self, mover);
    visibility_publish_move(self, mover, sequence, for_owner);
    self->moves->observer.published(self, mover);
}

bool publish_epoch(room *self, agent *mover) {
    if (published_move(mover)->epoch == mover->moves->epoch)
        return false;
    commit_remainder(self, mover, motion_of(mover)->speed, CORRECTION_SOURCE_REPLACED);
    publish_move(self, mover, 0);
    return true;
}
