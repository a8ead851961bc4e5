namespace Navgate.Tests
{
    /// <summary>A room view with a scripted server and a clock that the test turns. The two clocks agree.</summary>
    internal sealed class Stage
    {
        public const float FrameTime = 0.01f;
        public const uint Player = 7;

        private readonly Welcome _welcome = new() { PlayerId = Player, RoomMap = new RoomMap() };
        private ulong _version;

        public Stage(IGround? ground = null, GameSettings? settings = null)
        {
            Room = new RoomView(_welcome, settings ?? new GameSettings(), message => Sent.Add(message.MoveBegin.Clone())) { Ground = ground };
            Greet();
        }

        public RoomView Room { get; }

        public List<MoveBegin> Sent { get; } = [];

        public List<SnapCause> Snaps { get; } = [];

        public List<Reason> Refusals { get; } = [];

        public double Now { get; private set; } = 100;

        /// <summary>The highest level speed that any agent has been shown at.</summary>
        public float TopSpeed { get; private set; }

        public static Move Through(Strategy strategy, float speed, double start, params Vector3[] corners)
        {
            var move = new Move { AgentId = 1, Strategy = strategy, Speed = (uint)(speed * 1000), StartTime = (ulong)Math.Round(start * 1000) };
            for (int i = 0; i < corners.Length; i++)
            {
                Vec3 step = (corners[i] - (i == 0 ? Vector3.Zero : corners[i - 1])).ToWire();
                move.Corners.Add([step.X, step.Y, step.Z]);
                move.Distance += i == 0 ? 0 : (uint)Math.Round(step.ToMetres().Length() * 1000);
            }
            move.Duration = strategy == Strategy.Teleport ? 0 : (uint)Math.Ceiling(move.Distance / speed);
            return move;
        }

        /// <summary>A walk at 5 m/s that began some seconds ago.</summary>
        public Move Walk(double age, params Vector3[] corners) => Through(Strategy.NavMove, 5, Now - age, corners);

        public void Greet()
        {
            _welcome.ServerTime = (ulong)Math.Round(Now * 1000);
            Receive(new ServerMessage { Welcome = _welcome });
        }

        public RemoteAgent AddRemote(Vector3 position) => (RemoteAgent)Add(0, position);

        public OwnAgent AddOwn(Vector3 position)
        {
            var agent = (OwnAgent)Add(Player, position);
            agent.Refused += (_, _, reason) => Refusals.Add(reason);
            return agent;
        }

        public void Describe(Action<Agent> change)
        {
            Agent agent = Room.Find(1)!.Description.Clone();
            agent.Move = Room.Find(1)!.Move;
            change(agent);
            Receive(new ServerMessage { Agent = agent });
        }

        public void Commit(Move move, Action<Move>? change = null)
        {
            move.Version = ++_version;
            move.Epoch = Room.Find(1)!.Move.Epoch;
            change?.Invoke(move);
            Receive(new ServerMessage { Move = move });
        }

        public void Reject(MoveBegin request, Reason reason) => Receive(new ServerMessage
        {
            MoveRejected = new MoveRejected { AgentId = 1, Sequence = request.Sequence, Reason = reason, Current = Room.Find(1)!.Move },
        });

        /// <summary>Takes a frame of no length.</summary>
        public void Receive(ServerMessage message)
        {
            Room.BeginFrame(Now);
            Room.Receive(message, Now, Now);
            Room.EndFrame();
        }

        public void Run(double seconds, Action? eachFrame = null, float frameTime = FrameTime, Func<ServerMessage?>? arriving = null)
        {
            for (int frame = 0; frame < Math.Round(seconds / frameTime); frame++)
            {
                Room.BeginFrame(Now += frameTime);
                while (arriving?.Invoke() is ServerMessage message)
                {
                    Room.Receive(message, Now, Now);
                }
                Room.EndFrame();
                TopSpeed = Room.Agents.Select(agent => agent.Velocity.Flat().Length()).Append(TopSpeed).Max();
                eachFrame?.Invoke();
            }
        }

        private GameAgent Add(uint owner, Vector3 position)
        {
            Move standing = Through(Strategy.Stop, 5, Now, position);
            standing.Version = ++_version;
            Receive(new ServerMessage { Agent = new Agent { AgentId = 1, Owner = owner, Speed = 5000, Move = standing } });
            Room.Find(1)!.Snapped += (_, cause) => Snaps.Add(cause);
            return Room.Find(1)!;
        }
    }
}
