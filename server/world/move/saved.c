#include "world/move/saved.h"

#include "nav/locate.h"
#include "nav/trace.h"
#include "world/core/alarms.h"
#include "world/fairness/saved.h"
#include "world/move/private.h"
#include "world/space/saved.h"

// A warp and a knockback may wait beside the owner's requests.
#define WAITING_LIMIT (2 * AGENT_WAITING_LIMIT)

_Static_assert(SENDER_CONTROL == 2 && ITINERARY_ACTIVE == 2 && GAIT_WAITING == 3 &&
                   STEERED_ASIDE == 2,
               "snapshots have these numbers");

bool moves_can_serve(const agent *mover, itinerary_kind walked) {
    const agent_moves *own = mover->moves;
    return !walked || (walked == ITINERARY_OFFERED ? &own->offered : &own->active)->stops.count;
}

static void take_request(loading *from, const agent *mover, move_request *request) {
    load_requires(from, moves_can_serve(mover, request->itinerary), "a request lacks waypoints");
    load_requires(from, !(request->is_step && is_chase(request)) || mover->following,
                  "it takes a step of no chase");
    from->room->unanswered += request->sender.kind != SENDER_ROOM;
}

void moves_restored(loading *from, agent *mover) {
    agent_moves *own = mover->moves;
    trajectory *moving = mover->trajectory;
    own->gate.life = ++from->room->moves->lives;
    moving->path = gate_path(&own->gate);
    moving->published.epoch = own->epoch;
    moving->latest_version = own->gate.committed + moving->versions_beside_gate;
    load_requires(from, own->gate.committed <= own->gate.latest, "its versions run backwards");
    load_requires(from,
                  moves_can_serve(mover, own->owners_last.itinerary) &&
                      moves_can_serve(mover, own->servers_last.itinerary),
                  "its last request lacks waypoints");
    if (own->pending) {
        take_request(from, mover, &own->pending->request);
        load_requires(from, is_routed(own->pending->request.intent.strategy),
                      "it searches for a move that needs no route");
    }
    for (uint32_t i = 0; i < own->waiting.count; i++)
        take_request(from, mover, &own->waiting.items[i]);
    trajectory_restored(from, mover);
}

// Only the ground that it has taken off from may be gone.
static bool path_holds(const loading *from, const agent *mover) {
    polyline path = path_of(mover);
    const nav_view *view = view_of(from->room, mover);
    nav_spot nearest;
    if (path.count == 1 && path.corners->spot.polygon == NAV_NONE)
        return !nav_nearest(view, path.corners->spot.position, NAV_NONE, &nearest);
    for (const nav_corner *end = path.corners + 1; end < path.corners + path.count; end++) {
        bool walks = end[-1].link == NAV_NONE && !motion_of(mover)->flies;
        if (end->spot.polygon == NAV_NONE || (walks && end[-1].spot.polygon == NAV_NONE) ||
            (walks && from->is_reshaped[mover->profile] &&
             !nav_sees(view, end[-1].spot, end->spot)))
            return false;
    }
    return true;
}

void moves_fit_to_ground(const loading *from, agent *mover) {
    room *self = from->room;
    agent_moves *own = mover->moves;
    if (path_holds(from, mover))
        return;
    bool goes_on = (is_moving(self, mover) || moves_is_held_up(mover)) &&
                   is_routed(own->goal.strategy) && !moves_are_waiting(mover);
    move_request reroute = moves_repeat_request(self, mover);
    nav_spot spot = {path_point_of(self, mover).point, NAV_NONE};
    nav_nearest(view_of(self, mover), spot.position, NAV_NONE, &spot);
    nav_path stand = {&(nav_corner){spot, NAV_NONE}, 1, 1};
    moves_repair_path(self, mover, &stand, (path_point){.point = spot.position}, false);
    if (goes_on)
        moves_block(mover);
    moves_displace_to(self, mover, spot);
    own->unpublished = false;
    if (goes_on)
        array_push(&own->waiting, reroute);
    alarm_set(self, mover, ALARM_QUEUE, self->now);
}

void moves_note_restart(room *self, agent *mover, uint32_t leap) {
    agent_moves *own = mover->moves;
    trajectory *moving = mover->trajectory;
    moves_forget_connection(mover);
    for (uint32_t i = 0; i < own->waiting.count; i++)
        own->waiting.items[i].sender.tag = (request_tag){0};
    own->job = NULL;
    if (own->pending) {
        own->pending->request.sender.tag = (request_tag){0};
        moves_outdate_search(mover);
        alarm_set(self, mover, ALARM_QUEUE, self->now);
    }
    if (!leap)
        return;
    raise_epoch(mover);
    moving->published.epoch = own->epoch += leap;
    moving->versions_beside_gate += leap;
    moving->published.version = moving->latest_version += leap;
}

static const void *get_corner(saving *to, const void *owner, uint32_t *cursor, void *record) {
    return path_get_corner(to, &((const agent_moves *)owner)->gate.path, false, cursor, record);
}

static void put_corner(loading *from, void *owner, void *record) {
    path_put_corner(from, &((agent_moves *)owner)->gate.path, record);
}

static const saved_adapter corners = {get_corner, put_corner, NULL};

static bool is_offer_in_use(const agent_moves *own) {
    for (uint32_t i = 0; i < own->waiting.count; i++)
        if (own->waiting.items[i].itinerary == ITINERARY_OFFERED)
            return true;
    return (own->pending && own->pending->request.itinerary == ITINERARY_OFFERED) ||
           own->owners_last.itinerary == ITINERARY_OFFERED ||
           own->servers_last.itinerary == ITINERARY_OFFERED;
}

// Once they are adopted they are only a copy, which would double a room of patrols.
static const void *get_offer(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const agent_moves *own = owner;
    (void)to, (void)cursor, (void)record;
    return is_offer_in_use(own) ? &own->offered : NULL;
}

static void *place_of_offer(loading *from, void *owner) {
    (void)from;
    return &((agent_moves *)owner)->offered;
}

static const saved_adapter offer = {get_offer, NULL, place_of_offer};

static void intent_restored(loading *from, void *value) {
    ((move_intent *)value)->agent_id = from->agent->id;
}

static void request_restored(loading *from, void *value) {
    move_request *request = value;
    request->given.extra_size = request->intent.extra_size;
    load_requires(from, request->intent.strategy && request->intent.target_agent != from->agent->id,
                  "a request has no strategy, or is aimed at its own agent");
}

static void itinerary_restored(loading *from, void *value) {
    const itinerary *way = value;
    load_requires(from, way->leg < LARGER(1, way->stops.count), "it is past its last waypoint");
}

// clang-format off
#define SAVED_STRUCT move_intent
SAVED_TYPE(saved_intent, "SavedIntent", intent_restored,
    SAVE(1, sequence, AS_U32),
    SAVE(2, strategy, AS_UP_TO(STRATEGY_COUNT - 1)),
    SAVE(3, sync, AS_UP_TO(SYNC_COUNT - 1)),
    SAVE_MAYBE_POINT(4, source),
    SAVE_MAYBE_POINT(5, target),
    SAVE_MAYBE_POINT(6, face),
    SAVE(7, speed, AS_U32),
    SAVE(8, epoch, AS_U32),
    SAVE(9, stopping_distance, AS_U32),
    SAVE(10, grant_id, AS_U32),
    SAVE(11, target_agent, AS_U32),
    SAVE(12, relative, AS_FLAG),
    SAVE(13, loop, AS_FLAG),
    SAVE(14, stop_on_contact, AS_FLAG),
    SAVE(15, range, AS_U32),
    SAVE(16, flee, AS_U32),
    DERIVED(agent_id),
    // The request has these in forms of its own.
    UNSAVED(extra), UNSAVED(extra_size), UNSAVED(part), UNSAVED(repeats_nothing),
    UNSAVED(waypoints));
#undef SAVED_STRUCT

#define SAVED_STRUCT chase_plan
SAVED_TYPE(saved_chase_plan, "SavedChasePlan", NULL,
    SAVE(1, time, AS_PAST),
    SAVE(2, prey, AS_POINT),
    SAVE(3, speed_x, AS_REAL(SPEED_LIMIT / 1000)),
    SAVE(4, speed_z, AS_REAL(SPEED_LIMIT / 1000)),
    SAVE(5, gait, AS_UP_TO(GAIT_WAITING)),
    SAVE(6, expects_turn, AS_FLAG),
    SAVE(7, takes_place, AS_FLAG),
    SAVE(8, drifts_in, AS_FLAG));
#undef SAVED_STRUCT

#define SAVED_STRUCT move_request
SAVED_TYPE(saved_request, "SavedRequest", request_restored,
    SAVE(1, sender.kind, AS_UP_TO(SENDER_CONTROL)),
    SAVE(2, sender.player_id, AS_U32),
    SAVE(3, intent, AS(saved_intent)),
    SAVE(4, given, AS(saved_intent)),
    SAVE(5, part, AS_ANY_FRAME),
    SAVE_BYTES(6, intent.extra_size, extra),
    SAVE(7, arrived, AS_PAST),
    SAVE(8, not_before, AS_TIME),
    SAVE(9, received, AS_PAST),
    SAVE(10, has_replaced, AS_FLAG),
    SAVE_MAYBE_POINT(11, first_replaced),
    SAVE(12, fixed_speed, AS_FLAG),
    SAVE(13, corrections, AS_U32),
    SAVE(14, is_servers, AS_FLAG),
    SAVE_MAYBE_POINT(15, true_goal),
    SAVE(16, true_stopping_distance, AS_U32),
    SAVE(17, is_step, AS_FLAG),
    SAVE(18, comes_near, AS_FLAG),
    SAVE(19, itinerary, AS_UP_TO(ITINERARY_ACTIVE)),
    SAVE(20, chase, AS(saved_chase_plan)),
    UNSAVED(sender.gone), UNSAVED(sender.tag),
    // Found again when it starts.
    UNSAVED(target), UNSAVED(target_frame), UNSAVED(aim));
#undef SAVED_STRUCT

#define SAVED_STRUCT pending_move
SAVED_TYPE(saved_pending_move, "SavedSearch", NULL,
    SAVE(1, request, AS(saved_request)),
    SAVE(2, start_time, AS_PAST),
    SAVE(3, source.position, AS_POINT),
    SAVE(4, believed, AS_FLAG),
    SAVE(5, balance, AS(saved_balance)),
    SAVE(6, goal, AS_POINT),
    SAVE(7, restarts, AS_UP_TO(UINT16_MAX)),
    // Found again when it restarts.
    UNSAVED(token), UNSAVED(frame), UNSAVED(source.polygon), UNSAVED(approach), UNSAVED(is_partial),
    // Only a move that needs no search has these.
    UNSAVED(wall_normal), UNSAVED(is_unforeseen));
#undef SAVED_STRUCT

#define SAVED_STRUCT active_goal
SAVED_TYPE(saved_goal, "SavedGoal", NULL,
    SAVE(1, point, AS_POINT),
    SAVE_MAYBE_POINT(2, face),
    SAVE(3, stopping_distance, AS_U32),
    SAVE(4, terms, AS(saved_terms)),
    SAVE(5, strategy, AS_UP_TO(STRATEGY_COUNT - 1)),
    SAVE(6, is_servers, AS_FLAG),
    SAVE(7, knocked_back, AS_FLAG),
    SAVE(8, lands_anywhere, AS_FLAG),
    SAVE(9, changed_frame, AS_FLAG),
    SAVE(10, is_blocked, AS_FLAG),
    SAVE(11, awaits_way, AS_FLAG),
    SAVE(12, owes_arrival, AS_FLAG),
    SAVE(13, comes_near, AS_FLAG),
    SAVE(14, flees, AS_FLAG),
    SAVE(15, stops_on_contact, AS_FLAG),
    SAVE(16, range, AS_U32),
    SAVE(17, touched_agent, AS_U32),
    SAVE_BYTES(18, extra_size, extra),
    SAVE(19, is_ashore, AS_FLAG));
#undef SAVED_STRUCT

#define SAVED_STRUCT last_request
SAVED_TYPE(saved_last_request, "SavedLastRequest", NULL,
    SAVE(1, strategy, AS_UP_TO(STRATEGY_COUNT - 1)),
    SAVE_MAYBE_POINT(2, target),
    SAVE_MAYBE_POINT(3, face),
    SAVE(4, relative, AS_FLAG),
    SAVE(5, target_agent, AS_U32),
    SAVE(6, part, AS_ANY_FRAME),
    SAVE(7, range, AS_U32),
    SAVE(8, flee, AS_U32),
    SAVE(9, stop_on_contact, AS_FLAG),
    SAVE(10, itinerary, AS_UP_TO(ITINERARY_ACTIVE)));
#undef SAVED_STRUCT

#define SAVED_STRUCT itinerary
SAVED_TYPE(saved_itinerary, "SavedItinerary", itinerary_restored,
    SAVE_ARRAY(1, stops, WAYPOINT_LIMIT + 1, AS_POINT),
    SAVE(2, part, AS_ANY_FRAME),
    SAVE(3, leg, AS_U32),
    SAVE(4, loops, AS_FLAG));
#undef SAVED_STRUCT

#define SAVED_STRUCT agent_moves
SAVED_TYPE(saved_agent_moves, "SavedMoves", NULL,
    SAVE_BY(1, corners, saved_corner, SAVED_PATH_LIMIT, AS(saved_corner_type)),
    SAVE(2, gate.latest, AS_COUNTER),
    SAVE(3, gate.committed, AS_COUNTER),
    SAVE(4, epoch, AS_EPOCH),
    SAVE(5, goal, AS(saved_goal)),
    SAVE(6, goal_number, AS_COUNTER),
    SAVE(7, steering, AS_UP_TO(STEERED_ASIDE)),
    SAVE(8, rate_base, AS_TIME),
    SAVE(9, rate_debt, AS_U32),
    SAVE(10, owners_last, AS(saved_last_request)),
    SAVE(11, servers_last, AS(saved_last_request)),
    SAVE_BY(12, offer, itinerary, 0, AS(saved_itinerary)),
    SAVE(13, active, AS(saved_itinerary)),
    SAVE_ARRAY(14, waiting, WAITING_LIMIT, AS(saved_request)),
    SAVE_OPTIONAL(15, pending, saved_pending_move),
    SAVE(16, is_delayed, AS_FLAG),
    SAVE(17, carrier, AS_FRAME),
    SAVE(18, carried_since, AS_U32),
    ADAPTED(gate.path), ADAPTED(offered), DERIVED(gate.life), UNSAVED(job),
    UNSAVED(unpublished)); // Never between inputs.
#undef SAVED_STRUCT

#define SAVED_STRUCT room_moves
SAVED_TYPE(saved_room_moves, "SavedRoom", NULL,
    DERIVED(observer), DERIVED(listener), DERIVED(lives));
// clang-format on
