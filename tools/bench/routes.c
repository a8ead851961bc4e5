// Times our routes beside Detour's, on the same pairs and polygons, locating the ends included.
// Usage: bench-routes MESH [PUBLISHED.tsv]. Prints one row of a table for each kind of work, or
// only those whose names hold the text in the environment variable ROWS.

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "nav/locate.h"
#include "nav/polygon.h"
#include "support/route_dense.h"
#include "support/route_site.h"

#define LONG_PAIR_COUNT 1000
#define PAIR_COUNT 2000
#define ROUNDS 5
#define LEAST_SECONDS 0.05
// The dense search is slow, so the long routes that it checks share a few starts.
#define CHECKED_PAIR_COUNT 600
#define CHECKED_LONG_PAIRS_PER_START 100
#define DENSE_POINTS_PER_EDGE 16
#define CLAIM_LIMIT_MM 10000
#define DOOR_STRIDE 100
#define OBSTACLE_COUNT 200
#define DOORS_PER_ROOM 10
#define SAMPLE_RADIUS_MM 300
#define SAMPLE_HEIGHT_MM 1000

typedef struct pair {
    vec3 ends[2];
} pair;

typedef ARRAY(pair) pair_array;

typedef struct bench {
    route_site site;
    detour_reference *detour;
    uint32_t max_length;
    double *area_before; // Per polygon, and one more: the open ground in those before it.
} bench;

// Returns the route's length in millimetres if asked to, and a negative number if there is none.
typedef double router(bench *b, const pair *p, bool wants_length);

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// As a room asks: with the loop's budget, and again with a worker's if that was not enough.
static double route_ours(bench *b, const pair *p, bool wants_length) {
    nav_request request = {.budget = b->max_length ? NAV_BUDGET_FULL : NAV_BUDGET_QUICK,
                           .max_length = b->max_length};
    nav_expect_samples(b->site.view, p->ends[0], p->ends[1]);
    if (!nav_sample(b->site.view, p->ends[0], SAMPLE_RADIUS_MM, SAMPLE_HEIGHT_MM, &request.from) ||
        !nav_sample(b->site.view, p->ends[1], SAMPLE_RADIUS_MM, SAMPLE_HEIGHT_MM, &request.to))
        return -1;
    nav_outcome outcome = nav_route(b->site.view, b->site.scratch, &request, &b->site.path);
    request.budget = NAV_BUDGET_FULL;
    if (outcome == NAV_OUT_OF_BUDGET)
        outcome = nav_route(b->site.view, b->site.scratch, &request, &b->site.path);
    if (outcome != NAV_COMPLETE)
        return -1;
    return wants_length ? nav_path_length_xz(&b->site.path) : 0;
}

static double locate_ours(bench *b, const pair *p, bool wants_length) {
    (void)wants_length;
    nav_spot spot;
    nav_expect_samples(b->site.view, p->ends[0], p->ends[1]);
    return nav_sample(b->site.view, p->ends[0], SAMPLE_RADIUS_MM, SAMPLE_HEIGHT_MM, &spot) &&
           nav_sample(b->site.view, p->ends[1], SAMPLE_RADIUS_MM, SAMPLE_HEIGHT_MM, &spot);
}

static double route_detour(bench *b, const pair *p, bool wants_length) {
    point3 extents = {SAMPLE_RADIUS_MM / 1000.0, SAMPLE_HEIGHT_MM / 1000.0,
                      SAMPLE_RADIUS_MM / 1000.0};
    detour_route route = detour_reference_route(b->detour, vec3_to_metres(p->ends[0]),
                                                vec3_to_metres(p->ends[1]), extents);
    if (route.outcome != DETOUR_COMPLETE)
        return -1;
    return wants_length ? 1000 * detour_route_length_xz(&route) : 0;
}

static int compare_doubles(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

static double quantile(double *values, uint32_t count, double share) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(uint32_t)(share * (count - 1))];
}

// CPU microseconds for a route, over whole passes of all the pairs.
static double time_routes(bench *b, router *route, const pair_array *pairs) {
    double start = seconds(CLOCK_THREAD_CPUTIME_ID), taken = 0, count = 0;
    while (taken < LEAST_SECONDS) {
        for (uint32_t i = 0; i < pairs->count; i++)
            route(b, &pairs->items[i], false);
        count += pairs->count;
        taken = seconds(CLOCK_THREAD_CPUTIME_ID) - start;
    }
    return taken * 1e6 / count;
}

// The CPU clock is too slow to read for each route, so this takes the wall clock, and of two passes
// each pair's better time, which leaves out other programs' turns.
static double p99_of(bench *b, router *route, const pair_array *pairs) {
    double *times = NEW(double, pairs->count);
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < pairs->count; i++) {
            double start = seconds(CLOCK_MONOTONIC);
            route(b, &pairs->items[i], false);
            double taken = (seconds(CLOCK_MONOTONIC) - start) * 1e6;
            times[i] = pass && times[i] < taken ? times[i] : taken;
        }
    double p99 = quantile(times, pairs->count, 0.99);
    free(times);
    return p99;
}

static void print_agreement(bench *b, const pair_array *pairs) {
    double ours = 0, detours = 0, work = 0;
    uint32_t quick = 0, disputed = 0;
    for (const pair *p = pairs->items; p < pairs->items + pairs->count; p++) {
        double our = route_ours(b, p, true), their = route_detour(b, p, true);
        disputed += (our < 0) != (their < 0) && !(b->max_length && their > b->max_length);
        if (our >= 0 && their >= 0) {
            ours += our;
            detours += their;
        }
        work += nav_scratch_work(b->site.scratch);
        quick += nav_scratch_work(b->site.scratch) <= NAV_BUDGET_QUICK;
    }
    printf(" %7.4f %6.1f %5.1f%% %8u", detours > 0 ? ours / detours : 1, work / pairs->count,
           100.0 * quick / pairs->count, disputed);
}

// With uniform costs, the exact search gives the best; it is asked with a length limit.
static double best_cost(bench *b, dense_search *dense, nav_request request, double found) {
    const nav_view *view = b->site.view;
    if (!view->uniform_costs)
        return fmin(found, dense_search_cost(dense, request.from, request.to));
    request.max_length = (uint32_t)(nav_path_walk_length(&b->site.path)) + 1;
    bool is_found = nav_route(view, b->site.scratch, &request, &b->site.path) == NAV_COMPLETE;
    return is_found ? fmin(found, nav_path_length_xz(&b->site.path) * view->least_cost) : found;
}

static void print_excess(bench *b, const pair_array *pairs, bool shares_starts) {
    const nav_view *view = b->site.view;
    dense_search *dense = dense_search_new(view, view->uniform_costs ? 2 : DENSE_POINTS_PER_EDGE);
    double excesses[CHECKED_PAIR_COUNT] = {0}, sum = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < pairs->count && count < CHECKED_PAIR_COUNT; i++) {
        uint32_t start = i - (shares_starts ? i % CHECKED_LONG_PAIRS_PER_START : 0);
        nav_request request = {.budget = NAV_BUDGET_FULL};
        if (!nav_sample(view, pairs->items[start].ends[0], SAMPLE_RADIUS_MM, SAMPLE_HEIGHT_MM,
                        &request.from) ||
            !nav_sample(view, pairs->items[i].ends[1], SAMPLE_RADIUS_MM, SAMPLE_HEIGHT_MM,
                        &request.to) ||
            nav_route(view, b->site.scratch, &request, &b->site.path) != NAV_COMPLETE)
            continue;
        double found = view->uniform_costs ? nav_path_length_xz(&b->site.path) * view->least_cost
                                           : path_cost(view, &b->site.path);
        sum += excesses[count++] =
            found > 0 ? 100 * (found / best_cost(b, dense, request, found) - 1) : 0;
    }
    if (count)
        printf(" %6.3f%% %6.2f%%", sum / count, quantile(excesses, count, 0.99));
    dense_search_free(dense);
}

static void print_speed(bench *b, const pair_array *pairs) {
    double ours[ROUNDS], detours[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        detours[round] = time_routes(b, route_detour, pairs);
        ours[round] = time_routes(b, route_ours, pairs);
        ratios[round] = detours[round] / ours[round];
    }
    printf(" %6.1fx %7.2f %8.2f %9.1f", quantile(ratios, ROUNDS, 0.5), quantile(ours, ROUNDS, 0.5),
           time_routes(b, locate_ours, pairs), quantile(detours, ROUNDS, 0.5));
    printf(" %7.1f %10.1f", p99_of(b, route_ours, pairs), p99_of(b, route_detour, pairs));
}

static bool is_wanted(const char *work, const char *state) {
    const char *wanted = getenv("ROWS");
    char *name = memory_format("%s, %s", work, state);
    bool matches = !wanted || strstr(name, wanted);
    free(name);
    return matches;
}

// Takes the pairs over.
static void run(bench *b, const char *work, const char *state, pair_array pairs) {
    if (pairs.count && is_wanted(work, state)) {
        printf("  %-11s %-6s", work, state);
        print_speed(b, &pairs);
        print_agreement(b, &pairs);
        if (!b->max_length)
            print_excess(b, &pairs, !b->site.view->uniform_costs && strcmp(work, "long") == 0);
        putchar('\n');
        (void)fflush(stdout);
    }
    array_free(&pairs);
}

static double fan_area(const nav_polygon *polygon, uint32_t last) {
    return (double)nav_turn(polygon->edges[0].from, polygon->edges[last - 1].from,
                            polygon->edges[last].from);
}

static void measure_areas(bench *b) {
    const nav_surface *surface = b->site.surface;
    free(b->area_before);
    b->area_before = NEW(double, surface->polygon_count + 1);
    for (uint32_t i = 0; i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        b->area_before[i + 1] = b->area_before[i];
        for (uint32_t k = 2; k < polygon->edge_count && nav_is_open(b->site.view, i); k++)
            b->area_before[i + 1] += fan_area(polygon, k);
    }
}

// Any open ground is as likely as any other.
static nav_spot random_spot(const bench *b, random_state *random) {
    uint32_t low = 0, high = b->site.surface->polygon_count;
    double area = random_unit(random) * b->area_before[high];
    while (high - low > 1)
        *(b->area_before[(low + high) / 2] <= area ? &low : &high) = (low + high) / 2;
    const nav_polygon *polygon = nav_polygon_at(b->site.surface, low);
    uint32_t last = 2;
    for (area -= b->area_before[low];
         last + 1 < polygon->edge_count && area >= fan_area(polygon, last); last++)
        area -= fan_area(polygon, last);
    nav_point far = nav_point_between(nav_point_of(polygon->edges[last - 1].from),
                                      nav_point_of(polygon->edges[last].from), random_unit(random));
    nav_point point =
        nav_point_between(nav_point_of(polygon->edges[0].from), far, sqrt(random_unit(random)));
    return nav_spot_at(b->site.surface, low, nav_polygon_nearest(polygon, point));
}

static pair_array published_pairs(const char *path) {
    pair_array pairs = {0};
    published_routes published = published_routes_read(path);
    for (uint32_t i = 0; i < published.count; i++)
        array_push(&pairs, (pair){{published.items[i].ends[0], published.items[i].ends[1]}});
    array_free(&published);
    return pairs;
}

static pair_array far_pairs(const bench *b, bool reachable) {
    pair_array pairs = {0};
    random_state random = {1};
    uint32_t count = reachable ? LONG_PAIR_COUNT : LONG_PAIR_COUNT / 10;
    for (uint32_t tries = 0; tries < 100 * count && pairs.count < count; tries++) {
        nav_spot from = random_spot(b, &random), to = random_spot(b, &random);
        if (nav_reaches(b->site.view, from.polygon, to.polygon) == reachable)
            array_push(&pairs, (pair){{from.position, to.position}});
    }
    return pairs;
}

static pair_array near_pairs(const bench *b, route_range range) {
    pair_array pairs = {0};
    random_state random = {2};
    for (int tries = 0; tries < 100 * PAIR_COUNT && pairs.count < PAIR_COUNT; tries++) {
        nav_spot ends[2] = {random_spot(b, &random)};
        if (route_site_near(&b->site, &random, range, ends))
            array_push(&pairs, (pair){{ends[0].position, ends[1].position}});
    }
    return pairs;
}

static void run_state(bench *b, const char *state) {
    route_site_tell_detour(&b->site, b->detour);
    measure_areas(b);
    run(b, "long", state, far_pairs(b, true));
    run(b, "clicks", state, near_pairs(b, ROUTE_CLICK));
}

// Detour has the clean map. The ends are those of the open ground's row that no obstacle covers or
// parts.
static void run_among_obstacles(bench *b) {
    pair_array pairs = far_pairs(b, true);
    random_state random = {3};
    nav_spot centres[OBSTACLE_COUNT];
    for (uint32_t i = 0; i < OBSTACLE_COUNT; i++)
        centres[i] = random_spot(b, &random);
    route_site_cut(&b->site, centres, OBSTACLE_COUNT);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pairs.count; i++)
        if (route_ours(b, &pairs.items[i], false) >= 0)
            pairs.items[kept++] = pairs.items[i];
    pairs.count = kept;
    run(b, "long", "cut", pairs);
}

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

// Rooms shut ten doors each, one after another, and make the view that follows each.
static void shut_doors(route_site *site) {
    random_state random = {4};
    route_site_add_doors(site, ROUTE_SITE_DOOR_LIMIT, &random);
    double times[ROUTE_SITE_DOOR_LIMIT], most_bytes = 0;
    for (uint32_t first = 0; first < ROUTE_SITE_DOOR_LIMIT; first += DOORS_PER_ROOM) {
        size_t before = bytes_in_use();
        nav_door_set closed = {0};
        nav_view *view = NULL;
        for (uint32_t door = first; door < first + DOORS_PER_ROOM; door++) {
            closed.words[0] |= (uint64_t)2 << door;
            double start = seconds(CLOCK_THREAD_CPUTIME_ID);
            nav_view *next = nav_view_near(site->surface, &site->profile, &closed, site->tables,
                                           view ? view->guide : NULL);
            nav_view_free(view);
            view = next;
            times[door] = (seconds(CLOCK_THREAD_CPUTIME_ID) - start) * 1e6;
        }
        most_bytes = fmax(most_bytes, (double)bytes_in_use() - (double)before);
        nav_view_free(view);
    }
    printf("  shutting a door: median %.0f us, at most %.0f us; a room with ten shut: at most %.0f "
           "kB\n",
           quantile(times, COUNT_OF(times), 0.5), quantile(times, COUNT_OF(times), 1),
           most_bytes / 1e3);
}

static bool wants_state(const char *state) {
    return is_wanted("long", state) || is_wanted("clicks", state);
}

static void run_all(bench *b, const char *path, const char *published_path) {
    printf("  %-11s %-6s %7s %7s %8s %9s %7s %10s %7s %6s %6s %8s %7s %7s\n", "work", "ground",
           "speed", "ours us", "locating", "Detour us", "our p99", "Detour p99", "length", "budget",
           "quick", "disputed", "excess", "its p99");
    if (published_path)
        run(b, "published", "open", published_pairs(published_path));
    run_state(b, "open");
    b->max_length = CLAIM_LIMIT_MM;
    run(b, "claims", "open", near_pairs(b, ROUTE_CLAIM));
    b->max_length = 0;
    run(b, "unreachable", "open", far_pairs(b, false));
    if (is_wanted("long", "cut"))
        run_among_obstacles(b);
    static const struct {
        const char *name;
        uint32_t door_stride;
        bool mixes_costs;
    } states[] = {{"doors", DOOR_STRIDE, false}, {"costs", 0, true}, {"both", DOOR_STRIDE, true}};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (!wants_state(states[i].name))
            continue;
        route_site_close(&b->site);
        b->site = route_site_open(path, (point3){0});
        if (states[i].mixes_costs)
            route_site_mix_costs(&b->site, states[i].door_stride);
        else
            route_site_obstruct(&b->site, states[i].door_stride, 0);
        run_state(b, states[i].name);
    }
    if (is_wanted("shutting", "a door")) {
        route_site_close(&b->site);
        b->site = route_site_open(path, (point3){0});
        shut_doors(&b->site);
    }
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3) {
        (void)fputs("usage: bench-routes MESH [PUBLISHED.tsv]\n", stderr);
        return 2;
    }
    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    bench b = {.site = route_site_open(argv[1], (point3){0})};
    double loaded = seconds(CLOCK_THREAD_CPUTIME_ID);
    route_site_build_tables(&b.site);
    printf("%s: %u polygons; surface %.2f s, %.1f MB; %s %.2f s, %.1f MB\n", basename(argv[1]),
           b.site.source.polygons.count, loaded - start,
           (double)nav_surface_bytes(b.site.surface) / 1e6,
           nav_tables_have_index(b.site.tables) ? "index and guide" : "guide alone",
           seconds(CLOCK_THREAD_CPUTIME_ID) - loaded,
           (double)nav_tables_bytes(b.site.tables) / 1e6);
    (void)fflush(stdout);
    b.detour = route_site_detour(&b.site, argv[1]);
    run_all(&b, argv[1], argc == 3 ? argv[2] : NULL);
    free(b.area_before);
    detour_reference_free(b.detour);
    route_site_close(&b.site);
    return 0;
}
