// The room's spatial index: which agents may be in a box of the XZ plane within the next
// INDEX_LOOKAHEAD_MS. It holds only bodies until it is asked to hold all, and costs nothing while
// it is empty. Boxes are in each agent's own frame, so compare frames. Millimetres. The loop's
// thread.
#pragma once

#include "world/space/forecast.h"

#define INDEX_LOOKAHEAD_MS 1500
// A search for bodies stops after it has found so many.
#define INDEX_FIND_LIMIT 4096

typedef struct cell_range {
    int32_t min_x, min_z, max_x, max_z;
} cell_range;

// Each is searched apart, so that what one subsystem files costs another nothing.
typedef enum index_layer {
    LAYER_BODIES,
    LAYER_POINTS, // Agents with no body.
    LAYER_COUNT,
} index_layer;

typedef struct index_entry {
    flat_box box; // Of its body, over the whole forecast.
    agent *mover;
    forecast forecast; // Of its committed move, for INDEX_LOOKAHEAD_MS from now at least.
    cell_range cells;
    index_layer layer;
} index_entry;

typedef ARRAY(index_entry *) entry_array;

// From now on it holds agents with no body too. Starts a task, if there are agents to put in.
void index_hold_all(room *self);
// Puts the agent in, takes it out or files it again, after it has come or its body has changed.
void index_update(room *self, agent *mover);
// Both accept an agent that is not in it. Refresh after any change of its move, and on ALARM_INDEX.
void index_remove(room *self, agent *mover);
void index_refresh(room *self, agent *mover);
// After the last agent is removed.
void index_close(room *self);

// Both replace `found`, in an order that depends only on the room's inputs. The first finds bodies,
// and the second every agent that the index holds, however many.
void index_find(room *self, flat_box box, entry_array *found);
void index_find_all(room *self, flat_box box, entry_array *found);
// The same for a box of the world as it is now, with those who ride through it.
void index_find_in_world(room *self, flat_box box, entry_array *found);

// Of an agent that is in the index.
static inline const forecast *forecast_of(const agent *mover) {
    return &mover->entry->forecast;
}
