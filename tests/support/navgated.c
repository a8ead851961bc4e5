#include "support/navgated.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "clock/fake_clock.h"

enum {
    LOOK_EVERY_MS = 3,
    LOG_TAIL_SIZE = 6000
};

uint64_t test_clock_ms(void) {
    return monotonic_ms();
}

void test_sleep_ms(uint32_t duration) {
    usleep(duration * 1000);
}

void *keep_until_exit(void *block) {
    static ARRAY(void *) kept;
    array_push(&kept, block);
    return block;
}

// Read in one go, since the file may be growing.
static const char *text_so_far(const char *path) {
    static char *text;
    static size_t capacity;
    FILE *file = fopen(path, "re");
    require(file);
    ssize_t size = getdelim(&text, &capacity, '\0', file);
    fclose(file);
    return size > 0 ? text : "";
}

__attribute__((noreturn)) static void fail_showing(const char *path, const char *what) {
    const char *text = text_so_far(path);
    size_t size = strlen(text);
    fprintf(stderr, "%s\n", text + (size > LOG_TAIL_SIZE ? size - LOG_TAIL_SIZE : 0));
    stop_test(__FILE__, __LINE__, what);
}

const char *await_file_text(const char *path, const char *part) {
    for (uint64_t end = test_clock_ms() + PATIENCE_MS; test_clock_ms() < end;) {
        const char *text = text_so_far(path);
        if (strstr(text, part))
            return text;
        test_sleep_ms(LOOK_EVERY_MS);
    }
    fail_showing(path, part);
}

pid_t background_start(const char *const *arguments, const char *output_path,
                       void (*in_child)(void)) {
    int output = open(output_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    require(output >= 0);
    pid_t parent = getpid(), child = fork();
    require(child >= 0);
    if (child > 0) {
        close(output);
        return child;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (in_child)
        in_child();
    if (getppid() == parent)
        execvp(arguments[0], (char *const *)arguments);
    perror(arguments[0]);
    _exit(127);
}

static bool has_exited(pid_t child, int *status) {
    int raw;
    if (waitpid(child, &raw, WNOHANG) != child)
        return false;
    *status = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    return true;
}

int background_await_exit(pid_t child) {
    require(child > 0);
    int status;
    for (uint64_t end = test_clock_ms() + PATIENCE_MS; !has_exited(child, &status);) {
        if (test_clock_ms() > end)
            kill(child, SIGKILL);
        test_sleep_ms(LOOK_EVERY_MS);
    }
    return status;
}

navgated *navgated_new(void) {
    static unsigned count;
    navgated *daemon = keep_until_exit(NEW(navgated, 1));
    count++;
    daemon->config_path = scratch_path(keep_until_exit(memory_format("navgated-%u.json", count)));
    daemon->log_path = scratch_path(keep_until_exit(memory_format("navgated-%u.log", count)));
    daemon->secret_path = scratch_path(keep_until_exit(memory_format("navgated-%u.secret", count)));
    int fd = open(daemon->secret_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    require(fd >= 0 && dprintf(fd, "%s\n", TEST_SECRET) > 0 && close(fd) == 0);
    if (count == 1)
        scratch_file("navgated-flat.obj",
                     "v 0 0 0\nv 0 0 100\nv 100 0 100\nv 100 0 0\nf 1 2 3 4\n");
    return daemon;
}

static void set_default(cJSON *object, const char *key, cJSON *value) {
    if (cJSON_GetObjectItemCaseSensitive(object, key))
        cJSON_Delete(value);
    else
        cJSON_AddItemToObject(object, key, value);
}

static void write_config(const navgated *daemon, cJSON *config) {
    char *text = cJSON_Print(config);
    problem why;
    require(text && file_write_atomically(daemon->config_path, text, strlen(text), &why));
    cJSON_free(text);
    cJSON_Delete(config);
}

static void configure(navgated *daemon, const char *settings, va_list arguments) {
    char *members;
    require(vasprintf(&members, settings, arguments) >= 0);
    char *text = keep_until_exit(memory_format("{%s}", members));
    free(members);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    cJSON *config = cJSON_Parse(text);
    if (!config)
        stop_test(__FILE__, __LINE__, text);
    set_default(config, "maps", cJSON_Parse("{\"flat\": \"navgated-flat.obj\"}"));
    set_default(config, "control_secret_file", cJSON_CreateString(daemon->secret_path));
    set_default(config, "drain_seconds", cJSON_CreateNumber(0));
    set_default(config, "listen", cJSON_CreateObject());
    for (const char *const *name = JSON_NAMES("clients", "control", "admin"); *name; name++)
        set_default(cJSON_GetObjectItem(config, "listen"), *name,
                    cJSON_CreateString("127.0.0.1:0"));
    write_config(daemon, config);
}

void navgated_configure(navgated *daemon, const char *settings, ...) {
    va_list arguments;
    va_start(arguments, settings);
    configure(daemon, settings, arguments);
    va_end(arguments);
}

void navgated_fake_clock(navgated *daemon) {
    daemon->clock_path = keep_until_exit(memory_format("%s.clock", daemon->config_path));
    int fd = open(daemon->clock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    require(fd >= 0 && ftruncate(fd, sizeof(uint64_t)) == 0);
    void *shared = mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(shared != MAP_FAILED && close(fd) == 0);
    daemon->skipped_ms = shared;
}

void navgated_skip_ms(const navgated *daemon, uint64_t duration) {
    require(daemon->skipped_ms && daemon->pid > 0);
    *daemon->skipped_ms += duration;
    tgkill(daemon->pid, daemon->pid, FAKE_CLOCK_SIGNAL);
}

static pid_t start_on_fake_clock(const navgated *daemon, void (*in_child)(void)) {
    const char *library = program_path("../lib/fake_clock.so"), *asan = getenv("ASAN_OPTIONS");
    require(access(library, R_OK) == 0);
    const char *line[] = {
        "env",
        keep_until_exit(memory_format("LD_PRELOAD=%s", library)),
        keep_until_exit(memory_format(FAKE_CLOCK_VARIABLE "=%s", daemon->clock_path)),
        // ASan otherwise insists on being the first library.
        keep_until_exit(
            memory_format("ASAN_OPTIONS=%s:verify_asan_link_order=0", asan ? asan : "")),
        program_path("navgated"),
        "--config",
        daemon->config_path,
        NULL,
    };
    return background_start(line, daemon->log_path, in_child);
}

void navgated_spawn(navgated *daemon, void (*in_child)(void)) {
    require(daemon->pid == 0);
    const char *line[] = {program_path("navgated"), "--config", daemon->config_path, NULL};
    daemon->log_seen = 0;
    daemon->pid = daemon->clock_path ? start_on_fake_clock(daemon, in_child)
                                     : background_start(line, daemon->log_path, in_child);
}

static const char *text_at(const cJSON *line, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(line, key));
    return text ? text : "";
}

void navgated_await_ready(navgated *daemon) {
    const cJSON *ready = navgated_await_log(daemon, "ready");
    daemon->clients = text_at(ready, "clients");
    daemon->control = text_at(ready, "control");
    daemon->websocket = text_at(ready, "websocket");
    daemon->admin = text_at(ready, "admin");
}

navgated *navgated_start(const char *settings, ...) {
    navgated *daemon = navgated_new();
    va_list arguments;
    va_start(arguments, settings);
    configure(daemon, settings, arguments);
    va_end(arguments);
    navgated_spawn(daemon, NULL);
    navgated_await_ready(daemon);
    return daemon;
}

navgated *navgated_start_with_fake_clock(const char *settings, ...) {
    navgated *daemon = navgated_new();
    va_list arguments;
    va_start(arguments, settings);
    configure(daemon, settings, arguments);
    va_end(arguments);
    navgated_fake_clock(daemon);
    navgated_spawn(daemon, NULL);
    navgated_await_ready(daemon);
    return daemon;
}

const char *navgated_log(const navgated *daemon) {
    return text_so_far(daemon->log_path);
}

static cJSON *next_log_line(navgated *daemon, const char *event) {
    const char *log = navgated_log(daemon), *start = log + daemon->log_seen;
    for (const char *end; (end = strchr(start, '\n')); start = end + 1) {
        cJSON *line = cJSON_ParseWithLength(start, (size_t)(end - start));
        daemon->log_seen = (size_t)(end + 1 - log);
        if (strcmp(text_at(line, "event"), event) == 0)
            return line;
        cJSON_Delete(line);
    }
    return NULL;
}

const cJSON *navgated_await_log(navgated *daemon, const char *event) {
    for (uint64_t end = test_clock_ms() + PATIENCE_MS;; test_sleep_ms(LOOK_EVERY_MS)) {
        if (daemon->pid && has_exited(daemon->pid, &daemon->status))
            daemon->pid = 0;
        cJSON *line = next_log_line(daemon, event);
        if (line)
            return keep_until_exit(line);
        if (daemon->pid == 0 || test_clock_ms() > end)
            fail_showing(daemon->log_path,
                         keep_until_exit(memory_format("the daemon logs \"%s\"", event)));
    }
}

int navgated_await_exit(navgated *daemon) {
    if (daemon->pid)
        daemon->status = background_await_exit(daemon->pid);
    daemon->pid = 0;
    return daemon->status;
}

void navgated_stop(navgated *daemon) {
    if (daemon->pid)
        kill(daemon->pid, SIGTERM);
    if (navgated_await_exit(daemon) != 0)
        fail_showing(daemon->log_path,
                     keep_until_exit(memory_format("exit status %d == 0", daemon->status)));
}

void navgated_stop_or_exit(navgated *daemon) {
    if (daemon->pid)
        kill(daemon->pid, SIGTERM);
    if (navgated_await_exit(daemon) == 0)
        return;
    fprintf(stderr, "%s\nnavgated's exit status is %d\n", navgated_log(daemon), daemon->status);
    exit(EXIT_FAILURE);
}

void navgated_kill(navgated *daemon) {
    require(daemon->pid > 0 && kill(daemon->pid, SIGKILL) == 0);
    if (navgated_await_exit(daemon) != 128 + SIGKILL)
        fail_showing(daemon->log_path, "the daemon ran until it was killed");
}

static void spawn_in_place_of(const navgated *daemon, navgated *next) {
    cJSON *config = cJSON_Parse(text_so_far(daemon->config_path));
    cJSON *listen = cJSON_GetObjectItem(config, "listen");
    cJSON_ReplaceItemInObject(listen, "clients", cJSON_CreateString(daemon->clients));
    cJSON_ReplaceItemInObject(listen, "control", cJSON_CreateString(daemon->control));
    cJSON_ReplaceItemInObject(listen, "admin", cJSON_CreateString(daemon->admin));
    if (*daemon->websocket)
        cJSON_ReplaceItemInObject(listen, "websocket", cJSON_CreateString(daemon->websocket));
    write_config(next, config);
    navgated_spawn(next, NULL);
}

void navgated_restart(navgated *daemon) {
    spawn_in_place_of(daemon, daemon);
    navgated_await_ready(daemon);
}

navgated *navgated_succeed(const navgated *daemon) {
    navgated *next = navgated_new();
    spawn_in_place_of(daemon, next);
    return next;
}

const char *navgated_await_journal(navgated *daemon) {
    const cJSON *line = navgated_await_log(daemon, "journal_started");
    return keep_until_exit(
        memory_format("%s", cJSON_GetStringValue(cJSON_GetObjectItem(line, "file"))));
}

double process_cpu_seconds(pid_t process) {
    clockid_t clock;
    struct timespec used;
    require(clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &used) == 0);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
