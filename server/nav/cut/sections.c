// Keeps every section connected, and as large as it can be. Floods start all round a change, and
// stop as soon as they have met or all but one have run out of ground. So the work is that of the
// way round the obstacle, or of the smaller side of a way that it seals.
#include <string.h>

#include "nav/cut/borders.h"
#include "nav/cut/floods.h"

typedef struct labelling {
    nav_cutting *cutting;
    const nav_surface *surface;
    flood flood;       // Its first nodes are the fresh polygons.
    index_array open;  // The fronts that have ground left to flood.
    index_array spare; // Sections that the change touched and that no group has taken; in order.
} labelling;

static void push_unless_last(index_array *list, uint32_t value) {
    if (!list->count || *array_last(list) != value)
        array_push(list, value);
}

void sections_note_going(nav_cutting *c, uint32_t section) {
    push_unless_last(&c->turnover.sections, section);
}

void sections_note_parting(nav_cutting *c, uint32_t own, uint32_t neighbour) {
    uint32_t far = nav_section_of(c->surface, neighbour);
    push_unless_last(own == far ? &c->turnover.bereaved : &c->turnover.bystanders, neighbour);
    if (own != far)
        array_push(&c->turnover.borders, border_key(own, far));
}

static flood_node *node_at(labelling *l, uint32_t node) {
    return &l->flood.nodes.items[node];
}

static uint32_t reach(labelling *l, uint32_t polygon) {
    uint32_t count = l->flood.nodes.count, node = flood_reach(&l->flood, polygon, NAV_NONE);
    if (node == count) {
        node_at(l, node)->section = nav_section_of(l->surface, polygon);
        array_push(&l->open, node);
        push_unless_last(&l->spare, node_at(l, node)->section);
    }
    return node;
}

static void start_floods(labelling *l) {
    const turnover *change = &l->cutting->turnover;
    for (uint32_t i = 0; i < change->fresh.count; i++)
        flood_reach(&l->flood, change->fresh.items[i], NAV_NONE);
    for (uint32_t i = 0; i < change->fresh.count; i++) {
        const nav_polygon *shape = nav_polygon_at(l->surface, change->fresh.items[i]);
        for (uint32_t k = 0; k < shape->edge_count; k++) {
            uint32_t far = flood_beyond(l->surface, shape, k);
            if (far != NAV_NONE)
                flood_join_groups(&l->flood, i, reach(l, far));
        }
    }
    // A number that has been used again is among the fresh ones.
    for (uint32_t i = 0; i < change->bereaved.count; i++)
        if (!nav_is_replaced(l->surface, change->bereaved.items[i]))
            reach(l, change->bereaved.items[i]);
}

static bool are_in_one_group(labelling *l, uint32_t a, uint32_t b) {
    return flood_group_of(&l->flood, a) == flood_group_of(&l->flood, b);
}

static void tidy_open_fronts(labelling *l) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < l->open.count; i++) {
        uint32_t front = flood_front_of(&l->flood, l->open.items[i]);
        bool stays = node_at(l, front)->first != NAV_NONE;
        for (uint32_t k = 0; stays && k < kept; k++) {
            uint32_t other = l->open.items[k];
            stays = node_at(l, other)->section != node_at(l, front)->section ||
                    !are_in_one_group(l, other, front);
            if (!stays)
                flood_join_fronts(&l->flood, other, front);
        }
        if (stays)
            l->open.items[kept++] = front;
    }
    l->cutting->work += (uint64_t)l->open.count * kept / 64;
    l->open.count = kept;
}

// Two fronts cannot both keep their section if it is the same one, or if they are joined.
static bool has_rival(labelling *l, uint32_t front) {
    for (uint32_t i = 0; i < l->open.count; i++) {
        uint32_t other = flood_front_of(&l->flood, l->open.items[i]);
        if (other != flood_front_of(&l->flood, front) && node_at(l, other)->first != NAV_NONE &&
            (node_at(l, other)->section == node_at(l, front)->section ||
             are_in_one_group(l, other, front)))
            return true;
    }
    return false;
}

static void flood_until_no_rivals(labelling *l) {
    for (uint32_t steps = 1, rivals = 1; rivals && !cutting_has_failed(l->cutting);
         steps += steps / 4 + 1) {
        uint32_t reached = l->flood.nodes.count;
        tidy_open_fronts(l);
        rivals = 0;
        for (uint32_t i = 0; i < l->open.count; i++) {
            if (!has_rival(l, l->open.items[i]))
                continue;
            rivals++;
            for (uint32_t k = 0; k < steps; k++)
                if (flood_step(&l->flood, l->surface, l->open.items[i]) == NAV_NONE)
                    break;
        }
        l->cutting->work += (l->flood.nodes.count - reached + 3) / 4;
    }
}

// Gives the node's group the section, if it has none and the section is spare.
static void offer(labelling *l, uint32_t node, uint32_t section) {
    flood_node *group = node_at(l, flood_group_of(&l->flood, node));
    const uint32_t *spare = group->label == NAV_NONE ? indices_find(&l->spare, section) : NULL;
    if (!spare)
        return;
    group->label = section;
    uint32_t at = (uint32_t)(spare - l->spare.items);
    memmove(&l->spare.items[at], spare + 1, (--l->spare.count - at) * sizeof *spare);
}

static void choose_labels(labelling *l) {
    indices_sort_unique(&l->spare);
    for (uint32_t i = 0; i < l->open.count; i++)
        offer(l, l->open.items[i], node_at(l, l->open.items[i])->section);
    for (uint32_t i = 0; i < l->flood.nodes.count && l->spare.count; i++)
        offer(l, i, node_at(l, i)->section);
    for (uint32_t i = 0; i < l->flood.nodes.count; i++) {
        flood_node *group = node_at(l, i);
        if (group->group != i || group->label != NAV_NONE)
            continue;
        uint32_t region = nav_polygon_at(l->surface, group->polygon)->region;
        for (uint32_t k = 0; k < l->spare.count && group->label == NAV_NONE; k++)
            if (nav_region_of_section(l->surface, l->spare.items[k]) == region)
                offer(l, i, l->spare.items[k]);
        if (group->label == NAV_NONE)
            group->label = borders_add_section(l->cutting, region);
    }
    for (uint32_t i = 0; i < l->spare.count; i++)
        borders_remove_section(l->cutting, l->spare.items[i]);
}

static void *clone_labels(const void *block) {
    return shared_copy(block, sizeof(cut_labels));
}

static void set_section(nav_cutting *c, uint32_t polygon, uint32_t section) {
    if (nav_section_of(c->surface, polygon) == section)
        return;
    if (polygon >= c->surface->first_piece) {
        pieces_edit(c, polygon)->sections[nav_place_in_block(c->surface, polygon)] = section;
        return;
    }
    uint32_t key = polygon / LABELS_PER_BLOCK;
    if (!shared_table_get(&c->cut->labels, key)) {
        cut_labels *labels = shared_new(sizeof *labels, NULL);
        memset(labels->sections, 0xff, sizeof labels->sections);
        shared_table_put(&c->cut->labels, key, labels);
    }
    cut_labels *labels = shared_table_edit(&c->cut->labels, key, clone_labels);
    labels->sections[polygon % LABELS_PER_BLOCK] = section;
}

static uint32_t label_of(labelling *l, uint32_t node) {
    return node_at(l, flood_group_of(&l->flood, node))->label;
}

// Lists the borders that a polygon has a share in, and the polygons beyond them. Those with a fresh
// polygon did not stand before the change.
static void list_borders(labelling *l, uint32_t polygon, bool with_fresh, key_array *borders) {
    const nav_polygon *shape = nav_polygon_at(l->surface, polygon);
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        uint32_t far = cut_far_side(l->surface, &shape->edges[i]).polygon;
        if (far == NAV_NONE || nav_polygon_at(l->surface, far)->region == shape->region ||
            (!with_fresh && flood_find(&l->flood, far) < l->cutting->turnover.fresh.count))
            continue;
        array_push(borders, border_key(nav_section_of(l->surface, polygon),
                                       nav_section_of(l->surface, far)));
        push_unless_last(&l->cutting->turnover.bystanders, far);
    }
}

static bool changes_section(labelling *l, uint32_t node) {
    return label_of(l, node) != node_at(l, node)->section;
}

static void relabel(labelling *l, key_array *gained) {
    uint32_t count = l->flood.nodes.count;
    for (uint32_t i = l->cutting->turnover.fresh.count; i < count; i++)
        if (changes_section(l, i)) {
            list_borders(l, node_at(l, i)->polygon, false, &l->cutting->turnover.borders);
            borders_touch(l->cutting);
        }
    for (uint32_t i = 0; i < count; i++)
        if (changes_section(l, i))
            set_section(l->cutting, node_at(l, i)->polygon, label_of(l, i));
    for (uint32_t i = 0; i < count && l->surface->uncut->borders.count; i++)
        if (changes_section(l, i))
            list_borders(l, node_at(l, i)->polygon, true, gained);
}

static void update_borders(labelling *l, key_array *gained) {
    turnover *change = &l->cutting->turnover;
    if (!change->borders.count && !gained->count)
        return;
    index_array *samples = &change->bystanders;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < samples->count; i++)
        if (!nav_is_replaced(l->surface, samples->items[i]))
            samples->items[kept++] = samples->items[i];
    samples->count = kept;
    for (uint32_t i = 0; i < l->flood.nodes.count; i++)
        if (node_at(l, i)->group == i)
            array_push(samples, node_at(l, i)->polygon);
    keys_sort_unique(&change->borders);
    keys_sort_unique(gained);
    borders_update(l->cutting, &change->borders, gained, samples);
}

void sections_update(nav_cutting *c) {
    turnover *change = &c->turnover;
    labelling l = {.cutting = c, .surface = c->surface, .spare = change->sections};
    key_array gained = {0};
    start_floods(&l);
    flood_until_no_rivals(&l);
    if (!cutting_has_failed(c)) {
        choose_labels(&l);
        relabel(&l, &gained);
        update_borders(&l, &gained);
    }
    change->sections = l.spare;
    change->fresh.count = change->bereaved.count = change->bystanders.count = 0;
    change->sections.count = change->borders.count = 0;
    array_free(&gained);
    array_free(&l.open);
    flood_free(&l.flood);
}
