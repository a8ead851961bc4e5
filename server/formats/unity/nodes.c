#include "formats/unity/nodes.h"

#define OWNER                                                                                      \
    { "m_GameObject", SETS_RELATION, TO_OWNER, 0 }
#define NUMBER(path, place)                                                                        \
    { path, SETS_NUMBER, place, 0 }
#define POINT(path, place)                                                                         \
    { path, SETS_NUMBER, place, 3 }
#define COMPONENT OWNER, NUMBER("m_Enabled", IS_ENABLED)

static const unity_property object_properties[] = {
    {"m_Name", SETS_NAME, 0, 0}, NUMBER("m_IsActive", IS_ENABLED), {0}};

static const unity_property transform_properties[] = {
    OWNER,
    {"m_Father", SETS_RELATION, TO_FATHER, 0},
    POINT("m_LocalPosition", LOCAL_POSITION),
    {"m_LocalRotation", SETS_NUMBER, LOCAL_ROTATION, 4},
    POINT("m_LocalScale", LOCAL_SCALE),
    {0}};

static const unity_property surface_properties[] = {
    COMPONENT, {"m_NavMeshData", SETS_DATA, 0, 0}, {"m_NavMesh", SETS_DATA, 0, 0}, {0}};

static const unity_property link_properties[] = {COMPONENT,
                                                 POINT("m_StartPoint", LINK_START),
                                                 POINT("m_EndPoint", LINK_END),
                                                 {"m_StartTransform", SETS_RELATION, TO_START, 0},
                                                 {"m_EndTransform", SETS_RELATION, TO_END, 0},
                                                 NUMBER("m_Width", LINK_WIDTH),
                                                 NUMBER("m_CostModifier", LINK_COST),
                                                 NUMBER("m_IsOverridingCost", LINK_OVERRIDES_COST),
                                                 NUMBER("m_Bidirectional", LINK_IS_TWO_WAY),
                                                 NUMBER("m_Area", LINK_AREA),
                                                 NUMBER("m_AgentTypeID", LINK_AGENT_TYPE),
                                                 NUMBER("m_Activated", LINK_IS_ACTIVATED),
                                                 NUMBER("m_SerializedVersion", LINK_VERSION),
                                                 {0}};

static const unity_property off_mesh_link_properties[] = {
    COMPONENT,
    {"m_Start", SETS_RELATION, TO_START, 0},
    {"m_End", SETS_RELATION, TO_END, 0},
    NUMBER("m_CostOverride", LINK_COST),
    NUMBER("m_BiDirectional", LINK_IS_TWO_WAY),
    NUMBER("m_AreaIndex", LINK_AREA),
    NUMBER("m_AgentTypeID", LINK_AGENT_TYPE),
    NUMBER("m_Activated", LINK_IS_ACTIVATED),
    {0}};

static const unity_property obstacle_properties[] = {COMPONENT,
                                                     POINT("m_Center", OBSTACLE_CENTRE),
                                                     POINT("m_Extents", OBSTACLE_EXTENTS),
                                                     NUMBER("m_Shape", OBSTACLE_IS_BOX),
                                                     NUMBER("m_Carve", OBSTACLE_CARVES),
                                                     {0}};

static const unity_property component_properties[] = {COMPONENT, {0}};

const unity_property *unity_properties_of(unity_kind kind) {
    static const unity_property *const tables[] = {
        [NODE_OTHER] = component_properties,     [NODE_OBJECT] = object_properties,
        [NODE_TRANSFORM] = transform_properties, [NODE_SURFACE] = surface_properties,
        [NODE_SURFACE_2D] = surface_properties,  [NODE_SCENE_BAKE] = surface_properties,
        [NODE_LINK] = link_properties,           [NODE_OFF_MESH_LINK] = off_mesh_link_properties,
        [NODE_OBSTACLE] = obstacle_properties,   [NODE_UNKNOWN_SCRIPT] = component_properties};
    return tables[kind];
}

bool unity_find_property(unity_kind kind, const char *path, unity_property *out) {
    static const char axes[] = "xyzw";
    size_t length = strcspn(path, ".");
    for (const unity_property *each = unity_properties_of(kind); each->path; each++) {
        if (strncmp(each->path, path, length) != 0 || each->path[length])
            continue;
        *out = *each;
        if (!each->axis_count || !path[length])
            return !each->axis_count && !path[length];
        const char *axis = memchr(axes, path[length + 1], each->axis_count);
        out->place += axis ? (uint32_t)(axis - axes) : 0;
        return axis;
    }
    return false;
}

static unity_kind kind_of_script(const unity_document *document, const unity_field *fields) {
    static const struct {
        const char *guid;
        unity_kind kind;
    } scripts[] = {
        {"7a5ac11cc976e418e8d13136b07e1f52", NODE_SURFACE},
        {"4abfa16db9d114ec0ae6e10e4a566cb4", NODE_SURFACE}, // NavMeshPrefabInstance.
        {"6eeb5dc026fdf4b488bc7ae0138ab719", NODE_LINK},
        // NavMeshPlus.
        {"e04976799df50f54ba128eff723155a7", NODE_SURFACE_2D},
        {"148387606d0ccd84fa326ca211f274ba", NODE_SURFACE_2D},
        {"9b9acdb93a5f98644a2e18d4884f04e2", NODE_LINK},
    };
    unity_guid guid = unity_reference_in(document, unity_member(fields, "m_Script")).file;
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        if (strcmp(guid.digits, scripts[i].guid) == 0)
            return scripts[i].kind;
    bool is_alike = unity_member(fields, "m_AgentTypeID") &&
                    (unity_member(fields, "m_NavMeshData") || unity_member(fields, "m_StartPoint"));
    return is_alike ? NODE_UNKNOWN_SCRIPT : NODE_OTHER;
}

unity_kind unity_kind_of(const unity_document *document, const unity_object *object,
                         const unity_field *fields) {
    switch (object->class_id) {
    case UNITY_GAME_OBJECT:
        return NODE_OBJECT;
    case UNITY_TRANSFORM:
    case UNITY_RECT_TRANSFORM:
        return NODE_TRANSFORM;
    case UNITY_SCRIPT:
        return kind_of_script(document, fields);
    case UNITY_OFF_MESH_LINK:
        return NODE_OFF_MESH_LINK;
    case UNITY_SCENE_BAKE:
        return NODE_SCENE_BAKE;
    case UNITY_OBSTACLE:
        return NODE_OBSTACLE;
    default:
        return NODE_OTHER;
    }
}

unity_node unity_node_new(unity_kind kind) {
    unity_node node = {.kind = kind,
                       .name = "",
                       .related = {UNITY_NO_NODE, UNITY_NO_NODE, UNITY_NO_NODE},
                       .numbers = {[IS_ENABLED] = 1}};
    double *numbers = node.numbers;
    if (kind == NODE_TRANSFORM) {
        numbers[LOCAL_ROTATION + 3] = 1;
        numbers[LOCAL_SCALE] = numbers[LOCAL_SCALE + 1] = numbers[LOCAL_SCALE + 2] = 1;
    } else if (kind == NODE_LINK || kind == NODE_OFF_MESH_LINK) {
        numbers[LINK_COST] = -1;
        numbers[LINK_IS_TWO_WAY] = numbers[LINK_IS_ACTIVATED] = 1;
    }
    return node;
}
