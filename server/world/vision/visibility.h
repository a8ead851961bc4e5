// Who may be told of which agent. Each function tells players what came into view or left it.
// The loop's thread.
#pragma once

#include "world/core/room_state.h"

// Hears that those who see an agent may have changed, in a room with fog. It may only set alarms.
typedef void sighting_observer(room *self, agent *subject);

void visibility_open(room *self, vision_settings settings, sighting_observer *on_sighting);
void visibility_close(room *self);

// Whether one that made way for `subject` would show somebody what they may not see.
bool visibility_gives_away(const room *self, const agent *mover, const agent *subject);
vision_settings visibility_settings(const room *self);
uint32_t visibility_hidden_from(const agent *subject);
// With team_vision, the teams that see it. Otherwise 0.
uint32_t visibility_seen_by(const agent *subject);
bool visibility_shows(const room *self, const player *viewer, const agent *subject);
// Tell all who may see it: of the move just committed, which answers `sequence` unless that is 0;
// or that its profile, speed or condition changed.
// With `for_owner`, its owner alone is told the move in that frame.
void visibility_publish_move(room *self, agent *subject, uint32_t sequence,
                             const move_frame *for_owner);
void visibility_publish_state(room *self, agent *subject);
// After its owner has come, gone or changed teams; and after its traits have changed.
void visibility_restate(room *self, agent *subject);
void visibility_note_traits(room *self, agent *subject, agent_traits before);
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

// Before the first agent can stand in a concealing zone. It may start a task, which must be the
// next to run.
void visibility_expect_covers(room *self);
// After an agent's covers have changed.
void visibility_note_cover(room *self, agent *subject);
// After the map has changed in anything but its obstacles; and for each obstacle that has.
void visibility_note_map(room *self);
void visibility_note_obstacle(room *self, uint32_t id);

// When a room with fog must next look, or ROOM_NEVER. Looking starts a task.
uint64_t visibility_look_due(const room *self);
void visibility_look(room *self);

// These three start tasks. The first is for a connected player that knows nothing yet.
void visibility_add_player(room *self, player *viewer);
// Says nothing.
void visibility_remove_player(room *self, player *viewer);
void visibility_set_role(room *self, player *viewer, uint32_t team, bool is_spectator);
