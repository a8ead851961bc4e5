#include "base/random.h"
#include "base/sets.h"
#include "nav/builder/assembly.h"

// What tells one region's polygons from another's.
typedef struct traits {
    nav_region region;
    uint32_t partner;
    uint64_t doors; // A hash of the doors that select it.
} traits;

static const mesh_polygon *source_of(const assembly *a, const draft_polygon *polygon) {
    return &a->layout->parts[polygon->part].mesh->polygons.items[polygon->source];
}

static uint64_t areas_of(const assembly *a, const draft_polygon *polygon) {
    uint64_t replacement = a->layout->parts[polygon->part].areas;
    return replacement ? replacement : source_of(a, polygon)->areas;
}

static point3 centre_as_loaded(const assembly *a, const draft_polygon *polygon) {
    const nav_surface *loaded = a->surface->base ? a->surface->base : a->surface;
    const mesh *m = a->layout->parts[polygon->part].mesh;
    const mesh_polygon *source = source_of(a, polygon);
    double count = source->corner_count;
    point3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < source->corner_count; i++) {
        point3 corner = m->vertices.items[m->corners.items[source->first_corner + i]];
        sum = (point3){sum.x + corner.x, sum.y + corner.y, sum.z + corner.z};
    }
    return transform_apply(&loaded->storage->placements[polygon->part],
                           (point3){sum.x / count, sum.y / count, sum.z / count});
}

static bool box_holds(const nav_door_plan *door, point3 p) {
    return p.x >= door->min.x && p.x <= door->max.x && p.y >= door->min.y && p.y <= door->max.y &&
           p.z >= door->min.z && p.z <= door->max.z;
}

// Appends the doors that select a polygon. A bridge shuts with either of its shores.
static void list_doors(const assembly *a, const draft_polygon *polygon, index_array *doors) {
    doors->count = 0;
    int shore_count = polygon->shores[0] == polygon->shores[1] ? 1 : 2;
    for (int side = 0; side < shore_count && a->layout->door_count; side++) {
        const draft_polygon *shore = &a->draft.polygons.items[polygon->shores[side]];
        point3 centre = centre_as_loaded(a, shore);
        for (uint32_t i = 0; i < a->layout->door_count; i++) {
            const nav_door_plan *door = &a->layout->doors[i];
            if ((door->kind == NAV_DOOR_PART && door->index == shore->part) ||
                (door->kind == NAV_DOOR_AREA && areas_of(a, shore) >> door->index & 1) ||
                (door->kind == NAV_DOOR_BOX && box_holds(door, centre)))
                array_push(doors, i);
        }
    }
    indices_sort_unique(doors);
}

static traits traits_of(const assembly *a, const draft_polygon *polygon, index_array *doors) {
    const draft_polygon *far = &a->draft.polygons.items[polygon->shores[1]];
    traits t = {.partner = far->part};
    const nav_part_plan *part = &a->layout->parts[polygon->part];
    const mesh_polygon *source = source_of(a, polygon);
    t.region = (nav_region){.areas = areas_of(a, polygon),
                            .part = polygon->part,
                            .agent_type = nav_agent_type_in(part, source->agent_type),
                            .disabled = source->disabled || source_of(a, far)->disabled ||
                                        !agent_types_match(part->agent_type, source->agent_type),
                            .map_cost = part->cost > 0 ? part->cost : source->cost};
    list_doors(a, polygon, doors);
    for (uint32_t i = 0; i < doors->count; i++)
        t.doors = hash_u64(t.doors + doors->items[i] + 1);
    return t;
}

static bool are_alike(const traits *a, const traits *b) {
    return a->region.areas == b->region.areas && a->region.part == b->region.part &&
           a->region.disabled == b->region.disabled && a->region.map_cost == b->region.map_cost &&
           a->partner == b->partner && a->doors == b->doors;
}

static uint32_t add_region(assembly *a, const draft_polygon *polygon, index_array *doors) {
    nav_surface *surface = a->surface;
    traits t = traits_of(a, polygon, doors);
    for (uint32_t i = 0; i < doors->count; i++)
        array_push(&surface->doors.items[doors->items[i]].regions, surface->regions.count);
    array_push(&surface->regions, t.region);
    array_push(&surface->storage->region_partners, t.partner);
    return surface->regions.count - 1;
}

static void label_regions(assembly *a) {
    const draft *d = &a->draft;
    uint32_t first = a->first_pieces[0], count = a->surface->polygon_count - first;
    uint32_t *owners = NEW(uint32_t, count), *sets = sets_new(count);
    traits *all_traits = NEW(traits, d->polygons.count);
    index_array doors = {0};
    for (uint32_t i = 0; i < d->polygons.count; i++) {
        all_traits[i] = traits_of(a, &d->polygons.items[i], &doors);
        for (uint32_t piece = a->first_pieces[i]; piece < a->first_pieces[i + 1]; piece++)
            owners[piece - first] = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        const nav_polygon *polygon = assembly_polygon(a, first + i);
        for (uint32_t edge = 0; edge < polygon->edge_count; edge++) {
            uint32_t other = polygon->edges[edge].neighbour - first;
            if (other < i && d->polygons.items[owners[i]].original == NAV_NONE &&
                d->polygons.items[owners[other]].original == NAV_NONE &&
                are_alike(&all_traits[owners[i]], &all_traits[owners[other]]))
                sets_unite(sets, i, other);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const draft_polygon *from = &d->polygons.items[owners[i]];
        uint32_t leader = sets_find(sets, i);
        assembly_polygon(a, first + i)->region =
            from->original != NAV_NONE ? nav_polygon_at(a->surface, from->original)->region
            : leader != i              ? assembly_polygon(a, first + leader)->region
                                       : add_region(a, from, &doors);
    }
    array_free(&doors);
    free(all_traits);
    free(owners);
    free(sets);
}

static int compare_borders(const void *left, const void *right) {
    const uint32_t *a = ((const nav_border *)left)->sections;
    const uint32_t *b = ((const nav_border *)right)->sections;
    return a[0] != b[0] ? ORDER(a[0], b[0]) : ORDER(a[1], b[1]);
}

static void list_borders(assembly *a) {
    nav_surface *surface = a->surface;
    ARRAY(nav_border) found = {0};
    for (uint32_t i = a->first_pieces[0]; i < surface->polygon_count; i++) {
        const nav_polygon *polygon = nav_polygon_at(surface, i);
        for (uint32_t edge = 0; edge < polygon->edge_count; edge++) {
            uint32_t other = polygon->edges[edge].neighbour;
            if (other < i && nav_polygon_at(surface, other)->region != polygon->region)
                array_push(&found,
                           (nav_border){{nav_polygon_at(surface, other)->region, polygon->region}});
        }
    }
    array_sort(&found, compare_borders);
    for (uint32_t i = 0; i < found.count; i++)
        if (i == 0 || compare_borders(&found.items[i - 1], &found.items[i]) != 0)
            array_push(&surface->borders, found.items[i]);
    array_free(&found);
}

void assemble_regions(assembly *a) {
    for (uint32_t i = a->surface->doors.count; i < a->layout->door_count; i++) {
        const nav_door_plan *plan = &a->layout->doors[i];
        array_push(&a->surface->doors,
                   (nav_door){.link = plan->kind == NAV_DOOR_LINK ? plan->index : NAV_NONE});
    }
    label_regions(a);
    list_borders(a);
}
