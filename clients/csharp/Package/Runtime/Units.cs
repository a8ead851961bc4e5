using System;
using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    /// <summary>Converts between this library's metres and the wire's whole millimetres.</summary>
    public static class Units
    {
        /// <summary>No coordinate may be farther than this from zero, in metres.</summary>
        public const float MaxCoordinate = 1e6f;

        public static Vector3 ToMetres(this Vec3 point) => new Vector3(point.X, point.Y, point.Z) / 1000f;

        /// <exception cref="ArgumentException">A coordinate is not a number, or is out of range.</exception>
        public static Vec3 ToWire(this Vector3 point) => new Vec3().Set(Checked(point, nameof(point)));

        internal static Vec3 Set(this Vec3 wire, Vector3 point)
        {
            wire.X = Millimetres(point.X);
            wire.Y = Millimetres(point.Y);
            wire.Z = Millimetres(point.Z);
            return wire;
        }

        /// <summary>In seconds on the server's clock.</summary>
        internal static double Starts(this Move move) => move.StartTime / 1000.0;

        internal static double Ends(this Move move) => (move.StartTime + move.Duration) / 1000.0;

        internal static int Millimetres(float metres) => (int)Math.Round(metres * 1000.0);

        internal static Vector3 Checked(Vector3 point, string name)
        {
            Vector3 size = Vector3.Abs(point);
            return size.X <= MaxCoordinate && size.Y <= MaxCoordinate && size.Z <= MaxCoordinate
                ? point
                : throw new ArgumentException($"{point} must be in metres, finite and within 1,000 km of zero.", name);
        }

        internal static Vector3 Flat(this Vector3 vector) => new Vector3(vector.X, 0, vector.Z);

        internal static float FlatDistance(Vector3 a, Vector3 b) => (a - b).Flat().Length();

        internal static Vector3 Limited(this Vector3 vector, float length)
        {
            float actual = vector.Length();
            return actual > length ? vector * (length / actual) : vector;
        }
    }
}
