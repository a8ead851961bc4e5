#include "world/fairness/grants.h"

#include "world/core/emit.h"
#include "world/fairness/private.h"

static grant *find_grant(const agent *holder, uint32_t grant_id) {
    for (uint32_t i = 0; i < holder->fairness->grants.count; i++)
        if (holder->fairness->grants.items[i].terms.grant_id == grant_id)
            return &holder->fairness->grants.items[i];
    return NULL;
}

static bool is_live(const grant *given, uint64_t time) {
    return given && !given->revoked && time < given->lapses;
}

void grant_spend(agent *holder, uint32_t grant_id) {
    grant *spent = find_grant(holder, grant_id);
    if (spent)
        *spent = holder->fairness->grants.items[--holder->fairness->grants.count];
}

static void drop_lapsed(const room *self, agent *holder) {
    for (uint32_t i = holder->fairness->grants.count; i-- > 0;)
        if (!is_live(&holder->fairness->grants.items[i], self->now))
            holder->fairness->grants.items[i] =
                holder->fairness->grants.items[--holder->fairness->grants.count];
}

static refusal give(room *self, agent *holder, const grant_input *terms) {
    if (!terms->grant_id)
        return refused_as(REASON_MALFORMED, "grant_id is 0; number grants from 1");
    if (!is_grantable(terms->strategy))
        return refused_as(REASON_MALFORMED, "a grant's strategy must be DASH, JUMP or TELEPORT");
    if (terms->stop_on_contact && terms->strategy != STRATEGY_DASH)
        return refused_as(REASON_MALFORMED, "stop_on_contact needs a grant of a DASH");
    if (!terms->range)
        return refused_as(REASON_MALFORMED, "range is 0; give it in millimetres");
    refusal why = check_speed(self, terms->speed);
    if (why.reason)
        return why;
    if (is_live(find_grant(holder, terms->grant_id), self->now))
        return refused_with(self, REASON_ALREADY_EXISTS,
                            "the agent still holds grant %u; revoke it or use another id",
                            terms->grant_id);
    grant_spend(holder, terms->grant_id);
    if (holder->fairness->grants.count == AGENT_GRANT_LIMIT)
        drop_lapsed(self, holder);
    if (holder->fairness->grants.count == AGENT_GRANT_LIMIT)
        return refused_with(self, REASON_LIMIT_EXCEEDED,
                            "the agent holds %d grants; revoke one, or give them lifetimes",
                            AGENT_GRANT_LIMIT);
    uint64_t lapses = terms->lifetime ? self->now + terms->lifetime : ROOM_NEVER;
    array_push(&holder->fairness->grants, {*terms, lapses, false});
    return not_refused();
}

static refusal revoke(room *self, agent *holder, uint32_t grant_id) {
    grant *given = find_grant(holder, grant_id);
    bool was_live = is_live(given, self->now);
    // One that has lapsed would still serve a request that came in time and is waiting.
    if (given)
        given->revoked = true;
    if (!was_live)
        return refused_with(self, REASON_NOT_FOUND,
                            "grant %u was spent, has lapsed or was never given", grant_id);
    given->lapses = self->now;
    return not_refused();
}

void grants_give(room *self, const room_input *input) {
    agent *holder = agent_or_refuse(self, input, input->grant.agent_id);
    if (holder)
        reply_plainly(self, input, give(self, holder, &input->grant));
}

void grants_revoke(room *self, const room_input *input) {
    agent *holder = agent_or_refuse(self, input, input->revoke_grant.agent_id);
    if (holder)
        reply_plainly(self, input, revoke(self, holder, input->revoke_grant.grant_id));
}

void grants_clear(agent *holder) {
    holder->fairness->grants.count = 0;
}

const grant_input *grant_for(const agent *holder, const move_intent *intent, uint64_t arrived) {
    const grant *given = find_grant(holder, intent->grant_id);
    return is_live(given, arrived) && given->terms.strategy == intent->strategy ? &given->terms
                                                                                : NULL;
}

void grant_missed(room *self, agent *holder, const move_intent *intent, uint64_t arrived) {
    const grant *given = find_grant(holder, intent->grant_id);
    if (!given || is_live(given, arrived) || arrived > given->lapses + client_lag_limit(self))
        return;
    excuse_owner(self, holder, intent->source, given->terms.range);
    grant_spend(holder, intent->grant_id);
}

uint32_t grants_list(const room *self, const agent *holder, grant_input out[AGENT_GRANT_LIMIT]) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < holder->fairness->grants.count; i++) {
        const grant *given = &holder->fairness->grants.items[i];
        if (!is_live(given, self->now))
            continue;
        out[count] = given->terms;
        out[count++].lifetime =
            given->lapses == ROOM_NEVER ? 0 : (uint32_t)(given->lapses - self->now);
    }
    return count;
}
