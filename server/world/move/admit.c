// The first step of a move: may this sender ask for it?
#include <string.h>

#include "nav/locate.h"
#include "world/fairness/claim.h"
#include "world/fairness/grants.h"
#include "world/move/private.h"
#include "world/vision/visibility.h"

#define SNAP_NOTICE_MM 10

void request_reject(room *self, const agent *mover, const move_request *request,
                    move_rejected rejected) {
    const sender *from = &request->sender;
    if (from->kind == SENDER_CONTROL) {
        reply_plainly(self, &(room_input){.kind = INPUT_MOVE_AGENT, .tag = from->tag},
                      rejected.refusal);
    } else if (from->kind == SENDER_PLAYER) {
        rejected.agent_id = request->intent.agent_id;
        rejected.sequence = request->intent.sequence;
        agent_move current;
        move_frame frame;
        if (mover && mover->owner == from->player_id) {
            current = *published_move(mover);
            if (frame_of_answer(self, mover, request, &frame))
                current.frame = &frame;
            rejected.current = &current;
        }
        count_answer(self);
        emit_to_player(self, from->gone ? NULL : find_player(self, from->player_id),
                       (room_output){.kind = OUTPUT_REJECTED, .rejected = &rejected});
    }
}

void request_refuse(room *self, const agent *mover, const move_request *request, refusal why) {
    request_reject(self, mover, request, (move_rejected){.refusal = why});
}

static bool takes_no_time(uint32_t strategy) {
    return is_standing(strategy) || strategy == STRATEGY_TELEPORT;
}

const grant_input *request_grant(const agent *mover, const move_request *request) {
    return needs_grant(request) ? grant_for(mover, &request->intent, request->arrived) : NULL;
}

uint32_t request_speed(const agent *mover, const move_request *request) {
    uint32_t asked = request->intent.speed;
    if (takes_no_time(request->intent.strategy))
        return 0;
    if (needs_grant(request)) {
        const grant_input *given = request_grant(mover, request);
        return given && given->speed ? given->speed : mover->speed;
    }
    return asked && (request->fixed_speed || asked < mover->speed) ? asked : mover->speed;
}

refusal admit_target(room *self, const agent *mover, move_request *request, vec3 point) {
    if (is_repeat(request) && goal_is_ashore(mover) && !request->true_goal.is_set)
        return aim_at_shore(self, mover, request);
    const agent_profile *profile = profile_of(self, mover);
    const nav_view *view = view_of(self, mover);
    request->target_frame = mover->frame;
    request->aim = point;
    if (aims_freely(request))
        return not_refused();
    bool found =
        nav_sample(view, point, profile->sample_radius, profile->sample_height, &request->target);
    if (!sample_other_frames(self, mover, request, point, found))
        return refused_off_mesh(profile, view, point, "the target is not on the profile's ground");
    request->corrections &= ~(uint32_t)CORRECTION_TARGET_SNAPPED;
    if (request->target_frame != mover->frame && is_routed(request->intent.strategy))
        return walk_towards_frame(self, mover, request, point);
    point = point_in_frame(self, point, mover->frame, request->target_frame);
    if (vec3_distance(point, request->target.position) > SNAP_NOTICE_MM)
        request->corrections |= CORRECTION_TARGET_SNAPPED;
    return not_refused();
}

static refusal check_rights(room *self, agent *mover, const move_request *request) {
    const move_intent *intent = &request->intent;
    if (!mover->player || !mover->player->has_map)
        return refused_as(REASON_MAP_MISMATCH, "the client has not confirmed the room's map");
    if (!(profile_of(self, mover)->strategies & STRATEGY_BIT(intent->strategy)))
        return refused_as(REASON_STRATEGY_FORBIDDEN, "the strategy is not on the profile's list");
    if (needs_grant(request) && !request_grant(mover, request)) {
        grant_missed(self, mover, intent, request->arrived);
        return refused_as(REASON_STRATEGY_FORBIDDEN, "the agent holds no such grant");
    }
    return not_refused();
}

static refusal check_mobility(const room *self, const agent *mover, const move_request *request) {
    if (!takes_no_time(request->intent.strategy) && !request_speed(mover, request))
        return refused_as(REASON_IMMOBILE, "the agent's speed is 0; set one");
    if (is_forced(request))
        return not_refused();
    if (is_held(mover))
        return refused_as(REASON_IMMOBILE, "the agent is rooted or dead");
    if (request->sender.kind != SENDER_PLAYER)
        return not_refused();
    if (mover->condition == CONDITION_COMMANDED)
        return refused_as(REASON_IMMOBILE, "the agent is commanded");
    if ((mover->moves->goal.knocked_back && is_moving(self, mover)) || queue_has_knockback(mover))
        return refused_as(REASON_IMMOBILE, "the agent is being knocked back");
    if (request->intent.source.is_set && !epoch_holds(mover, request))
        return refused_as(REASON_STALE_EPOCH, "it was sent before a correction had arrived");
    return not_refused();
}

refusal admit_request(room *self, agent *mover, move_request *request) {
    const move_intent *intent = &request->intent;
    // A gliding part may have docked since it was last admitted.
    if (request->true_goal.is_set && !is_repeat(request)) {
        request->true_goal.is_set = false;
        request->corrections &= ~(uint32_t)CORRECTION_CUT_SHORT;
    }
    refusal why = bring_into_frame(self, mover, request);
    if (!why.reason && request->sender.kind == SENDER_PLAYER)
        why = check_rights(self, mover, request);
    if (why.reason)
        return why;
    why = check_mobility(self, mover, request);
    if (why.reason == REASON_IMMOBILE && request->sender.kind == SENDER_PLAYER)
        claim_excuse_if_just_slowed(self, mover, intent);
    if (why.reason)
        return why;
    if (intent->target_agent) {
        const agent *other = find_agent(self, intent->target_agent);
        if (!other)
            return refused_as(REASON_NOT_FOUND, "target_agent is not in the room");
        request->comes_near = is_chase(request);
        return admit_target(
            self, mover, request,
            is_chase(request)
                ? self->moves->observer.aim(self, mover, other, request)
                : point_in_frame(self, agent_position(self, other), other->frame, mover->frame));
    }
    if (request->itinerary)
        return admit_leg(self, mover, request);
    if (intent->relative || !(is_routed(intent->strategy) || is_flight(intent->strategy)))
        return not_refused();
    why = admit_target(self, mover, request,
                       to_ground(profile_of(self, mover), intent->target.value));
    if (why.reason && request->sender.kind == SENDER_PLAYER)
        claim_excuse_if_misled(self, mover, intent);
    return why;
}

static refusal check_form(room *self, const move_request *request) {
    const move_intent *intent = &request->intent;
    if (request->sender.kind == SENDER_PLAYER && !intent->sequence)
        return refused_as(REASON_MALFORMED, "sequence is 0; number requests from 1");
    if (intent->strategy == STRATEGY_UNSPECIFIED || intent->strategy >= STRATEGY_COUNT)
        return refused_as(REASON_MALFORMED, "the strategy is missing or unknown");
    if (intent->sync >= SYNC_COUNT)
        return refused_as(REASON_MALFORMED, "the sync kind is unknown");
    if (intent->extra_size > MOVE_EXTRA_LIMIT)
        return refused_with(self, REASON_MALFORMED, "extra is over %d bytes", MOVE_EXTRA_LIMIT);
    if (request->sender.kind == SENDER_CONTROL && intent->speed > SPEED_LIMIT)
        return check_speed(self, intent->speed);
    if (intent->face.is_set ? !vec3_in_range(intent->face.value)
                            : intent->strategy == STRATEGY_ROTATION)
        return refused_as(REASON_MALFORMED, "face is missing or out of range; send a direction");
    if (intent->source.is_set && !vec3_in_range(intent->source.value))
        return check_position(intent->source, "");
    if (intent->target.is_set && !vec3_in_range(intent->target.value))
        return check_position(intent->target, "");
    refusal why = check_order_form(self, request);
    if (why.reason)
        return why;
    if (!intent->target.is_set && !intent->target_agent && !is_standing(intent->strategy))
        return refused_as(REASON_MALFORMED, "the strategy needs a target");
    return not_refused();
}

// To someone who cannot see it, an agent must look the same as none.
static refusal check_owner(const room *self, const agent *mover, const sender *from) {
    static const char missing[] = "the agent is not in the room, or not in the player's view";
    if (from->kind == SENDER_CONTROL)
        return mover ? not_refused() : refused_as(REASON_NOT_FOUND, "the agent is not in the room");
    if (mover && mover->player && mover->owner == from->player_id && mover->player->connected)
        return not_refused();
    const player *viewer = find_player(self, from->player_id);
    if (!mover || !viewer || !viewer->connected || !visibility_shows(self, viewer, mover))
        return refused_as(REASON_NOT_FOUND, missing);
    return refused_as(REASON_UNAUTHORIZED, "the player does not own the agent");
}

// The owner and the battle server each repeat only their own.
static last_request *last_of(agent *mover, const move_request *request) {
    return request->sender.kind == SENDER_PLAYER ? &mover->moves->owners_last
                                                 : &mover->moves->servers_last;
}

// A leap or a push is made once, so it leaves nothing to repeat.
static last_request to_repeat(const move_request *request) {
    const move_intent *intent = &request->given;
    if (is_grantable(intent->strategy) || intent->strategy == STRATEGY_KNOCKBACK)
        return (last_request){0};
    return (last_request){intent->strategy,  intent->target,       intent->face,
                          intent->relative,  intent->target_agent, request->part,
                          intent->range,     intent->flee,         intent->stop_on_contact,
                          request->itinerary};
}

// Points are repeated only in the frame that they were given in.
static void repeat_last(const last_request *last, move_request *request) {
    move_intent *intent = &request->intent;
    if (intent->strategy == STRATEGY_UNSPECIFIED)
        intent->strategy = last->strategy;
    if (!request->part && !intent->source.is_set && !intent->target.is_set && !intent->face.is_set)
        request->part = last->part;
    if (request->part != last->part && !last->target_agent)
        return;
    if (!intent->face.is_set)
        intent->face = last->face;
    if (intent->target.is_set || intent->target_agent)
        return;
    intent->target = last->target;
    intent->relative = last->relative;
    intent->stop_on_contact |= last->stop_on_contact && intent->strategy == last->strategy;
    if (!is_routed(intent->strategy))
        return;
    intent->target_agent = last->target_agent;
    if (intent->flee || intent->waypoints.count)
        return;
    request->itinerary = last->itinerary;
    if (!intent->range && !intent->stopping_distance) {
        intent->range = last->range;
        intent->flee = last->flee;
    }
}

static refusal complete_request(room *self, agent *mover, move_request *request) {
    move_intent *intent = &request->intent;
    name_part(self, request);
    if (intent->sync == SYNC_UPDATE && !intent->repeats_nothing)
        repeat_last(last_of(mover, request), request);
    refusal why = check_form(self, request);
    if (why.reason)
        return why;
    if (intent->extra_size)
        memcpy(request->extra, intent->extra, intent->extra_size);
    intent->extra = NULL;
    bool is_control = request->sender.kind == SENDER_CONTROL;
    request->is_servers = is_control;
    if (is_control)
        intent->source.is_set = false;
    if (request->part && request->part != NO_SUCH_PART)
        intent->part = map_part_name(self->map, part_of_frame(request->part));
    request->given = *intent;
    request->fixed_speed =
        is_grantable(intent->strategy) || (is_control && (intent->strategy == STRATEGY_KNOCKBACK ||
                                                          intent->speed > mover->base_speed));
    if (!intent->waypoints.count) {
        why = admit_request(self, mover, request);
        return why.reason ? why : queue_has_room(mover, request);
    }
    // Nothing may refuse it once its waypoints have replaced those of a request that waits.
    why = check_mobility(self, mover, request);
    if (!why.reason)
        why = check_waypoints(self, mover, request);
    if (why.reason)
        return why;
    itinerary_offer(mover, request);
    return admit_request(self, mover, request);
}

void move_agent(room *self, const room_input *input) {
    move_request request = {.intent = input->move_agent.intent, .arrived = self->now};
    request.sender = (sender){.kind = SENDER_CONTROL, .tag = input->tag};
    if (input->kind == INPUT_CLIENT_MOVE) {
        request.intent = input->move;
        request.sender = (sender){.kind = SENDER_PLAYER, .player_id = input->player_id};
        request.arrived = fairness_arrival_time(self);
        request.received = self->now;
    }
    agent *mover = find_agent(self, request.intent.agent_id);
    uint64_t excuses = claim_excuse_count(self);
    refusal why = check_owner(self, mover, &request.sender);
    if (why.reason)
        mover = NULL;
    else if (mover)
        why = complete_request(self, mover, &request);
    if (why.reason || !mover) {
        request_reject(self, mover, &request,
                       (move_rejected){.refusal = why,
                                       .changed_nothing = excuses == claim_excuse_count(self)});
        return;
    }
    *last_of(mover, &request) = to_repeat(&request);
    queue_submit(self, mover, &request);
}
