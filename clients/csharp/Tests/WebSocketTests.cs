using static Navgate.Tests.GridLevel;

namespace Navgate.Tests
{
    /// <summary>The real daemon's WebSocket port, through <see cref="SystemWebSocket"/>.</summary>
    internal static class WebSocketTests
    {
        private const string Room = "room";

        [Test]
        public static void PlayersOnBothPortsSeeEachOtherMove()
        {
            using Daemon daemon = DaemonTests.StartGrid();
            daemon.Spawn(Room, 2, 2, At(5, 8));
            using GameClient web = Join(daemon), tcp = daemon.JoinAsync(Room, 2).Result;
            DaemonTests.Own(web, null).WalkTo(At(4, 4));
            DaemonTests.Own(tcp, null).WalkTo(At(5, 11));
            Until(() =>
            {
                web.Update();
                tcp.Update();
            }, () => DaemonTests.Shows(tcp, 1, At(4, 4)) && DaemonTests.Shows(web, 2, At(5, 11)));

            daemon.Ask(Room, new Request { RemovePlayer = new RemovePlayer { PlayerId = 1 } });
            Equal(Reason.Removed, UntilClosed(web).Reason);
        }

        [Test(RealTime = true)]
        public static void APlayerUnderLagIsPredictedAndBelieved()
        {
            using Daemon daemon = DaemonTests.StartGrid();
            using var proxy = new LagProxy(daemon.WebSocketPort);
            using GameClient client = Join(daemon, $"ws://127.0.0.1:{proxy.Port}/any/path?and=query");
            OwnAgent agent = DaemonTests.Own(client, new GridLevel());
            agent.Corrected += (_, move) => True(false, $"{move} is no correction");
            agent.WalkTo(At(11, 11));
            Until(client.Update, () => agent.ClaimCount >= 3);
            proxy.Stall();
            Until(client.Update, () => !agent.IsMoving && agent.Move.Sequence == agent.Sequence);
            True(agent.ClaimCount > 10);
            Near(0.15, client.Room.Clock.RoundTrip, 0.05);
        }

        [Test]
        public static void AJoinThatFailsSaysWhy()
        {
            using Daemon daemon = DaemonTests.StartGrid();
            Equal(Reason.MapMismatch, Throws<NavgateException>(() => Join(daemon, mapVersion: "another")).Reason);
            NavgateException error = Throws<NavgateException>(() => Join(daemon, $"ws://127.0.0.1:{daemon.ClientPort}/"));
            True(error.Failure == Failure.Closed && error.Message.Contains($":{daemon.ClientPort}"), error.Message);

            Throws<ArgumentException>(() => Endpoint.WebSocket("https://play.invalid/"));
            Throws<ArgumentException>(() => daemon.JoinAsync(Room, 1, Endpoint.WebSocket("ws://127.0.0.1:1/")).GetAwaiter().GetResult());
            Throws<ArgumentException>(() => GameClient.Join(daemon.At(daemon.ClientPort), url => new SystemWebSocket(url), daemon.Admit(Room, 1), ""));
        }

        [Test]
        public static void APlayerOutlastsAnUpgradeAndThenFollowsItsRoom()
        {
            using Daemon source = new(keepsState: true), target = new();
            source.CreateRoom(Room, "grid");
            source.Spawn(Room, 1, 1, At(1, 1));
            using GameClient client = Join(source);
            OwnAgent agent = DaemonTests.Own(client, null);
            (int players, int servers) = (0, 0);
            client.Resumed += () => players++;
            source.Control.Resumed += _ => servers++;
            source.RestartInPlace(kills: false);
            Until(source.Control.Update, () => servers == 1);
            Until(client.Update, () => players == 1);

            using var proxy = new LagProxy(target.WebSocketPort);
            var export = new ExportRoom { Successor = $"127.0.0.1:{target.ClientPort}", WebsocketSuccessor = $"127.0.0.1:{proxy.Port}" };
            Snapshot snapshot = source.Ask(Room, new Request { ExportRoom = export }).Snapshot;
            Until(client.Update, () => proxy.AcceptedCount >= 2);
            target.Ask(Room, new Request { ImportRoom = snapshot });
            Until(client.Update, () => players == 2 && agent.IsConfirmed);
            Equal(proxy.Port, client.Endpoint.Port);
            agent.WalkTo(At(1, 3));
            Until(client.Update, () => Vector3.Distance(target.PositionOf(Room, 1), At(1, 3)) < 0.01f);
        }

        [Test]
        public static void AMoveKeepsThePathAndNeverDropsTls()
        {
            var secure = Endpoint.WebSocket("wss://one.invalid/play?shard=2");
            Equal(443, secure.Port);
            Equal("wss://[::1]:7403/play?shard=2", secure.MovedTo("[::1]:7403").Url!.AbsoluteUri);
            Equal("wss://two.invalid/node/7", secure.MovedTo("wss://two.invalid/node/7").Url!.AbsoluteUri);
            Equal(Failure.Tls, Throws<NavgateException>(() => secure.MovedTo("ws://two.invalid/")).Failure);
            Equal(Failure.Malformed, Throws<NavgateException>(() => secure.MovedTo("https://two.invalid/")).Failure);
        }

        private static GameClient Join(Daemon daemon, string? url = null, string? mapVersion = null)
        {
            using WebSocketJoin joining = GameClient.Join(
                Endpoint.WebSocket(url ?? $"ws://{daemon.At(daemon.WebSocketPort)}/"), address => new SystemWebSocket(address),
                daemon.Admit(Room, 1), mapVersion ?? daemon.MapVersionOf(Room), Patient());
            Until(() => { }, () => joining.Poll() != null);
            return joining.Poll()!;
        }
    }
}
