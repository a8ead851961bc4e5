#include "navgate/load/websocket_tunnel.h"

#include <http_parser.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

#include "../../../clients/c/src/failure.h"
#include "config/secret.h"
#include "wire/websocket.h"

// For http_parser: the response has no body, and what follows is not HTTP.
#define STOP_AFTER_HEADERS 2

typedef struct websocket_tunnel {
    tunnel base;
    http_parser response;
    websocket_reader *reader;
    websocket_writer *writer;
    byte_array own; // The request, and then pongs.
} websocket_tunnel;

bool websocket_url_read(const char *text, websocket_url *out, problem *why) {
    struct http_parser_url parts;
    http_parser_url_init(&parts);
    out->uses_tls = strncmp(text, "wss://", 6) == 0;
    if ((!out->uses_tls && strncmp(text, "ws://", 5) != 0) || strlen(text) >= sizeof out->target ||
        http_parser_parse_url(text, strlen(text), false, &parts) != 0 ||
        parts.field_set & (1 << UF_USERINFO | 1 << UF_FRAGMENT))
        return FAIL(why, "not a WebSocket's URL; give one such as ws://127.0.0.1:7403/");
    const char *host = strstr(text, "//") + 2, *target = host + strcspn(host, "/?");
    const char *usual_port = out->uses_tls ? ":443" : ":80";
    snprintf(out->address, sizeof out->address, "%.*s%s", (int)(target - host), host,
             parts.field_set & 1 << UF_PORT ? "" : usual_port);
    snprintf(out->target, sizeof out->target, "%s%s", *target == '/' ? "" : "/", target);
    return true;
}

static void wrap(tunnel *base, wire_bytes frames, byte_array *out) {
    websocket_tunnel *self = (websocket_tunnel *)base;
    bytes_append(out, self->own.items, self->own.count);
    array_free(&self->own);
    websocket_write(self->writer, frames, out);
}

static int on_headers_end(http_parser *parser) {
    websocket_tunnel *self = parser->data;
    self->base.is_open = true;
    return STOP_AFTER_HEADERS;
}

static bool read_response(websocket_tunnel *self, wire_bytes *input, navgate_error *error) {
    static const http_parser_settings callbacks = {.on_headers_complete = on_headers_end};
    size_t used =
        http_parser_execute(&self->response, &callbacks, (const char *)input->data, input->size);
    *input = (wire_bytes){input->data + used, input->size - used};
    if (self->response.http_errno != HPE_OK)
        return FAILURE(error, NAVGATE_BAD_FRAME, "the answer to the WebSocket request is not HTTP");
    return !self->base.is_open || self->response.status_code == HTTP_STATUS_SWITCHING_PROTOCOLS ||
           FAILURE(error, NAVGATE_UNREACHABLE,
                   "the WebSocket request got HTTP status %u; check the URL and any proxy",
                   (unsigned)self->response.status_code);
}

static bool unwrap(tunnel *base, wire_bytes *input, wire_bytes *frames, navgate_error *error) {
    websocket_tunnel *self = (websocket_tunnel *)base;
    *frames = (wire_bytes){0};
    if (!base->is_open && input->size && !read_response(self, input, error))
        return false;
    for (websocket_event event; base->is_open;) {
        switch (websocket_read(self->reader, input, &event)) {
        case WEBSOCKET_DATA:
            *frames = event.payload;
            return true;
        case WEBSOCKET_NEED_MORE:
            return true;
        case WEBSOCKET_PING:
            websocket_write_pong(self->writer, event.payload, &self->own);
            break;
        case WEBSOCKET_NOTHING:
            break;
        case WEBSOCKET_CLOSED:
            return FAILURE(error, NAVGATE_DISCONNECTED, "the WebSocket was closed with code %u",
                           event.code);
        case WEBSOCKET_FAILED:
            return FAILURE(error, NAVGATE_BAD_FRAME, "%s", event.fault);
        }
    }
    return true;
}

static void free_tunnel(tunnel *base) {
    websocket_tunnel *self = (websocket_tunnel *)base;
    websocket_reader_free(self->reader);
    websocket_writer_free(self->writer);
    array_free(&self->own);
    free(self);
}

tunnel *websocket_tunnel_new(const websocket_url *url) {
    websocket_tunnel *self = NEW(websocket_tunnel, 1);
    *self = (websocket_tunnel){{false, wrap, unwrap, free_tunnel},
                               .reader = websocket_reader_new(WEBSOCKET_CLIENT),
                               .writer = websocket_writer_new(WEBSOCKET_CLIENT)};
    http_parser_init(&self->response, HTTP_RESPONSE);
    self->response.data = self;
    uint8_t nonce[16], key[2 * sizeof nonce];
    secret_random_bytes(nonce, sizeof nonce);
    EVP_EncodeBlock(key, nonce, sizeof nonce);
    char *request = memory_format("GET %s HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\n"
                                  "Connection: Upgrade\r\nSec-WebSocket-Key: %s\r\n"
                                  "Sec-WebSocket-Version: 13\r\n\r\n",
                                  url->target, url->address, (const char *)key);
    bytes_append(&self->own, request, strlen(request));
    free(request);
    return &self->base;
}
