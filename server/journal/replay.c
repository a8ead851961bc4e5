#include "journal/replay.h"

#include <string.h>

#include "journal/digest.h"
#include "journal/epochs.h"
#include "journal/format_1.h"
#include "journal/inputs.h"
#include "journal/rules.h"
#include "protocol/encode.h"
#include "protocol/inbox.h"
#include "world/snapshot.h"

#define MESSAGE_MEMORY_LIMIT (64u << 20)
#define TIME_LIMIT (UINT64_C(1) << 53)

typedef struct replay {
    journal_reader *reader;
    const replay_options *options;
    replay_result *result;
    room *room;
    nav_scratch *scratch;
    uint64_t start, now;
    epoch_table epochs;
    id_map held_jobs; // By the id of the recorded job that each stands for.
    ARRAY(room_job *) new_jobs;
    input_storage storage;
    // Requests that came while a part was being placed. Format 1 has them as they arrived.
    inbox held;
    encoder encoder;
    uint64_t digest;
} replay;

// A map, and the settings to play it with.
typedef struct loaded_rules {
    const map_generation *map;
    world_settings recorded, settings;
} loaded_rules;

static void release_rules(loaded_rules *rules) {
    map_release(rules->map);
    free((void *)rules->recorded.profiles);
}

static void note_lacking_profile(const loaded_rules *rules, replay_result *result) {
    for (uint32_t i = 0; i < rules->recorded.profile_count; i++) {
        const char *name = rules->recorded.profiles[i].name;
        bool is_kept = false;
        for (uint32_t j = 0; j < rules->settings.profile_count; j++)
            is_kept |= strcmp(name, rules->settings.profiles[j].name) == 0;
        if (!is_kept)
            memcpy(result->lacking_profile, name, sizeof result->lacking_profile);
    }
}

static bool load_rules(const replay *self, const Navgate__V1__JournalRules *message,
                       loaded_rules *out, problem *why) {
    if (!message || !rules_decode(message, &out->recorded))
        return journal_damaged(self->reader, "its settings are out of range", why);
    out->settings = self->options->settings ? *self->options->settings : out->recorded;
    note_lacking_profile(out, self->result);
    nav_profile *profiles = NEW(nav_profile, out->settings.profile_count);
    for (uint32_t i = 0; i < out->settings.profile_count; i++)
        profiles[i] = out->settings.profiles[i].ground;
    char *path = NEW(char, message->map_path.len + 1);
    if (message->map_path.len)
        memcpy(path, message->map_path.data, message->map_path.len);
    wanted_map wanted = {message->map, message->map_version, path, profiles,
                         out->settings.profile_count};
    out->map = self->options->load_map(self->options->context, &wanted, why);
    free(path);
    free(profiles);
    return out->map != NULL;
}

static void add_verdict(replay *self, verdict_side side, const verdict *said) {
    comparison_add(&self->result->compared, side, self->now - self->start, said);
    bool is_spawn = said->kind == VERDICT_REPLY && said->reason == REASON_NONE &&
                    said->subject == request_body_case(INPUT_SPAWN_AGENT);
    if (self->options->settings && (said->kind == VERDICT_MOVE || is_spawn))
        epochs_note(&self->epochs, side, said->agent_id, said->epoch);
}

bool replayed_verdict(const room_output *output, verdict *out) {
    if (!verdict_of(output, out))
        return false;
    if (output->kind == OUTPUT_REPLY)
        out->agent_id = (uint32_t)output->reply->tag.connection;
    return true;
}

static void show(void *context, const room_output *output) {
    const replay *self = context;
    if (self->options->observe)
        self->options->observe(self->options->context, self->room, self->now - self->start, output);
}

static void hear_room(void *context, const room_output *output) {
    replay *self = context;
    if (output->kind == OUTPUT_JOB) {
        array_push(&self->new_jobs, output->job);
        return;
    }
    const char *name = journal_reader_header(self->reader)->room;
    self->digest = digest_add(self->digest, output, encode_output(&self->encoder, name, output));
    show(self, output);
    verdict said;
    if (!replayed_verdict(output, &said))
        return;
    self->result->verdict_count++;
    self->result->move_count += said.kind == VERDICT_MOVE;
    self->result->violation_count += said.kind == VERDICT_VIOLATION;
    self->result->refusal_counts[said.reason] += said.reason != REASON_NONE;
    add_verdict(self, SIDE_REPLAYED, &said);
}

static void refuse_held(replay *self, input_kind kind, request_tag tag, reason_code reason,
                        const char *detail) {
    room_reply reply = {.tag = tag, .request = kind, .refusal = {reason, detail}};
    hear_room(self, &(room_output){.kind = OUTPUT_REPLY, .reply = &reply});
}

static void submit(replay *self, const decoded_input *decoded) {
    const room_input *input = &decoded->input;
    if (!is_request(input->kind) || !room_is_placing(self->room))
        room_apply(self->room, self->now, input);
    else if (inbox_holds_too_many(&self->held))
        refuse_held(self, input->kind, input->tag, REASON_OVERLOADED, HELD_TOO_MANY);
    else
        inbox_push(&self->held, decoded, self->now);
    bool is_closed = input->kind == INPUT_CLOSE;
    inbox_item *item;
    while ((is_closed || !room_is_placing(self->room)) && (item = inbox_pop(&self->held))) {
        decoded_input held;
        inbox_item_open(item, &self->storage.arena, &held);
        if (is_closed)
            refuse_held(self, item->kind, item->tag, REASON_REMOVED, "the room was closed");
        else
            room_apply(self->room, self->now, &held.input);
        inbox_item_free(item);
    }
}

static void finish_job(replay *self, room_job *job, bool not_run) {
    if (!not_run)
        room_job_run(job, self->scratch);
    submit(self, &(decoded_input){.input = {.kind = INPUT_JOB_DONE, .job_done = {job, not_run}}});
}

static bool apply_input(replay *self, const Navgate__V1__JournalInput *message,
                        decoded_input *decoded, problem *why) {
    room_input *input = &decoded->input;
    const Navgate__V1__JournalDetails *details = message ? message->details : NULL;
    input->tag.connection = input_agent_id(decoded);
    if (input->kind == INPUT_JOB_DONE) {
        room_job *job = id_map_remove(&self->held_jobs, details ? details->job_id : 0);
        if (job) {
            finish_job(self, job, input->job_done.not_run);
            return true;
        }
        input->kind = INPUT_ADVANCE;
    }
    if (input->kind == INPUT_CLIENT_MOVE)
        input->move.epoch =
            epochs_translate(&self->epochs, input->move.agent_id, input->move.epoch);
    loaded_rules rules = {0};
    bool ok = true;
    if (input->kind == INPUT_CHANGE_MAP) {
        ok = load_rules(self, details ? details->rules : NULL, &rules, why);
        input->change_map.map.generation = rules.map;
        input->change_map.map.settings = rules.settings;
    }
    if (ok)
        submit(self, decoded);
    release_rules(&rules);
    return ok;
}

// A job comes back when the recorded one in its place did. Other settings, or another release, may
// send more work to workers than was recorded; that is done at once.
static void take_recorded_verdicts(replay *self, const Navgate__V1__JournalStep *step,
                                   bool is_closed) {
    uint32_t next_job = 0;
    for (size_t i = 0; i < step->n_verdicts; i++) {
        verdict said;
        if (!verdict_decode(step->verdicts[i], &said))
            continue;
        if (said.kind == VERDICT_REPLY && journal_reader_format(self->reader) == 1)
            said.subject = format_1_body_case(said.subject);
        if (said.kind != VERDICT_JOB)
            add_verdict(self, SIDE_RECORDED, &said);
        else if (next_job < self->new_jobs.count && !id_map_get(&self->held_jobs, said.id))
            id_map_put(&self->held_jobs, said.id, self->new_jobs.items[next_job++]);
    }
    for (; !is_closed && next_job < self->new_jobs.count; next_job++)
        finish_job(self, self->new_jobs.items[next_job], false);
    uint32_t left = self->new_jobs.count - next_job;
    for (uint32_t i = 0; i < left; i++)
        self->new_jobs.items[i] = self->new_jobs.items[next_job + i];
    self->new_jobs.count = left;
    epochs_align(&self->epochs);
}

// A step whose verdicts differ has said so already.
static void compare_digests(replay *self, uint32_t recorded, uint64_t changes_before) {
    comparison *compared = &self->result->compared;
    uint32_t replayed = digest_stored(self->digest);
    if (journal_reader_format(self->reader) == 1 || recorded == replayed ||
        compared->change_count != changes_before)
        return;
    verdict sent = {.kind = VERDICT_DIGEST, .id = self->result->input_count, .flags = recorded};
    add_verdict(self, SIDE_RECORDED, &sent);
    sent.flags = replayed;
    add_verdict(self, SIDE_REPLAYED, &sent);
}

static bool is_long_overdue(const replay *self) {
    uint64_t due = room_next_wake(self->room);
    return self->now > due && self->now - due > REPLAY_SILENCE_LIMIT_MS;
}

// Under other settings a room may have work left where the recorded one fell quiet. That soon ends.
static bool set_time(replay *self, uint64_t time, problem *why) {
    self->now = LARGER(time, self->now);
    if (time < TIME_LIMIT && is_long_overdue(self))
        room_apply(self->room, room_next_wake(self->room) + REPLAY_SILENCE_LIMIT_MS,
                   &(room_input){.kind = INPUT_ADVANCE});
    if (time >= TIME_LIMIT || is_long_overdue(self))
        return journal_damaged(self->reader, "its clock leaps ahead", why);
    return true;
}

static void add_unstored(replay_result *result, const Navgate__V1__JournalUnstored *counted) {
    uint32_t i = 0;
    while (i < result->unstored.count && result->unstored.items[i].player_id != counted->player_id)
        i++;
    if (i == result->unstored.count && i < ROOM_PLAYER_LIMIT)
        array_push(&result->unstored, {counted->player_id, 0});
    if (i < result->unstored.count)
        result->unstored.items[i].count += counted->count;
}

static bool play_steps(replay *self, problem *why) {
    const Navgate__V1__JournalStep *step;
    read_status status;
    for (bool is_closed = false; (status = journal_read(self->reader, &step, why)) == READ_STEP;) {
        decoded_input input;
        uint64_t changes_before = self->result->compared.change_count;
        self->digest = 0;
        if (is_closed)
            return journal_damaged(self->reader, "it goes on after the room closed", why);
        if (!input_read(step->input, &self->storage, &input))
            return FAIL(why, "it has a request that this release lacks; use navgate %.32s or later",
                        journal_reader_header(self->reader)->release);
        for (size_t i = 0; i < step->n_unstored; i++)
            add_unstored(self->result, step->unstored[i]);
        if (step->wall_clock)
            room_skip_until(self->room, step->wall_clock);
        if (!set_time(self, step->time, why) || !apply_input(self, step->input, &input, why))
            return false;
        is_closed = input.input.kind == INPUT_CLOSE;
        take_recorded_verdicts(self, step, is_closed);
        compare_digests(self, step->digest, changes_before);
        self->result->input_count++;
        self->result->duration = self->now - self->start;
    }
    return status == READ_END;
}

// NULL on failure.
static room *restore_room(const room_setup *setup, const Navgate__V1__JournalHeader *header,
                          problem *why) {
    const Navgate__V1__JournalRestart *from = header->restart;
    room_restart restart = {header->time, from->age, from->outage, from->lost};
    snapshot saved;
    room *restored =
        snapshot_open((snapshot_bytes){from->snapshot.data, from->snapshot.len}, &saved, why)
            ? room_restore(setup, &saved, restart, why)
            : NULL;
    if (!restored)
        problem_prefix(why, "the snapshot that it begins at");
    return restored;
}

static bool make_room(replay *self, problem *why) {
    const Navgate__V1__JournalHeader *header = journal_reader_header(self->reader);
    if (header->time == 0 || header->time >= TIME_LIMIT)
        return journal_damaged(self->reader, "its clock is out of range", why);
    loaded_rules rules = {0};
    if (load_rules(self, header->rules, &rules, why)) {
        room_setup setup = {.map = rules.map,
                            .settings = rules.settings,
                            .view_radius = header->view_radius,
                            .team_vision = header->team_vision,
                            .walls_block_sight = header->walls_block_sight,
                            .seed = header->seed,
                            .scratch = self->scratch,
                            .listener = hear_room,
                            .context = self};
        self->room =
            header->restart ? restore_room(&setup, header, why) : room_new(&setup, header->time);
    }
    release_rules(&rules);
    if (!self->room)
        return false;
    self->result->start = self->start = self->now = room_time(self->room);
    hear_room(self, &(room_output){.kind = OUTPUT_ROOM_MAP, .map = room_current_map(self->room)});
    if (header->restart)
        room_describe(self->room, show, self);
    return true;
}

static void free_replay(replay *self) {
    room_free(self->room);
    for (uint32_t i = 0; i < self->held_jobs.capacity; i++)
        if (self->held_jobs.slots[i].value)
            room_job_free(self->held_jobs.slots[i].value);
    for (uint32_t i = 0; i < self->new_jobs.count; i++)
        room_job_free(self->new_jobs.items[i]);
    for (inbox_item *item; (item = inbox_pop(&self->held));)
        inbox_item_free(item);
    array_free(&self->storage.bytes);
    decode_arena_release(&self->storage.arena);
    encoder_free(&self->encoder);
    id_map_free(&self->held_jobs);
    array_free(&self->new_jobs);
    epochs_free(&self->epochs);
    nav_scratch_free(self->scratch);
}

bool journal_replay(journal_reader *reader, const replay_options *options, replay_result *result,
                    problem *why) {
    *result = (replay_result){.compared.rulings_only = options->settings != NULL};
    replay self = {
        .reader = reader, .options = options, .result = result, .scratch = nav_scratch_new()};
    self.storage.arena.limit = MESSAGE_MEMORY_LIMIT;
    bool ok = make_room(&self, why) && play_steps(&self, why);
    free_replay(&self);
    comparison_finish(&result->compared);
    return ok;
}

void replay_result_free(replay_result *result) {
    comparison_free(&result->compared);
    array_free(&result->unstored);
}
