// A claim that fails is always corrected. It is no offence if an owner who had not yet heard of a
// change could honestly have made it.
#include "nav/locate.h"
#include "world/fairness/grants.h"
#include "world/fairness/private.h"

// An excuse is renewed no more often than this, so that a flood of refusals changes nothing.
#define RENEWAL_MS 100

uint64_t claim_excuse_count(const room *self) {
    return self->fairness->excuse_count;
}

void excuse_owner(room *self, agent *mover, optional_vec3 source, double leap) {
    excuse *own = &mover->fairness->excuse;
    uint64_t lasts = client_lag_limit(self) + RENEWAL_MS;
    if (leap == 0 && own->until > self->now + lasts - RENEWAL_MS)
        return;
    if (self->now >= own->until || self->now >= own->since + 2 * lasts) {
        vec3 position = agent_position(self, mover);
        double leash = leash_now(self, mover, 0);
        double apart =
            source.is_set
                ? vec3_distance(position, to_ground(profile_of(self, mover), source.value))
                : leash;
        *own = (excuse){.since = self->now, .anchor = position, .old_profile = NAV_NONE};
        own->reach = fmin(apart, leash) + pace_within(self, mover, self->movement.lag_credit_ms);
    }
    own->until = self->now + lasts;
    own->reach += leap;
    own->leaps |= leap > 0;
    self->fairness->excuse_count++;
}

void claim_excuse_old_profile(room *self, agent *mover) {
    mover->fairness->excuse.until = 0;
    excuse_owner(self, mover, (optional_vec3){0}, 0);
    mover->fairness->excuse.old_profile = mover->profile;
}

void claim_excuse_if_just_slowed(room *self, agent *mover, const move_intent *intent) {
    if (!mover->speed &&
        pace_read(&mover->fairness->pace, &self->movement, (int64_t)self->now).highest > 0)
        excuse_owner(self, mover, intent->source, 0);
}

static bool sample_on(const nav_view *view, const agent_profile *profile, vec3 point,
                      nav_spot *out) {
    return nav_sample(view, point, profile->sample_radius, profile->sample_height, out);
}

void claim_excuse_if_misled(room *self, agent *mover, const move_intent *intent) {
    const agent_profile *profile = profile_of(self, mover);
    if (intent->relative)
        return;
    vec3 source = intent->source.is_set ? to_ground(profile, intent->source.value)
                                        : path_point_of(self, mover).point;
    vec3 target = to_ground(profile, intent->target.value);
    const map_generation *map;
    for (uint32_t i = 0; (map = fairness_past_map(self, i)); i++) {
        const nav_view *view = map_view_in(map, mover->profile, mover->frame);
        nav_spot from, to;
        charge(self, WORK_TO_TRACE);
        if (!sample_on(view, profile, source, &from) || !sample_on(view, profile, target, &to) ||
            !(is_flight(intent->strategy) || nav_reaches(view, from.polygon, to.polygon)))
            continue;
        // One grant explains one leap, however often it is tried.
        const grant_input *given =
            is_flight(intent->strategy) ? grant_for(mover, intent, self->now) : NULL;
        bool has_leapt = self->now < mover->fairness->excuse.until && mover->fairness->excuse.leaps;
        excuse_owner(self, mover, intent->source,
                     given && !has_leapt ? fmin(given->range, vec3_distance(source, target)) : 0);
        return;
    }
}

static bool walks_from_anchor(claim_check check, const nav_view *view, vec3 claimed, double reach) {
    const agent_profile *profile = profile_of(check.room, check.mover);
    nav_spot from, to;
    check.view = view;
    return sample_on(view, profile, check.mover->fairness->excuse.anchor, &from) &&
           sample_on(view, profile, claimed, &to) && walk_between(&check, from, to, reach) <= reach;
}

static bool excuse_explains(const claim_check *check, vec3 claimed) {
    const room *self = check->room;
    const excuse *own = &check->mover->fairness->excuse;
    if (self->now >= own->until)
        return false;
    double reach = own->reach + fairness_pace_since(self, check->mover, own->since);
    bool is_near = vec3_distance_xz(own->anchor, claimed) <= reach;
    if (!is_near || own->leaps)
        return is_near;
    const map_generation *oldest = fairness_past_map(self, 0);
    return walks_from_anchor(*check, check->view, claimed, reach) ||
           (oldest && walks_from_anchor(
                          *check, map_view_in(oldest, check->mover->profile, check->mover->frame),
                          claimed, reach)) ||
           (own->old_profile < self->profile_count &&
            walks_from_anchor(*check, map_view_in(self->map, own->old_profile, check->mover->frame),
                              claimed, reach));
}

static bool passes_on_past_ground(claim_check check, const past_map *past, vec3 claimed) {
    const room *self = check.room;
    const agent *mover = check.mover;
    // A move that was asked for since then may have gone another way on the old ground.
    if (motion_of(mover)->start_time >= past->replaced)
        check.leash += 2 * fairness_pace_since(self, mover, past->replaced);
    if (vec3_distance_xz(check.at.point, claimed) > check.leash)
        return false;
    check.view = map_view_in(past->map, mover->profile, mover->frame);
    check.view_is_past = true;
    check.published.polygon = NAV_NONE;
    return sample_on(check.view, profile_of(self, mover), check.believed.position,
                     &check.believed) &&
           !judge_claim(&check, claimed).broken_rule;
}

bool claim_is_excused(room *self, const agent *mover, vec3 claimed) {
    if (mover->fairness->is_first_claim_excused)
        return true;
    claim_check check = open_check(self, mover, claimed);
    check.leash = leash_now(self, mover, check.catch_up);
    for (uint32_t i = 0; i < self->fairness->past_maps.count; i++)
        if (passes_on_past_ground(check, &self->fairness->past_maps.items[i], claimed))
            return true;
    return excuse_explains(&check, claimed);
}
