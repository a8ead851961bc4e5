#include "navgate/replay/page.h"

#include "base/file.h"
#include "navgate/replay/ground.h"
#include "navgate/replay/roster.h"
#include "protocol/decode_input.h"
#include "world/snapshot.h"

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char(name)[] __attribute__((visibility("hidden")))

// The page is index.html, with its last lines added here: the style, the data and the script.
EMBED(page_markup, "tools/navgate/replay/web/index.html");
EMBED(page_style, "tools/navgate/replay/web/style.css");
EMBED(page_script, "build/gen/replay_page.js");

struct page {
    selection shown;
    uint64_t clock; // The room's, at the match's start; 0 before that.
    timeline *tracks;
    roster *actors;
    const nav_surface *base, *patch;
    cJSON *refusals;
    uint64_t refusal_count;
};

page *page_new(selection shown) {
    page *self = NEW(page, 1);
    self->shown = shown;
    self->tracks = timeline_new(shown.from);
    self->actors = roster_new(self->tracks, shown.from);
    self->refusals = cJSON_CreateArray();
    return self;
}

void page_free(page *self) {
    if (!self)
        return;
    roster_free(self->actors);
    timeline_free(self->tracks);
    nav_surface_release(self->base);
    nav_surface_release(self->patch);
    cJSON_Delete(self->refusals);
    free(self);
}

static bool is_too_large(const page *self) {
    return timeline_size(self->tracks) > PAGE_BYTES_LIMIT;
}

static void set_ground(page *self, track_kind kind, uint64_t time, const nav_surface *surface) {
    const nav_surface **kept = kind == TRACK_GROUND ? &self->base : &self->patch;
    if (surface == *kept)
        return;
    nav_surface_release(*kept);
    *kept = surface ? nav_surface_retain(surface) : NULL;
    timeline_set(self->tracks, (track_key){kind, 0}, time, surface ? ground_json(surface) : NULL);
}

// Only players are told of those that stand when a room starts, and it may have none.
static void set_first_obstacles(page *self, uint64_t time, const obstacle_set *all) {
    for (const map_obstacle *each = obstacle_set_after(all, 0); each;
         each = obstacle_set_after(all, each->id))
        if (!each->is_removed)
            timeline_set(self->tracks, (track_key){TRACK_OBSTACLE, each->id}, time,
                         obstacle_json(each));
}

static void set_map(page *self, const room *source, uint64_t time, room_map map) {
    if (!self->base)
        set_first_obstacles(self, time, map_obstacles(map.map));
    const nav_surface *surface = map_surface(map.map);
    set_ground(self, TRACK_GROUND, time, surface->base ? surface->base : surface);
    set_ground(self, TRACK_PATCH, time, surface->base ? surface : NULL);
    cJSON *state = map_state_json(map, self->clock);
    movement_settings movement = room_movement(source);
    cJSON *rules = cJSON_AddObjectToObject(state, "rules");
    cJSON_AddNumberToObject(rules, "leash", movement.leash);
    cJSON_AddNumberToObject(rules, "lagCredit", movement.lag_credit_ms);
    cJSON_AddBoolToObject(rules, "enforce", movement.enforce);
    vision_settings vision = room_vision(source);
    cJSON_AddNumberToObject(rules, "viewRadius", vision.view_radius);
    cJSON_AddBoolToObject(rules, "teamVision", vision.team_vision);
    cJSON_AddBoolToObject(rules, "wallsBlockSight", vision.walls_block_sight);
    timeline_set(self->tracks, (track_key){TRACK_MAP, 0}, time, state);
}

static void set_obstacles(page *self, uint64_t time, const obstacle_news *news) {
    for (uint32_t i = 0; i < news->removed_count; i++)
        timeline_set(self->tracks, (track_key){TRACK_OBSTACLE, news->removed[i]}, time, NULL);
    for (uint32_t i = 0; i < news->set_count; i++) {
        const map_obstacle *obstacle = news->set[i].obstacle;
        timeline_set(self->tracks, (track_key){TRACK_OBSTACLE, obstacle->id}, time,
                     obstacle_json(obstacle));
    }
}

static cJSON *incident_json(uint64_t time, const verdict *said) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "time", (double)time);
    cJSON_AddNumberToObject(json, "agent", said->agent_id);
    cJSON_AddNumberToObject(json, "player", said->player_id);
    return json;
}

// A request that a newer one replaced is routine, and would bury the rest.
static void add_refusal(page *self, uint64_t time, const room_output *output) {
    verdict said;
    if (!replayed_verdict(output, &said) || said.reason == REASON_NONE ||
        said.reason == REASON_STALE_VERSION || !is_selected(self->shown, time, said.agent_id) ||
        self->refusal_count++ >= PAGE_LIST_LIMIT)
        return;
    bool is_reply = output->kind == OUTPUT_REPLY;
    const refusal *refused = is_reply ? &output->reply->refusal : &output->rejected->refusal;
    problem detail;
    refusal_explain(refused, &detail);
    cJSON *json = incident_json(time, &said);
    cJSON_AddStringToObject(json, "reason", reason_name(said.reason));
    cJSON_AddStringToObject(json, "detail", phrase_of("%s", detail.text).text);
    if (is_reply)
        cJSON_AddStringToObject(json, "request", request_name(said.subject));
    if (refused->point.is_set)
        cJSON_AddItemToObject(json, "point", point_json(refused->point.value));
    cJSON_AddItemToArray(self->refusals, json);
}

void page_observe(page *self, const room *source, const room_output *output) {
    if (!self->clock)
        self->clock = room_time(source);
    // What fell due between two inputs, or during a restart, is drawn at its own time.
    uint64_t time = room_time(source) - self->clock;
    if (time > self->shown.to || is_too_large(self))
        return;
    if (output->kind == OUTPUT_ROOM_MAP)
        set_map(self, source, time, output->map);
    else if (output->kind == OUTPUT_OBSTACLES)
        set_obstacles(self, time, output->obstacles);
    else if (output->kind == OUTPUT_ZONE || output->kind == OUTPUT_ZONE_GONE)
        timeline_set(self->tracks, (track_key){TRACK_ZONE, output->zone->zone_id}, time,
                     output->kind == OUTPUT_ZONE ? zone_json(output->zone) : NULL);
    roster_observe(self->actors, source, time, output);
    add_refusal(self, time, output);
}

static void add_violations(cJSON *json, const finding_list *list, selection shown) {
    cJSON *listed = cJSON_AddArrayToObject(json, "violations");
    uint32_t count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const finding *found = &list->items[i];
        const verdict *said = finding_verdict(found);
        if (!is_selected(shown, found->time, said->agent_id) || count++ >= PAGE_LIST_LIMIT)
            continue;
        cJSON *item = incident_json(found->time, said);
        cJSON_AddStringToObject(item, "rule", verdict_rule_name(said->subject));
        cJSON_AddItemToObject(item, "claimed", point_json(said->to.value));
        cJSON_AddItemToObject(item, "expected", point_json(said->from.value));
        cJSON_AddBoolToObject(item, "recorded", found->has[SIDE_RECORDED]);
        cJSON_AddBoolToObject(item, "replayed", found->has[SIDE_REPLAYED]);
        cJSON_AddItemToArray(listed, item);
    }
    cJSON_AddNumberToObject(json, "violationCount", count);
}

static cJSON *page_json(page *self, const replayed_match *match) {
    const Navgate__V1__JournalHeader *header = match->header;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "summary", match_json(match));
    cJSON_AddBoolToObject(json, "restored", header->restart != NULL);
    cJSON_AddNumberToObject(json, "unixTime",
                            (double)header->unix_time + (double)self->clock - (double)header->time);
    cJSON_AddNumberToObject(json, "from", (double)self->shown.from);
    cJSON_AddNumberToObject(json, "to", (double)SMALLER(self->shown.to, match->result->duration));
    cJSON_AddNumberToObject(json, "agent", self->shown.agent_id);
    add_violations(json, &match->result->compared.violations, self->shown);
    cJSON_AddNumberToObject(json, "refusalCount", (double)self->refusal_count);
    cJSON_AddItemReferenceToObject(json, "refusals", self->refusals);
    return json;
}

bool page_write(page *self, const replayed_match *match, const char *path, problem *why) {
    roster_finish(self->actors);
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
    put_text(&out, "</style>\n<script id=\"data\" type=\"application/json\">[");
    put_json(&out, page_json(self, match));
    put_text(&out, ",");
    timeline_put(self->tracks, &out);
    put_text(&out, "]</script>\n<script type=\"module\">\n");
    put_text(&out, page_script);
    put_text(&out, "</script>\n");
    bool ok = file_write_atomically(path, out.items, out.count, why);
    array_free(&out);
    return ok;
}
