using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Google.Protobuf;
using Navgate.V1;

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
    /// The part of a game client that runs in the background: it greets, pings, resumes and queues what arrives.
    /// Pings go on while the game is loading a level and calls nothing.
    /// </summary>
    internal sealed class GameSession : IDisposable
    {
        public const int MaxQueuedMessages = 1 << 16;
        private const int OpeningPings = 5;
        private const double OpeningPingInterval = 0.1;

        private readonly GameSettings _settings;
        private readonly Queue<Arrival> _arrivals = new Queue<Arrival>(256);
        private readonly CancellationTokenSource _life = new CancellationTokenSource();
        private volatile Endpoint _endpoint;
        private volatile bool _awaitsImport;
        private volatile Connection? _connection;
        private volatile Connection? _greeted;
        private volatile ByteString _ticket;
        private volatile string _mapVersion;

        public GameSession(Endpoint endpoint, ByteString ticket, string mapVersion, GameSettings settings)
        {
            (_endpoint, _ticket, _mapVersion, _settings) = (endpoint, ticket, mapVersion, settings);
        }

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

        /// <summary>Returns the Welcome, which is also queued.</summary>
        public async Task<Welcome> OpenAsync(CancellationToken cancellation)
        {
            var welcome = new TaskCompletionSource<Welcome>(TaskCreationOptions.RunContinuationsAsynchronously);
            await Connection.OpenAsync(_endpoint, _settings.ConnectTimeout, opened => Greet(opened, welcome), cancellation)
                .ConfigureAwait(false);
            return await welcome.Task.ConfigureAwait(false);
        }

        public Arrival Take()
        {
            lock (_arrivals)
            {
                return _arrivals.Dequeue();
            }
        }

        /// <summary>
        /// Lets <see cref="Send"/> use the newest connection. The game calls it on seeing a Welcome, so that no
        /// claim made before a drop goes out after it.
        /// </summary>
        public void AcknowledgeWelcome() => _greeted = _connection;

        public void Send(ClientMessage message) => _greeted?.Send(message);

        public void ConfirmMap(string mapVersion)
        {
            _mapVersion = mapVersion;
            _connection?.Send(new ClientMessage { MapLoaded = new MapLoaded { MapVersion = mapVersion } });
        }

        public void Dispose()
        {
            _life.Cancel();
            _connection?.Dispose();
        }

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

        private Task<Welcome> Greet(Connection connection, TaskCompletionSource<Welcome> welcome)
        {
            double asked = LocalClock.Now;
            var alive = new CancellationTokenSource();
            connection.Send(new ClientMessage { Hello = new Hello { Ticket = _ticket, MapVersion = _mapVersion } });
            connection.Listen(ServerMessage.Parser, _settings.AnswerTimeout, Received, Closed);
            return welcome.Task;

            void Received(ServerMessage message)
            {
                if (message.Goodbye is { Reason: Reason.Moved, Address: { Length: > 0 } address })
                {
                    (_endpoint, _awaitsImport) = (_endpoint.MovedTo(address), true);
                }
                Check(message, welcome.Task.IsCompleted);
                if (message.Welcome == null)
                {
                    Queue(new Arrival(message, (message.Pong?.ClientTime ?? 0) / 1e6, LocalClock.Now));
                    return;
                }
                _ticket = message.Welcome.ResumeTicket;
                _awaitsImport = false;
                _connection = connection;
                if (_life.IsCancellationRequested)
                {
                    throw NavgateException.Disposed();
                }
                Queue(new Arrival(message, asked, LocalClock.Now));
                _ = PingAsync(connection, alive.Token);
                welcome.SetResult(message.Welcome);
            }

            void Closed(NavgateException error)
            {
                alive.Cancel();
                if (!welcome.TrySetException(error))
                {
                    _ = ResumeAsync(error);
                }
            }
        }

        private async Task PingAsync(Connection connection, CancellationToken alive)
        {
            var message = new ClientMessage { Ping = new Ping() };
            for (long sent = 0; !alive.IsCancellationRequested; sent++)
            {
                message.Ping.ClientTime = (ulong)(LocalClock.Now * 1e6);
                connection.Send(message);
                double pause = Math.Min(_settings.PingInterval, sent < OpeningPings ? OpeningPingInterval : double.MaxValue);
                await Task.Delay(TimeSpan.FromSeconds(pause), alive).ConfigureAwait(false);
            }
        }

        // A room's new daemon knows none of its tickets until the import is done.
        private bool IsPassing(NavgateException error) => error.IsPassing || (_awaitsImport && error.Reason == Reason.Unauthorized);

        private async Task ResumeAsync(NavgateException cause)
        {
            bool resumes = cause.IsPassing && _settings.ResumeTimeout > 0;
            Queue(new Arrival(cause, !resumes));
            if (!resumes)
            {
                return;
            }
            try
            {
                // A game that has stopped reading, as a paused one does, would only fill the queue again.
                while (QueuedCount > MaxQueuedMessages / 2)
                {
                    await Task.Delay(TimeSpan.FromSeconds(OpeningPingInterval), _life.Token).ConfigureAwait(false);
                }
                await Resumption.RetryAsync(() => OpenAsync(_life.Token), IsPassing, _settings.ResumeTimeout, _life.Token)
                    .ConfigureAwait(false);
            }
            catch (NavgateException error)
            {
                Queue(new Arrival(error, true));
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
