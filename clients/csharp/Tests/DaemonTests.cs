using static Navgate.Tests.GridLevel;

namespace Navgate.Tests
{
    internal static class DaemonTests
    {
        private const string Room = "room";

        [Test]
        public static void TwoPlayersSeeEachOtherMove() => PlayTwo(null);

        [Test]
        public static void TwoPlayersSeeEachOtherMoveOverTls() => PlayTwo(Certificate.Issued());

        [Test]
        public static void AWrongSecretIsRefusedHoweverSoonTheHangUpFollows()
        {
            using Daemon daemon = StartGrid();
            for (int attempt = 0; attempt < 200; attempt++)
            {
                Equal(Reason.Unauthorized, Fails(Failure.Refused, ControlClient.ConnectAsync(daemon.At(daemon.ControlPort), "wrong", Patient())).Reason);
            }
        }

        [Test]
        public static void RefusalsCarryTheirReasons()
        {
            using Daemon daemon = StartGrid();
            Equal(Reason.NotFound, Throws<NavgateException>(() => daemon.CreateRoom("other", "no such map")).Reason);
            Equal(Reason.MapMismatch, Fails(Failure.Refused, daemon.JoinAsync(Room, 1, mapVersion: "another")).Reason);
            Equal(Reason.Unauthorized, Fails(
                Failure.Refused, GameClient.ConnectAsync(daemon.At(daemon.ClientPort), Google.Protobuf.ByteString.Empty, "", Patient())).Reason);

            using GameClient client = daemon.JoinAsync(Room, 1).Result;
            OwnAgent agent = Own(client, new GridLevel());
            List<Reason> reasons = [];
            agent.Refused += (_, _, reason) => reasons.Add(reason);
            agent.WalkTo(At(8, 8));
            Until(client.Update, () => reasons is [Reason.OffMesh]);
            agent.Use(new Grant { GrantId = 9, Strategy = Strategy.Dash, Range = 4000, Speed = 20000 }, At(1, 5));
            Until(client.Update, () => reasons is [_, Reason.StrategyForbidden] && agent.Position == At(1, 1));

            daemon.Ask(Room, new Request { RemovePlayer = new RemovePlayer { PlayerId = 1 } });
            Until(client.Update, () => client.State == ConnectionState.Closed);
            Equal(Reason.Removed, client.LastError!.Reason);
        }

        [Test(RealTime = true)]
        public static void GrantsEndWhereTheDaemonSays()
        {
            using Daemon daemon = StartGrid();
            using GameClient client = daemon.JoinAsync(Room, 1).Result;
            OwnAgent agent = Own(client, new GridLevel());
            int corrections = 0;
            agent.Corrected += (_, _) => corrections++;
            uint id = 0;
            foreach (Strategy strategy in new[] { Strategy.Dash, Strategy.Jump, Strategy.Teleport })
            {
                var grant = new Grant { AgentId = 1, GrantId = ++id, Strategy = strategy, Range = 4000, Speed = 20000 };
                daemon.Ask(Room, new Request { Grant = grant });
                agent.Use(grant, At(1, 40));
                Until(client.Update, () => !agent.IsMoving);
                Near(At(1, 1 + (4 * id)), agent.PredictedPosition);
                Equal(id, agent.Move.GrantId);
            }
            Equal(0, corrections);
        }

        [Test(RealTime = true)]
        public static void AClientThatLiesIsCorrectedAndRecovers()
        {
            using Daemon daemon = StartGrid();
            using GameClient client = daemon.JoinAsync(Room, 1).Result;
            OwnAgent agent = Own(client, new GridLevel());
            List<Violation> violations = [];
            daemon.Control.EventReceived += received => violations.AddRange(received.Violation == null ? [] : [received.Violation]);
            int corrections = 0;
            agent.Corrected += (_, _) => corrections++;
            agent.Description.Speed = 200_000;
            agent.WalkTo(At(1, 21));
            Until(client.Update, () => corrections > 0 && !agent.IsMoving);
            Until(daemon.Control.Update, () => violations.Count > 0);
            Equal((1, 1), (corrections, violations.Count));
            Until(client.Update, () => Vector3.Distance(agent.Position, At(1, 21)) < 0.01f);
        }

        [Test(RealTime = true)]
        public static void LinksAndDoorsOfTheArenaReachTheGame()
        {
            using var daemon = new Daemon();
            daemon.CreateRoom(Room, "arena");
            daemon.Spawn(Room, 1, 1, new Vector3(6, 3, 25));
            using GameClient client = daemon.JoinAsync(Room, 1).Result;
            OwnAgent agent = Own(client, null);
            List<float> drops = [];
            agent.LinkEntered += (_, from, to) => drops.Add(from.Y - to.Y);
            agent.WalkTo(new Vector3(6, 0, 15));
            Until(client.Update, () => Vector3.Distance(agent.Position, new Vector3(6, 0, 15)) < 0.01f);
            Near(3, drops.Single(), 0.01);

            RoomMap? changed = null;
            client.Room.MapChanged += map => changed = map;
            daemon.Ask(Room, new Request { SetDoor = new SetDoor { Door = "gate", Closed = true } });
            Until(client.Update, () => changed?.ClosedDoors.Single() == "gate");
        }

        [Test]
        public static void APlayerResumesAfterEachDropAndLearnsWhatItMissed()
        {
            using Daemon daemon = StartGrid();
            daemon.Spawn(Room, 2, 0, At(3, 3));
            using var proxy = new LagProxy(daemon.ClientPort);
            using GameClient client = daemon.JoinAsync(Room, 1, daemon.At(proxy.Port)).Result;
            OwnAgent agent = Own(client, new GridLevel());
            List<string> seen = [];
            client.Dropped += _ => seen.Add("dropped");
            client.Resumed += () => seen.Add("resumed");
            for (uint round = 1; round <= 2; round++)
            {
                proxy.Cut();
                daemon.Ask(Room, new Request { DespawnAgent = new AgentRef { AgentId = round + 1 } });
                daemon.Spawn(Room, round + 2, 0, At(3, 3));
                Until(client.Update, () => seen.Count == 2 * round && client.Room.Find(round + 1) == null && client.Room.Find(round + 2) != null);
                agent.WalkTo(At(1, 1 + round));
                Until(client.Update, () => Vector3.Distance(daemon.PositionOf(Room, 1), At(1, 1 + round)) < 0.01f);
            }
            Equal("dropped resumed dropped resumed", string.Join(' ', seen));
            Equal(agent, client.Room.Find(1));
        }

        [Test]
        public static void ABattleServerResumesAndLearnsOfARestart()
        {
            using var daemon = new Daemon();
            using var proxy = new LagProxy(daemon.ControlPort);
            using ControlClient control = ControlClient.ConnectAsync(daemon.At(proxy.Port), Daemon.Secret + "\n", Patient()).Result;
            List<bool> restarts = [];
            int moves = 0;
            control.Resumed += restarts.Add;
            control.EventReceived += received => moves += received.Move?.Strategy == Strategy.NavMove ? 1 : 0;
            control.SendAsync(new Request { Room = Room, CreateRoom = new CreateRoom { Map = "grid" } }).Wait();
            control.SendAsync(new Request { Room = Room, WatchRoom = new Empty() }).Wait();
            proxy.Cut();
            Until(control.Update, () => restarts is [false]);
            daemon.Spawn(Room, 1, 0, At(1, 1));
            daemon.Ask(Room, new Request { MoveAgent = new MoveBegin { AgentId = 1, Strategy = Strategy.NavMove, Target = At(2, 2).ToWire() } });
            Until(control.Update, () => moves == 1);

            daemon.Control.Dispose();
            proxy.TargetPort = 0;
            daemon.Restart();
            proxy.TargetPort = daemon.ControlPort;
            Until(control.Update, () => restarts is [false, true]);
            control.SendAsync(new Request { Room = Room, CreateRoom = new CreateRoom { Map = "grid" } }).Wait();
        }

        [Test(RealTime = true)]
        public static void ACommandStopsThePredictionAndTheAgentWalksIntoRangeAfterIt()
        {
            using Daemon daemon = StartGrid();
            using GameClient client = daemon.JoinAsync(Room, 1).Result;
            OwnAgent agent = Own(client, new GridLevel());
            List<Reason> refusals = [];
            agent.Refused += (_, _, reason) => refusals.Add(reason);
            agent.WalkTo(At(1, 30));
            Until(client.Update, () => agent.Move.Strategy == Strategy.CharacterNavMove || agent.Move.Strategy == Strategy.NavMove);

            SetCondition(Condition.Commanded);
            Until(client.Update, () => !agent.IsMoving && Vector3.Distance(agent.Position, daemon.PositionOf(Room, 1)) < 0.01f);
            True(agent.Position.Z < 20);
            agent.WalkTo(At(1, 30));
            daemon.Ask(Room, new Request { MoveAgent = new MoveBegin { AgentId = 1, Strategy = Strategy.NavMove, Target = At(2, 1).ToWire() } });
            Until(client.Update, () => Vector3.Distance(agent.Position, At(2, 1)) < 0.01f);
            True(refusals is [Reason.Immobile]);

            SetCondition(Condition.Free);
            agent.WalkIntoRange(At(-5, 1), 6);
            Until(client.Update, () => !agent.IsMoving && Vector3.Distance(agent.Position, At(1, 1)) < 0.01f);

            void SetCondition(Condition condition)
            {
                daemon.Ask(Room, new Request { SetCondition = new SetCondition { AgentId = 1, Condition = condition } });
                Until(client.Update, () => agent.Description.Condition == condition);
            }
        }

        [Test(RealTime = true)]
        public static void FramesAllocateNothing()
        {
            using Daemon daemon = StartGrid();
            daemon.Spawn(Room, 2, 2, At(40, 40));
            using GameClient first = daemon.JoinAsync(Room, 1).Result, second = daemon.JoinAsync(Room, 2).Result;
            (OwnAgent walker, OwnAgent steerer) = (Own(first, new GridLevel()), Own(second, new GridLevel()));
            var random = new Random(1);
            Until(first.Update, () => first.Room.Find(2) != null);
            Play(100);
            // When a buffer last grows depends on the routes, and so on timing.
            Until(() => { }, PlaysWithoutAllocating);

            bool PlaysWithoutAllocating()
            {
                (long bytes, long claims, ulong version) = (GC.GetAllocatedBytesForCurrentThread(), walker.ClaimCount, first.Room.Find(2)!.Move.Version);
                Play(300);
                return GC.GetAllocatedBytesForCurrentThread() == bytes && walker.ClaimCount > claims + 5 && first.Room.Find(2)!.Move.Version > version + 5;
            }

            void Play(int frames)
            {
                for (int frame = 0; frame < frames; frame++)
                {
                    if (frame % 30 == 0)
                    {
                        walker.WalkTo(RandomPoint(random));
                    }
                    steerer.Steer(new Vector3(MathF.Sin(frame / 20f), 0, MathF.Cos(frame / 20f)));
                    first.Update();
                    second.Update();
                    daemon.Control.Update();
                    Thread.Sleep(10);
                }
            }
        }

        public static OwnAgent Own(GameClient client, IGround? ground)
        {
            client.Room.Ground = ground;
            Until(client.Update, () => client.Room.Agents.OfType<OwnAgent>().Any());
            return client.Room.Agents.OfType<OwnAgent>().Single();
        }

        public static bool Shows(GameClient client, uint agent, Vector3 position) =>
            client.Room.Find(agent) is RemoteAgent remote && Vector3.Distance(remote.Position, position) < 0.01f;

        public static Daemon StartGrid(Certificate? tls = null)
        {
            var daemon = new Daemon(tls);
            try
            {
                daemon.CreateRoom(Room, "grid");
                daemon.Spawn(Room, 1, 1, At(1, 1));
                return daemon;
            }
            catch
            {
                daemon.Dispose();
                throw;
            }
        }

        private static void PlayTwo(Certificate? tls)
        {
            using Daemon daemon = StartGrid(tls);
            daemon.Spawn(Room, 2, 2, At(5, 8));
            using GameClient first = daemon.JoinAsync(Room, 1).Result, second = daemon.JoinAsync(Room, 2).Result;
            HashSet<int> eventThreads = [];
            first.Room.AgentAdded += agent => agent.MoveStarted += (_, _) => eventThreads.Add(Environment.CurrentManagedThreadId);
            int arrivals = 0;
            daemon.Control.EventReceived += received =>
            {
                eventThreads.Add(Environment.CurrentManagedThreadId);
                arrivals += received.Arrived == null ? 0 : 1;
            };
            Own(first, null).WalkTo(At(4, 4));
            Own(second, new GridLevel()).WalkTo(At(11, 8));
            Until(Frame, () => Shows(second, 1, At(4, 4)) && Shows(first, 2, At(11, 8)) && arrivals >= 2);
            Equal(Environment.CurrentManagedThreadId, eventThreads.Single());

            void Frame()
            {
                first.Update();
                second.Update();
                daemon.Control.Update();
            }
        }
    }
}
