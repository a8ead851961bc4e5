// Saving and restoring the room at random moments, with a pause in which the clients play on.
#include <inttypes.h>
#include <stdio.h>

#include "simulator/match.h"

#define LONGEST_PLAY_MS 5000
#define LONGEST_PAUSE_MS 1000

static void restart(sim_match *self) {
    restart_log *own = &self->restarts;
    if (self->options->traces)
        printf("%8" PRIu64 " restart\n", self->now);
    bool has_changed_map =
        map_plan_of(room_current_map(self->room).map) != map_plan_of(self->ground->map);
    self->twins.setup.map = has_changed_map ? self->ground->other_map : self->ground->map;
    twins_restart(&self->twins, self->now, (uint32_t)(self->now - own->stopped), 0);
    self->room = self->twins.playing.room;
    for (uint32_t i = 0; i < self->jobs.count; i++)
        room_job_free(self->jobs.items[i].job);
    self->jobs.count = 0;
    self->total->restarts++;
    match_apply(self, &(room_input){.kind = INPUT_ADVANCE});
    for (uint32_t id = 1; id <= BOT_COUNT; id++)
        match_apply(self, &(room_input){.kind = INPUT_PLAYER_CONNECTED, .player_id = id});
}

bool restarts_pause(sim_match *self) {
    restart_log *own = &self->restarts;
    if (self->twins.has_differed)
        match_fault(self, FAULT_SNAPSHOT, 0, "%s", self->twins.difference.text);
    self->twins.has_differed = false;
    if (own->resumes && self->now == own->resumes)
        restart(self);
    if (self->now >= own->resumes) {
        own->stopped = self->now + roll(&own->random, 1, LONGEST_PLAY_MS);
        own->resumes = own->stopped + roll(&own->random, 1, LONGEST_PAUSE_MS);
    }
    return self->now > own->stopped;
}

void restarts_hear(sim_match *self, const room_output *output) {
    if (output->kind == OUTPUT_VIOLATION && !self->is_cheat[output->violation.agent_id])
        match_fault(self, FAULT_BLAME, output->violation.agent_id, "a violation of the %s rule",
                    output->violation.rule);
}
