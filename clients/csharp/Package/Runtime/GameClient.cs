using System;
using System.Threading;
using System.Threading.Tasks;
using Google.Protobuf;
using Navgate.V1;

namespace Navgate
{
    public enum ConnectionState
    {
        Connected,
        /// <summary>Dropped, and connecting again.</summary>
        Resuming,
        Closed,
    }

    /// <summary>
    /// A player's connection. Use it from one thread and call <see cref="Update"/> every frame: agents move and
    /// all events are raised only inside that call.
    /// </summary>
    public sealed class GameClient : IDisposable
    {
        private readonly GameSession _session;

        internal GameClient(GameSession session, Welcome welcome)
        {
            _session = session;
            Room = new RoomView(welcome, session.Settings, session.Send);
        }

        /// <summary>The connection dropped, and the client is trying to resume. Agents go on by dead reckoning.</summary>
        public event Action<NavgateException>? Dropped;

        public event Action? Resumed;

        /// <summary>The connection has ended for good. Not raised by <see cref="Dispose"/>.</summary>
        public event Action<NavgateException>? Closed;

        public RoomView Room { get; }

        public ConnectionState State { get; private set; }

        /// <summary>Why the connection last dropped or closed.</summary>
        public NavgateException? LastError { get; private set; }

        /// <summary>A ticket for <see cref="ConnectAsync"/>, should the game have to start over.</summary>
        public ByteString ResumeTicket => _session.Ticket;

        /// <summary>Where that ticket is good. It changes when the room moves to another daemon.</summary>
        public Endpoint Endpoint => _session.Endpoint;

        /// <param name="endpoint">The daemon's client port.</param>
        /// <param name="ticket">From the battle server's AdmitPlayer.</param>
        /// <param name="mapVersion">Of the navmesh that the game loaded, as <c>navgate inspect</c> prints it.</param>
        /// <param name="settings">Null for the defaults.</param>
        /// <param name="cancellation">Abandons the attempt.</param>
        /// <exception cref="NavgateException">The daemon could not be reached, or refused.</exception>
        public static async Task<GameClient> ConnectAsync(
            Endpoint endpoint, ByteString ticket, string mapVersion, GameSettings? settings = null,
            CancellationToken cancellation = default)
        {
            var session = new TcpSession(endpoint, ticket, mapVersion, settings);
            try
            {
                return new GameClient(session, await session.OpenAsync(cancellation).ConfigureAwait(false));
            }
            catch
            {
                session.Dispose();
                throw;
            }
        }

        /// <summary>
        /// Starts to join over a WebSocket. Neither this nor the client that comes of it uses a thread, task or
        /// timer, so both work in WebGL.
        /// </summary>
        /// <param name="endpoint">From <see cref="Endpoint.WebSocket"/>.</param>
        /// <param name="open">Starts to open a WebSocket. It is called again for each attempt to resume.</param>
        /// <param name="ticket">From the battle server's AdmitPlayer.</param>
        /// <param name="mapVersion">Of the navmesh that the game loaded.</param>
        /// <param name="settings">Null for the defaults.</param>
        public static WebSocketJoin Join(
            Endpoint endpoint, Func<Uri, IWebSocketAdapter> open, ByteString ticket, string mapVersion, GameSettings? settings = null) =>
            new WebSocketJoin(new WebSocketSession(endpoint, open, ticket, mapVersion, settings));

        /// <summary>Moves every agent, takes in what has arrived, and sends the input given since the last call.</summary>
        public void Update()
        {
            _session.Poll(LocalClock.Now);
            int arrived = _session.QueuedCount;
            Room.BeginFrame(LocalClock.Now);
            for (; arrived > 0 && State != ConnectionState.Closed; arrived--)
            {
                Handle(_session.Take());
            }
            Room.EndFrame();
            _session.Flush(Room.Now);
        }

        /// <summary>Says that the game has loaded the navmesh of a <see cref="RoomView.MapChanged"/>.</summary>
        public void ConfirmMap(string mapVersion) =>
            _session.ConfirmMap(mapVersion ?? throw new ArgumentNullException(nameof(mapVersion)));

        public void Dispose()
        {
            State = ConnectionState.Closed;
            _session.Dispose();
            Room.Disconnect();
        }

        private void Handle(Arrival arrival)
        {
            if (arrival.Error != null)
            {
                LastError = arrival.Error;
                State = arrival.IsFinal ? ConnectionState.Closed : ConnectionState.Resuming;
                Room.Disconnect();
                (arrival.IsFinal ? Closed : Dropped)?.Invoke(arrival.Error);
                return;
            }
            bool resumed = State == ConnectionState.Resuming;
            State = ConnectionState.Connected;
            if (arrival.Message!.Welcome != null)
            {
                _session.AcknowledgeWelcome();
            }
            Room.Receive(arrival.Message, arrival.Asked, arrival.Received);
            if (resumed)
            {
                Resumed?.Invoke();
            }
        }
    }
}
