// How a command reaches a running daemon: its options, the environment or the daemon's own config.
// Main thread only.
#pragma once

#include <navgate/client.h>

#include "navgate/command.h"
#include "navgate/load/websocket_tunnel.h"

// Rows for the command's option table.
// clang-format off
#define LOGIN_OPTIONS                                                                              \
    {"config", "FILE", "Take the address, secret and TLS from the daemon's config", 'c'},          \
    {"address", "HOST:PORT", "The control port ($NAVGATE_ADDRESS, or 127.0.0.1:7401)", 'a'},       \
    {"secret-file", "FILE", "The secret ($NAVGATE_SECRET_FILE, or navgate.secret)", 's'},          \
    {"tls", NULL, "Use TLS, trusting the system's certificates", 0},                               \
    {"ca-file", "FILE", "Use TLS, trusting these certificates", 0},                                \
    {"server-name", "NAME", "Use TLS, expecting this name in the certificate", 0},                 \
    {"timeout", "SECONDS", "How long to wait for each answer (30)", 0}
// clang-format on

typedef struct login {
    // With no callbacks yet. `game` is for the client port, which a "clients" option may name.
    navgate_options options, game;
    websocket_url *websocket; // If a "websocket" option is given, `game` leads there instead.
    char *address, *game_address, *secret;
} login;

// EXIT_SUCCESS, or the exit status once it has reported why not. Free `out` either way.
int login_read(const invocation *call, login *out);
void login_free(login *self);
