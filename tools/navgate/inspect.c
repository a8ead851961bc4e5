#include "maps/faults.h"
#include "navgate/inspect/gaps.h"
#include "navgate/inspect/scenes.h"
#include "navgate/result.h"
#include "navgate/terminal.h"
#include "navgate/trip.h"

// Of each kind, in the text form; the JSON has them all.
#define LISTED_LIMIT 20

// Of the files' own polygons, not of the surface made from them.
typedef struct figures {
    uint32_t polygons, disabled;
    double area;
    uint64_t areas;
    point3 bounds[2];
} figures;

static void include_point(figures *sum, point3 p) {
    point3 *low = &sum->bounds[0], *high = &sum->bounds[1];
    *low = (point3){fmin(low->x, p.x), fmin(low->y, p.y), fmin(low->z, p.z)};
    *high = (point3){fmax(high->x, p.x), fmax(high->y, p.y), fmax(high->z, p.z)};
}

static void add_part(const map_generation *map, uint32_t part, figures *sum) {
    const map_plan *plan = map_plan_of(map);
    const mesh *content = map_plan_mesh(plan, part);
    uint64_t areas = plan->parts.items[part].areas;
    transform placement = map_part_transform(map, part), turn = placement;
    turn.offset = (point3){0};
    sum->polygons += content->polygons.count;
    for (uint32_t i = 0; i < content->polygons.count; i++) {
        const mesh_polygon *polygon = &content->polygons.items[i];
        sum->disabled += polygon->disabled;
        sum->areas |= areas ? areas : polygon->areas;
        sum->area += fabs(transform_apply(&turn, mesh_polygon_normal(content, polygon)).y) / 2;
        for (uint32_t k = 0; k < polygon->corner_count; k++) {
            uint32_t vertex = content->corners.items[polygon->first_corner + k];
            include_point(sum, transform_apply(&placement, content->vertices.items[vertex]));
        }
    }
}

// One that is wholly disabled is no ground.
static uint32_t count_islands(const nav_surface *surface) {
    uint32_t *labels = NEW(uint32_t, surface->regions.count);
    index_array used = {0};
    nav_label_islands(surface, labels);
    for (uint32_t i = 0; i < surface->regions.count; i++)
        if (!surface->regions.items[i].disabled)
            array_push(&used, labels[i]);
    indices_sort_unique(&used);
    free(used.items);
    free(labels);
    return used.count;
}

static void add_figures(const map_generation *map, cJSON *report) {
    figures sum = {.bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
    for (uint32_t part = 0; part < map_part_count(map); part++)
        if (!map_part_placement(map, part).removed)
            add_part(map, part, &sum);
    cJSON_AddNumberToObject(report, "polygons", sum.polygons);
    cJSON_AddNumberToObject(report, "disabled_polygons", sum.disabled);
    cJSON_AddNumberToObject(report, "area_m2", round(sum.area * 100) / 100);
    cJSON *bounds = cJSON_AddArrayToObject(report, "bounds");
    for (int end = 0; end < 2; end++)
        cJSON_AddItemToArray(bounds, result_point(point3_in_range(sum.bounds[end])
                                                      ? point3_to_mm(sum.bounds[end])
                                                      : (vec3){0}));
    cJSON_AddNumberToObject(report, "islands", count_islands(map_surface(map)));
    cJSON *areas = cJSON_AddArrayToObject(report, "areas");
    for (int area = 0; area < MESH_AREA_COUNT; area++)
        if (sum.areas >> area & 1)
            cJSON_AddItemToArray(areas, cJSON_CreateNumber(area));
}

static void add_links(const map_generation *map, cJSON *report) {
    const nav_surface *surface = map_surface(map);
    cJSON *faults = cJSON_CreateArray();
    uint32_t count = 0, unattached = 0;
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        if (!link_is_listed(map, i))
            continue;
        count++;
        if (nav_link_is_attached(link))
            continue;
        unattached++;
        cJSON *entry = result_add_entry(faults);
        char *label = link_label(map, i);
        cJSON_AddStringToObject(entry, "link", label);
        free(label);
        cJSON_AddItemToObject(entry, "start", result_point(link->ends[0]));
        cJSON_AddItemToObject(entry, "end", result_point(link->ends[1]));
        // A manifest's link gets this far only if a part that it needs is not there yet.
        cJSON_AddStringToObject(entry, "reason",
                                link->origin == NAV_LINK_PLANNED
                                    ? "it waits for a part that starts out removed"
                                    : link_fault(map_plan_of(map), surface, i).text);
    }
    cJSON_AddNumberToObject(report, "links", count);
    cJSON_AddNumberToObject(report, "unattached_links", unattached);
    cJSON_AddItemToObject(report, "link_faults", faults);
}

static void add_parts_and_doors(const map_generation *map, cJSON *report) {
    const map_plan *plan = map_plan_of(map);
    cJSON *parts = cJSON_AddArrayToObject(report, "parts");
    for (uint32_t i = 0; i < plan->parts.count; i++) {
        const map_part *part = &plan->parts.items[i];
        cJSON *entry = result_add_entry(parts);
        cJSON_AddStringToObject(entry, "name", part->name);
        cJSON_AddStringToObject(entry, "format", map_plan_mesh(plan, i)->format);
        cJSON_AddNumberToObject(entry, "polygons", map_plan_mesh(plan, i)->polygons.count);
        cJSON_AddItemToObject(entry, "position",
                              result_point(point3_to_mm(part->placement.position)));
        cJSON_AddBoolToObject(entry, "removed", part->placement.removed);
        if (part->agent_type.is_set)
            cJSON_AddNumberToObject(entry, "agent_type", part->agent_type.id);
    }
    cJSON *doors = cJSON_AddArrayToObject(report, "doors");
    for (uint32_t i = 0; i < plan->doors.count; i++) {
        cJSON *entry = result_add_entry(doors);
        cJSON_AddStringToObject(entry, "name", plan->doors.items[i].name);
        cJSON_AddBoolToObject(entry, "closed", plan->doors.items[i].closed);
    }
}

static void add_gaps_and_notes(const map_generation *map, cJSON *report) {
    gap_array gaps = {0};
    bool is_whole = find_gaps(map, &gaps);
    cJSON *list = cJSON_AddArrayToObject(report, "unjoined");
    for (uint32_t i = 0; i < gaps.count; i++) {
        const part_gap *gap = &gaps.items[i];
        cJSON *entry = result_add_entry(list);
        const char *names[] = {map_part_name(map, gap->parts[0]),
                               map_part_name(map, gap->parts[1])};
        cJSON_AddItemToObject(entry, "parts", cJSON_CreateStringArray(names, 2));
        cJSON_AddStringToObject(entry, "reason", gap->reason.text);
        cJSON_AddItemToObject(entry, "start", result_point(gap->ends[0]));
        cJSON_AddItemToObject(entry, "end", result_point(gap->ends[1]));
    }
    array_free(&gaps);
    cJSON *notes = cJSON_AddArrayToObject(report, "notes");
    note_array found = {0};
    list_file_notes(map_plan_of(map), &found);
    for (uint32_t i = 0; i < found.count; i++)
        cJSON_AddItemToArray(notes, cJSON_CreateString(found.items[i].text));
    array_free(&found);
    if (!is_whole)
        cJSON_AddItemToArray(notes,
                             cJSON_CreateString("more parts may be unjoined than are listed; "
                                                "join these and inspect again"));
}

static const cJSON *field(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void print_numbers(const cJSON *list, const char *separator) {
    for (const cJSON *item = list->child; item; item = item->next)
        printf("%.9g%s", item->valuedouble, item->next ? separator : "");
}

static void print_part(const cJSON *part) {
    int polygons = field(part, "polygons")->valueint;
    printf("%s: %s, %d polygon%s, at ", field(part, "name")->valuestring,
           field(part, "format")->valuestring, polygons, polygons == 1 ? "" : "s");
    print_numbers(field(part, "position"), ",");
    if (field(part, "agent_type"))
        printf(", for agent type %d", field(part, "agent_type")->valueint);
    fputs(cJSON_IsTrue(field(part, "removed")) ? ", removed" : "", stdout);
}

static void print_door(const cJSON *door) {
    printf("%s: %s", field(door, "name")->valuestring,
           cJSON_IsTrue(field(door, "closed")) ? "closed" : "open");
}

static void print_surface(const cJSON *surface) {
    printf("%s: %d polygons, %.2f m2", field(surface, "name")->valuestring,
           field(surface, "polygons")->valueint, field(surface, "area_m2")->valuedouble);
    if (field(surface, "agent_type"))
        printf(", for agent type %d", field(surface, "agent_type")->valueint);
}

static void print_obstacle(const cJSON *obstacle) {
    printf("%s: id %.0f, at ", field(obstacle, "name")->valuestring,
           field(obstacle, "obstacle_id")->valuedouble);
    print_numbers(field(obstacle, "center"), ",");
}

static void print_label(const cJSON *label) {
    printf("%d: %s", field(label, "id")->valueint, field(label, "name")->valuestring);
    if (field(label, "cost"))
        printf(", at a cost of %g", field(label, "cost")->valuedouble);
}

static void print_link_fault(const cJSON *fault) {
    printf("%s: %s", field(fault, "link")->valuestring, field(fault, "reason")->valuestring);
}

static void print_gap(const cJSON *gap) {
    const cJSON *first = field(gap, "parts")->child;
    printf("\"%s\" and \"%s\" do not join: %s", first->valuestring, first->next->valuestring,
           field(gap, "reason")->valuestring);
}

static void print_note(const cJSON *note) {
    fputs(note->valuestring, stdout);
}

static void print_list(const cJSON *report, const char *key, text_style colour,
                       void (*print_item)(const cJSON *)) {
    const cJSON *list = field(report, key), *item = list->child;
    for (int i = 0; item && i < LISTED_LIMIT; i++, item = item->next) {
        printf("%s%-18s%s", style(stdout, colour), i ? "" : key, style(stdout, STYLE_PLAIN));
        print_item(item);
        putchar('\n');
    }
    if (item)
        printf("%-18sand %d more; --json lists them\n", "",
               cJSON_GetArraySize(list) - LISTED_LIMIT);
}

static void print_as_text(const cJSON *report) {
    printf("%-18s%s\n", "version", field(report, "version")->valuestring);
    printf("%-18s%d", "polygons", field(report, "polygons")->valueint);
    if (field(report, "disabled_polygons")->valueint)
        printf(", %d of them disabled", field(report, "disabled_polygons")->valueint);
    printf("\n%-18s%.2f\n%-18s", "area_m2", field(report, "area_m2")->valuedouble, "bounds");
    print_numbers(field(report, "bounds")->child, ",");
    fputs(" to ", stdout);
    print_numbers(field(report, "bounds")->child->next, ",");
    printf("\n%-18s", "areas");
    print_numbers(field(report, "areas"), ", ");
    putchar('\n');
    static const char *const counts[] = {"islands", "links", "unattached_links"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        printf("%-18s%d\n", counts[i], field(report, counts[i])->valueint);
    print_list(report, "parts", STYLE_PLAIN, print_part);
    print_list(report, "doors", STYLE_PLAIN, print_door);
    print_list(report, "surfaces", STYLE_PLAIN, print_surface);
    print_list(report, "obstacles", STYLE_PLAIN, print_obstacle);
    print_list(report, "area_names", STYLE_PLAIN, print_label);
    print_list(report, "agent_types", STYLE_PLAIN, print_label);
    print_list(report, "link_faults", STYLE_RED, print_link_fault);
    print_list(report, "unjoined", STYLE_YELLOW, print_gap);
    print_list(report, "notes", STYLE_YELLOW, print_note);
}

static int run(const invocation *call) {
    const char *path = call->operands.items[0];
    problem why;
    progress_show("Loading the map", 0, 0);
    const map_generation *map =
        map_load_with(path, path, NULL, 0, (map_options){.without_tables = true}, &why);
    if (!map)
        return command_fail(call, "%s", why.text);
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "version", map_version(map));
    add_figures(map, report);
    add_links(map, report);
    add_parts_and_doors(map, report);
    add_scene_contents(map, report);
    add_gaps_and_notes(map, report);
    map_release(map);
    progress_clear();
    if (call->json) {
        print_json(report);
    } else {
        print_as_text(report);
        cJSON_Delete(report);
    }
    return EXIT_SUCCESS;
}

static const command inspect = {
    .name = "inspect",
    .summary = "Check a map, and give its version and figures",
    .operands = "MAP",
    .min_operands = 1,
    .max_operands = 1,
    .details = "MAP is a Unity or Godot scene, a navmesh file or a manifest. The report also says\n"
               "which links reach no ground, why parts do not join, and what was not imported.",
    .example = "navgate inspect navdata/arena.json --json",
    .has_json = true,
    .run = run,
};
REGISTER_COMMAND(inspect)
