// What the samples use of Godot 4, with the signatures that it documents and no behaviour.
namespace Godot
{
    public struct Vector2
    {
        public float X, Y;
        public Vector2(float x, float y) => (X, Y) = (x, y);
    }

    public struct Vector3
    {
        public float X, Y, Z;
        public Vector3(float x, float y, float z) => (X, Y, Z) = (x, y, z);
        public static Vector3 operator +(Vector3 left, Vector3 right) => default;
    }

    public class Node
    {
        public T GetParent<T>() where T : class => null;
        public virtual void _Process(double delta) { }
    }

    public static class NavigationServer2D
    {
        public static uint MapGetIterationId(Rid map) => 0;
        public static Vector2 MapGetClosestPoint(Rid map, Vector2 toPoint) => default;
        public static Vector2[] MapGetPath(Rid map, Vector2 origin, Vector2 destination, bool optimize, uint navigationLayers = 1) => null;
    }

    public static class NavigationServer3D
    {
        public static uint MapGetIterationId(Rid map) => 0;
        public static Vector3 MapGetClosestPoint(Rid map, Vector3 toPoint) => default;
        public static Vector3[] MapGetPath(Rid map, Vector3 origin, Vector3 destination, bool optimize, uint navigationLayers = 1) => null;
    }

    public struct Rid { }
    public class NavigationAgent2D : Node { public uint NavigationLayers; public Rid GetNavigationMap() => default; }
    public class NavigationAgent3D : Node { public uint NavigationLayers; public float PathHeightOffset; public Rid GetNavigationMap() => default; }
    public class Node2D : Node { public Vector2 GlobalPosition; }
    public class Node3D : Node { public Vector3 GlobalPosition; public void LookAt(Vector3 target) { } }
}
