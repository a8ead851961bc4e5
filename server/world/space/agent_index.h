// The room's spatial index: which agents may be in a box of the XZ plane within the next
// INDEX_LOOKAHEAD_MS. It holds only bodies until it is asked to hold all, and costs nothing while
// it is empty. Boxes are in each agent's own frame, so compare frames. Millimetres. The loop's
// thread.
#pragma once

#include "world/space/forecast.h"

#define INDEX_LOOKAHEAD_MS 1500
// How far a forecast goes when it is made.
#define INDEX_FORECAST_MS 2500
// A search for bodies stops after it has found so many.
#define INDEX_FIND_LIMIT 4096

typedef struct cell_range {
    int32_t min_x, min_z, max_x, max_z;
} cell_range;

// Each is searched apart, so that what one subsystem files costs another nothing.
typedef enum index_layer {
    LAYER_BODIES,
    LAYER_POINTS, // Agents with no body.
    LAYER_TRAILS, // Where each agent has been, or will be, in the world.
    LAYER_ZONES,
    LAYER_COUNT,
} index_layer;

typedef struct index_entry {
    agent *mover;
    const struct trajectory *trajectory; // The mover's, so that both can be fetched at once.
    uint64_t trims_at;                   // When a trail has grown shorter.
    index_layer layer;
    uint32_t id;       // Of what it stands for.
    forecast forecast; // Of its committed move, for INDEX_LOOKAHEAD_MS from now at least.
    uint64_t made_at;  // The forecast.
    flat_box box;      // Of its body, over the whole forecast.
    cell_range cells;
    struct index_entry *trail; // Its entry in LAYER_TRAILS, if there is that layer.
} index_entry;

typedef ARRAY(index_entry *) entry_array;

// From now on it holds agents with no body too. Starts a task, if there are agents to put in.
void index_hold_all(room *self);
// The same, and it keeps where they were for ROOM_HISTORY_MS.
void index_hold_past(room *self);
// Puts the agent in, takes it out or files it again, after it has come or its body has changed.
void index_update(room *self, agent *mover);
// These accept an agent that is not in it. Refresh on ALARM_INDEX, or at any time.
void index_remove(room *self, agent *mover);
void index_refresh(room *self, agent *mover);
// After any change of its move. `is_walked`: if it starts elsewhere, the agent got there on foot.
void index_note_move(room *self, agent *mover, bool is_walked);
// Tells one listener of those changes, with where the agent was until then, in its old frame. It is
// called in the middle of a commit, so it may only take note.
typedef void move_listener(room *self, agent *mover, point3 was_at, bool is_walked);
void index_watch_moves(room *self, move_listener *listener);
// After the last agent is removed.
void index_close(room *self);

// Both replace `found`, in an order that depends only on the room's inputs. The first finds bodies,
// and the second every agent that the index holds, however many.
void index_find(room *self, flat_box box, entry_array *found);
void index_find_all(room *self, flat_box box, entry_array *found);
// The same for a box of the world as it is now, with those who ride through it.
void index_find_in_world(room *self, flat_box box, entry_array *found);

// Those who may have been in a box of the world, after index_hold_past. Of its forecast, only the
// path is set.
void index_find_in_past(room *self, flat_box box, entry_array *found);

// For what is not an agent. Its owner keeps the entry, and files it under a box of the world.
index_entry index_entry_in(index_layer layer, uint32_t id);
void index_file(room *self, index_entry *entry, flat_box box);
void index_unfile(room *self, index_entry *entry);
void index_find_filed(room *self, index_layer layer, flat_box box, entry_array *found);

// Of an agent that is in the index.
static inline const forecast *forecast_of(const agent *mover) {
    return &mover->entry->forecast;
}
