#include "nav/cut/floods.h"

#include <string.h>

#define FEWEST_SLOTS 128

static uint32_t *slot_of(const flood *f, uint32_t polygon) {
    uint32_t at = (uint32_t)((uint64_t)(polygon * 0x9e3779b1u) * f->slot_count >> 32);
    while (f->slots[at] != NAV_NONE && f->nodes.items[f->slots[at]].polygon != polygon)
        at = (at + 1) & (f->slot_count - 1);
    return &f->slots[at];
}

static void grow_slots(flood *f) {
    f->slot_count = LARGER(f->slot_count * 4, FEWEST_SLOTS);
    f->slots = memory_resize(f->slots, f->slot_count, sizeof *f->slots);
    memset(f->slots, 0xff, f->slot_count * sizeof *f->slots);
    array_reserve(&f->nodes, f->slot_count / 2);
    for (uint32_t i = 0; i < f->nodes.count; i++)
        *slot_of(f, f->nodes.items[i].polygon) = i;
}

uint32_t flood_reach(flood *f, uint32_t polygon, uint32_t section) {
    if (f->nodes.count * 2 >= f->slot_count)
        grow_slots(f);
    uint32_t *slot = slot_of(f, polygon), node = f->nodes.count;
    if (*slot != NAV_NONE)
        return *slot;
    array_push(&f->nodes,
               (flood_node){polygon, section, node, node, NAV_NONE, node, node, NAV_NONE});
    return *slot = node;
}

uint32_t flood_find(const flood *f, uint32_t polygon) {
    return *slot_of(f, polygon);
}

uint32_t flood_front_of(flood *f, uint32_t node) {
    flood_node *nodes = f->nodes.items;
    while (nodes[node].front != node)
        node = nodes[node].front = nodes[nodes[node].front].front;
    return node;
}

uint32_t flood_group_of(flood *f, uint32_t node) {
    flood_node *nodes = f->nodes.items;
    while (nodes[node].group != node)
        node = nodes[node].group = nodes[nodes[node].group].group;
    return node;
}

void flood_join_groups(flood *f, uint32_t a, uint32_t b) {
    a = flood_group_of(f, a);
    b = flood_group_of(f, b);
    f->nodes.items[LARGER(a, b)].group = SMALLER(a, b);
}

void flood_join_fronts(flood *f, uint32_t a, uint32_t b) {
    a = flood_front_of(f, a);
    b = flood_front_of(f, b);
    if (a == b)
        return;
    flood_join_groups(f, a, b);
    flood_node *kept = &f->nodes.items[SMALLER(a, b)], *gone = &f->nodes.items[LARGER(a, b)];
    gone->front = SMALLER(a, b);
    if (gone->first == NAV_NONE)
        return;
    *(kept->first == NAV_NONE ? &kept->first : &f->nodes.items[kept->last].next) = gone->first;
    kept->last = gone->last;
}

uint32_t flood_step(flood *f, const nav_surface *surface, uint32_t front) {
    flood_node *queue = &f->nodes.items[flood_front_of(f, front)];
    if (queue->first == NAV_NONE)
        return NAV_NONE;
    flood_node from = f->nodes.items[queue->first];
    queue->first = from.next;
    const nav_polygon *shape = nav_polygon_at(surface, from.polygon);
    for (uint32_t i = 0; i < shape->edge_count; i++) {
        uint32_t far = flood_beyond(surface, shape, i);
        if (far == NAV_NONE)
            continue;
        uint32_t node = flood_reach(f, far, from.section);
        if (f->nodes.items[node].section != NAV_NONE)
            flood_join_fronts(f, front, node);
    }
    return from.polygon;
}

void flood_free(flood *f) {
    array_free(&f->nodes);
    free(f->slots);
}
