#include "navgate/login.h"

#include <string.h>

#include "config/config.h"
#include "config/secret.h"

static const char *choose(const invocation *call, const char *option, const char *from_config,
                          const char *variable, const char *fallback) {
    const char *choices[] = {option_text(call, option), from_config, getenv(variable)};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i] && *choices[i])
            return choices[i];
    return fallback;
}

// A daemon that listens on every address is reached on loopback.
static address_text address_of(const config *settings, port_kind port) {
    socket_address address = settings->listen[port];
    if (address.any.sa_family == AF_INET && address.v4.sin_addr.s_addr == INADDR_ANY)
        address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (address.any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr))
        address.v6.sin6_addr = in6addr_loopback;
    return address_format(&address);
}

static int read_tls(const invocation *call, const config *settings, port_kind port,
                    navgate_options *options) {
    if (settings && settings->certificate_file && !settings->uses_tls[port])
        return EXIT_SUCCESS;
    const char *ca_file = option_text(call, "ca-file");
    bool uses_system_store = option_text(call, "tls");
    options->server_name = option_text(call, "server-name");
    if (!ca_file && !uses_system_store && settings && settings->uses_tls[port])
        ca_file = settings->certificate_file;
    if (!ca_file && !uses_system_store && !options->server_name)
        return EXIT_SUCCESS;
    navgate_error error;
    options->tls = navgate_tls_new(ca_file, &error);
    return options->tls ? EXIT_SUCCESS : command_fail(call, "%s", error.text);
}

static int read_with(const invocation *call, const config *settings, login *out) {
    address_text configured = settings ? address_of(settings, PORT_CONTROL) : (address_text){""};
    out->options.address = out->address = memory_format(
        "%s", choose(call, "address", configured.text, "NAVGATE_ADDRESS", "127.0.0.1:7401"));
    problem why;
    out->secret =
        secret_read_text(choose(call, "secret-file", settings ? settings->secret_file : "",
                                "NAVGATE_SECRET_FILE", "navgate.secret"),
                         &why);
    if (!out->secret)
        return command_fail(call, "%s; name the daemon's secret with --secret-file or --config",
                            why.text);
    return read_tls(call, settings, PORT_CONTROL, &out->options);
}

// The URL says whether there is TLS, which may end at a proxy.
static int read_websocket(const invocation *call, const config *settings, login *out) {
    problem why;
    out->websocket = NEW(websocket_url, 1);
    if (!websocket_url_read(option_text(call, "websocket"), out->websocket, &why))
        return command_misuse(call, "--websocket: %s", why.text);
    out->game = (navgate_options){out->websocket->address, .timeout_ms = out->options.timeout_ms,
                                  .server_name = option_text(call, "server-name")};
    if (!out->websocket->uses_tls)
        return EXIT_SUCCESS;
    const char *ca_file = option_text(call, "ca-file");
    if (!ca_file && !option_text(call, "tls") && settings)
        ca_file = settings->certificate_file;
    navgate_error error;
    out->game.tls = navgate_tls_new(ca_file, &error);
    return out->game.tls ? EXIT_SUCCESS : command_fail(call, "%s", error.text);
}

static int read_game(const invocation *call, const config *settings, login *out) {
    if (option_text(call, "websocket"))
        return read_websocket(call, settings, out);
    const char *given = option_text(call, "clients"), *colon = strrchr(out->address, ':');
    if (given)
        out->game_address = memory_format("%s", given);
    else if (settings && !option_text(call, "address"))
        out->game_address = memory_format("%s", address_of(settings, PORT_CLIENTS).text);
    else
        out->game_address =
            memory_format("%.*s:%u", colon ? (int)(colon - out->address) : 0, out->address,
                          settings ? ntohs(settings->listen[PORT_CLIENTS].v4.sin_port) : 7400);
    out->game = (navgate_options){out->game_address, .timeout_ms = out->options.timeout_ms};
    return read_tls(call, settings, PORT_CLIENTS, &out->game);
}

int login_read(const invocation *call, login *out) {
    *out = (login){0};
    double seconds = 30;
    if (!option_number(call, "timeout", 0.001, 86400, &seconds))
        return EXIT_USAGE;
    out->options.timeout_ms = (uint32_t)round_to_int(seconds * 1000);
    const char *path = option_text(call, "config");
    problem why;
    config *settings = path ? config_read(path, &why) : NULL;
    if (path && !settings)
        return command_fail(call, "%s", why.text);
    int status = read_with(call, settings, out);
    if (status == EXIT_SUCCESS)
        status = read_game(call, settings, out);
    config_free(settings);
    return status;
}

void login_free(login *self) {
    navgate_tls_free(self->options.tls);
    navgate_tls_free(self->game.tls);
    free(self->address);
    free(self->game_address);
    free(self->websocket);
    free(self->secret);
}
