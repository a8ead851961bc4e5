#include "navgate/v1/client.pb-c.h"
#include "protocol/parts.h"

#define BODY(name) NAVGATE__V1__SERVER_MESSAGE__BODY_##name
#define FINISH(self, name, ...)                                                                    \
    wire_finish(self, &(Navgate__V1__ServerMessage){PROTOBUF_C_MESSAGE_INIT(                       \
                                                        &navgate__v1__server_message__descriptor), \
                                                    BODY(name),                                    \
                                                    {__VA_ARGS__}}                                 \
                           .base)

#define REJECTED_CURRENT_FIELD 4

wire_bytes encode_rejection(encoder *self, const move_rejected *rejected) {
    Navgate__V1__MoveRejected out = NAVGATE__V1__MOVE_REJECTED__INIT;
    out.agent_id = rejected->agent_id;
    out.sequence = rejected->sequence;
    out.reason = (Navgate__V1__Reason)rejected->refusal.reason;
    if (rejected->current)
        wire_attach_move(self, &out.base, REJECTED_CURRENT_FIELD, rejected->current);
    return FINISH(self, MOVE_REJECTED, .move_rejected = &out);
}

wire_bytes encode_agent_gone(encoder *self, uint32_t agent_id) {
    Navgate__V1__AgentGone gone = NAVGATE__V1__AGENT_GONE__INIT;
    gone.agent_id = agent_id;
    return FINISH(self, AGENT_GONE, .agent_gone = &gone);
}

wire_bytes encode_room_map(encoder *self, room_map map) {
    return FINISH(self, ROOM_MAP, .room_map = wire_room_map(self, map));
}

wire_bytes encode_welcome(encoder *self, uint32_t player_id, uint64_t now, room_map map,
                          wire_bytes resume_ticket) {
    Navgate__V1__Welcome welcome = NAVGATE__V1__WELCOME__INIT;
    welcome.player_id = player_id;
    welcome.server_time = now;
    welcome.room_map = wire_room_map(self, map);
    welcome.resume_ticket =
        (ProtobufCBinaryData){resume_ticket.size, (uint8_t *)resume_ticket.data};
    return FINISH(self, WELCOME, .welcome = &welcome);
}

wire_bytes encode_pong(encoder *self, uint64_t client_time, uint64_t now) {
    Navgate__V1__Pong pong = NAVGATE__V1__PONG__INIT;
    pong.client_time = client_time;
    pong.server_time = now;
    return FINISH(self, PONG, .pong = &pong);
}

wire_bytes encode_goodbye(encoder *self, reason_code reason, const char *detail) {
    Navgate__V1__Goodbye goodbye = NAVGATE__V1__GOODBYE__INIT;
    goodbye.reason = (Navgate__V1__Reason)reason;
    goodbye.detail = wire_text(self, detail);
    return FINISH(self, GOODBYE, .goodbye = &goodbye);
}

wire_bytes encode_moved(encoder *self, const char *address, const char *detail) {
    Navgate__V1__Goodbye goodbye = NAVGATE__V1__GOODBYE__INIT;
    goodbye.reason = NAVGATE__V1__REASON__REASON_MOVED;
    goodbye.detail = (char *)detail;
    goodbye.address = (char *)address;
    return FINISH(self, GOODBYE, .goodbye = &goodbye);
}
