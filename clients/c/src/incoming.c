// What the daemon's messages mean to a connection. Kinds of message and enum values that are newer
// than this library are passed over or passed on, never fatal.
#include "session.h"

#include "wire/decode.h"

enum {
    DECODED_LIMIT = 1 << 30
};

static void end_with_refusal(navgate_connection *connection, NavgateReason reason,
                             const char *detail) {
    navgate_error error;
    failure_set_refusal(&error, reason, detail);
    caller_end(connection, &error);
}

static void end_with_bad_frame(navgate_connection *connection, const char *what) {
    navgate_error error;
    failure_set(&error, NAVGATE_BAD_FRAME, "bad message from the peer: %s", what);
    caller_end(connection, &error);
}

static void tell_ready(const navgate_connection *connection) {
    if (!connection->ended && connection->options.on_ready)
        connection->options.on_ready(connection->options.context);
}

static void take_reply(navgate_connection *control, const NavgateReply *reply) {
    bool refused = reply->reason != NAVGATE_REASON(NONE);
    awaited *entry = awaited_find(&control->awaited, reply->id);
    if (refused && (reply->id == 0 || !control->logged_in)) {
        end_with_refusal(control, reply->reason, reply->detail);
    } else if (entry) {
        navgate_error error;
        if (refused)
            failure_set_refusal(&error, reply->reason, reply->detail);
        caller_answer(control, entry, reply, NULL, refused ? &error : NULL);
    }
}

static void take_control_message(navgate_connection *control,
                                 const Navgate__V1__ControlMessage *message) {
    const NavgateReply *reply =
        message->body_case == NAVGATE__V1__CONTROL_MESSAGE__BODY_REPLY ? message->reply : NULL;
    if (reply && (control->logged_in || reply->reason != NAVGATE_REASON(NONE))) {
        take_reply(control, reply);
    } else if (reply && reply->body_case == NAVGATE__V1__REPLY__BODY_AUTHENTICATED) {
        control->boot_id = reply->authenticated->boot_id;
        control->lost_time = reply->authenticated->lost_time;
        caller_log_in(control);
        tell_ready(control);
    } else if (!control->logged_in) {
        end_with_bad_frame(control, "it is no answer to the login");
    } else if (message->body_case == NAVGATE__V1__CONTROL_MESSAGE__BODY_EVENT &&
               control->options.on_event) {
        control->options.on_event(control->options.context, message->event);
    }
}

static awaited *awaited_move(const navgate_connection *game, uint32_t agent_id, uint32_t sequence) {
    awaited *entry = awaited_find(&game->awaited, sequence);
    return entry && entry->agent_id == agent_id ? entry : NULL;
}

static void take_move(navgate_connection *game, const NavgateMove *move) {
    awaited *entry = awaited_move(game, move->agent_id, move->sequence);
    if (entry && !id_map_get(&game->foreign_agents, move->agent_id))
        caller_answer(game, entry, NULL, move, NULL);
}

static void take_agent(navgate_connection *game, const NavgateAgent *agent) {
    if (agent->owner == game->player_id)
        id_map_remove(&game->foreign_agents, agent->agent_id);
    else
        id_map_put(&game->foreign_agents, agent->agent_id, game);
}

static void take_rejection(navgate_connection *game, const Navgate__V1__MoveRejected *rejected) {
    awaited *entry = awaited_move(game, rejected->agent_id, rejected->sequence);
    if (!entry)
        return;
    navgate_error error;
    failure_set_refusal(&error, rejected->reason, "");
    caller_answer(game, entry, NULL, rejected->current, &error);
}

static void take_goodbye(navgate_connection *game, const Navgate__V1__Goodbye *goodbye) {
    if (*goodbye->address) {
        free(game->address);
        game->address = memory_format("%s", goodbye->address);
    }
    end_with_refusal(game, goodbye->reason, goodbye->detail);
}

static void take_server_message(navgate_connection *game, const NavgateServerMessage *message) {
    bool is_welcome = message->body_case == NAVGATE_SERVER(WELCOME);
    if (message->body_case == NAVGATE_SERVER(GOODBYE)) {
        take_goodbye(game, message->goodbye);
    } else if (is_welcome == game->logged_in) {
        end_with_bad_frame(game, is_welcome ? "a second Welcome" : "it is no answer to the login");
        return;
    } else if (is_welcome) {
        const Navgate__V1__Welcome *welcome = message->welcome;
        game->player_id = welcome->player_id;
        bytes_append(&game->resume_ticket, welcome->resume_ticket.data, welcome->resume_ticket.len);
        caller_log_in(game);
    }
    if (game->options.on_message)
        game->options.on_message(game->options.context, message);
    if (is_welcome)
        tell_ready(game);
    else if (message->body_case == NAVGATE_SERVER(MOVE))
        take_move(game, message->move);
    else if (message->body_case == NAVGATE_SERVER(MOVE_REJECTED))
        take_rejection(game, message->move_rejected);
    else if (message->body_case == NAVGATE_SERVER(AGENT))
        take_agent(game, message->agent);
    else if (message->body_case == NAVGATE_SERVER(AGENT_GONE))
        id_map_remove(&game->foreign_agents, message->agent_gone->agent_id);
}

bool caller_take_frame(void *context, wire_bytes frame) {
    navgate_connection *connection = context;
    decode_arena arena;
    arena.limit = DECODED_LIMIT;
    arena.field_limit = 0;
    arena.spill = NULL;
    ProtobufCMessage *message;
    problem why;
    if (decode_message(&arena,
                       connection->is_game ? &navgate__v1__server_message__descriptor
                                           : &navgate__v1__control_message__descriptor,
                       frame, &message, &why) > DECODE_UNKNOWN_ENUM)
        end_with_bad_frame(connection, why.text);
    else if (connection->is_game)
        take_server_message(connection, (NavgateServerMessage *)message);
    else
        take_control_message(connection, (Navgate__V1__ControlMessage *)message);
    decode_arena_release(&arena);
    return !connection->ended;
}
