#include "state/writer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/id_map.h"
#include "base/log.h"
#include "state/settler.h"

#define KEPT_BATCH_BYTES (1u << 20)
// So that in a long batch the first do not wait for the last.
#define WRITES_PER_NEWS 64

// In a batch, the room's name and the bytes follow it.
typedef struct queued_write {
    uint64_t room_serial, asked_at;
    file_change change;
    uint32_t name_size, size;
    uint32_t joined; // How many more writes it stands for.
    bool is_awaited;
} queued_write;

struct state_writer {
    const state_folder *folder;
    void (*wake)(void *context);
    void *context;
    settler *settler;
    pthread_t thread;
    uint64_t added, flushed; // The loop's.

    pthread_mutex_t mutex; // For the next five lines.
    byte_array queue;
    size_t last_queued; // Where in it the last write is.
    writer_news news;
    folder_mark next_mark;
    bool has_next_mark, is_stopping;
    pthread_cond_t has_work;

    // The thread's.
    Navgate__V1__DaemonRecord daemon;
    id_map failing_rooms;
    folder_mark mark;
};

static _Atomic uint64_t written_bytes, failures, queued_bytes;

writer_counts writer_count(void) {
    return (writer_counts){written_bytes, failures, queued_bytes};
}

void writer_report_failure(const char *room_name, const char *cause) {
    failures++;
    LOG(LEVEL_ERROR, "state_write_failed", log_text("room", room_name), log_text("detail", cause));
}

static void record_daemon(state_writer *self) {
    int error = folder_write_daemon(self->folder, &self->daemon);
    if (error)
        writer_report_failure(NULL, strerror(error));
}

static void set_behind(state_writer *self, bool is_behind) {
    if (is_behind == (self->daemon.is_behind != 0))
        return;
    self->daemon.is_behind = is_behind;
    record_daemon(self);
}

static bool lacks_writes(const state_writer *self) {
    return self->failing_rooms.count || self->mark.lacks_writes;
}

static bool write_one(state_writer *self, const queued_write *write, const uint8_t *rest) {
    const char *name = (const char *)rest;
    int error = settler_change_room(self->settler, name, write->change,
                                    (wire_bytes){rest + write->name_size, write->size});
    if (error)
        writer_report_failure(name, strerror(error));
    else
        written_bytes += write->size;
    if (error && write->change != FILE_DELETE)
        id_map_put(&self->failing_rooms, write->room_serial, self);
    else if (write->change != FILE_APPEND && write->change != FILE_RENEW)
        id_map_remove(&self->failing_rooms, write->room_serial);
    return !error;
}

static void write_batch(state_writer *self, const byte_array *batch) {
    bool has_news = false, is_slow = false;
    for (size_t at = 0, count = 1; at < batch->count; count++) {
        queued_write write;
        memcpy(&write, batch->items + at, sizeof write);
        bool ok = write_one(self, &write, batch->items + at + sizeof write);
        at += sizeof write + write.name_size + write.size;
        has_news |= write.is_awaited || !ok;
        is_slow |= monotonic_ms() > write.asked_at + STATE_SLOW_MS;
        if (is_slow || !ok)
            set_behind(self, true);
        pthread_mutex_lock(&self->mutex);
        self->news.done += 1 + write.joined;
        if (!ok)
            array_push(&self->news.failed_rooms, write.room_serial);
        pthread_mutex_unlock(&self->mutex);
        if (count % WRITES_PER_NEWS == 0)
            self->wake(self->context);
    }
    queued_bytes -= batch->count;
    set_behind(self, lacks_writes(self) || (is_slow && queued_bytes));
    if (has_news)
        self->wake(self->context);
    if (self->mark.saved_until && !lacks_writes(self)) {
        self->daemon.saved_until = self->mark.saved_until;
        record_daemon(self);
    }
}

// False when it is to stop.
static bool take_batch(state_writer *self, byte_array *batch) {
    if (batch->capacity > KEPT_BATCH_BYTES)
        array_free(batch);
    byte_array empty = {batch->items, 0, batch->capacity};
    pthread_mutex_lock(&self->mutex);
    while (!self->queue.count && !self->has_next_mark && !self->is_stopping)
        pthread_cond_wait(&self->has_work, &self->mutex);
    *batch = self->queue;
    self->queue = empty;
    bool has_work = batch->count || self->has_next_mark;
    self->mark = self->next_mark;
    self->next_mark.saved_until = 0;
    self->has_next_mark = false;
    pthread_mutex_unlock(&self->mutex);
    return has_work;
}

static void *run(void *context) {
    state_writer *self = context;
    pthread_setname_np(pthread_self(), "navgated-state");
    byte_array batch = {0};
    while (take_batch(self, &batch))
        write_batch(self, &batch);
    array_free(&batch);
    return NULL;
}

state_writer *writer_start(const state_folder *folder, const Navgate__V1__DaemonRecord *daemon,
                           void (*wake)(void *context), void *context) {
    state_writer *self = NEW(state_writer, 1);
    *self = (state_writer){folder,
                           wake,
                           context,
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .has_work = PTHREAD_COND_INITIALIZER,
                           .daemon = *daemon};
    record_daemon(self);
    self->settler = settler_start(folder);
    if (pthread_create(&self->thread, NULL, run, self) != 0) {
        fputs("navgated: cannot start the state writer; raise the limit on threads\n", stderr);
        abort();
    }
    return self;
}

// A room's players often come together, and opening its file costs more than writing to it.
static bool join_last(state_writer *self, const queued_write *next) {
    queued_write last;
    if (!self->queue.count || next->change != FILE_APPEND)
        return false;
    memcpy(&last, self->queue.items + self->last_queued, sizeof last);
    if (last.change != FILE_APPEND || last.room_serial != next->room_serial)
        return false;
    last.size += next->size;
    last.joined++;
    last.is_awaited |= next->is_awaited;
    memcpy(self->queue.items + self->last_queued, &last, sizeof last);
    return true;
}

uint64_t writer_add(state_writer *self, const room_write *write) {
    queued_write queued = {write->room_serial,
                           monotonic_ms(),
                           write->change,
                           (uint32_t)strlen(write->room_name) + 1,
                           (uint32_t)write->bytes.size,
                           .is_awaited = write->is_awaited};
    size_t size = sizeof queued + queued.name_size + queued.size;
    if (write->change != FILE_DELETE && queued_bytes + size > STATE_QUEUE_LIMIT) {
        writer_report_failure(write->room_name, "the disk does not keep up");
        return 0;
    }
    pthread_mutex_lock(&self->mutex);
    if (join_last(self, &queued)) {
        queued_bytes += queued.size;
    } else {
        queued_bytes += size;
        self->last_queued = self->queue.count;
        bytes_append(&self->queue, &queued, sizeof queued);
        bytes_append(&self->queue, write->room_name, queued.name_size);
    }
    bytes_append(&self->queue, write->bytes.data, queued.size);
    pthread_mutex_unlock(&self->mutex);
    return ++self->added;
}

void writer_mark(state_writer *self, folder_mark mark) {
    pthread_mutex_lock(&self->mutex);
    self->next_mark = mark;
    self->has_next_mark = true;
    pthread_cond_signal(&self->has_work);
    pthread_mutex_unlock(&self->mutex);
}

void writer_flush(state_writer *self) {
    if (self->flushed != self->added)
        pthread_cond_signal(&self->has_work);
    self->flushed = self->added;
}

writer_news writer_take_news(state_writer *self) {
    pthread_mutex_lock(&self->mutex);
    writer_news news = self->news;
    self->news.failed_rooms = (key_array){0};
    pthread_mutex_unlock(&self->mutex);
    return news;
}

uint32_t writer_stop(state_writer *self, uint64_t stopped_at) {
    pthread_mutex_lock(&self->mutex);
    self->is_stopping = true;
    pthread_cond_signal(&self->has_work);
    pthread_mutex_unlock(&self->mutex);
    pthread_join(self->thread, NULL);
    settler_stop(self->settler);
    uint32_t failing = self->failing_rooms.count;
    self->daemon.stopped_at = lacks_writes(self) ? 0 : stopped_at;
    record_daemon(self);
    id_map_free(&self->failing_rooms);
    array_free(&self->queue);
    array_free(&self->news.failed_rooms);
    free(self);
    return failing;
}
