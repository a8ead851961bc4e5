using Google.Protobuf;

namespace Navgate.Tests
{
    /// <summary>Whatever the other end does, the caller gets an error with its reason.</summary>
    internal static class BadServerTests
    {
        private static readonly byte[][] BadFrames =
        [
            [0xff, 0xff, 0xff, 0xff, 0x7f],
            [0x80, 0x80, 0x80, 0x80, 0x80, 0x80],
            [0x03, 0x0a, 0x7f, 0x00],
            [0x02, 0x0f, 0x00],
            [0x01, 0x0c],
        ];

        [Test]
        public static void AMalformedFrameEndsAGameConnectionForGood()
        {
            Move[] badMoves = [new(), new() { Corners = { 1, 2 } }, new() { Corners = { 1, 2, 3 }, LinkSegments = { 0 } }];
            ServerMessage[] badMessages = [.. badMoves.Select(move => new ServerMessage { Move = move }),
                new() { Agent = new Agent() },
                new() { Obstacles = new Obstacles { Set = { new Obstacle() } } },
                MockServer.Welcome()];
            foreach (byte[] frame in BadFrames.Concat(badMessages.Select(message => (byte[])[(byte)message.CalculateSize(), .. message.ToByteArray()])))
            {
                using var server = new MockServer();
                using GameClient client = server.Join();
                server.Stream.Write(frame);
                Equal(Failure.Malformed, UntilClosed(client).Failure);
            }
        }

        [Test]
        public static void AMalformedFrameFailsEveryOpenRequest()
        {
            foreach (byte[] frame in BadFrames)
            {
                using var server = new MockServer();
                using ControlClient client = server.Authenticate();
                Task[] open = [Ask(client), Ask(client)];
                server.Stream.Write(frame);
                Array.ForEach(open, request => Fails(Failure.Malformed, request));
                Until(client.Update, () => client.State == ConnectionState.Closed);
                Fails(Failure.Closed, Ask(client));
            }
        }

        [Test]
        public static void WildValuesNeverThrowFromUpdate()
        {
            var random = new Random(1);
            int[] values = [0, 1, -1, 5000, int.MaxValue, int.MinValue];
            foreach (bool own in new[] { false, true })
            {
                var stage = new Stage(new GridLevel());
                GameAgent agent = own ? stage.AddOwn(Vector3.One) : stage.AddRemote(Vector3.One);
                for (int round = 0; round < 300; round++)
                {
                    var move = new Move { AgentId = 1, Strategy = (Strategy)random.Next(14), Speed = (uint)Wild(), Duration = (uint)Wild(), StartTime = (ulong)Wild() };
                    move.Corners.AddRange(Enumerable.Range(0, 3 * random.Next(1, 4)).Select(_ => Wild()));
                    stage.Commit(move);
                    (agent as OwnAgent)?.Steer(new Vector3(random.Next(2), 0, 0));
                    stage.Run(0.02, () => True(float.IsFinite(agent.Position.Length())));
                }
            }

            int Wild() => values[random.Next(values.Length)];
        }

        [Test]
        public static void SplitFramesAndUnknownMessagesAreFine()
        {
            using var server = new MockServer();
            using GameClient client = server.Join();
            var map = new RoomMap { ClosedDoors = { Enumerable.Repeat("a door with a name", 5000) } };
            using var bytes = new MemoryStream();
            bytes.Write([0x00, 0x03, 0xfa, 0x01, 0x00]);
            new ServerMessage { RoomMap = map }.WriteDelimitedTo(bytes);
            for (int sent = 0; sent < bytes.Length; sent += 7)
            {
                server.Stream.Write(bytes.GetBuffer(), sent, Math.Min(7, (int)bytes.Length - sent));
            }
            Until(client.Update, () => client.Room.Map.Equals(map));
        }

        [Test]
        public static void AGreetingThatFailsSaysHow()
        {
            using var server = new MockServer();
            Task joining = server.StartJoining();
            server.Send(new ServerMessage { Goodbye = new Goodbye { Reason = Reason.MapMismatch, Detail = "the room has v2" } });
            NavgateException error = Fails(Failure.Refused, joining);
            True(error.Reason == Reason.MapMismatch && error.Message.Contains("the room has v2"));

            joining = server.StartJoining();
            server.Send(new ServerMessage { Pong = new Pong() });
            Fails(Failure.Malformed, joining);

            joining = server.StartJoining();
            server.Stream.Write([0x20, 0x0a]);
            server.HangUp();
            Fails(Failure.Closed, joining);
        }

        [Test]
        public static void ASilentServerTimesOutOrIsCancelled()
        {
            using var server = new MockServer();
            var hasty = new GameSettings { ConnectTimeout = 0.2f };
            Fails(Failure.TimedOut, GameClient.ConnectAsync(server.Endpoint, ByteString.Empty, "", hasty));
            Fails(Failure.TimedOut, GameClient.ConnectAsync(Endpoint.Tls("127.0.0.1", server.Port), ByteString.Empty, "", hasty));
            Fails(Failure.TimedOut, ControlClient.ConnectAsync(server.Endpoint, "", hasty));
            using var cancel = new CancellationTokenSource(100);
            Throws<OperationCanceledException>(() => ControlClient.ConnectAsync(server.Endpoint, "", Patient(), cancel.Token).GetAwaiter().GetResult());
        }

        [Test]
        public static void APortThatNobodyListensOnIsAnError()
        {
            using var bound = new System.Net.Sockets.Socket(System.Net.Sockets.SocketType.Stream, System.Net.Sockets.ProtocolType.Tcp);
            bound.Bind(new System.Net.IPEndPoint(System.Net.IPAddress.Loopback, 0));
            var endpoint = Endpoint.Plaintext("127.0.0.1", ((System.Net.IPEndPoint)bound.LocalEndPoint!).Port);
            True(Fails(Failure.Closed, ControlClient.ConnectAsync(endpoint, "", Patient())).Message.Contains(endpoint.ToString()));
        }

        [Test]
        public static void SilenceAfterTheGreetingIsADrop()
        {
            using var server = new MockServer();
            using GameClient client = server.Join(Impatient());
            // On Mono each collection interrupts a thread that waits on a socket.
            Until(() =>
            {
                GC.Collect(0);
                Thread.Sleep(100);
                client.Update();
            }, () => client.State == ConnectionState.Closed);
            Equal(Failure.TimedOut, client.LastError!.Failure);
        }

        [Test]
        public static void ResumesWithTheNewestTicketUntilItIsRefused()
        {
            using var server = new MockServer();
            using GameClient client = server.Join();
            client.ConfirmMap("v2");
            server.HangUp();
            server.Accept();
            server.HangUp();
            server.Accept();
            Hello hello = server.ReadHello();
            Equal(("resume", "v2"), (hello.Ticket.ToStringUtf8(), hello.MapVersion));
            server.Send(MockServer.Welcome("second"));
            server.HangUp();
            server.Accept();
            Equal("second", server.ReadHello().Ticket.ToStringUtf8());
            server.Send(new ServerMessage { Goodbye = new Goodbye { Reason = Reason.Unauthorized } });
            Equal(Reason.Unauthorized, UntilClosed(client).Reason);
        }

        [Test]
        public static void AGameThatNeverUpdatesIsDroppedRatherThanFillMemory()
        {
            using var server = new MockServer();
            using GameClient client = server.Join();
            server.Stream.Write(new byte[GameSession.MaxQueuedMessages + 1]);
            try
            {
                server.Stream.CopyTo(Stream.Null);
            }
            catch (IOException)
            {
                // A reset is as good a close as any.
            }
            Until(client.Update, () => client.State == ConnectionState.Resuming);
            Equal(Failure.Overflow, client.LastError!.Failure);
        }

        [Test]
        public static void RepliesMayComeOutOfOrderOrNever()
        {
            using var server = new MockServer();
            GameSettings settings = Patient();
            using ControlClient client = server.Authenticate(settings);
            using var cancel = new CancellationTokenSource();
            (Task<Reply> first, Task<Reply> second, Task<Reply> third) = (Ask(client), Ask(client), Ask(client, cancel.Token));
            ulong[] ids = [server.ReadRequest().Id, server.ReadRequest().Id, server.ReadRequest().Id];
            cancel.Cancel();
            Throws<OperationCanceledException>(() => third.GetAwaiter().GetResult());
            server.Send(new ControlMessage { Reply = new Reply { Id = ids[2] } });
            server.Send(new ControlMessage { Reply = new Reply { Id = ids[1], Reason = Reason.NotFound } });
            server.Send(new ControlMessage { Reply = new Reply { Id = ids[0], Detail = "first" } });
            Equal(Reason.NotFound, Fails(Failure.Refused, second).Reason);
            Equal("first", first.Result.Detail);
            settings.AnswerTimeout = 0.2f;
            Fails(Failure.TimedOut, Ask(client));
        }

        [Test]
        public static void AFarewellAHangUpOrDisposingFailsOpenRequests()
        {
            using var farewell = new MockServer();
            using ControlClient first = farewell.Authenticate();
            Task open = Ask(first);
            farewell.Send(new ControlMessage { Reply = new Reply { Reason = Reason.ShuttingDown } });
            Equal(Reason.ShuttingDown, Fails(Failure.Refused, open).Reason);

            using var hangUp = new MockServer();
            using ControlClient second = hangUp.Authenticate();
            open = Ask(second);
            hangUp.HangUp();
            Fails(Failure.Closed, open);

            using var quiet = new MockServer();
            ControlClient third = quiet.Authenticate();
            open = Ask(third);
            third.Dispose();
            Fails(Failure.Closed, open);
            Equal("room", quiet.ReadRequest().Room);
        }

        private static Task<Reply> Ask(ControlClient client, CancellationToken cancellation = default) =>
            client.SendAsync(new Request { Room = "room", GetRoom = new Empty() }, cancellation);
    }
}
