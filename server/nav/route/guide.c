#include "nav/route/guide.h"

#include "nav/route/heap.h"

// Dearer ground counts as this, which keeps a few kilometres of it below NO_WAY.
#define PRICE_LIMIT 1000.0f
// A cost that has changed by less is left as it was. One step is 0.02 to 0.05%.
#define UNNOTICED_STEPS 64
// A whole table is quicker to read than a list of changes. The more regions a guide has barred, the
// more memory it may spend on that.
#define FEW_REGIONS 24
#define REGIONS_PER_ALLOWANCE 4
#define SUMS_PER_WORK 1000
#define PIVOTS_OF_OVERHEAD 25 // Filling and packing a table.

typedef packed_cost packed_batch __attribute__((vector_size(COST_BATCH * sizeof(packed_cost))));

// A cell's table, whole or as the costs that differ from the base's.
struct cell_change {
    shared_header header;
    uint32_t count;
    const uint32_t *places; // In rising order, after the costs; NULL if the table is whole.
    packed_cost costs[];
};

static uint32_t price_count(const cell_tree *tree) {
    return tree->surface->regions.count + tree->links.count;
}

static float price_in(const cell_tree *tree, const nav_view *view, uint32_t number) {
    const nav_surface *surface = tree->surface;
    if (number < surface->regions.count)
        return view->region_costs[number];
    const cell_link *link = &tree->links.items[number - surface->regions.count];
    // A patch numbers its hinges anew.
    if (surface->links.items[link->number].origin == NAV_LINK_HINGE)
        return view->region_costs[nav_polygon_at(surface, link->ends[0].polygon)->region];
    return view->link_costs[link->number];
}

static ground_prices prices_of(const guide_base *base, const float *prices) {
    return (ground_prices){prices, base->prices, prices + base->tree->surface->regions.count};
}

guide_base *guide_base_build(const cell_tree *tree, const nav_view *view) {
    guide_base *base = NEW(guide_base, 1);
    *base = (guide_base){tree, NEW(float, price_count(tree)), NEW(packed_cost, tree->cost_count)};
    for (uint32_t i = 0; i < price_count(tree); i++)
        base->prices[i] = SMALLER(price_in(tree, view, i) / view->least_cost, PRICE_LIMIT);
    cost_square square = {0};
    for (uint32_t i = tree->cells.count; i--;) {
        const route_cell *cell = &tree->cells.items[i];
        const route_cell *children = &tree->cells.items[cell->first_child];
        packed_cost *table = base->costs + cell->first_cost;
        if (cell->first_child)
            cell_table_join(tree, cell,
                            (const packed_cost *[]){base->costs + children[0].first_cost,
                                                    base->costs + children[1].first_cost},
                            &square, table);
        else
            leaf_table_measure(tree, i, prices_of(base, base->prices), &square, table);
    }
    array_free(&square.costs);
    return base;
}

void guide_base_free(guide_base *base) {
    if (!base)
        return;
    free(base->prices);
    free(base->costs);
    free(base);
}

size_t guide_base_bytes(const guide_base *base) {
    return price_count(base->tree) * sizeof(float) + base->tree->cost_count * sizeof(packed_cost);
}

static uint32_t places_before(const cell_change *change, uint32_t place) {
    const uint32_t *at = change->places;
    for (uint32_t count = change->count; count > 1; count -= count / 2)
        at += at[count / 2] < place ? count / 2 : 0;
    return (uint32_t)(at - change->places) + (*at < place);
}

const packed_cost *cell_change_costs(const cell_change *change, const packed_cost *open,
                                     uint32_t first, uint32_t end, packed_costs *buffer) {
    if (!change->places)
        return change->costs + first;
    uint32_t from = places_before(change, first), to = places_before(change, end);
    if (from == to)
        return open;
    packed_cost *costs =
        memcpy(array_reserve(buffer, end - first), open, (end - first) * sizeof *open);
    for (uint32_t i = from; i < to; i++)
        costs[change->places[i] - first] = change->costs[i];
    return costs;
}

typedef struct repair {
    route_guide *guide;
    const cell_tree *tree;
    float *prices;
    route_heap stale; // Children come out before their parents.
    cost_square square;
    packed_costs table, buffers[2];
    index_array places;
    size_t whole_allowance; // A table is kept whole at up to this many times the bytes of a list.
} repair;

// Takes the table back to the base's wherever it is near that. NULL if it is so everywhere.
static cell_change *change_of(repair *r, const packed_cost *open, uint32_t size) {
    packed_cost *table = r->table.items;
    uint32_t *places = array_reserve(&r->places, size + 1), count = 0;
    for (uint32_t first = 0; first < size; first += COST_BATCH) {
        packed_batch own, base;
        memcpy(&own, table + first, sizeof own);
        memcpy(&base, open + first, sizeof base);
        packed_batch differs = (packed_batch)((own > base) & (own - base > UNNOTICED_STEPS)) |
                               (packed_batch)((base > own) & (base - own > UNNOTICED_STEPS));
        own = (own & differs) | (base & ~differs);
        memcpy(table + first, &own, sizeof own);
        uint64_t halves[2];
        memcpy(halves, &differs, sizeof halves);
        for (uint32_t i = 0; (halves[0] | halves[1]) && i < COST_BATCH; i++) {
            places[count] = first + i;
            count += differs[i] & 1u;
        }
    }
    if (!count)
        return NULL;
    size_t cost_bytes = (count + count % 2) * sizeof *table;
    size_t listed = cost_bytes + count * sizeof *places, whole = size * sizeof *table;
    bool is_whole = whole <= listed * r->whole_allowance;
    cell_change *change = shared_new(sizeof *change + (is_whole ? whole : listed), NULL);
    if (is_whole) {
        memcpy(change->costs, table, whole);
        return change;
    }
    change->count = count;
    change->places = memcpy((char *)change->costs + cost_bytes, places, count * sizeof *places);
    for (uint32_t i = 0; i < count; i++)
        change->costs[i] = table[places[i]];
    return change;
}

static const packed_cost *costs_across(repair *r, uint32_t cell, int buffer) {
    return guide_costs(r->guide, cell, 0, r->tree->cells.items[cell].across_size,
                       &r->buffers[buffer]);
}

static void measure_again(repair *r, uint32_t number) {
    const route_cell *cell = &r->tree->cells.items[number];
    packed_cost *table = array_reserve(&r->table, cell_table_size(cell));
    if (cell->first_child)
        cell_table_join(r->tree, cell,
                        (const packed_cost *[]){costs_across(r, cell->first_child, 0),
                                                costs_across(r, cell->first_child + 1, 1)},
                        &r->square, table);
    else
        leaf_table_measure(r->tree, number, prices_of(r->guide->base, r->prices), &r->square,
                           table);
    cell_change *change =
        change_of(r, r->guide->base->costs + cell->first_cost, cell_table_size(cell));
    if (memcmp(table, costs_across(r, number, 0), cell->across_size * sizeof *table) != 0)
        route_heap_push(&r->stale, 0, cell->parent);
    if (change || shared_table_get(&r->guide->changes, number))
        shared_table_put(&r->guide->changes, number, change);
}

static void mark_stale(repair *r, uint32_t price) {
    const cell_tree *tree = r->tree;
    uint32_t region_count = tree->surface->regions.count;
    if (price >= region_count)
        route_heap_push(&r->stale, 0,
                        tree->leaves[tree->links.items[price - region_count].ends[0].polygon]);
    for (uint32_t i = 0; price < region_count && i < tree->regions[price].leaves.count; i++)
        route_heap_push(&r->stale, 0, tree->regions[price].leaves.items[i]);
}

static void repair_tables(route_guide *guide, const route_guide *near) {
    const guide_base *base = guide->base;
    repair r = {guide, base->tree, .prices = NEW(float, price_count(base->tree))};
    uint32_t barred_count = 0;
    for (uint32_t i = 0; i < price_count(r.tree); i++) {
        barred_count += guide->is_barred[i] && i < r.tree->surface->regions.count;
        r.prices[i] = guide->is_barred[i] ? -1 : base->prices[i];
        if (guide->is_barred[i] != (near && near->is_barred[i]))
            mark_stale(&r, i);
    }
    r.whole_allowance = barred_count < FEW_REGIONS ? 1 : barred_count / REGIONS_PER_ALLOWANCE;
    for (uint32_t last = NAV_NONE; r.stale.count;) {
        uint32_t cell = route_heap_pop(&r.stale);
        if (cell != last)
            measure_again(&r, cell);
        last = cell;
    }
    free(r.prices);
    array_free(&r.stale);
    array_free(&r.square.costs);
    array_free(&r.table);
    array_free(&r.buffers[0]);
    array_free(&r.buffers[1]);
    array_free(&r.places);
}

static void empty_guide(void *block) {
    shared_table_free(&((route_guide *)block)->changes);
}

// A change may spread up to the root, and the tables on the way grow as they go.
uint64_t guide_work_above(const cell_tree *tree, uint32_t cell) {
    uint64_t work = 0;
    while (cell) {
        cell = tree->cells.items[cell].parent;
        const route_cell *each = &tree->cells.items[cell];
        uint64_t side = (uint64_t)each->outer_count + each->inner_count;
        work += side * side * (each->inner_count + PIVOTS_OF_OVERHEAD) / SUMS_PER_WORK;
    }
    return work;
}

static bool is_too_dear_to_bar(const cell_tree *tree, uint32_t price) {
    const index_array *leaves =
        price < tree->surface->regions.count ? &tree->regions[price].leaves : NULL;
    return leaves && leaves->count &&
           guide_work_above(tree, leaves->items[0]) > GUIDE_CHANGE_WORK_LIMIT;
}

static void read_view(route_guide *guide, const nav_view *view) {
    const cell_tree *tree = guide->base->tree;
    const float *prices = guide->base->prices;
    float per_polygon = 1 / (tree->polygon_side * (float)LARGER(tree->polygons.count, 1));
    guide->units[0] = 1;
    guide->units[1] = NAV_COST_LIMIT;
    for (uint32_t i = 0; i < price_count(tree); i++) {
        if (prices[i] < 0)
            continue;
        float price = price_in(tree, view, i);
        float per_mm = i < tree->surface->regions.count
                           ? per_polygon * (float)tree->regions[i].polygon_count
                           : 0;
        guide->is_barred[i] = price < 0 && !is_too_dear_to_bar(tree, i);
        guide->barred_per_mm += price < 0 ? per_mm : 0;
        guide->dear_per_mm += price > view->least_cost ? per_mm : 0;
        if (price >= 0 && prices[i] > 0) {
            guide->units[0] = SMALLER(guide->units[0], 1 / prices[i]);
            guide->units[1] = SMALLER(guide->units[1], price / prices[i]);
        }
    }
    const nav_surface *patch = view->surface->uncut;
    bool *has_moved =
        NEW(bool, patch->changed_links.count ? tree->surface->links.count + patch->links.count : 0);
    for (uint32_t i = 0; i < patch->changed_links.count; i++)
        has_moved[patch->changed_links.items[i]] = true;
    for (uint32_t i = 0; i < tree->links.count && patch->changed_links.count; i++) {
        uint32_t link = tree->links.items[i].number;
        guide->is_barred[tree->surface->regions.count + i] |=
            has_moved[link] && tree->surface->links.items[link].origin != NAV_LINK_HINGE;
    }
    free(has_moved);
}

const route_guide *guide_for(const guide_base *base, const nav_view *view,
                             const route_guide *near) {
    uint32_t count = price_count(base->tree), from_base = 0, from_near = 0;
    route_guide *guide = shared_new(sizeof *guide + count * sizeof(bool), empty_guide);
    guide->base = base;
    read_view(guide, view);
    for (uint32_t i = 0; near && i < count; i++) {
        from_base += guide->is_barred[i];
        from_near += guide->is_barred[i] != near->is_barred[i];
    }
    if (from_base <= from_near)
        near = NULL;
    if (near)
        guide->changes = shared_table_copy(&near->changes);
    repair_tables(guide, near);
    return guide;
}
