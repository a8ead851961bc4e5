// Telling players of obstacles, a message at a time.
#include "world/ground/private.h"
#include "world/vision/visibility.h"

#define MESSAGE_BYTE_LIMIT (256u << 10)
// A message goes to no more players in one step than makes this many bytes.
#define STEP_BYTE_LIMIT (1u << 20)
// About, on the wire.
#define OBSTACLE_BYTES 40
#define POINT_BYTES 10
#define NAME_BYTES 16
#define PART_BYTES 30
#define REMOVAL_BYTES 5
#define WORK_TO_DESCRIBE 2
// So that rounding a turned direction moves no end of the longest shape by a millimetre.
#define DIRECTION_LENGTH (2 * NAV_SHAPE_SIZE_LIMIT)

obstacle_place obstacle_place_moved(const transform *move, obstacle_place where) {
    bool is_unset = !where.direction.x && !where.direction.z;
    vec3 direction = {where.direction.x, 0, is_unset ? 1 : where.direction.z};
    int32_t scale = LARGER(1, DIRECTION_LENGTH / LARGER(abs(direction.x), abs(direction.z)));
    direction = (vec3){direction.x * scale, 0, direction.z * scale};
    vec3 turned = transform_direction(move, direction);
    return (obstacle_place){transform_point(move, where.centre),
                            vec3_equal(turned, direction) ? where.direction : nav_xz_of(turned)};
}

static obstacle_state describe(const room *self, const map_obstacle *obstacle) {
    obstacle_place where = {obstacle->shape.centre, obstacle->shape.direction};
    obstacle_state state = {obstacle, where, .lifetime = lifetime_left(self, obstacle->id)};
    const mesh_obstacle *brought = map_plan_obstacle(map_plan_of(self->map), obstacle->id);
    state.name = brought ? brought->name : NULL;
    if (obstacle->part == NAV_NONE)
        return state;
    bool glides = frames_find_glide(self, obstacle->part);
    if (glides) {
        transform to_world = frame_to_world(self, frame_of_part(obstacle->part), self->now);
        state.in_world = obstacle_place_moved(&to_world, where);
    }
    if (glides || map_part_count(self->map) > 1) {
        transform pose = map_part_pose(self->map, obstacle->part);
        pose = transform_inverse(&pose);
        state.part = map_part_name(self->map, obstacle->part);
        state.on_part = obstacle_place_moved(&pose, where);
    }
    return state;
}

static uint32_t bytes_of(const obstacle_state *state) {
    uint32_t bytes = OBSTACLE_BYTES + POINT_BYTES * state->obstacle->shape.point_count;
    bytes += NAME_BYTES * obstacle_ignorer_count(state->obstacle);
    bytes += state->name ? (uint32_t)strlen(state->name) : 0;
    return bytes + (state->part ? PART_BYTES + (uint32_t)strlen(state->part) : 0);
}

// One whose part is removed has gone with it, as far as anyone is told.
static const map_obstacle *find_standing(const map_generation *map, uint32_t id) {
    const map_obstacle *found = obstacle_set_find(map_obstacles(map), id);
    return found && !found->is_removed ? found : NULL;
}

void ground_list_obstacles(room *self, obstacle_state_array *out) {
    const obstacle_set *all = map_obstacles(self->map);
    array_reserve(out, obstacle_set_count(all));
    for (const map_obstacle *each = obstacle_set_after(all, 0); each;
         each = obstacle_set_after(all, each->id))
        if (!each->is_removed)
            array_push(out, describe(self, each));
    charge(self, (uint64_t)2 * WORK_TO_DESCRIBE * out->count);
}

typedef struct telling {
    const map_generation *before; // NULL for a newcomer.
    const player *newcomer;
    index_array ids;
    uint32_t noted, described;
    // The message that is being sent.
    obstacle_state_array set;
    index_array removed;
    uint32_t bytes, players_told;
} telling;

static void compose(room *self, telling *t) {
    while (t->described < t->ids.count && t->bytes < MESSAGE_BYTE_LIMIT) {
        uint32_t id = t->ids.items[t->described++];
        const map_obstacle *standing = find_standing(self->map, id);
        charge(self, WORK_TO_DESCRIBE);
        if (standing) {
            array_push(&t->set, describe(self, standing));
            t->bytes += bytes_of(array_last(&t->set));
        } else if (t->before && find_standing(t->before, id)) {
            array_push(&t->removed, id);
            t->bytes += REMOVAL_BYTES;
        }
    }
}

// True once all have it. It is emitted even to nobody, for a replay.
static bool send_to_some(room *self, telling *t) {
    obstacle_news news = {t->set.items,     t->removed.items, t->set.count,
                          t->removed.count, self->generation, self->profiles};
    room_output output = {.kind = OUTPUT_OBSTACLES, .obstacles = &news};
    if (t->newcomer) {
        charge(self, t->set.count + t->bytes / BYTES_PER_UNIT);
        emit_to_player(self, t->newcomer, output);
        return true;
    }
    output.player_count =
        SMALLER(self->connected.count - t->players_told, LARGER(1, STEP_BYTE_LIMIT / t->bytes));
    if (output.player_count) {
        output.players = self->everyone.ids.items + t->players_told;
        output.player_handles = self->everyone.handles.items + t->players_told;
    }
    charge(self, t->set.count + (uint64_t)t->bytes * output.player_count / BYTES_PER_UNIT);
    emit(self, &output);
    t->players_told += output.player_count;
    return t->players_told == self->connected.count;
}

static bool tell_next(room *self, void *state) {
    telling *t = state;
    if (!t->newcomer && t->noted < t->ids.count) {
        visibility_note_obstacle(self, t->ids.items[t->noted++]);
    } else if (!t->bytes) {
        compose(self, t);
    } else {
        // A RoomMap that was held back is of an earlier generation, or places the obstacles' part.
        ground_send_map(self);
        if (send_to_some(self, t))
            t->set.count = t->removed.count = t->bytes = t->players_told = 0;
    }
    if (t->bytes || t->described < t->ids.count)
        return false;
    map_release(t->before);
    array_free(&t->ids);
    array_free(&t->set);
    array_free(&t->removed);
    return true;
}

void tell_obstacles(room *self, index_array ids) {
    if (ids.count)
        *(telling *)task_start(self, tell_next, sizeof(telling)) =
            (telling){.before = map_retain(self->map), .ids = ids};
    else
        array_free(&ids);
}

index_array obstacles_on(room *self, uint32_t part) {
    const obstacle_set *all = map_obstacles(self->map);
    index_array ids = {0};
    for (const map_obstacle *each = obstacle_set_after(all, 0); each;
         each = obstacle_set_after(all, each->id))
        if (part == NAV_NONE || each->part == part)
            array_push(&ids, each->id);
    charge(self, obstacle_set_count(all));
    return ids;
}

index_array obstacles_in_either(room *self, const map_generation *next) {
    index_array ids = obstacles_on(self, NAV_NONE);
    for (uint32_t i = 0; i < map_plan_of(next)->obstacles.count; i++)
        array_push(&ids, MAP_FIRST_OBSTACLE_ID + i);
    indices_sort_unique(&ids);
    charge(self, ids.count);
    return ids;
}

void ground_greet(room *self, const player *newcomer) {
    if (map_obstacles(self->map))
        *(telling *)task_start(self, tell_next, sizeof(telling)) =
            (telling){.newcomer = newcomer, .ids = obstacles_on(self, NAV_NONE)};
}
