// Moving a room to another map, with the settings that it was loaded with.
#include <string.h>

#include "world/crowd/bodies.h"
#include "world/crowd/orders.h"
#include "world/fairness/fairness.h"
#include "world/ground/private.h"
#include "world/vision/visibility.h"

// Per present profile, its number among the new ones, or NAV_NONE. The caller frees it.
static uint32_t *renumber_profiles(const room *self, const world_settings *settings) {
    uint32_t *numbers = NEW(uint32_t, self->profile_count);
    for (uint32_t i = 0; i < self->profile_count; i++) {
        numbers[i] = NAV_NONE;
        for (uint32_t j = 0; j < settings->profile_count; j++)
            if (strcmp(self->profiles[i].name, settings->profiles[j].name) == 0)
                numbers[i] = j;
    }
    return numbers;
}

static void check_loaded_maps(const room *self) {
    for (uint32_t i = 0; i < self->players_by_id.capacity; i++)
        if (self->players_by_id.slots[i].value)
            player_check_map(self, self->players_by_id.slots[i].value);
}

// By the old number of each profile.
typedef struct profile_change {
    uint32_t number;
    bool is_lifted; // Its base_offset differs.
} profile_change;

static void repair_on_new_map(room *self, agent *mover, ground_change change, void *context,
                              repaired_list *unpublished) {
    profile_change profile = ((const profile_change *)context)[mover->profile];
    mover->profile = profile.number;
    change.after = view_of(self, mover);
    change.is_new_map = true;
    moves_outdate_search(mover);
    moves_forget_parts(mover);
    if (mover->frame != WORLD_FRAME)
        repair_set_down(self, mover, &change, unpublished);
    else
        repair_agent(self, mover, &change, profile.is_lifted, unpublished);
    orders_note_ground(self, mover);
    if (body_update(self, mover))
        visibility_publish_state(self, mover);
}

static void swap_map(room *self, const room_input *input, const uint32_t *numbers) {
    const map_field *next = &input->change_map.map;
    tell_obstacles(self, obstacles_in_either(self, next->generation));
    lifetimes_clear(self);
    profile_change *changes = repair_agents(self, map_retain(self->map), input, repair_on_new_map,
                                            self->profile_count * sizeof *changes);
    bool same_numbers = self->profile_count == next->settings.profile_count;
    for (uint32_t i = 0; i < self->profile_count; i++) {
        same_numbers &= numbers[i] == i;
        changes[i].number = numbers[i];
        changes[i].is_lifted =
            numbers[i] != NAV_NONE &&
            self->profiles[i].base_offset != next->settings.profiles[numbers[i]].base_offset;
    }
    free(self->profiles);
    self->profile_count = next->settings.profile_count;
    self->profiles =
        memory_copy(next->settings.profiles, self->profile_count, sizeof *self->profiles);
    self->movement = next->settings.movement;
    while (frames_glides(self)->count)
        frames_end_glide(self, array_last(frames_glides(self))->part);
    adopt_new_map(self, map_retain(next->generation));
    if (!same_numbers)
        fairness_forget_maps(self, ROOM_NEVER);
    check_loaded_maps(self);
}

void ground_change_map(room *self, const room_input *input) {
    uint32_t *numbers = renumber_profiles(self, &input->change_map.map.settings);
    const agent *stranded = NULL;
    charge(self, self->agents.count + self->profile_count * self->profile_count / SCANNED_PER_UNIT);
    for (uint32_t i = 0; i < self->agents.count && !stranded; i++)
        if (numbers[self->agents.items[i]->profile] == NAV_NONE)
            stranded = self->agents.items[i];
    if (stranded) {
        reply_plainly(self, input,
                      refused_with(self, REASON_NOT_FOUND,
                                   "agent %u has profile \"%s\", which the config no longer has; "
                                   "give it another first",
                                   stranded->id, profile_of(self, stranded)->name));
    } else {
        swap_map(self, input, numbers);
    }
    free(numbers);
}
