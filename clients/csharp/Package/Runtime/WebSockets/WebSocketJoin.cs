using System;

namespace Navgate
{
    /// <summary>A <see cref="GameClient.Join"/> that is under way.</summary>
    public sealed class WebSocketJoin : IDisposable
    {
        private readonly WebSocketSession _session;
        private GameClient? _client;

        internal WebSocketJoin(WebSocketSession session)
        {
            _session = session;
        }

        /// <summary>Call it every frame until it returns the client, which is then yours to update and dispose of.</summary>
        /// <exception cref="NavgateException">The daemon could not be reached, or refused.</exception>
        public GameClient? Poll()
        {
            if (_client == null)
            {
                _session.Poll(LocalClock.Now);
                _client = _session.FirstWelcome != null ? new GameClient(_session, _session.FirstWelcome) : null;
            }
            return _client ?? (_session.End == null ? null : throw _session.End);
        }

        /// <summary>Abandons the attempt. A client that was returned is left alone.</summary>
        public void Dispose()
        {
            if (_client == null)
            {
                _session.Dispose();
            }
        }
    }
}
