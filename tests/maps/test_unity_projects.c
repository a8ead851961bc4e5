// Scenes of real projects, against figures that were worked out without this code.
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "nav/route.h"
#include "support/map_files.h"
#include "support/navgated.h"

#define TEXT(...) ((const char *)keep_until_exit(memory_format(__VA_ARGS__)))
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `item`.
#define EACH(item, parent, key)                                                                    \
    for (const cJSON *item = json_at(parent, key)->child; item; (item) = (item)->next)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct sample {
    const cJSON *expected;
    const char *path;
    bool is_2d;
} sample;

static point3 point_of(const sample *s, const cJSON *numbers) {
    point3 p = {number_at(numbers, "0"), number_at(numbers, "1"), number_at(numbers, "2")};
    return s->is_2d ? (point3){p.x, -p.z, p.y} : p;
}

static bool is_at(point3 p, point3 q) {
    return fabs(p.x - q.x) < 0.002 && fabs(p.y - q.y) < 0.002 && fabs(p.z - q.z) < 0.002;
}

static void check_surface(const sample *s, const mesh *m, const cJSON *expected) {
    uint32_t found = 0;
    for (const mesh_surface *each = m->surfaces.items; each < m->surfaces.items + m->surfaces.count;
         each++)
        found += strcmp(each->name, text_at(expected, "name")) == 0 &&
                 each->polygon_count == number_at(expected, "polygons") &&
                 each->agent_type.id == number_at(expected, "agent_type") &&
                 fabs(each->area - number_at(expected, "area")) < 0.01 &&
                 is_at(each->min, point_of(s, json_at(expected, "bounds.0"))) &&
                 is_at(each->max, point_of(s, json_at(expected, "bounds.1")));
    assert_int_equal(found, 1);
}

// In these scenes, no walk between a link's ends is cheaper than a link.
static void check_link_is_used(const map_generation *map, uint32_t link) {
    const nav_link *own = &map_surface(map)->links.items[link];
    const nav_landing *landings = map_surface(map)->landings.items;
    nav_request request = {.from = landings[own->first_landing[0]].spots[0],
                           .to = landings[own->first_landing[1]].spots[0],
                           .budget = NAV_BUDGET_FULL};
    nav_scratch *scratch = nav_scratch_new();
    nav_path path = {0};
    assert_int_equal(nav_route(map_view(map, 0), scratch, &request, &path), NAV_COMPLETE);
    bool crosses = false;
    for (uint32_t i = 0; i < path.count; i++)
        crosses |= path.items[i].link != NAV_NONE;
    assert_true(crosses);
    array_free(&path);
    nav_scratch_free(scratch);
}

static void check_link(const sample *s, const map_generation *map, const cJSON *expected) {
    const nav_surface *surface = map_surface(map);
    uint32_t found = 0;
    for (uint32_t i = 0; i < surface->links.count; i++) {
        const nav_link *link = &surface->links.items[i];
        if (!link->name || strcmp(link->name, text_at(expected, "name")) != 0 ||
            link->agent_type.id != number_at(expected, "agent_type") ||
            !is_at(vec3_to_metres(link->ends[0]), point_of(s, json_at(expected, "start"))) ||
            !is_at(vec3_to_metres(link->ends[1]), point_of(s, json_at(expected, "end"))))
            continue;
        found++;
        assert_near(link->width, 1000 * number_at(expected, "width"), 1);
        assert_near(link->cost, number_at(expected, "cost"), 0);
        int area = (int)number_at(expected, "area");
        assert_int_equal(link->areas, 1u << area);
        assert_near(link->map_cost, number_at(s->expected, TEXT("area_table.%d.1", area)), 0);
        assert_int_equal(link->bidirectional, cJSON_IsTrue(json_at(expected, "bidirectional")));
        if (nav_link_is_attached(link))
            check_link_is_used(map, i);
    }
    assert_true(found);
}

static void check_obstacle(const sample *s, const map_generation *map, const cJSON *expected) {
    const map_plan *plan = map_plan_of(map);
    uint32_t i = 0;
    while (i < plan->obstacles.count &&
           strcmp(plan->obstacles.items[i].source->name, text_at(expected, "name")) != 0)
        i++;
    require(i < plan->obstacles.count);
    const nav_shape *shape = &plan->obstacles.items[i].shape;
    point3 centre = point_of(s, json_at(expected, "centre"));
    assert_true(is_at(vec3_to_metres(shape->centre), centre));
    assert_near(shape->radius ? 2 * shape->radius : shape->width,
                1000 * number_at(expected, "size.0"), 1);
    assert_near(shape->radius ? 2 * shape->radius : shape->length,
                1000 * number_at(expected, "size.2"), 1);
    if (!shape->radius)
        assert_near(atan2(shape->direction.x, shape->direction.z),
                    2 * asin(number_at(expected, "rotation.1")), 1e-4);
    assert_false(has_ground(map, centre.x, 0, centre.z));
}

static void check_sample(const sample *s) {
    const map_generation *map = must_load(s->path, NULL);
    const mesh *m = map_plan_mesh(map_plan_of(map), 0);
    double links = number_at(s->expected, "link_count");
    EACH(surface, s->expected, "surfaces") {
        check_surface(s, m, surface);
        links += number_at(surface, "baked_links");
    }
    EACH(link, s->expected, "links") {
        check_link(s, map, link);
    }
    EACH(obstacle, s->expected, "carving_obstacles") {
        check_obstacle(s, map, obstacle);
    }
    EACH(type, s->expected, "agent_types") {
        const mesh_label *label = map_plan_find_agent_type(map_plan_of(map), text_at(type, "0"));
        assert_true(label && label->id == strtol(type->string, NULL, 10));
    }
    assert_near(m->links.count, links, 0);
    assert_near(m->polygons.count, number_at(s->expected, "polygons"), 0);
    assert_near(m->obstacles.count, number_at(s->expected, "carving_count"), 0);
    map_release(map);
}

static void check_collection(const sample *s) {
    const cJSON *result =
        json_output(NAVGATE("collect", s->path, "-o", scratch_path(s->expected->string), "--json"));
    int count = 0;
    EACH(file, result, "files") {
        count += !strstr(file->valuestring, ".meta");
    }
    assert_int_equal(count, count_at(s->expected, "files"));
}

TEST(every_scene_gives_its_figures_links_and_obstacles) {
    const char *folder = sample_path("../projects");
    if (access(folder, R_OK) != 0)
        skip_because("the sample projects are missing; put them beside NAVMESHES");
    problem why;
    const cJSON *all = keep_until_exit(json_read_file(TEXT("%s/expected.json", folder), &why));
    require(all);
    uint32_t count = 0;
    for (const cJSON *expected = all->child; expected; expected = expected->next) {
        if (strncmp(expected->string, "unity-", 6) != 0)
            continue;
        print_message("%s\n", expected->string);
        sample s = {expected,
                    TEXT("%s/%s/%s", folder, expected->string, text_at(expected, "scene")),
                    strstr(text_at(expected, "surfaces.0.kind"), "Plus")};
        check_sample(&s);
        check_collection(&s);
        count++;
    }
    assert_true(count >= 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scene_gives_its_figures_links_and_obstacles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
