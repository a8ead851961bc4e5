using System;
using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    /// <summary>
    /// Joins the slices of a route. Two slices overlap, and differ there by rounding and by how each cuts across a
    /// hill. That gap is closed slowly, so that it shows neither in position nor in velocity. Server seconds.
    /// </summary>
    internal sealed class Seam
    {
        // A move that leaves the last slice by more is a new route, or a new speed.
        private const float WidestGap = 0.25f;
        private const float ClosingTime = 0.5f;

        private readonly Route _next = new Route();
        private Vector3 _gap;
        private double _openedAt;
        private Vector3 _entryVelocity;
        private double _entryTime;

        /// <summary>Whether <paramref name="next"/> only tells more of the route that a slice began.</summary>
        public bool Fits(Move slice, Route route, Move next, in Pose toFrame)
        {
            if (!slice.Continues || next.Sequence != 0 || next.Sync != SyncKind.Update || next.Epoch != slice.Epoch
                || next.Strategy != slice.Strategy || next.Part != slice.Part || next.Extra != slice.Extra)
            {
                return false;
            }
            _next.Load(next, toFrame);
            return next.Starts() > slice.Ends()
                || (GapAt(next.Starts(), slice, route, next, null, 0).Flat().Length() <= WidestGap
                    && GapAt(slice.Ends(), slice, route, next, null, 0).Flat().Length() <= WidestGap);
        }

        /// <summary>Changes over at a time that both cover, to the move that <see cref="Fits"/> has just passed.</summary>
        public void Open(double time, Move slice, Route route, Move next, IGround? ground, float tolerance)
        {
            (_gap, _openedAt) = (OffsetAt(time) + GapAt(time, slice, route, next, ground, tolerance), time);
            Vector3 way = _next.Count > 1 ? _next.Corner(1) - _next.Corner(0) : Vector3.Zero;
            _entryVelocity = way == Vector3.Zero ? way : Vector3.Normalize(way) * (next.Speed / 1000f);
            _entryTime = next.Starts();
        }

        public void Close() => _gap = _entryVelocity = Vector3.Zero;

        /// <summary>What to add to the position on the newest slice. A clock that is behind may not have reached its start.</summary>
        public Vector3 OffsetAt(double time) =>
            (_gap * (float)Math.Clamp(1 - ((time - _openedAt) / ClosingTime), 0, 1)) + (_entryVelocity * (float)Math.Min(0, time - _entryTime));

        private Vector3 GapAt(double time, Move slice, Route route, Move next, IGround? ground, float tolerance)
        {
            (Footing before, Footing after) = (default, default);
            route.Place(route.ProgressOf(slice, time - slice.Starts()), ground, tolerance, ref before);
            _next.Place(_next.ProgressOf(next, time - next.Starts()), ground, tolerance, ref after);
            return before.Point - after.Point;
        }
    }
}
