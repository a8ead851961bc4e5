using System;
using System.Collections.Generic;
using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    /// <summary>A place on a route. It remembers the floor, so the next place needs only a short look at the ground.</summary>
    internal struct Footing
    {
        public Vector3 Point;
        public int Segment;
        public bool IsSet;
        /// <summary>False on a link, in the air, or where the game's ground disagrees with the route.</summary>
        public bool IsOnGround;
    }

    /// <summary>A polyline measured in 3D, as the server measures a move. Reused, so it allocates only to grow.</summary>
    internal sealed class Route
    {
        private readonly List<(Vector3 Point, float Distance, bool ByLink)> _corners = new List<(Vector3, float, bool)>(32);

        public int Count => _corners.Count;

        public float Length => _corners[Count - 1].Distance;

        public Vector3 End => _corners[Count - 1].Point;

        /// <summary>The route does not follow the ground at all.</summary>
        public bool IsAirborne { get; private set; }

        public Vector3 Corner(int index) => _corners[index].Point;

        public float DistanceTo(int corner) => _corners[corner].Distance;

        public bool IsLink(int segment) => segment + 1 < Count && _corners[segment + 1].ByLink;

        public void Start(Vector3 point, bool airborne = false)
        {
            _corners.Clear();
            _corners.Add((point, 0, false));
            IsAirborne = airborne;
        }

        public void Add(Vector3 point, bool byLink = false) => _corners.Add((point, Length + Vector3.Distance(End, point), byLink));

        /// <summary>Runs from <paramref name="source"/> through an engine's corners.</summary>
        public void Load(Vector3 source, List<Vector3> corners)
        {
            Start(source);
            for (int i = 1; i < corners.Count; i++)
            {
                Add(corners[i]);
            }
        }

        public void Load(Move move, in Pose toFrame)
        {
            (long x, long y, long z) = (0, 0, 0);
            for (int i = 0; i < move.Corners.Count; i += 3)
            {
                (x, y, z) = (x + move.Corners[i], y + move.Corners[i + 1], z + move.Corners[i + 2]);
                Vector3 point = toFrame.Apply(new Vector3(x, y, z) / 1000f);
                if (i == 0)
                {
                    Start(point, move.Strategy is Strategy.Jump or Strategy.Fly or Strategy.Teleport);
                }
                else
                {
                    Add(point);
                }
            }
            for (int i = 0; i < move.LinkSegments.Count; i++)
            {
                int end = (int)move.LinkSegments[i] + 1;
                _corners[end] = (_corners[end].Point, _corners[end].Distance, true);
            }
        }

        public void Load(Route other)
        {
            _corners.Clear();
            for (int i = 0; i < other.Count; i++)
            {
                _corners.Add(other._corners[i]);
            }
            IsAirborne = other.IsAirborne;
        }

        public void Transform(in Pose change)
        {
            for (int i = 0; i < Count; i++)
            {
                _corners[i] = (change.Apply(_corners[i].Point), _corners[i].Distance, _corners[i].ByLink);
            }
        }

        /// <summary>How far along a move is, the given seconds after it started.</summary>
        public float ProgressOf(Move move, double elapsed) =>
            move.Duration == 0 ? Length : (float)Math.Clamp(elapsed * move.Speed / 1000, 0, Length);

        /// <summary>The last corner at or before a distance. At the end that is the last corner of all.</summary>
        public int SegmentAt(float distance)
        {
            (int low, int high) = (0, Count - 1);
            while (low < high)
            {
                int middle = (low + high + 1) / 2;
                (low, high) = DistanceTo(middle) <= distance ? (middle, high) : (low, middle - 1);
            }
            return low;
        }

        /// <summary>Moves a footing to a distance along the route, on the ground if the game supplies it.</summary>
        public void Place(float distance, IGround? ground, float tolerance, ref Footing footing)
        {
            int segment = SegmentAt(distance);
            Vector3 point = Corner(segment);
            bool onGround = true;
            if (segment + 1 < Count)
            {
                float along = (distance - DistanceTo(segment)) / (DistanceTo(segment + 1) - DistanceTo(segment));
                Vector3 from = footing.IsSet && footing.Segment == segment ? footing.Point : point;
                point = Vector3.Lerp(point, Corner(segment + 1), along);
                onGround = !IsAirborne && !IsLink(segment) && (ground == null || ground.TryFollow(from, ref point, tolerance));
            }
            footing = new Footing { Point = point, Segment = segment, IsSet = true, IsOnGround = onGround };
        }

        /// <summary>How far a point is from a segment.</summary>
        public float GapTo(int segment, Vector3 point)
        {
            (Vector3 edge, Vector3 offset) = (Corner(segment + 1) - Corner(segment), point - Corner(segment));
            return Vector3.Distance(offset, edge * Math.Clamp(Vector3.Dot(offset, edge) / Math.Max(edge.LengthSquared(), 1e-12f), 0, 1));
        }

        /// <summary>The distance, between two limits, at which the route passes nearest to a point in XZ.</summary>
        public float Project(Vector3 point, float least, float most, out float aside)
        {
            float best = most;
            aside = Count == 1 || least >= Length ? Units.FlatDistance(point, End) : float.MaxValue;
            for (int i = SegmentAt(least); i + 1 < Count && DistanceTo(i) <= most; i++)
            {
                Vector3 edge = (Corner(i + 1) - Corner(i)).Flat();
                Vector3 offset = (point - Corner(i)).Flat();
                float length = Math.Max(DistanceTo(i + 1) - DistanceTo(i), 1e-6f);
                float along = Math.Clamp(Vector3.Dot(offset, edge) / Math.Max(edge.LengthSquared(), 1e-12f), 0, 1);
                float distance = Math.Clamp(DistanceTo(i) + (along * length), least, most);
                float gap = (offset - (edge * ((distance - DistanceTo(i)) / length))).Length();
                if (gap < aside)
                {
                    (best, aside) = (distance, gap);
                }
            }
            return best;
        }
    }
}
