using System;
using System.Collections.Generic;
using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    /// <summary>A 2D engine's navmesh, in the game's own units. <see cref="Space2D.ToNavgate(INavMesh2D)"/> makes it a Ground.</summary>
    public interface INavMesh2D
    {
        /// <summary>Finds the walkable point nearest to <paramref name="position"/>, looking about a metre around it.</summary>
        bool TrySample(Vector2 position, out Vector2 ground);

        /// <summary>Adds a complete route's corners, both ends included, to an empty list. False if there is none.</summary>
        bool TryFindRoute(Vector2 source, Vector2 target, List<Vector2> corners);
    }

    /// <summary>Converts for a 2D game, whose (x, y) is navgate's (x, z), whether its y points up or down.</summary>
    public sealed class Space2D
    {
        /// <param name="unitsPerMetre">In Godot, the map's pixels_per_metre.</param>
        /// <param name="height">Navgate's y of the ground, in metres. In Unity, minus the surface's z.</param>
        public Space2D(float unitsPerMetre, float height = 0)
        {
            UnitsPerMetre = unitsPerMetre > 0 && float.IsFinite(unitsPerMetre)
                ? unitsPerMetre
                : throw new ArgumentOutOfRangeException(nameof(unitsPerMetre), unitsPerMetre, "It must be above 0.");
            Height = Units.Checked(new Vector3(0, height, 0), nameof(height)).Y;
        }

        /// <summary>A unit is a metre.</summary>
        public static Space2D Unity { get; } = new Space2D(1);

        /// <summary>100 pixels are a metre.</summary>
        public static Space2D Godot { get; } = new Space2D(100);

        public float UnitsPerMetre { get; }

        public float Height { get; }

        /// <summary>For a joystick or a facing, whose length stays as it is.</summary>
        public static Vector3 DirectionToNavgate(Vector2 direction) => new Vector3(direction.X, 0, direction.Y);

        public static Vector2 DirectionToGame(Vector3 direction) => new Vector2(direction.X, direction.Z);

        /// <summary>Radians from the game's x axis towards its y axis, as both engines count them.</summary>
        public static float AngleOf(Vector3 direction) => MathF.Atan2(direction.Z, direction.X);

        /// <summary>The same for the turn of a part or an obstacle.</summary>
        public static float AngleOf(System.Numerics.Quaternion rotation) => AngleOf(Vector3.Transform(Vector3.UnitX, rotation));

        public static System.Numerics.Quaternion RotationOf(float angle) => System.Numerics.Quaternion.CreateFromAxisAngle(Vector3.UnitY, -angle);

        public Vector3 ToNavgate(Vector2 position) => new Vector3(position.X / UnitsPerMetre, Height, position.Y / UnitsPerMetre);

        /// <summary>For a distance or a speed.</summary>
        public float ToNavgate(float length) => length / UnitsPerMetre;

        public INavMesh ToNavgate(INavMesh2D navMesh) => new Lifted(this, navMesh ?? throw new ArgumentNullException(nameof(navMesh)));

        /// <summary>For a position or a velocity.</summary>
        public Vector2 ToGame(Vector3 position) => DirectionToGame(position) * UnitsPerMetre;

        public float ToGame(float metres) => metres * UnitsPerMetre;

        public Vector2 ToGame(Vec3 position) => ToGame(position.ToMetres());

        /// <exception cref="ArgumentException">A coordinate is not a number, or is out of range.</exception>
        public Vec3 ToWire(Vector2 position) => ToNavgate(position).ToWire();

        private sealed class Lifted : INavMesh
        {
            private readonly Space2D _space;
            private readonly INavMesh2D _navMesh;
            private readonly List<Vector2> _corners = new List<Vector2>();

            public Lifted(Space2D space, INavMesh2D navMesh)
            {
                (_space, _navMesh) = (space, navMesh);
            }

            public bool TrySample(Vector3 position, out Vector3 ground)
            {
                bool found = _navMesh.TrySample(_space.ToGame(position), out Vector2 flat);
                ground = _space.ToNavgate(flat);
                return found;
            }

            public bool TryFindRoute(Vector3 source, Vector3 target, List<Vector3> corners)
            {
                _corners.Clear();
                bool found = _navMesh.TryFindRoute(_space.ToGame(source), _space.ToGame(target), _corners);
                foreach (Vector2 corner in _corners)
                {
                    corners.Add(_space.ToNavgate(corner));
                }
                return found;
            }
        }
    }
}
