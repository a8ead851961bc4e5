// Questions about the ground.
#include "world/query/queries.h"

#include "nav/locate.h"
#include "nav/trace.h"
#include "world/core/emit.h"
#include "world/core/jobs.h"
#include "world/space/frames.h"
#include "world/space/sides.h"

// A wider sample may look at much of the map, so a worker takes it.
#define QUICK_SAMPLE_RADIUS_MM 10000

typedef struct room_queries {
    random_state random;
    uint32_t at_workers;
} room_queries;

// A gliding part, as it was when a query came.
typedef struct deck {
    frame_id frame;
    transform to_world;
} deck;

// One that may go to a worker.
typedef struct query {
    input_kind kind;
    int32_t base_offset;
    frame_id frame;     // Of its points.
    transform to_world; // From there, when it was asked.
    bool leaves_frame;  // A route's target is in another, so it ends at the nearest ground.
    union {
        nav_request route;
        struct {
            vec3 point;
            uint32_t radius, height;
            optional_vec3 aboard; // The nearest ground of a gliding part, in the world.
        } sample;
        struct {
            nav_ring ring;
            random_state random;
            nav_request walk; // To each point that is drawn, unless its max_length is 0.
            bool takes_in_decks;
        } pick;
    };
} query;

typedef struct query_job {
    room_job job;
    uint32_t profile;
    query asked;
    ARRAY(deck) decks; // That a point is drawn from, beside the world's ground.
    nav_outcome outcome;
    nav_path path;
} query_job;

void queries_open(room *self, uint64_t seed) {
    self->queries = NEW(room_queries, 1);
    self->queries->random.state = seed;
}

void queries_close(room *self) {
    free(self->queries);
}

typedef struct walk_test {
    const nav_view *view;
    nav_scratch *scratch;
    nav_path *path;
    nav_request request; // Its budget serves all the points.
} walk_test;

static bool is_within_walk(void *context, nav_spot spot) {
    walk_test *test = context;
    if (!test->request.budget)
        return false;
    test->request.to = spot;
    nav_outcome outcome = nav_route(test->view, test->scratch, &test->request, test->path);
    test->request.budget -= SMALLER(test->request.budget, nav_scratch_work(test->scratch));
    return outcome == NAV_COMPLETE && nav_path_length(test->path) <= test->request.max_length;
}

// A point comes back as a path of one corner, and no point as NAV_UNREACHABLE. Any thread.
static nav_outcome query_run(const query *asked, const nav_view *view, nav_scratch *scratch,
                             nav_path *path) {
    if (asked->kind == INPUT_FIND_PATH) {
        nav_request request = asked->route;
        request.budget = NAV_BUDGET_FULL;
        return nav_route(view, scratch, &request, path);
    }
    nav_spot spot;
    bool found;
    if (asked->kind == INPUT_SAMPLE_POSITION) {
        found = nav_sample(view, asked->sample.point, asked->sample.radius, asked->sample.height,
                           &spot);
        vec3 point = asked->sample.point, aboard = asked->sample.aboard.value;
        if (asked->sample.aboard.is_set &&
            (!found || vec3_distance(point, aboard) <= vec3_distance(point, spot.position)))
            spot = (nav_spot){aboard, NAV_NONE};
        found |= asked->sample.aboard.is_set;
    } else {
        random_state random = asked->pick.random;
        walk_test test = {view, scratch, path, asked->pick.walk};
        nav_ring ring = asked->pick.ring;
        ring.accepts = test.request.max_length ? is_within_walk : NULL;
        ring.context = &test;
        found = nav_random_point(view, &ring, &random, &spot);
        if (!found && !test.request.budget)
            return NAV_OUT_OF_BUDGET;
    }
    path->count = 0;
    if (found)
        array_push(path, {spot, NAV_NONE});
    return found ? NAV_COMPLETE : NAV_UNREACHABLE;
}

static vec3 raised(const query *asked, nav_spot spot) {
    vec3 wire = {spot.position.x, spot.position.y + asked->base_offset, spot.position.z};
    return asked->frame == WORLD_FRAME ? wire : transform_point(&asked->to_world, wire);
}

static query query_in(const room *self, const room_input *input, uint32_t profile, frame_id frame) {
    return (query){.kind = input->kind,
                   .base_offset = self->profiles[profile].base_offset,
                   .frame = frame,
                   .to_world = frame_to_world(self, frame, self->now)};
}

static void reply_with_path(room *self, const room_input *input, const query *asked,
                            nav_outcome outcome, const nav_path *path) {
    vec3 *corners = NEW(vec3, path->count);
    uint32_t *links = NEW(uint32_t, path->count);
    path_answer answer = {
        .status = outcome == NAV_COMPLETE && !asked->leaves_frame ? PATH_COMPLETE : PATH_PARTIAL,
        .corners = corners,
        .corner_count = path->count,
        .link_segments = links,
        .distance = saturate(nav_path_length(path)),
    };
    for (uint32_t i = 0; i < path->count; i++) {
        corners[i] = raised(asked, path->items[i].spot);
        if (i + 1 < path->count && path->items[i].link != NAV_NONE)
            links[answer.link_segment_count++] = i;
    }
    reply_to(self, input, (room_reply){.path = answer});
    free(corners);
    free(links);
}

static void reply_with_result(room *self, const room_input *input, const query *asked,
                              nav_outcome outcome, const nav_path *path) {
    if (outcome == NAV_OUT_OF_BUDGET)
        reply_plainly(
            self, input,
            refused_as(REASON_OVERLOADED, "the search ran out of budget or queue; try again"));
    else if (asked->kind == INPUT_FIND_PATH)
        reply_with_path(self, input, asked, outcome, path);
    else if (outcome == NAV_COMPLETE)
        reply_to(self, input, (room_reply){.point = raised(asked, path->items[0].spot)});
    else
        reply_plainly(self, input,
                      refused_as(REASON_OFF_MESH, "the profile has no such ground in that range"));
}

static nav_ring ring_in_frame(nav_ring ring, const transform *to_world) {
    transform to_frame = transform_inverse(to_world);
    ring.centre = transform_point(&to_frame, ring.centre);
    ring.direction =
        nav_xz_of(transform_direction(&to_frame, (vec3){ring.direction.x, 0, ring.direction.z}));
    return ring;
}

// The query takes on the frame of the point that is drawn.
static nav_outcome pick_among_decks(query_job *own) {
    query *asked = &own->asked;
    uint32_t count = own->decks.count;
    nav_ring_ground *grounds = NEW(nav_ring_ground, count + 1);
    for (uint32_t i = 0; i < count; i++)
        grounds[i] =
            (nav_ring_ground){map_view_in(own->job.map, own->profile, own->decks.items[i].frame),
                              ring_in_frame(asked->pick.ring, &own->decks.items[i].to_world)};
    grounds[count] = (nav_ring_ground){map_view(own->job.map, own->profile), asked->pick.ring};
    nav_spot spot;
    uint32_t drawn = nav_random_point_among(grounds, count + 1, &asked->pick.random, &spot);
    free(grounds);
    if (drawn == NAV_NONE)
        return NAV_UNREACHABLE;
    if (drawn < count) {
        asked->frame = own->decks.items[drawn].frame;
        asked->to_world = own->decks.items[drawn].to_world;
    }
    array_push(&own->path, {spot, NAV_NONE});
    return NAV_COMPLETE;
}

static void run_job(room_job *job, nav_scratch *scratch) {
    query_job *own = (query_job *)job;
    own->outcome =
        own->decks.count
            ? pick_among_decks(own)
            : query_run(&own->asked, map_view_in(job->map, own->profile, own->asked.frame), scratch,
                        &own->path);
}

static void finish_job(room *self, room_job *job) {
    const query_job *own = (query_job *)job;
    const room_input request = job_request(job);
    self->queries->at_workers--;
    reply_with_result(self, &request, &own->asked, job->done ? own->outcome : NAV_OUT_OF_BUDGET,
                      &own->path);
}

static void release_job(room_job *job) {
    array_free(&((query_job *)job)->path);
    array_free(&((query_job *)job)->decks);
}

static void note_decks(room *self, query_job *own) {
    const glide_array *glides = frames_glides(self);
    for (uint32_t i = 0; i < glides->count; i++) {
        frame_id frame = frame_of_part(glides->items[i].part);
        array_push(&own->decks, {frame, frame_to_world(self, frame, self->now)});
    }
    charge(self, (uint64_t)WORK_TO_VISIT * glides->count);
}

static refusal send_to_worker(room *self, const room_input *input, uint32_t profile,
                              const query *asked) {
    if (self->queries->at_workers == ROOM_QUERY_LIMIT)
        return refused_with(self, REASON_OVERLOADED, "%d queries are unanswered; wait for some",
                            ROOM_QUERY_LIMIT);
    self->queries->at_workers++;
    static const job_type type = {JOB_QUERY, sizeof(query_job), run_job, finish_job, release_job};
    query_job *own = job_new(self, &type, input);
    own->profile = profile;
    own->asked = *asked;
    if (asked->kind == INPUT_RANDOM_POINT && asked->pick.takes_in_decks)
        note_decks(self, own);
    job_send(self, &own->job);
    return not_refused();
}

static refusal sample(room *self, uint32_t profile, vec3 wire, const char *detail, place *found) {
    const agent_profile *rules = &self->profiles[profile];
    const nav_view *view = map_view(self->map, profile);
    vec3 point = to_ground(rules, wire);
    return sample_place(self, profile, point, found) ? not_refused()
                                                     : refused_off_mesh(rules, view, point, detail);
}

static refusal sample_position(room *self, const room_input *input, uint32_t profile) {
    const agent_profile *rules = &self->profiles[profile];
    refusal why = check_position(input->sample_position.position, "position is missing");
    if (why.reason)
        return why;
    query asked = query_in(self, input, profile, WORLD_FRAME);
    asked.sample.point = to_ground(rules, input->sample_position.position.value);
    asked.sample.radius = input->sample_position.max_distance ? input->sample_position.max_distance
                                                              : rules->sample_radius;
    asked.sample.height = rules->sample_height;
    place aboard;
    if (sample_gliding_parts(self, profile, asked.sample.point, asked.sample.radius,
                             asked.sample.height, &aboard))
        asked.sample.aboard = (optional_vec3){
            true, point_in_frame(self, aboard.spot.position, aboard.frame, WORLD_FRAME)};
    if (asked.sample.radius > QUICK_SAMPLE_RADIUS_MM)
        return send_to_worker(self, input, profile, &asked);
    const nav_view *view = map_view(self->map, profile);
    if (query_run(&asked, view, self->scratch, &self->path) != NAV_COMPLETE)
        return refused_off_mesh(rules, view, asked.sample.point,
                                "the profile has no ground in that range");
    reply_with_result(self, input, &asked, NAV_COMPLETE, &self->path);
    return not_refused();
}

static refusal check_ends(optional_vec3 source, optional_vec3 target) {
    refusal why = check_position(source, "source is missing");
    return why.reason ? why : check_position(target, "target is missing");
}

static refusal find_path(room *self, const room_input *input, uint32_t profile) {
    refusal why = check_ends(input->find_path.source, input->find_path.target);
    if (why.reason)
        return why;
    nav_expect_samples(map_view_in(self->map, profile, WORLD_FRAME), input->find_path.source.value,
                       input->find_path.target.value);
    place from, to;
    if (sample(self, profile, input->find_path.source.value, "", &from).reason ||
        sample(self, profile, input->find_path.target.value, "", &to).reason) {
        reply_to(self, input, (room_reply){.path = {.status = PATH_INVALID}});
        return not_refused();
    }
    const nav_view *view = map_view_in(self->map, profile, from.frame);
    query asked = query_in(self, input, profile, from.frame);
    asked.leaves_frame = to.frame != from.frame;
    if (asked.leaves_frame) {
        vec3 aim = point_in_frame(self, to.spot.position, to.frame, from.frame);
        to = from;
        charge(self, WORK_TO_FIND_NEAREST);
        nav_nearest(view, aim, from.spot.polygon, &to.spot);
    }
    asked.route = (nav_request){
        .from = from.spot, .to = reachable_side(view, from.spot, to.spot), .approach = true};
    asked.route.budget = NAV_BUDGET_QUICK;
    nav_outcome outcome = charged_route(self, view, &asked.route, &self->path);
    if (outcome == NAV_OUT_OF_BUDGET)
        return send_to_worker(self, input, profile, &asked);
    reply_with_result(self, input, &asked, outcome, &self->path);
    return not_refused();
}

static refusal raycast(room *self, const room_input *input, uint32_t profile) {
    const agent_profile *rules = &self->profiles[profile];
    place from = {0};
    refusal why = check_ends(input->raycast.source, input->raycast.target);
    if (!why.reason)
        why = sample(self, profile, input->raycast.source.value,
                     "the source is not on the profile's ground", &from);
    if (why.reason)
        return why;
    vec3 target = point_in_frame(self, input->raycast.target.value, WORLD_FRAME, from.frame);
    nav_hit hit =
        nav_trace(map_view_in(self->map, profile, from.frame), from.spot, nav_xz_of(target));
    ray_answer answer = {hit.blocked, to_wire(rules, hit.spot.position), {hit.blocked, hit.normal}};
    answer.blocked |= (uint32_t)abs(answer.position.y - target.y) > rules->sample_height;
    transform to_world = frame_to_world(self, from.frame, self->now);
    answer.position = point_in_frame(self, answer.position, from.frame, WORLD_FRAME);
    answer.normal.value = transform_direction(&to_world, answer.normal.value);
    reply_to(self, input, (room_reply){.ray = answer});
    return not_refused();
}

static refusal check_ring(const random_point_input *ring) {
    if (ring->min_distance > ring->max_distance)
        return refused_as(REASON_MALFORMED, "min_distance is above max_distance");
    if (ring->max_walk && !ring->reachable_from.is_set)
        return refused_as(REASON_MALFORMED, "max_walk needs reachable_from, where the walk starts");
    if (ring->half_angle_degrees > 180)
        return refused_as(REASON_MALFORMED, "half_angle_degrees is above 180");
    if (ring->direction.is_set && !vec3_in_range(ring->direction.value))
        return refused_as(REASON_MALFORMED, "direction is out of range; scale it down");
    if (ring->reachable_from.is_set && !vec3_in_range(ring->reachable_from.value))
        return check_position(ring->reachable_from, "");
    return check_position(ring->center, "center is missing");
}

static refusal random_point(room *self, const room_input *input, uint32_t profile) {
    const random_point_input *ring = &input->random_point;
    place from = {.spot.polygon = NAV_NONE};
    refusal why = check_ring(ring);
    if (!why.reason && ring->reachable_from.is_set)
        why = sample(self, profile, ring->reachable_from.value,
                     "reachable_from is not on the profile's ground", &from);
    if (why.reason)
        return why;
    vec3 centre = to_ground(&self->profiles[profile], ring->center.value);
    query asked = query_in(self, input, profile, from.frame);
    asked.pick.ring = (nav_ring){
        .centre = centre,
        .min_distance = ring->min_distance,
        .max_distance = ring->max_distance,
        .direction = ring->direction.is_set ? nav_xz_of(ring->direction.value) : (nav_xz){0},
        .half_angle_degrees = ring->half_angle_degrees,
        .reachable_from = from.spot.polygon,
        .origin = nav_xz_of(from.spot.position),
        .reach = ring->max_walk,
    };
    asked.pick.ring = ring_in_frame(asked.pick.ring, &asked.to_world);
    asked.pick.takes_in_decks = !ring->reachable_from.is_set;
    asked.pick.walk =
        (nav_request){from.spot, .budget = NAV_BUDGET_FULL, .max_length = ring->max_walk};
    asked.pick.random.state = ring->seed ? ring->seed : random_next(&self->queries->random);
    return send_to_worker(self, input, profile, &asked);
}

static void ask(room *self, const room_input *input, const char *profile_name,
                refusal (*answer)(room *, const room_input *, uint32_t profile)) {
    uint32_t profile;
    charge(self, 2 * WORK_TO_TRACE);
    refusal why = find_profile(self, profile_name, &profile);
    if (!why.reason)
        why = answer(self, input, profile);
    if (why.reason)
        reply_plainly(self, input, why);
}

void query_sample_position(room *self, const room_input *input) {
    ask(self, input, input->sample_position.profile, sample_position);
}

void query_find_path(room *self, const room_input *input) {
    ask(self, input, input->find_path.profile, find_path);
}

void query_raycast(room *self, const room_input *input) {
    ask(self, input, input->raycast.profile, raycast);
}

void query_random_point(room *self, const room_input *input) {
    ask(self, input, input->random_point.profile, random_point);
}

void queries_note_restart(room *self) {
    self->queries->at_workers = 0;
}

// clang-format off
#define SAVED_STRUCT room_queries
SAVED_TYPE(saved_queries, "SavedRoom", NULL,
    SAVE(60, random.state, AS_U64),
    UNSAVED(at_workers));
// clang-format on
