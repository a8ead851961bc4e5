using System;
using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    /// <summary>
    /// Someone else's agent, dead-reckoned along its move's corners by server time. When a move finds it shown in
    /// the wrong place, it takes a shortcut that meets the move a little farther on, at a bounded speed.
    /// </summary>
    public sealed class RemoteAgent : GameAgent
    {
        private const float NegligibleError = 0.002f;

        private readonly Shortcut _shortcut;
        private readonly Seam _seam = new Seam();
        private Footing _shortcutFooting;
        private double _shortcutStart;
        private double _shortcutEnd;
        private bool _shortcutArrivesLate;
        private bool _needsPlan;
        private bool _hasNewMove;
        private double _shownAt;

        internal RemoteAgent(RoomView room, Agent description)
            : base(room, description)
        {
            _shortcut = new Shortcut(room.Settings, ServerRoute);
            _shownAt = room.Clock.Seconds;
        }

        public bool IsCatchingUp { get; private set; }

        /// <summary>It stays true at the end of a slice, while the next is awaited.</summary>
        public override bool IsMoving => IsCatchingUp || Move.Continues || _shownAt < Move.Ends();

        private protected override bool TryJoin(Move next, in Pose toFrame)
        {
            if (!_seam.Fits(Move, ServerRoute, next, toFrame))
            {
                AskForPlan();
                return false;
            }
            double changeover = Math.Max(_shownAt, next.Starts());
            if (changeover > Move.Ends() || (IsCatchingUp && _shortcutEnd > Move.Ends()))
            {
                AskForPlan();
            }
            else if (!_needsPlan)
            {
                _seam.Open(changeover, Move, ServerRoute, next, Surface, Settings.OffMeshDistance);
            }
            return true;
        }

        private protected override void TakeIn(Move previous, Vector3 previousEnd)
        {
            RestartLinks(IsConfirmed);
            if (Move.Strategy == Strategy.Teleport && Move.Version != previous.Version)
            {
                Snap(ServerRoute.End, SnapCause.Teleported);
            }
        }

        private protected override void Show()
        {
            double now = Room.Clock.Seconds;
            // Planned from the last frame's time, since that is when the agent was where it is shown.
            bool tooFar = _needsPlan && !TryPlan(Math.Min(_shownAt, now));
            (_shownAt, _hasNewMove) = (now, false);
            PlaceOnServerRoute(now);
            if (tooFar)
            {
                GiveUp(SnapCause.TooFar);
            }
            else if (IsCatchingUp)
            {
                CatchUp(now);
            }
            else
            {
                Shown = ServerFooting.Point + _seam.OffsetAt(now);
            }
            ReportLinks(ServerRoute, ServerFooting.Segment);
        }

        private protected override Vector3 WantedFacing() => FacingOn(ServerRoute, ServerFooting.Segment, MoveFacing());

        private protected override void OnReframed(in Pose change) => _needsPlan |= IsCatchingUp;

        private protected override void OnLeftBehind() => AskForPlan();

        private void AskForPlan()
        {
            if (!_hasNewMove)
            {
                _shortcut.Remember(ServerProgress(_shownAt));
            }
            _needsPlan = _hasNewMove = true;
            _seam.Close();
        }

        private bool TryPlan(double time)
        {
            _needsPlan = false;
            PlaceOnServerRoute(time);
            float error = Vector3.Distance(Shown, ServerFooting.Point);
            IsCatchingUp = error > NegligibleError;
            if (!IsCatchingUp || IsTooFar(Shown - ServerFooting.Point))
            {
                return !IsCatchingUp;
            }
            float wanted = Math.Max(Settings.BlendTime, error / (Settings.CatchUpBoost * Pace));
            float meeting = ServerProgress(time + wanted);
            Footing end = ServerFooting;
            ServerRoute.Place(meeting, Surface, Settings.OffMeshDistance, ref end);
            _shortcut.Lay(Shown, IsOnLink, ServerProgress(time), meeting, end, Surface);
            float needed = _shortcut.Route.Length / ((1 + Settings.CatchUpBoost) * Pace);
            (_shortcutStart, _shortcutEnd) = (time, time + Math.Max(wanted, needed));
            _shortcutArrivesLate = needed > wanted;
            _shortcutFooting.IsSet = false;
            // Near through a wall can be a long walk.
            return _shortcut.Route.Length - (wanted * Pace) < 2 * Settings.SnapDistance;
        }

        private void CatchUp(double now)
        {
            if (now >= _shortcutEnd)
            {
                _needsPlan = IsCatchingUp = _shortcutArrivesLate;
                Shown = _shortcutArrivesLate ? _shortcut.Route.End : ServerFooting.Point + _seam.OffsetAt(now);
                return;
            }
            Route route = _shortcut.Route;
            float share = (float)Math.Max(0, (now - _shortcutStart) / (_shortcutEnd - _shortcutStart));
            route.Place(share * route.Length, Surface, Settings.OffMeshDistance, ref _shortcutFooting);
            if (_shortcutFooting.IsOnGround || route.IsAirborne || route.IsLink(_shortcutFooting.Segment))
            {
                Shown = _shortcutFooting.Point;
            }
            else
            {
                GiveUp(SnapCause.OffMesh);
            }
        }

        private void GiveUp(SnapCause cause)
        {
            IsCatchingUp = false;
            Snap(ServerFooting.Point, cause);
        }
    }
}
