// Every label comes from a fixed list, never from a config or a request.
#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "daemon/admin.h"
#include "maps/generation.h"
#include "state/writer.h"

static void describe(FILE *out, const char *name, const char *type, const char *help) {
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void single(FILE *out, const char *name, const char *type, const char *help, double value) {
    describe(out, name, type, help);
    fprintf(out, "%s %.15g\n", name, value);
}

static void gauge(FILE *out, const char *name, const char *help, uint64_t value) {
    single(out, name, "gauge", help, (double)value);
}

static void counter(FILE *out, const char *name, const char *help, uint64_t value) {
    single(out, name, "counter", help, (double)value);
}

static void labelled(FILE *out, const char *name, const char *type, const char *help,
                     const char *label, const char *const *texts, const metric *values,
                     size_t count) {
    describe(out, name, type, help);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s{%s=\"%s\"} %" PRIu64 "\n", name, label, texts[i], metric_get(&values[i]));
}

static void by_port(FILE *out, const char *name, const char *type, const char *help,
                    const metric values[PEER_PORT_COUNT]) {
    labelled(out, name, type, help, "port", port_names, values, PEER_PORT_COUNT);
}

static void by_reason(FILE *out, const char *name, const char *help, reason_code first,
                      const metric values[PEER_PORT_COUNT][REASON_COUNT]) {
    describe(out, name, "counter", help);
    for (port_kind port = 0; port < PEER_PORT_COUNT; port++)
        for (reason_code reason = first; reason < REASON_COUNT; reason++)
            fprintf(out, "%s{port=\"%s\",reason=\"%s\"} %" PRIu64 "\n", name, port_names[port],
                    reason_name(reason), metric_get(&values[port][reason]));
}

static void times(FILE *out, const char *name, const char *help, const histogram *values) {
    describe(out, name, "histogram", help);
    uint64_t count = 0;
    for (uint32_t bucket = 0; bucket + 1 < HISTOGRAM_BUCKETS; bucket++) {
        count += metric_get(&values->buckets[bucket]);
        fprintf(out, "%s_bucket{le=\"%.9g\"} %" PRIu64 "\n", name,
                (double)histogram_bound_ns(bucket) / 1e9, count);
    }
    count += metric_get(&values->buckets[HISTOGRAM_BUCKETS - 1]);
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum %.9f\n%s_count %" PRIu64 "\n", name,
            count, name, (double)metric_get(&values->sum_ns) / 1e9, name, count);
}

static void write_moves(FILE *out, const metrics *counts) {
    static const char *const corrections[CORRECTION_KIND_COUNT] = {
        "source_replaced", "target_snapped", "speed_clamped", "cut_short"};
    const char *strategies[STRATEGY_COUNT];
    for (uint32_t strategy = 0; strategy < STRATEGY_COUNT; strategy++)
        strategies[strategy] = strategy_name(strategy);
    labelled(out, "navgate_moves_total", "counter", "Moves committed.", "strategy", strategies + 1,
             counts->moves + 1, STRATEGY_COUNT - 1);
    labelled(out, "navgate_corrections_total", "counter", "Moves that differ from their request.",
             "kind", corrections, counts->corrections, CORRECTION_KIND_COUNT);
    counter(out, "navgate_violations_total", "Claimed positions that were not believed.",
            metric_get(&counts->violations));
    by_reason(out, "navgate_refusals_total", "Moves and requests refused.", REASON_MALFORMED,
              counts->refusals);
}

static void write_connections(FILE *out, const metrics *counts) {
    by_port(out, "navgate_connections", "gauge", "Authenticated connections.", counts->connections);
    by_port(out, "navgate_unauthenticated_connections", "gauge",
            "Connections that have shown no ticket or secret yet.", counts->strangers);
    by_reason(out, "navgate_disconnects_total", "Connections ended; none means by the peer.",
              REASON_NONE, counts->disconnects);
    by_port(out, "navgate_received_bytes_total", "counter", "Bytes read.", counts->received_bytes);
    by_port(out, "navgate_sent_bytes_total", "counter", "Bytes written.", counts->sent_bytes);
    by_port(out, "navgate_unsent_bytes", "gauge", "Bytes waiting for peers to read.",
            counts->unsent_bytes);
    by_port(out, "navgate_holds_total", "counter",
            "Pauses in reading from a client that floods or a battle server that does not read.",
            counts->holds);
}

static void write_times(FILE *out, const metrics *counts) {
    times(out, "navgate_client_message_seconds", "Time to decode and judge a client's message.",
          &counts->client_message_time);
    times(out, "navgate_control_request_seconds", "Time on the loop for a control request.",
          &counts->control_request_time);
    times(out, "navgate_turn_seconds",
          "Time from a turn's first read until its frames are written.", &counts->pass_time);
    times(out, "navgate_job_wait_seconds", "Time that a search or placement waited for a worker.",
          &counts->job_wait);
    times(out, "navgate_job_run_seconds", "Time that a worker took over one.", &counts->job_time);
    gauge(out, "navgate_jobs", "Searches and placements waiting or running.",
          metric_get(&counts->jobs));
}

static void write_contents(FILE *out, const metrics *counts) {
    gauge(out, "navgate_rooms", "Open rooms.", metric_get(&counts->rooms));
    counter(out, "navgate_rooms_abandoned_total", "Rooms closed because nobody used them.",
            metric_get(&counts->rooms_abandoned));
    gauge(out, "navgate_rooms_late", "Rooms that have more work than their share of the loop.",
          metric_get(&counts->rooms_late));
    counter(out, "navgate_rooms_fell_behind_total", "Times that a room has begun to run late.",
            metric_get(&counts->rooms_fell_behind));
    counter(out, "navgate_stalls_total",
            "Times that the daemon was kept from reading for over 200 ms.",
            metric_get(&counts->stalls));
    gauge(out, "navgate_agents", "Agents in all rooms.", metric_get(&counts->agents));
    counter(out, "navgate_crowd_passes_total",
            "Times that a body has walked through others as a last resort.",
            metric_get(&counts->crowd_passes));
    counter(out, "navgate_sight_lines_total", "Lines of sight that rooms have traced.",
            metric_get(&counts->sight_lines));
    gauge(out, "navgate_obstacles", "Obstacles in all rooms.", metric_get(&counts->obstacles));
    gauge(out, "navgate_zones", "Zones in all rooms.", metric_get(&counts->zones));
    counter(out, "navgate_crossings_total", "Enterings and leavings of zones.",
            metric_get(&counts->crossings));
    counter(out, "navgate_crossings_missed_total", "Crossings that a room had no space to keep.",
            metric_get(&counts->crossings_missed));
    gauge(out, "navgate_gliding_parts", "Parts that are gliding, in all rooms.",
          metric_get(&counts->gliding_parts));
    gauge(out, "navgate_maps", "Maps that the config names.", metric_get(&counts->maps));
    gauge(out, "navgate_generations", "Map generations that the config, rooms and jobs hold.",
          map_generations_alive());
    labelled(out, "navgate_reloads_total", "counter", "Reloads.", "result",
             (const char *const[]){"failed", "ok"}, counts->reloads, 2);
    gauge(out, "navgate_last_reload_failed", "1 while the files on disk could not be loaded.",
          metric_get(&counts->last_reload_failed));
}

static void write_daemon(FILE *out, const daemon_status *status) {
    describe(out, "navgate_build_info", "gauge", "The daemon's version.");
    fputs("navgate_build_info{version=\"" NAVGATE_VERSION "\"} 1\n", out);
    gauge(out, "navgate_ready", "1 unless loading or draining.", status->phase == PHASE_SERVING);
    uint64_t beat = metric_get(&status->heartbeat_ns);
    single(out, "navgate_heartbeat_age_seconds", "gauge",
           "Time since the loop's heartbeat, which is due every second.",
           (double)(stopwatch_ns() - beat) / 1e9);
    counter(out, "navgate_log_lines_dropped_total", "Log lines lost to a rate or a full queue.",
            log_dropped_lines());
    journal_counts journals = journal_store_counts(status->journals);
    counter(out, "navgate_journals_started_total", "Journals begun.", journals.started);
    counter(out, "navgate_journals_cut_short_total", "Journals that lost their tail.",
            journals.cut_short);
    counter(out, "navgate_journal_written_bytes_total", "Bytes of journal written.",
            journals.written_bytes);
    gauge(out, "navgate_journal_queued_bytes", "Bytes of journal waiting for the disk.",
          journals.queued_bytes);
}

static void write_state(FILE *out, const metrics *counts) {
    writer_counts writes = writer_count();
    counter(out, "navgate_checkpoints_total", "Checkpoints of rooms.",
            metric_get(&counts->checkpoints));
    counter(out, "navgate_state_written_bytes_total", "Bytes written to rooms' files.",
            writes.written_bytes);
    gauge(out, "navgate_state_queued_bytes", "Bytes of state waiting for the disk.",
          writes.queued_bytes);
    counter(out, "navgate_state_write_failures_total",
            "Writes of state that failed or were given up on.", writes.failures);
    counter(out, "navgate_rooms_restored_total", "Rooms restored at start-up, or imported.",
            metric_get(&counts->rooms_restored));
    counter(out, "navgate_rooms_not_restored_total", "Rooms' files that were refused at start-up.",
            metric_get(&counts->rooms_not_restored));
}

static void write_descriptors(FILE *out) {
    gauge(out, "process_max_fds", "The limit on open files.", descriptors_allowed());
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    uint64_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    gauge(out, "process_open_fds", "Open files.", count - 1);
}

static void write_memory(FILE *out) {
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return;
    char line[128], *after_size;
    if (fgets(line, sizeof line, file) && strtoull(line, &after_size, 10))
        gauge(out, "process_resident_memory_bytes", "Resident memory.",
              strtoull(after_size, NULL, 10) * (unsigned)getpagesize());
    fclose(file);
}

static void write_process(FILE *out, const daemon_status *status) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    single(out, "process_cpu_seconds_total", "counter", "CPU time of all threads.",
           (double)used.tv_sec + (double)used.tv_nsec / 1e9);
    gauge(out, "process_start_time_seconds", "When it started, since 1970.", status->started_at);
    write_descriptors(out);
    write_memory(out);
}

char *metrics_text(const daemon_status *status) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    write_moves(out, &status->counts);
    write_connections(out, &status->counts);
    write_times(out, &status->counts);
    write_contents(out, &status->counts);
    write_daemon(out, status);
    write_state(out, &status->counts);
    write_process(out, status);
    fclose(out);
    return text;
}
