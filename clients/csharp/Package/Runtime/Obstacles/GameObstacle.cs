using System;
using System.Collections.Generic;
using System.Numerics;
using Navgate.V1;
using Quaternion = System.Numerics.Quaternion;

namespace Navgate
{
    /// <summary>
    /// A shape that the battle server has cut out of the ground: a tower, a building, a wall. Carve it out of the
    /// engine's navmesh too, and the player's agent is predicted round it. Metres.
    /// </summary>
    public sealed class GameObstacle
    {
        // With no height, it cuts a floor that is this near its centre, and follows that up and down.
        private const float FloorReach = 2;

        private readonly RoomView _room;
        private readonly Outline _outline = new Outline();
        private Pose _inWorld;
        private Pose _onPart;

        internal GameObstacle(RoomView room, Obstacle description)
        {
            (_room, Description) = (room, description);
            Describe(description);
        }

        public uint Id => Description.ObstacleId;

        /// <summary>As the server last sent it, in millimetres. Its lifetime is what was left then.</summary>
        public Obstacle Description { get; private set; }

        /// <summary>Where to show its centre. It goes with a gliding part, as that is shown.</summary>
        public Vector3 Position => Shown.Position;

        /// <summary>Turns +Z to the shape's direction.</summary>
        public Quaternion Rotation => Shown.Rotation;

        /// <summary>
        /// Its corners in order, in its own frame and not grown by any radius. Those of a curve lie on it, and the
        /// sides between them stray by 2 cm at most, or by 0.12% of a large radius.
        /// </summary>
        public IReadOnlyList<Vector3> Corners => _outline.Corners;

        /// <summary>False from a Welcome until the server names it again.</summary>
        internal bool IsConfirmed { get; set; }

        /// <summary>Its place in the room's list.</summary>
        internal int Index { get; set; }

        private Pose Shown => Description.PartCenter != null && _room.FindPart(Description.Part) is { IsSettled: false } part
            ? _onPart.Then(part.Shown)
            : _inWorld;

        public Vector3 ToWorld(Vector3 point) => Shown.Apply(point);

        /// <summary>False for a profile that walks through it.</summary>
        public bool Blocks(string profile) => !Description.IgnoredBy.Contains(profile);

        internal void Describe(Obstacle description)
        {
            Description = description;
            _inWorld = PoseOf(description.Shape.Center, description.Shape.Direction);
            _onPart = PoseOf(description.PartCenter, description.PartDirection);
            _outline.Trace(description.Shape);
        }

        /// <summary>Whether a straight walk in the world may go through it. One that only grazes it does not.</summary>
        internal bool IsInTheWay(Vector3 from, Vector3 to)
        {
            Pose pose = Shown;
            (from, to) = (pose.Undo(from), pose.Undo(to));
            float height = Description.Shape.Height == 0 ? FloorReach + _outline.Reach : Description.Shape.Height / 1000f;
            return Math.Min(from.Y, to.Y) <= height && Math.Max(from.Y, to.Y) >= -height && _outline.IsCrossedBy(from.Flat(), to.Flat());
        }

        private static Pose PoseOf(Vec3? center, Vec3? direction) => new Pose(
            center?.ToMetres() ?? Vector3.Zero,
            Quaternion.CreateFromAxisAngle(Vector3.UnitY, direction == null ? 0 : MathF.Atan2(direction.X, direction.Z)));
    }
}
