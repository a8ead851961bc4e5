// What a room says, sent to those whom it is for, and counted and logged on the way.
#include "host/private.h"

static void tell_players(const room_output *output, wire_bytes frame) {
    // A room that is behind may not have heard that a player has gone.
    for (uint32_t i = 0; i < output->player_count; i++)
        if (output->player_handles[i])
            host_send(output->player_handles[i], frame);
}

static void tell_watchers(const hosted_room *hosted, wire_bytes frame) {
    for (uint32_t i = 0; i < hosted->watchers.count; i++)
        host_send(hosted->watchers.items[i], frame);
}

static void hear_move(hosted_room *hosted, const room_output *output, wire_bytes frame) {
    host *self = hosted->host;
    metrics *counts = self->setup.metrics;
    metric_add(&counts->moves[output->move->strategy], 1);
    for (uint32_t bit = 0; bit < CORRECTION_KIND_COUNT; bit++)
        if (output->move->corrections >> bit & 1)
            metric_add(&counts->corrections[bit], 1);
    tell_players(output, frame);
    if (hosted->watchers.count)
        tell_watchers(hosted, encode_move_event(&self->encoder, hosted->name, output->move));
}

static const char *explained(const refusal *refused, problem *explanation) {
    refusal_explain(refused, explanation);
    return explanation->text;
}

static void note_rejection(const hosted_room *hosted, const room_output *output) {
    const move_rejected *rejected = output->rejected;
    const refusal *refused = &rejected->refusal;
    problem why;
    const hosted_player *asker =
        output->player_count ? id_map_get(&hosted->players, output->players[0]) : NULL;
    port_kind port = asker && asker->peer ? asker->peer->port : PORT_CLIENTS;
    metric_add(&hosted->host->setup.metrics->refusals[port][refused->reason], 1);
#define LOG_REJECTION()                                                                            \
    LOG(LEVEL_DEBUG, "move_refused", log_text("room", hosted->name),                               \
        log_number(output->player_count ? "player" : NULL,                                         \
                   output->player_count ? output->players[0] : 0),                                 \
        log_number("agent", rejected->agent_id), log_number("sequence", rejected->sequence),       \
        log_text("reason", reason_name(refused->reason)),                                          \
        log_point(refused->point.is_set ? "point" : NULL, refused->point.value),                   \
        log_text("detail", explained(refused, &why)))
    // Each has its own allowance, so that superseded inputs do not crowd out faults of the map.
    if (refused->point.is_set)
        LOG_REJECTION(); // NOLINT(bugprone-branch-clone)
    else
        LOG_REJECTION();
}

static void note_violation(const hosted_room *hosted, const violation_event *violation) {
    metric_add(&hosted->host->setup.metrics->violations, 1);
    LOG(LEVEL_INFO, "violation", log_text("room", hosted->name),
        log_number("player", violation->player_id), log_number("agent", violation->agent_id),
        log_text("rule", violation->rule), log_point("claimed", violation->claimed),
        log_point("expected", violation->expected));
}

static void hear_reply(hosted_room *hosted, const room_reply *reply, wire_bytes frame) {
    host *self = hosted->host;
    const refusal *refused = &reply->refusal;
    host_peer *sender = id_map_get(&self->controls, reply->tag.connection);
    problem why;
    // It answers a request to an earlier daemon.
    if (!reply->tag.connection)
        return;
    if (refused->reason) {
        metric_add(&self->setup.metrics->refusals[PORT_CONTROL][refused->reason], 1);
        LOG(LEVEL_DEBUG, "request_refused", log_text("room", hosted->name),
            log_text("reason", reason_name(refused->reason)),
            log_point(refused->point.is_set ? "point" : NULL, refused->point.value),
            log_text("detail", explained(refused, &why)));
    } else if (reply->request == INPUT_ADMIT_PLAYER) {
        ticket_text ticket = hosted_admit(hosted, reply->player_id);
        frame =
            encode_ticket(&self->encoder, reply->tag.id, (wire_bytes){ticket.bytes, TICKET_SIZE});
    } else if (reply->body == REPLY_ROOM) {
        byte_array *pages = &hosted->listing_pages;
        if (sender)
            host_answer_in_parts(sender, encode_listing(&self->encoder, reply, pages->count),
                                 pages);
        array_free(pages);
        return;
    } else if (reply->request == INPUT_REMOVE_PLAYER) {
        hosted_remove(hosted, reply->player_id);
    }
    if (!refused->reason && changes_players(reply->request))
        saving_hold_frames(hosted, sender);
    if (sender)
        host_answer(sender, frame);
}

// Whether anything will read its frame.
static bool is_heard(const hosted_room *hosted, const room_output *output) {
    if (output->player_count || output->kind == OUTPUT_REPLY ||
        output->kind == OUTPUT_LISTING_PAGE || hosted->journal)
        return true;
    return hosted->watchers.count && output->kind != OUTPUT_MOVE;
}

void hosted_hear(void *context, const room_output *output) {
    hosted_room *hosted = context;
    host *self = hosted->host;
    for (uint32_t i = 0; i < output->player_count; i++)
        __builtin_prefetch(output->player_handles[i], 1);
    wire_bytes frame = {0};
    if (is_heard(hosted, output))
        frame = encode_output(&self->encoder, hosted->name, output);
    journal_note(hosted->journal, output, frame);
    switch (output->kind) {
    case OUTPUT_MOVE:
        hear_move(hosted, output, frame);
        break;
    case OUTPUT_REJECTED:
        note_rejection(hosted, output);
        tell_players(output, frame);
        break;
    case OUTPUT_SLICE:
    case OUTPUT_ANSWER:
    case OUTPUT_AGENT:
    case OUTPUT_AGENT_GONE:
    case OUTPUT_ROOM_MAP:
    case OUTPUT_OBSTACLES:
        tell_players(output, frame);
        break;
    case OUTPUT_VIOLATION:
        note_violation(hosted, &output->violation);
        tell_watchers(hosted, frame);
        break;
    case OUTPUT_EXPIRED:
    case OUTPUT_ARRIVED:
    case OUTPUT_CROSSING:
    case OUTPUT_PRESENCE:
    case OUTPUT_SIGHTING:
        tell_watchers(hosted, frame);
        break;
    case OUTPUT_LISTING_PAGE:
        bytes_append(&hosted->listing_pages, frame.data, frame.size);
        break;
    case OUTPUT_REPLY:
        hear_reply(hosted, output->reply, frame);
        break;
    case OUTPUT_ZONE:
    case OUTPUT_ZONE_GONE:
        break;
    case OUTPUT_JOB:
        self->setup.run_job(self->setup.context, hosted->serial, output->job);
        break;
    }
}
