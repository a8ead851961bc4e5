// What is saved of an agent's move as it was published, and of those of the last second.
#include "world/space/saved.h"
#include "world/space/trajectory.h"

// It may have had a new move each millisecond.
#define PAST_MOTION_LIMIT (ROOM_HISTORY_MS + 2)

static void check_motion(loading *from, motion *moving, uint32_t corner_count) {
    path_point *start = &moving->start;
    if (!load_requires(from,
                       start->segment < corner_count && start->fraction >= 0 &&
                           vec3_in_range(start->point),
                       "a motion starts off its path"))
        return;
    if (start->segment + 1 == corner_count)
        *start = (path_point){.segment = start->segment, .point = start->point};
    if (corner_count == 1 || !moving->speed)
        moving->end_time = SMALLER(moving->end_time, from->room->now);
}

void trajectory_forget_stale(const room *self, agent *mover) {
    history_forget(&mover->trajectory->history, self->now);
}

static const void *get_past_corner(saving *to, const void *owner, uint32_t *cursor, void *record) {
    return path_get_corner(to, &((const history *)owner)->corners, true, cursor, record);
}

static void put_past_corner(loading *from, void *owner, void *record) {
    path_put_corner(from, &((history *)owner)->corners, record);
}

static void history_restored(loading *from, void *value) {
    history *own = value;
    uint32_t first = 0;
    for (uint32_t i = 0; i < own->motions.count; i++) {
        past_motion *past = &own->motions.items[i];
        past->first_corner = first;
        first += past->corner_count;
        check_motion(from, &past->motion, past->corner_count);
        own->present_since = past->until;
        // A part of the map before this one.
        if (!frames_remember(from->room, past->frame))
            past->frame = WORLD_FRAME;
    }
    load_requires(from, first == own->corners.count, "its history lacks corners");
}

static bool told_is_as_path(const saving *to, const trajectory *own) {
    const agent_profile *profile = profile_of(to->room, to->agent);
    uint32_t first = own->motion.start.segment, links = 0;
    bool is_same = own->corners.count == own->path.count - first &&
                   vec3_equal(own->corners.items[0], to_wire(profile, own->motion.start.point));
    for (uint32_t i = 1; is_same && i < own->corners.count; i++) {
        const nav_corner *corner = &own->path.corners[first + i];
        is_same = vec3_equal(own->corners.items[i], to_wire(profile, corner->spot.position));
        if (corner[-1].link != NAV_NONE)
            is_same &= links < own->links.count && own->links.items[links++] == i - 1;
    }
    return is_same && links == own->links.count;
}

// They differ from the path only after a repair that nobody could tell.
static const void *get_told_corner(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const trajectory *own = owner;
    (void)record;
    return *cursor == own->corners.count || (!*cursor && told_is_as_path(to, own))
               ? NULL
               : &own->corners.items[(*cursor)++];
}

static void put_told_corner(loading *from, void *owner, void *record) {
    (void)from;
    array_push(&((trajectory *)owner)->corners, *(vec3 *)record);
}

void trajectory_restored(loading *from, agent *mover) {
    trajectory *own = mover->trajectory;
    check_motion(from, &own->motion, own->path.count);
    if (from->has_failed)
        return;
    if (!own->corners.count)
        trajectory_list_corners(own, profile_of(from->room, mover));
    for (uint32_t i = 0; i < own->links.count; i++)
        load_requires(from, own->links.items[i] + 1 < own->corners.count, "a link is off its move");
    own->published.agent_id = mover->id;
    trajectory_link_published(from->room, mover);
}

static const saved_adapter past_corners = {get_past_corner, put_past_corner, NULL},
                           told_corners = {get_told_corner, put_told_corner, NULL};

// clang-format off
#define SAVED_STRUCT motion
SAVED_TYPE(saved_motion, "SavedMotion", NULL,
    SAVE(1, start_time, AS_PAST),
    SAVE(2, end_time, AS_TIME),
    SAVE(3, speed, AS_UP_TO(SPEED_LIMIT)),
    SAVE(4, flies, AS_FLAG),
    SAVE(5, start.segment, AS_UP_TO(SAVED_PATH_LIMIT)),
    SAVE(6, start.fraction, AS_REAL(1)),
    SAVE(7, start.point, AS_POINT),
    SAVE(8, start.airborne, AS_FLAG));
#undef SAVED_STRUCT

#define SAVED_STRUCT past_motion
SAVED_TYPE(saved_past_motion, "SavedPastMotion", NULL,
    SAVE(1, motion, AS(saved_motion)),
    SAVE(2, until, AS_PAST),
    SAVE(3, corner_count, AS_UP_TO(SAVED_PATH_LIMIT)),
    SAVE(4, on_view, AS_VIEW),
    SAVE(5, frame, AS_ANY_FRAME),
    SAVE(6, carried, AS_POINT),
    SAVE(7, turned, AS_REAL(4)),
    DERIVED(first_corner));
#undef SAVED_STRUCT

#define SAVED_STRUCT history
SAVED_TYPE(saved_history, "SavedHistory", history_restored,
    SAVE_ARRAY(1, motions, PAST_MOTION_LIMIT, AS(saved_past_motion)),
    SAVE_BY(2, past_corners, saved_corner, PAST_MOTION_LIMIT * SAVED_PATH_LIMIT,
            AS(saved_corner_type)),
    ADAPTED(corners), DERIVED(present_since));
#undef SAVED_STRUCT

#define SAVED_STRUCT trajectory
SAVED_TYPE(saved_trajectory, "SavedTrajectory", NULL,
    SAVE(1, motion, AS(saved_motion)),
    SAVE(2, published.version, AS_COUNTER),
    SAVE(3, published.generation, AS_U32),
    SAVE(4, published.strategy, AS_UP_TO(STRATEGY_COUNT - 1)),
    SAVE(5, published.sync, AS_UP_TO(SYNC_COUNT - 1)),
    SAVE(6, published.start_time, AS_PAST),
    SAVE(7, published.distance, AS_U32),
    SAVE(8, published.duration, AS_U32),
    SAVE(9, published.speed, AS_UP_TO(SPEED_LIMIT)),
    SAVE_MAYBE_POINT(10, published.face),
    SAVE_MAYBE_POINT(11, published.wall_normal),
    SAVE(12, published.corrections, AS_U32),
    SAVE(13, spawned, AS_PAST),
    SAVE(14, history, AS(saved_history)),
    SAVE(15, versions_beside_gate, AS_COUNTER),
    SAVE(16, published.grant_id, AS_U32),
    SAVE_BYTES(17, published.extra_size, extra),
    SAVE_BY(18, told_corners, vec3, SAVED_PATH_LIMIT, AS_POINT),
    SAVE_ARRAY(19, links, SAVED_PATH_LIMIT, AS_UP_TO(SAVED_PATH_LIMIT)),
    ADAPTED(corners), DERIVED(path), DERIVED(latest_version), DERIVED(published.agent_id),
    DERIVED(published.epoch), DERIVED(published.corners), DERIVED(published.corner_count),
    DERIVED(published.link_segments), DERIVED(published.link_segment_count),
    DERIVED(published.extra), DERIVED(published.frame),
    // Only what viewers are sent has these.
    UNSAVED(published.sequence), UNSAVED(published.continues));
// clang-format on
