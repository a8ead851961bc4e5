// Blocking loopback sockets, for bytes that no well-behaved peer sends, and for mock servers.
// A wait that passes PATIENCE_MS fails the test. Close descriptors with close(). Main thread only.
#pragma once

#include <navgate/messages.h>

#include "support/navgated.h"

// `address` is 127.0.0.1:PORT.
int raw_connect(const char *address);
// A socket that never blocks. If the port is closed, its first write or read fails.
int raw_begin_connect(const char *address);
// On a free port. `*address` stays valid until the program exits.
int raw_listen(const char **address);
int raw_accept(int listener);
// Closes with a reset.
void raw_reset(int fd);

// False if the peer has closed.
bool raw_send(int fd, const void *data, size_t size);
bool raw_send_message(int fd, const void *message);
// The next frame, valid until the program exits; NULL if the peer closes first.
void *raw_receive(int fd, const ProtobufCMessageDescriptor *type);
#define RAW_SERVER_MESSAGE(fd)                                                                     \
    ((NavgateServerMessage *)raw_receive(fd, &navgate__v1__server_message__descriptor))
#define RAW_CONTROL_MESSAGE(fd)                                                                    \
    ((Navgate__V1__ControlMessage *)raw_receive(fd, &navgate__v1__control_message__descriptor))
// All that comes until the peer closes, with a NUL after it; valid until the program exits.
const char *raw_await_close(int fd);
