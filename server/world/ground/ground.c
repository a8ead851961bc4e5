#include "world/ground/private.h"

#include <stdalign.h>

#include "nav/locate.h"
#include "world/core/discard.h"
#include "world/crowd/orders.h"
#include "world/fairness/claim.h"
#include "world/vision/visibility.h"

// A RoomMap lists all that has changed, so a burst of changes would send much the same many times.
// After one, the next waits a millisecond for so many bytes sent, up to a limit.
#define MAP_BYTES_PER_MS 20000
#define MAP_DELAY_LIMIT_MS 100u
#define PLACEMENT_BYTES 48
#define GLIDE_BYTES 100

void ground_open(room *self) {
    self->ground = NEW(room_ground, 1);
}

void ground_close(room *self) {
    lifetimes_clear(self);
    map_record_free(&self->ground->restoring);
    free(self->ground->door_outlines);
    array_free(&self->ground->door_polygons);
    free(self->ground);
}

void ground_shut_down(room *self) {
    fairness_forget_maps(self, ROOM_NEVER);
    const map_generation *last = self->map;
    if (!map_is_heavy(last))
        return;
    self->map = map_without_obstacles(last);
    discard_map(self, last);
}

bool room_is_placing(const room *self) {
    return self->ground->is_placing;
}

static uint64_t room_map_bytes(const map_generation *map) {
    uint64_t bytes = MAP_VERSION_SIZE;
    for (uint32_t door = 0; door < map_door_count(map); door++)
        bytes += map_door_is_closed(map, door) ? strlen(map_door_name(map, door)) + 2 : 0;
    for (uint32_t part = 0; part < map_part_count(map); part++)
        bytes +=
            map_part_is_changed(map, part) ? strlen(map_part_name(map, part)) + PLACEMENT_BYTES : 0;
    return bytes;
}

uint64_t ground_map_due(const room *self) {
    return self->ground->map_is_unsent ? self->ground->map_quiet_until : ROOM_NEVER;
}

void ground_send_map(room *self) {
    if (!self->ground->map_is_unsent)
        return;
    uint64_t bytes =
        (room_map_bytes(self->map) + (uint64_t)GLIDE_BYTES * frames_glides(self)->count) *
        self->connected.count;
    self->ground->map_is_unsent = false;
    self->ground->map_quiet_until =
        self->now + SMALLER(bytes / MAP_BYTES_PER_MS, MAP_DELAY_LIMIT_MS);
    charge(self, bytes / BYTES_PER_UNIT);
    emit_to(self, &self->everyone,
            (room_output){.kind = OUTPUT_ROOM_MAP, .map = room_current_map(self)});
}

static void replace_map(room *self, const map_generation *map, bool is_new) {
    bool waits = self->now < self->ground->map_quiet_until && !is_new;
    fairness_remember_map(self, self->map, LARGER(self->now, self->ground->map_quiet_until),
                          is_new || map_obstacles(map) != map_obstacles(self->map));
    if (is_new || map_surface(map) != map_surface(self->map)) {
        free(self->ground->door_outlines);
        self->ground->door_outlines = NULL;
        self->ground->door_polygons.count = 0;
    }
    self->map = map;
    self->generation++;
    visibility_note_map(self);
    self->ground->map_is_unsent = true;
    // Its views are made anew, and its reply lists every door.
    charge(self,
           map_surface(map)->regions.count + map_surface(map)->links.count + map_door_count(map));
    if (!waits)
        ground_send_map(self);
}

void adopt_map(room *self, const map_generation *map) {
    replace_map(self, map, false);
}

void adopt_new_map(room *self, const map_generation *map) {
    replace_map(self, map, true);
}

void adopt_obstacles(room *self, const map_generation *map, bool is_large) {
    bool starts_anew = obstacle_set_piece_count(map_obstacles(map)) <
                       obstacle_set_piece_count(map_obstacles(self->map));
    fairness_remember_map(self, self->map, self->now, is_large || starts_anew);
    self->map = map;
    self->generation++;
    charge(self, (map_surface(map)->regions.count + map_surface(map)->links.count) / 4);
}

void announce_map(room *self) {
    self->generation++;
    self->ground->map_is_unsent = true;
    charge(self, frames_glides(self)->count);
    if (self->now >= self->ground->map_quiet_until)
        ground_send_map(self);
}

void reply_with_map(room *self, const room_input *input) {
    reply_to(self, input, (room_reply){.map = room_current_map(self)});
}

typedef struct room_repair {
    const map_generation *before;
    room_input request;
    agent_repairer *repairer;
    uint32_t visited, published;
    repaired_list unpublished;
    alignas(max_align_t) uint8_t context[];
} room_repair;

static bool repair_next(room *self, void *state) {
    room_repair *repair = state;
    if (repair->visited < self->agents.count) {
        agent *mover = self->agents.items[repair->visited++];
        ground_change change = {.before = map_view_in(repair->before, mover->profile, mover->frame),
                                .before_id = view_id(self->generation - 1, mover->profile),
                                .moved_part = NAV_NONE};
        change.after = mover->profile < self->profile_count ? view_of(self, mover) : NULL;
        repair->repairer(self, mover, change, repair->context, &repair->unpublished);
        repair_if_way_opened(self, mover, &repair->unpublished);
        return false;
    }
    if (repair->published < repair->unpublished.count) {
        ground_send_map(self);
        repair_publish(self, &repair->unpublished.items[repair->published++]);
        return false;
    }
    if (is_request(repair->request.kind))
        reply_with_map(self, &repair->request);
    array_free(&repair->unpublished);
    map_release(repair->before);
    return true;
}

void *repair_agents(room *self, const map_generation *before, const room_input *request,
                    agent_repairer *repairer, size_t context_size) {
    room_repair *repair = task_start(self, repair_next, sizeof *repair + context_size);
    repair->before = before;
    if (request)
        repair->request = (room_input){.kind = request->kind, .tag = request->tag};
    repair->repairer = repairer;
    return repair->context;
}

refusal ground_change_profile(room *self, agent *mover, uint32_t profile) {
    ground_change change = {.before = view_of(self, mover),
                            .after = map_view_in(self->map, profile, mover->frame),
                            .before_id = view_id_of(self, mover),
                            .same_polygons = NAV_NONE,
                            .same_links = true,
                            .moved_part = NAV_NONE};
    vec3 position = agent_position(self, mover);
    nav_spot nearest;
    if (!nav_nearest(change.after, position, NAV_NONE, &nearest))
        return refused_off_mesh(&self->profiles[profile], change.after, position,
                                "the room has no ground for that profile");
    bool lifted = profile_of(self, mover)->base_offset != self->profiles[profile].base_offset;
    claim_excuse_old_profile(self, mover);
    mover->profile = profile;
    moves_outdate_search(mover);
    repaired_list unpublished = {0};
    repair_agent(self, mover, &change, lifted, &unpublished);
    repair_if_way_opened(self, mover, &unpublished);
    if (unpublished.count)
        repair_publish(self, unpublished.items);
    array_free(&unpublished);
    moves_restart_search(self, mover);
    orders_note_ground(self, mover);

    return not_refused();
}
