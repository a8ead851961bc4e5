// A Unity project in the scratch folder, and the YAML of what its scenes hold. Paths stay valid
// until the program exits. For a test program's main thread.
#pragma once

#include "support/meshes/files.h"

// Two hexadecimal digits stand for a guid.
#define GUID(start) #start "000000000000000000000000000000"

// Starts a project in a new folder, which is returned. Its meshes are squares of 10 m from the
// origin, for agents 2 m tall: a1 for type 0 with a radius of 0.5 m, a2 for type 7 with 1 m, and
// a3 like a1 but of area 3. Its areas are EXAMPLE_AREAS.
const char *unity_project_new(void);
// Writes a file under that project's Assets, with a .meta.
const char *unity_asset(const char *name, const char *guid, const char *text);
const char *unity_asset_bytes(const char *name, const char *guid, file_writer file);
// A file's path from the project's root.
const char *unity_project_path(const char *name);

// Between the files of one input to a fuzzer.
#define UNITY_FILE_SEPARATOR "\n=====\n"

// clang-format off
#define YAML "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
#define XYZ(x, y, z) "{x: " #x ", y: " #y ", z: " #z "}"
#define FIELD(name, value) "  " #name ": " value "\n"
#define REF(id) "{fileID: " #id "}"
#define ASSET(guid) "{fileID: 23800000, guid: " GUID(guid) ", type: 2}"
#define QUARTER_TURN FIELD(m_LocalRotation, "{x: 0, y: 0.70710678, z: 0, w: 0.70710678}")

// More fields may follow each of these: here, the transform's.
#define OBJECT_IF(active, id, place, name, father, position)                                       \
    "--- !u!1 &" #id "\nGameObject:\n" FIELD(m_Name, name) FIELD(m_IsActive, #active)              \
    "--- !u!4 &" #place "\nTransform:\n" FIELD(m_GameObject, REF(id))                              \
    FIELD(m_Father, REF(father)) FIELD(m_LocalPosition, position)
#define OBJECT(id, place, name, father, position) OBJECT_IF(1, id, place, name, father, position)
#define COMPONENT(class, id, owner) "--- !u!" #class " &" #id "\nComponent:\n" FIELD(m_GameObject, REF(owner))
#define SCRIPT(id, owner, guid) COMPONENT(114, id, owner) FIELD(m_Script, "{fileID: 11500000, guid: " guid ", type: 3}")
#define SURFACE(id, owner, data) SCRIPT(id, owner, "7a5ac11cc976e418e8d13136b07e1f52") FIELD(m_NavMeshData, data)
#define LINK(id, owner, start, end)                                                                \
    SCRIPT(id, owner, "6eeb5dc026fdf4b488bc7ae0138ab719") FIELD(m_StartPoint, start) FIELD(m_EndPoint, end)
#define CARVING(id, owner, is_box, extents)                                                        \
    COMPONENT(208, id, owner) FIELD(m_Shape, #is_box) FIELD(m_Extents, extents) FIELD(m_Carve, "1")
#define STRIPPED(class, id, instance, source)                                                      \
    "--- !u!" #class " &" #id " stripped\nObject:\n"                                               \
    FIELD(m_CorrespondingSourceObject, REF(source)) FIELD(m_PrefabInstance, REF(instance))

// Overrides follow it, and then any removals.
#define INSTANCE(id, guid, father)                                                                 \
    "--- !u!1001 &" #id "\nPrefabInstance:\n"                                                      \
    FIELD(m_SourcePrefab, "{fileID: 100100000, guid: " GUID(guid) ", type: 3}")                    \
    "  m_Modification:\n    m_TransformParent: " REF(father) "\n    m_Modifications:\n"
#define OVERRIDE(target, path, value, reference)                                                   \
    "    - target: " REF(target) "\n      propertyPath: " #path "\n      value: " value            \
    "\n      objectReference: " reference "\n"
#define SET(target, path, value) OVERRIDE(target, path, #value, REF(0))
#define REMOVE(list, target) "    " #list ":\n    - " REF(target) "\n"

#define EXAMPLE_AREAS YAML "--- !u!126 &1\nNavMeshProjectSettings:\n  areas:\n"                    \
    "  - name: Walkable\n    cost: 1\n  - name: Not Walkable\n    cost: 1\n"                       \
    "  - name: Jump\n    cost: 2\n  - name: Water\n    cost: 5\n"                                  \
    "  m_Settings:\n  - agentTypeID: 0\n  - agentTypeID: 7\n  - agentTypeID: -9\n"                 \
    "  m_SettingNames:\n  - Humanoid\n  - Ogre\n  - Bat\n"

// For the guid b1: a floor, and a link from its east side to 2 m beyond.
#define EXAMPLE_PREFAB YAML                                                                        \
    OBJECT(1, 2, "Room", 0, XYZ(0, 0, 0)) SURFACE(3, 1, ASSET(a1))                                 \
    OBJECT(4, 5, "Exit", 2, XYZ(10, 0, 5)) LINK(6, 4, XYZ(-1, 0, 0), XYZ(3, 0, 0))

// Two such rooms, 2 m apart. A gate bars the first from z = 0 to 7, at x = 5.
#define EXAMPLE_SCENE YAML                                                                         \
    "--- !u!196 &4\nNavMeshSettings:\n" FIELD(m_NavMeshData, REF(0))                               \
    OBJECT(20, 21, "Level", 0, XYZ(0, 0, 0)) FIELD(m_LocalScale, XYZ(1, 1, 1))                     \
    INSTANCE(100, b1, 21) SET(1, m_Name, West)                                                     \
    INSTANCE(200, b1, 21) SET(1, m_Name, East) SET(2, m_LocalPosition.x, 12)                       \
    REMOVE(m_RemovedGameObjects, 4) STRIPPED(4, 101, 100, 2)                                       \
    OBJECT(30, 31, "Gate", 101, XYZ(5, 1, 3.5)) QUARTER_TURN CARVING(32, 30, 1, XYZ(3.5, 1, 0.5))
// clang-format on
