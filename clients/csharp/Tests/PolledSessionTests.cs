using Google.Protobuf;

namespace Navgate.Tests
{
    /// <summary>The WebSocket session on a scripted adapter, mostly with a clock that the test turns.</summary>
    internal static class PolledSessionTests
    {
        private const double FrameTime = 1 / 60.0;

        private static readonly Endpoint Address = Endpoint.WebSocket("ws://play.invalid/");

        [Test]
        public static void NothingRunsOnAnotherThread()
        {
            // Whatever a thread, task or timer runs takes this context with it.
            (int thread, int strays) = (Environment.CurrentManagedThreadId, 0);
            var context = new AsyncLocal<bool>(change => Interlocked.Add(ref strays, change.CurrentValue && Environment.CurrentManagedThreadId != thread ? 1 : 0)) { Value = true };
            List<Script> sockets = [];
            using WebSocketJoin joining = GameClient.Join(Address, _ => Script.AddTo(sockets, MockServer.Welcome()), ByteString.Empty, "v1", Patient());
            Until(() => { }, () => joining.Poll() != null);
            using GameClient client = joining.Poll()!;
            Until(client.Update, () => sockets[0].Heard.Count(message => message.Ping != null) >= 3);
            client.ConfirmMap("v2");
            sockets[0].HasEnded = true;
            Until(client.Update, () => sockets.Count == 2 && client.State == ConnectionState.Connected);
            Equal(("resume", "v2"), (sockets[1].Heard[0].Hello.Ticket.ToStringUtf8(), sockets[1].Heard[0].Hello.MapVersion));
            client.ConfirmMap("v3");
            client.Dispose();
            True(sockets.All(socket => socket.IsDisposed) && sockets[1].Heard[^1].MapLoaded.MapVersion == "v3");
            Equal(0, strays);

            Task.Delay(1).ContinueWith(_ => context.Value, TaskScheduler.Default).Wait();
            True(strays > 0, "a task would have been noticed");
        }

        [Test]
        public static void ItIsBackSoonAfterAnOutageAndSparesADaemonThatStaysAway()
        {
            foreach (double outage in new[] { 0, 0.1, 0.25, 0.6, 20 })
            {
                HashSet<double> pauses = [];
                for (int round = 0; round < 200; round++)
                {
                    (double pause, int attempts) = Outlast(outage);
                    // An attempt takes a frame to begin and another to be answered.
                    True(pause <= outage + Math.Clamp(outage / 4, 0.1, 2) + (3 * FrameTime), $"{pause} s is soon after {outage} s");
                    True(attempts <= 30 + (5 * outage), $"{attempts} attempts are few for {outage} s");
                    pauses.Add(pause);
                }
                True(pauses.Count >= 4, "players come back at different times");
            }
        }

        [Test]
        public static void MovedIsFollowedAtOnce()
        {
            List<Script> sockets = [];
            using WebSocketSession session = Start(() => Script.AddTo(sockets, MockServer.Welcome()));
            double now = RunUntil(session, 0, () => session.FirstWelcome != null);
            sockets[0].Say(new ServerMessage { Goodbye = new Goodbye { Reason = Reason.Moved } });
            session.Poll(now);
            session.Poll(now);
            Equal(2, sockets.Count);
        }

        [Test]
        public static void EachTimeLimitHoldsButAPausedGameIsNotDropped()
        {
            using (WebSocketSession unanswered = Start(() => new Script()))
            {
                Near(10, RunUntil(unanswered, 0, () => unanswered.End != null), 0.1);
                Equal(Failure.TimedOut, unanswered.End!.Failure);
            }

            List<Script> sockets = [];
            using WebSocketSession session = Start(() => sockets.Count == 0 ? Script.AddTo(sockets, MockServer.Welcome()) : new Script { HasEnded = true });
            RunUntil(session, 0, () => session.FirstWelcome != null);
            sockets[0].Say(new ServerMessage { Pong = new Pong() });
            session.Poll(0.05);
            Near(110, RunUntil(session, 100, () => sockets[0].IsDisposed), 0.1);
            Near(141, RunUntil(session, 110, () => session.End != null), 1.1);
            Arrival[] ends = [.. Enumerable.Range(0, session.QueuedCount).Select(_ => session.Take()).Where(arrival => arrival.Error != null)];
            True(ends is [{ Error.Failure: Failure.TimedOut, IsFinal: false }, { Error.Failure: Failure.Closed, IsFinal: true }]);
        }

        [Test]
        public static void ClaimsWaitUntilTheGameHasSeenTheWelcomeAndGoInMessagesThatFit()
        {
            List<Script> sockets = [];
            using WebSocketSession session = Start(() => Script.AddTo(sockets, MockServer.Welcome()));
            RunUntil(session, 0, () => session.FirstWelcome != null);
            var claim = new ClientMessage { MoveBegin = new MoveBegin { Extra = ByteString.CopyFrom(new byte[64]) } };
            session.Send(claim);
            session.AcknowledgeWelcome();
            for (int i = 0; i < 3000; i++)
            {
                session.Send(claim);
            }
            session.Flush(1);
            Equal(3000, sockets[0].Heard.Count(message => message.MoveBegin != null));
        }

        [Test]
        public static void AFloodWaitsForLaterFramesAndABadFrameIsFinal()
        {
            List<Script> sockets = [];
            using WebSocketJoin joining = GameClient.Join(Address, _ => Script.AddTo(sockets, MockServer.Welcome()), ByteString.Empty, "", Patient());
            Until(() => { }, () => joining.Poll() != null);
            sockets[0].Say([.. new byte[2 * GameSession.MaxQueuedMessages], 0x01, 0x0c]);
            using GameClient client = joining.Poll()!;
            client.Update();
            Equal(ConnectionState.Connected, client.State);
            Equal((Failure.Malformed, 1), (UntilClosed(client).Failure, sockets.Count));
        }

        private static WebSocketSession Start(Func<Script> open) => new(Address, _ => open(), ByteString.Empty, "", null);

        private static (double Pause, int Attempts) Outlast(double outage)
        {
            (double now, double back) = (0, 0);
            List<Script> sockets = [];
            int attempts = 0;
            using WebSocketSession session = Start(() => ++attempts > 1 && now < back ? new Script { HasEnded = true } : Script.AddTo(sockets, MockServer.Welcome()));
            double dropped = RunUntil(session, 0, () => session.FirstWelcome != null);
            (sockets[0].HasEnded, back) = (true, dropped + outage);
            for (now = dropped; session.QueuedCount < 3; now += FrameTime)
            {
                session.Poll(now);
            }
            return (now - FrameTime - dropped, attempts - 1);
        }

        private static double RunUntil(WebSocketSession session, double now, Func<bool> condition)
        {
            for (double end = now + Patience; !condition(); now += FrameTime)
            {
                True(now < end);
                session.Poll(now);
            }
            return now;
        }

        /// <summary>Answers a Hello if it has a greeting, and hands over what it says three bytes at a time.</summary>
        private sealed class Script : IWebSocketAdapter
        {
            private readonly Queue<byte> _said = new();
            private readonly MemoryStream _heard = new();
            private ServerMessage? _greeting;

            public bool IsOpen => !HasEnded;

            public bool HasEnded { get; set; }

            public bool IsDisposed { get; private set; }

            public List<ClientMessage> Heard
            {
                get
                {
                    using var bytes = new MemoryStream(_heard.ToArray());
                    List<ClientMessage> messages = [];
                    while (bytes.Position < bytes.Length)
                    {
                        messages.Add(ClientMessage.Parser.ParseDelimitedFrom(bytes));
                    }
                    return messages;
                }
            }

            public static Script AddTo(List<Script> sockets, ServerMessage greeting)
            {
                sockets.Add(new Script { _greeting = greeting });
                return sockets[^1];
            }

            public void Say(byte[] bytes) => Array.ForEach(bytes, _said.Enqueue);

            public void Say(ServerMessage message) => Say([(byte)message.CalculateSize(), .. message.ToByteArray()]);

            public void Send(byte[] bytes, int offset, int count)
            {
                True(count is > 0 and <= 65536 && !IsDisposed);
                if (_heard.Length == 0 && _greeting != null)
                {
                    Say(_greeting);
                }
                _heard.Write(bytes, offset, count);
            }

            public int Receive(byte[] buffer, int offset, int count)
            {
                int taken = 0;
                while (taken < Math.Min(count, 3) && _said.Count > 0)
                {
                    buffer[offset + taken++] = _said.Dequeue();
                }
                return taken > 0 || !HasEnded ? taken : throw new IOException("ended");
            }

            public void Dispose() => IsDisposed = true;
        }
    }
}
