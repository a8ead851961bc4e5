// Who may be told of which agent. Each function tells players what came into view or left it.
// The loop's thread.
#pragma once

#include "world/core/room_state.h"

void visibility_open(room *self, uint32_t view_radius);
void visibility_close(room *self);

bool visibility_is_hidden(const agent *subject);
bool visibility_shows(const room *self, const player *viewer, const agent *subject);
// Tell all who may see it: of the move just committed, which answers `sequence` unless that is 0;
// or that its profile, speed or condition changed.
// With `for_owner`, its owner alone is told the move in that frame.
void visibility_publish_move(room *self, agent *subject, uint32_t sequence,
                             const move_frame *for_owner);
void visibility_publish_state(room *self, agent *subject);
// After its owner has come, gone or changed teams: those who may now know its route whole get it.
void visibility_restate(room *self, agent *subject);
// On ALARM_SLICE.
void visibility_send_slice(room *self, agent *subject);

// Once it has a move.
void visibility_add_agent(room *self, agent *subject, uint32_t hidden_from);
void visibility_remove_agent(room *self, agent *subject);
// Says nothing.
void visibility_free_agent(room *self, agent *subject);
// On ALARM_VISIBILITY.
void visibility_update(room *self, agent *subject);
void visibility_hide(room *self, agent *subject, uint32_t hidden_from);
// Those who go on seeing it are told too.
void visibility_set_owner(room *self, agent *subject, uint32_t owner);

// These three start tasks. The first is for a connected player that knows nothing yet.
void visibility_add_player(room *self, player *viewer);
// Says nothing.
void visibility_remove_player(room *self, player *viewer);
void visibility_set_team(room *self, player *viewer, uint32_t team);
