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
// Zones that begin or end on one leg; only the slowest are timed.
#define PASSAGE_LIMIT 64
// Speed zones near one leg, since a claim is timed in one step.
#define ZONES_TRIED_LIMIT 256
#define EXCUSED_LIMIT_MM 1e7

// A share of a leg that is in one zone.
typedef struct passage {
    nav_span span;
    uint32_t percent;
} passage;

typedef struct walk_timing {
    double effort;    // The length that would take as long outside every zone.
    uint32_t slowest; // Of the speed shares on the way.
} walk_timing;

// The zones on one straight leg.
typedef struct leg_zones {
    speed_mix throughout;
    passage passages[PASSAGE_LIMIT];
    uint32_t count;
} leg_zones;

static void keep_passage(room *self, leg_zones *zones, passage added) {
    if (zones->count < PASSAGE_LIMIT) {
        zones->passages[zones->count++] = added;
        return;
    }
    passage *fastest = zones->passages;
    for (passage *each = fastest; each < zones->passages + PASSAGE_LIMIT; each++)
        fastest = each->percent > fastest->percent ? each : fastest;
    charge(self, PASSAGE_LIMIT / SCANNED_PER_UNIT);
    *fastest = added.percent < fastest->percent ? added : *fastest;
}

static void add_passages(room *self, const agent *mover, const zone *area, jump leg,
                         leg_zones *out) {
    vec3 centre = zone_centre(self, area);
    nav_span spans[NAV_SPAN_LIMIT];
    uint32_t count =
        nav_outline_spans(&area->outline, (nav_point){leg.from.x - centre.x, leg.from.z - centre.z},
                          (nav_point){leg.to.x - centre.x, leg.to.z - centre.z}, spans);
    charge(self, WORK_TO_VISIT + area->outline.corner_count / 8);
    for (const nav_span *span = spans; span < spans + count; span++) {
        point3 middle = point3_between(leg.from, leg.to, (span->from + span->to) / 2);
        if (!shape_reaches_floor(self, centre, area->terms.shape.height, mover,
                                 track_on_wire(self, mover->zones, middle), self->now))
            continue;
        if (span->from <= 0 && span->to >= 1)
            out->throughout = speed_mixed(out->throughout, area->terms.speed_percent);
        else
            keep_passage(self, out, (passage){*span, area->terms.speed_percent});
    }
}

static void find_leg_zones(room *self, const agent *mover, jump leg, leg_zones *out) {
    entry_array *found = &self->zones->nearby;
    out->throughout = NO_SPEED_MIX;
    out->count = 0;
    if (!self->zones->speed_zone_count)
        return;
    index_find_filed(self, LAYER_ZONES, box_joining(box_around(leg.from, 0), box_around(leg.to, 0)),
                     found);
    for (uint32_t i = 0, tried = 0; i < found->count && tried < ZONES_TRIED_LIMIT; i++) {
        const zone *area = zone_of(found->items[i]);
        if (!area->terms.speed_percent || area->entry.mover == mover ||
            !acts_on(area, teams_of(mover)))
            continue;
        add_passages(self, mover, area, leg, out);
        tried++;
    }
}

static void time_leg(room *self, const agent *mover, jump leg, walk_timing *timing) {
    leg_zones zones;
    find_leg_zones(self, mover, leg, &zones);
    double length = hypot(leg.to.x - leg.from.x, leg.to.z - leg.from.z);
    for (double at = 0; at < 1;) {
        double next = 1;
        speed_mix mix = zones.throughout;
        for (const passage *each = zones.passages; each < zones.passages + zones.count; each++) {
            if (each->span.to <= at)
                continue;
            next = fmin(next, each->span.from > at ? each->span.from : each->span.to);
            mix = each->span.from > at ? mix : speed_mixed(mix, each->percent);
        }
        timing->effort += length * (next - at) * FULL_SHARE / share_of_mix(mix);
        timing->slowest = SMALLER(timing->slowest, share_of_mix(mix));
        charge(self, 1 + zones.count / SCANNED_PER_UNIT);
        at = next;
    }
}

static walk_timing time_walk(room *self, const agent *mover, const claimed_walk *walk) {
    walk_timing timing = {.slowest = UINT32_MAX};
    for (uint32_t i = 1; i < walk->count; i++)
        time_leg(self, mover, (jump){walk->corners[i - 1], walk->corners[i]}, &timing);
    return timing;
}

// A toll that slows nobody yet comes last: the same rest earns a reserve, which adds to the lead.
static void repay(toll_account *account, double time) {
    double *first = account->held_share ? &account->toll : &account->lead;
    double *second = account->held_share ? &account->lead : &account->toll;
    double paid = fmin(time, *first);
    *first -= paid;
    *second = fmax(0, *second - (time - paid));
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

void toll_excuse(const room *self, agent_zones *own, uint32_t drop) {
    toll_account *account = &own->account;
    double earlier = self->now <= account->excused_until ? account->excused : 0;
    account->excused =
        fmin(earlier + drop * (double)client_lag_limit(self) / 1000, EXCUSED_LIMIT_MM);
    account->excused_until = self->now + client_lag_limit(self);
}

// The share of a gain, in millimetres, that is left once its excuse is spent.
static double unexcused_share(toll_account *account, double gain) {
    double spent = fmax(0, fmin(gain, account->excused));
    account->excused -= spent;
    return spent > 0 ? 1 - spent / gain : 1;
}

static void forget_old_slows(const room *self, toll_account *account) {
    if (self->now > account->slowed_at + client_lag_limit(self))
        account->earlier_share = 0;
    if (self->now > account->excused_until)
        account->excused = 0;
}

void toll_note_claim(room *self, agent_zones *own, const claimed_walk *told,
                     const claimed_walk *taken) {
    toll_account *account = &own->account;
    const agent *mover = own->mover;
    if (!mover->base_speed)
        return;
    toll_settle(self, own);
    walk_timing before = time_walk(self, mover, told), after = time_walk(self, mover, taken);
    // The fastest at which the odometer may have earned what the claim spends.
    uint32_t earning = LARGER(account->earlier_share, own->speed_share);
    double gain = taken->length - told->length, effort = after.effort - before.effort;
    double saved = effort * 1000 / mover->base_speed;
    if (saved <= 0) {
        repay(account, -saved);
    } else {
        saved *= unexcused_share(account, gain);
        account->lead += saved;
        if (account->held_share || effort - gain * FULL_SHARE / earning > LEAST_SURCHARGE * effort)
            charge_toll(self, account, saved, earning, after.slowest);
        account->lead = fmin(account->lead, LEAD_LIMIT_MS);
    }
    forget_old_slows(self, account);
    account->settled_at = account->walks_until = self->now;
    own->speed_is_stale = true;
}
