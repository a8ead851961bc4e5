using static Navgate.Tests.GridLevel;

namespace Navgate.Tests
{
    internal static class RestartTests
    {
        private const string Room = "room";

        [Test(RealTime = true)]
        public static void APredictingPlayerOutlastsUpgradesAndKillsUnblamed()
        {
            using var daemon = new Daemon(keepsState: true);
            using GameClient client = Join(daemon);
            OwnAgent agent = (OwnAgent)client.Room.Find(1)!;
            List<bool> restarts = [];
            int violations = 0;
            daemon.Control.Resumed += restarts.Add;
            daemon.Control.EventReceived += received => violations += received.Violation == null ? 0 : 1;
            foreach ((bool kills, Vector3 goal) in new[] { (false, At(1, 7)), (true, At(1, 1)), (true, At(1, 7)) })
            {
                (Vector3 start, int resumed, Google.Protobuf.ByteString ticket) = (agent.Position, restarts.Count, client.ResumeTicket);
                agent.WalkTo(goal);
                Until(Frame, () => Vector3.Distance(agent.Position, start) > 2);
                daemon.RestartInPlace(kills);
                Until(Frame, () => restarts.Count > resumed);
                Equal(kills, daemon.Control.LostTime > 0);
                daemon.Ask(Room, new Request { ResumeRoom = new Empty() });
                Until(Frame, () => client.ResumeTicket != ticket && client.State == ConnectionState.Connected);
                Until(Frame, () => client.Room.Find(1)!.IsConfirmed);
                agent.WalkTo(goal);
                Until(Frame, () => Vector3.Distance(daemon.PositionOf(Room, 1), goal) < 0.01f);
            }
            True(restarts is [false, false, false]);
            Equal(0, violations);

            void Frame()
            {
                client.Update();
                daemon.Control.Update();
            }
        }

        [Test]
        public static void APlayerFollowsItsRoomAndWaitsForTheImport()
        {
            Certificate tls = Certificate.Issued();
            using Daemon source = new(tls), target = new(tls);
            using var proxy = new LagProxy(target.ClientPort);
            using GameClient client = Join(source);
            Snapshot snapshot = Export(source, proxy.Port);
            Until(client.Update, () => proxy.AcceptedCount >= 2);
            target.Ask(Room, new Request { ImportRoom = snapshot });
            Until(client.Update, () => client.State == ConnectionState.Connected && client.Room.Find(1)!.IsConfirmed);
            Equal(proxy.Port, client.Endpoint.Port);
            ((OwnAgent)client.Room.Find(1)!).WalkTo(At(1, 3));
            Until(client.Update, () => Vector3.Distance(target.PositionOf(Room, 1), At(1, 3)) < 0.01f);
        }

        [Test(RealTime = true)]
        public static void APlayerIsBackWithinASecondOfAnUpgrade()
        {
            using var daemon = new Daemon(keepsState: true);
            using GameClient client = Join(daemon);
            Google.Protobuf.ByteString ticket = client.ResumeTicket;
            double stopped = LocalClock.Now;
            daemon.RestartInPlace(kills: false);
            double ready = LocalClock.Now;
            Until(client.Update, () => client.ResumeTicket != ticket);
            Console.WriteLine($"      the daemon was away for {ready - stopped:F2} s, and the player for {LocalClock.Now - stopped:F2} s");
            True(LocalClock.Now - ready < 1);
        }

        [Test]
        public static void ASuccessorThatIsNotTrustedIsNotShownTheTicket()
        {
            using Daemon source = new(Certificate.Issued()), target = new(Certificate.Issued());
            using GameClient client = Join(source);
            target.Ask(Room, new Request { ImportRoom = Export(source, target.ClientPort) });
            Until(client.Update, () => client.State == ConnectionState.Closed);
            Equal(Failure.Tls, client.LastError!.Failure);
        }

        private static Snapshot Export(Daemon source, int port) =>
            source.Ask(Room, new Request { ExportRoom = new ExportRoom { Successor = $"127.0.0.1:{port}" } }).Snapshot;

        private static GameClient Join(Daemon daemon)
        {
            daemon.CreateRoom(Room, "grid");
            daemon.Spawn(Room, 1, 1, At(1, 1));
            GameClient client = daemon.JoinAsync(Room, 1).Result;
            DaemonTests.Own(client, new GridLevel());
            return client;
        }
    }
}
