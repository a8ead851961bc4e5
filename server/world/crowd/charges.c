#include "world/crowd/charges.h"

#include "world/core/alarms.h"
#include "world/core/work.h"
#include "world/crowd/saved.h"
#include "world/move/moves.h"
#include "world/space/agent_index.h"
#include "world/space/trajectory.h"

// A charge looks this far ahead, and then again.
#define WINDOW_MS 1000
_Static_assert(WINDOW_MS < INDEX_LOOKAHEAD_MS, "the index must know the whole window");

typedef struct charger {
    flat_box box; // Of its body, until it next looks.
    agent *mover;
} charger;

typedef struct room_charges {
    ARRAY(charger) chargers;
    forecast forecast;
    entry_array found;
} room_charges;

void charges_close(room *self) {
    room_charges *own = self->charges;
    if (!own)
        return;
    array_free(&own->chargers);
    array_free(&own->forecast.pieces);
    array_free(&own->found);
    free(own);
}

static charger *find_charger(const room *self, const agent *mover) {
    return mover->charge_slot ? &self->charges->chargers.items[mover->charge_slot - 1] : NULL;
}

void charges_remove_agent(room *self, agent *mover) {
    charger *gone = find_charger(self, mover);
    if (!gone)
        return;
    *gone = self->charges->chargers.items[--self->charges->chargers.count];
    gone->mover->charge_slot = mover->charge_slot;
    mover->charge_slot = 0;
}

static void add_charger(room *self, agent *mover, flat_box box) {
    if (!self->charges)
        self->charges = NEW(room_charges, 1);
    array_push(&self->charges->chargers, {box, mover});
    mover->charge_slot = self->charges->chargers.count;
}

void charges_note_move(room *self, agent *mover) {
    if (moves_stop_on_contact(mover) && !mover->charge_slot)
        add_charger(self, mover, (flat_box){0});
}

static bool may_touch(const agent *charging, const agent *other) {
    return other != charging && has_body(other) && other->frame == charging->frame &&
           !(teams_of(other) & teams_of(charging));
}

static const forecast *look_ahead(room *self, const agent *mover) {
    forecast_make(&self->charges->forecast, mover, path_of(mover), motion_of(mover),
                  (double)self->now, (double)(self->now + WINDOW_MS));
    return &self->charges->forecast;
}

static double contact_with(room *self, const forecast *ahead, const agent *other) {
    double now = (double)self->now;
    charge(self, WORK_TO_WAKE);
    return first_contact(self, ahead, forecast_of(other), now, fmin(now + WINDOW_MS, ahead->stops),
                         (double)ahead->mover->radius + other->radius);
}

// A contact that no longer comes needs no care: the alarm finds that out.
void charges_note_body(room *self, const agent *mover) {
    const room_charges *own = self->charges;
    if (mover->charge_slot)
        alarm_set(self, find_charger(self, mover)->mover, ALARM_CONTACT, self->now);
    if (!own || !own->chargers.count || !has_body(mover))
        return;
    charge(self, 1 + own->chargers.count / SCANNED_PER_UNIT);
    for (const charger *each = own->chargers.items; each <= array_last(&own->chargers); each++) {
        if (!boxes_meet(&each->box, &mover->entry->box) || !may_touch(each->mover, mover))
            continue;
        double time = contact_with(self, look_ahead(self, each->mover), mover);
        if (time < (double)each->mover->alarms[ALARM_CONTACT])
            alarm_set(self, each->mover, ALARM_CONTACT, (uint64_t)time);
    }
}

void charges_check(room *self, agent *mover) {
    if (!moves_stop_on_contact(mover) || !is_moving(self, mover)) {
        charges_remove_agent(self, mover);
        return;
    }
    const forecast *ahead = look_ahead(self, mover);
    entry_array *found = &self->charges->found;
    double now = (double)self->now, first = INFINITY;
    flat_box box = forecast_box(ahead, now, now + WINDOW_MS, mover->radius);
    find_charger(self, mover)->box = box;
    index_find(self, box, found);
    uint32_t touched = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        const agent *other = found->items[i]->mover;
        double time = may_touch(mover, other) ? contact_with(self, ahead, other) : INFINITY;
        if (time < first) {
            first = time;
            touched = other->id;
        }
    }
    uint64_t window_ends = SMALLER(self->now + WINDOW_MS, motion_of(mover)->end_time);
    if (first >= now + 1) {
        alarm_set(self, mover, ALARM_CONTACT, (uint64_t)fmin(first, (double)window_ends));
        return;
    }
    // Two that charge into each other both stop.
    agent *other = find_agent(self, touched);
    bool is_mutual = moves_stop_on_contact(other) && is_moving(self, other) && has_body(mover);
    moves_touch(self, mover, first, touched);
    if (is_mutual)
        moves_touch(self, other, first, mover->id);
}

static const void *get_charge(saving *to, const void *owner, uint32_t *cursor, void *record) {
    const charger *own = find_charger(to->room, owner);
    (void)cursor, (void)record;
    return own ? &own->box : NULL;
}

static void put_charge(loading *from, void *owner, void *record) {
    add_charger(from->room, owner, *(flat_box *)record);
}

const saved_adapter saved_charge = {get_charge, put_charge, NULL};

// clang-format off
#define SAVED_STRUCT flat_box
SAVED_TYPE(saved_flat_box, "SavedBox", NULL,
    SAVE(1, min_x, AS_LENGTH),
    SAVE(2, min_z, AS_LENGTH),
    SAVE(3, max_x, AS_LENGTH),
    SAVE(4, max_z, AS_LENGTH));
// clang-format on
