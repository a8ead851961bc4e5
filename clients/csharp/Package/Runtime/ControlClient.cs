using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Navgate.V1;
#if NAVGATE_UNITY_NAMES
using Event = Navgate.V1.RoomEvent;
#endif

namespace Navgate
{
    /// <summary>
    /// A battle server's connection. Any thread may send requests. Events wait for <see cref="Update"/>, and are
    /// raised on the thread that calls it.
    /// </summary>
    public sealed class ControlClient : IDisposable
    {
        public const int MaxQueuedEvents = 1 << 18;

        private readonly Endpoint _endpoint;
        private readonly string _secret;
        private readonly ConnectionSettings _settings;
        private readonly ConcurrentQueue<object> _notices = new ConcurrentQueue<object>();
        private readonly HashSet<string> _watchedRooms = new HashSet<string>();
        private readonly CancellationTokenSource _life = new CancellationTokenSource();
        private volatile ControlSession? _session;
        private volatile ConnectionState _state;

        private ControlClient(Endpoint endpoint, string secret, ConnectionSettings settings)
        {
            (_endpoint, _secret, _settings) = (endpoint, secret, settings);
        }

        /// <summary>From each room that this client sent WatchRoom for. Not kept while there is no handler.</summary>
        public event Action<Event>? EventReceived;

        /// <summary>The connection dropped. Requests fail at once until it is resumed, and events are missed.</summary>
        public event Action<NavgateException>? Dropped;

        /// <summary>
        /// Connected again, and watching the same rooms. True means that the daemon has restarted and kept no room,
        /// so every room must be made again. After false, see <see cref="LostTime"/>.
        /// </summary>
        public event Action<bool>? Resumed;

        /// <summary>The connection has ended for good. Not raised by <see cref="Dispose"/>.</summary>
        public event Action<NavgateException>? Closed;

        public ConnectionState State => _life.IsCancellationRequested ? ConnectionState.Closed : _state;

        /// <summary>Differs after a restart that kept no room.</summary>
        public ulong BootId => _session!.BootId;

        /// <summary>
        /// Milliseconds that the rooms may have lost in a crash of the daemon; 0 if there was none. Mend each room, then
        /// send it ResumeRoom.
        /// </summary>
        public uint LostTime => _session!.LostTime;

        /// <param name="endpoint">The daemon's control port.</param>
        /// <param name="secret">The text of its control_secret_file.</param>
        /// <param name="settings">Null for the defaults.</param>
        /// <param name="cancellation">Abandons the attempt.</param>
        /// <exception cref="NavgateException">The daemon could not be reached, or refused.</exception>
        public static async Task<ControlClient> ConnectAsync(
            Endpoint endpoint, string secret, ConnectionSettings? settings = null, CancellationToken cancellation = default)
        {
            settings ??= new ConnectionSettings();
            settings.Validate();
            var client = new ControlClient(
                endpoint ?? throw new ArgumentNullException(nameof(endpoint)),
                secret?.Trim() ?? throw new ArgumentNullException(nameof(secret)),
                settings);
            client._session = await client.OpenAsync(cancellation).ConfigureAwait(false);
            _ = client.KeepConnectedAsync();
            return client;
        }

        /// <summary>
        /// Sends any request, in the order of the calls, and sets its id. A request that timed out, was cancelled
        /// or was in flight at a drop may have taken effect, and is not sent again.
        /// </summary>
        /// <exception cref="NavgateException">The request was refused, or no reply can come.</exception>
        public async Task<Reply> SendAsync(Request request, CancellationToken cancellation = default)
        {
            (string room, Request.BodyOneofCase kind) = (request.Room, request.BodyCase);
            bool closes = kind == Request.BodyOneofCase.CloseRoom || request.ExportRoom?.Successor.Length > 0;
            Reply reply = await _session!.AskAsync(request, cancellation).ConfigureAwait(false);
            if (kind == Request.BodyOneofCase.WatchRoom)
            {
                lock (_watchedRooms)
                {
                    _watchedRooms.Add(room);
                }
            }
            else if (closes)
            {
                Forget(room);
            }
            return reply;
        }

        /// <summary>Raises the events that have come since the last call.</summary>
        public void Update()
        {
            for (int count = _notices.Count; count > 0 && !_life.IsCancellationRequested; count--)
            {
                _notices.TryDequeue(out object? notice);
                if (notice is Event roomEvent)
                {
                    EventReceived?.Invoke(roomEvent);
                }
                (notice as Action)?.Invoke();
            }
        }

        public void Dispose()
        {
            _life.Cancel();
            _session?.Dispose();
        }

        private Task<ControlSession> OpenAsync(CancellationToken cancellation) =>
            ControlSession.OpenAsync(_endpoint, _secret, _settings, QueueEvent, cancellation);

        private void QueueEvent(Event roomEvent)
        {
            if (_notices.Count >= MaxQueuedEvents)
            {
                throw new NavgateException(Failure.Overflow, $"{MaxQueuedEvents} events are unread. Call Update regularly.");
            }
            if (roomEvent.BodyCase == Event.BodyOneofCase.Closed)
            {
                Forget(roomEvent.Room);
            }
            if (EventReceived != null)
            {
                _notices.Enqueue(roomEvent);
            }
        }

        private void Enter(ConnectionState state, Action announce)
        {
            _state = state;
            _notices.Enqueue(announce);
        }

        private async Task KeepConnectedAsync()
        {
            try
            {
                while (true)
                {
                    NavgateException cause = await _session!.Ended.ConfigureAwait(false);
                    if (cause.Failure is Failure.Malformed or Failure.Overflow || _settings.ResumeTimeout == 0)
                    {
                        throw cause;
                    }
                    Enter(ConnectionState.Resuming, () => Dropped?.Invoke(cause));
                    ulong bootId = BootId;
                    await new Resumption(cause, LocalClock.Now, _settings.ResumeTimeout)
                        .RetryAsync(ResumeAsync, error => error.IsPassing, _life.Token).ConfigureAwait(false);
                    bool restarted = BootId != bootId;
                    Enter(ConnectionState.Connected, () => Resumed?.Invoke(restarted));
                }
            }
            catch (NavgateException error)
            {
                Enter(ConnectionState.Closed, () => Closed?.Invoke(error));
            }
        }

        private async Task ResumeAsync()
        {
            ControlSession session = await OpenAsync(_life.Token).ConfigureAwait(false);
            try
            {
                string[] rooms;
                lock (_watchedRooms)
                {
                    rooms = _watchedRooms.ToArray();
                }
                await Task.WhenAll(rooms.Select(room => WatchAgainAsync(session, room))).ConfigureAwait(false);
                _session = session;
                _life.Token.ThrowIfCancellationRequested();
            }
            catch
            {
                session.Dispose();
                throw;
            }
        }

        private async Task WatchAgainAsync(ControlSession session, string room)
        {
            try
            {
                await session.AskAsync(new Request { Room = room, WatchRoom = new Empty() }, _life.Token).ConfigureAwait(false);
            }
            catch (NavgateException error) when (error.Reason == Reason.NotFound)
            {
                Forget(room);
            }
        }

        private void Forget(string room)
        {
            lock (_watchedRooms)
            {
                _watchedRooms.Remove(room);
            }
        }
    }
}
