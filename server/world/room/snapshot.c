// A snapshot as a whole: its head, the sections, the names of parts, and its seal.
#include "base/crc32.h"
#include "world/core/work.h"
#include "world/room/saved.h"

#define SIGNATURE "navgate-snapshot"
#define SIGNATURE_FIELD "\x0a\x10" SIGNATURE
#define CHECKSUM_TAG "\x95\x7d"
#define CHECKSUM_BYTES 4
#define SEAL_BYTES (sizeof CHECKSUM_TAG - 1 + CHECKSUM_BYTES)
#define SAVED_BYTES_PER_UNIT 12

// The fields of SavedRoom that no section has.
enum {
    FIELD_SIGNATURE = 1,
    FIELD_FORMAT = 2,
    FIELD_MAP = 3,
    FIELD_MAP_VERSION = 4,
    FIELD_IDLE_FOR = 5,
    FIELD_PART_NAMES = 2000,
    FIELD_HOST = 2001,
    FIELD_CHECKSUM = 2002,
};

_Static_assert((FIELD_CHECKSUM << 3 | WIRE_FIXED32) == (0x15 | 0x7d << 7), "its tag");

static void *state_of(room *self, const saved_section *section) {
    void *state = self;
    if (section->pointer)
        memcpy(&state, (uint8_t *)self + section->pointer, sizeof state);
    return state;
}

static bool is_present(room *self, const saved_section *section) {
    return !section->pointer || state_of(self, section);
}

static void save_text(byte_array *out, uint32_t number, const char *text) {
    save_bytes(out, number, text, strlen(text));
}

typedef struct save_task {
    saving to;
    const saved_section *section;
    uint32_t field, cursor;
} save_task;

static void finish_saving(saving *to) {
    const map_generation *map = to->room->map;
    for (uint32_t i = 0; i < to->parts.count; i++) {
        uint32_t part = part_of_frame(to->parts.items[i]);
        save_text(to->out, FIELD_PART_NAMES,
                  part < map_part_count(map) ? map_part_name(map, part) : "");
    }
    if (to->out->count > SNAPSHOT_SIZE_LIMIT)
        array_free(to->out);
    array_free(&to->parts);
    free(to->part_numbers);
}

static bool save_next(room *self, void *state) {
    save_task *task = state;
    const saved_type *type = task->section->type;
    uint32_t size = task->to.out->count;
    if (!type || size > SNAPSHOT_SIZE_LIMIT) {
        finish_saving(&task->to);
        return true;
    }
    if (!is_present(self, task->section) || task->field == type->field_count ||
        !type->fields[task->field].number) {
        task->section++;
        task->field = 0;
    } else if (save_field_step(&task->to, &type->fields[task->field], state_of(self, task->section),
                               &task->cursor)) {
        task->field++;
        task->cursor = 0;
    }
    charge(self, (task->to.out->count - size) / SAVED_BYTES_PER_UNIT);
    return false;
}

void room_save(room *self, byte_array *out) {
    ASSERT(!self->first_task);
    out->count = 0;
    save_text(out, FIELD_SIGNATURE, SIGNATURE);
    save_number(out, FIELD_FORMAT, SNAPSHOT_FORMAT);
    save_text(out, FIELD_MAP, map_name(self->map));
    save_text(out, FIELD_MAP_VERSION, map_version(self->map));
    uint64_t due = room_next_due(self);
    if (due != ROOM_NEVER)
        save_number(out, FIELD_IDLE_FOR, LARGER(due, self->now) - self->now);
    *(save_task *)task_start(self, save_next, sizeof(save_task)) =
        (save_task){{.room = self, .out = out}, .section = saved_sections};
}

void snapshot_seal(byte_array *saved, snapshot_bytes host) {
    save_bytes(saved, FIELD_HOST, host.data, host.size);
    uint32_t checksum = crc32_of(saved->items, saved->count);
    for (const char *tag = CHECKSUM_TAG; *tag; tag++)
        array_push(saved, (uint8_t)*tag);
    for (int i = 0; i < CHECKSUM_BYTES; i++)
        array_push(saved, (uint8_t)(checksum >> 8 * i));
}

static bool is_sealed(snapshot_bytes all) {
    size_t size = all.size - SEAL_BYTES;
    field_reader seal = field_reader_of((snapshot_bytes){all.data + size, SEAL_BYTES});
    return seal.next.number == FIELD_CHECKSUM && seal.next.type == WIRE_FIXED32 &&
           seal.next.value == crc32_of(all.data, size);
}

static bool read_name(const wire_field *field, char name[SNAPSHOT_NAME_LIMIT + 1]) {
    if (field->type != WIRE_DELIMITED || field->bytes.size > SNAPSHOT_NAME_LIMIT)
        return false;
    memcpy(name, field->bytes.data, field->bytes.size);
    name[field->bytes.size] = '\0';
    return true;
}

static bool take_name(field_reader *reader, uint32_t number, char name[SNAPSHOT_NAME_LIMIT + 1]) {
    field_reader_advance(reader);
    return reader->next.number == number && read_name(&reader->next, name);
}

bool snapshot_open(snapshot_bytes sealed, snapshot *out, problem *why) {
    const size_t signature_size = sizeof SIGNATURE_FIELD - 1;
    if (sealed.size < signature_size || memcmp(sealed.data, SIGNATURE_FIELD, signature_size) != 0)
        return FAIL(why, "foreign: it is not a snapshot; give one that navgate wrote");
    if (!is_sealed(sealed))
        return FAIL(why, "damaged (it is cut short, or fails its checksum); use another copy");
    field_reader reader = field_reader_of((snapshot_bytes){sealed.data, sealed.size - SEAL_BYTES});
    field_reader_advance(&reader);
    uint64_t format = reader.next.number == FIELD_FORMAT ? reader.next.value : 0;
    if (format > SNAPSHOT_FORMAT)
        return FAIL(why,
                    "newer than this release, which reads up to format %d; use a newer navgate",
                    SNAPSHOT_FORMAT);
    bool has_head = format && take_name(&reader, FIELD_MAP, out->map) &&
                    take_name(&reader, FIELD_MAP_VERSION, out->map_version);
    out->room.data = sealed.data;
    for (; reader.next.number && reader.next.number < FIELD_HOST; field_reader_advance(&reader))
        out->room.size = (size_t)(reader.rest.data - sealed.data);
    out->host = reader.next.bytes;
    if (!has_head || reader.next.number != FIELD_HOST || reader.next.type != WIRE_DELIMITED ||
        reader.rest.size || out->room.size > SNAPSHOT_SIZE_LIMIT)
        return FAIL(why, "damaged (its fields are out of order); use another copy");
    return true;
}

// Gives a reader of what comes before them.
static field_reader read_part_names(loading *from, snapshot_bytes all) {
    field_reader reader = field_reader_of(all);
    size_t size = 0;
    for (; reader.next.number && reader.next.number < FIELD_PART_NAMES;
         field_reader_advance(&reader))
        size = all.size - reader.rest.size;
    for (; reader.next.number && !from->has_failed; field_reader_advance(&reader)) {
        char name[SNAPSHOT_NAME_LIMIT + 1] = "";
        bool is_read = read_name(&reader.next, name) && from->parts.count <= NAV_PART_LIMIT;
        uint32_t part = map_find_part(from->room->map, name);
        load_requires(from, is_read && (part != NAV_NONE || !*name), "a part is not the map's");
        array_push(&from->parts, part == NAV_NONE ? UINT32_MAX : frame_of_part(part));
    }
    return field_reader_of((snapshot_bytes){all.data, size});
}

// Past its first STALL_LENGTH_LIMIT_MS of things to do, the match has stood still.
static uint64_t read_moment(field_reader *reader, room_restart restart) {
    while (reader->next.number && reader->next.number < FIELD_IDLE_FOR)
        field_reader_advance(reader);
    uint64_t age = restart.age;
    if (reader->next.number == FIELD_IDLE_FOR) {
        age = SMALLER(age, SMALLER(reader->next.value, age) + STALL_LENGTH_LIMIT_MS);
        field_reader_advance(reader);
    }
    return restart.now > age ? restart.now - age : 1;
}

static void loading_free(loading *from) {
    for (uint32_t i = 0; i < from->profile_names.count; i++)
        free(from->profile_names.items[i]);
    array_free(&from->profile_names);
    array_free(&from->profiles);
    array_free(&from->parts);
    array_free(&from->references);
}

room *room_restore(const room_setup *setup, const snapshot *saved, room_restart restart,
                   problem *why) {
    if (strcmp(saved->map_version, map_version(setup->map)) != 0) {
        problem_set(why, "it is of version %.12s of map \"%s\", and %.12s is loaded; load that one",
                    saved->map_version, saved->map, map_version(setup->map));
        return NULL;
    }
    room *self = room_new(&(room_setup){.map = setup->map,
                                        .settings = setup->settings,
                                        .scratch = setup->scratch,
                                        .listener = setup->listener,
                                        .context = setup->context},
                          restart.now);
    restart.now = self->now;
    loading from = {.room = self, .why = why};
    field_reader reader = read_part_names(&from, saved->room);
    self->now = read_moment(&reader, restart);
    for (const saved_section *section = saved_sections; section->type; section++)
        if (is_present(self, section))
            load_fields(&from, &reader, section->type, state_of(self, section));
    load_end(&from, &reader, saved_room.name);
    loading_free(&from);
    if (from.has_failed) {
        room_free(self);
        return NULL;
    }
    room_note_restart(self, restart);
    return self;
}
