using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    // An agent on a part is reckoned in that part's frame, so that the part's own motion is no error to catch up.
    public abstract partial class GameAgent
    {
        // The moves of a placement's riders follow it at once. An agent that gets none was not aboard.
        private const double CarryWait = 0.25;

        private Deck? _deck;
        // The gliding part that Move is in the frame of; or else that frame's place in the world.
        private Part? _movePart;
        private Pose _movePose = Pose.Identity;
        private double _carryDue = double.MaxValue;

        /// <summary>The part that it rides, or null. One at rest counts only if the game has given its ground.</summary>
        public Part? Part { get; private set; }

        /// <summary>From the agent's frame to the world, as it is shown.</summary>
        private protected Pose Frame => Part?.Shown ?? Pose.Identity;

        /// <summary>From the frame of <see cref="Move"/> to the agent's.</summary>
        private protected Pose MoveToFrame { get; private set; } = Pose.Identity;

        /// <summary>The ground in the agent's frame.</summary>
        private protected IGround? Surface => Part == null ? Ground
            : Part.Ground == null ? null : (_deck ??= new Deck()).Of(Part, Part.Ground, Ground);

        /// <summary>Its part has been placed since its last move, which the server will tell again.</summary>
        private protected bool AwaitsCarry => _carryDue != double.MaxValue;

        /// <summary>A part is about to move.</summary>
        internal void BeforePlacement(Part part, bool glides)
        {
            Board(part);
            if (Part == part && !(glides && _movePart == part) && !AwaitsCarry)
            {
                _carryDue = Room.Now + CarryWait;
            }
        }

        /// <summary>Takes up the frame of a part at rest, if it stands there.</summary>
        private protected void Board(Part part)
        {
            if (Part == null && !part.IsGliding && part.Holds(part.ToLocal(Shown)))
            {
                Reframe(part);
            }
        }

        /// <summary>Everything that is held in the agent's frame must be put through <paramref name="change"/>.</summary>
        private protected abstract void OnReframed(in Pose change);

        /// <summary>The agent was not carried after all, so it is not where it is shown.</summary>
        private protected abstract void OnLeftBehind();

        /// <summary>Gives the way from the move's frame to the agent's.</summary>
        private Pose EnterFrameOf(Move move)
        {
            Part? named = Room.FindPart(move.Part);
            _movePart = named is { IsGliding: true } ? named : null;
            _movePose = named?.PoseAt(Room.Clock.Seconds) ?? Pose.Identity;
            Reframe(_movePart ?? (Part is { IsGliding: true } ? null : Part));
            return named == Part ? Pose.Identity : _movePose.Then(TrueFrameAt(Room.Clock.Seconds).Inverse);
        }

        private protected Pose TrueFrameAt(double serverSeconds) => Part?.PoseAt(serverSeconds) ?? Pose.Identity;

        private void AlightIfAshore()
        {
            if (Room.Now > _carryDue && _movePart == null)
            {
                _carryDue = double.MaxValue;
                Reframe(null);
                LoadMove(_movePose);
                OnLeftBehind();
            }
            else if (Part is { IsSettled: true } && !AwaitsCarry && _movePart == null && !Part.Holds(Shown))
            {
                Reframe(null);
            }
        }

        private void Reframe(Part? part)
        {
            if (part == Part)
            {
                return;
            }
            Pose change = Frame.Then((part?.Shown ?? Pose.Identity).Inverse);
            Part = part;
            (Shown, _lastShown, _linkEnd) = (change.Apply(Shown), change.Apply(_lastShown), change.Apply(_linkEnd));
            _facing = change.Turn(_facing);
            _serverFooting.Point = change.Apply(_serverFooting.Point);
            MoveToFrame = MoveToFrame.Then(change);
            ServerRoute.Transform(change);
            OnReframed(change);
        }

        private void LoadMove(in Pose toFrame)
        {
            MoveToFrame = toFrame;
            ServerRoute.Load(Move, toFrame);
            _serverFooting.IsSet = false;
        }

        private protected Vector3 MoveFacing() => MoveToFrame.Turn(Move.Face?.ToMetres() ?? Vector3.Zero);
    }
}
