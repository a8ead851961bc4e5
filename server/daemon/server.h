// The running daemon, for this folder's files alone. daemon_run owns it. The loop's thread;
// times are milliseconds.
#pragma once

#include "daemon/admin.h"
#include "daemon/loader.h"
#include "daemon/workers.h"
#include "transport/network.h"

#define HANDLED_SIGNAL_COUNT 3
#define TAKEOVER_RETRY_MS 2

typedef ARRAY(request_tag) tag_array;

typedef struct server {
    uv_loop_t loop;
    uv_prepare_t pass_end;
    uv_timer_t timer;
    uv_async_t jobs_finished, load_finished, state_written;
    uv_signal_t signals[HANDLED_SIGNAL_COUNT];
    schedule schedule;
    uint64_t timer_due;
    deadline heartbeat, drain_end, takeover_retry, handover_retry;
    uint64_t handover_due; // When it stops waiting for rooms to finish their requests.

    daemon_status status;
    int exit_status;
    int sockets[PORT_COUNT];
    socket_address bound[PORT_COUNT];
    admin *admin;

    state_folder *folder; // NULL without state_directory.
    uint64_t locked_at;   // 0 while another daemon has it.
    state_writer *writer;

    loader loader;
    bool wants_reload;
    // A request is answered by a load that began after it.
    tag_array next_requests, current_requests;

    // These are NULL while it first loads, and all but the first while it waits for the lock.
    resources resources;
    host *host;
    network *network;
    workers *workers;
} server;

// daemon.c
// First in every callback from the loop.
server *server_woken(uv_loop_t *loop);
void server_wake_loop(void *async);

// reloading.c
bool server_ask_reload(void *context, request_tag tag);
void server_begin_reload(server *self);
void server_answer_requests(server *self, tag_array *requests, reason_code reason,
                            const char *detail);
void server_finish_reload(server *self);

// background.c
void server_run_job(void *context, uint64_t room_serial, room_job *job);
void server_on_jobs_finished(uv_async_t *async);
void server_run_import(void *context, room_arrival *arrival);

// starting.c
void server_fail_to_start(server *self, const problem *why);
void server_try_taking_over(deadline *due);
void server_on_load_finished(uv_async_t *async);
bool server_begin_loading(server *self, const char *config_path, problem *why);

// stopping.c
void server_say_goodbye(server *self);
void server_on_drain_end(deadline *due);
void server_try_handing_over(deadline *due);
void server_on_signal(uv_signal_t *handle, int number);
void server_stop_serving(server *self);
