#include "journal/verdict.h"

#include <string.h>

#include "journal/points.h"
#include "protocol/decode_input.h"

static const char *const rule_names[] = {
    [NAVGATE__V1__JOURNAL_VERDICT__RULE__RULE_OTHER] = "other",
    [NAVGATE__V1__JOURNAL_VERDICT__RULE__RULE_GROUND] = "ground",
    [NAVGATE__V1__JOURNAL_VERDICT__RULE__RULE_LEASH] = "leash",
    [NAVGATE__V1__JOURNAL_VERDICT__RULE__RULE_ODOMETER] = "odometer",
};

const char *verdict_rule_name(uint32_t rule) {
    return rule_names[rule < COUNT_OF(rule_names) ? rule : 0];
}

static uint32_t rule_named(const char *name) {
    for (uint32_t rule = 0; rule < COUNT_OF(rule_names); rule++)
        if (strcmp(rule_names[rule], name) == 0)
            return rule;
    return 0;
}

static optional_vec3 at(vec3 point) {
    return (optional_vec3){true, point};
}

static verdict move_verdict(const agent_move *move) {
    return (verdict){.kind = VERDICT_MOVE,
                     .agent_id = move->agent_id,
                     .sequence = move->sequence,
                     .id = move->version,
                     .start_time = move->start_time,
                     .subject = move->strategy,
                     .flags = move->corrections | (move->frame ? VERDICT_IN_PART_FRAME : 0),
                     .epoch = move->epoch,
                     .duration = move->duration,
                     .distance = move->distance,
                     .from = at(move_corner(move, 0)),
                     .to = at(move_corner(move, move->corner_count - 1))};
}

static verdict reply_verdict(const room_reply *reply) {
    verdict said = {.kind = VERDICT_REPLY,
                    .id = reply->tag.id,
                    .reason = reply->refusal.reason,
                    .subject = request_body_case(reply->request)};
    if (reply->body == REPLY_AGENT) {
        said.agent_id = reply->agent->agent_id;
        said.to = at(reply->agent->position);
    } else if (reply->body == REPLY_MOVE) {
        said.agent_id = reply->move->agent_id;
        said.flags = reply->move->corrections;
    } else if (reply->body == REPLY_POINT) {
        said.to = at(reply->point);
    } else if (reply->body == REPLY_RAY_HIT) {
        said.flags = reply->ray.blocked;
        said.to = at(reply->ray.position);
    } else if (reply->body == REPLY_PATH) {
        said.flags = reply->path.status;
        said.distance = reply->path.distance;
        if (reply->path.corner_count)
            said.to = at(reply->path.corners[reply->path.corner_count - 1]);
    }
    return said;
}

bool verdict_of(const room_output *output, verdict *out) {
    switch (output->kind) {
    case OUTPUT_MOVE:
        *out = move_verdict(output->move);
        return true;
    case OUTPUT_REJECTED:
        *out = (verdict){.kind = VERDICT_REJECTED,
                         .agent_id = output->rejected->agent_id,
                         .player_id = output->player_count ? output->players[0] : 0,
                         .sequence = output->rejected->sequence,
                         .reason = output->rejected->refusal.reason};
        return true;
    case OUTPUT_VIOLATION:
        *out = (verdict){.kind = VERDICT_VIOLATION,
                         .agent_id = output->violation.agent_id,
                         .player_id = output->violation.player_id,
                         .subject = rule_named(output->violation.rule),
                         .from = at(output->violation.expected),
                         .to = at(output->violation.claimed)};
        return true;
    case OUTPUT_ARRIVED:
        *out = (verdict){.kind = VERDICT_ARRIVED,
                         .agent_id = output->arrived.agent_id,
                         .id = output->arrived.version,
                         .flags = output->arrived.blocked,
                         .subject = output->arrived.touched_agent,
                         .to = at(output->arrived.position)};
        return true;
    case OUTPUT_CROSSING:
        *out = (verdict){.kind = VERDICT_CROSSING,
                         .agent_id = output->crossing.agent_id,
                         .flags = output->crossing.entered,
                         .subject = output->crossing.zone_id,
                         .to = at(output->crossing.position)};
        return true;
    case OUTPUT_REPLY:
        *out = reply_verdict(output->reply);
        return true;
    case OUTPUT_JOB:
        *out = (verdict){.kind = VERDICT_JOB, .id = room_job_id(output->job)};
        return true;
    default:
        return false;
    }
}

void verdict_put(byte_array *step, const verdict *said) {
    Navgate__V1__JournalVerdict message = NAVGATE__V1__JOURNAL_VERDICT__INIT;
    Navgate__V1__Vec3 from, to;
    message.kind = (Navgate__V1__JournalVerdict__Kind)said->kind;
    message.agent_id = said->agent_id;
    message.player_id = said->player_id;
    message.sequence = said->sequence;
    message.id = said->id;
    message.reason = said->reason;
    message.subject = said->subject;
    message.flags = said->flags;
    message.epoch = said->epoch;
    message.start_time = said->start_time;
    message.duration = said->duration;
    message.distance = said->distance;
    message.from = point_encode(said->from, &from);
    message.to = point_encode(said->to, &to);
    journal_put(step, STEP_VERDICT, &message.base);
}

bool verdict_decode(const Navgate__V1__JournalVerdict *message, verdict *out) {
    if ((uint32_t)message->kind >= VERDICT_DIGEST)
        return false;
    *out = (verdict){.kind = (verdict_kind)message->kind,
                     .agent_id = message->agent_id,
                     .player_id = message->player_id,
                     .sequence = message->sequence,
                     .id = message->id,
                     .start_time = message->start_time,
                     .reason = message->reason,
                     .subject = message->subject,
                     .flags = message->flags,
                     .epoch = message->epoch,
                     .duration = message->duration,
                     .distance = message->distance,
                     .from = point_decode(message->from),
                     .to = point_decode(message->to)};
    return true;
}
