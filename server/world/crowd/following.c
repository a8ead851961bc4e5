#include "world/crowd/following.h"

#include "world/core/alarms.h"
#include "world/core/work.h"
#include "world/space/trajectory.h"

#define CHECK_INTERVAL_MS 250
// A moving leader may stray by this much, or by this part of the gap if that is more.
#define STRAY_MM 500
#define STRAY_SHARE 0.25
#define SETTLED_STRAY_MM 10
// More followers than this are told of their leader's move by a task.
#define FEW_FOLLOWERS 64

// An agent has one once it has followed or been followed.
typedef struct following {
    agent *leader;
    agent *next, *previous; // Among the leader's followers.
    agent *first_follower;
    uint32_t follower_count;
    move_request request; // Routes to the leader again.
    vec3 aimed_at;
    bool fell_short, must_route;
    uint64_t checked;
} following;

static following *following_of(agent *mover) {
    if (!mover->following)
        mover->following = NEW(following, 1);
    return mover->following;
}

static bool is_following(const agent *mover) {
    return mover->following && mover->following->leader;
}

static void check_soon(room *self, agent *mover) {
    uint64_t due = mover->following->checked + CHECK_INTERVAL_MS;
    charge(self, WORK_TO_VISIT);
    // One that is set already is as soon as it may be.
    if (mover->alarms[ALARM_FOLLOW] == ROOM_NEVER || due > mover->alarms[ALARM_FOLLOW])
        alarm_set(self, mover, ALARM_FOLLOW, next_period(self, LARGER(due, self->now)));
}

static void forget_leader(following *own) {
    *own =
        (following){.first_follower = own->first_follower, .follower_count = own->follower_count};
}

void follow_stop(room *self, agent *mover) {
    if (!is_following(mover))
        return;
    following *own = mover->following;
    if (own->previous)
        own->previous->following->next = own->next;
    else
        own->leader->following->first_follower = own->next;
    if (own->next)
        own->next->following->previous = own->previous;
    own->leader->following->follower_count--;
    forget_leader(own);
    alarm_set(self, mover, ALARM_FOLLOW, ROOM_NEVER);
}

static void start(const room *self, agent *mover, agent *leader, const move_request *request,
                  vec3 goal) {
    following *own = following_of(mover);
    own->leader = leader;
    own->next = following_of(leader)->first_follower;
    if (own->next)
        own->next->following->previous = mover;
    leader->following->first_follower = mover;
    leader->following->follower_count++;
    own->request = *request;
    own->request.sender = (sender){.kind = SENDER_ROOM};
    own->request.intent.sync = SYNC_UPDATE;
    own->request.corrections = 0;
    own->aimed_at = goal;
    own->checked = self->now;
}

static void on_committed(room *self, agent *mover, const move_request *request, vec3 goal) {
    if (request->sender.kind != SENDER_ROOM) {
        follow_stop(self, mover);
        agent *leader =
            request->intent.target_agent ? find_agent(self, request->intent.target_agent) : NULL;
        if (leader)
            start(self, mover, leader, request, goal);
    }
    if (!is_following(mover))
        return;
    mover->following->fell_short = request->corrections & CORRECTION_CUT_SHORT;
    check_soon(self, mover);
}

typedef struct horde_call {
    uint32_t leader_id; // 0 once it has begun.
    agent *next;
} horde_call;

static bool call_next_follower(room *self, void *state) {
    horde_call *call = state;
    const agent *leader = call->leader_id ? find_agent(self, call->leader_id) : NULL;
    call->leader_id = 0;
    if (leader)
        call->next = leader->following->first_follower;
    if (!call->next)
        return true;
    check_soon(self, call->next);
    call->next = call->next->following->next;
    return false;
}

static void on_published(room *self, const agent *leader) {
    if (!leader->following)
        return;
    if (leader->following->follower_count > FEW_FOLLOWERS) {
        ((horde_call *)task_start(self, call_next_follower, sizeof(horde_call)))->leader_id =
            leader->id;
        return;
    }
    for (agent *mover = leader->following->first_follower; mover; mover = mover->following->next)
        check_soon(self, mover);
}

const move_observer following_observer = {on_committed, on_published};

static bool dismiss_next_follower(room *self, void *state) {
    agent **next = state, *follower = *next;
    *next = follower->following->next;
    forget_leader(follower->following);
    alarm_set(self, follower, ALARM_FOLLOW, ROOM_NEVER);
    charge(self, WORK_TO_VISIT);
    return !*next;
}

void follow_remove_agent(room *self, agent *mover) {
    follow_stop(self, mover);
    if (mover->following && mover->following->first_follower)
        *(agent **)task_start(self, dismiss_next_follower, sizeof(agent *)) =
            mover->following->first_follower;
}

void follow_free_agent(agent *mover) {
    free(mover->following);
}

void follow_retry(room *self, agent *mover) {
    if (!is_following(mover))
        return;
    mover->following->must_route = true;
    check_soon(self, mover);
}

void follow_retry_if_blocked(room *self, agent *mover) {
    if (is_following(mover) && mover->following->fell_short)
        follow_retry(self, mover);
}

static bool has_strayed(const room *self, const agent *mover, vec3 leader_at) {
    const following *own = mover->following;
    double gap = vec3_distance(path_point_of(self, mover).point, leader_at);
    double allowed =
        is_moving(self, own->leader) ? fmax(STRAY_MM, gap * STRAY_SHARE) : SETTLED_STRAY_MM;
    return own->must_route || vec3_distance(own->aimed_at, leader_at) > allowed;
}

void follow_check(room *self, agent *mover) {
    following *own = mover->following;
    own->checked = self->now;
    if (!own->leader || mover->condition != CONDITION_FREE)
        return;
    bool is_busy = moves_are_waiting(mover);
    bool drifts = own->leader->frame != mover->frame && profile_of(self, mover)->approach;
    if (is_busy || drifts || is_moving(self, own->leader))
        check_soon(self, mover);
    vec3 leader_at =
        point_in_frame(self, agent_footing(self, own->leader), own->leader->frame, mover->frame);
    if (is_busy || !has_strayed(self, mover, leader_at))
        return;
    own->aimed_at = leader_at;
    own->must_route = false;
    own->fell_short = true;
    move_request request = own->request;
    moves_submit(self, mover, &request);
}
