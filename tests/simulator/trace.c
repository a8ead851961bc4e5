#include "simulator/trace.h"

#include <inttypes.h>
#include <stdio.h>

#include "simulator/match.h"

static void print_point(const char *label, optional_vec3 point) {
    if (point.is_set)
        printf(" %s%d,%d,%d", label, point.value.x, point.value.y, point.value.z);
}

static void print_intent(const move_intent *intent) {
    printf("agent %u asks #%u %s epoch %u speed %u grant %u", intent->agent_id, intent->sequence,
           strategy_name(intent->strategy), intent->epoch, intent->speed, intent->grant_id);
    print_point("from ", intent->source);
    print_point(intent->relative ? "by " : "to ", intent->target);
    if (intent->part)
        printf(" on %s", intent->part);
}

static void print_move(const agent_move *move) {
    printf("agent %u moves #%u %s epoch %u speed %u corrections %u for %u ms from %" PRIu64 ":",
           move->agent_id, move->sequence, strategy_name(move->strategy), move->epoch, move->speed,
           move->corrections, move->duration, move->start_time);
    for (uint32_t i = 0, link = 0; i < move->corner_count; i++) {
        bool lands = link < move->link_segment_count && move->link_segments[link] + 1 == i;
        link += lands;
        print_point(lands ? "link " : "", (optional_vec3){true, move->corners[i]});
    }
    if (move->frame)
        printf(" riding %s", move->frame->name);
}

void trace_input(uint64_t now, const room_input *input) {
    if (input->kind == INPUT_ADVANCE || input->kind == INPUT_JOB_DONE)
        return;
    printf("%" PRIu64 " > ", now);
    if (input->kind == INPUT_CLIENT_MOVE || input->kind == INPUT_MOVE_AGENT)
        print_intent(input->kind == INPUT_CLIENT_MOVE ? &input->move : &input->move_agent.intent);
    else if (input->kind == INPUT_SET_SPEED)
        printf("agent %u gets speed %u", agent_named_by(input), input->set_speed.speed);
    else if (input->kind == INPUT_SET_CONDITION)
        printf("agent %u is held for %u ms", agent_named_by(input), input->set_condition.duration);
    else if (input->kind == INPUT_SET_PROFILE)
        printf("agent %u gets profile %s", agent_named_by(input), input->set_profile.profile);
    else if (input->kind == INPUT_SET_VISIBILITY)
        printf("agent %u hides from %u", agent_named_by(input), input->set_visibility.hidden_from);
    else if (input->kind == INPUT_GRANT)
        printf("agent %u gets grant %u", agent_named_by(input), input->grant.grant_id);
    else if (input->kind == INPUT_REVOKE_GRANT)
        printf("agent %u loses grant %u", agent_named_by(input), input->revoke_grant.grant_id);
    else if (input->kind == INPUT_SET_DOOR)
        printf("ground: %s %s", input->set_door.door, input->set_door.closed ? "shuts" : "opens");
    else if (input->kind == INPUT_PLACE_PART)
        printf("ground: %s %s in %u ms", input->place_part.part,
               input->place_part.removed ? "goes" : "moves", input->place_part.duration);
    else if (input->kind == INPUT_CHANGE_OBSTACLES)
        printf("ground: obstacles change");
    else if (input->kind == INPUT_CHANGE_MAP)
        printf("ground: map %s", map_name(input->change_map.map.generation));
    else
        printf("input of kind %d", input->kind);
    putchar('\n');
}

static void print_obstacles(uint64_t now, const obstacle_news *news) {
    for (uint32_t i = 0; i < news->removed_count; i++)
        printf("%" PRIu64 " < ground: obstacle %u goes\n", now, news->removed[i]);
    for (uint32_t i = 0; i < news->set_count; i++) {
        const nav_shape *shape = &news->set[i].obstacle->shape;
        printf("%" PRIu64 " < ground: obstacle %u, radius %u, %u by %u, %u points, height %u,", now,
               news->set[i].obstacle->id, shape->radius, shape->width, shape->length,
               shape->point_count, shape->height);
        print_point("at ", (optional_vec3){true, shape->centre});
        printf(" facing %d,%d on %s\n", shape->direction.x, shape->direction.z,
               news->set[i].part ? news->set[i].part : "no part");
    }
}

void trace_output(uint64_t now, const room_output *output) {
    if (output->kind == OUTPUT_MOVE) {
        printf("%" PRIu64 " < ", now);
        print_move(output->move);
        putchar('\n');
    } else if (output->kind == OUTPUT_CROSSING) {
        printf("%" PRIu64 " < agent %u %s zone %u\n", now, output->crossing.agent_id,
               output->crossing.entered ? "enters" : "leaves", output->crossing.zone_id);
    } else if (output->kind == OUTPUT_OBSTACLES) {
        print_obstacles(now, output->obstacles);
    } else if (output->kind == OUTPUT_REJECTED) {
        printf("%" PRIu64 " < agent %u is refused #%u: %s\n", now, output->rejected->agent_id,
               output->rejected->sequence, reason_name(output->rejected->refusal.reason));
    } else if (output->kind == OUTPUT_ROOM_MAP) {
        printf("%" PRIu64 " < ground: generation %u, %u gliding\n", now, output->map.generation,
               output->map.glide_count);
    } else if (output->kind == OUTPUT_VIOLATION) {
        printf("%" PRIu64 " < agent %u breaks the %s rule", now, output->violation.agent_id,
               output->violation.rule);
        print_point("while shown at ", (optional_vec3){true, output->violation.expected});
        putchar('\n');
    }
}
