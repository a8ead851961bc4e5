#include "scene.h"
#include "support/twins.h"

#include <stdio.h>
#include <string.h>

#define PLAYER_COUNT 3

scene_state scene;

int scene_set_up(void **state) {
    (void)state;
    scene = (scene_state){.profile = agent_profile_default(),
                          .movement = movement_settings_default(),
                          .scratch = nav_scratch_new(),
                          .now = 100000};
    return 0;
}

int scene_tear_down(void **state) {
    (void)state;
    room_free(scene.room);
    for (uint32_t i = 0; i < scene.jobs.count; i++)
        room_job_free(scene.jobs.items[i]);
    map_release(scene.map);
    nav_scratch_free(scene.scratch);
    array_free(&scene.jobs);
    array_free(&scene.held);
    array_free(&scene.log);
    return map_generations_alive() ? -1 : 0;
}

const char *slab_map(const slab *slabs, size_t count, const char *rest) {
    FILE *file = fopen(scratch_path("slabs.obj"), "we");
    require(file);
    for (const slab *s = slabs; s < slabs + count; s++)
        fprintf(file, "v %f %f %f\nv %f %f %f\nv %f %f %f\nv %f %f %f\nf -4 -3 -2 -1\n", s->x0,
                s->y0, s->z0, s->x0, s->y0, s->z1, s->x1, s->y1, s->z1, s->x1, s->y1, s->z0);
    fclose(file);
    char *manifest =
        memory_format("{\"parts\": [{\"name\": \"ground\", \"file\": \"slabs.obj\"}%s}", rest);
    const char *path = scratch_file("slabs.json", manifest);
    free(manifest);
    return path;
}

static void note_move(said *note, const agent_move *move) {
    note->move = *move;
    note->move.corners = NULL;
    note->move.link_segments = NULL;
    note->move.extra = NULL;
    note->agent_id = move->agent_id;
    note->start = move_corner(move, 0);
    note->end = move_corner(move, move->corner_count - 1);
    note->move.face = move_direction(move, move->face);
    note->move.frame = NULL;
    note->part = move->frame ? move->frame->name : "";
}

static void note_reply(said *note, const room_reply *reply) {
    note->tag = reply->tag.id;
    note->reason = reply->refusal.reason;
    note->detail = reply->refusal.detail;
    if (reply->body == REPLY_RAY_HIT)
        note->end = reply->ray.position;
    if (reply->body == REPLY_POINT)
        note->end = reply->point;
    if (reply->body == REPLY_POSITIONS && reply->positions.count)
        note->end = reply->positions.positions[0];
    for (uint32_t i = 0; reply->body == REPLY_POSITIONS && i < reply->positions.count; i++)
        if (note->found_count++ < COUNT_OF(note->found))
            note->found[i] = reply->positions.agent_ids[i];
    if (reply->body == REPLY_PATH)
        note->status = reply->path.status;
    if (reply->body == REPLY_PATH && reply->path.corner_count)
        note->end = reply->path.corners[reply->path.corner_count - 1];
}

static void write_down(void *context, const room_output *output) {
    (void)context;
    said note = {.kind = output->kind, .time = scene.now, .player_count = output->player_count};
    for (uint32_t i = 0; i < output->player_count; i++)
        note.players |= 1u << output->players[i] % 32;
    switch (output->kind) {
    case OUTPUT_ANSWER:
    case OUTPUT_MOVE:
        note_move(&note, output->move);
        // After an answer in a part's frame, the same move goes to everyone else.
        if (!scene.log.count || array_last(&scene.log)->kind != OUTPUT_ANSWER)
            note.sequence = output->move->sequence;
        break;
    case OUTPUT_SLICE:
        note_move(&note, output->move);
        break;
    case OUTPUT_AGENT:
        note_move(&note, &output->agent->move);
        note.end = output->agent->position;
        note.speed = output->agent->speed;
        break;
    case OUTPUT_REJECTED:
        note.agent_id = output->rejected->agent_id;
        note.sequence = output->rejected->sequence;
        note.reason = output->rejected->refusal.reason;
        break;
    case OUTPUT_AGENT_GONE:
        note.agent_id = output->agent_id;
        break;
    case OUTPUT_SIGHTING:
        note.agent_id = output->sighting.agent_id;
        note.seen_by = output->sighting.seen_by;
        break;
    case OUTPUT_ARRIVED:
        note.agent_id = output->arrived.agent_id;
        note.end = output->arrived.position;
        note.blocked = output->arrived.blocked;
        note.touched_agent = output->arrived.touched_agent;
        break;
    case OUTPUT_CROSSING:
        note.agent_id = output->crossing.agent_id;
        note.crossing = output->crossing;
        break;
    case OUTPUT_OBSTACLES:
    case OUTPUT_EXPIRED:
        note.set_count = output->obstacles->set_count;
        note.removed_count = output->obstacles->removed_count;
        if (note.set_count)
            note.end = output->obstacles->set->in_world.centre;
        break;
    case OUTPUT_VIOLATION:
        note.agent_id = output->violation.agent_id;
        note.rule = output->violation.rule;
        note.start = output->violation.expected;
        note.end = output->violation.claimed;
        break;
    case OUTPUT_REPLY:
        note_reply(&note, output->reply);
        break;
    case OUTPUT_JOB:
        array_push(&scene.jobs, output->job);
        break;
    default:
        break;
    }
    array_push(&scene.log, note);
}

const map_generation *scene_load(const char *path) {
    problem why;
    const map_generation *map = map_load_with("test", path, &scene.profile.ground, 1,
                                              (map_options){.without_tables = true}, &why);
    if (!map)
        fail_msg("%s", why.text);
    return map;
}

static world_settings settings(void) {
    return (world_settings){&scene.profile, 1, scene.movement};
}

void scene_open(const char *path) {
    room_free(scene.room);
    map_release(scene.map);
    scene.log.count = scene.held.count = 0;
    scene.map = scene_load(path);
    room_setup setup = {scene.map, settings(),        scene.view_radius,
                        1,         scene.scratch,     write_down,
                        NULL,      scene.team_vision, scene.walls_block_sight};
    scene.room = room_new(&setup, scene.now);
    for (uint32_t id = 1; id <= PLAYER_COUNT; id++) {
        scene_command((room_input){INPUT_ADMIT_PLAYER, .admit_player = {id, id}});
        scene_apply((room_input){.kind = INPUT_PLAYER_CONNECTED, .player_id = id});
    }
}

void scene_restore(const byte_array *sealed, uint64_t age, uint32_t outage, uint32_t lost) {
    room_free(scene.room);
    while (scene.jobs.count)
        room_job_free(scene.jobs.items[--scene.jobs.count]);
    room_setup setup = {scene.map, settings(), .scratch = scene.scratch, .listener = write_down};
    problem why;
    scene.room = restore_room(&setup, sealed, (room_restart){scene.now, age, outage, lost}, &why);
    if (!scene.room)
        fail_msg("%s", why.text);
    scene_apply((room_input){.kind = INPUT_ADVANCE});
}

void scene_apply(room_input input) {
    input.tag.id = ++scene.tags;
    if (hold_request(&scene.held, scene.room, &input))
        return;
    do
        room_apply(scene.room, scene.now, &input);
    while (release_request(&scene.held, scene.room, &input));
}

reason_code scene_command(room_input input) {
    scene_apply(input);
    const said *reply = last_said(OUTPUT_REPLY, 0);
    assert_int_equal(reply->tag, scene.tags);
    return reply->reason;
}

void scene_wait(uint64_t milliseconds) {
    uint64_t end = scene.now + milliseconds;
    for (uint64_t due; (due = room_next_wake(scene.room)) < end;) {
        scene.now = due;
        scene_apply((room_input){.kind = INPUT_ADVANCE});
    }
    scene.now = end;
    scene_apply((room_input){.kind = INPUT_ADVANCE});
}

void scene_finish(uint32_t job) {
    require(job < scene.jobs.count);
    room_job *taken = scene.jobs.items[job];
    memmove(scene.jobs.items + job, scene.jobs.items + job + 1,
            (--scene.jobs.count - job) * sizeof *scene.jobs.items);
    room_job_run(taken, scene.scratch);
    scene_apply((room_input){.kind = INPUT_JOB_DONE, .job_done = {taken, false}});
}

void scene_finish_all(void) {
    while (scene.jobs.count)
        scene_finish(0);
}

static void obey(room_input input) {
    assert_int_equal(scene_command(input), REASON_NONE);
}

void spawn(uint32_t agent, optional_vec3 position) {
    spawn_agent_input asked = {agent, agent <= PLAYER_COUNT ? agent : 0, "", position,
                               .speed = SPEED};
    obey((room_input){.kind = INPUT_SPAWN_AGENT, .spawn_agent = asked});
}

void set_speed(uint32_t agent, uint32_t speed) {
    obey((room_input){.kind = INPUT_SET_SPEED, .set_speed = {agent, speed}});
}

void set_condition(uint32_t agent, agent_condition condition, uint32_t duration) {
    obey((room_input){.kind = INPUT_SET_CONDITION, .set_condition = {agent, condition, duration}});
}

void set_door(const char *door, bool closed) {
    obey((room_input){.kind = INPUT_SET_DOOR, .set_door = {door, closed}});
}

void change_map(const map_generation *map) {
    obey((room_input){.kind = INPUT_CHANGE_MAP, .change_map.map = {"", map, settings()}});
    for (uint32_t id = 1; id <= PLAYER_COUNT; id++)
        scene_apply((room_input){INPUT_MAP_LOADED, id, .map_version = map_version(map)});
}

vec3 position_of(uint32_t agent) {
    vec3 position;
    require(room_agent_position(scene.room, agent, &position));
    return position;
}

uint32_t ask_on_epoch(move_intent intent, uint32_t epoch) {
    intent.agent_id = intent.agent_id ? intent.agent_id : 1;
    intent.sequence = ++scene.sequences;
    intent.epoch = epoch;
    scene_apply((room_input){INPUT_CLIENT_MOVE, 1, .move = intent});
    return intent.sequence;
}

uint32_t ask(move_intent intent) {
    uint32_t i = scene.log.count;
    while (i > 0 && scene.log.items[i - 1].move.agent_id != 1)
        i--;
    return ask_on_epoch(intent, i ? scene.log.items[i - 1].move.epoch : 0);
}

uint32_t walk(optional_vec3 source, optional_vec3 target) {
    return ask((move_intent){.strategy = STRATEGY_NAV_MOVE, .source = source, .target = target});
}

void order(move_intent intent) {
    scene_apply((room_input){.kind = INPUT_MOVE_AGENT, .move_agent.intent = intent});
}

void lead(uint32_t agent, move_strategy strategy, optional_vec3 target) {
    order((move_intent){.agent_id = agent, .strategy = strategy, .target = target});
}

void give_grant(grant_input terms) {
    obey((room_input){.kind = INPUT_GRANT, .grant = terms});
}

const said *answer_if_any(uint32_t sequence) {
    const said *answer = NULL;
    for (uint32_t i = 0; i < scene.log.count; i++)
        if (scene.log.items[i].sequence == sequence) {
            require(!answer);
            answer = &scene.log.items[i];
        }
    return answer;
}

const said *answer_to(uint32_t sequence) {
    const said *answer = answer_if_any(sequence);
    require(answer);
    return answer;
}

static bool is_about(const said *note, output_kind kind, uint32_t agent) {
    return note->kind == kind && (!agent || note->agent_id == agent);
}

const said *last_said(output_kind kind, uint32_t agent) {
    uint32_t i = scene.log.count;
    while (i > 0 && !is_about(&scene.log.items[i - 1], kind, agent))
        i--;
    require(i > 0);
    return &scene.log.items[i - 1];
}

uint32_t count_said(output_kind kind, uint32_t agent) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene.log.count; i++)
        count += is_about(&scene.log.items[i], kind, agent);
    return count;
}

bool is_believed(uint32_t sequence) {
    const said *answer = answer_to(sequence);
    return answer->kind != OUTPUT_REJECTED &&
           !(answer->move.corrections & CORRECTION_SOURCE_REPLACED);
}

void scene_play(uint64_t milliseconds) {
    uint64_t end = scene.now + milliseconds;
    for (scene_finish_all(); scene.now < end; scene_finish_all())
        scene_wait(SMALLER(room_next_wake(scene.room), end) - scene.now);
}

reason_code try_order(move_intent intent) {
    intent.strategy = intent.strategy || intent.sync ? intent.strategy : STRATEGY_NAV_MOVE;
    order(intent);
    uint64_t tag = scene.tags;
    scene_finish_all();
    const said *reply = last_said(OUTPUT_REPLY, 0);
    assert_int_equal(reply->tag, tag);
    return reply->reason;
}

void give_order(move_intent intent) {
    assert_int_equal(try_order(intent), REASON_NONE);
}

void set_radius(uint32_t agent, uint32_t radius) {
    obey((room_input){.kind = INPUT_SET_TRAITS, .set_traits = {agent, {.radius = radius}}});
}

double gap_between(uint32_t agent, uint32_t other) {
    return vec3_distance_xz(position_of(agent), position_of(other));
}

void open_hall_with_door(void) {
    scene_open(SLABS("], \"doors\": [{\"name\": \"door\", \"box\": {\"min\": [10, -1, 0], "
                     "\"max\": [11, 1, 10]}}]",
                     {0, 0, 10, 10, 0, 0}, {10, 0, 11, 10, 0, 0}, {11, 0, 20, 10, 0, 0}));
}
