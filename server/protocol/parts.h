// The protobuf-c structs that both protocols share, built in an encoder. They borrow from their
// arguments and last until wire_finish. Only this folder includes it.
#pragma once

#include <string.h>

#include "navgate/v1/control.pb-c.h"
#include "navgate/v1/move.pb-c.h"
#include "protocol/encode.h"

// Uninitialised memory.
__attribute__((returns_nonnull)) void *wire_take(encoder *self, size_t count, size_t size);
#define TAKE(self, type, count) ((type *)wire_take(self, count, sizeof(type)))
// A message with its defaults: PART(self, Vec3, VEC3).
#define PART(self, Type, TYPE)                                                                     \
    ((Navgate__V1__##Type *)memcpy(TAKE(self, Navgate__V1__##Type, 1),                             \
                                   &(Navgate__V1__##Type)NAVGATE__V1__##TYPE##__INIT,              \
                                   sizeof(Navgate__V1__##Type)))

void wire_release_parts(encoder *self);
// Packs the message as the encoder's frame, and releases the parts.
wire_bytes wire_finish(encoder *self, const ProtobufCMessage *message);

// Bytes that are not UTF-8, as in a path or a cut line, become '?': a strict reader would hang up.
char *wire_text(encoder *self, const char *text);
Navgate__V1__Vec3 *wire_point(encoder *self, vec3 point);
// NULL if it is not set.
Navgate__V1__Vec3 *wire_optional_point(encoder *self, optional_vec3 point);
// Three numbers for each corner, relative to the corner before.
int32_t *wire_corners(encoder *self, const vec3 *corners, uint32_t count);
Navgate__V1__RoomMap *wire_room_map(encoder *self, room_map current);

// encode_move.c writes moves and agents itself. These give one to a message, as its field of that
// number, in the form of a field that protobuf-c does not know.
void wire_attach_move(encoder *self, ProtobufCMessage *message, uint32_t field,
                      const agent_move *move);
void wire_attach_agent(encoder *self, ProtobufCMessage *message, uint32_t field,
                       const agent_state *agent);
// encode_details.c: appends a page's Room.details to the encoder's frame, and releases the parts.
void wire_append_details(encoder *self, listing_page page);
// encode_obstacles.c does the same with an Obstacles, and with the list of those that it sets.
void wire_attach_obstacle_news(encoder *self, ProtobufCMessage *message, uint32_t field,
                               const obstacle_news *news);
void wire_attach_obstacles(encoder *self, ProtobufCMessage *message, uint32_t field,
                           const obstacle_news *news);
void wire_attach_zones(encoder *self, ProtobufCMessage *message, uint32_t field,
                       const zone_state *zones, uint32_t count);

// The frames of encode_output.
wire_bytes encode_move(encoder *self, const agent_move *move);
wire_bytes encode_agent(encoder *self, const agent_state *agent);
wire_bytes encode_crossing_event(encoder *self, const char *room_name,
                                 const crossing_event *crossing);
wire_bytes encode_listing_page(encoder *self, listing_page page);
wire_bytes encode_rejection(encoder *self, const move_rejected *rejected);
wire_bytes encode_agent_gone(encoder *self, uint32_t agent_id);
wire_bytes encode_obstacles(encoder *self, const obstacle_news *news);
wire_bytes encode_room_map(encoder *self, room_map map);
