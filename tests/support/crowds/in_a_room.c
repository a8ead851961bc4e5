#include "support/crowds/in_a_room.h"

#include "nav/locate.h"
#include "support/map_files.h"
#include "world/room.h"

#define START 1000 // On the room's clock.
#define SURROUNDING_MM 1000
#define MIXED_CROWD 24
#define MIXED_RANGE_MM 15000
#define OBSTACLE_AT_MS 1500

typedef struct followed {
    uint32_t arrivals;
    uint64_t start_time;
    ARRAY(double) link_times; // When it takes off and lands, in pairs.
} followed;

typedef struct crowd_room {
    const crowd_scene *scene;
    room *room;
    nav_scratch *scratch;
    ARRAY(room_job *) jobs;
    followed *walkers;
    uint64_t now, moves, legs;
    obstacle_input obstacle;
} crowd_room;

static void note_links(followed *each, const agent_move *move) {
    double time = (double)move->start_time;
    each->link_times.count = 0;
    for (uint32_t i = 0, link = 0; link < move->link_segment_count; i++) {
        double ends =
            time + vec3_distance(move->corners[i], move->corners[i + 1]) * 1000 / move->speed;
        if (move->link_segments[link] == i) {
            array_push(&each->link_times, time);
            array_push(&each->link_times, ends);
            link++;
        }
        time = ends;
    }
}

static void listen_to_room(void *context, const room_output *output) {
    crowd_room *self = context;
    if (output->kind == OUTPUT_JOB) {
        array_push(&self->jobs, output->job);
    } else if (output->kind == OUTPUT_MOVE && output->move->agent_id <= self->scene->count) {
        self->moves++;
        note_links(&self->walkers[output->move->agent_id - 1], output->move);
    } else if (output->kind == OUTPUT_ARRIVED && output->arrived.agent_id <= self->scene->count) {
        self->walkers[output->arrived.agent_id - 1].arrivals++;
    } else if (output->kind == OUTPUT_REPLY) {
        require(!output->reply->refusal.reason);
    }
}

static void apply(crowd_room *self, room_input input) {
    room_apply(self->room, self->now, &input);
    while (self->jobs.count) {
        room_job *job = self->jobs.items[--self->jobs.count];
        room_job_run(job, self->scratch);
        room_apply(self->room, self->now,
                   &(room_input){.kind = INPUT_JOB_DONE, .job_done = {job, false}});
    }
}

static void order(crowd_room *self, move_intent intent) {
    intent.strategy = STRATEGY_NAV_MOVE;
    apply(self, (room_input){.kind = INPUT_MOVE_AGENT, .move_agent.intent = intent});
}

static void send_walker(void *state, uint32_t index, vec3 goal) {
    order(state, (move_intent){index + 1, .target = {true, goal}});
}

static void lead_hero(crowd_room *self) {
    uint32_t hero = self->scene->count + 1;
    self->now = START + self->legs++ * HERO_LEG_MS;
    order(self, (move_intent){hero, .target = {true, hero_at(self->legs * HERO_LEG_MS)}});
    for (uint32_t id = 1; self->legs == 1 && id < hero; id++)
        order(self, (move_intent){id, .target_agent = hero, .stopping_distance = SURROUNDING_MM});
}

// An obstacle that rises under walkers would throw them on top of each other.
static bool is_site_empty(const crowd_room *self) {
    for (uint32_t id = 1; id <= self->scene->count; id++) {
        vec3 position;
        room_agent_position(self->room, id, &position);
        if (vec3_distance_xz(position, self->obstacle.shape.centre) <
            self->obstacle.shape.radius * 1.2)
            return false;
    }
    return true;
}

static void advance(void *state, uint64_t time) {
    crowd_room *self = state;
    if (self->scene->kind == SCENE_SIEGE && self->legs < HERO_LEGS &&
        time > self->legs * HERO_LEG_MS)
        lead_hero(self);
    self->now = START + time;
    apply(self, (room_input){.kind = INPUT_ADVANCE});
    if (self->obstacle.id && time >= OBSTACLE_AT_MS && is_site_empty(self)) {
        apply(self, (room_input){.kind = INPUT_CHANGE_OBSTACLES,
                                 .change_obstacles.set = {&self->obstacle, 1}});
        self->obstacle.id = 0;
    }
}

static bool locate(void *state, uint32_t index, vec3 *position) {
    const crowd_room *self = state;
    const followed *each = &self->walkers[index];
    room_agent_position(self->room, index + 1, position);
    for (uint32_t i = 0; i < each->link_times.count; i += 2)
        if ((double)self->now >= each->link_times.items[i] &&
            (double)self->now < each->link_times.items[i + 1])
            return false;
    return true;
}

static uint64_t count_moves(void *state) {
    return ((crowd_room *)state)->moves;
}

static bool has_arrived(void *state, uint32_t index) {
    return ((crowd_room *)state)->walkers[index].arrivals;
}

static void spawn(crowd_room *self, uint32_t id, uint32_t owner, const walker *each) {
    apply(self, (room_input){.kind = INPUT_SPAWN_AGENT,
                             .spawn_agent = {id,
                                             owner,
                                             "",
                                             {true, each->start},
                                             .speed = each->speed,
                                             .traits.radius = each->radius}});
}

static room_result play(const map_generation *map, const crowd_scene *scene,
                        obstacle_input obstacle) {
    agent_profile profile = agent_profile_default();
    crowd_room self = {scene, .scratch = nav_scratch_new(), .walkers = NEW(followed, scene->count),
                       .now = START, .obstacle = obstacle};
    self.room = room_new(&(room_setup){.map = map,
                                       .settings = {&profile, 1, movement_settings_default()},
                                       .scratch = self.scratch,
                                       .listener = listen_to_room,
                                       .context = &self},
                         START);
    for (uint32_t i = 0; i < scene->count; i++)
        spawn(&self, i + 1, 0, &scene->walkers[i]);
    if (scene->kind == SCENE_SIEGE)
        spawn(&self, scene->count + 1, 1,
              &(walker){hero_at(0), .radius = CROWD_RADIUS, HERO_SPEED});
    room_result result = {crowd_play(scene, (crowd_engine){&self, send_walker, advance, locate,
                                                           count_moves, has_arrived}),
                          .passes = 0};
    result.passes = room_crowd_passes(self.room);
    for (uint32_t i = 0; i < scene->count; i++) {
        if (scene->kind != SCENE_FIELD && scene->kind != SCENE_SIEGE && !obstacle.id &&
            self.walkers[i].arrivals > 1)
            result.extra_arrivals += self.walkers[i].arrivals - 1;
        array_free(&self.walkers[i].link_times);
    }
    room_free(self.room);
    nav_scratch_free(self.scratch);
    array_free(&self.jobs);
    free(self.walkers);
    return result;
}

room_result crowd_play_scene(const crowd_scene *scene) {
    const map_generation *map = must_load(crowd_scene_file(scene), NULL);
    room_result result = play(map, scene, (obstacle_input){0});
    map_release(map);
    return result;
}

static bool pick_near(const nav_view *view, random_state *dice, nav_spot centre, uint32_t range,
                      nav_spot *out) {
    return nav_random_point(
        view, &(nav_ring){centre.position, .max_distance = range, .reachable_from = centre.polygon},
        dice, out);
}

// With so much room that there is ground to step aside on.
static bool is_roomy(const crowd_scene *scene, const walker *next) {
    for (uint32_t i = 0; i < scene->count; i++)
        if (vec3_distance_xz(scene->walkers[i].start, next->start) <
            1.5 * (scene->walkers[i].radius + next->radius))
            return false;
    return true;
}

static bool is_plain_ground(const nav_view *view, nav_spot spot) {
    nav_spot sampled;
    return nav_sample(view, spot.position, 300, 1000, &sampled) && sampled.polygon == spot.polygon;
}

bool crowd_play_on_map(const map_generation *map, uint64_t seed, room_result *out) {
    const nav_view *view = map_view(map, 0);
    random_state dice = {seed};
    walker walkers[MIXED_CROWD];
    crowd_scene scene = {SCENE_ON_A_MAP, "map", .time_limit = 300000, .seed = seed,
                         .walkers = walkers};
    nav_spot centre, meeting, start, goal;
    if (!pick_near(view, &dice, (nav_spot){view->surface->min, NAV_NONE}, 4 * COORDINATE_LIMIT_MM,
                   &centre) ||
        !pick_near(view, &dice, centre, MIXED_RANGE_MM, &meeting))
        return false;
    for (int i = 0; i < MIXED_CROWD; i++) {
        if (!pick_near(view, &dice, centre, MIXED_RANGE_MM, &start) ||
            !pick_near(view, &dice, centre, MIXED_RANGE_MM, &goal))
            continue;
        goal = i % 2 ? goal : meeting;
        walker next = {start.position, goal.position, 250 + random_below(&dice, 350),
                       2000 + random_below(&dice, 4000)};
        if (is_roomy(&scene, &next) && is_plain_ground(view, start) &&
            is_plain_ground(view, goal) && nav_reaches(view, start.polygon, goal.polygon))
            walkers[scene.count++] = next;
    }
    obstacle_input obstacle = {
        seed % 2, true, {.centre = centre.position, .radius = 1000}, .lifetime = 3000};
    if (scene.count >= 2)
        *out = play(map, &scene, obstacle);
    return scene.count >= 2;
}
