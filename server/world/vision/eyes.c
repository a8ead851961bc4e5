// Where a fogged room's agents are, and which of them see for whom, and how far.
#include "world/vision/fog.h"

// An eye that sees farther than this and the room's view radius is tried for every agent.
#define FAR_RANGE_MM 50000

nav_xz fog_position(room *self, const agent *subject) {
    agent_fog *own = fog_of(subject);
    // A change of ground moves all its agents before it publishes the first.
    if ((own->stirs && own->located_at != self->now) || own->generation != self->generation) {
        own->position = seen_at(self, subject);
        own->located_at = self->now;
        own->generation = self->generation;
        own->has_point = false;
        charge(self, WORK_TO_VISIT);
    }
    return own->position;
}

static void add_near(room *self, frame_id frame, nav_xz centre, double range) {
    room_fog *fog = self->visibility->fog;
    index_find_all(self, box_around((point3){centre.x, 0, centre.z}, range), &fog->found);
    charge(self, 1 + fog->found.count * 2 / 3); // In a large room, none is in the cache.
    array_reserve(&fog->near, fog->near.count + fog->found.count);
    for (uint32_t i = 0; i < fog->found.count; i++)
        if (fog->found.items[i]->mover->frame == frame)
            fog->near.items[fog->near.count++] = fog->found.items[i]->mover;
}

const agent_array *agents_near(room *self, nav_xz centre, double range) {
    const glide_array *glides = frames_glides(self);
    self->visibility->fog->near.count = 0;
    add_near(self, WORLD_FRAME, centre, range);
    for (uint32_t i = 0; i < glides->count; i++) {
        frame_id frame = frame_of_part(glides->items[i].part);
        // At the part's own height, since it may be tilted.
        transform pose = part_pose_at(self, glides->items[i].part, self->now);
        vec3 point = {centre.x, point3_to_mm_in_range(pose.offset).y, centre.z};
        add_near(self, frame, nav_xz_of(point_in_frame(self, point, WORLD_FRAME, frame)),
                 range * M_SQRT2);
        charge(self, WORK_TO_WAKE);
    }
    return &self->visibility->fog->near;
}

static double range_of(const room *self, const agent *subject) {
    uint32_t range = subject->traits.sight_radius;
    if (!range || is_open_room(self))
        range = self->visibility->view_radius;
    return range ? (double)range : INFINITY;
}

static void count_teams(room *self, uint64_t teams, bool adds) {
    room_fog *fog = self->visibility->fog;
    for (; teams && self->visibility->team_vision; teams &= teams - 1) {
        uint32_t team = (uint32_t)__builtin_ctzll(teams);
        fog->eyes_by_team[team] += adds ? 1 : UINT32_MAX;
        fog->eyed_teams &= ~(1u << team);
        fog->eyed_teams |= (uint32_t)(fog->eyes_by_team[team] > 0) << team;
    }
}

static void widen(room_fog *fog, double range) {
    if (range > fog->widest) {
        fog->widest = range;
        fog->widest_count = 0;
    }
    fog->widest_count += range == fog->widest;
}

static void close_eye(room *self, agent_fog *own) {
    room_fog *fog = self->visibility->fog;
    count_teams(self, own->sees_for.bits, false);
    if (own->far_slot) {
        agent *last = fog->far_eyes.items[--fog->far_eyes.count];
        fog->far_eyes.items[own->far_slot - 1] = last;
        fog_of(last)->far_slot = own->far_slot;
        own->far_slot = 0;
    } else {
        fog->widest_count -= own->range == fog->widest;
    }
}

static void open_eye(room *self, agent *subject) {
    room_fog *fog = self->visibility->fog;
    agent_fog *own = fog_of(subject);
    count_teams(self, own->sees_for.bits, true);
    if (own->range > LARGER(FAR_RANGE_MM, self->visibility->view_radius)) {
        array_push(&fog->far_eyes, subject);
        own->far_slot = fog->far_eyes.count;
    } else {
        widen(fog, own->range);
    }
}

bool eye_set(room *self, agent *subject, side_bits sides) {
    agent_fog *own = fog_of(subject);
    double range = sides.bits ? range_of(self, subject) : 0;
    if (sides.word == own->sees_for.word && sides.bits == own->sees_for.bits && range == own->range)
        return false;
    if (own->sees_for.bits)
        close_eye(self, own);
    own->sees_for = sides;
    own->range = range;
    if (sides.bits)
        open_eye(self, subject);
    return true;
}

void eyes_measure_widest(room *self) {
    room_fog *fog = self->visibility->fog;
    if (fog->widest_count || fog->widest <= 0)
        return;
    fog->widest = 0;
    for (uint32_t i = 0; i < self->agents.count; i++) {
        const agent_fog *own = fog_of(self->agents.items[i]);
        if (own->sees_for.bits && !own->far_slot)
            widen(fog, own->range);
    }
    charge(self, self->agents.count / 4);
}
