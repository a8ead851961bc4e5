// Pairing a journal's verdicts with a replay's.
#include "journal/comparison.h"
#include "support/testing.h"

static uint64_t count_changes(const reason_code *recorded, const reason_code *replayed, int count) {
    comparison both = {0};
    for (verdict_side side = 0; side < 2; side++)
        for (int i = 0; i < count; i++)
            comparison_add(&both, side, 1,
                           &(verdict){.kind = VERDICT_REJECTED,
                                      .agent_id = 1,
                                      .sequence = 7,
                                      .reason = (side ? replayed : recorded)[i]});
    comparison_finish(&both);
    uint64_t changes = both.change_count;
    comparison_free(&both);
    return changes;
}

TEST(answers_with_one_sequence_pair_in_any_order) {
    const reason_code recorded[] = {REASON_STALE_EPOCH, REASON_STALE_VERSION, REASON_OFF_MESH};
    const reason_code reversed[] = {REASON_OFF_MESH, REASON_STALE_VERSION, REASON_STALE_EPOCH};
    const reason_code changed[] = {REASON_STALE_VERSION, REASON_STALE_EPOCH, REASON_MALFORMED};
    assert_int_equal(count_changes(recorded, reversed, 3), 0);
    assert_int_equal(count_changes(recorded, changed, 3), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_with_one_sequence_pair_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
