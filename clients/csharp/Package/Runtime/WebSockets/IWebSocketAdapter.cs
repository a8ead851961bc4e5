using System;

namespace Navgate
{
    /// <summary>
    /// A platform's WebSocket, as a stream of bytes in binary messages. The library calls it only on the game's
    /// thread, and no call may wait. Dispose closes it, after what was sent.
    /// </summary>
    public interface IWebSocketAdapter : IDisposable
    {
        /// <summary>Whether the handshake is done. Nothing is sent before that.</summary>
        bool IsOpen { get; }

        /// <summary>Sends a copy of the bytes as one binary message. Once the socket has ended it does nothing.</summary>
        void Send(byte[] bytes, int offset, int count);

        /// <summary>Moves up to <paramref name="count"/> bytes that have come into the buffer, and returns how many: 0 for none yet.</summary>
        /// <exception cref="System.IO.IOException">The socket has ended or could not be opened, and all that came has been taken.</exception>
        int Receive(byte[] buffer, int offset, int count);
    }
}
