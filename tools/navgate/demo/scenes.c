// The match, on the arena's landmarks (navdata/README.md).
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "navgate/demo/stage.h"

#define AT(x, y, z) NAVGATE_VEC3((x)*1000, (y)*1000, (z)*1000)
#define WALK(...) NAVGATE_MOVE(.strategy = NAVGATE_STRATEGY(NAV_MOVE), __VA_ARGS__)

enum {
    RUNNING = 5000,
    STROLLING = 2000
};

static const move_outcome *ask(stage *match, NavgateMoveBegin *move) {
    return stage_await(match, stage_post(match, move));
}

static const NavgateMove *accepted(stage *match, const move_outcome *outcome) {
    stage_check(match, stage_await(match, outcome)->reason == NAVGATE_REASON(NONE),
                "the move to be accepted");
    return outcome->move;
}

static double metres_between(NavgateVec3 a, const NavgateVec3 *b) {
    return hypot(a.x - b->x, a.z - b->z) / 1000;
}

static bool ends_at(const NavgateMove *move, const NavgateVec3 *target) {
    return metres_between(navgate_move_end(move), target) < 0.01;
}

static void round_a_pillar(stage *match) {
    stage_enter(match, AT(5, 0, 10), RUNNING);
    const NavgateMove *move = accepted(match, ask(match, WALK(.target = AT(15, 0, 10))));
    stage_check(match,
                move->n_corners > 6 && move->distance > 10200 && ends_at(move, AT(15, 0, 10)),
                "a route that bends round the pillar");
    const NavgateMove *seen = stage_seen_after(match, move->version - 1);
    stage_check(match, seen->version == move->version && seen->distance == move->distance,
                "both players to get the same move");
    stage_verdict(match,
                  "Routed round it: %zu corners, %.2f m, %.2f s. Both players get this Move.",
                  move->n_corners / 3, move->distance / 1e3, move->duration / 1e3);
}

static void clamp_a_speed(stage *match) {
    stage_enter(match, AT(5, 0, 5), RUNNING);
    const NavgateMove *move =
        accepted(match, ask(match, WALK(.target = AT(12, 0, 5), .speed = 10 * RUNNING)));
    stage_check(match,
                move->speed == RUNNING && move->corrections & NAVGATE_CORRECTION(SPEED_CLAMPED),
                "the speed to be clamped");
    stage_verdict(match, "SPEED_CLAMPED to %.0f m/s: the %.0f m take %.2f s.", move->speed / 1e3,
                  move->distance / 1e3, move->duration / 1e3);
}

static void refuse_while_walking(stage *match, NavgateVec3 *target, NavgateReason reason) {
    stage_enter(match, AT(5, 0, 5), RUNNING);
    const NavgateMove *before = accepted(match, ask(match, WALK(.target = AT(21, 0, 20))));
    const move_outcome *refused = ask(match, WALK(.target = target));
    stage_check(match, refused->reason == reason, navgate_reason_name(reason));
    stage_check(match, refused->move->version == before->version, "the earlier move to go on");
    stage_verdict(match, "Refused: %s. The move that was running goes on.",
                  navgate_reason_name(refused->reason));
}

static void refuse_off_mesh(stage *match) {
    refuse_while_walking(match, AT(10, 0, 10), NAVGATE_REASON(OFF_MESH));
}

static void refuse_unreachable(stage *match) {
    refuse_while_walking(match, AT(36, 4, 27), NAVGATE_REASON(INCOMPLETE_PATH));
}

static void supersede(stage *match) {
    stage_enter(match, AT(3, 0, 5), RUNNING);
    stage_order(match,
                NAVGATE_REQUEST(DEMO_ROOM, grant, .agent_id = match->agent_id, .grant_id = 1,
                                .strategy = NAVGATE_STRATEGY(DASH), .range = 6000, .speed = 15000));
    move_outcome *dash = stage_post(match, NAVGATE_MOVE(.strategy = NAVGATE_STRATEGY(DASH),
                                                        .grant_id = 1, .target = AT(9, 0, 5)));
    move_outcome *first = stage_post(match, WALK(.target = AT(21, 0, 20)));
    move_outcome *second = stage_post(match, WALK(.target = AT(14, 0, 2)));
    stage_check(match, accepted(match, dash)->grant_id == 1, "the dash to spend its grant");
    stage_check(match, stage_await(match, first)->reason == NAVGATE_REASON(STALE_VERSION),
                "the first click to be STALE_VERSION");
    stage_check(match, ends_at(accepted(match, second), AT(14, 0, 2)), "the last click to count");
    stage_verdict(match,
                  "The first is %s. The second starts as the dash ends, %.2f s after it began.",
                  navgate_reason_name(first->reason),
                  (double)(second->move->start_time - dash->move->start_time) / 1e3);
}

// Returns how far the claim was from where the server has the agent, in metres.
static double catch_claim(stage *match, NavgateVec3 *claim, NavgateVec3 *target, uint32_t epoch) {
    const NavgateMove *move =
        accepted(match, ask(match, WALK(.source = claim, .target = target, .epoch = epoch)));
    stage_check(match,
                move->corrections & NAVGATE_CORRECTION(SOURCE_REPLACED) && move->epoch > epoch,
                "the claim to be replaced");
    stage_check(match, stage_violation(match), "the battle server to get a Violation");
    return metres_between(navgate_move_corner(move, 0), claim);
}

static void catch_a_speed_cheat(stage *match) {
    stage_enter(match, AT(2, 0, 2), RUNNING);
    uint64_t began = monotonic_ms();
    const NavgateMove *move = accepted(match, ask(match, WALK(.target = AT(38, 0, 20))));
    usleep(400 * 1000);
    NavgateVec3 claim =
        navgate_move_position(move, move->start_time + 4 * (monotonic_ms() - began));
    double ahead = catch_claim(match, &claim, AT(38, 0, 20), move->epoch);
    stage_verdict(match, "SOURCE_REPLACED: put back %.1f m. The battle server gets a Violation.",
                  ahead);
}

static void catch_a_wall_cheat(stage *match) {
    stage_enter(match, AT(24, 0, 4), RUNNING);
    const NavgateMove *move =
        accepted(match, ask(match, NAVGATE_MOVE(.strategy = NAVGATE_STRATEGY(STOP))));
    // Long enough that a 2 m step over open ground would be believed.
    usleep(600 * 1000);
    double hop = catch_claim(match, AT(26, 0, 4), AT(30, 0, 4), move->epoch);
    const NavgateReply *walk =
        stage_order(match, NAVGATE_REQUEST(DEMO_ROOM, find_path, .source = AT(24, 0, 4),
                                           .target = AT(26, 0, 4)));
    stage_verdict(match, "SOURCE_REPLACED and a Violation: that %.0f m hop is a %.1f m walk.", hop,
                  walk ? walk->path->distance / 1e3 : 0);
}

static void spare_a_lagging_player(stage *match) {
    enum {
        STEPS = 16,
        STEP_MS = 50,
        STALL_FROM = 4,
        STALL_TO = 11
    };
    stage_enter(match, AT(3, 0, 5), STROLLING);
    const NavgateMove *first = accepted(
        match,
        ask(match, NAVGATE_MOVE(.strategy = NAVGATE_STRATEGY(LINE), .target = AT(14, 0, 5))));
    const move_outcome *steps[STEPS];
    for (int step = 0; step < STEPS; step++) {
        usleep(STEP_MS * 1000);
        NavgateVec3 *claim = NAVGATE_VEC3(3000 + (step + 1) * STEP_MS * STROLLING / 1000, 0, 5000);
        steps[step] =
            stage_post(match, NAVGATE_MOVE(.strategy = NAVGATE_STRATEGY(LINE), .source = claim,
                                           .target = AT(14, 0, 5), .epoch = first->epoch));
        if (step >= STALL_FROM && step < STALL_TO)
            continue;
        const NavgateMove *move = accepted(match, steps[step]);
        stage_check(match, metres_between(navgate_move_corner(move, 0), claim) < 0.01,
                    "each move to start where the player said");
    }
    stage_check(match, steps[STEPS - 1]->move->epoch == first->epoch && !stage_violation(match),
                "no correction");
    stage_verdict(match, "Left alone: %d claims, no correction, no Violation.", STEPS);
}

// While a worker searches, the agent is sent only as far as the cut.
static const NavgateMove *await_reroute(stage *match, const NavgateMove *before) {
    const NavgateMove *after = stage_seen_after(match, before->version);
    return after->corrections & NAVGATE_CORRECTION(CUT_SHORT)
               ? stage_seen_after(match, after->version)
               : after;
}

static void close_a_door(stage *match) {
    stage_enter(match, AT(14, 0, 10), STROLLING);
    const NavgateMove *before = accepted(match, ask(match, WALK(.target = AT(29, 0, 10))));
    stage_order(match, NAVGATE_REQUEST(DEMO_ROOM, set_door, .door = "gate", .closed = true));
    const NavgateMove *after = await_reroute(match, before);
    stage_check(match, after->distance > before->distance + 10000 && ends_at(after, AT(29, 0, 10)),
                "a new route round the wall");
    stage_check(match, !stage_violation(match), "no Violation");
    stage_verdict(match, "Rerouted round the wall, unasked: %.1f m instead of %.1f m.",
                  after->distance / 1e3, before->distance / 1e3);
}

static void raise_a_wall(stage *match) {
    stage_enter(match, AT(28, 0, 10), STROLLING);
    const NavgateMove *before = accepted(match, ask(match, WALK(.target = AT(28, 0, 22))));
    Navgate__V1__Shape shape = NAVGATE__V1__SHAPE__INIT;
    shape.center = AT(29, 0, 18);
    shape.width = 8000;
    shape.length = 1000;
    Navgate__V1__Obstacle wall = NAVGATE__V1__OBSTACLE__INIT, *set = &wall;
    wall.obstacle_id = 1;
    wall.shape = &shape;
    stage_order(match, NAVGATE_REQUEST(DEMO_ROOM, change_obstacles, .set = &set, .n_set = 1));
    const NavgateMove *after = await_reroute(match, before);
    stage_check(match,
                after->n_corners == 12 && navgate_move_corner(after, 1).x == 33000 &&
                    ends_at(after, AT(28, 0, 22)),
                "a new route round the wall's end");
    stage_check(match, !stage_violation(match), "no Violation");
    stage_verdict(
        match,
        "Cut out of the ground, and the runner turns at its corner: %.1f m instead of %.1f m.",
        after->distance / 1e3, before->distance / 1e3);
}

enum {
    PACK_SIZE = 12,
    FIRST_WOLF = 100,
    BODY_MM = 400
};

typedef struct ring {
    bool is_still;
    double widest, tightest; // Metres: from the hero, and between any two bodies.
    uint32_t sides;          // A bit for each quarter round the hero that has a wolf.
} ring;

static ring look_at_pack(stage *match, const NavgateVec3 *hero) {
    ring seen = {true, .tightest = INFINITY};
    NavgateVec3 at[PACK_SIZE];
    for (uint32_t i = 0; i < PACK_SIZE; i++) {
        const NavgateReply *reply =
            stage_order(match, NAVGATE_REQUEST(DEMO_ROOM, get_agent, .agent_id = FIRST_WOLF + i));
        if (!reply)
            return seen;
        at[i] = *reply->agent->position;
        seen.is_still &= ends_at(reply->agent->move, &at[i]);
        seen.widest = fmax(seen.widest, metres_between(at[i], hero));
        seen.tightest = fmin(seen.tightest, metres_between(at[i], hero));
        seen.sides |= 1u << (2 * (at[i].x > hero->x) + (at[i].z > hero->z));
        for (uint32_t k = 0; k < i; k++)
            seen.tightest = fmin(seen.tightest, metres_between(at[i], &at[k]));
    }
    return seen;
}

static void loose_a_pack(stage *match) {
    const NavgateVec3 *hero = AT(32, 0, 11);
    Navgate__V1__Traits body = NAVGATE__V1__TRAITS__INIT;
    body.radius = BODY_MM;
    stage_enter(match, AT(32, 0, 11), RUNNING);
    stage_order(match, NAVGATE_REQUEST(DEMO_ROOM, set_traits, .agent_id = match->agent_id,
                                       .traits = &body));
    for (int32_t i = 0; i < PACK_SIZE; i++) {
        uint32_t wolf = FIRST_WOLF + (uint32_t)i;
        int32_t row = i / 4;
        stage_order(match,
                    NAVGATE_REQUEST(DEMO_ROOM, spawn_agent, .agent_id = wolf, .speed = 2 * RUNNING,
                                    .position = AT(28 + i % 4, 0, 2 + row), .traits = &body));
        stage_order(match, NAVGATE_REQUEST(DEMO_ROOM, move_agent, .agent_id = wolf,
                                           .strategy = NAVGATE_STRATEGY(NAV_MOVE),
                                           .target_agent = match->agent_id));
    }
    ring seen = {0};
    bool is_surrounded = false;
    for (int look = 0; look < 100 && !is_surrounded && !match->failed; look++) {
        usleep(200 * 1000);
        seen = look_at_pack(match, hero);
        // One that is shut out of the second ring waits in the third.
        is_surrounded = seen.is_still && seen.sides == 0xf && seen.widest < 3;
    }
    stage_check(match, is_surrounded, "wolves on every side of the hero");
    stage_check(match, seen.tightest > 0.85 * 2 * BODY_MM / 1000, "no two bodies to stack");
    stage_verdict(match, "Surrounded: all stand within %.1f m, and no two are nearer than %.2f m.",
                  seen.widest, seen.tightest);
}

const scene scenes[] = {
    {"route", "The player clicks 10 m ahead, behind a pillar.", round_a_pillar},
    {"speed", "The client asks for 50 m/s, for an agent that runs at 5.", clamp_a_speed},
    {"off_mesh", "The player clicks inside the pillar.", refuse_off_mesh},
    {"unreachable", "The player clicks on a ledge that no route leads to.", refuse_unreachable},
    {"superseded", "The player dashes, and clicks twice before the dash is over.", supersede},
    {"speed_cheat", "A cheat runs the client's clock four times too fast.", catch_a_speed_cheat},
    {"wall_cheat", "A cheat steps through a thin wall, slowly enough to pass a speed check.",
     catch_a_wall_cheat},
    {"lag", "An honest player's line stalls for 400 ms; then eight steps arrive at once.",
     spare_a_lagging_player},
    {"door", "The player heads for the gate, and the battle server shuts it.", close_a_door},
    {"wall", "The player runs on, and a spell raises an 8 m wall in the way.", raise_a_wall},
    {"pack", "Twelve wolves, each 0.8 m wide, get one order each: chase the hero.", loose_a_pack},
    {0},
};
