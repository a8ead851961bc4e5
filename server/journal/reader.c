#include "journal/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#include "wire/decode.h"

#define ENTRY_MEMORY_LIMIT (256u << 20)
#define WINDOW_LOG_LIMIT 25
// A whole checksum; fewer zeros may be the end of a good one.
#define BLANK_BYTES 4

struct journal_reader {
    FILE *stream;
    ZSTD_DCtx *decompressor;
    uint8_t bytes[16384];
    ZSTD_inBuffer input;
    uint64_t bytes_read, block_offset, block_count;
    byte_array block;
    wire_bytes unread; // Of the block.
    frame_reader frames;
    decode_arena header_arena, arena;
    const Navgate__V1__JournalHeader *header;
    const char *loss;
    uint32_t format;
};

bool journal_damaged(const journal_reader *reader, const char *cause, problem *why) {
    if (reader->block_offset <= JOURNAL_SIGNATURE_SIZE + 1)
        return FAIL(why, "damaged from its start (%s); copy it again from the server", cause);
    return FAIL(why,
                "damaged after byte %" PRIu64 " (%s); copy it again from the server, or replay "
                "the part before, which `head -c %" PRIu64 "` keeps",
                reader->block_offset, cause, reader->block_offset);
}

static bool fill_input(journal_reader *reader) {
    if (reader->input.pos == reader->input.size) {
        size_t count = fread(reader->bytes, 1, sizeof reader->bytes, reader->stream);
        reader->input = (ZSTD_inBuffer){reader->bytes, count, 0};
        reader->bytes_read += count;
    }
    return reader->input.pos < reader->input.size;
}

// A power cut can leave zeros where the last blocks should be.
static bool skip_zeros_to_end(journal_reader *reader) {
    while (fill_input(reader))
        if (reader->bytes[reader->input.pos++] != 0)
            return false;
    return true;
}

// Where the zeros that end the unread input begin; its size if there are too few.
static size_t start_of_blank(const journal_reader *reader) {
    size_t start = reader->input.size;
    while (start > reader->input.pos && reader->bytes[start - 1] == 0)
        start--;
    return reader->input.size - start < BLANK_BYTES ? reader->input.size : start;
}

static read_status end_of_file(const journal_reader *reader, problem *why) {
    if (!ferror(reader->stream))
        return READ_END;
    problem_set(why, "%s; check the path and the disk", strerror(errno));
    return READ_FAILED;
}

static read_status fail(const journal_reader *reader, const char *cause, problem *why) {
    journal_damaged(reader, cause, why);
    return READ_FAILED;
}

// READ_STEP for a whole block. One that the file ends inside is the tail that was lost.
static read_status read_block(journal_reader *reader, problem *why) {
    reader->block_offset = reader->bytes_read - (reader->input.size - reader->input.pos);
    reader->block.count = 0;
    if (fill_input(reader) && reader->bytes[reader->input.pos] == 0)
        return skip_zeros_to_end(reader) ? end_of_file(reader, why)
                                         : fail(reader, "a block is blank", why);
    for (size_t wanted = 1; wanted;) {
        if (!fill_input(reader))
            return end_of_file(reader, why);
        if (reader->block.count > JOURNAL_BLOCK_LIMIT)
            return fail(reader, "a block is too large", why);
        array_reserve(&reader->block, reader->block.count + ZSTD_DStreamOutSize());
        ZSTD_outBuffer output = {reader->block.items, reader->block.capacity, reader->block.count};
        // Zeros go in on their own, to tell whether it is they that spoil the block.
        size_t blank = start_of_blank(reader);
        bool is_blank = blank == reader->input.pos;
        ZSTD_inBuffer part = {reader->bytes, is_blank ? reader->input.size : blank,
                              reader->input.pos};
        wanted = ZSTD_decompressStream(reader->decompressor, &output, &part);
        if (ZSTD_isError(wanted))
            return is_blank && skip_zeros_to_end(reader)
                       ? end_of_file(reader, why)
                       : fail(reader, "a block fails its checksum", why);
        reader->input.pos = part.pos;
        reader->block.count = (uint32_t)output.pos;
    }
    reader->unread = (wire_bytes){reader->block.items, reader->block.count};
    return READ_STEP;
}

static bool take_field(journal_reader *reader, uint32_t *field, wire_bytes *body) {
    if (reader->unread.size == 0 || (reader->unread.data[0] & 0x87) != LENGTH_DELIMITED)
        return false;
    *field = reader->unread.data[0] >> 3;
    reader->unread = (wire_bytes){reader->unread.data + 1, reader->unread.size - 1};
    return frame_next(&reader->frames, &reader->unread, JOURNAL_BLOCK_LIMIT, body) == FRAME_READY;
}

// Enum values and fields from a later release are no fault here.
static const void *decode(decode_arena *arena, const ProtobufCMessageDescriptor *type,
                          wire_bytes body) {
    ProtobufCMessage *message;
    problem ignored;
    return decode_message(arena, type, body, &message, &ignored) == DECODE_MALFORMED ? NULL
                                                                                     : message;
}

static bool block_is_in_order(journal_reader *reader) {
    uint32_t field;
    wire_bytes body;
    if (!take_field(reader, &field, &body) || field != ENTRY_BLOCK)
        return false;
    const Navgate__V1__JournalBlock *block =
        decode(&reader->arena, &navgate__v1__journal_block__descriptor, body);
    return block && block->number == reader->block_count++;
}

static read_status read_entry(journal_reader *reader, uint32_t *field, wire_bytes *body,
                              problem *why) {
    while (reader->unread.size == 0) {
        read_status status = read_block(reader, why);
        if (status != READ_STEP)
            return status;
        if (!block_is_in_order(reader))
            return fail(reader, "a block is missing or out of order", why);
    }
    return take_field(reader, field, body) ? READ_STEP : fail(reader, "an entry is cut off", why);
}

static bool read_signature(journal_reader *reader, problem *why) {
    uint8_t start[JOURNAL_SIGNATURE_SIZE + 1];
    size_t count = fread(start, 1, sizeof start, reader->stream);
    reader->bytes_read = count;
    if (memcmp(start, JOURNAL_SIGNATURE, count < sizeof start ? count : sizeof start - 1) != 0)
        return FAIL(why, "not a journal; give a .journal file from navgated's journal.directory");
    reader->format = count == sizeof start ? start[JOURNAL_SIGNATURE_SIZE] : JOURNAL_FORMAT;
    if (reader->format == 0 || reader->format > JOURNAL_FORMAT)
        return FAIL(why, "its format is %d and this release reads 1 to %d; use a newer navgate",
                    start[JOURNAL_SIGNATURE_SIZE], JOURNAL_FORMAT);
    return true;
}

static bool read_header(journal_reader *reader, problem *why) {
    uint32_t field;
    wire_bytes body;
    read_status status = read_entry(reader, &field, &body, why);
    if (status == READ_END)
        return FAIL(why, "it ends before its header, so it holds nothing of the match; copy it "
                         "again, or look for journal_cut_short in navgated's log");
    if (status == READ_FAILED)
        return false;
    if (field == ENTRY_HEADER)
        reader->header =
            decode(&reader->header_arena, &navgate__v1__journal_header__descriptor, body);
    return reader->header || journal_damaged(reader, "it has no header", why);
}

journal_reader *journal_reader_new(FILE *stream, problem *why) {
    journal_reader *reader = NEW(journal_reader, 1);
    reader->stream = stream;
    reader->decompressor = ZSTD_createDCtx();
    if (!reader->decompressor)
        abort();
    ZSTD_DCtx_setParameter(reader->decompressor, ZSTD_d_windowLogMax, WINDOW_LOG_LIMIT);
    reader->header_arena.limit = reader->arena.limit = ENTRY_MEMORY_LIMIT;
    reader->loss = "the room is still running, navgated was killed, or its disk was full";
    if (read_signature(reader, why) && read_header(reader, why))
        return reader;
    journal_reader_free(reader);
    return NULL;
}

void journal_reader_free(journal_reader *reader) {
    if (!reader)
        return;
    ZSTD_freeDCtx(reader->decompressor);
    array_free(&reader->block);
    frame_reader_free(&reader->frames);
    decode_arena_release(&reader->header_arena);
    decode_arena_release(&reader->arena);
    free(reader);
}

const Navgate__V1__JournalHeader *journal_reader_header(const journal_reader *reader) {
    return reader->header;
}

uint32_t journal_reader_format(const journal_reader *reader) {
    return reader->format;
}

const char *journal_reader_loss(const journal_reader *reader) {
    return reader->loss;
}

static const char *loss_of(Navgate__V1__JournalEnd__Cause cause) {
    switch (cause) {
    case NAVGATE__V1__JOURNAL_END__CAUSE__CAUSE_CLOSED:
        return NULL;
    case NAVGATE__V1__JOURNAL_END__CAUSE__CAUSE_ROOM_CAP:
        return "it reached journal.max_room_mb";
    case NAVGATE__V1__JOURNAL_END__CAUSE__CAUSE_TOTAL_CAP:
        return "its folder reached journal.max_total_mb";
    case NAVGATE__V1__JOURNAL_END__CAUSE__CAUSE_SLOW_DISK:
        return "the disk could not keep up";
    default:
        return "navgated stopped recording";
    }
}

static read_status read_end(journal_reader *reader, wire_bytes body, problem *why) {
    const Navgate__V1__JournalEnd *end =
        decode(&reader->arena, &navgate__v1__journal_end__descriptor, body);
    if (!end)
        return fail(reader, "its end cannot be decoded", why);
    reader->loss = loss_of(end->cause);
    reader->block_offset = reader->bytes_read - (reader->input.size - reader->input.pos);
    return fill_input(reader) ? fail(reader, "there is more after its end", why) : READ_END;
}

read_status journal_read(journal_reader *reader, const Navgate__V1__JournalStep **step,
                         problem *why) {
    uint32_t field = 0;
    wire_bytes body = {0};
    // Entries of a kind that a later release added are passed over.
    while (field != ENTRY_STEP && field != ENTRY_END) {
        read_status status = read_entry(reader, &field, &body, why);
        if (status != READ_STEP)
            return status;
    }
    if (field == ENTRY_END)
        return read_end(reader, body, why);
    *step = decode(&reader->arena, &navgate__v1__journal_step__descriptor, body);
    return *step ? READ_STEP : fail(reader, "a step cannot be decoded", why);
}
