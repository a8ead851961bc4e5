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

// Ground that an owner may still have, and what takes a point of the agent's frame there.
typedef struct old_ground {
    const nav_view *view;
    transform back;
} old_ground;

typedef struct old_grounds {
    old_ground items[2];
    uint32_t count;
} old_grounds;

static old_ground unmoved(const nav_view *view) {
    return (old_ground){view, transform_identity()};
}

// The map as it lay; and if the part underfoot has been placed or docked since, as seen from that.
static old_grounds grounds_of(const room *self, const agent *mover, const map_generation *past) {
    old_grounds found = {{unmoved(map_view_in(past, mover->profile, mover->frame))}, 1};
    frame_id underfoot = map_is_same_level(past, self->map) ? part_underfoot(self, mover) : 0;
    if (!underfoot)
        return found;
    uint32_t part = part_of_frame(underfoot);
    const nav_view *aboard = map_view_in(past, mover->profile, underfoot);
    if (aboard == found.items[0].view &&
        map_same_pose(map_part_placement(past, part), map_part_placement(self->map, part)))
        return found;
    transform then = map_part_pose(past, part), now = map_part_pose(self->map, part);
    now = transform_inverse(&now);
    found.items[found.count++] = (old_ground){aboard, transform_compose(&then, &now)};
    return found;
}

static bool sample_old(const old_ground *ground, const agent_profile *profile, vec3 point,
                       nav_spot *out) {
    return sample_on(ground->view, profile, transform_point(&ground->back, point), out);
}

static bool had_way(room *self, const agent *mover, const map_generation *past, bool flies,
                    vec3 source, vec3 target) {
    const agent_profile *profile = profile_of(self, mover);
    old_grounds old = grounds_of(self, mover, past);
    for (const old_ground *ground = old.items; ground < old.items + old.count; ground++) {
        nav_spot from, to;
        charge(self, WORK_TO_TRACE);
        if (sample_old(ground, profile, source, &from) &&
            sample_old(ground, profile, target, &to) &&
            (flies || nav_reaches(ground->view, from.polygon, to.polygon)))
            return true;
    }
    return false;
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
        if (!had_way(self, mover, map, is_flight(intent->strategy), source, target))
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

static bool walks_from_anchor(claim_check check, old_ground ground, vec3 claimed, double reach) {
    const agent_profile *profile = profile_of(check.room, check.mover);
    nav_spot from, to;
    check.view = ground.view;
    return sample_old(&ground, profile, check.mover->fairness->excuse.anchor, &from) &&
           sample_old(&ground, profile, claimed, &to) &&
           walk_between(&check, from, to, reach) <= reach;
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
    if (walks_from_anchor(*check, unmoved(check->view), claimed, reach))
        return true;
    const map_generation *oldest = fairness_past_map(self, 0);
    old_grounds old = oldest ? grounds_of(self, check->mover, oldest) : (old_grounds){0};
    for (uint32_t i = 0; i < old.count; i++)
        if (walks_from_anchor(*check, old.items[i], claimed, reach))
            return true;
    return own->old_profile < self->profile_count &&
           walks_from_anchor(*check,
                             unmoved(map_view_in(self->map, own->old_profile, check->mover->frame)),
                             claimed, reach);
}

static bool passes_on_past_ground(claim_check check, const past_map *past, vec3 claimed) {
    const room *self = check.room;
    const agent *mover = check.mover;
    // A move that was asked for since then may have gone another way on the old ground.
    if (motion_of(mover)->start_time >= past->replaced)
        check.leash += 2 * fairness_pace_since(self, mover, past->replaced);
    if (vec3_distance_xz(check.at.point, claimed) > check.leash)
        return false;
    vec3 believed = check.believed.position;
    check.view_is_past = true;
    check.published.polygon = NAV_NONE;
    old_grounds old = grounds_of(self, mover, past->map);
    for (const old_ground *ground = old.items; ground < old.items + old.count; ground++) {
        check.view = ground->view;
        if (sample_old(ground, profile_of(self, mover), believed, &check.believed) &&
            !judge_claim(&check, transform_point(&ground->back, claimed)).broken_rule)
            return true;
    }
    return false;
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
