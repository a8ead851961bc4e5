#include "support/twins.h"

#include <inttypes.h>
#include <stdio.h>

#include "journal/digest.h"
#include "world/core/alarms.h"
#include "world/core/jobs.h"
#include "world/room/saved.h"
#include "world/vision/visibility.h"

#define QUOTED_BYTES 60
#define ROUNDING_MM 10

byte_array save_room(room *saved) {
    byte_array bytes = {0};
    room_save(saved, &bytes);
    room_catch_up(saved, room_time(saved), UINT64_MAX);
    snapshot_seal(&bytes, (snapshot_bytes){0});
    return bytes;
}

room *restore_room(const room_setup *setup, const byte_array *sealed, room_restart restart,
                   problem *why) {
    snapshot saved;
    return snapshot_open((snapshot_bytes){sealed->items, sealed->count}, &saved, why)
               ? room_restore(setup, &saved, restart, why)
               : NULL;
}

static void print_agent(FILE *out, const agent_state *state, uint64_t now) {
    const agent_move *move = &state->move;
    vec3 at = state->position, end = move_corner(move, move->corner_count - 1);
    fprintf(out,
            "agent %u owner %u %s speed %u condition %d at %d,%d,%d: %s version %" PRIu64
            " epoch %u, %" PRIu64 " of %u ms to %d,%d,%d\n",
            state->agent_id, state->owner, state->profile, state->speed, (int)state->condition,
            at.x, at.y, at.z, strategy_name(move->strategy), move->version, move->epoch,
            now - move->start_time, move->duration, end.x, end.y, end.z);
}

typedef struct printing {
    FILE *out;
    uint64_t now;
} printing;

static void print_output(void *context, const room_output *output) {
    const printing *to = context;
    if (output->kind == OUTPUT_LISTING_PAGE)
        print_agent(to->out, output->page.agents, to->now);
    if (output->kind == OUTPUT_ZONE)
        fprintf(to->out, "zone %u with %u radius %u percent %u\n", output->zone->zone_id,
                output->zone->agent_id, output->zone->shape.radius, output->zone->speed_percent);
    for (uint32_t i = 0; output->kind == OUTPUT_OBSTACLES && i < output->obstacles->set_count;
         i++) {
        const obstacle_state *each = &output->obstacles->set[i];
        fprintf(to->out, "obstacle %u at %d,%d for %u ms\n", each->obstacle->id,
                each->in_world.centre.x, each->in_world.centre.z, each->lifetime);
    }
}

void print_room(room *printed, FILE *out) {
    room_map map = room_current_map(printed);
    fprintf(out, "generation %u, %u gliding\n", map.generation, map.glide_count);
    for (uint32_t door = 0; door < map_door_count(map.map); door++)
        fprintf(out, "door %s closed %d\n", map_door_name(map.map, door),
                map_door_is_closed(map.map, door));
    room_describe(printed, print_output, &(printing){out, room_time(printed)});
}

static void hear(void *context, const room_output *output) {
    twin *speaker = context;
    twins *self = speaker->pair;
    wire_bytes frame = encode_output(&self->encoder, "", output);
    uint64_t digest = digest_add(0, output, frame) + output->kind;
    bytes_append(&speaker->said, frame.data, frame.size);
    bytes_append(&speaker->said, &digest, sizeof digest);
    if (speaker == &self->playing)
        self->setup.listener(self->setup.context, output);
    else if (output->kind == OUTPUT_JOB)
        id_map_put(&self->original_jobs, room_job_id(output->job), output->job);
}

static room_setup setup_for(twins *self) {
    room_setup setup = self->setup;
    setup.listener = hear;
    setup.context = &self->playing;
    return setup;
}

void twins_open(twins *self, const room_setup *setup, uint64_t now) {
    *self = (twins){*setup, .playing.pair = self, .original.pair = self};
    room_setup own = setup_for(self);
    self->playing.room = room_new(&own, now);
}

static void free_original(twins *self) {
    room_free(self->original.room);
    self->original.room = NULL;
    for (uint32_t i = 0; i < self->original_jobs.capacity; i++)
        room_job_free(self->original_jobs.slots[i].value);
    id_map_free(&self->original_jobs);
    self->original_jobs = (id_map){0};
}

void twins_close(twins *self) {
    free_original(self);
    room_free(self->playing.room);
    array_free(&self->playing.said);
    array_free(&self->original.said);
    encoder_free(&self->encoder);
}

static void quote(const byte_array *said, uint32_t from, char text[2 * QUOTED_BYTES + 1]) {
    *text = '\0';
    for (uint32_t i = from; i < SMALLER(said->count, from + QUOTED_BYTES); i++)
        text += sprintf(text, "%02x", said->items[i]);
}

static bool stand_together(const twins *self) {
    const room *original = self->original.room;
    for (uint32_t i = 0; i < original->agents.count; i++) {
        vec3 there, here;
        room_agent_position(original, original->agents.items[i]->id, &there);
        if (!room_agent_position(self->playing.room, original->agents.items[i]->id, &here) ||
            vec3_distance(here, there) > ROUNDING_MM)
            return false;
    }
    return true;
}

static void compare_remarks(twins *self, uint64_t now) {
    const byte_array *a = &self->playing.said, *b = &self->original.said;
    uint32_t same = 0;
    while (same < SMALLER(a->count, b->count) && a->items[same] == b->items[same])
        same++;
    if (same == LARGER(a->count, b->count))
        return;
    char restored[2 * QUOTED_BYTES + 1], original[2 * QUOTED_BYTES + 1];
    quote(a, same - SMALLER(same, QUOTED_BYTES / 2), restored);
    quote(b, same - SMALLER(same, QUOTED_BYTES / 2), original);
    if (self->was_cut && stand_together(self))
        self->rounded_apart++;
    else
        self->has_differed = true;
    problem_set(&self->difference, "at %" PRIu64 " the restored room said %s, the original %s", now,
                restored, original);
    free_original(self);
}

void twins_apply(twins *self, uint64_t now, const room_input *input) {
    room_input own = *input;
    self->playing.said.count = self->original.said.count = 0;
    if (self->original.room && input->kind == INPUT_JOB_DONE) {
        own.job_done.job = id_map_remove(&self->original_jobs, room_job_id(input->job_done.job));
        room_job_run(own.job_done.job, self->setup.scratch);
    }
    room_apply(self->playing.room, now, input);
    if (!self->original.room)
        return;
    room_apply(self->original.room, now, &own);
    compare_remarks(self, now);
}

// What a room loses with its process: its connections, what they were shown, and its workers.
static void cut_off(room *self) {
    while (self->connected.count)
        room_apply(
            self, self->now,
            &(room_input){INPUT_PLAYER_DISCONNECTED, .player_id = self->connected.items[0]->id});
    for (uint32_t i = 0; i < self->agents.count; i++) {
        visibility_update(self, self->agents.items[i]);
        alarm_set(self, self->agents.items[i], ALARM_VISIBILITY, ROOM_NEVER);
        alarm_set(self, self->agents.items[i], ALARM_SLICE, ROOM_NEVER);
    }
    room_catch_up(self, self->now, UINT64_MAX);
    for (uint32_t i = 0; i < self->jobs.capacity; i++) {
        const room_job *job = self->jobs.slots[i].value;
        self->unanswered -= job && is_request(job->request);
    }
    jobs_abandon(self, NULL);
    self->jobs = (id_map){0};
    self->job_count = 0;
}

void twins_restart(twins *self, uint64_t now, uint32_t outage, uint32_t lost) {
    room *old = self->playing.room;
    byte_array sealed = save_room(old);
    room_restart restart = {now, now - room_time(old), outage, lost};
    room_setup setup = setup_for(self);
    room *restored = restore_room(&setup, &sealed, restart, &self->difference);
    array_free(&sealed);
    free_original(self);
    self->has_differed = !restored;
    self->was_cut = room_obstacle_count(old) > 0;
    self->restarts_on_cut_ground += self->was_cut;
    old->context = &self->original;
    cut_off(old);
    room_note_restart(old, restart);
    if (restored) {
        self->original.room = old;
        self->playing.room = restored;
    } else {
        old->context = &self->playing;
    }
}

bool twins_restore(twins *self, const byte_array *sealed, room_restart restart, problem *why) {
    room_setup setup = setup_for(self);
    room *restored = restore_room(&setup, sealed, restart, why);
    if (!restored)
        return false;
    free_original(self);
    room_free(self->playing.room);
    self->playing.room = restored;
    return true;
}
