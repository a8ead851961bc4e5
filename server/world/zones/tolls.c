// A claim moves an agent at once, so it may skip slow ground, or carry a haste off its zone. An
// honest owner does both a little, since it hears late. So such claims are believed, but timed as
// the zones would have had it. What they save beyond the grace of one slow is a toll, and the agent
// stays slow until it has paid that.
#include "world/zones/private.h"

#include "world/fairness/fairness.h"
#include "world/space/floors.h"

// Less is jitter, which the next claims will take back.
#define LEAST_TOLL_MS 200
// Zones that add less to a claim's time have no part in it.
#define LEAST_SURCHARGE 0.02
// Of one walk; the rest go untimed.
#define PASSAGE_LIMIT 64

// A share of a walk that is in one zone.
typedef struct passage {
    nav_span span;
    uint32_t percent;
} passage;

typedef struct walk_timing {
    double length;
    double effort;    // The length that would take as long outside every zone.
    uint32_t slowest; // Of the speed shares on the way.
} walk_timing;

static uint32_t list_passages(room *self, const agent *mover, point3 from, point3 to,
                              passage out[PASSAGE_LIMIT]) {
    const entry_array *found = &self->zones->nearby;
    uint32_t count = 0;
    charge(self, found->count / 4);
    for (uint32_t i = 0; i < found->count && count < PASSAGE_LIMIT; i++) {
        const zone *area = zone_of(found->items[i]);
        if (!area->terms.speed_percent || area->entry.mover == mover ||
            !acts_on(area, teams_of(mover)))
            continue;
        vec3 centre = zone_centre(self, area);
        nav_span spans[NAV_SPAN_LIMIT];
        uint32_t span_count =
            nav_outline_spans(&area->outline, (nav_point){from.x - centre.x, from.z - centre.z},
                              (nav_point){to.x - centre.x, to.z - centre.z}, spans);
        charge(self, WORK_TO_VISIT + area->outline.corner_count / 8);
        for (const nav_span *span = spans; span < spans + span_count; span++) {
            point3 middle = point3_between(from, to, (span->from + span->to) / 2);
            if (count < PASSAGE_LIMIT &&
                shape_reaches_floor(self, centre, area->terms.shape.height, mover,
                                    track_on_wire(self, mover->zones, middle), self->now))
                out[count++] = (passage){*span, area->terms.speed_percent};
        }
    }
    return count;
}

static walk_timing time_walk(room *self, const agent *mover, point3 from, point3 to) {
    passage passages[PASSAGE_LIMIT];
    uint32_t count = list_passages(self, mover, from, to, passages);
    walk_timing timing = {hypot(to.x - from.x, to.z - from.z), 0, UINT32_MAX};
    for (double at = 0; at < 1;) {
        double next = 1;
        speed_mix mix = NO_SPEED_MIX;
        for (const passage *each = passages; each < passages + count; each++) {
            if (each->span.to <= at)
                continue;
            next = fmin(next, each->span.from > at ? each->span.from : each->span.to);
            mix = each->span.from > at ? mix : speed_mixed(mix, each->percent);
        }
        timing.effort += timing.length * (next - at) * FULL_SHARE / share_of_mix(mix);
        timing.slowest = SMALLER(timing.slowest, share_of_mix(mix));
        charge(self, 1 + count / SCANNED_PER_UNIT);
        at = next;
    }
    return timing;
}

static void repay(toll_account *account, double time) {
    double paid = fmin(time, account->toll);
    account->toll -= paid;
    account->lead = fmax(0, account->lead - (time - paid));
    if (account->toll < 1)
        account->held_share = 0;
}

void toll_settle(room *self, agent_zones *own) {
    toll_account *account = &own->account;
    if (account->toll <= 0 && account->lead <= 0)
        return;
    uint64_t stopped = LARGER(account->settled_at, SMALLER(account->walks_until, self->now));
    repay(account,
          (double)(stopped - account->settled_at) * account->ease + (double)(self->now - stopped));
    double full = (double)own->mover->base_speed * share_in_zones(self, own) / FULL_SHARE;
    account->settled_at = self->now;
    account->walks_until = LARGER(motion_of(own->mover)->end_time, self->now);
    account->ease = full > 0 ? fmax(0, 1 - motion_of(own->mover)->speed / full) : 1;
}

uint64_t toll_paid_at(const toll_account *account) {
    double walking = (double)(account->walks_until - account->settled_at) * account->ease;
    if (account->ease > 0 && account->toll <= walking)
        return account->settled_at + (uint64_t)ceil(account->toll / account->ease);
    return account->walks_until + (uint64_t)ceil(account->toll - walking);
}

void toll_note_slowing(const room *self, agent_zones *own) {
    own->account.earlier_share = LARGER(own->account.earlier_share, own->speed_share);
    own->account.slowed_at = self->now;
}

// The fastest at which the odometer may have earned what a claim spends.
static uint32_t take_earning_share(const room *self, agent_zones *own) {
    uint32_t share = LARGER(own->account.earlier_share, own->speed_share);
    if (self->now > own->account.slowed_at + client_lag_limit(self))
        own->account.earlier_share = 0;
    return share;
}

static void charge_toll(const room *self, toll_account *account, double saved, uint32_t earning,
                        uint32_t slowest) {
    double ratio = (double)LARGER(earning, FULL_SHARE) / slowest;
    double grace = self->movement.lag_credit_ms + self->movement.slow_grace_ms * fmax(0, ratio - 1);
    double owed = fmin(saved, account->lead - fmin(grace, LEAD_LIMIT_MS));
    if (owed <= 0)
        return;
    account->lead -= owed;
    account->toll = fmin(account->toll + owed, TOLL_LIMIT_MS);
    if (account->held_share)
        account->held_share = SMALLER(account->held_share, slowest);
    else if (account->toll >= LEAST_TOLL_MS)
        account->held_share = slowest;
}

void toll_note_claim(room *self, agent *mover, const believed_claim *claim) {
    agent_zones *own = mover->zones;
    if (!own || !mover->base_speed)
        return;
    toll_account *account = &own->account;
    toll_settle(self, own);
    flat_box box = box_joining(box_around(claim->published, 0), box_around(claim->claimed, 0));
    index_find_filed(self, LAYER_ZONES, box_joining(box, box_around(claim->parted, 0)),
                     &self->zones->nearby);
    walk_timing told = time_walk(self, mover, claim->parted, claim->published);
    walk_timing taken = time_walk(self, mover, claim->parted, claim->claimed);
    uint32_t earning = take_earning_share(self, own);
    double effort = taken.effort - told.effort, saved = effort * 1000 / mover->base_speed;
    double surcharge = effort - (taken.length - told.length) * FULL_SHARE / earning;
    if (saved <= 0) {
        repay(account, -saved);
    } else if (!account->excused_until) {
        account->lead += saved;
        if (account->held_share || surcharge > LEAST_SURCHARGE * effort)
            charge_toll(self, account, saved, earning, taken.slowest);
        account->lead = fmin(account->lead, LEAD_LIMIT_MS);
    }
    if (self->now > account->excused_until)
        account->excused_until = 0;
    account->settled_at = account->walks_until = self->now;
    own->speed_is_stale = true;
}
