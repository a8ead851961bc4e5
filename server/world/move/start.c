// A request from its start to its answer: version, source, goal, path and commit.
#include "world/core/alarms.h"
#include "world/fairness/claim.h"
#include "world/fairness/grants.h"
#include "world/move/private.h"

// An owner's move that leaves the ground goes at no less than this part of the full speed.
#define SLOWEST_CROSSING_DIVISOR 10

void fail_move(room *self, agent *mover, const pending_move *started, refusal why) {
    publish_epoch(self, mover);
    request_refuse(self, mover, &started->request, why);
}

static agent_move describe_move(const agent *mover, const pending_move *started, bool stands) {
    const move_request *request = &started->request;
    const move_intent *intent = &request->intent;
    agent_move move = {
        .strategy = intent->strategy,
        .sync = intent->sync,
        .start_time = started->start_time,
        .speed = request_speed(mover, request),
        .face = intent->face,
        .wall_normal = started->wall_normal,
        .corrections = request->corrections,
        .grant_id = needs_grant(request) ? intent->grant_id : 0,
        .extra = request->extra,
        .extra_size = (uint32_t)intent->extra_size,
    };
    if (request->sender.kind == SENDER_PLAYER && move.speed && intent->speed > move.speed)
        move.corrections |= CORRECTION_SPEED_CLAMPED;
    vec3 towards = {started->goal.x - started->source.position.x, 0,
                    started->goal.z - started->source.position.z};
    if (stands && !intent->face.is_set && (towards.x || towards.z))
        move.face = (optional_vec3){true, towards};
    return move;
}

static active_goal describe_goal(const agent *mover, const pending_move *started) {
    const move_request *request = &started->request;
    const move_intent *intent = &request->intent;
    const grant_input *given = request_grant(mover, request);
    bool knocked_back = intent->strategy == STRATEGY_KNOCKBACK && is_forced(request);
    active_goal goal = {
        .point = started->goal,
        .face = intent->face,
        .stopping_distance = intent->stopping_distance,
        .terms.asked_speed = needs_grant(request) ? 0 : intent->speed,
        .terms.fixed_speed = request->fixed_speed,
        .terms.runs_to_end =
            knocked_back || intent->strategy == STRATEGY_DASH || is_flight(intent->strategy),
        .knocked_back = knocked_back,
        .changed_frame = started->frame != mover->frame,
        .lands_anywhere = is_flight(intent->strategy) && (!given || given->land_anywhere),
        .is_servers = request->is_servers,
        .comes_near = request->comes_near,
        .flees = intent->flee != 0,
        .stops_on_contact = given ? given->stop_on_contact : intent->stop_on_contact,
        .range = intent->range,
        .strategy = (uint8_t)intent->strategy,
        .extra_size = (uint8_t)intent->extra_size,
    };
    memcpy(goal.extra, request->extra, sizeof goal.extra);
    note_if_blocked(mover, started, &goal);
    return goal;
}

static bool is_unpredictable(room *self, const agent *mover, const pending_move *started,
                             vec3 end) {
    const move_request *request = &started->request;
    if (request->sender.kind == SENDER_CONTROL)
        return mover->owner || is_forced(request);
    return needs_grant(request) && published_move(mover)->epoch == mover->moves->epoch &&
           (started->is_unforeseen || direct_path_surprises_owner(self, mover, started, end));
}

static void answer(room *self, agent *mover, const move_request *request) {
    const sender *from = &request->sender;
    bool is_players = from->kind == SENDER_PLAYER;
    if (is_players)
        count_answer(self);
    move_frame frame;
    publish_answer(self, mover, is_players && !from->gone ? request->intent.sequence : 0,
                   frame_of_answer(self, mover, request, &frame));
    if (from->kind == SENDER_CONTROL)
        reply_to(self, &(room_input){.kind = INPUT_MOVE_AGENT, .tag = from->tag},
                 (room_reply){.move = published_move(mover)});
}

static bool goes_nowhere(const nav_path *path) {
    return path->count == 1 || (path->count == 2 && vec3_equal(path->items[0].spot.position,
                                                               path->items[1].spot.position));
}

// Nothing interrupts a crossing, so an owner who could hang in one would keep the battle server
// waiting, and pass a door long after it shut.
static void speed_up_crossing(const agent *mover, move_request *request, const nav_path *path) {
    uint32_t slowest = mover->speed / SLOWEST_CROSSING_DIVISOR;
    if (!mover->owner || request->sender.kind == SENDER_CONTROL || !request->intent.speed ||
        request->intent.speed >= slowest)
        return;
    bool leaves_ground = request->intent.strategy == STRATEGY_FLY;
    for (uint32_t i = 0; i + 1 < path->count; i++)
        leaves_ground |= path->items[i].link != NAV_NONE;
    if (!leaves_ground)
        return;
    request->intent.speed = slowest;
    request->corrections |= CORRECTION_SPEED_CLAMPED;
}

static void fail_incomplete(room *self, agent *mover, const pending_move *started) {
    refusal why = refused_off_mesh(profile_of(self, mover), view_of(self, mover), started->goal,
                                   "the target cannot be reached");
    why.reason = REASON_INCOMPLETE_PATH;
    if (started->request.sender.kind == SENDER_PLAYER)
        claim_excuse_if_misled(self, mover, &started->request.intent);
    fail_move(self, mover, started, why);
}

// Nobody need be told of a move that changes nothing, but an order goes on from its arrival.
static void stay(room *self, agent *mover, const pending_move *started) {
    if (!started->request.is_step) {
        note_if_blocked(mover, started, &mover->moves->goal);
        return;
    }
    mover->moves->goal = describe_goal(mover, started);
    self->moves->observer.stepped(mover, &started->request);
    alarm_set(self, mover, ALARM_ARRIVAL, self->now);
}

void finish_move(room *self, agent *mover, pending_move *started, bool complete,
                 const nav_path *path) {
    move_request *request = &started->request;
    bool stands = complete && goes_nowhere(path), is_rooms = request->sender.kind == SENDER_ROOM;
    if (stands && is_rooms && !is_moving(self, mover)) {
        stay(self, mover, started);
        return;
    }
    speed_up_crossing(mover, request, path);
    const nav_path stand = {&(nav_corner){started->source, NAV_NONE}, 1, 1};
    // After a repair the epoch has risen, which voids claims on the way behind unless it was
    // carried.
    started->balance.is_led = is_rooms && (!mover->moves->unpublished || mover->moves->carrier);
    new_move next = {started->token,
                     stands ? &stand : path,
                     started->frame,
                     complete,
                     describe_move(mover, started, stands),
                     describe_goal(mover, started),
                     .balance = started->balance};
    if (complete && is_unpredictable(self, mover, started, array_last(next.path)->spot.position))
        raise_epoch(mover);
    gate_result result = commit_move(self, mover, &next);
    ASSERT(result == (complete ? GATE_PASSED : GATE_INCOMPLETE_PATH));
    if (result != GATE_PASSED) {
        fail_incomplete(self, mover, started);
        return;
    }
    if (needs_grant(request))
        grant_spend(mover, request->intent.grant_id);
    itinerary_adopt(mover, request);
    if (request->is_step)
        self->moves->observer.stepped(mover, request);
    self->moves->observer.committed(self, mover, request);
    answer(self, mover, request);
}

void replace_source(const room *self, const agent *mover, pending_move *started) {
    find_landing(self, mover, &started->source);
    started->believed = false;
    started->balance = path_point_of(self, mover).airborne
                           ? claim_balance_in_place(self, mover)
                           : claim_start_in_place(self, mover, &started->source);
}

void correct_owner(agent *mover, pending_move *started) {
    raise_epoch(mover);
    fairness_note_correction(mover);
    started->request.corrections |= CORRECTION_SOURCE_REPLACED;
}

static void report_violation(room *self, const agent *mover, vec3 claimed, const char *rule) {
    vec3 expected = agent_world_position(self, mover, self->now);
    claimed = point_in_frame(self, claimed, mover->frame, WORLD_FRAME);
    emit(self, &(room_output){.kind = OUTPUT_VIOLATION,
                              .violation = {mover->owner, mover->id, claimed, expected, rule}});
}

static void check_source(room *self, agent *mover, pending_move *started) {
    optional_vec3 source = started->request.intent.source;
    if (source.is_set) {
        vec3 claimed = to_ground(profile_of(self, mover), source.value);
        claim_ruling ruling = claim_judge(self, mover, claimed);
        if (ruling.broken_rule &&
            vec3_distance(claimed, agent_position(self, mover)) <= SAME_PLACE_MM) {
            replace_source(self, mover, started);
            return;
        }
        if (ruling.broken_rule && !request_is_excused(self, mover, &started->request))
            report_violation(self, mover, source.value, ruling.broken_rule);
        if (!ruling.broken_rule || (!self->movement.enforce && ruling.on_ground)) {
            started->source = ruling.spot;
            started->believed = true;
            started->balance = ruling.balance;
            mover->moves->is_delayed &= mover->moves->waiting.count > 0;
            started->balance.received = started->request.received;
            return;
        }
        correct_owner(mover, started);
    }
    replace_source(self, mover, started);
}

static refusal find_goal(room *self, const agent *mover, pending_move *started) {
    const move_intent *intent = &started->request.intent;
    const agent_profile *profile = profile_of(self, mover);
    vec3 from = started->source.position, target = intent->target.value;
    bool is_warp = is_forced(&started->request) && intent->strategy == STRATEGY_TELEPORT;
    if (!is_warp && !nav_is_open(view_of(self, mover), started->source.polygon))
        return refused_off_mesh(profile, view_of(self, mover), from,
                                "the room has no ground left for the agent's profile");
    started->goal = from;
    if (is_standing(intent->strategy))
        return not_refused();
    bool is_relative = intent->relative && !intent->target_agent;
    if (is_relative)
        started->goal = (vec3){from.x + target.x, from.y + target.y, from.z + target.z};
    else if (!intent->target_agent)
        started->goal = to_ground(profile, target);
    refusal why = check_position((optional_vec3){true, started->goal}, "");
    if (why.reason || !(is_routed(intent->strategy) || is_flight(intent->strategy)))
        return why;
    if (is_relative)
        why = admit_target(self, mover, &started->request, started->goal);
    const move_request *request = &started->request;
    started->goal = aims_freely(request) ? request->aim : request->target.position;
    return why;
}

void start_move(room *self, agent *mover, const move_request *request) {
    void_pending(self, mover, refused_as(REASON_STALE_VERSION, "a newer intent came first"));
    charge(self, WORK_TO_START_MOVE);
    pending_move started = {.request = *request, .start_time = self->now, .frame = mover->frame};
    started.token = gate_begin(&mover->moves->gate, self->generation);
    check_source(self, mover, &started);
    refusal why = find_goal(self, mover, &started);
    if (why.reason) {
        fail_move(self, mover, &started, why);
    } else if (is_routed(request->intent.strategy)) {
        route_move(self, mover, &started);
    } else {
        bool leaves_frame =
            is_flight(request->intent.strategy) && started.request.target_frame != mover->frame;
        if (!leaves_frame || !leap_to_frame(self, mover, &started, &self->path))
            direct_path(self, mover, &started, &self->path);
        started.is_unforeseen |=
            leaves_frame ||
            (needs_grant(request) && is_flight(request->intent.strategy) &&
             leap_met_moving_part(self, mover, request, array_last(&self->path)->spot)) ||
            (request->part && request->intent.strategy == STRATEGY_DASH &&
             dash_met_moving_edge(self, mover, &started, array_last(&self->path)->spot));
        finish_move(self, mover, &started, true, &self->path);
    }
}
