// Times our routes beside Detour's, on the same pairs and polygons, locating the ends included.
// Usage: bench-routes MESH [PUBLISHED.tsv]. Prints one row of a table for each kind of work.

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "nav/locate.h"
#include "support/route_site.h"

#define LONG_PAIR_COUNT 1000
#define PAIR_COUNT 2000
#define ROUNDS 5
#define LEAST_SECONDS 0.1
#define CLAIM_LIMIT_MM 10000
#define DOOR_STRIDE 100
#define SAMPLE_RADIUS_MM 300
#define SAMPLE_HEIGHT_MM 1000

typedef struct pair {
    vec3 ends[2];
} pair;

typedef ARRAY(pair) pair_array;

typedef struct bench {
    route_site site;
    detour_reference *detour;
    uint32_t budget, max_length;
} bench;

// Returns the route's length in millimetres if asked to, and a negative number if there is none.
typedef double router(bench *b, const pair *p, bool wants_length);

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double route_ours(bench *b, const pair *p, bool wants_length) {
    nav_request request = {.budget = b->budget, .max_length = b->max_length};
    if (!nav_sample(b->site.view, p->ends[0], SAMPLE_RADIUS_MM, SAMPLE_HEIGHT_MM, &request.from) ||
        !nav_sample(b->site.view, p->ends[1], SAMPLE_RADIUS_MM, SAMPLE_HEIGHT_MM, &request.to) ||
        nav_route(b->site.view, b->site.scratch, &request, &b->site.path) != NAV_COMPLETE)
        return -1;
    return wants_length ? nav_path_length_xz(&b->site.path) : 0;
}

static double locate_ours(bench *b, const pair *p, bool wants_length) {
    (void)wants_length;
    nav_spot spot;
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

static void print_quality(bench *b, const pair_array *pairs) {
    double ours = 0, detours = 0;
    uint32_t quick = 0, disputed = 0;
    for (const pair *p = pairs->items; p < pairs->items + pairs->count; p++) {
        double our = route_ours(b, p, true), their = route_detour(b, p, true);
        disputed += (our < 0) != (their < 0) && !(b->max_length && their > b->max_length);
        if (our >= 0 && their >= 0) {
            ours += our;
            detours += their;
        }
        b->budget = NAV_BUDGET_QUICK;
        quick += route_ours(b, p, true) == our;
        b->budget = NAV_BUDGET_FULL;
    }
    if (detours > 0)
        printf(" %7.4f", ours / detours);
    else
        printf(" %7s", "-");
    printf(" %6.1f%% %8u\n", 100.0 * quick / pairs->count, disputed);
}

static void measure(bench *b, const char *work, const pair_array *pairs) {
    double ours[ROUNDS], detours[ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        detours[round] = time_routes(b, route_detour, pairs);
        ours[round] = time_routes(b, route_ours, pairs);
        ratios[round] = detours[round] / ours[round];
    }
    printf("  %-18s %7.1fx %8.2f %8.2f %9.1f", work, quantile(ratios, ROUNDS, 0.5),
           quantile(ours, ROUNDS, 0.5), time_routes(b, locate_ours, pairs),
           quantile(detours, ROUNDS, 0.5));
    printf(" %8.1f %10.0f", p99_of(b, route_ours, pairs), p99_of(b, route_detour, pairs));
    print_quality(b, pairs);
    (void)fflush(stdout);
}

// Takes the pairs over.
static void run(bench *b, const char *work, pair_array pairs) {
    if (pairs.count)
        measure(b, work, &pairs);
    array_free(&pairs);
}

static void add_pair(pair_array *pairs, const nav_spot ends[2]) {
    array_push(pairs, (pair){{ends[0].position, ends[1].position}});
}

static pair_array long_pairs(const route_site *site, const char *published_path) {
    pair_array pairs = {0};
    if (published_path) {
        published_routes published = published_routes_read(published_path);
        for (uint32_t i = 0; i < published.count; i++)
            array_push(&pairs, (pair){{published.items[i].ends[0], published.items[i].ends[1]}});
        array_free(&published);
        return pairs;
    }
    random_state random = {1};
    for (nav_spot ends[2]; pairs.count < LONG_PAIR_COUNT; add_pair(&pairs, ends))
        route_site_long_pair(site, &random, ends);
    return pairs;
}

static pair_array near_pairs(const route_site *site, route_range range) {
    pair_array pairs = {0};
    random_state random = {2};
    nav_spot ends[2];
    for (int tries = 0; tries < 100 * PAIR_COUNT && pairs.count < PAIR_COUNT; tries++)
        if (route_site_near_pair(site, &random, range, ends))
            add_pair(&pairs, ends);
    return pairs;
}

static pair_array unreachable_pairs(const route_site *site) {
    pair_array pairs = {0};
    random_state random = {3};
    for (int tries = 0; tries < 100 * PAIR_COUNT && pairs.count < PAIR_COUNT / 10; tries++) {
        nav_spot ends[] = {route_site_centre(site, &random), route_site_centre(site, &random)};
        if (!nav_reaches(site->view, ends[0].polygon, ends[1].polygon))
            add_pair(&pairs, ends);
    }
    return pairs;
}

static void run_all(bench *b, const char *path, const char *published_path) {
    printf("  %-18s %8s %8s %8s %9s %8s %10s %7s %7s %8s\n", "work", "speed", "ours us", "locating",
           "Detour us", "our p99", "Detour p99", "length", "quick", "disputed");
    run(b, published_path ? "published routes" : "long routes",
        long_pairs(&b->site, published_path));
    run(b, "clicks", near_pairs(&b->site, ROUTE_CLICK));
    b->max_length = CLAIM_LIMIT_MM;
    run(b, "claims", near_pairs(&b->site, ROUTE_CLAIM));
    b->max_length = 0;
    run(b, "unreachable", unreachable_pairs(&b->site));
    if (!published_path)
        return;
    route_site_obstruct(&b->site, DOOR_STRIDE, 0);
    detour_reference_free(b->detour);
    b->detour = route_site_detour(&b->site, path);
    run(b, "long, doors shut", long_pairs(&b->site, NULL));
    run(b, "clicks, doors shut", near_pairs(&b->site, ROUTE_CLICK));
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3) {
        (void)fputs("usage: bench-routes MESH [PUBLISHED.tsv]\n", stderr);
        return 2;
    }
    double start = seconds(CLOCK_THREAD_CPUTIME_ID);
    bench b = {.site = route_site_open(argv[1], (point3){0}), .budget = NAV_BUDGET_FULL};
    double loaded = seconds(CLOCK_THREAD_CPUTIME_ID);
    route_site_build_tables(&b.site);
    printf("%s: %u polygons; surface %.2f s, %.1f MB; %s %.2f s, %.1f MB\n", basename(argv[1]),
           b.site.source.polygons.count, loaded - start,
           (double)nav_surface_bytes(b.site.surface) / 1e6,
           nav_tables_have_index(b.site.tables) ? "index and landmarks" : "landmarks alone",
           seconds(CLOCK_THREAD_CPUTIME_ID) - loaded,
           (double)nav_tables_bytes(b.site.tables) / 1e6);
    b.detour = route_site_detour(&b.site, argv[1]);
    run_all(&b, argv[1], argc == 3 ? argv[2] : NULL);
    detour_reference_free(b.detour);
    route_site_close(&b.site);
    return 0;
}
