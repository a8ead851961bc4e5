#include "protocol/inbox.h"

#include <string.h>

#include "base/assert.h"

static size_t memory_of(const inbox_item *item) {
    size_t profiles = item->kind == INPUT_CHANGE_MAP ? item->map.settings.profile_count : 0;
    return sizeof *item + item->size + item->kept_bytes + profiles * sizeof(agent_profile);
}

void inbox_push(inbox *self, const decoded_input *decoded, uint64_t arrived) {
    const room_input *input = &decoded->input;
    inbox_item *item = (inbox_item *)NEW(uint8_t, sizeof *item + decoded->bytes.size);
    item->arrived = arrived;
    item->kind = input->kind;
    item->player_id = input->player_id;
    item->tag = input->tag;
    item->has_message = decoded->message != NULL;
    item->size = (uint32_t)decoded->bytes.size;
    if (item->size)
        memcpy(item->bytes, decoded->bytes.data, item->size);
    if (decoded->memory) {
        item->kept = memory_copy(decoded, 1, sizeof *decoded);
        item->kept->bytes.data = item->bytes;
        item->kept_bytes = decode_spill_retain(decoded->memory);
    }
    if (input->kind == INPUT_JOB_DONE)
        item->job_done = input->job_done;
    if (input->kind == INPUT_DAEMON_STALLED)
        item->stall_length = input->stall_length;
    if (input->kind == INPUT_CHANGE_MAP) {
        // A reload may free the config meanwhile.
        const map_field *next = &input->change_map.map;
        item->map.generation = map_retain(next->generation);
        item->map.settings = next->settings;
        item->map.settings.profiles = memory_copy(
            next->settings.profiles, next->settings.profile_count, sizeof(agent_profile));
    }
    *(self->first ? &self->last->next : &self->first) = item;
    self->last = item;
    self->count++;
    self->bytes += memory_of(item);
}

inbox_item *inbox_pop(inbox *self) {
    inbox_item *item = self->first;
    if (!item)
        return NULL;
    self->first = item->next;
    self->count--;
    self->bytes -= memory_of(item);
    return item;
}

void inbox_item_open(const inbox_item *item, decode_arena *arena, decoded_input *out) {
    *out = (decoded_input){.input.kind = item->kind};
    problem ignored;
    if (item->kept)
        *out = *item->kept;
    else if (item->has_message)
        (item->player_id ? decode_client_message : decode_request)(
            arena, (wire_bytes){item->bytes, item->size}, out, &ignored);
    room_input *input = &out->input;
    ASSERT(input->kind == item->kind);
    input->player_id = item->player_id;
    input->tag = item->tag;
    if (item->kind == INPUT_JOB_DONE)
        input->job_done = item->job_done;
    if (item->kind == INPUT_DAEMON_STALLED)
        input->stall_length = item->stall_length;
    if (item->kind == INPUT_CHANGE_MAP) {
        input->change_map.map.generation = item->map.generation;
        input->change_map.map.settings = item->map.settings;
    }
}

void inbox_item_free(inbox_item *item) {
    if (item->kind == INPUT_CHANGE_MAP) {
        map_release(item->map.generation);
        free((void *)item->map.settings.profiles);
    }
    if (item->kept)
        decode_spill_release(item->kept->memory);
    free(item->kept);
    free(item);
}
