#include "navgate/replay/page.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "navgate/replay/ground.h"

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"tools/navgate/replay/" file "\"\n"         \
            ".byte 0\n.popsection");                                                               \
    extern const char(name)[] __attribute__((visibility("hidden")))

// The page is page.html, with its last lines added here: the style, the data and the script.
EMBED(page_markup, "page.html");
EMBED(page_style, "page.css");
EMBED(page_script, "page.js");

typedef enum track_kind {
    TRACK_MAP,
    TRACK_AGENT,
    TRACK_MOVE,
    TRACK_OBSTACLE,
    TRACK_ZONE,
} track_kind;

struct page {
    selection shown;
    byte_array timeline, grounds; // JSON values, each followed by a comma.
    id_map opening;               // Per track, its last entry before the selected time.
    id_map obstacles;             // The last entry's value, for each that stands.
    const nav_surface *base, *patch;
    uint32_t ground_count, base_index, patch_index;
    cJSON *refusals;
    uint64_t refusal_count;
};

page *page_new(selection shown) {
    page *self = NEW(page, 1);
    self->shown = shown;
    self->refusals = cJSON_CreateArray();
    return self;
}

static void free_values(id_map *values) {
    for (uint32_t i = 0; i < values->capacity; i++)
        cJSON_Delete(values->slots[i].value);
    id_map_free(values);
}

void page_free(page *self) {
    if (!self)
        return;
    free_values(&self->opening);
    free_values(&self->obstacles);
    array_free(&self->timeline);
    array_free(&self->grounds);
    nav_surface_release(self->base);
    nav_surface_release(self->patch);
    cJSON_Delete(self->refusals);
    free(self);
}

static bool is_too_large(const page *self) {
    return (size_t)self->timeline.count + self->grounds.count > PAGE_BYTES_LIMIT;
}

static void put_text(byte_array *out, const char *text) {
    bytes_append(out, text, strlen(text));
}

// Deletes the value. With no "<" in it, no name can end the script element that holds it.
static void put_json(byte_array *out, cJSON *value) {
    char *text = cJSON_PrintUnformatted(value);
    if (!text)
        abort();
    const char *rest = text;
    for (const char *angle; (angle = strchr(rest, '<')); rest = angle + 1) {
        bytes_append(out, rest, (size_t)(angle - rest));
        put_text(out, "\\u003c");
    }
    put_text(out, rest);
    put_text(out, ",");
    cJSON_free(text);
    cJSON_Delete(value);
}

// Takes the value over. NULL ends the life of an agent, an obstacle or a zone.
static void add_entry(page *self, track_kind kind, uint32_t id, uint64_t time, cJSON *value) {
    cJSON *entry = cJSON_CreateDoubleArray((double[]){kind, id, (double)time}, 3);
    cJSON_AddItemToArray(entry, value ? value : cJSON_CreateNull());
    if (time >= self->shown.from) {
        put_json(&self->timeline, entry);
        return;
    }
    uint64_t track = (uint64_t)kind << 32 | id;
    cJSON_Delete(id_map_get(&self->opening, track));
    id_map_put(&self->opening, track, entry);
}

static void add_ground(page *self, const nav_surface *surface, const nav_surface **kept,
                       uint32_t *index) {
    if (surface == *kept)
        return;
    nav_surface_release(*kept);
    *kept = nav_surface_retain(surface);
    *index = self->ground_count++;
    put_json(&self->grounds, ground_json(surface));
}

static void add_map(page *self, uint64_t time, room_map map) {
    const nav_surface *surface = map_surface(map.map);
    add_ground(self, surface->base ? surface->base : surface, &self->base, &self->base_index);
    if (surface->base)
        add_ground(self, surface, &self->patch, &self->patch_index);
    int grounds[] = {(int)self->base_index, (int)self->patch_index};
    cJSON *state = map_state_json(map);
    cJSON_AddItemToObject(state, "grounds", cJSON_CreateIntArray(grounds, surface->base ? 2 : 1));
    add_entry(self, TRACK_MAP, 0, time, state);
}

static void add_move(page *self, uint64_t time, const agent_move *move) {
    frame_id frame = move->frame ? frame_of_part(move->frame->part) : WORLD_FRAME;
    cJSON *numbers =
        cJSON_CreateDoubleArray((double[]){(double)move->start_time, move->duration, frame}, 3);
    for (uint32_t i = 0; i < move->corner_count; i++) {
        cJSON_AddItemToArray(numbers, cJSON_CreateNumber(move->corners[i].x));
        cJSON_AddItemToArray(numbers, cJSON_CreateNumber(move->corners[i].y));
        cJSON_AddItemToArray(numbers, cJSON_CreateNumber(move->corners[i].z));
    }
    add_entry(self, TRACK_MOVE, move->agent_id, time, numbers);
}

static void add_agent(page *self, uint64_t time, const agent_state *agent) {
    cJSON *facts = cJSON_CreateObject();
    cJSON_AddNumberToObject(facts, "owner", agent->owner);
    cJSON_AddStringToObject(facts, "profile", phrase_of("%s", agent->profile).text);
    cJSON_AddNumberToObject(facts, "condition", agent->condition);
    cJSON_AddNumberToObject(facts, "radius", agent->radius);
    add_entry(self, TRACK_AGENT, agent->agent_id, time, facts);
}

// Takes the value over. The room tells of all obstacles again whenever a player joins.
static void set_obstacle(page *self, uint64_t time, uint32_t id, cJSON *value) {
    cJSON *known = id_map_get(&self->obstacles, id);
    if (known != value && !cJSON_Compare(known, value, true))
        add_entry(self, TRACK_OBSTACLE, id, time, cJSON_Duplicate(value, true));
    cJSON_Delete(known);
    if (value)
        id_map_put(&self->obstacles, id, value);
    else
        id_map_remove(&self->obstacles, id);
}

static void add_obstacles(page *self, uint64_t time, const obstacle_news *news) {
    for (uint32_t i = 0; i < news->removed_count; i++)
        set_obstacle(self, time, news->removed[i], NULL);
    for (uint32_t i = 0; i < news->set_count; i++)
        set_obstacle(self, time, news->set[i].obstacle->id, obstacle_json(news->set[i].obstacle));
}

static void add_reply(page *self, uint64_t time, const room_reply *reply) {
    if (reply->refusal.reason != REASON_NONE)
        return;
    if (reply->request == INPUT_SPAWN_AGENT) {
        add_agent(self, time, reply->agent);
        add_move(self, time, &reply->agent->move);
    } else if (reply->request == INPUT_DESPAWN_AGENT) {
        add_entry(self, TRACK_AGENT, (uint32_t)reply->tag.connection, time, NULL);
    }
}

// A request that a newer one replaced is routine, and would bury the rest.
static void add_refusal(page *self, uint64_t time, const room_output *output) {
    verdict said;
    if (!replayed_verdict(output, &said) || said.reason == REASON_NONE ||
        said.reason == REASON_STALE_VERSION || !is_selected(self->shown, time, said.agent_id) ||
        self->refusal_count++ >= PAGE_REFUSAL_LIMIT)
        return;
    said.to = output->kind == OUTPUT_REPLY ? output->reply->refusal.point
                                           : output->rejected->refusal.point;
    cJSON *json = verdict_json(&said, describe_output(output, &said).text);
    cJSON_AddNumberToObject(json, "time", (double)time / 1000);
    cJSON_AddNumberToObject(json, "agent", said.agent_id);
    cJSON_AddItemToArray(self->refusals, json);
}

void page_observe(page *self, uint64_t time, const room_output *output) {
    if (time > self->shown.to || is_too_large(self))
        return;
    if (output->kind == OUTPUT_ROOM_MAP)
        add_map(self, time, output->map);
    else if (output->kind == OUTPUT_MOVE)
        add_move(self, time, output->move);
    else if (output->kind == OUTPUT_AGENT)
        add_agent(self, time, output->agent);
    else if (output->kind == OUTPUT_OBSTACLES)
        add_obstacles(self, time, output->obstacles);
    else if (output->kind == OUTPUT_ZONE || output->kind == OUTPUT_ZONE_GONE)
        add_entry(self, TRACK_ZONE, output->zone->zone_id, time,
                  output->kind == OUTPUT_ZONE ? zone_json(output->zone) : NULL);
    else if (output->kind == OUTPUT_REPLY)
        add_reply(self, time, output->reply);
    for (uint32_t i = 0; output->kind == OUTPUT_LISTING_PAGE && !time && i < output->page.count;
         i++) {
        add_agent(self, time, &output->page.agents[i]);
        add_move(self, time, &output->page.agents[i].move);
    }
    add_refusal(self, time, output);
}

static cJSON *summary_json(page *self, const replayed_match *match) {
    uint64_t duration = match->result->duration;
    cJSON *json = match_json(match);
    cJSON_AddNumberToObject(json, "clock", (double)match->result->start);
    cJSON_AddNumberToObject(json, "from", (double)self->shown.from);
    cJSON_AddNumberToObject(json, "to",
                            (double)(self->shown.to < duration ? self->shown.to : duration));
    add_findings(json, "violations", &match->result->compared.violations, self->shown);
    cJSON_AddNumberToObject(json, "refusal_count", (double)self->refusal_count);
    cJSON_AddItemReferenceToObject(json, "refusals", self->refusals);
    return json;
}

// In place of the comma after the last item, if there is one.
static void end_list(byte_array *out, const char *closing) {
    out->count -= *array_last(out) == ',';
    put_text(out, closing);
}

static void put_data(byte_array *out, page *self, const replayed_match *match) {
    put_text(out, "{\"match\":");
    put_json(out, summary_json(self, match));
    put_text(out, "\"grounds\":[");
    bytes_append(out, self->grounds.items, self->grounds.count);
    end_list(out, "],\"timeline\":[");
    for (uint32_t i = 0; i < self->opening.capacity; i++)
        if (self->opening.slots[i].value)
            put_json(out, cJSON_Duplicate(self->opening.slots[i].value, true));
    bytes_append(out, self->timeline.items, self->timeline.count);
    end_list(out, "]}");
}

bool page_write(page *self, const replayed_match *match, const char *path, problem *why) {
    if (is_too_large(self))
        return FAIL(why, "%s: the page would be over %u MB; choose a part with --from and --to",
                    path, PAGE_BYTES_LIMIT >> 20);
    if (self->shown.from > match->result->duration)
        return FAIL(why, "the journal ends at %.3f s; give an earlier --from",
                    (double)match->result->duration / 1000);
    byte_array out = {0};
    put_text(&out, page_markup);
    put_text(&out, "<style>\n");
    put_text(&out, page_style);
    put_text(&out, "</style>\n<script id=\"data\" type=\"application/json\">");
    put_data(&out, self, match);
    put_text(&out, "</script>\n<script>\n");
    put_text(&out, page_script);
    put_text(&out, "</script>\n");
    bool ok = file_write_atomically(path, out.items, out.count, why);
    array_free(&out);
    return ok;
}
