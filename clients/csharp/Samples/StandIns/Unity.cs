// What the package uses of Unity, with the signatures that Unity documents. Only what a test needs does anything.
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Quaternion
    {
        public Quaternion(float x, float y, float z, float w) { }
        public static Quaternion identity => default;
        public static Quaternion Euler(float x, float y, float z) => default;
        public static Quaternion LookRotation(Vector3 forward) => default;
        public static Quaternion RotateTowards(Quaternion from, Quaternion to, float maxDegreesDelta) => default;
        public static Quaternion operator *(Quaternion lhs, Quaternion rhs) => default;
    }

    public class Object
    {
        internal static readonly List<Component> components = new List<Component>();

        public string name;
        public static T[] FindObjectsOfType<T>() where T : Object => components.OfType<T>().ToArray();
        public static void Destroy(Object obj) { }
        public static T Instantiate<T>(T original, Vector3 position, Quaternion rotation) where T : Object => original;
    }

    public class Component : Object
    {
        public GameObject gameObject;
        public Transform transform;
        public T GetComponent<T>() => components.Where(other => other.gameObject == gameObject).OfType<T>().First();
    }

    public class GameObject : Object
    {
        private readonly Transform transform = new Transform();

        public GameObject(string name) => this.name = name;

        public T AddComponent<T>() where T : Component
        {
            T component = System.Activator.CreateInstance<T>();
            (component.gameObject, component.transform, component.name) = (this, transform, name);
            components.Add(component);
            return component;
        }
    }

    public class Camera : Behaviour
    {
        public static Camera main;
        public Ray ScreenPointToRay(Vector3 pos) => default;
        public Vector3 ScreenToWorldPoint(Vector3 position) => default;
    }

    public static class Input
    {
        public static Vector3 mousePosition;
        public static bool GetMouseButtonDown(int button) => false;
    }

    public static class Debug
    {
        public static void Log(object message) { }
        public static void LogError(object message) { }
    }

    public static class GUILayout
    {
        public static bool Button(string text, params GUILayoutOption[] options) => false;
        public static string TextField(string text, params GUILayoutOption[] options) => text;
        public static GUILayoutOption Width(float width) => null;
    }

    public class Transform : Component
    {
        public Vector3 position, localPosition;
        public Quaternion rotation, localRotation;
        public void SetParent(Transform parent, bool worldPositionStays) { }
    }

    public class GUILayoutOption { }
    public class Behaviour : Component { public bool enabled; }
    public class MonoBehaviour : Behaviour { }
    public sealed class Event { }
    public sealed class Ping { }
    public struct Ray { }
    public struct RaycastHit { public Vector3 point; }
    public static class Physics { public static bool Raycast(Ray ray, out RaycastHit hitInfo) { hitInfo = default; return false; } }
    public static class Application { public static bool runInBackground; }
    public static class Time { public static float deltaTime; }
    public sealed class SerializeField : System.Attribute { }
    public sealed class RequireComponent : System.Attribute { public RequireComponent(System.Type requiredComponent) { } }
}

namespace UnityEngine.AI
{
    /// <summary>Everywhere is walkable, and every route is straight. It remembers the last one that it was asked for.</summary>
    public static class NavMesh
    {
        private static readonly Dictionary<int, float> costs = new Dictionary<int, float>();

        public static (Vector3 Source, Vector3 Target, NavMeshQueryFilter Filter) LastAsked;

        public static float GetAreaCost(int areaIndex) => costs.GetValueOrDefault(areaIndex, 1);
        public static void SetAreaCost(int areaIndex, float cost) => costs[areaIndex] = cost;

        public static bool SamplePosition(Vector3 sourcePosition, out NavMeshHit hit, float maxDistance, NavMeshQueryFilter filter)
        {
            hit.position = sourcePosition;
            return true;
        }

        public static bool CalculatePath(Vector3 sourcePosition, Vector3 targetPosition, NavMeshQueryFilter filter, NavMeshPath path)
        {
            LastAsked = (sourcePosition, targetPosition, filter);
            path.corners = new[] { sourcePosition, targetPosition };
            return true;
        }
    }

    /// <summary>As in Unity, every area costs 1 until it is given a cost here, whatever the project's settings say.</summary>
    public struct NavMeshQueryFilter
    {
        private float[] costs;
        public int agentTypeID { get; set; }
        public int areaMask { get; set; }
        public float GetAreaCost(int areaIndex) => costs?[areaIndex] ?? 1;
        public void SetAreaCost(int areaIndex, float cost) => (costs ??= Enumerable.Repeat(1f, 32).ToArray())[areaIndex] = cost;
    }

    public sealed class NavMeshPath
    {
        public NavMeshPathStatus status;
        public Vector3[] corners;

        public int GetCornersNonAlloc(Vector3[] results)
        {
            corners.CopyTo(results, 0);
            return corners.Length;
        }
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
    public enum NavMeshPathStatus { PathComplete, PathPartial, PathInvalid }
    public struct NavMeshHit { public Vector3 position; }
}

namespace UnityEditor.Build
{
    public interface IUnityLinkerProcessor
    {
        int callbackOrder { get; }
        string GenerateAdditionalLinkXmlFile(Reporting.BuildReport report, UnityLinker.UnityLinkerBuildPipelineData data);
    }
}

namespace UnityEditor.Build.Reporting { public sealed class BuildReport { } }

namespace UnityEditor.UnityLinker { public sealed class UnityLinkerBuildPipelineData { } }
