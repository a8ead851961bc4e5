#include "daemon/resources.h"

#include "base/log.h"
#include "journal/disk.h"
#include "maps/faults.h"
#include "state/folder.h"

// The quick checks come before the maps, which may take seconds.
static bool check_keys(const config *settings, tls_context **tls, problem *why) {
    if (!secret_check(settings->secret_file, why))
        return FAIL_WITHIN(why, "control_secret_file");
    if (settings->certificate_file &&
        !(*tls = tls_server_context(settings->certificate_file, settings->key_file, why)))
        return FAIL_WITHIN(why, "listen.tls");
    return true;
}

static void log_notes(const map_generation *map) {
    note_array notes = {0};
    list_file_notes(map_plan_of(map), &notes);
    const nav_surface *surface = map_surface(map);
    uint32_t loose = 0;
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *peer = &surface->links.items[i];
        loose += peer->origin == NAV_LINK_STORED && !nav_link_is_attached(peer) &&
                 !map_part_placement(map, peer->part).removed;
    }
    if (loose) {
        array_push(&notes, {0});
        problem_set(array_last(&notes),
                    "links that reach no ground: %u; navgate inspect lists them", loose);
    }
    for (uint32_t i = 0; i < notes.count; i++)
        LOG(LEVEL_WARN, "map_note", log_text("map", map_name(map)),
            log_text("detail", notes.items[i].text));
    array_free(&notes);
}

static bool load_all_but_secret(config *settings, const catalog *previous, resources *out,
                                problem *why) {
    *out = (resources){0};
    if (check_keys(settings, &out->tls, why))
        out->catalog = catalog_load(settings, previous, why);
    else
        config_free(settings);
    for (uint32_t i = 0; out->catalog && i < out->catalog->config->maps.count; i++)
        log_notes(out->catalog->maps[i]);
    return out->catalog;
}

bool resources_load(config *settings, const catalog *previous, resources *out, problem *why) {
    bool ok = load_all_but_secret(settings, previous, out, why) &&
              (secret_load(settings->secret_file, &out->secret, why) ||
               FAIL_WITHIN(why, "control_secret_file"));
    if (!ok)
        resources_free(out);
    return ok;
}

bool resources_check(config *settings, problem *why) {
    if (settings->journal_directory && !journal_folder_check(settings->journal_directory, why)) {
        config_free(settings);
        return FAIL_WITHIN(why, "journal.directory");
    }
    if (settings->state_directory && !folder_check(settings->state_directory, why)) {
        config_free(settings);
        return false;
    }
    resources loaded;
    bool ok = load_all_but_secret(settings, NULL, &loaded, why);
    resources_free(&loaded);
    return ok;
}

void resources_free(resources *self) {
    catalog_free(self->catalog);
    tls_context_free(self->tls);
    *self = (resources){0};
}
