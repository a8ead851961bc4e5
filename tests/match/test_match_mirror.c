// Clients that keep the world as docs/protocol.md tells them to agree with the daemon, whatever
// the battle server and the players do.
#include <unistd.h>

#include "base/random.h"
#include "support/match.h"

enum {
    PLAYER_COUNT = 3,
    AGENT_COUNT = 8,
    ROUND_COUNT = 150,
    REQUESTS_PER_ROUND = 12,
    VIEW_RADIUS = 12000
};

typedef struct mirror {
    navgate_connection *connection;
    uint32_t generation, unanswered;
    uint64_t last_pong;
    NavgateAgent *agents[AGENT_COUNT + 1]; // By id.
    NavgateMove *moves[AGENT_COUNT + 1];
} mirror;

static mirror mirrors[PLAYER_COUNT + 1]; // By player id, which is also the team.
static random_state dice;
static uint32_t accepted;

static uint32_t roll(uint32_t sides) {
    return random_below(&dice, sides);
}

static void forget_agent(mirror *self, uint32_t id) {
    navgate_free(self->agents[id]);
    navgate_free(self->moves[id]);
    self->agents[id] = NULL;
    self->moves[id] = NULL;
}

static void take_move(mirror *self, const NavgateMove *move) {
    NavgateMove **held = &self->moves[move->agent_id];
    require(self->agents[move->agent_id]);
    require(move->n_corners >= 3 && move->generation <= self->generation);
    NavgateMove *newer = navgate_copy(move);
    newer->sequence = 0;
    if (*held && newer->version <= (*held)->version) {
        // A client drops it, so it may only be the same move again, whole or as a slice.
        NavgateVec3 end = navgate_move_end(*held);
        assert_int_equal(newer->epoch, (*held)->epoch);
        assert_true(newer->continues || !(*held)->continues);
        if (!newer->continues)
            assert_ends_at(newer, &end);
        navgate_free(newer);
        return;
    }
    assert_true(!*held || newer->epoch >= (*held)->epoch);
    navgate_free(*held);
    *held = newer;
}

static void on_message(void *context, const NavgateServerMessage *message) {
    mirror *self = context;
    switch (message->body_case) {
    case NAVGATE_SERVER(WELCOME):
        for (uint32_t id = 1; id <= AGENT_COUNT; id++)
            forget_agent(self, id);
        self->generation = message->welcome->room_map->generation;
        break;
    case NAVGATE_SERVER(AGENT):
        navgate_free(self->agents[message->agent->agent_id]);
        self->agents[message->agent->agent_id] = navgate_copy(message->agent);
        take_move(self, message->agent->move);
        break;
    case NAVGATE_SERVER(MOVE):
        take_move(self, message->move);
        break;
    case NAVGATE_SERVER(MOVE_REJECTED):
        if (message->move_rejected->current)
            take_move(self, message->move_rejected->current);
        break;
    case NAVGATE_SERVER(AGENT_GONE):
        require(self->agents[message->agent_gone->agent_id]);
        forget_agent(self, message->agent_gone->agent_id);
        break;
    case NAVGATE_SERVER(ROOM_MAP):
        assert_true(message->room_map->generation > self->generation);
        self->generation = message->room_map->generation;
        break;
    case NAVGATE_SERVER(PONG):
        self->last_pong = message->pong->client_time;
        break;
    default:
        fail();
    }
}

static void connect_player(mirror *self, ProtobufCBinaryData ticket, const char *map_version) {
    navgate_options options = {.address = match.daemon->clients,
                               .timeout_ms = PATIENCE_MS,
                               .context = self,
                               .on_message = on_message};
    navgate_connection *before = self->connection;
    self->connection = navgate_connect_game(&options, ticket, map_version, NULL);
    require(self->connection && navgate_wait_ready(self->connection, NULL));
    navgate_close(before);
}

static void catch_up(mirror *self) {
    while (self->unanswered)
        require(navgate_wait(self->connection, -1));
    uint64_t mark = self->last_pong + 1;
    require(navgate_send(self->connection, NAVGATE_MESSAGE(ping, .client_time = mark), NULL));
    while (self->last_pong != mark)
        require(navgate_wait(self->connection, -1));
}

static NavgateVec3 *somewhere(void) {
    static const int32_t landmarks[][3] = {{5, 0, 5},   {6, 3, 25},  {6, 0, 15},  {21, 0, 10},
                                           {25, 0, 10}, {29, 0, 10}, {36, 0, 4},  {43, 0, 15},
                                           {36, 4, 27}, {10, 0, 10}, {35, 0, 15}, {23, 0, 28}};
    const int32_t *at = landmarks[roll(COUNT_OF(landmarks))];
    return keep_until_exit(navgate_copy(M(at[0], at[1], at[2])));
}

static Navgate__V1__Strategy any_strategy(void) {
    return roll(2) ? NAVGATE_STRATEGY(NAV_MOVE) : 1 + roll(NAVGATE_STRATEGY(FLY));
}

static const peer_answer *post_order(void) {
    uint32_t id = 1 + roll(AGENT_COUNT), owner = roll(PLAYER_COUNT + 1);
    switch (roll(16)) {
    case 0:
        return POST(despawn_agent, .agent_id = id);
    case 1:
        return POST(set_speed, .agent_id = id, .speed = roll(8) * SPRINT);
    case 2:
        return POST(set_condition, .agent_id = id, .condition = roll(3), .duration = 1 + roll(9));
    case 3:
        return POST(set_visibility, .agent_id = id, .hidden_from = roll(2) ? roll(16) : 0);
    case 4:
        return POST(set_owner, .agent_id = id, .owner = owner);
    case 5:
        return POST(set_profile, .agent_id = id, .profile = roll(3) ? "approacher" : "plain");
    case 6:
        return POST(set_door, .door = "gate", .closed = roll(2) == 0);
    case 7:
        return POST(place_part, .part = "platform", .removed = roll(4) == 0,
                    .position = M(43 + roll(2), 0, 15));
    case 8:
    case 9:
        return POST(grant, .agent_id = id, .grant_id = 1, .range = 9000, .speed = 8 * SPRINT,
                    .strategy = NAVGATE_STRATEGY(DASH) + roll(3));
    case 10:
    case 11:
    case 12:
        return POST(move_agent, .agent_id = id, .strategy = any_strategy(), .target = somewhere());
    default:
        return POST(spawn_agent, .agent_id = id, .owner = owner, .position = somewhere(),
                    .speed = 4 * SPRINT);
    }
}

static void on_answer(void *context, const NavgateMove *move __attribute__((unused)),
                      const navgate_error *error) {
    assert_true(!error || error->failure == NAVGATE_REFUSED);
    accepted += !error;
    ((mirror *)context)->unanswered--;
}

static void post_move(void) {
    uint32_t id = 1 + roll(AGENT_COUNT);
    mirror *self = &mirrors[1 + roll(PLAYER_COUNT)];
    for (uint32_t player = 1; player <= PLAYER_COUNT; player++)
        if (mirrors[player].agents[id] && mirrors[player].agents[id]->owner == player)
            self = &mirrors[player];
    NavgateMoveBegin *move =
        NAVGATE_MOVE(.agent_id = id, .strategy = any_strategy(), .target = somewhere(),
                     .grant_id = 1, .source = roll(4) ? NULL : somewhere(),
                     .epoch = self->moves[id] ? self->moves[id]->epoch : 0);
    require(navgate_move(self->connection, move, on_answer, self, NULL));
    self->unanswered++;
    navgate_flush(self->connection);
}

static void play_a_round(void) {
    const peer_answer *answers[REQUESTS_PER_ROUND];
    for (int i = 0; i < REQUESTS_PER_ROUND; i++) {
        answers[i] = post_order();
        navgate_flush(peer_connection(match.battle));
        post_move();
    }
    for (int i = 0; i < REQUESTS_PER_ROUND; i++)
        peer_await(answers[i]);
    for (uint32_t player = 1; player <= PLAYER_COUNT; player++)
        catch_up(&mirrors[player]);
}

// Stands every agent still, and hides it from the team of the same number.
static const Navgate__V1__Room *settle(void) {
    const Navgate__V1__Room *room = DO(get_room)->room;
    for (size_t i = 0; i < room->n_agents; i++) {
        uint32_t id = room->agents[i]->agent_id;
        DO(set_condition, .agent_id = id);
        DO(move_agent, .agent_id = id, AS(TELEPORT), .target = M(2 + 2.5 * id, 0, 2));
        DO(set_visibility, .agent_id = id, .hidden_from = 1u << id);
    }
    return DO(get_room)->room;
}

static bool is_in_view(const Navgate__V1__Room *room, uint32_t player, const NavgateAgent *agent,
                       uint32_t view_radius) {
    bool near = !view_radius;
    for (size_t i = 0; i < room->n_agents; i++)
        near |= room->agents[i]->owner == player &&
                abs(room->agents[i]->position->x - agent->position->x) < (int)view_radius;
    return agent->owner == player || (near && agent->agent_id != player);
}

static void check_mirror(const Navgate__V1__Room *room, uint32_t player, uint32_t view_radius) {
    const mirror *self = &mirrors[player];
    assert_int_equal(self->generation, room->room_map->generation);
    uint32_t unaccounted = 0;
    for (uint32_t id = 1; id <= AGENT_COUNT; id++)
        unaccounted += self->agents[id] != NULL;
    for (size_t i = 0; i < room->n_agents; i++) {
        const NavgateAgent *real = room->agents[i], *held = self->agents[real->agent_id];
        if (!held) {
            assert_false(is_in_view(room, player, real, view_radius));
            continue;
        }
        unaccounted--;
        // An agent leaves view a little further out than it enters.
        assert_true(is_in_view(room, player, real, view_radius + view_radius / 10));
        assert_true(held->owner == real->owner && held->speed == real->speed);
        assert_int_equal(held->condition, real->condition);
        assert_string_equal(held->profile, real->profile);
        // A slice of a move that has ended is only its last corner.
        const NavgateMove *move = self->moves[real->agent_id];
        NavgateVec3 end = navgate_move_end(real->move);
        assert_true(move->version >= real->move->version && move->epoch == real->move->epoch);
        assert_true(move->n_corners == 3 || messages_equal(move, real->move));
        assert_ends_at(move, &end);
    }
    assert_int_equal(unaccounted, 0);
}

static void play_a_match(uint64_t seed, uint32_t view_radius) {
    dice = (random_state){seed};
    accepted = 0;
    const char *version = match_open("arena", view_radius)->map_version;
    for (uint32_t player = 1; player <= PLAYER_COUNT; player++)
        connect_player(&mirrors[player],
                       DO(admit_player, .player_id = player, .team = player)->ticket->ticket,
                       version);
    for (int round = 1; round <= ROUND_COUNT; round++) {
        play_a_round();
        mirror *resuming = &mirrors[1 + roll(PLAYER_COUNT)];
        if (round % 7 == 0)
            connect_player(resuming, navgate_resume_ticket(resuming->connection), version);
        const Navgate__V1__Room *room = round % 5 ? NULL : settle();
        for (uint32_t player = 1; room && player <= PLAYER_COUNT; player++) {
            catch_up(&mirrors[player]);
            check_mirror(room, player, view_radius);
        }
    }
    assert_true(accepted > ROUND_COUNT);
}

TEST(clients_agree_with_the_daemon_when_all_is_in_view) {
    play_a_match(1, 0);
}

TEST(clients_agree_with_the_daemon_under_a_view_radius) {
    play_a_match(2, VIEW_RADIUS);
}

// Agents cross the view all the while, so that some do in the very moment of a resume.
TEST(a_resumed_client_gets_nothing_meant_for_the_connection_that_it_replaces) {
    const char *version = match_open("flat", VIEW_RADIUS)->map_version;
    mirror *self = &mirrors[1];
    for (uint32_t id = 1; id <= AGENT_COUNT; id++)
        SPAWN(id, id == 1, M(50, 0, 50), 8 * SPRINT);
    connect_player(self, DO(admit_player, .player_id = 1)->ticket->ticket, version);
    for (uint32_t i = 0; i < 150; i++) {
        for (uint32_t id = 2; id <= AGENT_COUNT; id++) {
            POST(move_agent, .agent_id = id, AS(TELEPORT), .target = M(61.9, 0, 50));
            POST(move_agent, .agent_id = id, AS(LINE), .target = M(61 + 1.6 * id, 0, 50));
        }
        peer_catch_up(match.battle);
        usleep(1000 + roll(3000));
        connect_player(self, navgate_resume_ticket(self->connection), version);
        catch_up(self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clients_agree_with_the_daemon_when_all_is_in_view),
        cmocka_unit_test(clients_agree_with_the_daemon_under_a_view_radius),
        cmocka_unit_test(a_resumed_client_gets_nothing_meant_for_the_connection_that_it_replaces),
    };
    return cmocka_run_group_tests(tests, match_set_up, match_tear_down);
}
