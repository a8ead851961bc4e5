// What zones do to an agent's speed.
#include "world/zones/private.h"

#include "world/crowd/orders.h"
#include "world/fairness/fairness.h"
#include "world/vision/visibility.h"

// One that chases a slowing aura falls out of it, speeds up and is in again, all at once. So when a
// zone that moves slows an agent this soon after it sped up, the lower speed is held for as long.
#define HOLD_MS 200

static uint32_t speed_in_zones(const agent *mover) {
    const uint64_t full = (uint64_t)FULL_SHARE;
    uint64_t speed =
        (mover->base_speed * (mover->zones ? mover->zones->speed_share : full) + full / 2) / full;
    return mover->base_speed ? (uint32_t)LARGER(1, SMALLER(speed, SPEED_LIMIT)) : 0;
}

static void change_speed(room *self, agent *mover, void (*note_pace)(const room *, agent *),
                         bool is_imposed) {
    uint32_t speed = speed_in_zones(mover);
    if (speed == mover->speed)
        return;
    if (is_imposed && mover->zones && speed < mover->speed)
        toll_excuse(self, mover->zones, mover->speed - speed);
    mover->speed = speed;
    note_pace(self, mover);
    moves_retime(self, mover);
    orders_note_mobility(self, mover);
    visibility_publish_state(self, mover);
}

void zones_set_base_speed(room *self, agent *mover, uint32_t speed) {
    mover->base_speed = speed;
    change_speed(self, mover, fairness_note_pace, true);
}

uint32_t share_in_zones(room *self, const agent_zones *own) {
    speed_mix mix = NO_SPEED_MIX;
    for (uint32_t i = 0; i < own->visits.count; i++)
        mix = speed_mixed(mix, own->visits.items[i].speed_percent);
    charge(self, own->visits.count / SCANNED_PER_UNIT);
    return share_of_mix(mix);
}

void settle_speed(room *self, agent_zones *own) {
    if (!own->speed_is_stale && !own->speed_is_held && !own->account.held_share)
        return;
    toll_settle(self, own);
    uint32_t share = share_in_zones(self, own);
    if (own->account.held_share)
        share = SMALLER(share, own->account.held_share);
    bool is_imposed = own->met_new_zone;
    own->speed_is_stale = own->met_new_zone = false;
    own->speed_is_held = share > own->speed_share && self->now < own->speeds_up_from;
    if (own->speed_is_held)
        return;
    bool chatters =
        own->met_moving_zone && own->sped_up_at && self->now < own->sped_up_at + HOLD_MS;
    if (share > own->speed_share) {
        own->sped_up_at = self->now;
    } else if (share < own->speed_share) {
        own->speeds_up_from = self->now + (chatters ? HOLD_MS : 1);
        toll_note_slowing(self, own);
    }
    own->met_moving_zone = false;
    own->speed_share = share;
    change_speed(self, own->mover, fairness_note_crossing, is_imposed);
}
