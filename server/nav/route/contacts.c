#include "nav/route/contacts.h"

#include "base/sets.h"

typedef struct contact_point {
    uint32_t group, polygon, order;
    nav_xz at;
} contact_point;

typedef ARRAY(contact_point) contact_points;

static void add_point(contact_points *points, uint32_t group, uint32_t polygon, nav_xz at) {
    array_push(points, (contact_point){group, polygon, points->count, at});
}

// `sets` has the regions and then the changed links.
static void add_link_points(const nav_view *view, uint32_t *sets, contact_points *points) {
    const nav_surface *surface = view->surface->uncut;
    for (uint32_t i = 0; i < surface->changed_links.count; i++) {
        const nav_link *link = &surface->links.items[surface->changed_links.items[i]];
        uint32_t group = surface->regions.count + i;
        for (int end = 0; end < 2 && nav_link_is_open(view, surface->changed_links.items[i]); end++)
            for (uint32_t k = 0; k < link->landing_count[end]; k++) {
                const nav_spot *spots = surface->landings.items[link->first_landing[end] + k].spots;
                if (spots->polygon < surface->base_polygon_count) {
                    add_point(points, group, spots->polygon, nav_xz_of(spots[0].position));
                    add_point(points, group, spots->polygon, nav_xz_of(spots[1].position));
                } else {
                    sets_unite(sets, group, nav_polygon_at(surface, spots->polygon)->region);
                }
            }
    }
}

static int compare_points(const void *first, const void *second) {
    const contact_point *a = first, *b = second;
    return 4 * ORDER(a->group, b->group) + 2 * ORDER(a->polygon, b->polygon) +
           ORDER(a->order, b->order);
}

// A polygon that was rebuilt for a weld keeps its region, which so stands for all its welds.
static contact_points list_points(const nav_view *view, uint32_t *sets) {
    const nav_surface *surface = view->surface->uncut;
    contact_points points = {0};
    for (uint32_t i = 0; i < surface->borders.count; i++) {
        const uint32_t *sides = surface->borders.items[i].sections;
        if (LARGER(sides[0], sides[1]) >= surface->base->regions.count)
            sets_unite(sets, sides[0], sides[1]);
    }
    add_link_points(view, sets, &points);
    for (uint32_t i = 0; i < surface->replaced_polygons.count; i++) {
        uint32_t number = surface->replaced_polygons.items[i];
        const nav_polygon *polygon = nav_polygon_at(surface->base, number);
        for (uint32_t k = 0; k < polygon->edge_count; k++)
            add_point(&points, polygon->region, number, polygon->edges[k].from);
    }
    for (uint32_t i = 0; i < points.count; i++)
        points.items[i].group = sets_find(sets, points.items[i].group);
    array_sort(&points, compare_points);
    return points;
}

static route_contact contact_of(const contact_point *points, uint32_t count, contact_group *group) {
    int64_t x = 0, z = 0;
    for (const contact_point *p = points; p < points + count; p++) {
        x += p->at.x;
        z += p->at.z;
        group->min = (nav_xz){SMALLER(group->min.x, p->at.x), SMALLER(group->min.z, p->at.z)};
        group->max = (nav_xz){LARGER(group->max.x, p->at.x), LARGER(group->max.z, p->at.z)};
    }
    route_contact contact = {{{(int32_t)(x / count), 0, (int32_t)(z / count)}, points->polygon}, 0};
    for (const contact_point *p = points; p < points + count; p++)
        contact.radius =
            (float)greater(contact.radius, xz_distance(p->at, nav_xz_of(contact.spot.position)));
    return contact;
}

route_contacts *contacts_list(const nav_view *view) {
    const nav_surface *surface = view->surface->uncut;
    if (!surface->base)
        return NULL;
    route_contacts *list = NEW(route_contacts, 1);
    list->names = sets_new(surface->regions.count + surface->changed_links.count);
    contact_points points = list_points(view, list->names);
    for (uint32_t i = 0; i < surface->regions.count; i++)
        list->names[i] = sets_find(list->names, i);
    for (uint32_t first = 0, end = 1; first < points.count; first = end++) {
        const contact_point *point = &points.items[first];
        while (end < points.count && points.items[end].group == point->group &&
               points.items[end].polygon == point->polygon)
            end++;
        if (!first || point[-1].group != point->group)
            array_push(&list->groups, (contact_group){list->contacts.count, 0, point->group,
                                                      point->at, point->at});
        array_push(&list->contacts, contact_of(point, end - first, array_last(&list->groups)));
        array_last(&list->groups)->count++;
    }
    array_free(&points);
    return list;
}

void contacts_free(route_contacts *contacts) {
    if (!contacts)
        return;
    array_free(&contacts->contacts);
    array_free(&contacts->groups);
    free(contacts->names);
    free(contacts);
}
