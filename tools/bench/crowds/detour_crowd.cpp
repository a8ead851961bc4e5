#include "bench/crowds/detour_crowd.h"

#include <DetourCrowd.h>
#include <DetourNavMeshBuilder.h>

#include <array>
#include <chrono>
#include <ctime>
#include <thread>
#include <vector>

#include "support/stock_detour.h"

namespace {

constexpr float tick_seconds = 1.0F / 30, radius = CROWD_RADIUS / 1000.0F, cell_mm = 100;
constexpr int ticks_between_chases = 8, quality = 3;
constexpr unsigned short none = 0xffff;

struct engine {
    const crowd_scene *scene;
    dtCrowd crowd;
    uint64_t now = 0;
    int ticks = 0;
};

std::array<float, 3> in_metres(vec3 point) {
    return {static_cast<float>(point.x) / 1000, 0, static_cast<float>(point.z) / 1000};
}

dtNavMesh *build_mesh(const crowd_scene &scene) {
    const int x = scene.half_length, z = scene.half_width, length = scene.half_passage_length,
              width = scene.half_passage_width;
    const int corners[][2] = {{-x, -z},          {-x, z},         {x, z},
                              {x, -z},           {-length, z},    {-length, width},
                              {-length, -width}, {-length, -z},   {length, -z},
                              {length, -width},  {length, width}, {length, z}};
    std::vector<unsigned short> vertices;
    for (const auto &corner : corners)
        for (const int coordinate : {corner[0] + x, 0, corner[1] + z})
            vertices.push_back(
                static_cast<unsigned short>(static_cast<float>(coordinate) / cell_mm));
    // Six corners for each polygon, and then its neighbours.
    const unsigned short open[] = {0, 1, 2, 3, none, none, none, none, none, none, none, none};
    const unsigned short rooms[][12] = {{0, 1, 4, 5, 6, 7, none, none, none, 1, none, none},
                                        {6, 5, 10, 9, none, none, 0, none, 2, none, none, none},
                                        {2, 3, 8, 9, 10, 11, none, none, none, 1, none, none}};
    const unsigned short flags[] = {1, 1, 1};
    const unsigned char areas[3] = {};
    dtNavMeshCreateParams made{};
    made.verts = vertices.data();
    made.vertCount = static_cast<int>(vertices.size() / 3);
    made.polys = length ? rooms[0] : open;
    made.polyCount = length ? 3 : 1;
    made.nvp = 6;
    made.polyFlags = flags;
    made.polyAreas = areas;
    const auto far_corner = in_metres({x, 0, z});
    for (const size_t axis : {0U, 2U}) {
        made.bmin[axis] = -far_corner[axis];
        made.bmax[axis] = far_corner[axis];
    }
    made.bmax[1] = 1;
    made.cs = made.ch = cell_mm / 1000;
    made.walkableHeight = 2;
    made.walkableRadius = radius;
    made.walkableClimb = 0.5F;
    unsigned char *data = nullptr;
    int size = 0;
    dtNavMesh *mesh = dtAllocNavMesh();
    if (!dtCreateNavMeshData(&made, &data, &size) ||
        dtStatusFailed(mesh->init(data, size, DT_TILE_FREE_DATA)))
        abort();
    return mesh;
}

void send_walker(void *state, uint32_t index, vec3 goal) {
    dtCrowd &crowd = static_cast<engine *>(state)->crowd;
    dtPolyRef polygon = 0;
    float on_mesh[3];
    crowd.getNavMeshQuery()->findNearestPoly(in_metres(goal).data(), crowd.getQueryExtents(),
                                             crowd.getFilter(0), &polygon, on_mesh);
    crowd.requestMoveTarget(static_cast<int>(index), polygon, on_mesh);
}

bool locate(void *state, uint32_t index, vec3 *position) {
    const float *at = static_cast<engine *>(state)->crowd.getAgent(static_cast<int>(index))->npos;
    *position = point3_to_mm({at[0], 0, at[2]});
    return true;
}

// The hero is never pushed, and those in reach of it stop once it stands.
void chase_hero(engine &self, uint64_t time) {
    const vec3 hero = hero_at(self.now);
    const auto from = in_metres(hero), to = in_metres(hero_at(time));
    const int count = static_cast<int>(self.scene->count);
    dtCrowdAgent *agent = self.crowd.getEditableAgent(count);
    for (size_t axis = 0; axis < 3; axis++) {
        agent->npos[axis] = from[axis];
        agent->vel[axis] = (to[axis] - from[axis]) / tick_seconds;
    }
    self.crowd.requestMoveVelocity(count, agent->vel);
    for (uint32_t i = 0; self.ticks % ticks_between_chases == 0 && i < self.scene->count; i++) {
        const float still[3] = {};
        vec3 position;
        locate(&self, i, &position);
        if (self.now >= uint64_t{HERO_LEGS} * HERO_LEG_MS &&
            vec3_distance_xz(position, hero) < 3 * CROWD_RADIUS)
            self.crowd.requestMoveVelocity(static_cast<int>(i), still);
        else
            send_walker(&self, i, hero);
    }
}

void advance(void *state, uint64_t time) {
    engine &self = *static_cast<engine *>(state);
    if (self.scene->kind == SCENE_SIEGE)
        chase_hero(self, time);
    self.crowd.update(tick_seconds, nullptr);
    self.now = time;
    self.ticks++;
}

void add_walkers(engine &self) {
    dtObstacleAvoidanceParams avoidance = *self.crowd.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5F;
    avoidance.adaptiveDivs = 7;
    avoidance.adaptiveRings = avoidance.adaptiveDepth = 3;
    self.crowd.setObstacleAvoidanceParams(quality, &avoidance);
    dtCrowdAgentParams each{};
    each.radius = radius;
    each.height = 2;
    each.maxAcceleration = 8;
    each.maxSpeed = CROWD_SPEED / 1000.0F;
    each.collisionQueryRange = 12 * radius;
    each.pathOptimizationRange = 30 * radius;
    each.separationWeight = 2;
    each.obstacleAvoidanceType = quality;
    each.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO |
                       DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_SEPARATION;
    for (uint32_t i = 0; i < self.scene->count; i++)
        self.crowd.addAgent(in_metres(self.scene->walkers[i].start).data(), &each);
    each.updateFlags = 0;
    if (self.scene->kind == SCENE_SIEGE)
        self.crowd.addAgent(in_metres(hero_at(0)).data(), &each);
}

} // namespace

crowd_result detour_play_scene(const crowd_scene *scene) {
    dtNavMesh *mesh = build_mesh(*scene);
    engine self;
    self.scene = scene;
    self.crowd.init(static_cast<int>(scene->count) + 1, radius, mesh);
    add_walkers(self);
    const crowd_result result =
        crowd_play(scene, {&self, send_walker, advance, locate, nullptr, nullptr});
    dtFreeNavMesh(mesh);
    return result;
}

double detour_patrol(const crowd_scene *scene, const char *path, bool in_real_time) {
    constexpr double turning_mm = 2000;
    dtNavMesh *mesh = stock_detour_read(path);
    engine self;
    self.scene = scene;
    if (!mesh || !self.crowd.init(static_cast<int>(scene->count), radius, mesh))
        abort();
    add_walkers(self);
    std::vector<walker> legs(scene->walkers, scene->walkers + scene->count);
    const std::clock_t began = std::clock();
    const auto started = std::chrono::steady_clock::now();
    for (uint64_t time = 0; time < scene->time_limit; time = self.ticks * 1000ULL / 30) {
        if (in_real_time)
            std::this_thread::sleep_until(started + std::chrono::milliseconds(time));
        for (uint32_t i = 0; i < scene->count; i++) {
            vec3 position;
            locate(&self, i, &position);
            const bool turns = vec3_distance_xz(position, legs[i].goal) < turning_mm;
            if (turns)
                std::swap(legs[i].start, legs[i].goal);
            if (turns || !time)
                send_walker(&self, i, legs[i].goal);
        }
        advance(&self, time);
    }
    const double seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
    dtFreeNavMesh(mesh);
    return seconds * 1000 / scene->time_limit;
}
