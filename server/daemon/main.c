#include <getopt.h>
#include <stdio.h>

#include "daemon/daemon.h"
#include "daemon/resources.h"

#define EXIT_USAGE 2

static const char help[] =
    "Usage: navgated --config FILE [--check]\n"
    "\n"
    "Decides where the agents of a game may move, on the navmesh that its clients loaded.\n"
    "Logs are JSON lines on standard error. SIGHUP reloads the config, maps and certificate.\n"
    "SIGTERM lets running rooms finish for drain_seconds; a second signal stops at once.\n"
    "With state_directory, it saves them instead, and the next navgated carries them on.\n"
    "\n"
    "Options:\n"
    "  -c, --config FILE  the config; paths in it are relative to it\n"
    "      --check        check the config and all that it names, then exit\n"
    "  -h, --help         show this help\n"
    "      --version      show the version\n"
    "\n"
    "Examples:\n"
    "  navgated --config navgate.json --check\n"
    "  navgated --config navgate.json\n";

static int check(const char *path) {
    problem why;
    config *settings = config_read(path, &why);
    if (settings && (resources_check(settings, &why) || FAIL_WITHIN(&why, "%s", path))) {
        printf("%s: ok\n", path);
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "navgated: %s\n", why.text);
    return EXIT_FAILURE;
}

static int misuse(const char *message, const char *argument) {
    fprintf(stderr, "navgated: %s%s; see navgated --help\n", message, argument);
    return EXIT_USAGE;
}

int main(int count, char **arguments) {
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'},
        {"check", no_argument, NULL, 'k'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    const char *config_path = NULL;
    bool only_check = false;
    for (int option; (option = getopt_long(count, arguments, ":c:h", options, NULL)) != -1;) {
        switch (option) {
        case 'c':
            config_path = optarg;
            break;
        case 'k':
            only_check = true;
            break;
        case 'h':
            return fputs(help, stdout) == EOF;
        case 'v':
            return puts("navgated " NAVGATE_VERSION) == EOF;
        case ':':
            return misuse("a file must follow ", arguments[optind - 1]);
        default:
            return misuse("unknown option ", arguments[optind - 1]);
        }
    }
    if (optind < count)
        return misuse("put --config before ", arguments[optind]);
    if (!config_path)
        return misuse("give a config with ", "--config FILE");
    return only_check ? check(config_path) : daemon_run(config_path);
}
