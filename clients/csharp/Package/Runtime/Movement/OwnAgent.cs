using System;
using System.Numerics;
using Google.Protobuf;
using Navgate.V1;

namespace Navgate
{
    /// <summary>
    /// An agent that this player moves. Input takes effect at the next <see cref="GameClient.Update"/>, the newest
    /// winning. If <see cref="GameAgent.Ground"/> is an <see cref="INavMesh"/> the agent sets out at once and
    /// reports where it is; otherwise it waits for the server's moves and follows them.
    /// </summary>
    public sealed partial class OwnAgent : GameAgent
    {
        public const int MaxExtraBytes = 64;

        // After a longer frame, the claims that kept the server near the engine's route were never made.
        private const float LongestPredictedFrame = 1;
        private const float SteerRetryTime = 0.25f;
        private const float SameEndTolerance = 0.02f;
        private const float LeastSettlingSpeed = 0.2f;

        private readonly Prediction _prediction;
        private readonly Joystick _joystick;
        private readonly RequestWriter _writer = new RequestWriter();
        private Mode _mode;
        private Intent _waitingGrant;
        private Intent _waiting;
        private Intent _intent;
        private bool _intentWasAccepted;
        private uint _firstSequence;
        private uint _openSequence;
        private double _sentAt;
        private double _steerAgainAt;
        private float _claimedAt;
        private Vector3 _shownOffset;
        private Vector3 _stick;
        private ByteString _extra = ByteString.Empty;
        private bool _announcesState;
        private bool _hasLeft;

        internal OwnAgent(RoomView room, Agent description)
            : base(room, description)
        {
            _prediction = new Prediction(room.Settings);
            _joystick = new Joystick(room.Settings);
            _prediction.Follow(Move, ServerRoute, ServerElapsed, Surface);
        }

        /// <summary>
        /// The newest input failed, and the agent has fallen back on what the server has it doing. The reason is
        /// TimedOut if no answer came or the connection dropped first. An input that a newer one replaced is not reported.
        /// </summary>
        public event Action<OwnAgent, Strategy, Reason>? Refused;

        /// <summary>
        /// The server put the agent where this client could not predict: by a root, warp, knockback or door, or
        /// because a claim failed, which the move's Corrections tell.
        /// </summary>
        public event Action<OwnAgent, Move>? Corrected;

        private enum Mode
        {
            /// <summary>On a move of the server's. Makes no claims.</summary>
            Following,
            /// <summary>On the engine's route, or standing where it claimed to.</summary>
            Walking,
            /// <summary>Still on the engine's route, but about to take up the server's.</summary>
            Yielding,
            Steering,
            /// <summary>On a guess at a dash, jump or flight, until the server says where it ends.</summary>
            Leaping,
            /// <summary>Standing until the server answers for a route that the engine lacks, or a jump on or off a gliding part.</summary>
            Asking,
        }

        /// <summary>The game's own state bits, sent with every request and relayed to everyone in view.</summary>
        public ByteString Extra
        {
            get => _extra;
            set => _extra = value?.Length <= MaxExtraBytes
                ? value
                : throw new ArgumentException($"Extra must be 0 to {MaxExtraBytes} bytes.", nameof(value));
        }

        /// <summary>Walks are sent as CHARACTER_NAV_MOVE instead of NAV_MOVE.</summary>
        public bool IsCharacter { get; set; }

        /// <summary>The position that is claimed. <see cref="GameAgent.Position"/> eases towards it after a correction.</summary>
        public Vector3 PredictedPosition => Frame.Apply(_prediction.Position);

        /// <summary>False once it stands with no input waiting.</summary>
        public override bool IsMoving => _prediction.IsMoving || _joystick.Held != Vector3.Zero || _waiting.Exists || _waitingGrant.Exists
            || (_openSequence != 0 && _mode is Mode.Following or Mode.Leaping or Mode.Asking);

        /// <summary>How many requests have claimed a position.</summary>
        public long ClaimCount { get; private set; }

        /// <summary>The sequence of the newest request, which its Move echoes.</summary>
        public uint Sequence { get; private set; }

        private INavMesh? Mesh => (Part == null ? Ground : Part.Ground) is INavMesh ? Surface as INavMesh : null;

        private double ServerElapsed => Room.Clock.Seconds - Move.Starts();

        /// <summary>Input must wait, since no position could be claimed that the server is sure to believe.</summary>
        private bool IsBusy => _mode switch
        {
            Mode.Following when Mesh == null => false,
            Mode.Following => _openSequence != 0 || !_prediction.IsOnGround
                || (_prediction.IsMoving && Move.Strategy is Strategy.Dash or Strategy.Knockback),
            Mode.Walking => !_prediction.IsOnGround && _prediction.IsMoving,
            Mode.Steering => false,
            _ => true,
        };

        /// <summary>Walks a route, ending <paramref name="stoppingDistance"/> short along it.</summary>
        public void WalkTo(Vector3 target, float stoppingDistance = 0) => _waiting = Aimed(new Intent
        {
            Strategy = IsCharacter ? Strategy.CharacterNavMove : Strategy.NavMove,
            Target = Units.Checked(target, nameof(target)),
            StoppingDistance = stoppingDistance is >= 0 and <= Units.MaxCoordinate
                ? stoppingDistance
                : throw new ArgumentOutOfRangeException(nameof(stoppingDistance), stoppingDistance, "It must be 0 or more metres."),
        });

        /// <summary>
        /// Walks until it is within <paramref name="range"/> of a target that need not be on the mesh, such as a
        /// tower. The server chooses the way, so the agent sets off after a round trip.
        /// </summary>
        public void WalkIntoRange(Vector3 target, float range) => _waiting = Aimed(new Intent
        {
            Strategy = IsCharacter ? Strategy.CharacterNavMove : Strategy.NavMove,
            Target = Units.Checked(target, nameof(target)),
            Range = range is >= 0.001f and <= Units.MaxCoordinate
                ? range
                : throw new ArgumentOutOfRangeException(nameof(range), range, "It must be a millimetre or more."),
        });

        /// <summary>Flies straight to a point on the mesh, if the agent's profile allows it.</summary>
        public void FlyTo(Vector3 target) => _waiting = Aimed(new Intent { Strategy = Strategy.Fly, Target = Units.Checked(target, nameof(target)) });

        public void Stop() => _waiting = new Intent { Strategy = Strategy.Stop };

        /// <summary>Stands and turns.</summary>
        public void Face(Vector3 direction) => _waiting = new Intent
        {
            Strategy = Strategy.Rotation,
            Face = Units.Checked(direction, nameof(direction)).Flat().LengthSquared() > 1e-8f ? direction.Flat() : Facing,
        };

        /// <summary>
        /// Sets the joystick: a level direction, of length 1 for full speed. It holds until the next call, and
        /// overrides a walk unless it is zero. Call it every frame; only changes are sent.
        /// </summary>
        public void Steer(Vector3 direction) => _stick = Units.Checked(direction, nameof(direction));

        /// <summary>
        /// Spends a grant, as the battle server gave it to the daemon, on a dash, jump or teleport. Later walking
        /// input waits behind it. False, with nothing done, if another grant is still waiting to be sent.
        /// </summary>
        public bool Use(Grant grant, Vector3 target)
        {
            if (grant.GrantId == 0 || grant.Strategy is not (Strategy.Dash or Strategy.Jump or Strategy.Teleport))
            {
                throw new ArgumentException("A grant needs an id, and DASH, JUMP or TELEPORT as its strategy.", nameof(grant));
            }
            if (_waitingGrant.Exists)
            {
                return false;
            }
            _waitingGrant = Aimed(new Intent
            {
                Strategy = grant.Strategy,
                Target = Units.Checked(target, nameof(target)),
                GrantId = grant.GrantId,
                GrantRange = grant.Range / 1000f,
                GrantSpeed = grant.Speed / 1000f,
            });
            _waiting = default;
            return true;
        }

        /// <summary>Sets <see cref="Extra"/>, and has everyone enter that state before they show the next input.</summary>
        public void EnterState(ByteString extra) => (Extra, _announcesState) = (extra, true);

        /// <summary>Covers the time since the last frame, with the speed and input that held during it.</summary>
        internal void Predict()
        {
            if (Room.FrameTime > LongestPredictedFrame && _mode is Mode.Walking or Mode.Steering && IsMoving)
            {
                FollowServer(ServerElapsed);
                _shownOffset = Vector3.Zero;
            }
            else if (_mode == Mode.Steering && Mesh is INavMesh mesh)
            {
                _prediction.Stand(mesh.Slide(_prediction.Position, _joystick.Held * (Speed * Room.FrameTime)));
            }
            else
            {
                _prediction.Advance(Room.FrameTime, Speed, Surface);
            }
        }

        internal override void Describe(Agent description)
        {
            _steerAgainAt = 0;
            base.Describe(description);
        }

        internal void Reject(MoveRejected rejection)
        {
            if (rejection.Current != null)
            {
                Apply(rejection.Current);
            }
            if (_openSequence == 0 || rejection.Sequence != _openSequence)
            {
                return;
            }
            if (rejection.Reason != Reason.StaleEpoch)
            {
                Fail(rejection.Reason);
                return;
            }
            _openSequence = 0;
            if (_intentWasAccepted || _intent.Strategy == Strategy.Slide)
            {
                return;
            }
            // The player's input still counts, unless it was aimed from somewhere else altogether.
            ref Intent slot = ref _intent.GrantId == 0 ? ref _waiting : ref _waitingGrant;
            if (Move.Strategy == Strategy.Teleport || slot.Exists)
            {
                Fail(rejection.Reason);
            }
            else
            {
                slot = _intent;
            }
        }

        internal override void Leave()
        {
            _hasLeft = true;
            if (_openSequence != 0)
            {
                Fail(Reason.NotFound);
            }
            RefuseWaiting(Reason.NotFound);
        }

        private protected override void TakeIn(Move previous, Vector3 previousEnd)
        {
            bool answersNewest = _openSequence != 0 && Move.Sequence == _openSequence;
            bool answersIntent = Move.Sequence != 0 && Move.Sequence - _firstSequence <= Sequence - _firstSequence;
            _intentWasAccepted |= answersIntent;
            _openSequence = answersNewest ? 0 : _openSequence;
            bool replaced = (Move.Corrections & (uint)Correction.SourceReplaced) != 0;
            // A move that nobody here asked for is only a re-timing if it ends where the last one did.
            bool commanded = Move.Sequence == 0 && Vector3.Distance(previousEnd, ServerRoute.End) > SameEndTolerance;
            // A placement raises its riders' epochs, but voids no claim that was made in the part's frame.
            bool carried = AwaitsCarry && Move.Sequence == 0 && Move.Sync == SyncKind.Update && !commanded && Move.Epoch == previous.Epoch + 1;
            bool displaced = Move.Epoch != previous.Epoch && (replaced || (Move.GrantId == 0 && !carried));

            // The engine does not say where its route crosses links, and no position on one can be claimed.
            if (_mode == Mode.Walking && answersIntent && _intent.IsRouted
                && (Move.LinkSegments.Count > 0 || (Move.Corrections & (uint)Correction.CutShort) != 0))
            {
                _mode = Mode.Yielding;
            }

            if (displaced || commanded || !IsConfirmed || (Mesh == null && _mode != Mode.Following))
            {
                FollowServer(ServerElapsed);
            }
            else if (_mode == Mode.Following || (_mode == Mode.Asking && answersNewest))
            {
                Follow(ServerElapsed);
            }
            else if (answersNewest && _mode is Mode.Leaping or Mode.Yielding)
            {
                Follow(Room.Now - _sentAt);
            }

            if (Move.Strategy == Strategy.Teleport && _mode == Mode.Following && Shown != _prediction.Position)
            {
                SnapToPrediction(SnapCause.Teleported);
            }
            if (displaced)
            {
                Corrected?.Invoke(this, Move);
            }
        }

        private protected override void Show()
        {
            BoardWhatIsUnderfoot();
            WalkAgainIfCut();
            _joystick.Set(Frame.Unturn(_stick));
            bool connected = Room.IsConnected && !_hasLeft;
            if (_openSequence != 0 && (!connected || !IsConfirmed || Room.Now - _sentAt > Settings.AnswerTimeout))
            {
                Fail(Reason.TimedOut);
            }
            if (!connected)
            {
                StopPredicting();
            }
            else if (Description.Condition != Condition.Free)
            {
                RefuseWaiting(Reason.Immobile);
            }
            else if (IsConfirmed && !IsBusy)
            {
                Act();
            }
            PlaceOnServerRoute(Room.Clock.Seconds);
            Settle();
            ReportLinks(_prediction.Route, _prediction.Segment);
        }

        private protected override Vector3 WantedFacing() => _mode switch
        {
            Mode.Steering => _joystick.Wanted,
            Mode.Walking when !_prediction.IsMoving => _intent.Face,
            _ => FacingOn(_prediction.Route, _prediction.Segment, _mode == Mode.Following ? MoveFacing() : Vector3.Zero),
        };

        private void StopPredicting()
        {
            if (_mode != Mode.Following || _joystick.Announced != Vector3.Zero)
            {
                FollowServer(ServerElapsed);
            }
            RefuseWaiting(Reason.TimedOut);
        }

        private void Act()
        {
            if (_waitingGrant.Exists || (_waiting.Exists && _joystick.Wanted == Vector3.Zero))
            {
                ref Intent next = ref _waitingGrant.Exists ? ref _waitingGrant : ref _waiting;
                (_intent, next) = (next, default);
                _joystick.Forget();
                Begin();
                return;
            }
            _waiting = default;
            if (Room.Now >= _steerAgainAt && _joystick.TryAnnounce(Room.Now, _prediction.Position, Mesh))
            {
                AnnounceSteering();
            }
            else if (_mode == Mode.Walking && _intent.IsRouted)
            {
                ClaimIfDue();
            }
        }

        private void Begin()
        {
            Vector3 source = _prediction.Position;
            bool changesFrame = BringIntentIntoFrame();
            if (Mesh is INavMesh mesh)
            {
                _mode = StartPredicting(mesh, changesFrame);
                _claimedAt = 0;
                RestartLinks(true);
            }
            Send(source, true);
            if (_intent.Strategy == Strategy.Teleport && _mode == Mode.Leaping)
            {
                SnapToPrediction(SnapCause.Teleported);
            }
        }

        private Mode StartPredicting(INavMesh mesh, bool changesFrame)
        {
            if (_intent.IsRouted && _intent.Range == 0 && !changesFrame && _prediction.TryWalk(mesh, _intent.Target, _intent.StoppingDistance) && !RouteCrossesObstacle())
            {
                // The engine may have moved the target onto the mesh from farther than the server would.
                _intent.Target = _prediction.Route.End;
                return Mode.Walking;
            }
            if (_intent.IsRouted || _intent.IsStanding || changesFrame)
            {
                _prediction.Stand(_prediction.Position);
                return _intent.IsStanding ? Mode.Walking : Mode.Asking;
            }
            _prediction.Leap(mesh, _intent);
            return Mode.Leaping;
        }

        private void AnnounceSteering()
        {
            Vector3 velocity = _joystick.Announced * Speed;
            bool continues = _intent.Strategy == Strategy.Slide && velocity != Vector3.Zero;
            _intent = velocity == Vector3.Zero
                ? new Intent { Strategy = Strategy.Stop, Face = _joystick.Wanted }
                : new Intent
                {
                    Strategy = Strategy.Slide,
                    Target = velocity * Settings.SteerHorizon,
                    Speed = _joystick.Announced.Length() > 0.99f ? 0 : velocity.Length(),
                };
            if (Mesh != null)
            {
                _mode = Mode.Steering;
                _prediction.Stand(_prediction.Position);
                RestartLinks(true);
            }
            Send(_prediction.Position, true, continues);
        }

        private void ClaimIfDue()
        {
            if (!_prediction.IsMoving && _intent.StoppingDistance > 0)
            {
                // Two routes to one target stop short in different places.
                _intent = new Intent { Strategy = Strategy.Stop };
                Send(_prediction.Position, true);
            }
            else if (_prediction.Travelled - _claimedAt >= Settings.ClaimDistance)
            {
                _claimedAt = _prediction.Travelled - ((_prediction.Travelled - _claimedAt) % Settings.ClaimDistance);
                Send(_prediction.Position, false, true);
            }
        }

        private void Send(Vector3 source, bool isNewIntent, bool isUpdate = false)
        {
            bool claims = Mesh != null;
            _intent.Part = Part;
            MoveBegin request = _writer.Write(Id, Move.Epoch, _intent, claims ? source : (Vector3?)null);
            bool entersState = isNewIntent && _announcesState;
            request.Sync = entersState ? SyncKind.BeginAfterState : isUpdate ? SyncKind.Update : SyncKind.Begin;
            request.Extra = _extra;
            _openSequence = Sequence = Room.Send(request);
            _sentAt = Room.Now;
            ClaimCount += claims ? 1 : 0;
            if (isNewIntent)
            {
                (_firstSequence, _intentWasAccepted, _announcesState) = (Sequence, false, false);
            }
        }

        private void Fail(Reason reason)
        {
            _openSequence = 0;
            _steerAgainAt = Room.Now + SteerRetryTime;
            FollowServer(ServerElapsed);
            Refused?.Invoke(this, _intent.Strategy, reason);
        }

        private void RefuseWaiting(Reason reason)
        {
            (Intent grant, Intent walk) = (_waitingGrant, _waiting);
            _waitingGrant = _waiting = default;
            if (grant.Exists)
            {
                Refused?.Invoke(this, grant.Strategy, reason);
            }
            if (walk.Exists)
            {
                Refused?.Invoke(this, walk.Strategy, reason);
            }
        }

        /// <summary>Gives up the prediction, and with it whatever the joystick announced.</summary>
        private void FollowServer(double elapsed)
        {
            _joystick.Forget();
            Follow(elapsed);
        }

        private void Follow(double elapsed)
        {
            Vector3 before = _prediction.Position;
            _mode = Mode.Following;
            _prediction.Follow(Move, ServerRoute, elapsed, Surface);
            _shownOffset += before - _prediction.Position;
            RestartLinks(false);
        }

        /// <summary>Shows the predicted position plus what is left of the last correction.</summary>
        private void Settle()
        {
            if (IsTooFar(_shownOffset))
            {
                SnapToPrediction(SnapCause.TooFar);
                return;
            }
            float speed = Math.Min(Settings.CatchUpBoost * Pace, Math.Max(LeastSettlingSpeed, _shownOffset.Length() / Settings.BlendTime));
            _shownOffset -= _shownOffset.Limited(speed * Room.FrameTime);
            Vector3 shown = _prediction.Position + _shownOffset;
            if (_shownOffset != Vector3.Zero && _prediction.IsOnGround && Surface is IGround ground
                && !ground.TryFollow(Shown, ref shown, Settings.OffMeshDistance))
            {
                SnapToPrediction(SnapCause.OffMesh);
                return;
            }
            Shown = shown;
        }

        private void SnapToPrediction(SnapCause cause)
        {
            _shownOffset = Vector3.Zero;
            Snap(_prediction.Position, cause);
        }
    }
}
