// The room's spatial index: which agents may be in a box of the XZ plane within the next
// INDEX_LOOKAHEAD_MS. It holds only the agents that it is given, and costs nothing until then.
// Boxes are in each agent's own frame, so compare frames. Millimetres. The loop's thread.
#pragma once

#include "world/space/forecast.h"

#define INDEX_LOOKAHEAD_MS 1500
// A search stops after it has found so many.
#define INDEX_FIND_LIMIT 4096

typedef struct cell_range {
    int32_t min_x, min_z, max_x, max_z;
} cell_range;

typedef struct index_entry {
    flat_box box; // Of its body, over the whole forecast.
    agent *mover;
    forecast forecast; // Of its committed move, for INDEX_LOOKAHEAD_MS from now at least.
    cell_range cells;
} index_entry;

typedef ARRAY(index_entry *) entry_array;

// Puts the agent in, or brings its entry up to date after its radius has changed.
void index_add(room *self, agent *mover);
// Both accept an agent that is not in it. Refresh after any change of its move, and on ALARM_INDEX.
void index_remove(room *self, agent *mover);
void index_refresh(room *self, agent *mover);
// After the last agent is removed.
void index_close(room *self);

// Replaces `found`, in an order that depends only on the room's inputs.
void index_find(room *self, flat_box box, entry_array *found);

// Of an agent that is in the index.
static inline const forecast *forecast_of(const agent *mover) {
    return &mover->entry->forecast;
}
