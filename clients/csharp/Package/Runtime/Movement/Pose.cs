using System;
using System.Numerics;
#if NAVGATE_UNITY_NAMES
using Quat = Navgate.V1.Quat;
#else
using Quat = Navgate.V1.Quaternion;
#endif

namespace Navgate
{
    /// <summary>Takes points from one frame to another: a turn, and then a shift. Metres.</summary>
    internal readonly struct Pose
    {
        public static readonly Pose Identity = new Pose(Vector3.Zero, Quaternion.Identity);

        public readonly Vector3 Position;
        public readonly Quaternion Rotation;

        public Pose(Vector3 position, Quaternion rotation)
        {
            (Position, Rotation) = (position, rotation);
        }

        /// <summary>A rotation that is not one counts as none.</summary>
        public Pose(V1.Vec3? position, Quat? rotation)
        {
            Quaternion given = rotation == null ? default : new Quaternion(rotation.X, rotation.Y, rotation.Z, rotation.W);
            Position = position?.ToMetres() ?? Vector3.Zero;
            Rotation = IsRotation(given) ? Quaternion.Normalize(given) : Quaternion.Identity;
        }

        public Pose Inverse => new Pose(Unturn(-Position), Quaternion.Conjugate(Rotation));

        public static bool IsRotation(Quaternion rotation) => Math.Abs(rotation.Length() - 1) <= 0.01f;

        /// <summary>Evenly, and by the way round that the rotations' signs give.</summary>
        public static Pose Between(in Pose from, in Pose to, float share)
        {
            float angle = 2 * MathF.Atan2((from.Rotation - to.Rotation).Length(), (from.Rotation + to.Rotation).Length());
            Quaternion turned = angle is > 1e-3f and < 3
                ? (from.Rotation * MathF.Sin((1 - share) * angle)) + (to.Rotation * MathF.Sin(share * angle))
                : Quaternion.Lerp(from.Rotation, to.Rotation, share);
            return new Pose(Vector3.Lerp(from.Position, to.Position, share), Quaternion.Normalize(turned));
        }

        public Vector3 Apply(Vector3 point) => Turn(point) + Position;

        public Vector3 Undo(Vector3 point) => Unturn(point - Position);

        public Vector3 Turn(Vector3 direction) => Vector3.Transform(direction, Rotation);

        public Vector3 Unturn(Vector3 direction) => Vector3.Transform(direction, Quaternion.Conjugate(Rotation));

        /// <summary>This, and then the other.</summary>
        public Pose Then(in Pose outer) => new Pose(outer.Apply(Position), outer.Rotation * Rotation);

        public bool IsNear(in Pose other) => Vector3.Distance(Position, other.Position) < 0.0015f
            && Math.Min((Rotation - other.Rotation).Length(), (Rotation + other.Rotation).Length()) < 1e-5f;
    }
}
