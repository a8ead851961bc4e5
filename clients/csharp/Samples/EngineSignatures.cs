// The signatures that the two engine samples use, as the engines document them, with no behaviour. Compiling the
// samples against these shows only that they are in step with the library.
#pragma warning disable CS0626, CS0824, CS0649

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
    }

    public struct Quaternion
    {
        public extern Quaternion(float x, float y, float z, float w);
        public static extern Quaternion identity { get; }
        public static extern Quaternion LookRotation(Vector3 forward);
        public static extern Quaternion RotateTowards(Quaternion from, Quaternion to, float maxDegreesDelta);
    }

    public class Object
    {
        public static extern void Destroy(Object obj);
        public static extern T Instantiate<T>(T original, Vector3 position, Quaternion rotation) where T : Object;
    }

    public class Component : Object
    {
        public GameObject gameObject;
        public Transform transform;
        public extern T GetComponent<T>();
    }

    public class Camera : Behaviour
    {
        public static Camera main;
        public extern Ray ScreenPointToRay(Vector3 pos);
    }

    public static class Input
    {
        public static Vector3 mousePosition;
        public static extern bool GetMouseButtonDown(int button);
    }

    public static class Debug
    {
        public static extern void Log(object message);
        public static extern void LogError(object message);
    }

    public static class GUILayout
    {
        public static extern bool Button(string text, params GUILayoutOption[] options);
        public static extern string TextField(string text, params GUILayoutOption[] options);
        public static extern GUILayoutOption Width(float width);
    }

    public class GUILayoutOption { }
    public class GameObject : Object { public extern GameObject(string name); public extern T AddComponent<T>() where T : Component; }

    public class Transform : Component
    {
        public Vector3 position, localPosition;
        public Quaternion rotation, localRotation;
        public extern void SetParent(Transform parent, bool worldPositionStays);
    }

    public class Behaviour : Component { public bool enabled; }
    public class MonoBehaviour : Behaviour { }
    public struct Ray { }
    public struct RaycastHit { public Vector3 point; }
    public static class Physics { public static extern bool Raycast(Ray ray, out RaycastHit hitInfo); }
    public static class Application { public static bool runInBackground; }
    public static class Time { public static float deltaTime; }
    public sealed class SerializeField : System.Attribute { }
    public sealed class RequireComponent : System.Attribute { public RequireComponent(System.Type requiredComponent) { } }
}

namespace UnityEngine.AI
{
    public static class NavMesh
    {
        public static extern bool SamplePosition(Vector3 sourcePosition, out NavMeshHit hit, float maxDistance, NavMeshQueryFilter filter);
        public static extern bool CalculatePath(Vector3 sourcePosition, Vector3 targetPosition, NavMeshQueryFilter filter, NavMeshPath path);
    }

    public sealed class NavMeshObstacle : Behaviour
    {
        public NavMeshObstacleShape shape;
        public Vector3 size;
        public float radius, height;
        public bool carving, carveOnlyStationary;
    }

    public enum NavMeshObstacleShape { Capsule, Box }
    public sealed class NavMeshAgent : Behaviour { public int agentTypeID, areaMask; public float angularSpeed, baseOffset; }
    public sealed class NavMeshPath { public NavMeshPathStatus status; public extern int GetCornersNonAlloc(Vector3[] results); }
    public enum NavMeshPathStatus { PathComplete, PathPartial, PathInvalid }
    public struct NavMeshHit { public Vector3 position; }
    public struct NavMeshQueryFilter { public int agentTypeID, areaMask; }
}

namespace Godot
{
    public struct Vector3
    {
        public float X, Y, Z;
        public extern Vector3(float x, float y, float z);
        public static extern Vector3 operator +(Vector3 left, Vector3 right);
    }

    public class Node
    {
        public extern T GetParent<T>() where T : class;
        public virtual void _Process(double delta) { }
    }

    public class NavigationAgent3D : Node
    {
        public uint NavigationLayers;
        public float PathHeightOffset;
        public extern Rid GetNavigationMap();
    }

    public static class NavigationServer3D
    {
        public static extern uint MapGetIterationId(Rid map);
        public static extern Vector3 MapGetClosestPoint(Rid map, Vector3 toPoint);
        public static extern Vector3[] MapGetPath(Rid map, Vector3 origin, Vector3 destination, bool optimize, uint navigationLayers = 1);
    }

    public struct Rid { }
    public class Node3D : Node { public Vector3 GlobalPosition; public extern void LookAt(Vector3 target); }
}
