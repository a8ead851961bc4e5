using System;
using System.Collections.Generic;
using System.Numerics;
using Navgate.V1;
using Quaternion = System.Numerics.Quaternion;

namespace Navgate
{
    /// <summary>
    /// A part of the map that the battle server places: a ferry, a lift, a turntable. Draw it at
    /// <see cref="Position"/> and <see cref="Rotation"/>, and its riders stay put on it. A glide is shown as late
    /// as its news comes, so that it starts, turns and stops without a jump. Metres and seconds.
    /// </summary>
    public sealed class Part
    {
        private const int MaxLegs = 64;
        private const double DelaySlew = 0.02;
        // The clock may be this far behind when a glide's end is announced.
        private const double ClockSlack = 0.1;
        private const float StandingReach = 0.02f;
        private const float StandingHeight = 0.3f;

        private readonly RoomView _room;
        // From the one that is shown to the newest. A part at rest has one that takes no time.
        private readonly List<Leg> _legs = new List<Leg>(4);
        private double _delay;
        // What is left of the jump that late news would have caused.
        private Pose _error = Pose.Identity;
        private bool _hasError;

        internal Part(RoomView room, string name, in Pose pose)
        {
            (_room, Name, Shown) = (room, name, pose);
            _legs.Add(new Leg(pose, pose, 0, 0));
        }

        public string Name { get; }

        public Vector3 Position => Shown.Position;

        public Quaternion Rotation => Shown.Rotation;

        /// <summary>On the server it is an island of its own, which only a jump reaches or leaves.</summary>
        public bool IsGliding { get; private set; }

        /// <summary>The battle server has taken it out of the map.</summary>
        public bool IsRemoved { get; internal set; }

        /// <summary>Its ground, in its own frame, as given to <see cref="RoomView.AddPart"/>.</summary>
        public IGround? Ground { get; internal set; }

        /// <summary>Where the map's own files put it, if the game has said.</summary>
        internal Pose? Home { get; set; }

        internal Pose Shown { get; private set; }

        /// <summary>It is at rest, and shown there.</summary>
        internal bool IsSettled => !IsGliding && !_hasError && ShownTime >= Newest.End;

        private Leg Newest => _legs[_legs.Count - 1];

        private double ShownTime => _room.Clock.Seconds - _delay;

        public Vector3 ToWorld(Vector3 point) => Shown.Apply(point);

        public Vector3 ToLocal(Vector3 point) => Shown.Undo(point);

        /// <summary>Where the server has it, at a time from about now on.</summary>
        internal Pose PoseAt(double serverSeconds) => IsGliding ? Newest.At(serverSeconds) : Newest.To;

        /// <summary>Whether a point of its own frame is on its ground.</summary>
        internal bool Holds(Vector3 point, float reach = StandingReach, float height = StandingHeight) =>
            Ground != null && !IsRemoved && Ground.TryDrop(point, out Vector3 found)
            && Units.FlatDistance(point, found) <= reach && Math.Abs(point.Y - found.Y) <= height;

        /// <summary>Whether the placement is news. Null: the map's own.</summary>
        internal bool Differs(Placement? placement)
        {
            Leg leg = LegOf(placement);
            return !leg.To.IsNear(Newest.To) || (leg.Glides ? !IsGliding || leg.Start != Newest.Start || leg.End != Newest.End : IsGliding);
        }

        internal void Place(Placement? placement)
        {
            Leg leg = LegOf(placement);
            bool arrives = IsGliding && !leg.Glides && leg.To.IsNear(Newest.To) && Newest.End <= _room.Clock.Seconds + ClockSlack;
            // One that is under way when the player joins has not been shown anywhere else.
            bool isSmooth = (IsGliding || leg.Glides) && _room.Now > 0;
            IsGliding = leg.Glides;
            if (arrives)
            {
                return;
            }
            if (!leg.Glides || _legs.Count == MaxLegs)
            {
                _legs.Clear();
            }
            _legs.Add(leg);
            Pose truth = PlayedPose();
            Quaternion turn = Shown.Rotation * Quaternion.Conjugate(truth.Rotation);
            _error = new Pose(Shown.Position - truth.Position, turn.W < 0 ? -turn : turn);
            _hasError = isSmooth && _error.Position.Length() < _room.Settings.SnapDistance;
            Show();
        }

        internal void Advance()
        {
            double change = (_room.Clock.RoundTrip / 2) + _room.Settings.GlideDelay - _delay;
            double most = IsSettled ? double.MaxValue : DelaySlew * _room.FrameTime;
            // Turning time back must not replay the end of a glide.
            if (IsSettled && Newest.Glides)
            {
                Pose rest = Newest.To;
                _legs.Clear();
                _legs.Add(new Leg(rest, rest, 0, 0));
            }
            _delay += Math.Clamp(change, -most, most);
            if (_hasError)
            {
                _error = Pose.Between(Pose.Identity, _error, MathF.Exp(-_room.FrameTime / (2 * _room.Settings.BlendTime)));
            }
            Show();
        }

        private void Show()
        {
            Pose truth = PlayedPose();
            _hasError &= !_error.IsNear(Pose.Identity);
            Shown = _hasError ? new Pose(truth.Position + _error.Position, _error.Rotation * truth.Rotation) : truth;
        }

        private Pose PlayedPose()
        {
            while (_legs.Count > 1 && _legs[1].Start <= ShownTime)
            {
                _legs.RemoveAt(0);
            }
            return _legs[0].At(ShownTime);
        }

        private Leg LegOf(Placement? placement)
        {
            Pose to = placement == null ? Home ?? Newest.To : new Pose(placement.Position, placement.Rotation);
            return placement == null || placement.Duration == 0
                ? new Leg(to, to, 0, 0)
                : new Leg(new Pose(placement.FromPosition, placement.FromRotation), to, placement.StartTime / 1000.0,
                    (placement.StartTime + placement.Duration) / 1000.0);
        }

        private readonly struct Leg
        {
            public readonly Pose From;
            public readonly Pose To;
            public readonly double Start;
            public readonly double End;

            public Leg(in Pose from, in Pose to, double start, double end)
            {
                (From, To, Start, End) = (from, to, start, end);
            }

            public bool Glides => End > Start;

            public Pose At(double time) => time >= End ? To : time <= Start ? From : Pose.Between(From, To, (float)((time - Start) / (End - Start)));
        }
    }
}
