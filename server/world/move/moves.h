// An agent's moves, from request to commit: admit.c, queue.c, start.c, routing.c and commit.c, in
// that order. Every request is answered, now or later. The loop's thread.
#pragma once

#include "world/core/room_state.h"
#include "world/move/request.h"
#include "world/space/motion.h"

#define GOAL_ON_GROUND_MM 10
#define MOVE_GOAL_LIMIT 3

// How the subsystems that steer agents hear of their moves.
typedef struct move_observer {
    // The request has just been committed.
    void (*committed)(room *self, agent *mover, const move_request *request);
    // Viewers have been told of a new move, whatever caused it.
    void (*published)(room *self, const agent *mover);
    // Gives where a follower is to go, and sets the request's speed and how near it comes.
    vec3 (*aim)(room *self, agent *mover, const agent *prey, move_request *request);
    // A step of an order has been committed, or had nowhere to go.
    void (*stepped)(agent *mover, const move_request *step);
    // Its move has ended. Gives whether the battle server is to hear of that.
    bool (*arrives)(room *self, agent *mover, const arrived_event *arrived);
} move_observer;

// Its owner is taken to have walked from `parted`, a little way back on the published move, to
// `claimed` and not to `published`. In the agent's frame; a polygon is NAV_NONE if it is not known.
typedef struct believed_claim {
    nav_spot parted, published, claimed;
} believed_claim;

typedef struct moves_listener {
    void (*before_publishing)(room *self, agent *mover);
    // Once the move that starts there is committed.
    void (*believed)(room *self, agent *mover, const believed_claim *claim);
} moves_listener;

void moves_open(room *self, move_observer observer);
void moves_close(room *self);
// A room has at most one.
void moves_listen(room *self, moves_listener listener);
// Commits its first stand, which nobody is told of.
void moves_add_agent(room *self, agent *mover, nav_spot spot, optional_vec3 face, uint32_t epoch);
void moves_free_agent(agent *mover);

// A MoveBegin, from a player or the battle server.
void move_agent(room *self, const room_input *input);
// One of the room's own. Nothing happens if it is refused.
void moves_submit(room *self, agent *mover, move_request *request);
// Whether a request is waiting or being routed.
bool moves_are_waiting(const agent *mover);
// On ALARM_ARRIVAL, and on ALARM_QUEUE.
void moves_arrive(room *self, agent *mover);
void moves_serve_queue(room *self, agent *mover);

// Stops it, for a root or death.
void moves_halt(room *self, agent *mover);
// When it comes under the battle server's command, and when that ends.
void moves_command(room *self, agent *mover);
void moves_release(room *self, agent *mover);
// After its speed has changed.
void moves_retime(room *self, agent *mover);
// Answer every request that is waiting or being routed; or only the owner's.
void moves_refuse_all(room *self, agent *mover, refusal why);
void moves_refuse_owner(room *self, agent *mover, refusal why);
// The first of those, in a room that is about to abandon its jobs.
void moves_shut_down(room *self, agent *mover, refusal why);
// The owner's requests still count, but its next connection must not take the answers for its own.
void moves_forget_connection(agent *mover);
// So that a new owner's SYNC_UPDATE repeats nothing.
void moves_forget_requests(agent *mover);
// Any search under way is for other ground: its source is checked again when it restarts.
void moves_outdate_search(agent *mover);
void moves_restart_search(room *self, agent *mover);

// For orders that last.

// The next step of the order that a committed request gave.
move_request moves_step_of(const move_request *order);
// The order that a step is of, as it was given, and the stop that it is bound for. It borrows from
// both until the next input.
move_intent moves_order_of(const room *self, const agent *mover, const move_request *step,
                           uint32_t *leg);
// The most that it may go at on that order; 0 if it is held.
uint32_t moves_full_speed(const agent *mover, const move_request *order);
bool moves_is_blocked(const agent *mover);
// Goes on to the next stop of its itinerary, counted from 0. False if there is none.
bool moves_next_leg(agent *mover, uint32_t *leg);
// Whether its committed move is a charge that has touched nobody yet.
bool moves_stop_on_contact(const agent *mover);
// Cuts a charge, on a new epoch, at a time within the next millisecond.
void moves_touch(room *self, agent *mover, double time, uint32_t touched_agent);

// For steering, which changes the way that an agent takes and keeps its goal.

typedef enum steering_kind {
    STEERED_TO_GOAL, // As any move that is not steered: it arrives at its end.
    STEERED_SHORT,   // It stops on the way, and waits.
    STEERED_ASIDE,   // It has no goal, and only makes room.
} steering_kind;

// False for a dash, jump, knockback or charge, which is neither steered nor dodged.
bool moves_may_steer(const agent *mover);
bool moves_is_held_up(const agent *mover);
// Rises with each path that is committed other than by moves_steer. Never 0.
uint64_t moves_goal_number(const agent *mover);
// The speed that it would go at if nobody were in its way.
uint32_t moves_cruising_speed(const agent *mover);
// `path` starts where the agent is. Viewers are told, unless they are about to be anyway.
void moves_steer(room *self, agent *mover, const nav_path *path, uint32_t speed,
                 steering_kind kind);
void moves_steer_speed(room *self, agent *mover, uint32_t speed);
// It has come as near as it will: its move arrives.
void moves_settle(room *self, agent *mover);
// Finds a new route to its goal. If there is none, it comes near and arrives as blocked.
void moves_route_again(room *self, agent *mover);

// The rest is for ground that has changed under a move. Nobody is told until moves_carry_on.

// Replaces the path with a stretch of it, on which the agent is at `start`. With `keeps_end_time`,
// it arrives when it would have.
void moves_repair_path(room *self, agent *mover, const nav_path *stretch, path_point start,
                       bool keeps_end_time);
// On a new epoch, commit what is left of the path; or a stand at another spot.
void moves_displace(room *self, agent *mover, uint32_t corrections);
void moves_displace_to(room *self, agent *mover, nav_spot spot);
// The first of those, for a placement of the part that it stands on. Claims in that frame still
// hold.
void moves_carry(room *self, agent *mover, uint32_t part, uint32_t corrections);
// The same with no new epoch, for an agent that has only changed its frame.
void moves_retell(room *self, agent *mover, uint32_t corrections);
// Its ground has been moved: so are the ways that it faces, and the sources of what waits.
void moves_turn(agent *mover, const transform *carry);
// The map has other parts now, so a request in the frame of one is refused.
void moves_forget_parts(agent *mover);
// Where the committed move and any search under way lead, for the caller to move. Gives how many.
// A goal that a rider left ashore is not among them.
uint32_t moves_goals(agent *mover, vec3 *goals[MOVE_GOAL_LIMIT]);
// Once those goals have been moved, and are all in the world's frame.
void moves_note_carried_goals(const room *self, agent *mover);
// It has just changed to the frame of its part. `ends_aboard`: so far, its route ends on that.
void moves_note_departure(room *self, agent *mover, bool ends_aboard);
// A request that repeats the committed move, from wherever the agent is by then.
move_request moves_repeat_request(const room *self, const agent *mover);
// Has such a request end at a point short of the goal, which is kept for when a way opens.
void request_fall_short(const room *self, const agent *mover, move_request *request, vec3 end);
// Before it is displaced: its move no longer reaches the goal.
void moves_block(agent *mover);
bool moves_goal_is_in_reach(room *self, const agent *mover);
// Whether the battle server sent it, it was blocked, and there is a way now.
bool moves_may_go_on(room *self, const agent *mover);
// Goes on with what waits, or else with `reroute`, which may be NULL. Then publishes.
void moves_carry_on(room *self, agent *mover, move_request *reroute);
