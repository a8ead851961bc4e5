using Google.Protobuf;
using static Navgate.Tests.GridLevel;

namespace Navgate.Tests
{
    internal static class OwnAgentTests
    {
        private static readonly Grant Dash = new() { GrantId = 4, Strategy = Strategy.Dash, Range = 6000, Speed = 20000 };

        [Test]
        public static void SetsOutAtOnceAndClaimsEveryMetreOnTheGround()
        {
            (Stage stage, OwnAgent agent) = Start(At(14, 1));
            agent.WalkTo(At(34.5f, 1));
            stage.Run(5);
            Near(At(34.5f, 1), agent.Position);
            Equal(21, stage.Sent.Count);
            for (int i = 0; i < stage.Sent.Count; i++)
            {
                Near(At(14 + i, 1), stage.Sent[i].Source.ToMetres(), 0.06f);
                Equal(((uint)i + 1, i == 0 ? SyncKind.Begin : SyncKind.Update), (stage.Sent[i].Sequence, stage.Sent[i].Sync));
            }
        }

        [Test]
        public static void WithoutAMeshItClaimsNothingAndFollowsTheServer()
        {
            var stage = new Stage();
            OwnAgent agent = stage.AddOwn(At(1, 1));
            agent.WalkTo(At(5, 1));
            stage.Run(0.2);
            Near(At(1, 1), agent.Position);
            stage.Commit(stage.Walk(0.1, At(1, 1), At(5, 1)), move => move.Sequence = 1);
            stage.Run(2);
            Near(At(5, 1), agent.Position);
            True(stage.Sent is [{ Source: null }] && stage.Snaps is []);
        }

        [Test]
        public static void AnswersAndRetimingsLeaveThePredictionAlone()
        {
            (Stage stage, OwnAgent agent) = StartWalking();
            stage.Commit(stage.Walk(0.1, At(1, 1), At(1, 41)), move => move.Sequence = 1);
            stage.Commit(Stage.Through(Strategy.NavMove, 2, stage.Now, At(1, 1.5f), At(1, 41)));
            stage.Describe(described => described.Speed = 2000);
            stage.Run(1);
            Near(At(1, 5.5f), agent.Position);
        }

        [Test]
        public static void FallsBackOnCurrentOnlyWhenTheNewestRequestIsRefused()
        {
            (Stage stage, OwnAgent agent) = StartWalking();
            stage.Reject(stage.Sent[0], Reason.StaleVersion);
            Near(At(1, 3.5f), agent.PredictedPosition);
            stage.Reject(stage.Sent[^1], Reason.IncompletePath);
            Near(At(1, 1), agent.PredictedPosition);
            stage.Run(2);
            Near(At(1, 1), agent.Position);
            True(stage.Refusals is [Reason.IncompletePath] && stage.Snaps is [] && stage.TopSpeed <= RemoteAgentTests.CatchUpSpeed);
        }

        [Test]
        public static void AfterACorrectionTheVoidedClickIsSentAgainOnTheNewEpoch()
        {
            (Stage stage, OwnAgent agent) = StartWalking();
            int corrections = 0;
            agent.Corrected += (_, _) => corrections++;
            agent.WalkTo(At(5, 1));
            stage.Run(0.05);
            stage.Commit(stage.Walk(0, At(1, 2), At(1, 41)), move => (move.Sequence, move.Epoch, move.Corrections) = (2, 1, 1));
            stage.Reject(stage.Sent[^1], Reason.StaleEpoch);
            Equal(1u, stage.Sent[^1].Epoch);
            Near(At(1, 2), stage.Sent[^1].Source.ToMetres());
            stage.Run(2);
            Near(At(5, 1), agent.Position);
            True(corrections == 1 && stage.Refusals is []);
        }

        [Test]
        public static void FollowsAWalkThatTheBattleServerOrders()
        {
            (Stage stage, OwnAgent agent) = StartWalking();
            stage.Commit(stage.Walk(0, At(1, 3), At(4, 3)));
            stage.Run(2);
            Near(At(4, 3), agent.Position);
        }

        [Test]
        public static void TakesUpTheServersRouteWhenItCrossesALink()
        {
            (Stage stage, OwnAgent agent) = Start(At(13, 21));
            int links = 0;
            agent.LinkEntered += (_, _, _) => links++;
            agent.WalkTo(At(13, 29));
            stage.Run(0.1);
            stage.Commit(stage.Walk(0, At(13, 21), At(13, 23), At(13, 27), At(13, 29)), move =>
            {
                move.Sequence = 1;
                move.LinkSegments.Add(1);
            });
            stage.Run(0.5);
            agent.Stop();
            stage.Run(2);
            True(links == 1 && stage.Sent is [_, { Strategy: Strategy.Stop }]);
            Near(At(13, 27), stage.Sent[1].Source.ToMetres(), 0.06f);
        }

        [Test]
        public static void AsksTheServerForARouteThatTheEngineLacks()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            agent.WalkTo(At(-20, 1));
            stage.Run(0.5);
            stage.Reject(stage.Sent.Single(), Reason.OffMesh);
            Near(At(1, 1), agent.Position);
            True(stage.Refusals is [Reason.OffMesh]);
        }

        [Test]
        public static void StopsShortAndSaysWhere()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            agent.WalkTo(At(1, 11), 2.5f);
            stage.Run(3);
            Near(At(1, 8.5f), agent.Position);
            Equal(2500u, stage.Sent[0].StoppingDistance);
            Near(At(1, 8.5f), stage.Sent.Single(request => request.Strategy == Strategy.Stop).Source.ToMetres());
        }

        [Test]
        public static void AJoystickIsThinnedToItsChanges()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            var random = new Random(1);
            stage.Run(2.9, () => agent.Steer(new Vector3((float)random.NextDouble() * 0.02f, 0, 1)));
            Equal(3, stage.Sent.Count(request => request is { Strategy: Strategy.Slide, Relative: true, Speed: 0 }));
            stage.Run(0.5, () => agent.Steer(new Vector3(0.5f, 0, 0)));
            stage.Run(1, () => agent.Steer(Vector3.Zero));
            True(stage.Sent is [_, _, _, { Speed: 2500 }, { Strategy: Strategy.Stop }]);
            Near(agent.Position, stage.Sent[^1].Source.ToMetres());

            stage.Sent.Clear();
            stage.Run(1, () => agent.Steer(Vector3.Normalize(new Vector3((float)random.NextDouble(), 0, 1))));
            True(stage.Sent.Count is > 10 and <= 21);
        }

        [Test]
        public static void AJoystickSlidesAlongAWallAndAnnouncesThat()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            agent.Steer(new Vector3(-1, 0, 1));
            stage.Run(1);
            Near(At(0, 4.5f), agent.Position, 0.05f);
            True(stage.Sent.Count <= 3 && stage.Sent[^1].Target.X == 0);
            Near(3536, stage.Sent[^1].Speed, 500);
        }

        [Test]
        public static void InputWaitsBehindADashUntilItsEndIsKnown()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 8));
            True(agent.Use(Dash, At(30, 8)));
            True(!agent.Use(Dash, At(30, 8)));
            agent.WalkTo(At(1, 1));
            stage.Run(0.5);
            Near(At(6, 8), agent.Position, 0.11f);
            Equal(4u, stage.Sent.Single().GrantId);
            stage.Commit(Stage.Through(Strategy.Dash, 20, stage.Now - 0.1, At(1, 8), At(6, 8)), move => (move.Sequence, move.GrantId) = (1, 4));
            Near(At(6, 8), stage.Sent[1].Source.ToMetres());
        }

        [Test]
        public static void ARefusedGrantIsTakenBack()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            agent.Use(new Grant(Dash) { Strategy = Strategy.Teleport }, At(1, 30));
            stage.Run(0.1);
            Near(At(1, 7), agent.Position);
            stage.Reject(stage.Sent.Single(), Reason.StrategyForbidden);
            Near(At(1, 1), agent.Position);
            True(stage.Snaps is [SnapCause.Teleported, SnapCause.TooFar] && stage.Refusals is [Reason.StrategyForbidden]);
        }

        [Test]
        public static void ARootRefusesClicksAndAHeldJoystickGoesOnAfterIt()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            stage.Describe(described => described.Condition = Condition.Rooted);
            agent.WalkTo(At(1, 9));
            agent.Steer(Vector3.UnitZ);
            stage.Run(1);
            True(stage.Sent is [] && stage.Refusals is [Reason.Immobile]);
            stage.Describe(described => described.Condition = Condition.Free);
            stage.Run(0.4);
            Near(At(1, 3), agent.Position);
        }

        [Test]
        public static void NoRequestGoesUnanswered()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            agent.Stop();
            stage.Run(11);
            agent.Stop();
            stage.Run(0.1);
            stage.Room.Disconnect();
            stage.Run(0.1);
            agent.Stop();
            stage.Run(0.1);
            agent.Stop();
            stage.Receive(new ServerMessage { AgentGone = new AgentGone { AgentId = 1 } });
            True(stage.Refusals is [Reason.TimedOut, Reason.TimedOut, Reason.TimedOut, Reason.NotFound]);
        }

        [Test]
        public static void AStateIsAnnouncedOnceAndItsBitsStay()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            agent.IsCharacter = true;
            agent.EnterState(ByteString.CopyFromUtf8("sprint"));
            agent.WalkTo(At(1, 2.5f));
            stage.Run(1);
            True(stage.Sent is [{ Sync: SyncKind.BeginAfterState, Strategy: Strategy.CharacterNavMove }, { Sync: SyncKind.Update }]);
            True(stage.Sent.All(request => request.Extra.ToStringUtf8() == "sprint"));
        }

        [Test]
        public static void BadInputIsRefusedAndChangesNothing()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            Throws<ArgumentException>(() => agent.WalkTo(new Vector3(float.NaN)));
            Throws<ArgumentException>(() => agent.WalkTo(At(1, 2), float.NaN));
            Throws<ArgumentException>(() => agent.FlyTo(new Vector3(3e9f)));
            Throws<ArgumentException>(() => agent.Steer(new Vector3(float.PositiveInfinity)));
            Throws<ArgumentException>(() => agent.Use(new Grant { GrantId = 1, Strategy = Strategy.Line }, At(1, 2)));
            Throws<ArgumentException>(() => agent.Extra = ByteString.CopyFrom(new byte[65]));
            stage.Run(1);
            Equal(0, stage.Sent.Count);
            Equal("SnapDistance", Throws<ArgumentException>(new GameSettings { SnapDistance = float.NaN }.Validate).ParamName);
            Throws<ArgumentException>(() => Endpoint.Plaintext("127.0.0.1", 70000));
        }

        [Test]
        public static void ATicketIsReadAsTheCommandLinePrintsIt()
        {
            Equal(ByteString.CopyFrom(0x00, 0xab, 0xff), Tickets.Parse(" 00aBff\r\n"));
            Array.ForEach(["", "abc", "0x12", "+1"], text => Throws<FormatException>(() => Tickets.Parse(text)));
        }

        private static (Stage, OwnAgent) Start(Vector3 position)
        {
            var stage = new Stage(new GridLevel());
            return (stage, stage.AddOwn(position));
        }

        /// <summary>2.5 m into a walk, with three requests in flight.</summary>
        private static (Stage, OwnAgent) StartWalking()
        {
            (Stage stage, OwnAgent agent) = Start(At(1, 1));
            agent.WalkTo(At(1, 41));
            stage.Run(0.51);
            return (stage, agent);
        }
    }
}
