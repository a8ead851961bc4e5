#include "state/settler.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "state/records.h"
#include "state/writer.h"

typedef ARRAY(char *) name_array;

struct settler {
    const state_folder *lent; // Not for the thread, which may outlive it.
    int folder, lock_file;    // Its own descriptors, which hold no lock.
    pthread_mutex_t mutex;    // For the next two lines, and for every change to the folder.
    name_array queue;         // Of files.
    bool has_unflushed, is_stopped;
    pthread_cond_t has_work;
    uint64_t next_flush; // The thread's. None comes sooner.
};

// 0, or an errno.
static int read_part(int file, off_t from, off_t to, byte_array *bytes) {
    if (to > ROOM_FILE_LIMIT || to < from)
        return EFBIG;
    size_t size = (size_t)(to - from);
    array_reserve(bytes, size + 1);
    ssize_t count = pread(file, bytes->items, size, from);
    bytes->count = (uint32_t)LARGER(count, 0);
    return count < 0 ? errno : (size_t)count < size ? EIO : 0;
}

// Between two changes, so that it counts nothing of one that will fail.
static off_t size_of(settler *self, int file) {
    pthread_mutex_lock(&self->mutex);
    off_t size = lseek(file, 0, SEEK_END);
    pthread_mutex_unlock(&self->mutex);
    return size;
}

static int open_draft(settler *self) {
    pthread_mutex_lock(&self->mutex);
    int draft = self->is_stopped ? -1 : folder_open_draft(self->folder, SETTLED_DRAFT_NAME);
    pthread_mutex_unlock(&self->mutex);
    return draft;
}

// With what was added to the file while the draft was flushed; unless the file has gone meanwhile.
static int put_in_place(const settler *self, const char *name, int file, size_t read_size,
                        int draft, size_t draft_size) {
    struct stat opened, named;
    if (fstat(file, &opened) != 0 || fstatat(self->folder, name, &named, 0) != 0 ||
        named.st_ino != opened.st_ino)
        return 0;
    byte_array added = {0};
    int error = read_part(file, (off_t)read_size, opened.st_size, &added);
    if (!error)
        error = file_write_at(draft, (wire_bytes){added.items, added.count}, (off_t)draft_size);
    if (!error && renameat(self->folder, SETTLED_DRAFT_NAME, self->folder, name) != 0)
        error = errno;
    array_free(&added);
    return error;
}

static int replace(settler *self, const char *name, int file, size_t read_size, wire_bytes live) {
    int draft = open_draft(self);
    int error = draft < 0 ? errno : file_write_at(draft, live, 0);
    if (!error && fdatasync(draft) != 0)
        error = errno;
    pthread_mutex_lock(&self->mutex);
    if (!self->is_stopped) {
        error = error ? error : put_in_place(self, name, file, read_size, draft, live.size);
        unlinkat(self->folder, SETTLED_DRAFT_NAME, 0);
        self->has_unflushed = true;
    }
    pthread_mutex_unlock(&self->mutex);
    if (draft >= 0)
        close(draft);
    return error;
}

static int settle_open_file(settler *self, const char *name, int file, byte_array *bytes) {
    record_list records;
    problem ignored;
    int error = read_part(file, 0, size_of(self, file), bytes);
    // One that no room was restored from is left as it is.
    if (error || !records_read((wire_bytes){bytes->items, bytes->count}, RECORD_CHECKPOINT,
                               &records, &ignored))
        return error;
    wire_bytes live = records_drop_dead(bytes->items, &records);
    array_free(&records.live);
    if (live.size < records.whole_size)
        return replace(self, name, file, records.whole_size, live);
    return fdatasync(file) == 0 ? 0 : errno;
}

static int settle(settler *self, const char *name) {
    int file = openat(self->folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return errno == ENOENT ? 0 : errno;
    byte_array bytes = {0};
    int error = settle_open_file(self, name, file, &bytes);
    array_free(&bytes);
    close(file);
    return error;
}

// Reports any failure. False once it is stopped.
static bool goes_on_after(settler *self, int error) {
    pthread_mutex_lock(&self->mutex);
    bool goes_on = !self->is_stopped;
    if (goes_on && error)
        writer_report_failure(NULL, strerror(error));
    pthread_mutex_unlock(&self->mutex);
    return goes_on;
}

static void free_names(name_array *names) {
    for (uint32_t i = 0; i < names->count; i++)
        free(names->items[i]);
    array_free(names);
}

static bool is_flush_due(const settler *self) {
    return self->has_unflushed && !self->is_stopped && monotonic_ms() >= self->next_flush;
}

// With the mutex held.
static void await_work(settler *self) {
    struct timespec due = {(time_t)(self->next_flush / 1000),
                           (long)(self->next_flush % 1000) * 1000000};
    while (!self->queue.count && !self->is_stopped && !is_flush_due(self))
        if (self->has_unflushed)
            pthread_cond_clockwait(&self->has_work, &self->mutex, CLOCK_MONOTONIC, &due);
        else
            pthread_cond_wait(&self->has_work, &self->mutex);
}

// The whole file system at once: a flush for each of 1,000 files takes some 40 times the CPU, and
// more writes than a slow disk can do. 0, or an errno.
static int flush_if_due(settler *self) {
    pthread_mutex_lock(&self->mutex);
    bool is_due = is_flush_due(self);
    self->has_unflushed &= !is_due;
    pthread_mutex_unlock(&self->mutex);
    if (!is_due)
        return 0;
    self->next_flush = monotonic_ms() + SETTLER_FLUSH_MS;
    return syncfs(self->folder) == 0 ? 0 : errno;
}

static bool settle_next_batch(settler *self) {
    pthread_mutex_lock(&self->mutex);
    await_work(self);
    name_array batch = self->queue;
    self->queue = (name_array){0};
    bool goes_on = !self->is_stopped;
    pthread_mutex_unlock(&self->mutex);
    for (uint32_t i = 0; goes_on && i < batch.count; i++)
        goes_on = goes_on_after(self, settle(self, batch.items[i]));
    if (goes_on && batch.count)
        goes_on = goes_on_after(self, fsync(self->folder) == 0 ? 0 : errno);
    free_names(&batch);
    return goes_on && goes_on_after(self, flush_if_due(self));
}

static void *run(void *context) {
    settler *self = context;
    pthread_setname_np(pthread_self(), "navgated-settle");
    // Or a power cut might be taken for the last daemon's orderly stop.
    goes_on_after(self, fdatasync(self->lock_file) == 0 ? 0 : errno);
    while (settle_next_batch(self)) {
    }
    close(self->lock_file);
    close(self->folder);
    free_names(&self->queue);
    free(self);
    return NULL;
}

settler *settler_start(const state_folder *folder) {
    settler *self = NEW(settler, 1);
    *self = (settler){folder,
                      openat(folder->descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                      openat(folder->descriptor, LOCK_NAME, O_RDONLY | O_CLOEXEC),
                      PTHREAD_MUTEX_INITIALIZER,
                      .has_unflushed = true, // The last daemon did not wait for the disk.
                      .has_work = PTHREAD_COND_INITIALIZER};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, self) != 0) {
        fputs("navgated: cannot start the state writer; raise the limit on threads\n", stderr);
        abort();
    }
    pthread_detach(thread);
    return self;
}

int settler_change_room(settler *self, const char *room_name, file_change change,
                        wire_bytes bytes) {
    pthread_mutex_lock(&self->mutex);
    int error = folder_change_room(self->lent, room_name, change, bytes);
    if (!error && change != FILE_APPEND && self->queue.count < SETTLER_QUEUE_LIMIT) {
        array_push(&self->queue, folder_name_file(room_name));
        pthread_cond_signal(&self->has_work);
    }
    if (!error && !self->has_unflushed) {
        self->has_unflushed = true;
        pthread_cond_signal(&self->has_work);
    }
    pthread_mutex_unlock(&self->mutex);
    return error;
}

void settler_stop(settler *self) {
    pthread_mutex_lock(&self->mutex);
    unlinkat(self->folder, SETTLED_DRAFT_NAME, 0);
    self->is_stopped = true;
    pthread_cond_signal(&self->has_work);
    pthread_mutex_unlock(&self->mutex);
}
