using static Navgate.Tests.GridLevel;

namespace Navgate.Tests
{
    /// <summary>
    /// The real daemon behind <see cref="LagProxy"/>, in real time. A busy machine adds lag of its own, so each test
    /// measures the lag that it really had, and sets aside, with a count, whatever had more than the daemon allows for.
    /// </summary>
    internal static class LagTests
    {
        private const double LagCredit = 0.5;

        [Test(RealTime = true)]
        public static void NoFalseCorrectionInTenThousandClaims()
        {
            const int players = 48, playersInRoom = 4, wanted = 10_000;
            using var daemon = new Daemon();
            using var proxy = new LagProxy(daemon.ClientPort, stallsByItself: true);
            var random = new Random(1);
            List<(string Room, Task<GameClient> Client)> joining = [];
            for (uint player = 1; player <= players; player++)
            {
                string room = $"room {(player - 1) / playersInRoom}";
                if (player % playersInRoom == 1)
                {
                    daemon.CreateRoom(room, "grid");
                }
                daemon.Spawn(room, player, player, RandomPoint(random));
                joining.Add((room, daemon.JoinAsync(room, player, daemon.At(proxy.Port))));
            }
            List<Violation> violations = [];
            daemon.Control.EventReceived += received => violations.AddRange(received.Violation == null ? [] : [received.Violation]);
            List<Bot> bots = [.. joining.Select(player => new Bot(daemon, player.Room, player.Client.Result))];
            try
            {
                while (bots.Sum(bot => bot.Believed) < wanted && bots.All(bot => bot.FalseCorrections.Count == 0))
                {
                    bots.ForEach(bot => bot.Play());
                    daemon.Control.Update();
                    Thread.Sleep(15);
                }
            }
            finally
            {
                bots.ForEach(bot => bot.Client.Dispose());
            }
            string[] faults = [.. bots.SelectMany(bot => bot.FalseCorrections)];
            Console.WriteLine($"      {bots.Sum(bot => bot.Believed)} claims believed through {proxy.StallCount} stalls, {faults.Length} falsely " +
                $"corrected; {bots.Sum(bot => bot.LateClaims)} more set aside for lag past {LagCredit} s, {bots.Sum(bot => bot.LateCorrections)} of them corrected");
            True(faults.Length == 0, $"no false correction:\n{string.Join('\n', faults)}\n{string.Join('\n', violations)}");
        }

        [Test(RealTime = true)]
        public static void RemoteAgentsRecoverWithinASecondOfAStallWithNoJump()
        {
            const int wantedRounds = 4, mostRounds = 16;
            using var daemon = new Daemon();
            using var proxy = new LagProxy(daemon.ClientPort);
            daemon.CreateRoom("room", "grid");
            using GameClient client = daemon.JoinAsync("room", 1, daemon.At(proxy.Port)).Result;
            client.Room.Ground = new GridLevel();
            List<StallRound> rounds = [];
            for (uint attempt = 0; rounds.Count < wantedRounds; attempt++)
            {
                True(attempt < mostRounds, "the machine is quiet enough for a 400 ms stall to last under 500");
                var round = new StallRound(daemon, client, attempt * StallRound.Monsters);
                if (round.TryRun(proxy, new Random(rounds.Count)))
                {
                    rounds.Add(round);
                }
            }
            (float error, float left, float speed) = (rounds.Max(r => r.LargestError), rounds.Max(r => r.ErrorLeft), rounds.Max(r => r.TopSpeed));
            Console.WriteLine($"      {wantedRounds * StallRound.Monsters} turns hidden by stalls: up to {error:F2} m off, " +
                $"{left:F3} m a second later, at up to {speed:F1} m/s, {rounds.Sum(r => r.Snaps)} snaps");
            True(error > 3 && left <= 0.5f && rounds.All(round => round.Snaps == 0));
            // The clock may itself be running a tenth fast.
            True(speed <= RemoteAgentTests.CatchUpSpeed * 1.11f);
        }

        /// <summary>The same on the daemon's routes with a clock that the test turns, at the proxy's longest lag.</summary>
        [Test]
        public static void EveryHiddenTurnAmongWallsIsMadeUpWithNoJump()
        {
            const int turns = 3000;
            const double lag = LagProxy.StallTime + 0.09;
            using var daemon = new Daemon();
            daemon.CreateRoom("room", "grid");
            var level = new GridLevel();
            float worst = 0;
            for (int seed = 0; seed < turns; seed++)
            {
                var random = new Random(seed);
                Vector3 home = RandomPoint(random);
                var stage = new Stage(level);
                RemoteAgent agent = stage.AddRemote(home);
                stage.Commit(Walk(stage.Now, home, RandomPoint(random)));
                stage.Run(3 * random.NextDouble());
                while (agent.IsOnLink)
                {
                    stage.Run(Stage.FrameTime);
                }
                Move turn = Walk(stage.Now, agent.ServerPosition, seed % 2 == 0 ? home : RandomPoint(random));
                stage.Run(lag);
                stage.Commit(turn);
                stage.Run(LagProxy.StallTime + 1 - lag);
                float left = Vector3.Distance(agent.Position, agent.ServerPosition);
                True(left <= 0.5f && stage.Snaps is [] && stage.TopSpeed <= RemoteAgentTests.CatchUpSpeed + 0.05f,
                    $"seed {seed} recovers ({left} m off, at up to {stage.TopSpeed} m/s, {stage.Snaps.Count} snaps)");
                worst = Math.Max(worst, left);
            }
            Console.WriteLine($"      {turns} turns hidden for {lag} s: up to {worst:F3} m off a second after the stall");

            Move Walk(double start, Vector3 source, Vector3 target)
            {
                V1.Path path = daemon.Ask("room", new Request { FindPath = new Segment { Source = source.ToWire(), Target = target.ToWire() } }).Path;
                return new Move
                {
                    AgentId = 1,
                    Strategy = Strategy.NavMove,
                    StartTime = (ulong)Math.Round(start * 1000),
                    Corners = { path.Corners },
                    LinkSegments = { path.LinkSegments },
                    Speed = 5000,
                    Duration = (path.Distance + 4) / 5,
                };
            }
        }

        /// <summary>Monsters walk; a stall begins; half of them turn back and the rest turn anywhere.</summary>
        private sealed class StallRound(Daemon daemon, GameClient client, uint lastId)
        {
            public const int Monsters = 16;

            private readonly uint[] _ids = [.. Enumerable.Range(1, Monsters).Select(i => lastId + (uint)i)];
            private double _lateness;
            private int _moves;

            public float LargestError { get; private set; }

            public float ErrorLeft { get; private set; }

            public float TopSpeed { get; private set; }

            public int Snaps { get; private set; }

            public bool TryRun(LagProxy proxy, Random random)
            {
                Vector3[] homes = [.. _ids.Select(_ => RandomPoint(random))];
                Array.ForEach(_ids, id => daemon.Spawn("room", id, 0, homes[id - _ids[0]]));
                Until(client.Update, () => _ids.All(id => client.Room.Find(id) != null));
                Array.ForEach(_ids, id => Watch(client.Room.Find(id)!));
                Send(_ => RandomPoint(random));
                RunUntil(LocalClock.Now + 1.2);
                double stallEnd = proxy.Stall();
                Send(i => i % 2 == 0 ? homes[i] : RandomPoint(random));
                RunUntil(stallEnd + 0.98);

                var request = new GetPositions { AgentIds = { _ids }, Time = (ulong)client.Room.Clock.Milliseconds - 1 };
                bool timely = _moves == 2 * Monsters && _lateness < LagCredit && client.Room.Now < stallEnd + 1;
                try
                {
                    Positions truth = daemon.Ask("room", new Request { GetPositions = request }).Positions;
                    ErrorLeft = truth.AgentIds.Zip(truth.Positions_, (id, at) => Vector3.Distance(client.Room.Find(id)!.Position, at.ToMetres())).Max();
                }
                catch (NavgateException error) when (error.Failure == Failure.Refused)
                {
                    // That moment has already left the daemon's history.
                    timely = false;
                }
                Array.ForEach(_ids, id => daemon.Ask("room", new Request { DespawnAgent = new AgentRef { AgentId = id } }));
                return timely;
            }

            private void Watch(GameAgent agent)
            {
                agent.Snapped += (_, _) => Snaps++;
                agent.MoveStarted += (_, move) =>
                {
                    _moves++;
                    _lateness = Math.Max(_lateness, client.Room.Clock.Seconds - client.Room.FrameTime - (move.StartTime / 1000.0));
                };
            }

            private void Send(Func<int, Vector3> target) => Task.WaitAll([.. _ids.Select((id, i) => daemon.Control.SendAsync(new Request
            {
                Room = "room",
                MoveAgent = new MoveBegin { AgentId = id, Strategy = Strategy.NavMove, Target = target(i).ToWire() },
            }))]);

            private void RunUntil(double end)
            {
                GameAgent[] agents = [.. _ids.Select(id => client.Room.Find(id)!)];
                while (client.Room.Now < end)
                {
                    Vector3[] before = [.. agents.Select(agent => agent.Position)];
                    Thread.Sleep(10);
                    client.Update();
                    for (int i = 0; i < agents.Length; i++)
                    {
                        TopSpeed = Math.Max(TopSpeed, Units.FlatDistance(before[i], agents[i].Position) / client.Room.FrameTime);
                        LargestError = Math.Max(LargestError, Vector3.Distance(agents[i].Position, agents[i].ServerPosition));
                    }
                }
            }
        }

        /// <summary>An honest player who clicks, steers and leaps, and is slowed, hastened, rooted and knocked back.</summary>
        private sealed class Bot
        {
            private const double Memory = 2;

            private readonly Daemon _daemon;
            private readonly string _room;
            private readonly OwnAgent _agent;
            private readonly Random _random;
            private readonly Dictionary<uint, double> _sentAt = [];
            private readonly Queue<string> _diary = new();
            private double _nextChoice;
            private double _leastDelay = double.MaxValue;
            private double _lastOverLag = double.MinValue;
            private float _heading;
            private float _turnRate;
            private float _push;
            private uint _grants;
            private (Grant Grant, Task Given)? _grant;

            public Bot(Daemon daemon, string room, GameClient client)
            {
                (_daemon, _room, Client) = (daemon, room, client);
                _agent = DaemonTests.Own(client, new GridLevel());
                _random = new Random((int)_agent.Id);
                _agent.MoveStarted += (_, move) => Judge(move);
            }

            public GameClient Client { get; }

            public int Believed { get; private set; }

            public int LateClaims { get; private set; }

            public int LateCorrections { get; private set; }

            public List<string> FalseCorrections { get; } = [];

            private double Now => Client.Room.Now;

            public void Play()
            {
                if (Now >= _nextChoice)
                {
                    _nextChoice = Now + 0.2 + (2 * _random.NextDouble());
                    Choose();
                }
                if (_grant is { Given.IsCompleted: true } && _agent.Use(_grant.Value.Grant, RandomPoint(_random)))
                {
                    _grant = null;
                }
                _heading += _turnRate * Client.Room.FrameTime;
                _agent.Steer(new Vector3(MathF.Sin(_heading), 0, MathF.Cos(_heading)) * _push);
                Client.Update();
                True(Client.State == ConnectionState.Connected, $"still connected ({Client.LastError?.Message})");
                // A long frame holds a claim back just as the network does.
                if (_sentAt.TryAdd(_agent.Sequence, Now - Client.Room.FrameTime))
                {
                    Note($"sent {_agent.Sequence} from {_agent.PredictedPosition} at speed {_agent.Speed}");
                }
            }

            private void Choose()
            {
                switch (_random.Next(20))
                {
                    case < 8:
                        _push = 0;
                        _agent.WalkTo(RandomPoint(_random), _random.Next(4) == 0 ? 2 : 0);
                        break;
                    case < 13:
                        (_heading, _turnRate) = ((float)_random.NextDouble() * 2 * MathF.PI, _random.Next(-2, 3));
                        _push = _random.Next(3) == 0 ? 0.5f : 1;
                        break;
                    case 13:
                        _push = 0;
                        _agent.Stop();
                        break;
                    case < 16:
                        Strategy strategy = OneOf(Strategy.Dash, Strategy.Jump, Strategy.Teleport);
                        var grant = new Grant { AgentId = _agent.Id, GrantId = ++_grants, Strategy = strategy, Range = 6000, Speed = 15000, Lifetime = 5000 };
                        _grant = (grant, Order(new Request { Grant = grant }));
                        break;
                    case < 18:
                        Order(new Request { SetSpeed = new SetSpeed { AgentId = _agent.Id, Speed = OneOf(2500u, 5000u, 5000u, 7000u) } });
                        break;
                    case 18:
                        Order(new Request { SetCondition = new SetCondition { AgentId = _agent.Id, Condition = Condition.Rooted, Duration = 300 } });
                        break;
                    default:
                        var shove = new MoveBegin { AgentId = _agent.Id, Strategy = Strategy.Knockback, Relative = true, Target = new Vec3 { X = 3000 }, Speed = 12000 };
                        Order(new Request { MoveAgent = shove });
                        break;
                }
            }

            private T OneOf<T>(params T[] choices) => choices[_random.Next(choices.Length)];

            private Task<Reply> Order(Request request)
            {
                request.Room = _room;
                return _daemon.Control.SendAsync(request);
            }

            private void Judge(Move move)
            {
                Note($"got {move}");
                if (move.Sequence == 0)
                {
                    return;
                }
                // The two clocks differ by a constant, so this is the claim's time on the way, plus that constant.
                double delay = (move.StartTime / 1000.0) - _sentAt[move.Sequence];
                _leastDelay = Math.Min(_leastDelay, delay);
                _lastOverLag = delay - _leastDelay > LagCredit || Client.Room.FrameTime > LagCredit ? Now : _lastOverLag;
                bool believed = (move.Corrections & (uint)Correction.SourceReplaced) == 0;
                if (Now - _lastOverLag < Memory)
                {
                    LateClaims++;
                    LateCorrections += believed ? 0 : 1;
                }
                else if (believed)
                {
                    Believed++;
                }
                else
                {
                    FalseCorrections.Add(string.Join('\n', _diary));
                }
            }

            private void Note(string entry)
            {
                _diary.Enqueue($"{Client.Room.Clock.Milliseconds:F0} {entry}");
                if (_diary.Count > 30)
                {
                    _diary.Dequeue();
                }
            }
        }
    }
}
