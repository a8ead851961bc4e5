// Reads a journal from start to end, a block at a time; nothing of a block is given out before its
// checksum has passed. The caller owns the reader and the stream. One thread at a time.
#pragma once

#include <stdio.h>

#include "base/problem.h"
#include "journal/format.h"

typedef struct journal_reader journal_reader;

typedef enum read_status {
    READ_STEP,
    READ_END,
    READ_FAILED,
} read_status;

// Reads as far as the header. NULL on failure.
journal_reader *journal_reader_new(FILE *stream, problem *why);
// Accepts NULL.
void journal_reader_free(journal_reader *reader);
// Lives as long as the reader.
const Navgate__V1__JournalHeader *journal_reader_header(const journal_reader *reader);
uint32_t journal_reader_format(const journal_reader *reader);
// `*step` is valid until the next call.
read_status journal_read(journal_reader *reader, const Navgate__V1__JournalStep **step,
                         problem *why);
// After READ_END: static text on why the tail is missing, or NULL if nothing is.
const char *journal_reader_loss(const journal_reader *reader);
// Says that the current block is damaged, and what can be done. Always false.
bool journal_damaged(const journal_reader *reader, const char *cause, problem *why);
