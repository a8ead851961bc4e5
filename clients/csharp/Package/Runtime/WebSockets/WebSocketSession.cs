using System;
using System.IO;
using Google.Protobuf;
using Navgate.V1;

namespace Navgate
{
    /// <summary>A session that does all its work inside the game's frames. WebGL has no threads, and so no timers or task pool.</summary>
    internal sealed class WebSocketSession : GameSession
    {
        // The most that the daemon takes.
        private const int MaxMessageBytes = 1 << 16;

        private readonly Func<Uri, IWebSocketAdapter> _open;
        private Link? _link;
        private Resumption? _resumption;
        private double _openAt = double.MinValue;

        public WebSocketSession(Endpoint endpoint, Func<Uri, IWebSocketAdapter> open, ByteString ticket, string mapVersion, GameSettings? settings)
            : base(endpoint, ticket, mapVersion, settings)
        {
            _open = open ?? throw new ArgumentNullException(nameof(open));
            if (endpoint.Url == null)
            {
                throw new ArgumentException("Make it with Endpoint.WebSocket, or use ConnectAsync.", nameof(endpoint));
            }
        }

        private enum Step
        {
            Opening,
            SaidHello,
            Welcomed,
            SeenByGame,
        }

        public Welcome? FirstWelcome { get; private set; }

        /// <summary>Why it ended for good.</summary>
        public NavgateException? End { get; private set; }

        public override void Poll(double now)
        {
            try
            {
                if (_link == null && End == null && now >= _openAt && HasRoomToResume)
                {
                    _link = new Link(_open(Endpoint.Url!), now);
                }
                if (_link != null)
                {
                    Read(_link);
                    KeepTime(_link, now);
                }
            }
            catch (Exception error) when (error is NavgateException or IOException)
            {
                Drop(error, now);
            }
            Flush(now);
        }

        public override void Flush(double now)
        {
            try
            {
                _link?.Unsent.MoveTo(_link.Write, MaxMessageBytes);
            }
            catch (IOException error)
            {
                Drop(error, now);
            }
        }

        public override void AcknowledgeWelcome()
        {
            if (_link?.Step == Step.Welcomed)
            {
                _link.Step = Step.SeenByGame;
            }
        }

        public override void Send(ClientMessage message) => SendFrom(Step.SeenByGame, message);

        public override void Dispose()
        {
            Flush(LocalClock.Now);
            _link?.Socket.Dispose();
            (_link, End) = (null, End ?? NavgateException.Disposed());
        }

        protected override void SendOnNewest(ClientMessage message) => SendFrom(Step.SaidHello, message);

        private void SendFrom(Step step, ClientMessage message)
        {
            if (_link != null && _link.Step >= step)
            {
                _link.Unsent.Add(message);
            }
        }

        private void Read(Link link)
        {
            long before = link.Frames.BytesRead;
            // What does not fit waits in the socket for the next frame.
            while (QueuedCount < MaxQueuedMessages && link.Frames.Read(ServerMessage.Parser) is ServerMessage message)
            {
                Inspect(message, link.Step >= Step.Welcomed);
                Queue(message, link.HelloSent, LocalClock.Now);
                if (message.Welcome != null)
                {
                    link.Step = Step.Welcomed;
                    FirstWelcome ??= message.Welcome;
                }
            }
            link.AnswerDue = link.Frames.BytesRead > before ? double.MaxValue : link.AnswerDue;
        }

        private void KeepTime(Link link, double now)
        {
            if (link.Step < Step.Welcomed && now > link.Began + Settings.ConnectTimeout)
            {
                throw new NavgateException(Failure.TimedOut, $"{Endpoint} did not answer within {Settings.ConnectTimeout} s.");
            }
            if (now > link.AnswerDue)
            {
                throw NavgateException.Silent();
            }
            if (link.Step == Step.Opening && link.Socket.IsOpen)
            {
                (link.Step, link.HelloSent) = (Step.SaidHello, now);
                SendOnNewest(NewHello());
            }
            if (link.Step >= Step.Welcomed && now >= link.PingDue)
            {
                link.PingDue = now + SendPing(now, link.PingCount++);
                // Silence counts from a ping, since a game that ran no frames has asked nothing.
                link.AnswerDue = Math.Min(link.AnswerDue, now + Settings.AnswerTimeout);
            }
        }

        private void Drop(Exception error, double now)
        {
            bool welcomed = _link?.Step >= Step.Welcomed;
            NavgateException cause = error as NavgateException ?? new NavgateException(
                Failure.Closed, $"{(welcomed ? "The connection was lost" : $"Cannot connect to {Endpoint}")}: {error.Message}", error);
            _link?.Socket.Dispose();
            _link = null;
            if (welcomed)
            {
                _resumption = ReportDrop(cause) ? new Resumption(cause, now, Settings.ResumeTimeout) : null;
            }
            else if (_resumption != null && !(IsPassing(cause) && _resumption.HasTimeAt(now)))
            {
                GiveUp(cause);
                _resumption = null;
            }
            (End, _openAt) = _resumption == null ? (cause, double.MaxValue) : (null, now + _resumption.NextPause(now));
        }

        /// <summary>One connection. Times are local seconds.</summary>
        private sealed class Link
        {
            public Link(IWebSocketAdapter socket, double now)
            {
                (Socket, Began, Frames, Write) = (socket, now, new FrameReader(socket.Receive), socket.Send);
            }

            public IWebSocketAdapter Socket { get; }

            public double Began { get; }

            public FrameReader Frames { get; }

            public FrameBuffer Unsent { get; } = new FrameBuffer();

            public Action<byte[], int, int> Write { get; }

            public Step Step { get; set; }

            public double HelloSent { get; set; }

            public double PingDue { get; set; } = double.MinValue;

            public long PingCount { get; set; }

            public double AnswerDue { get; set; } = double.MaxValue;
        }
    }
}
