// What the steps that make one mesh of a scene share. Metres. Private to formats/unity/.
#pragma once

#include "formats/unity/navmesh_data.h"
#include "formats/unity/poses.h"
#include "formats/unity/prefabs.h"

#define UNITY_AREA_COUNT 32

// One that counts: enabled, on an active object.
typedef struct unity_component {
    const unity_node *node;
    unity_pose pose;
    const char *name; // The mesh's.
} unity_component;

// One NavMeshData, however often it is placed.
typedef struct unity_bake {
    const unity_file *file;
    int64_t id;
    mesh content;
    unity_agent agent;
} unity_bake;

typedef struct unity_import {
    unity_library library;
    unity_file *scene;
    unity_poses poses;
    ARRAY(unity_component) components;
    ARRAY(unity_bake *) bakes;
    ARRAY(unity_agent) agents; // Of each of the mesh's surfaces.
    // A mesh of the scene's own file, in whose space the whole is to be; or NULL.
    const int64_t *anchor;
    bool is_2d;
    transform to_mesh; // From the world.
    mesh *out;
} unity_import;

// The steps, in order.
bool unity_read_areas(unity_import *import, problem *why);
bool unity_add_surfaces(unity_import *import, problem *why);
bool unity_add_links(unity_import *import, problem *why);
bool unity_add_obstacles(unity_import *import, problem *why);

// A 2D game's (x, y) is navgate's (x, z).
#define UNITY_LAY_FLAT ((quaternion){M_SQRT1_2, 0, 0, M_SQRT1_2})

// Whether ground that is turned so lies in the XY plane.
bool unity_faces_z(quaternion rotation);
// Within what navgate allows, with a note if it was not. `what` is such as "area".
float unity_cost(mesh *out, double cost, const char *what, const char *name);
// Unset where the mesh as a whole has that type, so that a manifest may give it another.
mesh_agent_type unity_own_agent_type(const mesh *out, mesh_agent_type type);
// The editor saves objects in any order, which must not change a map's version. These two sort
// them.
int unity_compare_points(point3 a, point3 b);
// The first that is not 0, or else `last`.
int unity_first_order(const int *orders, size_t count, int last);
