using static Navgate.Tests.GridLevel;
using Quaternion = System.Numerics.Quaternion;

namespace Navgate.Tests
{
    /// <summary>Agents on moving parts: on a scripted stage, and on the real daemon behind <see cref="LagProxy"/>.</summary>
    internal static class RiderTests
    {
        private static readonly Vector3 Berth = new(48, 0, 0);

        [Test]
        public static void LateNewsOfAGlideMovesNeitherTheDeckNorItsRiderByAJump()
        {
            foreach (double lateness in new[] { 0.04, 0.45 })
            {
                var stage = new Stage();
                RemoteAgent agent = stage.AddRemote(Berth + At(3, 1));
                stage.Run(1);
                stage.Receive(Placed(Berth, Berth + new Vector3(20, 0, 0), stage.Now - lateness, 4));
                stage.Commit(stage.Walk(lateness, At(3, 1)), move => move.Part = "deck");
                Part deck = agent.Part!;
                Vector3 before = Berth;
                stage.Run(4 - lateness + 0.04, Check);
                stage.Receive(Placed(null, Berth + new Vector3(20, 0, 0), 0, 0));
                stage.Commit(stage.Walk(0.04, Berth + At(3, 1) + new Vector3(20, 0, 0)));
                stage.Run(1, Check);
                Near(new Vector3(71, 0, 1), agent.Position);
                True(agent.Part == null && stage.Snaps is []);

                void Check()
                {
                    True((deck.Position.X - before.X) / Stage.FrameTime is >= -0.01f and var speed && speed < (lateness < 0.05 ? 5.05f : 12));
                    Near(At(3, 1), deck.ToLocal(agent.Position), 0.001f);
                    True(!agent.IsMoving && agent.Velocity.Length() < 0.01f);
                    before = deck.Position;
                }
            }
        }

        [Test]
        public static void ShortGlidesThatComeWithJitterPlayAsOne()
        {
            var stage = new Stage();
            var random = new Random(1);
            Part deck = stage.Room.AddPart("deck", Berth, Quaternion.Identity, null);
            stage.Run(0.1);
            (double start, double due, int legs) = (stage.Now, stage.Now, 0);
            stage.Run(3, () => Near(Berth.X + (5 * Math.Max(0, stage.Now - start - 0.05)), deck.Position.X, 0.002), arriving: () =>
            {
                if (stage.Now < due)
                {
                    return null;
                }
                due = start + (0.1 * ++legs) + (0.035 * random.NextDouble());
                return Placed(Berth + new Vector3(0.5f * (legs - 1), 0, 0), Berth + new Vector3(0.5f * legs, 0, 0), start + (0.1 * (legs - 1)), 0.1);
            });
        }

        [Test]
        public static void OneThatTheServerDidNotCarryIsPutBack()
        {
            var stage = new Stage();
            stage.Room.AddPart("deck", Berth, Quaternion.Identity, new GridLevel());
            RemoteAgent agent = stage.AddRemote(Berth + At(0, 1));
            stage.Run(0.1);
            stage.Receive(Placed(Berth, Berth + new Vector3(20, 0, 0), stage.Now, 10));
            stage.Run(1);
            True(agent.Part == null);
            Near(Berth + At(0, 1), agent.Position);
        }

        [Test(RealTime = true)]
        public static void RidersArePredictedAndDrawnSteadily()
        {
            string[] styles = ["steps", "legs", "glides", "turns"];
            using var daemon = new Daemon();
            using var proxy = new LagProxy(daemon.ClientPort);
            List<Violation> violations = [];
            daemon.Control.EventReceived += received => violations.AddRange(received.Violation == null ? [] : [received.Violation]);
            List<Voyage> voyages = [.. styles.Select(style => new Voyage(daemon, proxy, style))];
            for (double end = LocalClock.Now + 10; LocalClock.Now < end; Thread.Sleep(10))
            {
                voyages.ForEach(voyage => voyage.Play());
                daemon.Control.Update();
            }
            voyages.ForEach(voyage => Console.WriteLine($"      {voyage}"));
            voyages.ForEach(voyage => voyage.Finish());
            Equal("", string.Join('\n', violations));
        }

        [Test(RealTime = true)]
        public static void APlayerWalksAboardJumpsOffAndJumpsBack()
        {
            using var daemon = new Daemon();
            using var proxy = new LagProxy(daemon.ClientPort);
            daemon.CreateRoom("room", "harbour");
            daemon.Spawn("room", 1, 1, At(45, 1));
            using GameClient client = daemon.JoinAsync("room", 1, daemon.At(proxy.Port)).Result;
            Part deck = client.Room.AddPart("deck", Berth, Quaternion.Identity, new GridLevel());
            OwnAgent agent = DaemonTests.Own(client, new Harbour(deck));
            List<string> upsets = [];
            agent.Corrected += (_, move) => upsets.Add($"{move}");
            agent.Refused += (_, _, reason) => upsets.Add($"{reason}");
            agent.Snapped += (_, cause) => upsets.Add($"{cause}");

            agent.Steer(Vector3.UnitX);
            Until(client.Update, () => agent.Position.X > 50);
            agent.Steer(Vector3.Zero);
            Until(client.Update, () => !agent.IsMoving && agent.Move.Sequence == agent.Sequence);
            Equal(deck, agent.Part);
            daemon.Ask("room", new Request { PlacePart = new Placement { Part = "deck", Position = new Vector3(49, 0, -60).ToWire(), Duration = 30_000 } });
            Until(client.Update, () => deck.Position.Z < -1);

            Jump(1, At(45, 1));
            True(agent.Part == null);
            Near(At(45, 1), agent.Position, 0.5f);
            Vector3 aboard = deck.ToLocal(new Vector3(51, 0, 3));
            Jump(2, deck.ToWorld(aboard));
            Equal(deck, agent.Part);
            Near(aboard, deck.ToLocal(agent.Position), 0.5f);
            Equal("", string.Join('\n', upsets));

            void Jump(uint id, Vector3 target)
            {
                var grant = new Grant { AgentId = 1, GrantId = id, Strategy = Strategy.Jump, Range = 12_000, Speed = 15_000, LandAnywhere = true };
                daemon.Ask("room", new Request { Grant = grant });
                agent.Use(grant, target);
                Until(client.Update, () => agent.Move.GrantId == id && client.Room.Clock.Seconds > agent.Move.Ends() + 0.3);
            }
        }

        private static ServerMessage Placed(Vector3? from, Vector3 to, double start, double duration)
        {
            var placement = new Placement { Part = "deck", Position = to.ToWire(), FromPosition = from?.ToWire() };
            (placement.StartTime, placement.Duration) = ((ulong)Math.Round(start * 1000), (uint)Math.Round(duration * 1000));
            return new ServerMessage { RoomMap = new RoomMap { Placements = { placement } } };
        }

        /// <summary>The shore, and the deck while it is at its berth.</summary>
        private sealed class Harbour(Part deck) : INavMesh
        {
            private readonly GridLevel _level = new();

            public bool TrySample(Vector3 position, out Vector3 ground)
            {
                Vector3 offset = position.X > Berth.X && !deck.IsGliding ? Berth : Vector3.Zero;
                bool found = _level.TrySample(position - offset, out ground);
                ground += offset;
                return found;
            }

            public bool TryFindRoute(Vector3 source, Vector3 target, List<Vector3> corners) => _level.TryFindRoute(source, target, corners);
        }

        /// <summary>A player who clicks and steers, a monster that stands and one that walks, on a deck that never rests for long.</summary>
        private sealed class Voyage
        {
            private readonly Daemon _daemon;
            private readonly string _style;
            private readonly GameClient _client;
            private readonly Part _deck;
            private readonly OwnAgent _agent;
            private readonly Random _random = new(3);
            private readonly List<string> _upsets = [];
            private readonly Vector3[] _aboard = [At(5, 3), At(3, 1), At(1, 1)];
            private readonly double _start = LocalClock.Now;
            private double _nextPlacement;
            private double _nextInput;
            private int _placements;
            private float _topSpeed;
            private float _drift;

            public Voyage(Daemon daemon, LagProxy proxy, string style)
            {
                (_daemon, _style) = (daemon, style);
                daemon.CreateRoom(style, "harbour");
                daemon.Ask(style, new Request { PlacePart = new Placement { Part = "shore", Removed = true } });
                for (uint id = 1; id <= _aboard.Length; id++)
                {
                    daemon.Spawn(style, id, id == 1 ? 1u : 0, Berth + _aboard[id - 1]);
                }
                _client = daemon.JoinAsync(style, 1, daemon.At(proxy.Port)).Result;
                _deck = _client.Room.AddPart("deck", Berth, Quaternion.Identity, new GridLevel());
                Until(_client.Update, () => _client.Room.Agents.Count == _aboard.Length);
                _agent = (OwnAgent)_client.Room.Find(1)!;
                _agent.Corrected += (_, move) => _upsets.Add($"{move}");
                _agent.Refused += (_, _, reason) => _upsets.Add($"{reason}");
                _client.Room.Agents.ToList().ForEach(agent => agent.Snapped += (_, cause) => _upsets.Add($"{agent.Id} {cause}"));
                daemon.Ask(style, new Request { MoveAgent = new MoveBegin { AgentId = 3, Strategy = Strategy.NavMove, Part = "deck", Target = At(47, 47).ToWire() } });
            }

            public void Play()
            {
                if (LocalClock.Now >= _nextPlacement)
                {
                    Place(_style is "steps" or "legs" ? 0.1 : 1.5);
                }
                if (LocalClock.Now >= _nextInput)
                {
                    _nextInput = LocalClock.Now + 0.3 + _random.NextDouble();
                    float heading = (float)_random.NextDouble() * 2 * MathF.PI;
                    _agent.Steer(_random.Next(2) == 0 ? new Vector3(MathF.Cos(heading), 0, MathF.Sin(heading)) : Vector3.Zero);
                    _agent.WalkTo(_deck.ToWorld(RandomPoint(_random)));
                }
                _client.Update();
                for (uint id = 1; id <= _aboard.Length; id++)
                {
                    Vector3 aboard = _deck.ToLocal(_client.Room.Find(id)!.Position);
                    float step = Units.FlatDistance(aboard, _aboard[id - 1]);
                    _drift = Math.Max(_drift, id == 2 ? step : 0);
                    _topSpeed = Math.Max(_topSpeed, id == 1 ? step / _client.Room.FrameTime : 0);
                    _aboard[id - 1] = aboard;
                }
            }

            public void Finish()
            {
                _client.Dispose();
                Equal("", string.Join('\n', _upsets));
                True(_agent.ClaimCount > 20 && _drift < 0.005f && _topSpeed < 5.5f && _aboard[2].Length() > 25, ToString());
            }

            public override string ToString() => $"{_style}: {_placements} placements, {_agent.ClaimCount} claims, {_upsets.Count} upsets; " +
                $"on deck the player goes at up to {_topSpeed:F2} m/s, and one that stands shifts by up to {_drift * 1000:F1} mm a frame";

            private void Place(double takes)
            {
                _nextPlacement = LocalClock.Now + (takes * (_placements++ % 2 == 0 || takes < 1 ? 1 : 1.2));
                float time = (float)(LocalClock.Now + takes - _start);
                var turn = Quaternion.CreateFromAxisAngle(Vector3.UnitY, time * (_style == "turns" ? 0.5f : 0.02f));
                Order(new Request
                {
                    PlacePart = new Placement
                    {
                        Part = "deck",
                        Position = (Berth + (new Vector3(6, 1, 2) * time)).ToWire(),
                        Rotation = new V1.Quaternion { Y = turn.Y, W = turn.W },
                        Duration = _style == "steps" ? 0 : (uint)(takes * 1000),
                    },
                });
            }

            private void Order(Request request)
            {
                request.Room = _style;
                _ = _daemon.Control.SendAsync(request);
            }
        }
    }
}
