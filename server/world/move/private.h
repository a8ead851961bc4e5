// What moves keep, and what the steps of a move ask of each other. Only this folder includes it.
#pragma once

#include "world/core/emit.h"
#include "world/fairness/fairness.h"
#include "world/move/gate.h"
#include "world/move/moves.h"
#include "world/space/trajectory.h"

// How near an agent can come to a point that may be off its ground.
typedef struct nearest_approach {
    vec3 aim;
    int32_t floor; // The height of the ground at the point, or nearest to it.
    nav_spot spot;
    double gap; // From there on, in XZ.
    bool is_near_enough;
} nearest_approach;

// A request from its start until it commits or fails.
typedef struct pending_move {
    move_request request;
    version_token token;
    uint64_t start_time;
    frame_id frame; // Of all its points: the agent's own, unless it leaps to another.
    nav_spot source;
    bool believed; // The source is the client's.
    claim_balance balance;
    vec3 goal;
    optional_vec3 wall_normal;
    // A leap whose end its owner could not know: a shut door cut it short, or it had to do with
    // a moving part.
    bool is_unforeseen;
    bool is_partial;           // Its route ends at the nearest ground that it can reach.
    nearest_approach approach; // If it aims freely.
    uint32_t restarts;
} pending_move;

// What the committed move was asked for, to time or route it again.
typedef struct active_goal {
    vec3 point;
    optional_vec3 face;
    uint32_t stopping_distance;
    move_terms terms;
    bool knocked_back;
    bool lands_anywhere;    // A leap or flight that need not end where it could have walked.
    bool changed_frame;     // A flight onto or off a gliding part.
    bool is_servers;        // As in its request.
    bool is_blocked;        // The move ends short of it,
    bool awaits_way;        // for want of a route.
    bool owes_arrival;      // The move has ended while a worker looks for a way on.
    bool comes_near, flees; // As in its request. One that flees has the threat in `point`.
    bool is_ashore;         // `point` is in the world, though the agent rides a gliding part.
    bool stops_on_contact;
    uint32_t range, touched_agent;
    uint8_t strategy, extra_size;
    uint8_t extra[MOVE_EXTRA_LIMIT];
} active_goal;

// What a SYNC_UPDATE repeats.
typedef struct last_request {
    uint32_t strategy;
    optional_vec3 target, face;
    bool relative;
    uint32_t target_agent, part;
    uint32_t range, flee;
    bool stop_on_contact;
    itinerary_kind itinerary;
} last_request;

// A request's waypoints and then its target, as they were given.
typedef struct itinerary {
    ARRAY(vec3) stops;
    uint32_t part, leg;
    bool loops;
} itinerary;

typedef struct agent_moves {
    gate gate;
    uint32_t epoch;
    // Unless 0, only placements of this part, counted from 1, have raised the epoch since that one.
    uint32_t carrier, carried_since;
    bool unpublished; // Viewers have not been told of the committed move.
    active_goal goal;
    uint64_t goal_number;
    steering_kind steering; // Of the committed move.
    // Its owner's requests so far are paid for at rate_base + rate_debt / moves_per_second.
    uint64_t rate_base, rate_debt;
    last_request owners_last, servers_last;
    itinerary offered, active; // Of the last request that had waypoints; of the last committed.
    ARRAY(move_request) waiting;
    bool is_delayed;       // Its owner's claims come early, and are being played out in order.
    pending_move *pending; // It needs a worker.
    room_job *job;         // At a worker, perhaps for an earlier pending move.
} agent_moves;

typedef struct room_moves {
    move_observer observer;
    moves_listener listener;
    uint64_t lives;
} room_moves;

// admit.c

// The checks whose outcome can change while a request waits. Samples its target.
refusal admit_request(room *self, agent *mover, move_request *request);
// Puts a point of the agent's frame in `request->target`, and notes whether it was snapped.
refusal admit_target(room *self, const agent *mover, move_request *request, vec3 point);
// 0 for a move that takes no time, or when the agent has no speed.
uint32_t request_speed(const agent *mover, const move_request *request);
// The grant that it spends, or NULL.
const grant_input *request_grant(const agent *mover, const move_request *request);
// `mover` is NULL if the sender is not to learn of it.
void request_refuse(room *self, const agent *mover, const move_request *request, refusal why);
// The same with more to say; `rejected` brings the refusal.
void request_reject(room *self, const agent *mover, const move_request *request,
                    move_rejected rejected);

// order_form.c

// Whether the fields that make a move an order go together, and whether its sender may set them.
refusal check_order_form(room *self, const move_request *request);

// itinerary.c

// Whether the agent could walk from each of a request's waypoints to the next.
refusal check_waypoints(room *self, const agent *mover, const move_request *request);
// Copies the waypoints, which the request then no longer points to.
void itinerary_offer(agent *mover, move_request *request);
// Aims the request at the stop that it is bound for.
refusal admit_leg(room *self, const agent *mover, move_request *request);
// The request has been committed.
void itinerary_adopt(agent *mover, const move_request *request);

// approach.c

// `range` and `stopping_distance` say what is near enough.
nearest_approach approach_point(room *self, const agent *mover, nav_spot from, vec3 aim,
                                uint32_t range, uint32_t stopping_distance);
// Ends a route to the approach's spot where it is first near enough, if it ever is.
void approach_end_route(room *self, const agent *mover, const pending_move *started,
                        nav_path *path);

// queue.c

refusal queue_has_room(const agent *mover, const move_request *request);
void queue_submit(room *self, agent *mover, move_request *request);
// Refuses those that `picks`; all, if it is NULL.
void queue_refuse(room *self, agent *mover, bool (*picks)(const move_request *), refusal why);
bool queue_has_knockback(const agent *mover);
// The ground moved the agent: what waits will start from wherever the server has it.
// Claims in the frame of `carrier`, which moved with it, still hold; 0 for none.
void queue_drop_claims(agent *mover, uint32_t carrier);

// start.c

void start_move(room *self, agent *mover, const move_request *request);
// Starts from where the server has the agent; the second also tells its owner so.
void replace_source(const room *self, const agent *mover, pending_move *started);
void correct_owner(agent *mover, pending_move *started);
// Commits and answers it, unless the path is not complete.
void finish_move(room *self, agent *mover, pending_move *started, bool complete,
                 const nav_path *path);
void fail_move(room *self, agent *mover, const pending_move *started, refusal why);

// routing.c

// Finishes it, now or when a worker has found its route.
void route_move(room *self, agent *mover, pending_move *started);
// Answers the request at a worker, if there is one. Its result will be thrown away.
void void_pending(room *self, agent *mover, refusal why);

// direct_path.c

// For strategies that need no search. Replaces `path`, and notes in `started` what cut it short.
// One corner means no movement.
void direct_path(room *self, const agent *mover, pending_move *started, nav_path *path);
// Whether its owner, on ground that it may think is still there, would have it end elsewhere.
bool direct_path_surprises_owner(room *self, const agent *mover, const pending_move *started,
                                 vec3 end);
// Ends a route at a point of it, or just past the link that this is on.
void path_end_at(const nav_view *view, nav_path *path, path_point stop);
// Ends a route `distance` short, or just past the link that this falls on.
void path_stop_short(const nav_view *view, nav_path *path, uint32_t distance);

// The last ground on the way to a point that is within range; `from` if there is none. `bare` is
// the view with no obstacles.
nav_spot last_ground_in_range(const nav_view *view, const nav_view *bare, nav_spot from, vec3 to,
                              double range, uint32_t reachable_from);

// riding.c

// Sets the request's `part` from its intent.
void name_part(room *self, move_request *request);
// False for every request of a game whose parts neither glide nor are named.
bool involves_a_part(const room *self, const move_request *request);
// Fills in the intent's points from those given.
refusal bring_into_frame(room *self, const agent *mover, move_request *request);
// Whether its claim was made since the agent was last corrected.
bool epoch_holds(const agent *mover, const move_request *request);
// claim_is_excused, for any pose that its sender may think a part has.
bool request_is_excused(room *self, const agent *mover, const move_request *request);
// Whether a dash ends at a wall or on another part, when its own part has only just moved.
bool dash_met_moving_edge(const room *self, const agent *mover, const pending_move *started,
                          nav_spot end);
// Whether a leap lands on a part that has only just moved, and was not aimed in that part's frame.
bool leap_met_moving_part(const room *self, const agent *mover, const move_request *request,
                          nav_spot end);
// Looks for a target on every ground that moves against the agent's. `found` says whether the
// request has one on the agent's own, which stays unless this is nearer.
bool sample_other_frames(room *self, const agent *mover, move_request *request, vec3 point,
                         bool found);
// For a walk to another frame: refuses it, or has it end as near as it can get.
refusal walk_towards_frame(room *self, const agent *mover, move_request *request, vec3 point);
// For a flight to another frame. True if it gets there, on `path`; otherwise the target is now on
// the agent's own ground.
bool leap_to_frame(room *self, const agent *mover, pending_move *started, nav_path *path);
// The frame to answer in, kept in `storage`; NULL if that is the move's own.
const move_frame *frame_of_answer(const room *self, const agent *mover, const move_request *request,
                                  move_frame *storage);

// shore_goal.c

bool goal_is_ashore(const agent *mover);
bool true_goal_is_ashore(const agent *mover, const pending_move *started);
// admit_target for a repeat whose goal is ashore.
refusal aim_at_shore(room *self, const agent *mover, move_request *request);
// For a request that aims freely and falls short: an aim off a rider's part becomes its true goal.
void keep_aim_ashore(room *self, const agent *mover, move_request *request);

// blocked.c

// Says in the goal of a move that is about to commit whether it falls short.
void note_if_blocked(const agent *mover, const pending_move *started, active_goal *goal);
// A move that was cut has not arrived while a way on is being searched for. If none is found, the
// second function rings its alarm again.
bool arrival_is_put_off(agent *mover);
void settle_arrival(room *self, agent *mover);

// landing.c

// Where an agent comes down if it is stopped now; on the ground, where it is. False, with the spot
// that it left, if there is no ground under it that it may stand on.
bool find_landing(const room *self, const agent *mover, nav_spot *out);

// commit.c

typedef struct new_move {
    version_token token;
    // From its first corner; a single corner is a stand. NULL: what is left of the present move.
    const nav_path *path;
    frame_id frame; // Of that path.
    bool complete;
    agent_move fields; // Those that the path and the agent do not give.
    active_goal goal;  // These two only with a path.
    claim_balance balance;
    bool is_steered;
    steering_kind steering;
} new_move;

// The one way to a new move. Viewers are not told yet.
gate_result commit_move(room *self, agent *mover, const new_move *next);
// These commit, as a new version: what is left of the move, and a stand.
void commit_remainder(room *self, agent *mover, uint32_t speed, uint32_t corrections);
void commit_standing(room *self, agent *mover, nav_spot spot);
// The one way to a new epoch. A move must be committed and published on it.
void raise_epoch(agent *mover);
// `sequence` is that of the client's request that it answers, or 0.
void publish_move(room *self, agent *mover, uint32_t sequence);
// The same, with the owner told in another frame unless that is NULL.
void publish_answer(room *self, agent *mover, uint32_t sequence, const move_frame *for_owner);
// If the epoch has risen since the last move, commits and publishes the rest of that move.
bool publish_epoch(room *self, agent *mover);

// believed.c

// Of a move that starts at a claim, before it is committed.
believed_claim describe_claim(const room *self, const agent *mover, const new_move *next);
