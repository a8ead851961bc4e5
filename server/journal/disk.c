#include "journal/disk.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define SUFFIX ".journal"
#define NAME_ATTEMPT_LIMIT 100000
// Kept free under the caps for the block that says why a journal ends.
#define END_BLOCK_BYTES 64
// Other daemons may write to the folder too, so it is measured this often on the way to its cap.
#define MEASURES_PER_CAP 16

static uint64_t measure_folder(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    uint64_t total = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *dot = strrchr(entry->d_name, '.');
        struct stat status;
        if (dot && strcmp(dot, SUFFIX) == 0 &&
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            total += (uint64_t)status.st_size;
    }
    closedir(listing);
    return total;
}

static bool refuse_folder(const char *folder, int error, problem *why) {
    return FAIL(why, "%s: %s; set journal.directory to a folder that navgated can write to", folder,
                strerror(error));
}

bool journal_folder_check(const char *folder, problem *why) {
    int error = folder_writing_error(folder);
    return !error || refuse_folder(folder, error, why);
}

bool disk_open(journal_disk *disk, const char *folder, uint64_t room_cap, uint64_t total_cap,
               problem *why) {
    int error = mkdir(folder, 0750) == 0 || errno == EEXIST ? folder_writing_error(folder) : errno;
    if (error)
        return refuse_folder(folder, error, why);
    *disk = (journal_disk){.folder = memory_format("%s", folder),
                           .room_cap = room_cap,
                           .total_cap = total_cap,
                           .total = measure_folder(folder),
                           .compressor = ZSTD_createCCtx()};
    if (!disk->compressor)
        abort();
    ZSTD_CCtx_setParameter(disk->compressor, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(disk->compressor, ZSTD_c_checksumFlag, 1);
    return true;
}

void disk_close(journal_disk *disk) {
    ZSTD_freeCCtx(disk->compressor);
    array_free(&disk->block);
    array_free(&disk->frame);
    free(disk->folder);
}

// The time sorts the folder. The room's name is only a hint here; the header has it exactly.
static char *path_stem(const journal_disk *disk, const disk_file *file) {
    char stamp[32], name[65];
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", gmtime_r(&file->opened_at, &parts));
    snprintf(name, sizeof name, "%s", file->room_name);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '-')
            *c = '_';
    return memory_format("%s/%s-%s", disk->folder, stamp, name);
}

// Never takes over a file: names may differ only in what path_stem drops, or be used again.
// Numbers go on from the last one, so that a file need not try those of all its namesakes.
static int create_file(journal_disk *disk, disk_file *file) {
    char *stem = path_stem(disk, file);
    int descriptor = -1;
    errno = EEXIST;
    for (int attempt = 1; descriptor < 0 && errno == EEXIST && attempt <= NAME_ATTEMPT_LIMIT;
         attempt++) {
        free(file->path);
        file->path = attempt == 1 ? memory_format("%s" SUFFIX, stem)
                                  : memory_format("%s.%u" SUFFIX, stem, 2 + disk->renamed_count++);
        descriptor = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    }
    free(stem);
    return descriptor;
}

// Opened anew each time, so that journals never take the descriptors that players need.
static bool append_frame(journal_disk *disk, disk_file *file, problem *why) {
    int descriptor = file->path ? open(file->path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC)
                                : create_file(disk, file);
    size_t done = 0;
    while (descriptor >= 0 && done < disk->frame.count) {
        ssize_t count = write(descriptor, disk->frame.items + done, disk->frame.count - done);
        if (count <= 0)
            break;
        done += (size_t)count;
    }
    int error = done == disk->frame.count ? 0 : errno;
    if (descriptor >= 0 && close(descriptor) != 0 && !error)
        error = errno;
    file->size += done;
    file->block_count++;
    disk->total += done;
    disk->written += done;
    return !error ||
           FAIL(why, "%s; check that the journal folder exists and has space", strerror(error));
}

static void compress_block(journal_disk *disk, const disk_file *file, wire_bytes entries) {
    Navgate__V1__JournalBlock block = NAVGATE__V1__JOURNAL_BLOCK__INIT;
    block.number = file->block_count;
    disk->block.count = disk->frame.count = 0;
    journal_put(&disk->block, ENTRY_BLOCK, &block.base);
    bytes_append(&disk->block, entries.data, entries.size);
    if (file->block_count == 0) {
        bytes_append(&disk->frame, JOURNAL_SIGNATURE, JOURNAL_SIGNATURE_SIZE);
        array_push(&disk->frame, JOURNAL_FORMAT);
    }
    size_t bound = ZSTD_compressBound(disk->block.count);
    array_reserve(&disk->frame, disk->frame.count + bound);
    size_t size = ZSTD_compress2(disk->compressor, disk->frame.items + disk->frame.count, bound,
                                 disk->block.items, disk->block.count);
    if (ZSTD_isError(size)) // With room for the worst case, only a want of memory.
        abort();
    disk->frame.count += (uint32_t)size;
}

bool disk_write_end(journal_disk *disk, disk_file *file, Navgate__V1__JournalEnd__Cause cause,
                    problem *why) {
    if (file->block_count == 0) // With no header, the file would be of no use.
        return true;
    Navgate__V1__JournalEnd end = NAVGATE__V1__JOURNAL_END__INIT;
    end.cause = cause;
    byte_array entry = {0};
    journal_put(&entry, ENTRY_END, &end.base);
    compress_block(disk, file, (wire_bytes){entry.items, entry.count});
    array_free(&entry);
    return append_frame(disk, file, why);
}

static bool folder_has_space(journal_disk *disk, uint64_t needed) {
    time_t now = time(NULL);
    bool is_stale =
        disk->written - disk->written_when_measured + needed > disk->total_cap / MEASURES_PER_CAP;
    if ((is_stale || disk->total + needed > disk->total_cap) && now != disk->measured_at) {
        disk->total = measure_folder(disk->folder);
        disk->measured_at = now;
        disk->written_when_measured = disk->written;
    }
    return disk->total + needed <= disk->total_cap;
}

bool disk_write(journal_disk *disk, disk_file *file, wire_bytes entries, problem *why) {
    compress_block(disk, file, entries);
    uint64_t needed = (uint64_t)disk->frame.count + END_BLOCK_BYTES;
    if (file->size + needed > disk->room_cap) {
        disk_write_end(disk, file, NAVGATE__V1__JOURNAL_END__CAUSE__CAUSE_ROOM_CAP, why);
        return FAIL(why, "it reached journal.max_room_mb; raise that to keep longer matches");
    }
    if (!folder_has_space(disk, needed)) {
        disk_write_end(disk, file, NAVGATE__V1__JOURNAL_END__CAUSE__CAUSE_TOTAL_CAP, why);
        return FAIL(why, "the folder reached journal.max_total_mb; move or delete old journals");
    }
    return append_frame(disk, file, why);
}
