#include "state/folder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "state/records.h"

#define DRAFT_NAME "room.draft"
#define ROOM_SUFFIX ".room"
#define ASIDE_SUFFIX ".aside"
#define DAEMON_RECORD_BYTES 256

static bool refuse_folder(const char *path, int error, problem *why) {
    return FAIL(why, "state_directory: %s: %s; name a folder that navgated can write to", path,
                strerror(error));
}

bool folder_check(const char *path, problem *why) {
    int error = folder_writing_error(path);
    return !error || refuse_folder(path, error, why);
}

state_folder *folder_open(const char *path, problem *why) {
    int descriptor = mkdir(path, 0700) == 0 || errno == EEXIST
                         ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                         : -1;
    int lock = descriptor >= 0 && faccessat(descriptor, ".", W_OK | X_OK, 0) == 0
                   ? openat(descriptor, LOCK_NAME, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)
                   : -1;
    if (lock >= 0)
        return memory_copy(&(state_folder){memory_format("%s", path), descriptor, lock}, 1,
                           sizeof(state_folder));
    refuse_folder(path, errno, why);
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

bool folder_try_lock(const state_folder *self) {
    return flock(self->lock, LOCK_EX | LOCK_NB) == 0;
}

void folder_close(state_folder *self) {
    if (!self)
        return;
    close(self->lock);
    close(self->descriptor);
    free(self->path);
    free(self);
}

Navgate__V1__DaemonRecord folder_read_daemon(const state_folder *self) {
    Navgate__V1__DaemonRecord daemon = NAVGATE__V1__DAEMON_RECORD__INIT;
    uint8_t bytes[DAEMON_RECORD_BYTES];
    ssize_t size = pread(self->lock, bytes, sizeof bytes, 0);
    record_list records;
    problem ignored;
    if (size < 0 ||
        !records_read((wire_bytes){bytes, (size_t)size}, RECORD_DAEMON, &records, &ignored))
        return daemon;
    wire_bytes message = records.live.items[0].message;
    Navgate__V1__DaemonRecord *found =
        navgate__v1__daemon_record__unpack(NULL, message.size, message.data);
    if (found) {
        ProtobufCMessage base = daemon.base;
        daemon = *found;
        daemon.base = base;
        navgate__v1__daemon_record__free_unpacked(found, NULL);
    }
    array_free(&records.live);
    return daemon;
}

int file_write_at(int file, wire_bytes bytes, off_t at) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = pwrite(file, bytes.data + done, bytes.size - done, at + (off_t)done);
        if (count < 0 && errno != EINTR)
            return errno;
        done += (size_t)LARGER(count, 0);
    }
    return 0;
}

int folder_write_daemon(const state_folder *self, const Navgate__V1__DaemonRecord *daemon) {
    byte_array bytes = {0};
    records_begin(&bytes);
    uint8_t message[DAEMON_RECORD_BYTES];
    records_add(&bytes, RECORD_DAEMON,
                (wire_bytes){message, navgate__v1__daemon_record__pack(daemon, message)});
    int error = file_write_at(self->lock, (wire_bytes){bytes.items, bytes.count}, 0);
    if (!error && ftruncate(self->lock, bytes.count) != 0)
        error = errno;
    array_free(&bytes);
    return error;
}

typedef struct file_name {
    char text[NAME_MAX + 1];
} file_name;

// Any byte but a letter, a digit, - and _ is written as %XX.
static file_name name_of_file(const char *room_name, const char *suffix) {
    file_name name;
    size_t size = 0;
    for (const char *next = room_name; *next && size < NAME_MAX - 32; next++)
        if (isalnum((unsigned char)*next) || *next == '-' || *next == '_')
            name.text[size++] = *next;
        else
            size += (size_t)snprintf(name.text + size, 4, "%%%02X", (unsigned char)*next);
    snprintf(name.text + size, sizeof name.text - size, "%s", suffix);
    return name;
}

// NULL unless name_of_file gives that.
static char *name_of_room(const char *file) {
    char *name = NEW(char, strlen(file) + 1), *out = name;
    for (const char *next = file; *next && *next != '.'; next++)
        if (*next == '%' && next[1] && next[2]) {
            *out++ = (char)strtoul((char[]){next[1], next[2], 0}, NULL, 16);
            next += 2;
        } else {
            *out++ = *next;
        }
    if (strcmp(name_of_file(name, ROOM_SUFFIX).text, file) == 0)
        return name;
    free(name);
    return NULL;
}

room_files folder_list_rooms(const state_folder *self) {
    room_files files = {0};
    unlinkat(self->descriptor, DRAFT_NAME, 0);
    unlinkat(self->descriptor, SETTLED_DRAFT_NAME, 0);
    DIR *listing = opendir(self->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *name = name_of_room(entry->d_name);
        if (name)
            array_push(&files, {name, memory_format("%s/%s", self->path, entry->d_name)});
    }
    if (listing)
        closedir(listing);
    return files;
}

char *folder_name_file(const char *room_name) {
    return memory_format("%s", name_of_file(room_name, ROOM_SUFFIX).text);
}

int folder_open_draft(int folder, const char *name) {
    return openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

// With no older file to lose, nothing need wait for the disk.
static int write_whole(const state_folder *self, const char *name, wire_bytes bytes,
                       bool is_first) {
    int file = folder_open_draft(self->descriptor, DRAFT_NAME);
    int error = file < 0 ? errno : file_write_at(file, bytes, 0);
    if (!error && !is_first && fdatasync(file) != 0)
        error = errno;
    if (file >= 0 && close(file) != 0 && !error)
        error = errno;
    if (!error && renameat(self->descriptor, DRAFT_NAME, self->descriptor, name) != 0)
        error = errno;
    if (error)
        unlinkat(self->descriptor, DRAFT_NAME, 0);
    return error;
}

static int append(const state_folder *self, const char *name, wire_bytes bytes) {
    int file = openat(self->descriptor, name, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return errno;
    off_t size = lseek(file, 0, SEEK_END);
    int error = size < 0 ? errno : file_write_at(file, bytes, size);
    if (error && size >= 0 && ftruncate(file, size) != 0)
        error = errno;
    close(file);
    return error;
}

static bool has_room_to_grow(const state_folder *self, const char *name) {
    struct stat status;
    return fstatat(self->descriptor, name, &status, 0) == 0 && status.st_size < ROOM_FILE_LIMIT / 2;
}

int folder_change_room(const state_folder *self, const char *room_name, file_change change,
                       wire_bytes bytes) {
    file_name name = name_of_file(room_name, ROOM_SUFFIX);
    if (change == FILE_APPEND)
        return append(self, name.text, bytes);
    if (change == FILE_RENEW && has_room_to_grow(self, name.text))
        return append(self, name.text, records_without_signature(bytes));
    if (change == FILE_DELETE)
        return unlinkat(self->descriptor, name.text, 0) == 0 || errno == ENOENT ? 0 : errno;
    if (change == FILE_CREATE)
        renameat(self->descriptor, name.text, self->descriptor,
                 name_of_file(room_name, ASIDE_SUFFIX).text);
    return write_whole(self, name.text, bytes, change == FILE_CREATE);
}
