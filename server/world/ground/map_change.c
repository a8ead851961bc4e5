// Moving a room to another map, with the settings that it was loaded with.
#include <string.h>

#include "world/fairness/fairness.h"
#include "world/ground/private.h"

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

static void swap_map(room *self, const map_field *next, const uint32_t *numbers) {
    const map_generation *before = map_retain(self->map);
    agent_profile *old_profiles = self->profiles;
    bool same_numbers = self->profile_count == next->settings.profile_count;
    for (uint32_t i = 0; i < self->profile_count; i++)
        same_numbers &= numbers[i] == i;
    self->profile_count = next->settings.profile_count;
    self->profiles =
        memory_copy(next->settings.profiles, self->profile_count, sizeof *old_profiles);
    self->movement = next->settings.movement;
    adopt_map(self, map_retain(next->generation));
    if (!same_numbers)
        fairness_forget_maps(self, ROOM_NEVER);
    check_loaded_maps(self);
    repaired_list unpublished = {0};
    for (uint32_t i = 0; i < self->agents.count; i++) {
        agent *mover = self->agents.items[i];
        uint32_t old_profile = mover->profile;
        mover->profile = numbers[old_profile];
        ground_change change = change_for(self, mover, before, old_profile);
        bool lifted = old_profiles[old_profile].base_offset != profile_of(self, mover)->base_offset;
        repair_agent(self, mover, &change, lifted, &unpublished);
        follow_retry_if_blocked(self, mover);
    }
    repair_publish(self, &unpublished);
    free(old_profiles);
    map_release(before);
}

void ground_change_map(room *self, const room_input *input) {
    uint32_t *numbers = renumber_profiles(self, &input->change_map.map.settings);
    const agent *stranded = NULL;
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
        swap_map(self, &input->change_map.map, numbers);
        reply_with_map(self, input);
    }
    free(numbers);
}
