// Finding a move's route: on the loop if a small budget is enough, and else on a worker.
#include "nav/flee.h"
#include "nav/locate.h"
#include "world/core/jobs.h"
#include "world/fairness/claim.h"
#include "world/move/private.h"
#include "world/space/recheck.h"
#include "world/space/sides.h"

// How often the ground may change under one search before its request is refused.
#define RESTART_LIMIT 16
#define SAME_HEIGHT_MM 10
#define CARRIED_ROUNDING_MM 2

typedef struct route_job {
    room_job job;
    uint32_t agent_id, profile;
    frame_id frame;
    version_token token;
    nav_request request;
    nav_flight flight; // Instead, unless its walk is 0.
    nav_outcome outcome;
    nav_path path;
} route_job;

static nav_outcome end_route(room *self, const agent *mover, const pending_move *started,
                             nav_path *path) {
    const move_request *request = &started->request;
    const nav_view *view = view_of(self, mover);
    if (request->intent.flee) // Slopes make it longer than its length in XZ.
        path_stop_short(view, path,
                        saturate(fmax(0, nav_path_length(path) - request->intent.flee)));
    else if (!aims_freely(request))
        path_stop_short(view, path, request->intent.stopping_distance);
    else if (started->approach.is_near_enough)
        approach_end_route(self, mover, started, path);
    else
        return NAV_PARTIAL;
    return NAV_COMPLETE;
}

static void finish_route(room *self, agent *mover, pending_move *started, nav_outcome outcome,
                         nav_path *path) {
    if (outcome == NAV_OUT_OF_BUDGET) {
        fail_move(
            self, mover, started,
            refused_as(REASON_OVERLOADED, "the search ran out of budget or queue; try again"));
        return;
    }
    if (outcome == NAV_COMPLETE)
        outcome = end_route(self, mover, started, path);
    started->is_partial = outcome == NAV_PARTIAL;
    if (outcome == NAV_PARTIAL)
        started->request.corrections |= CORRECTION_CUT_SHORT;
    // A route is partial only if the profile or the order asked to approach, which makes its end
    // the target.
    finish_move(self, mover, started, outcome == NAV_COMPLETE || outcome == NAV_PARTIAL, path);
}

static nav_request search_for(const room *self, const agent *mover, const pending_move *started,
                              uint32_t budget) {
    return (nav_request){.from = started->source,
                         .to = started->request.target,
                         .budget = budget,
                         .approach = profile_of(self, mover)->approach};
}

static nav_flight flight_of(const pending_move *started) {
    return (nav_flight){started->source, nav_xz_of(started->goal), started->request.intent.flee};
}

static void run_job(room_job *job, nav_scratch *scratch) {
    route_job *own = (route_job *)job;
    const nav_view *view = map_view_in(job->map, own->profile, own->frame);
    own->outcome = own->flight.walk ? nav_flee(view, scratch, &own->flight, &own->path)
                                    : nav_route(view, scratch, &own->request, &own->path);
}

static void release_job(room_job *job) {
    array_free(&((route_job *)job)->path);
}

static void finish_job(room *self, room_job *job);

static void send_to_worker(room *self, agent *mover) {
    static const job_type type = {JOB_ROUTE, sizeof(route_job), run_job, finish_job, release_job};
    route_job *own = job_new(self, &type, NULL);
    own->agent_id = mover->id;
    own->profile = mover->profile;
    own->frame = mover->frame;
    own->token = mover->moves->pending->token;
    own->request = search_for(self, mover, mover->moves->pending, NAV_BUDGET_FULL);
    own->flight = flight_of(mover->moves->pending);
    mover->moves->job = &own->job;
    job_send(self, &own->job);
}

static nearest_approach approach_of(room *self, const agent *mover, const pending_move *started,
                                    nav_spot from) {
    const move_intent *intent = &started->request.intent;
    return approach_point(self, mover, from, started->goal, intent->range,
                          intent->stopping_distance);
}

static bool falls_short(const pending_move *started) {
    return aims_freely(&started->request) && !started->request.intent.flee &&
           !started->approach.is_near_enough;
}

// A search is made again only for a change of ground that touches what it found.
static void bring_up_to_date(room *self, agent *mover, route_job *found) {
    pending_move *pending = mover->moves->pending;
    bool is_only_older =
        gate_check(&mover->moves->gate, found->token, self->generation) == GATE_OLD_GENERATION &&
        pending->token.generation == found->token.generation && found->profile == mover->profile &&
        found->frame == mover->frame;
    if (!is_only_older || !found->job.done ||
        (found->outcome != NAV_COMPLETE && found->outcome != NAV_PARTIAL))
        return;
    charge(self, (uint64_t)WORK_TO_TRACE * found->path.count);
    if (!path_survives(found->job.map, self->map, mover->profile, mover->frame, &found->path))
        return;
    const nav_view *view = view_of(self, mover);
    nav_spot source = found->path.items[0].spot, target;
    if (found->outcome == NAV_PARTIAL &&
        (!nav_sample(view, pending->goal, 0, SAME_HEIGHT_MM, &target) ||
         nav_reaches(view, source.polygon, target.polygon)))
        return;
    if (falls_short(pending) && approach_of(self, mover, pending, source).is_near_enough)
        return;
    pending->source = source;
    pending->token.generation = found->token.generation = self->generation;
}

static void finish_job(room *self, room_job *job) {
    route_job *found = (route_job *)job;
    agent *mover = find_agent(self, found->agent_id);
    if (!mover || mover->moves->job != job)
        return;
    agent_moves *own = mover->moves;
    pending_move *pending = own->pending;
    own->job = NULL;
    if (!pending)
        return;
    bring_up_to_date(self, mover, found);
    if (gate_check(&own->gate, found->token, self->generation) == GATE_PASSED) {
        own->pending = NULL;
        finish_route(self, mover, pending, job->done ? found->outcome : NAV_OUT_OF_BUDGET,
                     &found->path);
        free(pending);
    } else if (gate_check(&own->gate, pending->token, self->generation) != GATE_PASSED) {
        moves_restart_search(self, mover);
    } else {
        send_to_worker(self, mover);
    }
    moves_serve_queue(self, mover);
}

static nav_outcome search_quickly(room *self, const agent *mover, pending_move *started) {
    const nav_view *view = view_of(self, mover);
    move_request *request = &started->request;
    if (request->intent.flee) {
        nav_flight flight = flight_of(started);
        charge(self, WORK_TO_TRACE);
        return nav_flee_straight(view, &flight, &self->path) ? NAV_COMPLETE : NAV_OUT_OF_BUDGET;
    }
    if (aims_freely(request)) {
        started->approach = approach_of(self, mover, started, started->source);
        request->target = started->approach.spot;
        if (falls_short(started) && !request->comes_near && !profile_of(self, mover)->approach) {
            self->path.count = 0;
            return NAV_UNREACHABLE;
        }
        if (falls_short(started))
            keep_aim_ashore(self, mover, request);
    }
    request->target = reachable_side(view, started->source, request->target);
    nav_request search = search_for(self, mover, started, NAV_BUDGET_QUICK);
    return charged_route(self, view, &search, &self->path);
}

void route_move(room *self, agent *mover, pending_move *started) {
    ASSERT(!mover->moves->pending);
    nav_outcome outcome = search_quickly(self, mover, started);
    if (outcome != NAV_OUT_OF_BUDGET) {
        finish_route(self, mover, started, outcome, &self->path);
        return;
    }
    if (publish_epoch(self, mover))
        started->token = gate_begin(&mover->moves->gate, self->generation);
    mover->moves->pending = memory_copy(started, 1, sizeof *started);
    if (!mover->moves->job)
        send_to_worker(self, mover);
}

// Whether there was one. Its job is cancelled.
static bool take_pending(agent *mover, pending_move *taken) {
    agent_moves *own = mover->moves;
    if (!own->pending)
        return false;
    *taken = *own->pending;
    free(own->pending);
    own->pending = NULL;
    job_cancel(own->job);
    return true;
}

void void_pending(room *self, agent *mover, refusal why) {
    pending_move voided;
    if (take_pending(mover, &voided))
        request_refuse(self, mover, &voided.request, why);
}

// A believed source is not judged twice: the delay is the server's doing.
static void carry_source_over(room *self, agent *mover, pending_move *started) {
    if (started->believed && started->token.generation != self->generation &&
        !(nav_sample(view_of(self, mover), started->source.position, CARRIED_ROUNDING_MM,
                     profile_of(self, mover)->sample_height, &started->source) &&
          (!self->movement.enforce || claim_still_holds(self, mover, started->source)))) {
        correct_owner(mover, started);
        started->believed = false;
    }
    if (started->believed)
        started->balance.unspent += fairness_pace_since(self, mover, started->start_time);
    else
        replace_source(self, mover, started);
}

static void wait_for_landing(room *self, agent *mover, pending_move *started) {
    if (mover->moves->waiting.count) {
        fail_move(self, mover, started,
                  refused_as(REASON_STALE_VERSION, "a newer intent came first"));
        return;
    }
    publish_epoch(self, mover);
    started->request.intent.source.is_set = false;
    queue_submit(self, mover, &started->request);
}

void moves_restart_search(room *self, agent *mover) {
    pending_move started;
    if (!take_pending(mover, &started))
        return;
    carry_source_over(self, mover, &started);
    started.restarts += started.token.generation != self->generation;
    started.token = gate_begin(&mover->moves->gate, self->generation);
    started.start_time = self->now;
    started.frame = mover->frame;
    if (!started.believed && path_point_of(self, mover).airborne) {
        wait_for_landing(self, mover, &started);
        return;
    }
    uint32_t corrections = started.request.corrections;
    refusal why = admit_target(self, mover, &started.request, started.goal);
    started.request.corrections |= corrections;
    if (!why.reason && !nav_is_open(view_of(self, mover), started.source.polygon))
        why = refused_as(REASON_OFF_MESH, "the room has no ground left for the agent's profile");
    if (started.restarts > RESTART_LIMIT)
        why = refused_as(REASON_OVERLOADED, "the ground changed faster than it could be searched");
    if (why.reason)
        fail_move(self, mover, &started, why);
    else
        route_move(self, mover, &started);
}
