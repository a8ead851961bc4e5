using static Navgate.Tests.GridLevel;

namespace Navgate.Tests
{
    internal static class RemoteAgentTests
    {
        public const float CatchUpSpeed = 5 * 2.25f;

        [Test]
        public static void ReckonsAlongTheCornersByServerTime()
        {
            var stage = new Stage();
            RemoteAgent agent = stage.AddRemote(At(1, 1));
            stage.Commit(stage.Walk(0, At(1, 1), At(6, 1), At(6, 4)), move => move.Face = new Vec3 { X = -1000 });
            stage.Run(0.5);
            Near(At(3.5f, 1), agent.Position);
            Near(new Vector3(5, 0, 0), agent.Velocity);
            stage.Run(0.9);
            Near(At(6, 3), agent.Position);
            Near(Vector3.UnitZ, agent.Facing);
            stage.Run(1);
            Near(At(6, 4), agent.Position);
            Near(-Vector3.UnitX, agent.Facing);
        }

        [Test]
        public static void TheHighestVersionWins()
        {
            var stage = new Stage();
            RemoteAgent agent = stage.AddRemote(At(1, 1));
            stage.Commit(stage.Walk(0, At(1, 1), At(4, 1)), move => move.Version = 9);
            stage.Commit(stage.Walk(0, At(1, 1), At(1, 4)), move => move.Version = 8);
            stage.Run(1);
            Near(At(4, 1), agent.Position);
        }

        [Test]
        public static void AWelcomeForgetsVersionsAndTheAgentsThatAreNotNamedAgain()
        {
            var stage = new Stage();
            RemoteAgent agent = stage.AddRemote(At(1, 1));
            stage.Commit(stage.Walk(0, At(1, 1)), move => move.Version = 9);
            stage.Greet();
            stage.Describe(described => described.Move = stage.Walk(0, At(1, 1), At(4, 1)));
            stage.Receive(new ServerMessage { Pong = new Pong { ServerTime = 100_000 } });
            stage.Run(1);
            Near(At(4, 1), agent.Position);
            Equal(agent, stage.Room.Find(1));

            stage.Greet();
            stage.Receive(new ServerMessage { Pong = new Pong { ServerTime = 101_000 } });
            Equal(0, stage.Room.Agents.Count);
        }

        [Test]
        public static void ChangingHandsReplacesTheAgent()
        {
            var stage = new Stage();
            stage.AddRemote(At(1, 1));
            List<string> seen = [];
            stage.Room.AgentAdded += agent => seen.Add($"+{agent.GetType().Name}");
            stage.Room.AgentRemoved += agent => seen.Add($"-{agent.GetType().Name}");
            stage.Describe(agent => agent.Owner = Stage.Player);
            stage.Receive(new ServerMessage { AgentGone = new AgentGone { AgentId = 1 } });
            Equal("-RemoteAgent +OwnAgent -OwnAgent", string.Join(' ', seen));
        }

        [Test]
        public static void ALateMoveIsCaughtUpRoundItsCorners()
        {
            var stage = new Stage();
            RemoteAgent agent = stage.AddRemote(At(1, 1));
            stage.Commit(stage.Walk(0.7, At(1, 1), At(3, 1), At(3, 30)));
            True(agent.IsCatchingUp);
            stage.Run(1, () => True(Math.Abs(agent.Position.Z - 1) < 0.001f || Math.Abs(agent.Position.X - 3) < 0.001f));
            Near(At(3, 7.5f), agent.Position);
            True(stage.TopSpeed is > 6 and <= CatchUpSpeed + 0.05f && stage.Snaps.Count == 0);
        }

        [Test]
        public static void AnyTurnHiddenByAStallIsMadeUpWithinASecond()
        {
            for (int degrees = 0; degrees < 360; degrees += 15)
            {
                var stage = new Stage();
                RemoteAgent agent = stage.AddRemote(Vector3.Zero);
                stage.Commit(stage.Walk(0, Vector3.Zero, new Vector3(50, 0, 0)));
                stage.Run(0.49);
                (float sin, float cos) = (MathF.Sin(degrees * MathF.PI / 180), MathF.Cos(degrees * MathF.PI / 180));
                stage.Commit(stage.Walk(0.49, Vector3.Zero, new Vector3(cos, 0, sin) * 50));
                stage.Run(0.9);
                Near(new Vector3(cos, 0, sin) * 5 * 1.39f, agent.Position);
                True(stage.TopSpeed <= CatchUpSpeed + 0.05f && stage.Snaps.Count == 0);
            }
        }

        [Test]
        public static void AnAgentShownALittleAheadSlowsDownAndDoesNotTurnBack()
        {
            var stage = new Stage();
            RemoteAgent agent = stage.AddRemote(At(1, 1));
            stage.Commit(stage.Walk(0, At(1, 1), At(1, 40)));
            stage.Run(1);
            stage.Commit(stage.Walk(0, At(1, 5.7f), At(1, 40)));
            stage.Run(0.5, () => True(agent.Velocity.Z is > 0 and < 5.01f));
            Near(At(1, 8.2f), agent.Position);
        }

        [Test]
        public static void SnapsFromFiveMetresAndTellsWhenAHitIsUnfair()
        {
            var stage = new Stage();
            RemoteAgent agent = stage.AddRemote(At(1, 1));
            List<bool> fairness = [];
            agent.HitFairnessChanged += changed => fairness.Add(changed.IsHitFair);
            stage.Commit(stage.Walk(0, At(1, 3.9f)));
            stage.Run(1);
            Equal(0, fairness.Count);
            stage.Commit(stage.Walk(0, At(1, 8.8f)));
            stage.Run(1, () => Equal(agent.Position.Z >= 5.8f, agent.IsHitFair));
            True(fairness is [false, true] && stage.Snaps is []);
            stage.Commit(stage.Walk(0, At(1, 13.81f)));
            Near(At(1, 13.81f), agent.Position);
            True(stage.Snaps is [SnapCause.TooFar]);
        }

        [Test]
        public static void TheThresholdsAreSettings()
        {
            var stage = new Stage(null, new GameSettings { SnapDistance = 2, FairHitDistance = 1, CatchUpBoost = 0.2f });
            RemoteAgent agent = stage.AddRemote(At(1, 1));
            stage.Commit(stage.Walk(0, At(1, 2.5f)));
            True(!agent.IsHitFair);
            stage.Run(2);
            Near(1, stage.TopSpeed, 0.01);
            stage.Commit(stage.Walk(0, At(1, 5)));
            True(stage.Snaps is [SnapCause.TooFar]);
        }

        [Test]
        public static void AShortTeleportSnapsToo()
        {
            var stage = new Stage();
            RemoteAgent agent = stage.AddRemote(At(1, 1));
            stage.Commit(Stage.Through(Strategy.Teleport, 5, stage.Now, At(1, 1), At(2, 1)));
            Near(At(2, 1), agent.Position);
            True(stage.Snaps is [SnapCause.Teleported]);
        }

        [Test]
        public static void SnapsRatherThanCrossAWallUnlessTheEngineHasAWayRound()
        {
            foreach (bool hasRoutes in new[] { false, true })
            {
                var stage = new Stage(hasRoutes ? new GridLevel() : new GroundOnly());
                RemoteAgent agent = stage.AddRemote(At(5.9f, 8));
                stage.Commit(stage.Walk(0, At(8, 5.9f)));
                stage.Run(1.5, () => True(agent.Position.X <= 6.1f || agent.Position.Z <= 6.1f));
                Near(At(8, 5.9f), agent.Position);
                True(hasRoutes ? stage.Snaps is [] : stage.Snaps is [SnapCause.OffMesh]);
            }
        }

        [Test]
        public static void FollowsTheGroundBetweenCornersAndNotInTheAir()
        {
            var stage = new Stage(new GroundOnly());
            RemoteAgent agent = stage.AddRemote(At(10, 1));
            stage.Commit(stage.Walk(0, At(10, 1), At(40, 1)));
            stage.Run(6, () => Near(Height(agent.Position.X), agent.Position.Y, 0.02));
            stage.Commit(Stage.Through(Strategy.Jump, 10, stage.Now, At(40, 1), At(10, 1)));
            stage.Run(3, () => Near(0, agent.Position.Y, 0.001));
            Near(At(10, 1), agent.Position);
        }

        [Test]
        public static void LinksAndStatesArriveAsEventsInOrder()
        {
            foreach (float frameTime in new[] { Stage.FrameTime, 3 })
            {
                var stage = new Stage(new GridLevel());
                RemoteAgent agent = stage.AddRemote(At(13, 21));
                List<string> seen = [];
                agent.StateRequested += (_, move) => seen.Add(move.Extra.ToStringUtf8());
                agent.MoveStarted += (_, _) => seen.Add("move");
                agent.LinkEntered += (_, from, to) => seen.Add($"{from.Z}-{to.Z}");
                agent.LinkLeft += _ => seen.Add("left");
                stage.Commit(stage.Walk(0, At(13, 21), At(13, 23), At(13, 27), At(13, 29)), move =>
                {
                    move.LinkSegments.Add(1);
                    (move.Sync, move.Extra) = (SyncKind.BeginAfterState, Google.Protobuf.ByteString.CopyFromUtf8("sprint"));
                });
                stage.Run(3, () => Equal(agent.Position.Z is >= 23 and < 27, agent.IsOnLink), frameTime * 1.01f);
                Equal("sprint move 23-27 left", string.Join(' ', seen));
            }
        }

        [Test]
        public static void TheClockTrustsTheQuickestPingAndNeverJumps()
        {
            var clock = new ServerClock();
            clock.AddSample(10, 5_010_475, 10.55);
            clock.Advance(10.55);
            clock.AddSample(10.4, 5_010_475, 10.55);
            clock.AddSample(10, 5_010_075, 10.55);
            for (int frame = 1; frame <= 300; frame++)
            {
                double before = clock.Milliseconds;
                clock.Advance(10.55 + (frame * 0.01));
                Near(10, clock.Milliseconds - before, 1.001);
            }
            Near(5_013_550, clock.Milliseconds, 0.01);
            Near(0.15, clock.RoundTrip, 1e-6);
        }

        private sealed class GroundOnly : IGround
        {
            private readonly GridLevel _level = new();

            public bool TrySample(Vector3 position, out Vector3 ground) => _level.TrySample(position, out ground);
        }
    }
}
