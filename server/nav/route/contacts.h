// Where parts that have been moved meet the rest of the ground. The guide does not have those
// parts, and a way over one may be a short cut. Millimetres. Constant once listed; any thread.
#pragma once

#include "nav/route/plane.h"

// All that meets one base polygon.
typedef struct route_contact {
    nav_spot spot;
    float radius;
} route_contact;

// The contacts that moved ground connects.
typedef struct contact_group {
    uint32_t first, count;
    uint32_t name;
    nav_xz min, max;
} contact_group;

struct route_contacts {
    ARRAY(route_contact) contacts;
    ARRAY(contact_group) groups;
    uint32_t *names; // Per region: of the group that its added polygons belong to.
};

// NULL unless the view is of a patch, or a cut of one.
route_contacts *contacts_list(const nav_view *view);
// Accepts NULL.
void contacts_free(route_contacts *contacts);
