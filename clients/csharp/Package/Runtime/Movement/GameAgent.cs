using System;
using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    public enum SnapCause
    {
        Teleported,
        TooFar,
        OffMesh,
    }

    /// <summary>An agent in view: an <see cref="OwnAgent"/> or a <see cref="RemoteAgent"/>. Metres and seconds.</summary>
    public abstract partial class GameAgent
    {
        // Lets a rooted or crawling agent catch up too.
        private const float LeastCatchUpSpeed = 1;
        private const float SameLinkTolerance = 0.05f;

        private IGround? _ground;
        private Footing _serverFooting;
        private int _nextLinkSegment = -1;
        private Vector3 _linkEnd;
        private Vector3 _lastShown;
        private Vector3 _facing = Vector3.UnitZ;

        private protected GameAgent(RoomView room, Agent description)
        {
            (Room, Description, Move) = (room, description, description.Move);
            Part? named = room.FindPart(Move.Part);
            Part = _movePart = named is { IsGliding: true } ? named : null;
            LoadMove(EnterFrameOf(Move));
            PlaceOnServerRoute(room.Clock.Seconds);
            _lastShown = Shown = ServerFooting.Point;
            _facing = Heading(MoveFacing(), _facing);
        }

        /// <summary>Its owner, profile, speed or condition may have changed.</summary>
        public event Action<GameAgent>? Changed;

        /// <summary>
        /// A move with BEGIN_AFTER_STATE has come: enter the state in its Extra. Raised before
        /// <see cref="MoveStarted"/>, and before the agent is shown on that move.
        /// </summary>
        public event Action<GameAgent, Move>? StateRequested;

        /// <summary>The server committed a newer move. Not raised for the later slices of a route.</summary>
        public event Action<GameAgent, Move>? MoveStarted;

        /// <summary>It begins to cross a link, from the first point to the second, or as far as its slice goes.</summary>
        public event Action<GameAgent, Vector3, Vector3>? LinkEntered;

        public event Action<GameAgent>? LinkLeft;

        /// <summary><see cref="Position"/> jumped instead of catching up.</summary>
        public event Action<GameAgent, SnapCause>? Snapped;

        /// <summary><see cref="IsHitFair"/> changed.</summary>
        public event Action<GameAgent>? HitFairnessChanged;

        public uint Id => Description.AgentId;

        /// <summary>Owner, profile, speed and condition. Its move and position are those of when it was sent.</summary>
        public Agent Description { get; private set; }

        /// <summary>The move with the highest version so far. If it <c>Continues</c>, its end is not the route's.</summary>
        public Move Move { get; private set; }

        /// <summary>Full speed.</summary>
        public float Speed => Description.Speed / 1000f;

        /// <summary>Of its body, in metres; 0 if it has none.</summary>
        public float Radius => Description.Radius / 1000f;

        /// <summary>Where to show it.</summary>
        public Vector3 Position => Frame.Apply(Shown);

        /// <summary>Of <see cref="Position"/> in the last frame, leaving out snaps and being carried by a part.</summary>
        public Vector3 Velocity { get; private set; }

        /// <summary>A level unit vector: the way it walks, or the way its move says to face at the end.</summary>
        public Vector3 Facing => Heading(Frame.Turn(_facing), Vector3.UnitZ);

        /// <summary>Where the server has it now, as far as this client has heard.</summary>
        public Vector3 ServerPosition => TrueFrameAt(Room.Clock.Seconds).Apply(_serverFooting.Point);

        /// <summary>False while it is shown more than FairHitDistance from <see cref="ServerPosition"/>.</summary>
        public bool IsHitFair { get; private set; } = true;

        public bool IsOnLink { get; private set; }

        /// <summary>False once it has arrived and stands.</summary>
        public abstract bool IsMoving { get; }

        /// <summary>This agent's ground, where agents differ in it. By default the room's.</summary>
        public IGround? Ground
        {
            get => _ground ?? Room.Ground;
            set => _ground = value;
        }

        /// <summary>False from a Welcome until the server names the agent again; its version then means nothing.</summary>
        internal bool IsConfirmed { get; set; } = true;

        private protected RoomView Room { get; }

        private protected GameSettings Settings => Room.Settings;

        /// <summary><see cref="Position"/> in the agent's frame, as are all other points that are not public.</summary>
        private protected Vector3 Shown { get; set; }

        private protected Route ServerRoute { get; } = new Route();

        private protected Footing ServerFooting => _serverFooting;

        /// <summary>The speed that catching up is a rise on.</summary>
        private protected float Pace => Math.Max(LeastCatchUpSpeed, Math.Max(Speed, Move.Duration == 0 ? 0 : Move.Speed / 1000f));

        internal virtual void Describe(Agent description)
        {
            Description = description;
            Apply(description.Move);
            Changed?.Invoke(this);
        }

        internal void Apply(Move move)
        {
            bool isRepeat = move.Version == Move.Version && move.StartTime == Move.StartTime;
            if (IsConfirmed && move.Version <= Move.Version)
            {
                return;
            }
            Pose toFrame = EnterFrameOf(move);
            bool isNextSlice = TryJoin(move, toFrame);
            (Move previous, Vector3 previousEnd) = (Move, ServerRoute.End);
            Move = move;
            LoadMove(toFrame);
            if (isNextSlice)
            {
                CarryLinksOver();
            }
            else
            {
                TakeIn(previous, previousEnd);
            }
            (IsConfirmed, _carryDue) = (true, double.MaxValue);
            if (isRepeat || isNextSlice)
            {
                return;
            }
            if (move.Sync == SyncKind.BeginAfterState)
            {
                StateRequested?.Invoke(this, move);
            }
            MoveStarted?.Invoke(this, move);
        }

        internal void EndFrame()
        {
            AlightIfAshore();
            Show();
            Velocity = Room.FrameTime > 0 ? Frame.Turn(Shown - _lastShown) / Room.FrameTime : Vector3.Zero;
            _lastShown = Shown;
            _facing = Heading(WantedFacing(), _facing);
            if (IsHitFair != (Vector3.Distance(Position, ServerPosition) <= Settings.FairHitDistance))
            {
                IsHitFair = !IsHitFair;
                HitFairnessChanged?.Invoke(this);
            }
        }

        /// <summary>The agent is no longer in the room's view.</summary>
        internal virtual void Leave()
        {
        }

        /// <summary>True if the move that is about to replace <see cref="Move"/> is the next slice of the same route.</summary>
        private protected virtual bool TryJoin(Move next, in Pose toFrame) => false;

        /// <summary><see cref="Move"/> has just been replaced by another.</summary>
        private protected abstract void TakeIn(Move previous, Vector3 previousEnd);

        /// <summary>Sets <see cref="Shown"/> for this frame, and calls <see cref="PlaceOnServerRoute"/>.</summary>
        private protected abstract void Show();

        /// <summary>Zero: no change.</summary>
        private protected abstract Vector3 WantedFacing();

        private protected static Vector3 FacingOn(Route route, int segment, Vector3 face) =>
            segment + 1 < route.Count ? route.Corner(segment + 1) - route.Corner(segment) : face;

        private protected float ServerProgress(double serverSeconds) => ServerRoute.ProgressOf(Move, serverSeconds - Move.Starts());

        private protected void PlaceOnServerRoute(double serverSeconds) =>
            ServerRoute.Place(ServerProgress(serverSeconds), Surface, Settings.OffMeshDistance, ref _serverFooting);

        // Level and height apart: over a ridge an agent covers more ground than its corners say.
        private protected bool IsTooFar(Vector3 error) => Math.Max(error.Flat().Length(), Math.Abs(error.Y)) >= Settings.SnapDistance;

        private protected void Snap(Vector3 position, SnapCause cause)
        {
            _lastShown = Shown = position;
            Snapped?.Invoke(this, cause);
        }

        /// <summary>Makes <see cref="ReportLinks"/> start from the beginning of a new route, or from where it finds the agent.</summary>
        private protected void RestartLinks(bool fromBeginning) => _nextLinkSegment = fromBeginning ? 0 : -1;

        /// <summary>Raises the link events up to a segment, also for a link that was crossed within one frame.</summary>
        private protected void ReportLinks(Route route, int segment)
        {
            for (int i = _nextLinkSegment < 0 ? segment : _nextLinkSegment; i <= segment; i++)
            {
                _nextLinkSegment = i + 1;
                if (IsOnLink && !(route.IsLink(i) && route.Corner(i + 1) == _linkEnd))
                {
                    IsOnLink = false;
                    LinkLeft?.Invoke(this);
                }
                if (!IsOnLink && route.IsLink(i))
                {
                    (IsOnLink, _linkEnd) = (true, route.Corner(i + 1));
                    LinkEntered?.Invoke(this, Frame.Apply(route.Corner(i)), Frame.Apply(_linkEnd));
                }
            }
        }

        /// <summary>A new slice may repeat the link that was last reported, and tell more of it.</summary>
        private void CarryLinksOver()
        {
            int reached = ServerRoute.SegmentAt(ServerProgress(Room.Clock.Seconds - Room.FrameTime) + (IsOnLink ? SameLinkTolerance : 0));
            _nextLinkSegment = 0;
            for (int i = 0; i <= reached; i++)
            {
                if (ServerRoute.IsLink(i) && ServerRoute.GapTo(i, _linkEnd) <= SameLinkTolerance)
                {
                    (_nextLinkSegment, _linkEnd) = (i + 1, ServerRoute.Corner(i + 1));
                }
            }
        }

        private static Vector3 Heading(Vector3 direction, Vector3 otherwise) =>
            direction.Flat().LengthSquared() > 1e-8f ? Vector3.Normalize(direction.Flat()) : otherwise;
    }
}
