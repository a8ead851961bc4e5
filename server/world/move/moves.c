// What the rest of the room does to an agent's moves.
#include <string.h>

#include "world/core/alarms.h"
#include "world/move/private.h"
#include "world/space/agent_index.h"

void moves_open(room *self, move_observer observer) {
    self->moves = NEW(room_moves, 1);
    self->moves->observer = observer;
}

void moves_close(room *self) {
    free(self->moves);
}

void moves_listen(room *self, moves_listener listener) {
    self->moves->listener = listener;
}

void moves_add_agent(room *self, agent *mover, nav_spot spot, optional_vec3 face, uint32_t epoch) {
    mover->moves = NEW(agent_moves, 1);
    *mover->moves = (agent_moves){.gate = {.life = ++self->moves->lives}, .epoch = epoch};
    mover->trajectory->published.face = face;
    commit_standing(self, mover, spot);
    mover->moves->unpublished = false;
}

void moves_free_agent(agent *mover) {
    gate_free(&mover->moves->gate);
    array_free(&mover->moves->waiting);
    array_free(&mover->moves->offered.stops);
    array_free(&mover->moves->active.stops);
    free(mover->moves->pending);
    free(mover->moves);
}

void moves_submit(room *self, agent *mover, move_request *request) {
    ASSERT(request->sender.kind == SENDER_ROOM);
    if (!admit_request(self, mover, request).reason)
        queue_submit(self, mover, request);
}

bool moves_are_waiting(const agent *mover) {
    return mover->moves->pending || mover->moves->waiting.count;
}

void moves_arrive(room *self, agent *mover) {
    fairness_note_progress(self, mover);
    if (arrival_is_put_off(mover))
        return;
    const agent_move *move = published_move(mover);
    arrived_event arrived = {
        mover->id, move->version,
        point_in_frame(self, move->corners[move->corner_count - 1], mover->frame, WORLD_FRAME),
        mover->moves->goal.is_blocked, mover->moves->goal.touched_agent};
    if (self->moves->observer.arrives(self, mover, &arrived))
        emit(self, &(room_output){.kind = OUTPUT_ARRIVED, .arrived = arrived});
}

// Ends the path at the far side of the link or leap that the agent is on.
static void finish_crossing(room *self, agent *mover) {
    polyline route = path_of(mover);
    path_point at = path_point_of(self, mover);
    self->path.count = 0;
    for (uint32_t i = 0; i <= at.segment + 1; i++)
        array_push(&self->path, route.corners[i]);
    array_last(&self->path)->link = NAV_NONE;
    bool is_cut = self->path.count < route.count;
    mover->moves->goal.point = array_last(&self->path)->spot.position;
    mover->moves->goal.stopping_distance = 0;
    mover->moves->goal.awaits_way = mover->moves->goal.is_ashore = false;
    trajectory_remember(self, mover, view_id_of(self, mover));
    moves_repair_path(self, mover, &self->path, at, false);
    commit_remainder(self, mover, motion_of(mover)->speed, is_cut ? CORRECTION_CUT_SHORT : 0);
}

static bool is_unforced(const move_request *request) {
    return !is_forced(request);
}

static void stop_unless(room *self, agent *mover, bool runs_on) {
    nav_spot landing;
    raise_epoch(mover);
    if (runs_on && is_moving(self, mover))
        commit_remainder(self, mover, motion_of(mover)->speed, 0);
    else if (find_landing(self, mover, &landing))
        commit_standing(self, mover, landing);
    else
        finish_crossing(self, mover);
    publish_move(self, mover, 0);
}

// A knockback runs on, or goes on waiting, since it moves the rooted and the dead too.
void moves_halt(room *self, agent *mover) {
    stop_unless(self, mover, mover->moves->goal.knocked_back);
    void_pending(self, mover, refused_as(REASON_STALE_VERSION, "the agent was stopped"));
    queue_refuse(self, mover, is_unforced, refused_as(REASON_IMMOBILE, "the agent was stopped"));
    moves_serve_queue(self, mover);
}

static bool is_not_servers(const move_request *request) {
    return !request->is_servers;
}

void moves_command(room *self, agent *mover) {
    const active_goal goal = mover->moves->goal;
    const refusal why = refused_as(REASON_IMMOBILE, "the agent is commanded");
    if (!mover->owner)
        return;
    if (mover->moves->pending && is_not_servers(&mover->moves->pending->request))
        void_pending(self, mover, why);
    queue_refuse(self, mover, is_not_servers, why);
    stop_unless(self, mover, goal.is_servers);
    if (goal.is_servers && goal.awaits_way)
        mover->moves->goal = goal;
    moves_carry_on(self, mover, NULL);
}

// A claim may lie behind the agent on its route, so the part that it was made to walk is dropped.
void moves_release(room *self, agent *mover) {
    fairness_note_release(self, mover);
    // A route still with a worker would be dated from within the command, so it starts again.
    if (mover->owner && mover->moves->pending)
        moves_carry_on(self, mover, NULL);
    polyline route = path_of(mover);
    path_point at = path_point_of(self, mover);
    if (!mover->owner || route.count == 1 || mover->moves->goal.terms.runs_to_end)
        return;
    self->path.count = 0;
    for (uint32_t i = at.segment; i < route.count; i++)
        array_push(&self->path, route.corners[i]);
    charge(self, WORK_TO_TRACE + self->path.count);
    path_point start = {.fraction = at.airborne ? at.fraction : 0,
                        .point = motion_point(motion_of(mover), route, self->now),
                        .airborne = at.airborne};
    self->path.items[0].spot = polyline_spot(route, view_of(self, mover), at);
    trajectory_remember(self, mover, view_id_of(self, mover));
    moves_repair_path(self, mover, &self->path, start, true);
}

void moves_retime(room *self, agent *mover) {
    const move_terms *terms = &mover->moves->goal.terms;
    uint32_t speed = terms->asked_speed ? SMALLER(terms->asked_speed, mover->speed) : mover->speed;
    bool goes_at_own_speed = is_moving(self, mover) && !terms->fixed_speed;
    if (!speed && (goes_at_own_speed || mover->moves->pending)) {
        moves_halt(self, mover);
        return;
    }
    if (goes_at_own_speed && speed != motion_of(mover)->speed) {
        commit_remainder(self, mover, speed, 0);
        publish_move(self, mover, 0);
    }
    moves_restart_search(self, mover);
    moves_serve_queue(self, mover);
}

void moves_refuse_all(room *self, agent *mover, refusal why) {
    void_pending(self, mover, why);
    queue_refuse(self, mover, NULL, why);
}

void moves_shut_down(room *self, agent *mover, refusal why) {
    moves_refuse_all(self, mover, why);
    mover->moves->job = NULL;
}

static bool is_owners(const move_request *request) {
    return request->sender.kind == SENDER_PLAYER;
}

void moves_refuse_owner(room *self, agent *mover, refusal why) {
    const pending_move *pending = mover->moves->pending;
    if (pending && pending->request.sender.kind == SENDER_PLAYER)
        void_pending(self, mover, why);
    queue_refuse(self, mover, is_owners, why);
}

void moves_forget_connection(agent *mover) {
    agent_moves *own = mover->moves;
    if (own->pending)
        own->pending->request.sender.gone = true;
    for (uint32_t i = 0; i < own->waiting.count; i++)
        own->waiting.items[i].sender.gone = true;
}

void moves_forget_requests(agent *mover) {
    mover->moves->owners_last = (last_request){0};
}

void moves_outdate_search(agent *mover) {
    if (mover->moves->pending)
        mover->moves->pending->token.generation = 0; // No room's.
}

static void void_claims(agent *mover, uint32_t carrier) {
    pending_move *pending = mover->moves->pending;
    queue_drop_claims(mover, carrier);
    if (pending && !(carrier && pending->request.part == carrier))
        pending->believed = false;
    raise_epoch(mover);
}

void moves_displace(room *self, agent *mover, uint32_t corrections) {
    void_claims(mover, 0);
    commit_remainder(self, mover, motion_of(mover)->speed, corrections);
}

void moves_displace_to(room *self, agent *mover, nav_spot spot) {
    const active_goal goal = mover->moves->goal;
    bool was_to_arrive = mover->alarms[ALARM_ARRIVAL] != ROOM_NEVER;
    void_claims(mover, 0);
    commit_standing(self, mover, spot);
    if (!goal.awaits_way)
        return;
    mover->moves->goal = goal;
    if (was_to_arrive)
        alarm_set(self, mover, ALARM_ARRIVAL, self->now);
}

void moves_carry(room *self, agent *mover, uint32_t part, uint32_t corrections) {
    agent_moves *own = mover->moves;
    uint32_t since = own->carrier == frame_of_part(part) ? own->carried_since : own->epoch;
    void_claims(mover, frame_of_part(part));
    own->carrier = frame_of_part(part);
    own->carried_since = since;
    moves_retell(self, mover, corrections);
}

void moves_retell(room *self, agent *mover, uint32_t corrections) {
    commit_remainder(self, mover, motion_of(mover)->speed, corrections);
}

static void turn(optional_vec3 *direction, const transform *carry) {
    direction->value = transform_direction(carry, direction->value);
}

void moves_turn(agent *mover, const transform *carry) {
    pending_move *pending = mover->moves->pending;
    turn(&mover->trajectory->published.face, carry);
    turn(&mover->trajectory->published.wall_normal, carry);
    turn(&mover->moves->goal.face, carry);
    // They are read again when they start, but these decide when that is.
    for (uint32_t i = 0; i < mover->moves->waiting.count; i++) {
        optional_vec3 *claim = &mover->moves->waiting.items[i].intent.source;
        if (claim->is_set)
            claim->value = transform_point(carry, claim->value);
    }
    if (!pending)
        return;
    turn(&pending->request.intent.face, carry);
    pending->source.position = transform_point(carry, pending->source.position);
}

static void forget_part(uint32_t *part) {
    *part = *part ? NO_SUCH_PART : 0;
}

void moves_forget_parts(agent *mover) {
    agent_moves *own = mover->moves;
    own->carrier = 0;
    forget_part(&own->owners_last.part);
    forget_part(&own->servers_last.part);
    forget_part(&own->offered.part);
    forget_part(&own->active.part);
    if (own->pending)
        forget_part(&own->pending->request.part);
    for (uint32_t i = 0; i < own->waiting.count; i++)
        forget_part(&own->waiting.items[i].part);
}

uint32_t moves_goals(agent *mover, vec3 *goals[MOVE_GOAL_LIMIT]) {
    pending_move *pending = mover->moves->pending;
    uint32_t count = 0;
    if (!mover->moves->goal.is_ashore)
        goals[count++] = &mover->moves->goal.point;
    if (pending)
        goals[count++] = &pending->goal;
    if (pending && pending->request.true_goal.is_set && !true_goal_is_ashore(mover, pending))
        goals[count++] = &pending->request.true_goal.value;
    return count;
}

// A repeat that waits for a landing has a copy of the goal, or of a point short of it.
void moves_note_carried_goals(const room *self, agent *mover) {
    agent_moves *own = mover->moves;
    own->goal.is_ashore = false;
    for (uint32_t i = 0; own->goal.awaits_way && i < own->waiting.count; i++) {
        move_request *waiting = &own->waiting.items[i];
        if (!is_repeat(waiting))
            continue;
        bool comes_near = waiting->comes_near;
        *waiting = moves_repeat_request(self, mover);
        waiting->comes_near = comes_near;
    }
}

move_request moves_repeat_request(const room *self, const agent *mover) {
    const active_goal *goal = &mover->moves->goal;
    move_request repeat = {.arrived = self->now,
                           .is_servers = goal->is_servers,
                           .comes_near = goal->comes_near,
                           .fixed_speed = goal->terms.fixed_speed};
    repeat.intent = (move_intent){
        .agent_id = mover->id,
        .strategy = goal->strategy,
        .sync = SYNC_UPDATE,
        .target = {true, to_wire(profile_of(self, mover), goal->point)},
        .face = goal->face,
        .speed = goal->terms.asked_speed,
        .stopping_distance = goal->stopping_distance,
        .extra_size = goal->extra_size,
        .range = goal->range,
    };
    if (goal->flees) {
        polyline route = path_of(mover);
        double left = polyline_distance(route, path_point_of(self, mover), route.count - 1);
        repeat.intent.flee = LARGER(1, saturate(left));
    }
    memcpy(repeat.extra, goal->extra, goal->extra_size);
    return repeat;
}

move_request moves_step_of(const move_request *order) {
    move_request step = *order;
    step.sender = (sender){.kind = SENDER_ROOM};
    step.intent.sync = SYNC_UPDATE;
    step.corrections = 0;
    step.is_step = step.comes_near = true;
    step.itinerary = order->itinerary ? ITINERARY_ACTIVE : ITINERARY_NONE;
    return step;
}

uint32_t moves_full_speed(const agent *mover, const move_request *order) {
    uint32_t asked = order->given.speed;
    if (is_held(mover))
        return 0;
    return asked && (order->fixed_speed || asked < mover->speed) ? asked : mover->speed;
}

bool moves_stop_on_contact(const agent *mover) {
    return mover->moves->goal.stops_on_contact;
}

void moves_touch(room *self, agent *mover, double time, uint32_t touched_agent) {
    polyline route = path_of(mover);
    active_goal *goal = &mover->moves->goal;
    ASSERT(goal->stops_on_contact && route.count > 1);
    path_point at = path_point_of(self, mover);
    self->path.count = 0;
    for (uint32_t i = 0; i < route.count; i++)
        array_push(&self->path, route.corners[i]);
    double left = polyline_distance(route, at, route.count - 1) -
                  (time - (double)self->now) * motion_of(mover)->speed / 1000;
    path_stop_short(view_of(self, mover), &self->path, saturate(fmax(0, left)));
    polyline cut = {self->path.items, self->path.count};
    path_point start = polyline_point(cut, cut.count - 1, 0, false);
    goal->touched_agent = touched_agent;
    goal->stops_on_contact = goal->is_blocked = false;
    mover->trajectory->published.wall_normal.is_set = false;
    trajectory_remember(self, mover, view_id_of(self, mover));
    moves_repair_path(self, mover, &self->path, start, false);
    index_note_move(self, mover, true);
    moves_displace(self, mover, CORRECTION_CUT_SHORT);
    publish_move(self, mover, 0);
    // Before anything that waited can take the move's place.
    if (alarm_rings(self, mover, ALARM_ARRIVAL))
        moves_arrive(self, mover);
    alarms_reschedule(self, mover);
    moves_carry_on(self, mover, NULL);
}

// The stopgap already committed is published only if nothing better takes its place at once.
void moves_carry_on(room *self, agent *mover, move_request *reroute) {
    uint64_t stopgap = mover->moves->gate.committed;
    moves_restart_search(self, mover);
    moves_serve_queue(self, mover);
    if (reroute && mover->moves->gate.committed == stopgap && !moves_are_waiting(mover))
        moves_submit(self, mover, reroute);
    if (mover->moves->unpublished)
        publish_move(self, mover, 0);
}
