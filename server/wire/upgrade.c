#include "wire/upgrade.h"

#include <http_parser.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

#include "base/geometry.h"
#include "base/memory.h"

#define KEY_LENGTH 24 // Sixteen bytes in base 64.
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
// For http_parser: the request has no body, and what follows is not HTTP.
#define STOP_AFTER_HEADERS 2

// The start of a name or value, which is enough to tell those that matter from all others.
typedef struct header_text {
    char text[64];
    size_t size;
} header_text;

struct upgrade {
    http_parser parser;
    size_t size;
    header_text name, value, key;
    bool is_in_value, has_ended;
    bool has_host, names_websocket, is_version_13;
};

upgrade *upgrade_new(void) {
    upgrade *self = NEW(upgrade, 1);
    http_parser_init(&self->parser, HTTP_REQUEST);
    self->parser.data = self;
    return self;
}

void upgrade_free(upgrade *self) {
    free(self);
}

static void add_text(header_text *self, const char *part, size_t size) {
    size = SMALLER(size, sizeof self->text - 1 - self->size);
    memcpy(self->text + self->size, part, size);
    self->size += size;
    self->text[self->size] = '\0';
}

static bool is(const header_text *self, const char *text) {
    return strcasecmp(self->text, text) == 0;
}

static void end_header(upgrade *self) {
    header_text *value = &self->value;
    while (value->size && strchr(" \t", value->text[value->size - 1]))
        value->text[--value->size] = '\0';
    if (is(&self->name, "Host"))
        self->has_host = true;
    else if (is(&self->name, "Upgrade"))
        self->names_websocket = is(value, "websocket");
    else if (is(&self->name, "Sec-WebSocket-Version"))
        self->is_version_13 = is(value, "13");
    else if (is(&self->name, "Sec-WebSocket-Key"))
        add_text(&self->key, value->text, value->size);
    self->name = self->value = (header_text){0};
    self->is_in_value = false;
}

static int on_name(http_parser *parser, const char *part, size_t size) {
    upgrade *self = parser->data;
    if (self->is_in_value)
        end_header(self);
    add_text(&self->name, part, size);
    return 0;
}

static int on_value(http_parser *parser, const char *part, size_t size) {
    upgrade *self = parser->data;
    self->is_in_value = true;
    add_text(&self->value, part, size);
    return 0;
}

static int on_headers_end(http_parser *parser) {
    upgrade *self = parser->data;
    end_header(self);
    self->has_ended = true;
    self->names_websocket = self->names_websocket && parser->upgrade;
    return STOP_AFTER_HEADERS;
}

static void append_text(byte_array *out, char *text) {
    bytes_append(out, text, strlen(text));
    free(text);
}

static const char *advice_for(int status) {
    if (status == HTTP_STATUS_UPGRADE_REQUIRED)
        return "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n";
    return status == HTTP_STATUS_METHOD_NOT_ALLOWED ? "Allow: GET\r\n" : "";
}

void upgrade_refuse(int status, const char *text, byte_array *to_peer) {
    append_text(to_peer,
                memory_format("HTTP/1.1 %d %s\r\n%sConnection: close\r\n"
                              "Content-Type: text/plain\r\nContent-Length: %zu\r\n\r\n%s\n",
                              status, http_status_str((enum http_status)status), advice_for(status),
                              strlen(text) + 1, text));
}

static void agree(const upgrade *self, byte_array *to_peer) {
    char keyed[KEY_LENGTH + sizeof KEY_SUFFIX];
    uint8_t digest[SHA_DIGEST_LENGTH], proof[2 * SHA_DIGEST_LENGTH];
    snprintf(keyed, sizeof keyed, "%.*s" KEY_SUFFIX, KEY_LENGTH, self->key.text);
    SHA1((const uint8_t *)keyed, strlen(keyed), digest);
    EVP_EncodeBlock(proof, digest, sizeof digest);
    append_text(to_peer, memory_format("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                                       "Connection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
                                       (const char *)proof));
}

typedef struct objection {
    int status; // 0 if there is none.
    const char *text;
} objection;

static bool is_key(const header_text *key) {
    return strspn(key->text, BASE64_DIGITS) == KEY_LENGTH - 2 &&
           strcmp(key->text + KEY_LENGTH - 2, "==") == 0;
}

static objection objection_to(const upgrade *self) {
    const http_parser *parser = &self->parser;
    if (parser->http_errno != HPE_OK)
        return (objection){HTTP_STATUS_BAD_REQUEST,
                           "this is the WebSocket port, and that is no HTTP request; check the "
                           "port, and whether it uses TLS"};
    if (!self->has_ended)
        return (objection){HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE,
                           "the request is over the limit of 16384 bytes; send fewer cookies"};
    if (parser->method != HTTP_GET)
        return (objection){HTTP_STATUS_METHOD_NOT_ALLOWED, "open a WebSocket with GET"};
    if (!self->names_websocket)
        return (objection){HTTP_STATUS_UPGRADE_REQUIRED,
                           "this port serves only WebSockets; a proxy must pass on the Upgrade and "
                           "Connection headers"};
    if (parser->http_major != 1 || parser->http_minor < 1 || !self->has_host)
        return (objection){HTTP_STATUS_BAD_REQUEST, "open a WebSocket with HTTP/1.1 and a Host"};
    if (!self->is_version_13)
        return (objection){HTTP_STATUS_UPGRADE_REQUIRED, "send Sec-WebSocket-Version: 13"};
    if (!is_key(&self->key))
        return (objection){HTTP_STATUS_BAD_REQUEST,
                           "send one Sec-WebSocket-Key, of 16 bytes in base 64"};
    return (objection){0};
}

upgrade_status upgrade_read(upgrade *self, wire_bytes *input, byte_array *to_peer,
                            const char **fault) {
    static const http_parser_settings callbacks = {.on_header_field = on_name,
                                                   .on_header_value = on_value,
                                                   .on_headers_complete = on_headers_end};
    if (!input->size)
        return UPGRADE_NEED_MORE;
    size_t used = http_parser_execute(&self->parser, &callbacks, (const char *)input->data,
                                      SMALLER(input->size, UPGRADE_REQUEST_LIMIT - self->size));
    self->size += used;
    *input = (wire_bytes){input->data + used, input->size - used};
    if (self->parser.http_errno == HPE_OK && !self->has_ended && self->size < UPGRADE_REQUEST_LIMIT)
        return UPGRADE_NEED_MORE;
    objection found = objection_to(self);
    *fault = found.text;
    if (found.status)
        upgrade_refuse(found.status, found.text, to_peer);
    else
        agree(self, to_peer);
    return found.status ? UPGRADE_REFUSED : UPGRADE_DONE;
}
