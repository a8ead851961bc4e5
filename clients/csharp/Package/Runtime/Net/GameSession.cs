using System;
using System.Collections.Generic;
using System.Linq;
using Google.Protobuf;
using Navgate.V1;
#if NAVGATE_UNITY_NAMES
using Ping = Navgate.V1.ClockPing;
#endif

namespace Navgate
{
    /// <summary>A checked message from the server, or else the end of a connection. Times are local.</summary>
    internal readonly struct Arrival
    {
        public Arrival(ServerMessage message, double asked, double received)
        {
            (Message, Asked, Received, Error, IsFinal) = (message, asked, received, null, false);
        }

        public Arrival(NavgateException error, bool isFinal)
        {
            (Message, Asked, Received, Error, IsFinal) = (null, 0, 0, error, isFinal);
        }

        public ServerMessage? Message { get; }

        /// <summary>When the Hello or Ping was sent that a Welcome or Pong answers.</summary>
        public double Asked { get; }

        public double Received { get; }

        public NavgateException? Error { get; }

        public bool IsFinal { get; }
    }

    /// <summary>
    /// A player's stay in a room, over one connection after another. It checks and queues what arrives, and keeps
    /// what the next Hello needs. A subclass connects, pings and resumes.
    /// </summary>
    internal abstract class GameSession : IDisposable
    {
        public const int MaxQueuedMessages = 1 << 16;
        private const int OpeningPings = 5;
        private const double OpeningPingInterval = 0.1;

        private readonly Queue<Arrival> _arrivals = new Queue<Arrival>(256);
        private readonly ClientMessage _ping = new ClientMessage { Ping = new Ping() };
        private volatile Endpoint _endpoint;
        private volatile bool _awaitsImport;
        private volatile ByteString _ticket;
        private volatile string _mapVersion;

        protected GameSession(Endpoint endpoint, ByteString ticket, string mapVersion, GameSettings? settings)
        {
            _endpoint = endpoint ?? throw new ArgumentNullException(nameof(endpoint));
            _ticket = ticket ?? throw new ArgumentNullException(nameof(ticket));
            _mapVersion = mapVersion ?? throw new ArgumentNullException(nameof(mapVersion));
            Settings = settings ?? new GameSettings();
            Settings.Validate();
        }

        public GameSettings Settings { get; }

        public ByteString Ticket => _ticket;

        public Endpoint Endpoint => _endpoint;

        public int QueuedCount
        {
            get
            {
                lock (_arrivals)
                {
                    return _arrivals.Count;
                }
            }
        }

        /// <summary>A game that has stopped reading, as a paused one does, would only fill the queue again.</summary>
        protected bool HasRoomToResume => QueuedCount <= MaxQueuedMessages / 2;

        public Arrival Take()
        {
            lock (_arrivals)
            {
                return _arrivals.Dequeue();
            }
        }

        /// <summary>Called as a frame begins, for a session that does nothing in the background.</summary>
        public virtual void Poll(double now)
        {
        }

        /// <summary>The same as a frame ends.</summary>
        public virtual void Flush(double now)
        {
        }

        /// <summary>
        /// Lets <see cref="Send"/> use the newest connection. The game calls it on seeing a Welcome, so that no
        /// claim made before a drop goes out after it.
        /// </summary>
        public abstract void AcknowledgeWelcome();

        public abstract void Send(ClientMessage message);

        public void ConfirmMap(string mapVersion)
        {
            _mapVersion = mapVersion;
            SendOnNewest(new ClientMessage { MapLoaded = new MapLoaded { MapVersion = mapVersion } });
        }

        public abstract void Dispose();

        /// <summary>Sends even if the game has not seen that connection's Welcome yet.</summary>
        protected abstract void SendOnNewest(ClientMessage message);

        protected ClientMessage NewHello() => new ClientMessage { Hello = new Hello { Ticket = _ticket, MapVersion = _mapVersion } };

        /// <summary>Returns the seconds until the next one, given how many this connection has sent.</summary>
        protected double SendPing(double now, long sent)
        {
            lock (_ping)
            {
                _ping.Ping.ClientTime = (ulong)(now * 1e6);
                SendOnNewest(_ping);
            }
            return Math.Min(Settings.PingInterval, sent < OpeningPings ? OpeningPingInterval : double.MaxValue);
        }

        /// <exception cref="NavgateException">The message ends its connection.</exception>
        protected void Inspect(ServerMessage message, bool welcomed)
        {
            if (message.Goodbye is { Reason: Reason.Moved, Address: { Length: > 0 } address })
            {
                (_endpoint, _awaitsImport) = (_endpoint.MovedTo(address), true);
            }
            Check(message, welcomed);
            if (message.Welcome != null)
            {
                (_ticket, _awaitsImport) = (message.Welcome.ResumeTicket, false);
            }
        }

        protected void Queue(ServerMessage message, double helloSent, double now) =>
            Queue(new Arrival(message, message.Welcome != null ? helloSent : (message.Pong?.ClientTime ?? 0) / 1e6, now));

        /// <summary>Tells the game that a welcomed connection has ended, and returns whether to resume.</summary>
        protected bool ReportDrop(NavgateException cause)
        {
            bool resumes = cause.IsPassing && Settings.ResumeTimeout > 0;
            Queue(new Arrival(cause, !resumes));
            return resumes;
        }

        protected void GiveUp(NavgateException cause) => Queue(new Arrival(cause, true));

        // A room's new daemon knows none of its tickets until the import is done.
        protected bool IsPassing(NavgateException error) => error.IsPassing || (_awaitsImport && error.Reason == Reason.Unauthorized);

        private static void CheckMove(Move? move)
        {
            if (move == null || move.Corners.Count == 0 || move.Corners.Count % 3 != 0)
            {
                throw NavgateException.Malformed("a move without whole corners");
            }
            foreach (uint segment in move.LinkSegments)
            {
                if (segment >= (move.Corners.Count / 3) - 1)
                {
                    throw NavgateException.Malformed("a move with a link beyond its corners");
                }
            }
        }

        private static void Check(ServerMessage message, bool welcomed)
        {
            if (message.Goodbye != null)
            {
                throw new NavgateException(message.Goodbye.Reason, message.Goodbye.Detail);
            }
            if (welcomed == (message.Welcome != null))
            {
                throw NavgateException.Malformed(welcomed ? "a second Welcome" : $"{message.BodyCase} before Welcome");
            }
            if (message.Welcome is { RoomMap: null })
            {
                throw NavgateException.Malformed("a Welcome without a map");
            }
            if (message.Obstacles != null && message.Obstacles.Set.Any(obstacle => obstacle.Shape == null))
            {
                throw NavgateException.Malformed("an obstacle without a shape");
            }
            Move? move = message.Move ?? message.Agent?.Move ?? message.MoveRejected?.Current;
            if (move != null || message.Agent != null)
            {
                CheckMove(move);
            }
        }

        private void Queue(Arrival arrival)
        {
            lock (_arrivals)
            {
                if (arrival.Error == null && _arrivals.Count >= MaxQueuedMessages)
                {
                    throw new NavgateException(
                        Failure.Overflow, $"{MaxQueuedMessages} messages are unread. Call Update every frame.");
                }
                _arrivals.Enqueue(arrival);
            }
        }
    }
}
