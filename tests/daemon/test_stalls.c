// What the daemon does while one of its threads stands still.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "host/limits.h"
#include "support/certificate.h"
#include "support/peer.h"
#include "support/probes.h"
#include "support/raw_login.h"

static void await_health(const navgated *daemon, int status) {
    for (uint64_t end = test_clock_ms() + PATIENCE_MS;
         http_ask(daemon->admin, "GET /healthz").status != status; test_sleep_ms(50))
        require(test_clock_ms() < end);
}

TEST(probes_fail_while_the_loop_is_stuck_and_pass_once_it_turns) {
    navgated *daemon = navgated_start_with_fake_clock("%s", "");
    // As a debugger would: this stops the main thread alone.
    if (ptrace(PTRACE_SEIZE, daemon->pid, NULL, NULL) != 0) {
        require(errno == EPERM || errno == EACCES || errno == ENOSYS);
        navgated_stop(daemon);
        skip_because("this system does not allow ptrace");
    }
    peer *control = peer_control(daemon);
    require(ptrace(PTRACE_INTERRUPT, daemon->pid, NULL, NULL) == 0);
    require(waitpid(daemon->pid, NULL, 0) == daemon->pid);
    navgated_skip_ms(daemon, 5000);
    await_health(daemon, 503);
    assert_page(daemon->admin, "GET /healthz", 503, "stuck");
    assert_page(daemon->admin, "GET /readyz", 503, "stuck");
    assert_true(metric_of(daemon, "navgate_heartbeat_age_seconds") >= 5);
    require(ptrace(PTRACE_DETACH, daemon->pid, NULL, NULL) == 0);
    await_health(daemon, 200);
    MUST(control, "r", create_room, .map = "flat");
    navgated_stop(daemon);
}

// The daemon's certificate is a named pipe, so that each load lasts until the test ends it.
typedef struct slow_loading {
    navgated *daemon;
    test_certificate real;
    const char *pipe;
} slow_loading;

// Gives the pipe, once the daemon is reading it.
static int await_load(const slow_loading *self) {
    for (uint64_t end = test_clock_ms() + PATIENCE_MS;; peers_run_for(5)) {
        int pipe = open(self->pipe, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
        if (pipe >= 0)
            return pipe;
        require(test_clock_ms() < end);
    }
}

static void end_load(const slow_loading *self, int pipe) {
    file_bytes text;
    problem why;
    require(file_read(self->real.certificate, 1 << 16, &text, &why));
    require(write(pipe, keep_until_exit(text.data), text.size) == (ssize_t)text.size);
    close(pipe);
}

static slow_loading spawn_slowly(const char *name, const char *more_tls) {
    slow_loading self = {navgated_new(), certificate_make(name), scratch_path(name)};
    require(mkfifo(self.pipe, 0600) == 0);
    close(raw_listen(&self.daemon->admin));
    navgated_configure(self.daemon,
                       "'listen': {'admin': '%s', 'tls': {'certificate': '%s', 'key': '%s'%s}}",
                       self.daemon->admin, self.pipe, self.real.key, more_tls);
    self.daemon->ca_file = self.real.certificate;
    navgated_spawn(self.daemon, NULL);
    return self;
}

TEST(it_is_healthy_but_not_ready_while_loading) {
    slow_loading slow = spawn_slowly("starting", "");
    int pipe = await_load(&slow);
    assert_page(slow.daemon->admin, "GET /healthz", 200, "ok");
    assert_page(slow.daemon->admin, "GET /readyz", 503, "loading");
    assert_near(metric_of(slow.daemon, "navgate_ready"), 0, 0);
    end_load(&slow, pipe);
    navgated_await_ready(slow.daemon);
    assert_page(slow.daemon->admin, "GET /readyz", 200, "ok");
    navgated_stop(slow.daemon);
}

TEST(a_signal_stops_it_while_loading) {
    slow_loading slow = spawn_slowly("interrupted", "");
    int pipe = await_load(&slow);
    navgated_stop(slow.daemon);
    close(pipe);
}

TEST(play_goes_on_during_a_reload_and_stopping_does_not_wait_for_it) {
    slow_loading slow = spawn_slowly("reloading", "");
    end_load(&slow, await_load(&slow));
    navgated_await_ready(slow.daemon);
    peer *control = peer_control(slow.daemon);
    peer_answer *reload = peer_post(control, NAVGATE_REQUEST("", reload));
    int pipe = await_load(&slow);
    MUST(control, "r", create_room, .map = "flat");
    MUST(control, "r", spawn_agent, .agent_id = 1, .owner = 1, .speed = 1000,
         .position = NAVGATE_VEC3(1000, 0, 1000));
    MOVED(peer_join(slow.daemon, control, "r", 1, 0), .agent_id = 1,
          .strategy = NAVGATE_STRATEGY(STOP));
    assert_page(slow.daemon->admin, "GET /readyz", 200, "ok");
    assert_false(reload->known);
    end_load(&slow, pipe);
    ANSWERED(NONE, reload);

    peer_answer *running = peer_post(control, NAVGATE_REQUEST("", reload));
    pipe = await_load(&slow);
    for (int i = 0; i < RELOAD_WAITER_LIMIT; i++)
        reload = peer_post(control, NAVGATE_REQUEST("", reload));
    REFUSED(OVERLOADED, control, "", reload);
    kill(slow.daemon->pid, SIGTERM);
    ANSWERED(SHUTTING_DOWN, running);
    ANSWERED(SHUTTING_DOWN, reload);
    assert_int_equal(navgated_await_exit(slow.daemon), 0);
    close(pipe);
}

static int ask_reload_and_say_no_more(const slow_loading *slow) {
    int fd = raw_control(slow->daemon);
    raw_send_message(fd, NAVGATE_REQUEST("", reload));
    raw_send_message(fd, NAVGATE_REQUEST("attic", get_room));
    require(shutdown(fd, SHUT_WR) == 0);
    assert_int_equal(RAW_CONTROL_MESSAGE(fd)->reply->reason, NAVGATE_REASON(NOT_FOUND));
    return fd;
}

TEST(a_script_that_has_sent_all_still_gets_its_slow_replies_or_a_reason) {
    slow_loading slow = spawn_slowly("scripted", ", 'control': false");
    end_load(&slow, await_load(&slow));
    navgated_await_ready(slow.daemon);
    int fd = ask_reload_and_say_no_more(&slow), pipe = await_load(&slow);
    peers_run_for(50);
    end_load(&slow, pipe);
    assert_int_equal(RAW_CONTROL_MESSAGE(fd)->reply->reason, NAVGATE_REASON(NONE));
    assert_null(RAW_CONTROL_MESSAGE(fd));
    close(fd);

    navgated_configure(slow.daemon,
                       "'listen': {'admin': '%s', 'tls': {'certificate': '%s', 'key': '%s', "
                       "'control': false}}, 'limits': {'control_stall_seconds': 0.05}",
                       slow.daemon->admin, slow.pipe, slow.real.key);
    navgated_await_log(slow.daemon, "reloaded");
    kill(slow.daemon->pid, SIGHUP);
    end_load(&slow, await_load(&slow));
    navgated_await_log(slow.daemon, "reloaded");
    assert_int_equal(raw_last_reply_reason(ask_reload_and_say_no_more(&slow)),
                     NAVGATE_REASON(TIMED_OUT));
    navgated_stop(slow.daemon);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_fail_while_the_loop_is_stuck_and_pass_once_it_turns),
        cmocka_unit_test(it_is_healthy_but_not_ready_while_loading),
        cmocka_unit_test(a_signal_stops_it_while_loading),
        cmocka_unit_test(play_goes_on_during_a_reload_and_stopping_does_not_wait_for_it),
        cmocka_unit_test(a_script_that_has_sent_all_still_gets_its_slow_replies_or_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
