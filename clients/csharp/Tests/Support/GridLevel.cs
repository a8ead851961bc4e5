using System.Text;

namespace Navgate.Tests
{
    /// <summary>
    /// Stands in for an engine: a 48 m square of 2 m cells with pillars, two long walls and a 3 m ridge along X 24.
    /// Its routes run through cell centres, so like an engine's they are not the daemon's. It allocates nothing.
    /// </summary>
    internal sealed class GridLevel : INavMesh
    {
        private const int Cells = 24;
        private const int Size = 2;

        private readonly int[] _towardsTarget = new int[Cells * Cells];
        private readonly int[] _frontier = new int[Cells * Cells];

        public static float Height(float x) => Math.Max(0, 3 - (Math.Abs(x - 24) * 3 / 8));

        public static Vector3 At(float x, float z) => new(x, Height(x), z);

        public static Vector3 RandomPoint(Random random)
        {
            while (true)
            {
                Vector3 point = At((float)random.NextDouble() * Cells * Size, (float)random.NextDouble() * Cells * Size);
                if (IsOpen(CellOf(point.X), CellOf(point.Z)))
                {
                    return point;
                }
            }
        }

        public static string ToObj()
        {
            var text = new StringBuilder();
            for (int cell = 0; cell < Cells * Cells; cell++)
            {
                (int x, int z) = (cell % Cells * Size, cell / Cells * Size);
                if (IsOpen(x / Size, z / Size))
                {
                    foreach (Vector3 corner in new[] { At(x, z), At(x, z + Size), At(x + Size, z + Size), At(x + Size, z) })
                    {
                        text.AppendLine(FormattableString.Invariant($"v {corner.X} {corner.Y} {corner.Z}"));
                    }
                    text.AppendLine("f -4 -3 -2 -1");
                }
            }
            return text.ToString();
        }

        /// <summary>Nearest in 3D, as in Godot, which on a slope is not straight below.</summary>
        public bool TrySample(Vector3 position, out Vector3 ground)
        {
            ground = new Vector3(1e9f);
            for (int i = 0; i < 9; i++)
            {
                (int x, int z) = (CellOf(position.X) + (i % 3) - 1, CellOf(position.Z) + (i / 3) - 1);
                float nearZ = Math.Clamp(position.Z, z * Size, (z + 1) * Size);
                Vector3 west = At(x * Size, nearZ);
                Vector3 across = At((x + 1) * Size, nearZ) - west;
                Vector3 near = west + (across * Math.Clamp(Vector3.Dot(position - west, across) / across.LengthSquared(), 0, 1));
                if (IsOpen(x, z) && Vector3.DistanceSquared(near, position) < Vector3.DistanceSquared(ground, position))
                {
                    ground = near;
                }
            }
            return Vector3.Distance(ground, position) <= 1;
        }

        public bool TryFindRoute(Vector3 source, Vector3 target, List<Vector3> corners)
        {
            if (!TrySample(source, out source) || !TrySample(target, out target))
            {
                return false;
            }
            corners.Add(source);
            Flood(OpenCellAt(target));
            int cell = OpenCellAt(source);
            while (!IsClear(corners[^1], target))
            {
                while (_towardsTarget[cell] != cell && IsClear(corners[^1], Centre(_towardsTarget[cell])))
                {
                    cell = _towardsTarget[cell];
                }
                corners.Add(Centre(cell));
            }
            corners.Add(target);
            return true;
        }

        private static int CellOf(float coordinate) => (int)MathF.Floor(coordinate / Size);

        private static Vector3 Centre(int cell) => At((cell % Cells * Size) + 1, (cell / Cells * Size) + 1);

        private static bool IsOpen(int x, int z)
        {
            bool pillar = x % 6 is 3 or 4 && z % 6 is 3 or 4;
            bool wall = (z == 12 && x is >= 2 and <= 10) || (x == 18 && z is >= 13 and <= 21);
            return x is >= 0 and < Cells && z is >= 0 and < Cells && !pillar && !wall;
        }

        /// <summary>A point on a wall's edge belongs to the open cell beside it. -1 inside a wall.</summary>
        private static int OpenCellAt(Vector3 point)
        {
            for (int i = 0; i < 4; i++)
            {
                (int x, int z) = (CellOf(point.X + (i % 2 == 0 ? 0.002f : -0.002f)), CellOf(point.Z + (i < 2 ? 0.002f : -0.002f)));
                if (IsOpen(x, z))
                {
                    return (z * Cells) + x;
                }
            }
            return -1;
        }

        private static bool IsClear(Vector3 from, Vector3 to)
        {
            int steps = 1 + (int)(Vector3.Distance(from, to) / 0.1f);
            for (int step = 1; step < steps; step++)
            {
                if (OpenCellAt(Vector3.Lerp(from, to, (float)step / steps)) < 0)
                {
                    return false;
                }
            }
            return true;
        }

        private void Flood(int target)
        {
            Array.Fill(_towardsTarget, -1);
            _frontier[0] = _towardsTarget[target] = target;
            for (int next = 0, count = 1; next < count; next++)
            {
                for (int i = 1; i < 9; i += 2)
                {
                    (int x, int z) = ((_frontier[next] % Cells) + (i % 3) - 1, (_frontier[next] / Cells) + (i / 3) - 1);
                    if (IsOpen(x, z) && _towardsTarget[(z * Cells) + x] < 0)
                    {
                        _towardsTarget[_frontier[count++] = (z * Cells) + x] = _frontier[next];
                    }
                }
            }
        }
    }
}
