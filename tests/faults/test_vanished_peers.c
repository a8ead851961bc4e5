// Peers whose machines go without a word: their sockets drop every packet.
#include <linux/filter.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/bystanders.h"

#define DAEMON_DESCRIPTOR_LIMIT 256

static in_port_t port_of(int fd, bool far_end) {
    struct sockaddr_in address = {0};
    (far_end ? getpeername : getsockname)(fd, (struct sockaddr *)&address,
                                          &(socklen_t){sizeof address});
    return address.sin_family == AF_INET ? address.sin_port : 0;
}

// A copy of the daemon's own socket for that connection.
static int daemon_end_of(const navgated *daemon, int fd) {
    int process = pidfd_open(daemon->pid, 0), copy = -1;
    for (int number = 0; copy < 0; number++) {
        require(number < DAEMON_DESCRIPTOR_LIMIT);
        copy = pidfd_getfd(process, number, 0);
        if (copy >= 0 && port_of(copy, true) != port_of(fd, false)) {
            close(copy);
            copy = -1;
        }
    }
    close(process);
    return copy;
}

// The real waits add up to over a minute, so they are checked and then cut short.
static void hasten_probes(int socket) {
    static const int waits[][2] = {{TCP_KEEPINTVL, 10}, {TCP_KEEPCNT, 4}, {TCP_KEEPIDLE, 30}};
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        int value = 0;
        getsockopt(socket, IPPROTO_TCP, waits[i][0], &value, &(socklen_t){sizeof value});
        assert_int_equal(value, waits[i][1]);
        require(setsockopt(socket, IPPROTO_TCP, waits[i][0], &(int){1}, sizeof(int)) == 0);
    }
}

// Probes begin only when all that was sent has been acknowledged.
static void await_acknowledgement(int socket) {
    struct tcp_info info = {.tcpi_unacked = 1};
    for (uint64_t end = test_clock_ms() + PATIENCE_MS; info.tcpi_unacked; peers_run_for(10)) {
        require(test_clock_ms() < end);
        require(getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0);
    }
}

static void vanish(const navgated *daemon, int fd) {
    int far = daemon_end_of(daemon, fd);
    await_acknowledgement(far);
    struct sock_fprog drop_all = {1, &(struct sock_filter)BPF_STMT(BPF_RET | BPF_K, 0)};
    require(setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &drop_all, sizeof drop_all) == 0);
    hasten_probes(far);
    close(far);
}

// Containers often forbid it.
static bool may_copy_descriptors(void) {
    int process = pidfd_open(getpid(), 0), copy = pidfd_getfd(process, STDERR_FILENO, 0);
    close(process);
    return copy >= 0 && close(copy) == 0;
}

TEST(a_player_and_a_battle_server_that_vanish_are_found_out) {
    if (!may_copy_descriptors())
        skip_because("pidfd_getfd needs ptrace rights, which this system withholds");
    bystanders good = bystanders_join(navgated_start("%s", ""));
    MUST(good.battle, "quiet", create_room, .map = "flat");
    MUST(good.battle, "quiet", watch_room);
    int control = raw_control(good.daemon);
    int game = raw_hello(good.daemon,
                         MUST(good.battle, "quiet", admit_player, .player_id = 7)->ticket->ticket,
                         good.map_version);
    assert_true(EXPECT_EVENT(good.battle, PRESENCE, 7)->presence->connected);
    const char *controls = "navgate_connections{port=\"control\"}";
    double others = metric_of(good.daemon, controls) - 1;
    vanish(good.daemon, game);
    vanish(good.daemon, control);
    bystanders_play(&good);
    assert_false(EXPECT_EVENT(good.battle, PRESENCE, 7)->presence->connected);
    await_metric(good.daemon, controls, others, others);
    close(game);
    close(control);
    bystanders_leave_unharmed(&good);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_player_and_a_battle_server_that_vanish_are_found_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
