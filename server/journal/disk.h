// Journals' files: their names, their blocks and the caps. These block: the store's thread only.
#pragma once

#include <time.h>
#include <zstd.h>

#include "base/problem.h"
#include "journal/format.h"

typedef struct journal_disk {
    char *folder;
    uint64_t room_cap, total_cap;
    uint64_t total;     // Of the journals in the folder: as last measured, plus what was written.
    time_t measured_at; // Users make space by deleting journals.
    uint64_t written, written_when_measured;
    uint32_t renamed_count; // Names that were found taken.
    ZSTD_CCtx *compressor;
    byte_array block, frame;
} journal_disk;

// All zeros, but for the first two, is one that has not been made yet.
typedef struct disk_file {
    char *room_name;
    time_t opened_at;
    char *path;
    uint64_t size, block_count;
} disk_file;

// Whether the folder is there to write in, or could be made. Makes nothing. Any thread.
bool journal_folder_check(const char *folder, problem *why);

bool disk_open(journal_disk *disk, const char *folder, uint64_t room_cap, uint64_t total_cap,
               problem *why);
void disk_close(journal_disk *disk);
// Adds the entries as one block. After a failure, add nothing more to that file.
bool disk_write(journal_disk *disk, disk_file *file, wire_bytes entries, problem *why);
bool disk_write_end(journal_disk *disk, disk_file *file, Navgate__V1__JournalEnd__Cause cause,
                    problem *why);
