// With a view radius, each agent knows its viewers, as judged from where every agent was last
// looked at. An agent comes into view at the radius, and leaves it at a cell's size, a little more.
#include "base/fetch.h"
#include "base/lanes.h"
#include "world/core/alarms.h"
#include "world/vision/private.h"

// A walking agent is looked at again each time it has gone this part of the view radius.
#define LOOKS_PER_RADIUS 40.0
#define SHORTEST_LOOK_MS 10
// A part may be given a faster glide at any time.
#define LONGEST_LOOK_ABOARD_MS 50
// More than this many wait for a task.
#define DOUBTS_SETTLED_AT_ONCE 64
// A player with no more eyes than this has them tried one by one, and not through the grid.
#define FEW_EYES 16
#define FLOAT_SLACK 1.00001f

static int64_t squared_distance(nav_xz a, nav_xz b) {
    return (int64_t)(a.x - b.x) * (a.x - b.x) + (int64_t)(a.z - b.z) * (a.z - b.z);
}

// No two points are farther apart than the limit.
static int64_t squared(int64_t radius) {
    radius = SMALLER(radius, (int64_t)3 * COORDINATE_LIMIT_MM);
    return radius * radius;
}

static bool is_within(const nav_xz *a, nav_xz b, int64_t radius) {
    return a && squared_distance(*a, b) <= squared(radius);
}

static int64_t leaving_radius(const room *self) {
    return self->visibility->eyes.cell_size;
}

static void mark_viewers(room *self, const agent *subject, uint64_t *seats) {
    const room_visibility *own = self->visibility;
    const nav_xz *position = &subject->visibility->position;
    grid_area area;
    grid_around(&own->eyes, position, NULL, &area);
    for (uint32_t c = 0; c < area.count; c++) {
        const grid_cell *cell = area.cells[c];
        charge(self, 1 + 2 * cell->entries.count / SCANNED_PER_UNIT);
        for (uint32_t i = 0; i < cell->entries.count; i++) {
            const player *owner = cell->entries.items[i].owner;
            if (is_within(position, cell->positions.items[i], leaving_radius(self)) &&
                may_see(owner, subject) &&
                (is_within(position, cell->positions.items[i], own->view_radius) ||
                 is_in_view(owner, subject)))
                seats[owner->seat / 64] |= UINT64_C(1) << owner->seat % 64;
        }
    }
}

void radius_review(room *self, agent *subject) {
    uint64_t seats[SEAT_WORDS];
    memset(seats, 0, (self->seats.count + 63) / 64 * sizeof *seats);
    mark_viewers(self, subject, seats);
    mark_spectators(self, seats);
    viewers_set(self, subject, seats);
}

static bool has_eye_within(room *self, const player *viewer, nav_xz position, int64_t radius) {
    if (viewer->agents.count <= FEW_EYES) {
        for (uint32_t i = 0; i < viewer->agents.count; i++) {
            const agent_visibility *eye = viewer->agents.items[i]->visibility;
            if (eye->as_eye.cell && is_within(&position, eye->position, radius))
                return true;
        }
        return false;
    }
    grid_area area;
    grid_around(&self->visibility->eyes, &position, NULL, &area);
    for (uint32_t c = 0; c < area.count; c++) {
        const grid_cell *cell = area.cells[c];
        charge(self, 1 + cell->entries.count / SCANNED_PER_UNIT);
        for (uint32_t i = 0; i < cell->entries.count; i++)
            if (cell->entries.items[i].owner == viewer &&
                is_within(&position, cell->positions.items[i], radius))
                return true;
    }
    return false;
}

static bool is_out_of_date(room *self, const player *viewer, const agent *subject) {
    bool saw = is_in_view(viewer, subject);
    int64_t radius = saw ? leaving_radius(self) : self->visibility->view_radius;
    charge(self, WORK_TO_VISIT);
    return saw != (viewer->is_spectator ||
                   (may_see(viewer, subject) &&
                    has_eye_within(self, viewer, subject->visibility->position, radius)));
}

void radius_review_pair(room *self, player *viewer, agent *subject) {
    if (is_out_of_date(self, viewer, subject))
        viewers_flip(self, viewer, subject);
}

static bool settle_doubt(room *self, void *state) {
    uint32_t *next = state;
    room_visibility *own = self->visibility;
    doubtful_pair pair = own->doubts.items[(*next)++];
    radius_review_pair(self, pair.viewer, pair.subject);
    if (*next < own->doubts.count)
        return false;
    array_free(&own->doubts);
    return true;
}

static void doubt(room *self, player *viewer, agent *subject, uint32_t count_before) {
    room_visibility *own = self->visibility;
    if (count_before < DOUBTS_SETTLED_AT_ONCE) {
        radius_review_pair(self, viewer, subject);
        return;
    }
    if (!own->doubts.count)
        task_start(self, settle_doubt, sizeof(uint32_t));
    array_push(&own->doubts, {viewer, subject});
}

// A step between two points, either of which may be NULL for nowhere.
typedef struct step_test {
    const nav_xz *from, *to;
    int64_t entering, leaving; // Squared.
} step_test;

static inline lanes squares_from(const nav_xz *point, lane_ints x, lane_ints z) {
    if (!point)
        return lanes_of(INFINITY);
    lanes across = __builtin_convertvector(x - point->x, lanes),
          along = __builtin_convertvector(z - point->z, lanes);
    return across * across + along * along;
}

// Bit n: the step may carry position n over an edge of the view. Floats are too coarse to be sure.
static inline int may_cross(step_test step, const nav_xz positions[LANE_COUNT]) {
    lane_ints pairs[2];
    memcpy(pairs, positions, sizeof pairs);
    lane_ints x = __builtin_shufflevector(pairs[0], pairs[1], 0, 2, 4, 6),
              z = __builtin_shufflevector(pairs[0], pairs[1], 1, 3, 5, 7);
    lanes before = squares_from(step.from, x, z), after = squares_from(step.to, x, z);
    float entering = (float)step.entering, leaving = (float)step.leaving;
    return lanes_bits(((after <= entering * FLOAT_SLACK) & (before >= entering / FLOAT_SLACK)) |
                      ((before <= leaving * FLOAT_SLACK) & (after >= leaving / FLOAT_SLACK)));
}

static inline bool crosses(step_test step, nav_xz position) {
    int64_t before = step.from ? squared_distance(*step.from, position) : INT64_MAX;
    int64_t after = step.to ? squared_distance(*step.to, position) : INT64_MAX;
    return ((after <= step.entering) & (before > step.entering)) |
           ((before <= step.leaving) & (after > step.leaving));
}

// Lists in `crossed` those of a grid that a step carries over an edge of the view.
static void list_crossed(room *self, const agent_grid *grid, const nav_xz *from, const nav_xz *to) {
    room_visibility *own = self->visibility;
    nav_xz start = from ? *from : (nav_xz){0}, end = to ? *to : (nav_xz){0};
    step_test step = {from ? &start : NULL, to ? &end : NULL, squared(own->view_radius),
                      squared(leaving_radius(self))};
    uint32_t count = 0;
    grid_area area;
    grid_around(grid, from, to, &area);
    for (uint32_t c = 0; c < area.count; c++)
        fetch_ahead(area.cells[c]->positions.items, CACHE_LINE_BYTES);
    for (uint32_t c = 0; c < area.count; c++) {
        const nav_xz *positions = area.cells[c]->positions.items;
        const grid_entry *entries = area.cells[c]->entries.items;
        uint32_t size = area.cells[c]->entries.count;
        charge(self, 1 + size / SCANNED_PER_UNIT);
        const grid_entry **crossed = array_reserve(&own->crossed, count + size + LANE_COUNT);
        for (uint32_t first = 0; first < size; first += LANE_COUNT)
            for (int bits = may_cross(step, positions + first); bits; bits &= bits - 1) {
                uint32_t i = first + (uint32_t)__builtin_ctz((unsigned)bits);
                crossed[count] = entries + i;
                fetch_line(entries + i);
                count += i < size && crosses(step, positions[i]);
            }
    }
    own->crossed.count = count;
    for (uint32_t i = 0; i < count; i++) {
        const grid_entry *each = own->crossed.items[i];
        fetch_ahead(each->agent, sizeof(agent));
        fetch_ahead((const char *)each->place - offsetof(agent_visibility, as_subject),
                    sizeof(agent_visibility));
        if (each->owner)
            fetch_ahead(each->owner, offsetof(player, loaded_version));
    }
}

static void doubt_crossed(room *self, player *viewer) {
    const room_visibility *own = self->visibility;
    for (uint32_t i = 0; i < own->crossed.count; i++)
        doubt(self, viewer, own->crossed.items[i]->agent, i);
}

// One of the viewer's eyes went between two points.
static void move_eye(room *self, player *viewer, const nav_xz *from, const nav_xz *to) {
    list_crossed(self, &self->visibility->subjects, from, to);
    doubt_crossed(self, viewer);
}

// As radius_review, for one whose viewers were right before its step. `crossed` has all the eyes
// that the step concerns.
static void review_crossed(room *self, agent *subject) {
    const room_visibility *own = self->visibility;
    if (own->crossed.count > FEW_EYES) {
        radius_review(self, subject);
        return;
    }
    uint32_t seats[FEW_EYES], count = 0;
    for (uint32_t i = 0; i < own->crossed.count; i++) {
        const agent *other = own->crossed.items[i]->agent;
        const player *viewer = other->player;
        if (!other->visibility->as_eye.cell || !is_out_of_date(self, viewer, subject))
            continue;
        flip_bit(&subject->visibility->viewers, viewer->seat);
        uint32_t rank = count++;
        for (; rank && seats[rank - 1] > viewer->seat; rank--)
            seats[rank] = seats[rank - 1];
        seats[rank] = viewer->seat;
    }
    if (count)
        viewers_tell(self, subject, seats, count);
}

// Until it is looked at again, no eye may find it where it once was.
static void forget_position(room *self, agent *subject, void *unused) {
    (void)unused;
    grid_remove(&self->visibility->subjects, &subject->visibility->as_subject);
}

static void stop_looking(room *self) {
    if (self->visibility->is_looking)
        sweep_start(self, forget_position, NULL, 0);
    self->visibility->is_looking = false;
}

// When it will have gone `distance` farther, or else have stopped.
static uint64_t next_look(const room *self, const agent *subject, double distance) {
    bool walks = is_moving(self, subject);
    if (!walks && subject->frame == WORLD_FRAME)
        return ROOM_NEVER;
    double speed = walks ? motion_of(subject)->speed : 0;
    if (subject->frame != WORLD_FRAME)
        speed = fmax(speed + frame_speed(self, subject->frame, path_point_of(self, subject).point),
                     fmax(1, distance * 1000 / LONGEST_LOOK_ABOARD_MS));
    uint64_t wait = (uint64_t)fmax(distance * 1000 / speed, SHORTEST_LOOK_MS);
    uint64_t due = next_period(self, self->now + wait);
    return walks ? SMALLER(due, motion_of(subject)->end_time) : due;
}

// A large room's agents are not in the cache, and those that wake next most likely look too. So a
// look asks for what the next will read, in three stages that each follow its pointers one step.

static const agent *fetch_next_agent(const schedule *alarms) {
    if (alarms->heap.count <= SCHEDULE_FANOUT * (SCHEDULE_FANOUT + 1))
        return NULL;
    const agent *next = OWNER_OF(schedule_second(alarms), agent, next_alarm);
    fetch_ahead(next->visibility, sizeof *next->visibility);
    fetch_ahead(next->trajectory, offsetof(trajectory, published));
    fetch_line(next->player);
    const struct scheduled *later =
        alarms->heap.items + SCHEDULE_FANOUT * (size_t)(next->next_alarm.place - 1) + 1;
    for (uint32_t i = 0; i < SCHEDULE_FANOUT; i++)
        fetch_ahead(OWNER_OF(later[i].deadline, agent, next_alarm), sizeof(agent));
    return next;
}

static void fetch_own_cell(const agent *next) {
    const agent_visibility *its = next->visibility;
    fetch_line(path_of(next).corners);
    fetch_line(its->as_eye.cell);
    fetch_ahead(its->as_subject.cell, sizeof(grid_cell));
    fetch_ahead(its->viewers.items, its->viewers.count * sizeof(uint64_t));
    if (next->player)
        fetch_line(next->player->agents.items);
}

static void fetch_cells_around(const agent *next) {
    const agent_visibility *its = next->visibility;
    if (its->as_eye.cell)
        fetch_line(its->as_eye.cell->positions.items + its->as_eye.slot);
    for (int i = 0; its->as_subject.cell && i < 9; i++)
        fetch_line(its->as_subject.cell->around[i]);
}

void radius_look(room *self, agent *subject) {
    room_visibility *all = self->visibility;
    agent_visibility *own = subject->visibility;
    if (!all->eyes.count) {
        stop_looking(self);
        return;
    }
    const agent *next = fetch_next_agent(&self->alarms);
    nav_xz from = own->position, to = seen_at(self, subject);
    bool moving = is_moving(self, subject) || subject->frame != WORLD_FRAME;
    double step = all->view_radius / LOOKS_PER_RADIUS;
    double drift = vec3_distance_xz((vec3){from.x, 0, from.z}, (vec3){to.x, 0, to.z});
    if (!own->as_subject.cell || drift > (moving ? step * 0.75 : 0)) {
        bool was_right = own->as_subject.cell && !self->first_task;
        own->position = to;
        grid_put(&all->subjects, &own->as_subject, subject, to);
        if (own->as_eye.cell)
            grid_put(&all->eyes, &own->as_eye, subject, to);
        // An eye's step crosses the same agents both ways, so that one search serves.
        if (was_right || own->as_eye.cell)
            list_crossed(self, own->as_eye.cell ? &all->subjects : &all->eyes, &from, &to);
        if (next)
            fetch_own_cell(next);
        if (was_right)
            review_crossed(self, subject);
        else
            radius_review(self, subject);
        if (own->as_eye.cell)
            doubt_crossed(self, subject->player);
        if (next)
            fetch_cells_around(next);
        drift = 0;
    }
    alarm_set(self, subject, ALARM_VISIBILITY, next_look(self, subject, step - drift));
}

static void start_looking(room *self, agent *subject, void *unused) {
    (void)unused;
    radius_look(self, subject);
}

void radius_open_eye(room *self, agent *subject, bool reviews) {
    room_visibility *all = self->visibility;
    agent_visibility *own = subject->visibility;
    if (!all->is_looking)
        sweep_start(self, start_looking, NULL, 0);
    all->is_looking = true;
    if (!own->as_subject.cell)
        own->position = seen_at(self, subject);
    grid_put(&all->eyes, &own->as_eye, subject, own->position);
    if (reviews)
        move_eye(self, subject->player, NULL, &own->position);
}

void radius_close_eye(room *self, agent *subject, bool reviews) {
    agent_visibility *own = subject->visibility;
    if (!own->as_eye.cell)
        return;
    grid_remove(&self->visibility->eyes, &own->as_eye);
    if (reviews)
        move_eye(self, subject->player, &own->position, NULL);
}
