using System;
using System.Collections.Generic;
using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    /// <summary>A shape as a level polygon in its own frame. Metres.</summary>
    internal sealed class Outline
    {
        private const float CurveError = 0.02f;
        private const int LeastCircleSides = 8;
        private const int MostCircleSides = 64;
        // An engine's route round a shape may cut its corners by this much.
        private const float Graze = 0.05f;

        /// <summary>Empty for a kind of shape that is newer than this library.</summary>
        public List<Vector3> Corners { get; } = new List<Vector3>();

        /// <summary>From the origin to the farthest corner.</summary>
        public float Reach { get; private set; }

        public void Trace(Shape shape)
        {
            Corners.Clear();
            (float x, float z) = (shape.Width / 2000f, shape.Length / 2000f);
            if (shape.Radius != 0)
            {
                TraceArc(shape.Radius / 1000f, shape.HalfAngleDegrees is > 0 and < 180 ? shape.HalfAngleDegrees : 180);
            }
            else if (x > 0)
            {
                Corners.AddRange(new[] { new Vector3(-x, 0, -z), new Vector3(-x, 0, z), new Vector3(x, 0, z), new Vector3(x, 0, -z) });
            }
            foreach (Vec3 point in shape.Points)
            {
                Corners.Add(point.ToMetres().Flat());
            }
            Reach = 0;
            Corners.ForEach(corner => Reach = Math.Max(Reach, corner.Length()));
        }

        /// <summary>Whether a level segment passes through a side, or has its middle well inside.</summary>
        public bool IsCrossedBy(Vector3 from, Vector3 to)
        {
            if (Corners.Count == 0 || Gap(from, to, Vector3.Zero) > Reach)
            {
                return false;
            }
            Vector3 nearest = Nearest(from, to, Vector3.Zero);
            for (int i = 0, before = Corners.Count - 1; i < Corners.Count; before = i++)
            {
                if (Straddles(from, to, Corners[before], Corners[i], Graze) && Straddles(Corners[before], Corners[i], from, to, Graze))
                {
                    return true;
                }
            }
            // It may go from corner to corner, or past sides that are shorter than a graze.
            return IsWellInside(nearest) || IsWellInside((from + to) / 2);
        }

        private static Vector3 Nearest(Vector3 from, Vector3 to, Vector3 point) => from == to
            ? from
            : Vector3.Lerp(from, to, Math.Clamp(Vector3.Dot(point - from, to - from) / Vector3.DistanceSquared(from, to), 0, 1));

        private static float Gap(Vector3 from, Vector3 to, Vector3 point) => Vector3.Distance(Nearest(from, to, point), point);

        /// <summary>Whether two points are on opposite sides of a line, and not within the margin of it.</summary>
        private static bool Straddles(Vector3 from, Vector3 to, Vector3 a, Vector3 b, float margin)
        {
            (float sideOfA, float sideOfB) = (Vector3.Cross(to - from, a - from).Y, Vector3.Cross(to - from, b - from).Y);
            return sideOfA * sideOfB < 0 && Math.Min(Math.Abs(sideOfA), Math.Abs(sideOfB)) > margin * Vector3.Distance(from, to);
        }

        private bool IsWellInside(Vector3 point)
        {
            bool isInside = false;
            for (int i = 0, before = Corners.Count - 1; i < Corners.Count; before = i++)
            {
                (Vector3 a, Vector3 b) = (Corners[before], Corners[i]);
                if (Gap(a, b, point) <= Graze)
                {
                    return false;
                }
                isInside ^= (a.Z > point.Z) != (b.Z > point.Z) && point.X < a.X + ((point.Z - a.Z) / (b.Z - a.Z) * (b.X - a.X));
            }
            return isInside;
        }

        private void TraceArc(float radius, uint halfAngleDegrees)
        {
            float perCircle = Math.Clamp(MathF.PI / MathF.Acos(Math.Max(0, 1 - (CurveError / radius))), LeastCircleSides, MostCircleSides);
            int sides = (int)MathF.Ceiling(perCircle * halfAngleDegrees / 180);
            bool isCircle = halfAngleDegrees == 180;
            for (int i = isCircle ? 1 : 0; i <= sides; i++)
            {
                float angle = halfAngleDegrees * MathF.PI / 180 * ((2f * i / sides) - 1);
                Corners.Add(new Vector3(MathF.Sin(angle), 0, MathF.Cos(angle)) * radius);
            }
            if (!isCircle)
            {
                Corners.Add(Vector3.Zero);
            }
        }
    }
}
