#include "journal/comparison.h"

#include "base/random.h"

#define PARTNERS_TRIED 16

// Verdicts of one side with one key, in a ring. The map holds the newest, which leads to the
// oldest.
typedef struct waiting_verdict {
    struct waiting_verdict *next;
    finding found;
} waiting_verdict;

static bool answers_client(const verdict *said) {
    return said->kind == VERDICT_REJECTED || (said->kind == VERDICT_MOVE && said->sequence != 0);
}

static uint64_t key_from(uint64_t kind, uint64_t first, uint64_t second) {
    return hash_u64(hash_u64(hash_u64(kind + 1) + first) + second);
}

static uint64_t key_of(const verdict *said, uint64_t time) {
    if (answers_client(said))
        return key_from(VERDICT_REJECTED, said->agent_id, said->sequence);
    if (said->kind == VERDICT_REPLY)
        return key_from(said->kind, said->subject, said->id);
    return key_from(said->kind, said->agent_id, said->kind == VERDICT_VIOLATION ? time : said->id);
}

static bool same_point(optional_vec3 a, optional_vec3 b) {
    return a.is_set == b.is_set && vec3_equal(a.value, b.value);
}

static bool same_ruling(const verdict *a, const verdict *b) {
    return a->kind == b->kind && a->reason == b->reason && a->flags == b->flags;
}

static bool same_verdict(const verdict *a, const verdict *b) {
    // A reply's agent is its request's, and not every recorded reply repeats it.
    bool same_agent = a->kind == VERDICT_REPLY || a->agent_id == b->agent_id;
    return same_ruling(a, b) && same_agent && a->player_id == b->player_id && a->id == b->id &&
           a->start_time == b->start_time && a->subject == b->subject && a->epoch == b->epoch &&
           a->duration == b->duration && a->distance == b->distance &&
           same_point(a->from, b->from) && same_point(a->to, b->to);
}

static bool is_change(const comparison *self, const finding *found) {
    // Every request is answered in the end, so a lone answer only means that the journal stopped.
    if (!found->has[SIDE_RECORDED] || !found->has[SIDE_REPLAYED])
        return !self->rulings_only || finding_verdict(found)->kind == VERDICT_VIOLATION;
    return !(self->rulings_only ? same_ruling : same_verdict)(&found->verdicts[SIDE_RECORDED],
                                                              &found->verdicts[SIDE_REPLAYED]);
}

static void settle(comparison *self, const finding *found) {
    if (finding_verdict(found)->kind == VERDICT_VIOLATION && self->violations.count < FINDING_LIMIT)
        array_push(&self->violations, *found);
    if (is_change(self, found) && self->change_count++ < FINDING_LIMIT)
        array_push(&self->changes, *found);
}

static void settle_all_waiting(comparison *self) {
    for (uint32_t i = 0; i < self->waiting.capacity; i++) {
        waiting_verdict *newest = self->waiting.slots[i].value;
        if (!newest)
            continue;
        waiting_verdict *next = newest->next;
        newest->next = NULL;
        while (next) {
            waiting_verdict *oldest = next;
            next = oldest->next;
            settle(self, &oldest->found);
            free(oldest);
        }
    }
    id_map_free(&self->waiting);
    self->waiting = (id_map){0};
    self->waiting_count = 0;
}

// The one before the verdict to pair with. A client may use a sequence twice, and a journal may
// hold the two answers in either order, so one of the oldest that is the same is preferred.
static waiting_verdict *before_partner(waiting_verdict *newest, verdict_side side,
                                       const verdict *said) {
    waiting_verdict *before = newest;
    for (int i = 0; i < PARTNERS_TRIED && (i == 0 || before != newest); i++, before = before->next)
        if (same_verdict(&before->next->found.verdicts[!side], said))
            return before;
    return newest;
}

void comparison_add(comparison *self, verdict_side side, uint64_t time, const verdict *said) {
    bool is_ruling =
        answers_client(said) || said->kind == VERDICT_REPLY || said->kind == VERDICT_VIOLATION;
    if (self->rulings_only && !is_ruling)
        return;
    uint64_t key = key_of(said, time);
    waiting_verdict *newest = id_map_get(&self->waiting, key);
    if (newest && !newest->found.has[side]) {
        waiting_verdict *before = before_partner(newest, side, said), *partner = before->next;
        before->next = partner->next;
        if (partner == before)
            id_map_remove(&self->waiting, key);
        else if (partner == newest)
            id_map_put(&self->waiting, key, before);
        partner->found.has[side] = true;
        partner->found.verdicts[side] = *said;
        settle(self, &partner->found);
        free(partner);
        self->waiting_count--;
        return;
    }
    waiting_verdict *added = NEW(waiting_verdict, 1);
    added->found = (finding){.time = time, .order = self->added_count++};
    added->found.has[side] = true;
    added->found.verdicts[side] = *said;
    added->next = newest ? newest->next : added;
    if (newest)
        newest->next = added;
    id_map_put(&self->waiting, key, added);
    if (++self->waiting_count > WAITING_LIMIT)
        settle_all_waiting(self);
}

// A violation comes before the move that it corrected, whichever side has it.
static int compare_findings(const void *first, const void *second) {
    const finding *a = first, *b = second;
    bool a_is_violation = finding_verdict(a)->kind == VERDICT_VIOLATION;
    bool b_is_violation = finding_verdict(b)->kind == VERDICT_VIOLATION;
    if (a->time != b->time)
        return ORDER(a->time, b->time);
    return a_is_violation == b_is_violation ? ORDER(a->order, b->order)
                                            : ORDER(b_is_violation, a_is_violation);
}

void comparison_finish(comparison *self) {
    settle_all_waiting(self);
    array_sort(&self->changes, compare_findings);
    array_sort(&self->violations, compare_findings);
}

void comparison_free(comparison *self) {
    settle_all_waiting(self);
    array_free(&self->changes);
    array_free(&self->violations);
}
