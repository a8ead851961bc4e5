#include "config/names.h"

static const mesh_label *find_in(const map_plan *plan, const editor_name *wanted) {
    return wanted->use == NAMES_AGENT_TYPE ? map_plan_find_agent_type(plan, wanted->name)
                                           : map_plan_find_area(plan, wanted->name);
}

static bool has_area_names(const map_plan *plan) {
    for (uint32_t i = 0; i < plan->meshes.count; i++)
        if (plan->meshes.items[i].content.area_labels.count)
            return true;
    return false;
}

static bool is_unknown(const config *settings, const editor_name *wanted, problem *why) {
    static const char *const keys[] = {
        [NAMES_AREA] = "areas", [NAMES_COST] = "costs", [NAMES_AGENT_TYPE] = "agent_type"};
    return FAIL(why,
                "profiles.%s.%s: \"%s\" is not an %s of any map; navgate inspect lists a Unity "
                "scene's names, and other maps have only numbers",
                settings->profiles.items[wanted->profile].name, keys[wanted->use], wanted->name,
                wanted->use == NAMES_AGENT_TYPE ? "agent type" : "area");
}

bool names_apply(const config *settings, const map_plan *plans, const map_plan *own,
                 agent_profile *profiles, problem *why) {
    for (uint32_t i = 0; i < settings->editor_names.count; i++) {
        const editor_name *wanted = &settings->editor_names.items[i];
        const mesh_label *here = find_in(own, wanted), *label = here;
        for (uint32_t k = 0; !label && k < settings->maps.count; k++)
            label = find_in(&plans[k], wanted);
        if (!label)
            return is_unknown(settings, wanted, why);
        nav_profile *ground = &profiles[wanted->profile].ground;
        if (wanted->use == NAMES_AGENT_TYPE)
            ground->agent_type = (nav_agent_type){true, label->id};
        else if (!here && has_area_names(own))
            continue; // This project has no such area, and that number is another's.
        else if (wanted->use == NAMES_AREA)
            ground->areas |= UINT64_C(1) << label->id;
        else
            ground->costs[label->id] = wanted->cost;
    }
    return true;
}

bool names_settle(config *settings, const char *path, problem *why) {
    if (!settings->editor_names.count)
        return true;
    map_plan own, *plans = NEW(map_plan, settings->maps.count);
    bool ok = map_plan_read(path, &own, why), knows_all = true;
    for (uint32_t i = 0; i < settings->editor_names.count; i++)
        knows_all &= find_in(&own, &settings->editor_names.items[i]) != NULL;
    for (uint32_t i = 0; ok && !knows_all && i < settings->maps.count; i++)
        ok = map_plan_read(settings->maps.items[i].path, &plans[i], why);
    ok = ok && names_apply(settings, plans, &own, settings->profiles.items, why);
    for (uint32_t i = 0; i < settings->maps.count; i++)
        map_plan_free(&plans[i]);
    map_plan_free(&own);
    free(plans);
    return ok;
}
