// Setting and removing obstacles. A small change is cut on the loop, and any other by a worker.
#include "nav/locate.h"
#include "world/core/jobs.h"
#include "world/ground/private.h"

#define QUICK_OBSTACLE_LIMIT 32
// In the units of a route's budget.
#define BATCH_WORK_LIMIT 16000000
#define WORK_TO_COPY 3
#define EXPIRY_RETRY_MS 100
// How far from a gliding part an obstacle's centre may be: this, or its height up to the limit.
#define DECK_REACH_MM 2000
#define DECK_REACH_LIMIT_MM 8000
// A gliding part wins over other ground that is no more than this nearer.
#define DECK_PREFERENCE_MM 2

// A gliding part, as it was when the request came.
typedef struct deck {
    uint32_t part;
    transform to_berth;
} deck;

typedef ARRAY(deck) deck_array;

// One change, and what came of it. It owns all that it points to.
typedef struct batch {
    ARRAY(map_obstacle) set;
    index_array lifetimes; // Of those.
    index_array removed;
    deck_array decks; // Until the obstacles have been put on them.
    bool is_large;    // A worker cuts it.
    const map_generation *result;
    reason_code reason; // With no result.
    problem why;
} batch;

typedef struct cutting_job {
    room_job job;
    batch batch;
    bool holds_requests;
} cutting_job;

static void batch_free(batch *b) {
    array_free(&b->set);
    array_free(&b->lifetimes);
    array_free(&b->removed);
    array_free(&b->decks);
    map_release(b->result);
}

static void move_shape(nav_shape *shape, const transform *move) {
    obstacle_place where =
        obstacle_place_moved(move, (obstacle_place){shape->centre, shape->direction});
    shape->centre = where.centre;
    shape->direction = where.direction;
}

// The surface keeps a gliding part at its berth, so what is put on it goes there. Ground counts
// whether or not it is open, since the centre may well be in another obstacle.
static void put_aboard(const batch *b, const map_generation *map, map_obstacle *obstacle) {
    const nav_surface *surface = map_surface(map)->uncut;
    nav_shape *shape = &obstacle->shape;
    if (!vec3_in_range(shape->centre) ||
        !vec3_in_range((vec3){shape->direction.x, 0, shape->direction.z}))
        return;
    double reach = fmin(fmax(shape->height, DECK_REACH_MM), DECK_REACH_LIMIT_MM);
    nav_spot ground;
    if (nav_nearest_of_parts(surface, shape->centre, (uint32_t)reach, map_gliding_parts(map), true,
                             &ground))
        reach = vec3_distance(shape->centre, ground.position) + DECK_PREFERENCE_MM;
    const deck *nearest = NULL;
    for (deck *each = b->decks.items; each < b->decks.items + b->decks.count; each++) {
        vec3 centre = transform_point(&each->to_berth, shape->centre);
        if (!nav_nearest_of_parts(surface, centre, (uint32_t)reach,
                                  &(index_array){.items = &each->part, .count = 1}, false, &ground))
            continue;
        nearest = each;
        reach = vec3_distance(centre, ground.position);
    }
    if (nearest) {
        move_shape(shape, &nearest->to_berth);
        obstacle->frame = frame_of_part(nearest->part);
    }
}

// Any thread.
static void cut_batch(batch *b, const map_generation *map, obstacle_work *work) {
    for (uint32_t i = 0; b->decks.count && i < b->set.count; i++)
        put_aboard(b, map, &b->set.items[i]);
    array_free(&b->decks);
    b->reason = REASON_MALFORMED;
    for (uint32_t i = 0; i < b->set.count; i++)
        if (!nav_shape_check(&b->set.items[i].shape, &b->why)) {
            problem_prefix(&b->why, "obstacle %u", b->set.items[i].id);
            return;
        }
    b->reason = REASON_LIMIT_EXCEEDED;
    obstacle_change change = {b->set.items, b->removed.items, b->set.count, b->removed.count};
    b->result = map_with_obstacles(map, &change, work, &b->why);
}

static void repair_at_obstacles(room *self, agent *mover, ground_change change, void *context,
                                repaired_list *unpublished) {
    change.same_polygons = change.after->surface->first_piece;
    change.same_links = true;
    if (recut_touches(self, mover, &change, context))
        repair_agent(self, mover, &change, false, unpublished);
}

// With no request, their lifetimes have ended.
static void adopt_batch(room *self, const room_input *request, const batch *b) {
    index_array ids = {0};
    for (uint32_t i = 0; i < b->removed.count; i++) {
        lifetime_set(self, b->removed.items[i], 0);
        array_push(&ids, b->removed.items[i]);
    }
    for (uint32_t i = 0; i < b->set.count; i++) {
        lifetime_set(self, b->set.items[i].id, b->lifetimes.items[i]);
        array_push(&ids, b->set.items[i].id);
    }
    charge(self, (uint64_t)WORK_TO_COPY * ids.count);
    indices_sort_unique(&ids);
    ground_send_map(self);
    tell_obstacles(self, ids);
    repair_agents(self, map_retain(self->map), request, repair_at_obstacles,
                  self->profile_count * sizeof(changed_ground));
    adopt_obstacles(self, map_retain(b->result), b->is_large);
    obstacle_news ended = {.removed = b->removed.items,
                           .removed_count = b->removed.count,
                           .generation = self->generation};
    if (!request)
        emit(self, &(room_output){.kind = OUTPUT_EXPIRED, .obstacles = &ended});
}

static void conclude(room *self, const room_input *request, const batch *b) {
    if (b->result)
        adopt_batch(self, request, b);
    else if (request)
        reply_plainly(self, request, refused_as(b->reason, b->why.text));
    else
        self->ground->no_expiry_until = self->now + EXPIRY_RETRY_MS;
}

static void run_job(room_job *job, nav_scratch *scratch) {
    (void)scratch;
    obstacle_work work = {is_request(job->request) ? BATCH_WORK_LIMIT : UINT64_MAX, 0};
    cut_batch(&((cutting_job *)job)->batch, job->map, &work);
}

static void release_job(room_job *job) {
    batch_free(&((cutting_job *)job)->batch);
}

static void finish_job(room *self, room_job *job);

// Takes over the batch.
static void send_to_worker(room *self, const room_input *request, batch *b, bool holds_requests) {
    static const job_type type = {JOB_PLACEMENT, sizeof(cutting_job), run_job, finish_job,
                                  release_job};
    cutting_job *own = job_new(self, &type, request);
    own->batch = (batch){.set = b->set,
                         .lifetimes = b->lifetimes,
                         .removed = b->removed,
                         .decks = b->decks,
                         .is_large = true,
                         .reason = REASON_OVERLOADED};
    problem_set(&own->batch.why, "the workers' queue is full; try again");
    *b = (batch){.result = b->result};
    own->holds_requests = holds_requests;
    self->ground->is_placing |= holds_requests;
    self->ground->is_expiring |= !request;
    job_send(self, &own->job);
}

// Those that were put on a gliding part go to where it has docked since.
static void follow_docked_parts(const room *self, const map_generation *old, batch *b) {
    for (uint32_t i = 0; i < b->set.count; i++) {
        map_obstacle *each = &b->set.items[i];
        uint32_t part = part_of_frame(each->frame);
        if (each->frame == WORLD_FRAME || frames_find_glide(self, part))
            continue;
        transform berth = map_part_pose(old, part), dock = map_part_pose(self->map, part);
        berth = transform_inverse(&berth);
        dock = transform_compose(&dock, &berth);
        move_shape(&each->shape, &dock);
        each->frame = WORLD_FRAME;
    }
}

// Requests go on during an expiry's first try. If they changed the map, they wait for the second.
static void finish_job(room *self, room_job *job) {
    cutting_job *own = (cutting_job *)job;
    const room_input asked = job_request(job), *request = is_request(asked.kind) ? &asked : NULL;
    batch *b = &own->batch;
    self->ground->is_placing &= !own->holds_requests;
    self->ground->is_expiring &= request != NULL;
    if (!b->result || job->map == self->map) {
        conclude(self, request, b);
    } else if (request) {
        follow_docked_parts(self, job->map, b);
        send_to_worker(self, request, b, true);
    } else if (!self->ground->is_placing) {
        array_free(&b->removed);
        b->removed = lifetimes_ended(self);
        if (b->removed.count)
            send_to_worker(self, NULL, b, true);
    }
}

static void start_batch(room *self, const room_input *request, batch *b) {
    obstacle_work work = {QUICK_WORK_LIMIT, 0};
    uint32_t deck_work = b->set.count * b->decks.count;
    bool is_small =
        b->set.count + b->removed.count <= QUICK_OBSTACLE_LIMIT && deck_work <= QUICK_WORK_LIMIT;
    if (is_small) {
        work.spent = deck_work;
        cut_batch(b, self->map, &work);
    }
    charge(self, WORK_TO_CUT_A_STEP * work.spent);
    if (b->result || (is_small && work.spent <= work.limit))
        conclude(self, request, b);
    else
        send_to_worker(self, request, b, request != NULL);
}

uint64_t ground_expiry_due(const room *self) {
    const room_ground *own = self->ground;
    return own->is_placing || own->is_expiring
               ? ROOM_NEVER
               : LARGER(schedule_next(&own->lifetimes), own->no_expiry_until);
}

void ground_expire(room *self) {
    batch b = {.removed = lifetimes_ended(self)};
    start_batch(self, NULL, &b);
    batch_free(&b);
}

static void note_decks(room *self, batch *b) {
    const glide_array *glides = frames_glides(self);
    for (uint32_t i = 0; b->set.count && i < glides->count; i++) {
        uint32_t part = glides->items[i].part;
        array_push(&b->decks, {part, frame_to_frame(self, WORLD_FRAME, frame_of_part(part))});
    }
    charge(self, (uint64_t)WORK_TO_COPY * b->decks.count);
}

static refusal read_obstacle(room *self, const obstacle_input *asked, batch *b) {
    if (!asked->id)
        return refused_as(REASON_MALFORMED, "an obstacle_id is 0; number obstacles from 1");
    if (!asked->has_centre)
        return refused_with(self, REASON_MALFORMED, "obstacle %u has no shape.center; give one",
                            asked->id);
    array_push(&b->set,
               {.id = asked->id, .shape = asked->shape, .blocks_sight = asked->blocks_sight});
    array_push(&b->lifetimes, asked->lifetime);
    charge(self,
           WORK_TO_COPY + asked->ignored_count * (1 + self->profile_count / SCANNED_PER_UNIT));
    for (size_t i = 0; i < asked->ignored_count; i++) {
        uint32_t profile;
        if (find_profile(self, asked->ignored_by[i], &profile).reason)
            return refused_with(self, REASON_MALFORMED,
                                "obstacle %u: no profile is named \"%s\"; ignored_by takes names "
                                "from the config's profiles",
                                asked->id, asked->ignored_by[i]);
        array_last(&b->set)->ignored_by[profile / 64] |= (uint64_t)1 << profile % 64;
    }
    return not_refused();
}

// Only ids that are in use are kept for removal.
static refusal read_batch(room *self, const change_obstacles_input *asked, batch *b) {
    if (asked->set.count > MAP_OBSTACLE_LIMIT || asked->removed.count > MAP_OBSTACLE_LIMIT)
        return refused_with(
            self, REASON_LIMIT_EXCEEDED,
            "a room holds at most %d obstacles; send no more in `set` or in `removed`",
            MAP_OBSTACLE_LIMIT);
    for (size_t i = 0; i < asked->removed.count; i++)
        if (obstacle_set_find(map_obstacles(self->map), asked->removed.items[i]))
            array_push(&b->removed, asked->removed.items[i]);
    charge(self, asked->removed.count);
    array_reserve(&b->set, asked->set.count);
    refusal why = not_refused();
    for (size_t i = 0; i < asked->set.count && !why.reason; i++) {
        obstacle_input each;
        obstacles_field_read(&asked->set, i, &each);
        why = read_obstacle(self, &each, b);
    }
    note_decks(self, b);
    return why;
}

void ground_change_obstacles(room *self, const room_input *input) {
    batch b = {0};
    refusal why = read_batch(self, &input->change_obstacles, &b);
    if (why.reason || (!b.set.count && !b.removed.count))
        reply_plainly(self, input, why);
    else
        start_batch(self, input, &b);
    batch_free(&b);
}

uint32_t room_obstacle_count(const room *self) {
    return obstacle_set_count(map_obstacles(self->map));
}
