using static Navgate.Tests.GridLevel;
using Quaternion = System.Numerics.Quaternion;

namespace Navgate.Tests
{
    /// <summary>Obstacles as the game gets them, mostly from the real daemon.</summary>
    internal static class ObstacleTests
    {
        private const string Room = "room";

        private static readonly Vector3 Middle = new(20, 0, 20);

        [Test]
        public static void TheCornersOfEveryShapeAreWhereTheDaemonCutsIt()
        {
            using var daemon = new Daemon();
            daemon.CreateRoom(Room, "field");
            using GameClient client = daemon.JoinAsync(Room, 1).Result;
            Vec3[] hook = [.. new (float X, float Z)[] { (-1, -2), (4, -2), (4, 3), (3, 3), (3, 1), (-1, 1) }.Select(p => new Vector3(p.X, 0, p.Z).ToWire())];
            Shape[] shapes = [new() { Width = 6000, Length = 1000 }, new() { Radius = 3000 }, new() { Radius = 4000, HalfAngleDegrees = 50 }, new() { Points = { hook } }];
            foreach (Shape shape in shapes)
            {
                (shape.Center, shape.Direction) = (Middle.ToWire(), new Vec3 { X = 3, Z = -4 });
                Set(daemon, new Obstacle { ObstacleId = 1, Shape = shape });
                Until(client.Update, () => shape.Points.Count == client.Room.FindObstacle(1)?.Description.Shape.Points.Count && shape.Radius == client.Room.Obstacles[0].Description.Shape.Radius);
                GameObstacle obstacle = client.Room.Obstacles.Single();
                for (int i = 0; i < obstacle.Corners.Count; i++)
                {
                    Vector3 from = obstacle.ToWorld(obstacle.Corners[i]), to = obstacle.ToWorld(obstacle.Corners[(i + 1) % obstacle.Corners.Count]);
                    Vector3 middle = (from + to) / 2, across = Vector3.Normalize(Vector3.Cross(to - from, Vector3.UnitY)) * 0.06f;
                    True(IsGround(middle + across) != IsGround(middle - across), $"{shape} has a side through {middle}");
                    True(obstacle.IsInTheWay(middle + (across * 2), middle - (across * 2)) && !obstacle.IsInTheWay(from, to));
                }
            }

            bool IsGround(Vector3 point)
            {
                Task<Reply> reply = daemon.Control.SendAsync(new Request { Room = Room, SamplePosition = new SamplePosition { Position = point.ToWire(), MaxDistance = 1 } });
                return reply.ContinueWith(done => done.IsCompletedSuccessfully, TaskScheduler.Default).Result;
            }
        }

        [Test(RealTime = true)]
        public static void TheGameHearsOfEachChangeOnceAndBeforeTheMoveThatItCauses()
        {
            using var daemon = new Daemon();
            using var proxy = new LagProxy(daemon.ClientPort);
            daemon.CreateRoom(Room, "field");
            daemon.Spawn(Room, 2, 0, Middle);
            Set(daemon, Tower(1, new Vector3(5, 0, 5)), Tower(2, new Vector3(5, 0, 30)));
            using GameClient client = daemon.JoinAsync(Room, 1, daemon.At(proxy.Port)).Result;
            List<string> heard = [];
            client.Room.ObstacleAdded += obstacle => heard.Add($"+{obstacle.Id}");
            client.Room.ObstacleChanged += obstacle => heard.Add($"~{obstacle.Id}");
            client.Room.ObstacleRemoved += obstacle => heard.Add($"-{obstacle.Id}");
            client.Room.AgentAdded += agent => agent.MoveStarted += (_, _) => heard.Add("move");
            Hear("+1 +2");

            Obstacle brief = Tower(3, new Vector3(30, 0, 5));
            brief.Lifetime = 300;
            Set(daemon, Tower(1, Middle), brief);
            Hear("~1 +3 move -3");
            Near(Middle, client.Room.FindObstacle(1)!.Position);

            proxy.Cut();
            Until(client.Update, () => client.State == ConnectionState.Resuming);
            daemon.Ask(Room, new Request { ChangeObstacles = new Obstacles { Removed = { 1 } } });
            Hear("-1");
            Equal(2u, client.Room.Obstacles.Single().Id);

            void Hear(string expected)
            {
                Until(client.Update, () => heard.Count >= expected.Split(' ').Length);
                Equal(expected, string.Join(' ', heard));
                heard.Clear();
            }
        }

        [Test(RealTime = true)]
        public static void APlayerWhoseEngineDoesNotCarveWalksRoundWithNoCorrection()
        {
            using var daemon = new Daemon();
            using var proxy = new LagProxy(daemon.ClientPort);
            daemon.CreateRoom(Room, "field");
            daemon.Spawn(Room, 1, 1, new Vector3(16, 0, 20));
            Set(daemon, Tower(1, Middle));
            using GameClient client = daemon.JoinAsync(Room, 1, daemon.At(proxy.Port)).Result;
            OwnAgent agent = DaemonTests.Own(client, new Field());
            Until(client.Update, () => client.Room.Obstacles.Count > 0);
            agent.Corrected += (_, move) => True(false, $"{move} is no correction");
            var target = new Vector3(24, 0, 20.5f);
            agent.WalkTo(target);
            Until(() =>
            {
                client.Update();
                True(Vector3.Distance(agent.Position, Middle) > 1.9f);
            }, () => !agent.IsMoving);
            Near(target, agent.Position);
        }

        [Test]
        public static void OnlyAnObstacleInTheWayStopsAPrediction()
        {
            Obstacle ignored = Tower(1, Middle), overhead = Tower(1, Middle + (Vector3.UnitY * 6));
            ignored.IgnoredBy.Add("");
            foreach ((Obstacle obstacle, bool stops) in new[] { (Tower(1, Middle), true), (Tower(1, new Vector3(20, 0, 22)), false), (ignored, false), (overhead, false) })
            {
                var stage = new Stage(new Field());
                OwnAgent agent = stage.AddOwn(new Vector3(10, 0, 20));
                agent.WalkTo(new Vector3(30, 0, 20));
                stage.Run(0.5);
                stage.Receive(new ServerMessage { Obstacles = new Obstacles { Set = { obstacle } } });
                stage.Run(1);
                Near(stops ? 12.5 : 17.5, agent.Position.X, 0.1);
                Near(new Vector3(30, 0, 20), stage.Sent[^1].Target.ToMetres());
            }
        }

        [Test(RealTime = true)]
        public static void AnObstacleOnAGlidingPartIsShownWithIt()
        {
            using var daemon = new Daemon();
            daemon.CreateRoom(Room, "harbour");
            var berth = new Vector3(48, 0, 0);
            Set(daemon, Tower(1, berth + At(3, 1)));
            using GameClient client = daemon.JoinAsync(Room, 1).Result;
            Part deck = client.Room.AddPart("deck", berth, Quaternion.Identity, null);
            Until(client.Update, () => client.Room.Obstacles.Count > 0);
            var turn = new V1.Quaternion { Y = 0.6f, W = 0.8f };
            daemon.Ask(Room, new Request { PlacePart = new Placement { Part = "deck", Position = new Vector3(60, 2, 0).ToWire(), Rotation = turn, Duration = 500 } });
            Until(() =>
            {
                client.Update();
                Near(At(3, 2), deck.ToLocal(client.Room.Obstacles[0].ToWorld(Vector3.UnitZ)));
            }, () => deck.IsSettled && deck.Position.X > 59);
        }

        private static Obstacle Tower(uint id, Vector3 centre) => new() { ObstacleId = id, Shape = new Shape { Center = centre.ToWire(), Radius = 2000 } };

        private static void Set(Daemon daemon, params Obstacle[] obstacles) =>
            daemon.Ask(Room, new Request { ChangeObstacles = new Obstacles { Set = { obstacles } } });

        /// <summary>An engine that knows of nothing in the way.</summary>
        private sealed class Field : INavMesh
        {
            public bool TrySample(Vector3 position, out Vector3 ground)
            {
                ground = position.Flat();
                return true;
            }

            public bool TryFindRoute(Vector3 source, Vector3 target, List<Vector3> corners)
            {
                corners.AddRange([source, target]);
                return true;
            }
        }
    }
}
