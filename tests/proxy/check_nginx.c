// Players behind a real nginx, with the location that the manual gives. Usage: check_nginx NGINX
#include <string.h>

#include "config/config.h"
#include "support/bystanders.h"
#include "support/certificate.h"
#include "support/program.h"
#include "support/raw_websocket.h"

#define DOCUMENTED_ADDRESS "127.0.0.1:7403"

static const char *nginx_program, *plain, *secure;
static navgated *server;
static test_certificate keys;

// A socket that is bound but does not listen keeps the port from all but nginx, which names it.
static const char *reserve_port(void) {
    socket_address at = {.v4 = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0);
    require(bind(holder, &at.any, sizeof at.v4) == 0);
    require(getsockname(holder, &at.any, &(socklen_t){sizeof at}) == 0);
    return keep_until_exit(memory_format("%s", address_format(&at).text));
}

static const char *write_config(void) {
    const char *location = await_file_text("config/nginx-location.conf", DOCUMENTED_ADDRESS),
               *address = strstr(location, DOCUMENTED_ADDRESS);
    char *text = memory_format(
        "daemon off; master_process off; pid nginx.pid; lock_file nginx.lock; events {}\n"
        "http { access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;\n"
        "uwsgi_temp_path t; scgi_temp_path t;\n"
        "server { listen %s; listen %s ssl; ssl_certificate %s; ssl_certificate_key %s;\n"
        "%.*s%s%s location /any { rewrite ^ /navgate; }\n"
        "location /forgetful { proxy_pass http://%s; } } }\n",
        plain, secure, keys.certificate, keys.key, (int)(address - location), location,
        server->websocket, address + strlen(DOCUMENTED_ADDRESS), server->websocket);
    return scratch_file("nginx/nginx.conf", keep_until_exit(text));
}

static int start(void **state) {
    (void)state;
    keys = certificate_make("site");
    server = navgated_start("'listen': {'websocket': '127.0.0.1:0', 'tls': {'certificate': '%s',"
                            "'key': '%s', 'websocket': false, 'control': false, 'clients': false}}",
                            keys.certificate, keys.key);
    plain = reserve_port();
    secure = reserve_port();
    const char *pid_file = scratch_file("nginx/nginx.pid", "");
    const char *path = write_config();
    background_start((const char *const[]){nginx_program, "-p", scratch_path("nginx"), "-e",
                                           "stderr", "-c", path, NULL},
                     scratch_path("nginx.log"), NULL);
    await_file_text(pid_file, "\n");
    return 0;
}

static int stop(void **state) {
    (void)state;
    navgated_stop_or_exit(server);
    return 0;
}

static program_run play_bots(const char *scheme, const char *address, const char *path) {
    char *url = keep_until_exit(memory_format("%s://%s%s", scheme, address, path));
    return run_program(LOAD_COMMAND(server, "--json", "--config", server->config_path,
                                    "--websocket", url, "--rooms=2", "--rate=400", "--seconds=0.5",
                                    "--reconnects=20"));
}

TEST(bots_play_and_resume_through_its_tls) {
    program_run run = play_bots("wss", secure, "/navgate");
    assert_status(run, 0);
    assert_true(load_figure(run.out, NULL, "moved") > 0);
    assert_true(load_figure(run.out, NULL, "heard") > load_figure(run.out, NULL, "moved"));
}

TEST(a_goodbye_and_its_close_code_get_through) {
    peer *battle = peer_control(server);
    const char *version = MUST(battle, "r", create_room, .map = "flat")->room_map->map_version;
    raw_websocket *game = raw_websocket_join(
        plain, MUST(battle, "r", admit_player, .player_id = 1)->ticket->ticket, version, NULL);
    raw_websocket_send(game, WS_LAST | WS_TEXT, "hello", 5);
    const Navgate__V1__Goodbye *goodbye = raw_websocket_await_end(game);
    require(goodbye && goodbye->reason == NAVGATE_REASON(MALFORMED));
    assert_int_equal(game->close_code, 1003);
}

TEST(a_location_that_drops_the_upgrade_is_told_so) {
    assert_contains(play_bots("ws", plain, "/forgetful").err, "HTTP status 426");
    await_file_text(server->log_path, "a proxy must pass on the Upgrade");
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    nginx_program = argv[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bots_play_and_resume_through_its_tls),
        cmocka_unit_test(a_goodbye_and_its_close_code_get_through),
        cmocka_unit_test(a_location_that_drops_the_upgrade_is_told_so),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
