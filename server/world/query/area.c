// Who is in an area.
#include "base/fetch.h"
#include "nav/outline.h"
#include "world/core/emit.h"
#include "world/query/queries.h"
#include "world/space/agent_index.h"
#include "world/space/floors.h"
#include "world/space/trajectory.h"
#include "world/vision/sight.h"

#define WORK_PER_STEP 200
#define BATCH 16
#define ROUNDING_MM 2

typedef struct hit {
    double distance; // Squared, in XZ.
    uint32_t agent_id;
    vec3 position;
} hit;

typedef struct area_search {
    request_tag tag;
    uint64_t time;
    uint32_t teams, limit, height;
    bool in_sight, has_begun;
    vec3 centre;
    sight_point eye;
    entry_array candidates;
    ARRAY(hit) heap; // The nearest first.
    index_array ids;
    ARRAY(vec3) positions;
    nav_outline outline;
} area_search;

static bool is_nearer(const hit *a, const hit *b) {
    return a->distance != b->distance ? a->distance < b->distance : a->agent_id < b->agent_id;
}

static void add_hit(area_search *search, hit found) {
    uint32_t at = search->heap.count;
    array_push(&search->heap, found);
    hit *heap = search->heap.items;
    for (; at && is_nearer(&found, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = found;
}

static hit take_nearest(area_search *search) {
    hit *heap = search->heap.items;
    uint32_t count = --search->heap.count, at = 0;
    hit nearest = heap[0], last = heap[count];
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_nearer(&heap[child + 1], &heap[child]);
        if (!is_nearer(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return nearest;
}

static bool touches(const area_search *search, double x, double z, double radius) {
    nav_point offset = {x - search->centre.x, z - search->centre.z};
    return nav_outline_holds(&search->outline, offset) ||
           (radius > 0 && nav_outline_edge_distance(&search->outline, offset) <= radius);
}

// Decides by the index alone, since in a large room little else of an agent is in the cache.
static bool may_touch(room *self, const area_search *search, const index_entry *entry) {
    const agent *mover = entry->mover;
    if (search->time < self->now || frames_glides(self)->count)
        return true;
    point3 near = forecast_point(&entry->forecast, (double)self->now);
    return touches(search, near.x, near.z,
                   (entry->layer == LAYER_BODIES ? mover->radius : 0) + ROUNDING_MM);
}

static void consider(room *self, area_search *search, const agent *mover) {
    double radius = has_body(mover) ? mover->radius : 0;
    if (search->teams && !(search->teams & teams_of(mover)))
        return;
    if (search->time < mover->trajectory->spawned)
        return;
    vec3 at = agent_world_position(self, mover, search->time);
    double x = at.x - search->centre.x, z = at.z - search->centre.z;
    charge(self, WORK_TO_TRACE);
    if (touches(search, at.x, at.z, radius) &&
        shape_reaches_floor(self, search->centre, search->height, mover, at, search->time))
        add_hit(search, (hit){x * x + z * z, mover->id, at});
}

// In a large room none of this is in the cache, and each part would be read only after the last.
static inline void fetch_agent(const index_entry *entry) {
    fetch_line(&entry->mover->frame);
    fetch_line(&entry->mover->trajectory);
    fetch_line(entry->trajectory);
    fetch_line(&entry->trajectory->motion.start.point);
    fetch_line(&entry->trajectory->spawned);
    fetch_line(&entry->trajectory->history.present_since);
    fetch_line(entry->forecast.path.corners);
}

static void consider_some(room *self, area_search *search) {
    const agent *near[BATCH];
    uint32_t count = 0;
    for (uint32_t i = 1; i <= SMALLER(BATCH, search->candidates.count); i++)
        fetch_agent(search->candidates.items[search->candidates.count - i]);
    for (uint32_t i = 0; i < BATCH && search->candidates.count; i++) {
        const index_entry *entry = search->candidates.items[--search->candidates.count];
        charge(self, WORK_TO_VISIT + search->outline.corner_count / 8);
        if (!may_touch(self, search, entry))
            continue;
        near[count++] = entry->mover;
    }
    for (uint32_t i = 0; i < count; i++)
        consider(self, search, near[i]);
}

static void find_candidates(room *self, area_search *search) {
    const nav_outline *outline = &search->outline;
    vec3 centre = search->centre;
    flat_box box = {centre.x + outline->min.x, centre.z + outline->min.z, centre.x + outline->max.x,
                    centre.z + outline->max.z};
    if (search->time < self->now)
        index_find_in_past(self, box, &search->candidates);
    else
        index_find_in_world(self, box, &search->candidates);
    if (search->in_sight)
        search->eye = sight_point_of_centre(self, centre);
    search->has_begun = true;
}

static void list_nearest(room *self, area_search *search) {
    hit nearest = take_nearest(search);
    charge(self, WORK_TO_EMIT);
    if (search->in_sight) {
        sight_point target = search->time < self->now
                                 ? sight_point_at(self, nearest.position)
                                 : sight_point_of(self, find_agent(self, nearest.agent_id));
        if (!sight_is_clear(self, &search->eye, &target))
            return;
    }
    array_push(&search->ids, nearest.agent_id);
    array_push(&search->positions, nearest.position);
}

static void finish(room *self, area_search *search) {
    positions_answer answer = {search->time, search->ids.items, search->positions.items,
                               search->ids.count};
    reply_to(self, &(room_input){.kind = INPUT_FIND_AGENTS, .tag = search->tag},
             (room_reply){.positions = answer});
    charge(self, answer.count);
    array_free(&search->candidates);
    array_free(&search->heap);
    array_free(&search->ids);
    array_free(&search->positions);
}

static bool search_on(room *self, void *state) {
    area_search *search = state;
    uint64_t pause = self->work + WORK_PER_STEP;
    if (!search->has_begun)
        find_candidates(self, search);
    while (search->candidates.count && self->work < pause)
        consider_some(self, search);
    while (search->heap.count && search->ids.count < search->limit && self->work < pause)
        list_nearest(self, search);
    if (self->work >= pause)
        return false;
    finish(self, search);
    return true;
}

void query_area(room *self, const room_input *input) {
    const find_agents_input *asked = &input->find_agents;
    nav_shape shape;
    refusal why = read_shape(self, asked->shape, true, &shape);
    if (why.reason) {
        reply_plainly(self, input, why);
        return;
    }
    uint64_t time = time_in_history(self, asked->time);
    if (time < self->now)
        index_hold_past(self);
    else
        index_hold_all(self);
    area_search *search = task_start(self, search_on, sizeof *search);
    search->tag = input->tag;
    search->time = time;
    search->teams = asked->teams;
    search->limit = asked->limit ? asked->limit : UINT32_MAX;
    search->in_sight = asked->in_sight;
    search->centre = shape.centre;
    search->height = shape.height;
    nav_outline_make(&search->outline, &shape);
}
