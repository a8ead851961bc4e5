// When an admitted request starts: at once, or after a dash, a link or the sender's earlier ones.
#include <string.h>

#include "nav/locate.h"
#include "world/core/alarms.h"
#include "world/fairness/claim.h"
#include "world/move/private.h"

// So many milliseconds' worth of requests may come together before any has to wait.
#define BURST_MS 160
// Long enough for the rest of a stalled connection's backlog to arrive.
#define BACKLOG_WAIT_MS 5
#define ON_GROUND_MM 50
// Waiting claims replace each other only within this share of a credit.
#define REPLACING_SHARE 0.5
#define EARLY_RETRY_MS 20

static uint64_t rate_limited_until(const room *self, const agent *mover) {
    uint64_t paid =
        mover->moves->rate_base + mover->moves->rate_debt / self->movement.moves_per_second;
    return paid > BURST_MS ? paid - BURST_MS : 0;
}

static void pay_for_request(const room *self, agent *mover) {
    if (mover->moves->rate_base + mover->moves->rate_debt / self->movement.moves_per_second <
        self->now) {
        mover->moves->rate_base = self->now;
        mover->moves->rate_debt = 0;
    }
    // Whole milliseconds are settled at once, since a new map may bring another rate.
    mover->moves->rate_debt += 1000;
    mover->moves->rate_base += mover->moves->rate_debt / self->movement.moves_per_second;
    mover->moves->rate_debt %= self->movement.moves_per_second;
}

static vec3 claim_of(const room *self, const agent *mover, const move_request *request) {
    return to_ground(profile_of(self, mover), request->intent.source.value);
}

// In the air, where no claim can be judged.
static bool lies_on_link(const room *self, const agent *mover, path_point at, vec3 claimed) {
    const nav_corner *link = &path_of(mover).corners[at.segment];
    vec3 from = link[0].spot.position, to = link[1].spot.position;
    vec3 nearest =
        vec3_between(from, to, polyline_nearest_fraction(path_of(mover), at.segment, claimed));
    nav_spot ground;
    return vec3_distance(nearest, claimed) <= profile_of(self, mover)->sample_radius &&
           !nav_sample(view_of(self, mover), claimed, ON_GROUND_MM, ON_GROUND_MM, &ground);
}

// An owner may have crossed a link that the agent has not reached yet. NAV_NONE if it has not.
static uint32_t claimed_landing(const room *self, const agent *mover, path_point at, vec3 claimed) {
    polyline route = path_of(mover);
    for (uint32_t i = at.segment; i + 1 < route.count; i++)
        if (route.corners[i].link != NAV_NONE &&
            vec3_distance(route.corners[i + 1].spot.position, claimed) <=
                profile_of(self, mover)->sample_radius)
            return polyline_distance(route, at, i) <= claim_lag_ahead(self, mover) ? i + 1
                                                                                   : NAV_NONE;
    return NAV_NONE;
}

// The corner that the agent must reach before the request starts, or NAV_NONE.
static uint32_t landing_awaited(room *self, const agent *mover, path_point at,
                                move_request *request) {
    uint32_t landing = at.airborne ? at.segment + 1 : NAV_NONE;
    if (!request->intent.source.is_set)
        return landing;
    vec3 claimed = claim_of(self, mover, request);
    if (at.airborne && lies_on_link(self, mover, at, claimed)) {
        request->intent.source.is_set = false;
        return landing;
    }
    if (!at.airborne)
        landing = claimed_landing(self, mover, at, claimed);
    if (landing == NAV_NONE)
        return landing;
    // An owner that got ahead by a slow walks on, and a wait would cost it more than its credit.
    bool is_excused =
        (at.airborne && claim_is_before_link(self, mover, claimed)) ||
        polyline_distance(path_of(mover), at, landing) < claim_lead_from_slows(self, mover);
    return is_excused && !claim_judge(self, mover, claimed).broken_rule ? NAV_NONE : landing;
}

static uint64_t time_of_landing(const room *self, const agent *mover, uint32_t corner) {
    return LARGER(motion_time_at(motion_of(mover), path_of(mover), corner), self->now + 1);
}

static uint64_t busy_until(room *self, const agent *mover, move_request *request) {
    if (!is_moving(self, mover))
        return 0;
    nav_spot below;
    if (interrupts(request))
        return request->intent.strategy == STRATEGY_TELEPORT || find_landing(self, mover, &below)
                   ? 0
                   : time_of_landing(self, mover, path_point_of(self, mover).segment + 1);
    if (mover->moves->goal.terms.runs_to_end)
        return motion_of(mover)->end_time;
    if (!published_move(mover)->link_segment_count)
        return 0;
    uint32_t landing = landing_awaited(self, mover, path_point_of(self, mover), request);
    return landing == NAV_NONE ? 0 : time_of_landing(self, mover, landing);
}

// An owner who set out while its connection was stalled is further on than the agent can be. To
// believe that would give any cheat a blink, and to correct it would pull the owner back. So its
// claims wait until the agent could have walked there, as if the connection had stayed slow.
static bool is_early(room *self, const agent *mover, const move_request *request) {
    return request->intent.source.is_set && epoch_holds(mover, request) &&
           claim_is_early(self, mover, claim_of(self, mover, request), request->received) &&
           !(involves_a_part(self, request) && request_is_excused(self, mover, request));
}

static uint64_t start_time_of(room *self, agent *mover, move_request *request) {
    if (request->sender.kind != SENDER_PLAYER)
        return busy_until(self, mover, request);
    uint64_t due = LARGER(rate_limited_until(self, mover), request->not_before);
    if (due <= self->now)
        due = busy_until(self, mover, request);
    if (due > self->now || !is_early(self, mover, request))
        return due;
    mover->moves->is_delayed = true;
    return self->now + EARLY_RETRY_MS;
}

static void start_now(room *self, agent *mover, const move_request *request) {
    if (request->sender.kind == SENDER_PLAYER)
        pay_for_request(self, mover);

    start_move(self, mover, request);
}

refusal queue_has_room(const agent *mover, const move_request *request) {
    if (!needs_grant(request))
        return not_refused();
    uint32_t granted = 0;
    for (uint32_t i = 0; i < mover->moves->waiting.count; i++) {
        const move_request *other = &mover->moves->waiting.items[i];
        if (needs_grant(other) && other->intent.grant_id == request->intent.grant_id)
            return refused_as(REASON_STRATEGY_FORBIDDEN, "an earlier request spends that grant");
        granted += needs_grant(other);
    }
    return granted + 1 < AGENT_WAITING_LIMIT
               ? not_refused()
               : refused_as(REASON_OVERLOADED, "too many granted moves are waiting");
}

static optional_vec3 first_claim_of(const move_request *request) {
    return request->has_replaced ? request->first_replaced : request->intent.source;
}

static void replace_last(room *self, agent *mover, move_request *request, refusal why) {
    move_request *older = &mover->moves->waiting.items[--mover->moves->waiting.count];
    if (older->not_before)
        request->not_before = older->not_before;
    request->first_replaced = first_claim_of(older);
    request->has_replaced = true;
    bool waits_alike = older->sender.kind == SENDER_PLAYER &&
                       request->not_before == older->not_before &&
                       (mover->moves->waiting.count ||
                        start_time_of(self, mover, request) == mover->alarms[ALARM_QUEUE]);
    request_reject(
        self, mover, older,
        (move_rejected){.refusal = why, .successor = waits_alike ? &request->given : NULL});
}

static bool is_replaceable(const move_request *request) {
    return !needs_grant(request) && !is_forced(request);
}

// The way that a backlog went is kept in steps that the odometer can follow, as far as there is
// room.
static bool is_next_step(const room *self, const agent *mover, const move_request *request) {
    const agent_moves *own = mover->moves;
    optional_vec3 first = first_claim_of(array_last(&own->waiting));
    if (!first.is_set || !request->intent.source.is_set ||
        own->waiting.count + 1 >= AGENT_WAITING_LIMIT)
        return false;
    return (own->is_delayed && own->waiting.count == 1) ||
           vec3_distance(first.value, request->intent.source.value) >
               fairness_credit(self, mover) * REPLACING_SHARE;
}

static void make_way(room *self, agent *mover, move_request *request, refusal why) {
    const agent_moves *own = mover->moves;
    if (!own->waiting.count)
        return;
    if (interrupts(request))
        queue_refuse(self, mover, NULL, why);
    else if (request->sender.kind != SENDER_PLAYER)
        queue_refuse(self, mover, is_replaceable, why);
    else if (is_replaceable(array_last(&own->waiting)) && !is_next_step(self, mover, request))
        replace_last(self, mover, request, why);
}

void queue_submit(room *self, agent *mover, move_request *request) {
    const refusal replaced = refused_as(REASON_STALE_VERSION, "a newer request replaced it");
    agent_moves *own = mover->moves;
    // A claim cuts the reserve down to the credit. While that falls, the first claim of a backlog
    // would throw away what the rest need, so it waits a moment for the newest to replace it.
    if (request->intent.source.is_set && fairness_credit_is_falling(self, mover))
        request->not_before = self->now + BACKLOG_WAIT_MS;

    make_way(self, mover, request, replaced);
    if (!own->waiting.count && start_time_of(self, mover, request) <= self->now) {
        start_now(self, mover, request);
    } else {
        if (interrupts(request))
            void_pending(self, mover, replaced);
        array_push(&own->waiting, *request);
    }
    moves_serve_queue(self, mover);
}

void moves_serve_queue(room *self, agent *mover) {
    if (mover->moves->pending && !mover->moves->job) // A restart has lost it.
        moves_restart_search(self, mover);
    settle_arrival(self, mover);
    while (mover->moves->waiting.count) {
        uint64_t due = start_time_of(self, mover, &mover->moves->waiting.items[0]);
        if (due > self->now) {
            alarm_set(self, mover, ALARM_QUEUE, due);
            return;
        }
        move_request next = mover->moves->waiting.items[0];
        memmove(mover->moves->waiting.items, mover->moves->waiting.items + 1,
                --mover->moves->waiting.count * sizeof next);
        refusal why = admit_request(self, mover, &next);
        if (why.reason)
            request_refuse(self, mover, &next, why);
        else
            start_now(self, mover, &next);
        settle_arrival(self, mover);
    }
    alarm_set(self, mover, ALARM_QUEUE, ROOM_NEVER);
}

void queue_refuse(room *self, agent *mover, bool (*picks)(const move_request *), refusal why) {
    agent_moves *own = mover->moves;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < own->waiting.count; i++)
        if (!picks || picks(&own->waiting.items[i]))
            request_refuse(self, mover, &own->waiting.items[i], why);
        else
            own->waiting.items[kept++] = own->waiting.items[i];
    own->waiting.count = kept;
    if (!kept)
        alarm_set(self, mover, ALARM_QUEUE, ROOM_NEVER);
}

bool queue_has_knockback(const agent *mover) {
    return mover->moves->waiting.count && is_forced(&mover->moves->waiting.items[0]);
}

void queue_drop_claims(agent *mover, uint32_t carrier) {
    for (uint32_t i = 0; i < mover->moves->waiting.count; i++) {
        move_request *request = &mover->moves->waiting.items[i];
        if (epoch_holds(mover, request) && !(carrier && request->part == carrier))
            request->intent.source.is_set = false;
    }
}
