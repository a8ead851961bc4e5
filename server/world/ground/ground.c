#include "world/ground/private.h"

#include "nav/locate.h"
#include "world/fairness/fairness.h"

void ground_open(room *self) {
    self->ground = NEW(room_ground, 1);
}

void ground_close(room *self) {
    free(self->ground->door_outlines);
    array_free(&self->ground->door_polygons);
    free(self->ground);
}

bool room_is_placing(const room *self) {
    return self->ground->is_placing;
}

void adopt_map(room *self, const map_generation *map) {
    fairness_remember_map(self, self->map);
    if (map_surface(map) != map_surface(self->map)) {
        free(self->ground->door_outlines);
        self->ground->door_outlines = NULL;
        self->ground->door_polygons.count = 0;
    }
    self->map = map;
    self->generation++;
    emit_to(self, &self->everyone,
            (room_output){.kind = OUTPUT_ROOM_MAP, .map = room_current_map(self)});
}

void reply_with_map(room *self, const room_input *input) {
    reply_to(self, input, (room_reply){.map = room_current_map(self)});
}

ground_change change_for(const room *self, const agent *mover, const map_generation *before,
                         uint32_t profile_before) {
    return (ground_change){
        .before = map_view(before, profile_before),
        .after = view_of(self, mover),
        .before_id = view_id(self->generation - 1, profile_before),
        .moved_part = NAV_NONE,
    };
}

refusal ground_change_profile(room *self, agent *mover, uint32_t profile) {
    ground_change change = {.before = view_of(self, mover),
                            .after = map_view(self->map, profile),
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
    mover->profile = profile;
    moves_outdate_search(mover);
    repaired_list unpublished = {0};
    repair_agent(self, mover, &change, lifted, &unpublished);
    repair_publish(self, &unpublished);
    moves_restart_search(self, mover);
    fairness_excuse(self, mover);
    return not_refused();
}
