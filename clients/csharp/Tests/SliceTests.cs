using static Navgate.Tests.GridLevel;

namespace Navgate.Tests
{
    /// <summary>Routes that a viewer of another team is told in slices.</summary>
    internal static class SliceTests
    {
        private const double Horizon = 1.5;

        // Over the ridge, round two corners, and along a link that outlasts a slice.
        private static readonly Vector3[] Corners = [At(10.003f, 1), At(40, 1.337f), At(40.7f, 4), At(46.5f, 13), At(45, 16)];

        [Test]
        public static void SlicesShowWhatTheWholeRouteShows()
        {
            foreach (double delay in new[] { -0.02, 0, 0.075, 0.49, 0.74 })
            {
                var (whole, sliced) = (new Stage(new GridLevel()), new Stage(new GridLevel()));
                (RemoteAgent truth, RemoteAgent agent) = (whole.AddRemote(Corners[0]), sliced.AddRemote(Corners[0]));
                List<string> seen = Events(agent);
                var slicer = new Slicer(sliced, delay);
                whole.Commit(slicer.Whole);
                for (int frame = 0; frame < 1100; frame++)
                {
                    whole.Run(Stage.FrameTime);
                    slicer.RunFrame();
                    Near(truth.Position, agent.Position, 0.1f);
                    Near(truth.Facing, agent.Facing, slicer.IsNearCorner(truth.Position) ? 2 : 0.01f);
                    Near(truth.Velocity.Flat(), agent.Velocity.Flat(), slicer.IsNearCorner(truth.Position) ? 9 : 0.15f);
                    True(!agent.IsCatchingUp && (agent.IsMoving || Vector3.Distance(agent.Position, Corners[^1]) < 0.01f));
                }
                Equal("state move link left", string.Join(' ', seen));
                True(slicer.Count > 10 && !agent.IsMoving);
                Near(-Vector3.UnitZ, agent.Facing);
            }
        }

        [Test]
        public static void WithNoGroundTheHeightDoesNotStep()
        {
            var stage = new Stage();
            RemoteAgent agent = stage.AddRemote(Corners[0]);
            var slicer = new Slicer(stage, 0.075);
            for (int frame = 0; frame < 550; frame++)
            {
                slicer.RunFrame();
                Near(5, agent.Velocity.X, 0.02);
                True(Math.Abs(agent.Velocity.Y) < 3 && !agent.IsCatchingUp);
            }
        }

        [Test]
        public static void ALateSliceIsWaitedForAndCaughtUp()
        {
            var stage = new Stage(new GridLevel());
            RemoteAgent agent = stage.AddRemote(Corners[0]);
            List<string> seen = Events(agent);
            var slicer = new Slicer(stage, 1.2);
            int waits = 0;
            for (int frame = 0; frame < 1200; frame++)
            {
                slicer.RunFrame();
                waits += agent.IsMoving && agent.Velocity == Vector3.Zero ? 1 : 0;
                True(agent.IsMoving || Vector3.Distance(agent.Position, Corners[^1]) < 0.01f);
            }
            Equal("state move link left", string.Join(' ', seen));
            True(waits > 10 && !agent.IsMoving);
        }

        [Test]
        public static void ANewRouteOrSpeedAfterASliceIsANewMove()
        {
            foreach ((float speed, Vector3 end) in new[] { (5, At(4, 8)), (3f, At(8.5f, 1)) })
            {
                var stage = new Stage();
                RemoteAgent agent = stage.AddRemote(At(1, 1));
                List<string> seen = Events(agent);
                stage.Commit(stage.Walk(0, At(1, 1), At(8.5f, 1)), move => move.Continues = true);
                stage.Run(0.6);
                stage.Commit(Stage.Through(Strategy.NavMove, speed, stage.Now, At(4, 1), end), move => move.Sync = SyncKind.Update);
                Equal("move move", string.Join(' ', seen));
            }
        }

        [Test(RealTime = true)]
        public static void TheDaemonsSlicesRideOutStalls()
        {
            using var daemon = new Daemon();
            using var proxy = new LagProxy(daemon.ClientPort);
            daemon.CreateRoom("room", "grid");
            daemon.Ask("room", new Request { AdmitPlayer = new AdmitPlayer { PlayerId = 2, Team = 1 } });
            using GameClient client = daemon.JoinAsync("room", 1, daemon.At(proxy.Port)).Result;
            client.Room.Ground = new GridLevel();
            daemon.Spawn("room", 1, 2, At(2, 1));
            Until(client.Update, () => client.Room.Find(1) != null);
            var agent = (RemoteAgent)client.Room.Find(1)!;
            List<string> seen = Events(agent);
            daemon.Ask("room", new Request { MoveAgent = new MoveBegin { AgentId = 1, Strategy = Strategy.Line, Target = At(36, 1).ToWire() } });
            Until(client.Update, () => agent.Move.Continues && !agent.IsCatchingUp);

            (int slices, int stalls, int frames, float slowest, float fastest) = (0, 0, 0, float.MaxValue, 0);
            (double stallAt, bool wasLate) = (0, false);
            while (agent.Move.Continues)
            {
                (Move slice, Vector3 before, double then) = (agent.Move, agent.Position, client.Room.Clock.Seconds);
                Thread.Sleep(10);
                client.Update();
                double now = client.Room.Clock.Seconds;
                if (agent.Move != slice && ++slices % 2 == 1)
                {
                    // Just before the next slice is sent.
                    stallAt = agent.Move.Starts() + 0.7;
                }
                if (stallAt > 0 && now >= stallAt)
                {
                    proxy.Stall();
                    (stallAt, stalls) = (0, stalls + 1);
                }
                // Only a busy machine makes a slice so late.
                wasLate = now >= slice.Ends() || (wasLate && agent.IsCatchingUp);
                if (!wasLate && !agent.IsCatchingUp && now - then < 0.1)
                {
                    float speed = (float)((agent.Position.X - before.X) / (now - then));
                    (frames, slowest, fastest) = (frames + 1, Math.Min(slowest, speed), Math.Max(fastest, speed));
                }
                True(agent.IsMoving && (wasLate || !agent.IsCatchingUp) && Vector3.Distance(agent.Facing, Vector3.UnitX) < 0.01f);
            }
            Until(client.Update, () => !agent.IsMoving);
            Near(At(36, 1), agent.Position);
            Equal("move", string.Join(' ', seen));
            Console.WriteLine($"      {slices} slices joined through {stalls} stalls: {slowest:F3} to {fastest:F3} m/s in {frames} frames");
            True(stalls >= 3 && slowest > 4.9f && fastest < 5.1f);
        }

        private static List<string> Events(GameAgent agent)
        {
            List<string> seen = [];
            agent.StateRequested += (_, _) => seen.Add("state");
            agent.MoveStarted += (_, _) => seen.Add("move");
            agent.LinkEntered += (_, _, _) => seen.Add("link");
            agent.LinkLeft += _ => seen.Add("left");
            agent.Snapped += (_, _) => seen.Add("snap");
            return seen;
        }

        /// <summary>Tells a stage the route as the server would. Each slice but the first comes after a delay.</summary>
        private sealed class Slicer
        {
            private const int Link = 2;

            private readonly Stage _stage;
            private readonly double _delay;
            private readonly Route _route = new();
            private readonly GridLevel _level = new();

            public Slicer(Stage stage, double delay)
            {
                (_stage, _delay) = (stage, delay);
                Whole = stage.Walk(0, Corners);
                Whole.LinkSegments.Add(Link);
                Whole.Face = new Vec3 { Z = -1000 };
                _route.Load(Whole, Pose.Identity);
                stage.Commit(Cut(0), move => move.Sync = SyncKind.BeginAfterState);
            }

            public Move Whole { get; }

            public int Count { get; private set; } = 1;

            public bool IsNearCorner(Vector3 point) => Enumerable.Range(1, _route.Count - 1).Any(i => Units.FlatDistance(point, _route.Corner(i)) < 0.2f);

            public void RunFrame()
            {
                _stage.Run(Stage.FrameTime, arriving: () =>
                {
                    double age = Count * Horizon / 2;
                    if (!_stage.Room.Find(1)!.Move.Continues || _stage.Now < Whole.Starts() + age + _delay)
                    {
                        return null;
                    }
                    Move slice = Cut(age);
                    slice.Version = (ulong)(100 + Count++);
                    return new ServerMessage { Move = slice };
                });
            }

            private Move Cut(double age)
            {
                (Footing from, Footing to) = (default, default);
                _route.Place(_route.ProgressOf(Whole, age), _level, 0.1f, ref from);
                _route.Place(_route.ProgressOf(Whole, age + Horizon), _level, 0.1f, ref to);
                bool continues = to.Segment + 1 < _route.Count;
                Vector3[] corners = [from.Point, .. Corners[(from.Segment + 1)..(continues ? to.Segment + 1 : to.Segment)], to.Point];
                Move slice = Stage.Through(Strategy.NavMove, 5, Whole.Starts() + age, corners);
                slice.Duration = continues ? (uint)(Horizon * 1000) : Whole.Duration - (uint)(age * 1000);
                slice.Speed = (uint)Math.Ceiling(slice.Distance * 1000.0 / slice.Duration);
                (slice.Sync, slice.Continues, slice.Face) = (SyncKind.Update, continues, continues ? null : Whole.Face);
                slice.LinkSegments.AddRange(from.Segment <= Link && Link <= to.Segment ? [(uint)(Link - from.Segment)] : []);
                return slice;
            }
        }
    }
}
