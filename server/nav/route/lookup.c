// Answers a query from the index: joins the labels of the nodes that each end sees.

#include "base/fetch.h"
#include "nav/route/fan.h"
#include "nav/route/index.h"

// A slot of the scratch's hub table holds, from the top: an epoch that falls with each query, so
// that older slots lose every comparison; a length from the start; and the port that gave it.
#define EPOCH_STEP ((uint64_t)1 << 50)
#define FIRST_EPOCH (EPOCH_STEP * 8191)
#define PORT_BITS 16

// Most routes are no longer than this guess, and need no wedge that is farther off.
#define LIKELY_DETOUR_FACTOR 1.25
#define LIKELY_DETOUR_MM 5000
#define WEDGE_BATCH 32

#define WEDGES_PER_WORK 32
#define LABELS_PER_WORK 64

static uint32_t to_units(double length) {
    return (uint32_t)lesser(length * INDEX_UNITS_PER_MM, INDEX_LENGTH_LIMIT);
}

static void fetch_wedges(const route_index *index, uint32_t polygon) {
    const uint32_t *first = &index->first_wedge[polygon];
    fetch_ahead(index->wedges + first[0], (first[1] - first[0]) * sizeof(visible_wedge));
}

// The end of those of a polygon's wedges whose nodes may be within `reach` of the point.
static uint32_t end_of_near_wedges(const route_index *index, uint32_t polygon, nav_xz point,
                                   double reach) {
    const uint32_t *first = &index->first_wedge[polygon];
    nav_xz middle = xz_middle_of(nav_polygon_at(index->view->surface, polygon));
    reach += xz_distance(middle, point);
    for (uint32_t end = first[0] + WEDGE_BATCH; end + 2 * WEDGE_BATCH < first[1];
         end += WEDGE_BATCH) {
        nav_xz out = xz_step(middle, index->points.items[index->wedges[end].port / 2]);
        if ((double)xz_dot(out, out) > reach * reach)
            return end;
    }
    return first[1];
}

// Lists at least those that a route up to `limit` long may pass. False if it left any out.
static bool find_leads(const route_index *index, route_query *query, nav_spot end, nav_spot other,
                       double limit, route_leads *leads) {
    nav_xz point = nav_xz_of(end.position), far = nav_xz_of(other.position);
    double reach = (limit + xz_distance(point, far)) / 2 + 1;
    index_array *fan = &query->scratch->fan;
    fan_around(index->view, end.polygon, point, fan);
    uint32_t count = 0;
    bool has_all = true;
    for (uint32_t i = 0; i < fan->count; i++) {
        uint32_t first = index->first_wedge[fan->items[i]];
        uint32_t last = end_of_near_wedges(index, fan->items[i], point, reach);
        has_all &= last == index->first_wedge[fan->items[i] + 1];
        array_reserve(leads, count + last - first + 1);
        route_lead *items = leads->items;
        for (uint32_t j = first; j < last; j++) {
            items[count].port = index->wedges[j].port ^ 1u;
            count += visible_wedge_holds(index, index->wedges[j], point);
        }
        query_spend(query, 1 + (last - first) / WEDGES_PER_WORK);
    }
    leads->count = count;
    for (route_lead *lead = leads->items; lead < leads->items + count; lead++) {
        nav_xz node = index->points.items[lead->port / 2];
        lead->length = to_units(xz_distance(point, node));
        lead->bound = lead->length + to_units(xz_distance(node, far));
    }
    return has_all;
}

typedef struct join {
    const route_index *index;
    uint64_t *hubs, epoch;
    uint64_t best; // As in a slot, with the whole route's length.
    const route_lead *best_lead;
    uint32_t labels_read;
} join;

static uint64_t best_length(const join *j) {
    return (j->best - j->epoch) >> PORT_BITS;
}

static void spread_from_start(join *j, const route_lead *lead) {
    const index_labels *labels = &j->index->labels[0];
    const index_label *label = labels->items + labels->first[lead->port];
    const index_label *last = labels->items + labels->first[lead->port + 1];
    uint64_t *hubs = j->hubs, base = j->epoch + ((uint64_t)lead->length << PORT_BITS) + lead->port;
    j->labels_read += (uint32_t)(last - label);
    for (; label < last; label++) {
        uint64_t slot = base + ((uint64_t)label->length << PORT_BITS), held = hubs[label->hub];
        hubs[label->hub] = slot < held ? slot : held;
    }
}

static void meet_from_target(join *j, const route_lead *lead) {
    const index_labels *labels = &j->index->labels[1];
    const index_label *label = labels->items + labels->first[lead->port];
    const index_label *last = labels->items + labels->first[lead->port + 1];
    uint64_t best = FIRST_EPOCH + EPOCH_STEP;
    j->labels_read += (uint32_t)(last - label);
    for (; label < last; label++) {
        uint64_t slot = j->hubs[label->hub] + ((uint64_t)label->length << PORT_BITS);
        best = slot < best ? slot : best;
    }
    best += (uint64_t)lead->length << PORT_BITS;
    if (best < j->best) {
        j->best = best;
        j->best_lead = lead;
    }
}

static void fetch_labels(const index_labels *labels, uint32_t port) {
    fetch_ahead(labels->items + labels->first[port],
                (labels->first[port + 1] - labels->first[port]) * sizeof(index_label));
}

// Moves the lead with the lowest bound to the front.
static void front_likeliest(route_leads *leads, const index_labels *labels) {
    uint64_t lowest = UINT64_MAX;
    for (uint32_t i = 0; i < leads->count; i++)
        lowest = SMALLER(lowest, (uint64_t)leads->items[i].bound << 32 | i);
    route_lead likeliest = leads->items[(uint32_t)lowest];
    leads->items[(uint32_t)lowest] = leads->items[0];
    leads->items[0] = likeliest;
    fetch_labels(labels, likeliest.port);
}

// Keeps the first lead, and those that may give a route shorter than `length`.
static void keep_promising(route_leads *leads, const index_labels *labels, uint64_t length) {
    uint32_t kept = 1;
    for (uint32_t i = 1; i < leads->count; i++) {
        route_lead lead = leads->items[i];
        leads->items[kept] = lead;
        kept += lead.bound < length;
    }
    leads->count = kept;
    for (uint32_t i = 1; i < kept; i++)
        fetch_line(labels->items + labels->first[leads->items[i].port]);
}

// The likeliest pair comes first, since its length rules most other leads out.
static void join_leads(join *j, route_leads *starts, route_leads *targets) {
    const index_labels *labels = j->index->labels;
    front_likeliest(starts, &labels[0]);
    front_likeliest(targets, &labels[1]);
    spread_from_start(j, starts->items);
    meet_from_target(j, targets->items);
    keep_promising(starts, &labels[0], best_length(j));
    keep_promising(targets, &labels[1], best_length(j));
    for (uint32_t i = 1; i < starts->count; i++) {
        if (i + 1 < starts->count)
            fetch_labels(&labels[0], starts->items[i + 1].port);
        spread_from_start(j, &starts->items[i]);
    }
    for (uint32_t i = starts->count == 1; i < targets->count; i++) {
        if (i + 1 < targets->count)
            fetch_labels(&labels[1], targets->items[i + 1].port);
        if (targets->items[i].bound <= best_length(j) || i == 0)
            meet_from_target(j, &targets->items[i]);
    }
}

static uint16_t best_hub(const join *j) {
    const index_labels *labels = &j->index->labels[1];
    const index_label *label = labels->items + labels->first[j->best_lead->port];
    uint64_t wanted = j->best - ((uint64_t)j->best_lead->length << PORT_BITS);
    while (j->hubs[label->hub] + ((uint64_t)label->length << PORT_BITS) != wanted)
        label++;
    return label->hub;
}

// The port by which the way to the hub leaves its next node; at the hub, `port` itself.
static uint32_t next_port(const index_labels *labels, uint32_t port, uint16_t hub) {
    const index_label *label = labels->items + labels->first[port];
    while (label->hub != hub)
        label++;
    return label->next;
}

static uint32_t link_by(const route_index *index, uint32_t port) {
    return port % 2 ? index->nodes.items[port / 2].link : NAV_NONE;
}

static void write_route(const join *j, const route_query *query, nav_path *path) {
    const route_index *index = j->index;
    uint16_t hub = best_hub(j);
    path->count = 0;
    array_push(path, (nav_corner){query->from, NAV_NONE});
    uint32_t port = (uint16_t)j->best;
    for (uint32_t next; (next = next_port(&index->labels[0], port, hub)) != port; port = next)
        array_push(path, (nav_corner){index->nodes.items[port / 2].spot, link_by(index, port)});

    // The rest is listed from the target back. Such a way comes to each node by the other port.
    uint32_t first = path->count;
    array_push(path, (nav_corner){query->to, NAV_NONE});
    for (uint32_t next = j->best_lead->port, link = NAV_NONE;; link = link_by(index, port)) {
        port = next;
        array_push(path, (nav_corner){index->nodes.items[port / 2].spot, link});
        next = next_port(&index->labels[1], port, hub);
        if (next == port)
            break;
    }
    for (uint32_t a = first, b = path->count - 1; a < b; a++, b--) {
        nav_corner corner = path->items[a];
        path->items[a] = path->items[b];
        path->items[b] = corner;
    }
}

static void begin_epoch(nav_scratch *scratch, uint32_t hub_count) {
    if (scratch->hubs.count < hub_count || scratch->hub_epoch == 0) {
        array_reserve(&scratch->hubs, hub_count);
        scratch->hubs.count = hub_count;
        scratch->hub_epoch = FIRST_EPOCH;
        for (uint32_t i = 0; i < hub_count; i++)
            scratch->hubs.items[i] = FIRST_EPOCH;
    }
    scratch->hub_epoch -= EPOCH_STEP;
}

// Finds the shortest route if that is within `limit`. True if it is the shortest in any case.
static bool join_within(join *j, route_query *query, double limit) {
    nav_scratch *scratch = query->scratch;
    route_leads *leads = scratch->leads;
    bool has_all = find_leads(j->index, query, query->from, query->to, limit, &leads[0]);
    has_all &= find_leads(j->index, query, query->to, query->from, limit, &leads[1]);
    begin_epoch(scratch, j->index->nodes.count);
    *j = (join){.index = j->index,
                .hubs = scratch->hubs.items,
                .epoch = scratch->hub_epoch,
                .best = scratch->hub_epoch + ((uint64_t)INDEX_LENGTH_LIMIT << PORT_BITS)};
    if (leads[0].count && leads[1].count && query->budget >= 0)
        join_leads(j, &leads[0], &leads[1]);
    query_spend(query, j->labels_read / LABELS_PER_WORK);
    return has_all || best_length(j) <= to_units(limit);
}

bool index_route(const route_index *index, route_query *query, nav_path *path) {
    fetch_wedges(index, query->from.polygon);
    fetch_wedges(index, query->to.polygon);
    double distance = vec3_distance_xz(query->from.position, query->to.position);
    join j = {.index = index};
    if (!join_within(&j, query, distance * LIKELY_DETOUR_FACTOR + LIKELY_DETOUR_MM))
        join_within(&j, query,
                    j.best_lead ? (double)best_length(&j) / INDEX_UNITS_PER_MM : INFINITY);
    if (query->budget < 0 || !j.best_lead)
        return false;
    write_route(&j, query, path);
    return query_spend(query, path->count / 2);
}
