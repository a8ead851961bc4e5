#include "daemon/admin.h"

#include <microhttpd.h>
#include <string.h>

typedef struct page {
    unsigned status;
    const char *text;
} page;

static page health(const daemon_status *status) {
    if (stopwatch_ns() > metric_get(&status->heartbeat_ns) + LOOP_STUCK_MS * 1000000ull)
        return (page){MHD_HTTP_SERVICE_UNAVAILABLE, "stuck\n"};
    return (page){MHD_HTTP_OK, "ok\n"};
}

static page readiness(const daemon_status *status) {
    daemon_phase phase = status->phase;
    if (phase == PHASE_SERVING)
        return health(status);
    if (phase == PHASE_WAITING)
        return (page){MHD_HTTP_SERVICE_UNAVAILABLE, "waiting\n"};
    return (page){MHD_HTTP_SERVICE_UNAVAILABLE,
                  phase == PHASE_LOADING ? "loading\n" : "draining\n"};
}

static enum MHD_Result respond(struct MHD_Connection *connection, page answer, const char *type) {
    struct MHD_Response *response = MHD_create_response_from_buffer(
        strlen(answer.text), (void *)answer.text, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    enum MHD_Result queued = MHD_queue_response(connection, answer.status, response);
    MHD_destroy_response(response);
    return queued;
}

#define PLAIN_TEXT "text/plain; charset=utf-8"

// Answering at the first call makes the library close the connection, so none is kept idle.
static enum MHD_Result serve(void *context, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *upload,
                             size_t *upload_size, void **request) {
    (void)version, (void)upload, (void)upload_size, (void)request;
    const daemon_status *status = context;
    page answer = {MHD_HTTP_NOT_FOUND, "not found; try /healthz, /readyz or /metrics\n"};
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        answer = (page){MHD_HTTP_METHOD_NOT_ALLOWED, "this port is read-only; use GET\n"};
    } else if (strcmp(path, "/healthz") == 0) {
        answer = health(status);
    } else if (strcmp(path, "/readyz") == 0) {
        answer = readiness(status);
    } else if (strcmp(path, "/metrics") == 0) {
        char *text = metrics_text(status);
        enum MHD_Result queued = respond(connection, (page){MHD_HTTP_OK, text},
                                         "text/plain; version=0.0.4; charset=utf-8");
        free(text);
        return queued;
    }
    return respond(connection, answer, PLAIN_TEXT);
}

admin *admin_start(int socket, const daemon_status *status, problem *why) {
    struct MHD_Daemon *server = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, serve, (void *)status,
        MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_CONNECTION_LIMIT, ADMIN_CONNECTION_LIMIT,
        MHD_OPTION_PER_IP_CONNECTION_LIMIT, ADMIN_CONNECTION_LIMIT / 2,
        MHD_OPTION_CONNECTION_TIMEOUT, ADMIN_IDLE_SECONDS, MHD_OPTION_END);
    if (!server)
        problem_set(why, "listen.admin: cannot start its thread; raise the limits on threads and "
                         "open files");
    return (admin *)server;
}

void admin_stop(admin *self) {
    if (self)
        MHD_stop_daemon((struct MHD_Daemon *)self);
}
