// Loading the config and its maps again, while rooms play or the daemon waits for the lock.
#include "daemon/server.h"
#include "host/limits.h"

bool server_ask_reload(void *context, request_tag tag) {
    server *self = context;
    if (self->next_requests.count >= RELOAD_WAITER_LIMIT)
        return false;
    array_push(&self->next_requests, tag);
    self->wants_reload = true;
    return true;
}

void server_begin_reload(server *self) {
    self->wants_reload = false;
    self->current_requests = self->next_requests;
    self->next_requests = (tag_array){0};
    loader_begin_again(&self->loader, self->resources.catalog);
}

void server_answer_requests(server *self, tag_array *requests, reason_code reason,
                            const char *detail) {
    for (uint32_t i = 0; i < requests->count; i++)
        host_reply(self->host, requests->items[i], reason, detail);
    array_free(requests);
}

void server_finish_reload(server *self) {
    resources loaded;
    problem why;
    bool ok = loader_finish(&self->loader, &loaded, &why);
    metric_add(&self->status.counts.reloads[ok], 1);
    metric_set(&self->status.counts.last_reload_failed, !ok);
    if (ok) {
        const config *settings = loaded.catalog->config;
        if (self->host) {
            host_configure(self->host, loaded.catalog, &loaded.secret);
            network_configure(self->network, settings, loaded.tls);
        }
        resources_free(&self->resources);
        self->resources = loaded;
        log_set_level(settings->log_level);
        LOG(LEVEL_NOTICE, "reloaded", log_number("maps", settings->maps.count));
    } else {
        LOG(LEVEL_ERROR, "reload_failed", log_text("detail", why.text));
    }
    server_answer_requests(self, &self->current_requests, ok ? REASON_NONE : REASON_MALFORMED,
                           ok ? "" : why.text);
}
