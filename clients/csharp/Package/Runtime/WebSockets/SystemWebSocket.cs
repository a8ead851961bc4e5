using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Navgate
{
    /// <summary>The adapter for everywhere but a browser, on .NET's ClientWebSocket, which works on the task pool.</summary>
    public sealed class SystemWebSocket : IWebSocketAdapter
    {
        private const int MaxUnreadBytes = 64 << 20;
        private const int FlushMilliseconds = 1000;

        private readonly ClientWebSocket _socket = new ClientWebSocket();
        private readonly ConcurrentQueue<byte[]> _received = new ConcurrentQueue<byte[]>();
        private readonly Task _receiving;
        private Task _sending = Task.CompletedTask;
        private ArraySegment<byte> _piece;
        private int _unreadBytes;
        private volatile bool _isOpen;

        /// <summary>Starts to open it.</summary>
        /// <param name="url">As the library gives it.</param>
        /// <param name="configure">May set a proxy, or which certificates to trust.</param>
        public SystemWebSocket(Uri url, Action<ClientWebSocketOptions>? configure = null)
        {
            // The library pings for itself.
            _socket.Options.KeepAliveInterval = TimeSpan.Zero;
            configure?.Invoke(_socket.Options);
            _receiving = Task.Run(() => ReceiveUntilClosedAsync(url));
        }

        public bool IsOpen => _isOpen;

        public void Send(byte[] bytes, int offset, int count) => _sending = SendAfterAsync(_sending, bytes.AsSpan(offset, count).ToArray());

        public int Receive(byte[] buffer, int offset, int count)
        {
            bool hasEnded = _receiving.IsCompleted;
            if (_piece.Count == 0)
            {
                if (!_received.TryDequeue(out byte[] next))
                {
                    Exception? cause = hasEnded ? _receiving.Exception?.InnerException.GetBaseException() : null;
                    return hasEnded ? throw new IOException(cause?.Message ?? "The server closed the WebSocket.", cause) : 0;
                }
                _piece = next;
            }
            count = Math.Min(count, _piece.Count);
            _piece.Slice(0, count).CopyTo(buffer, offset);
            _piece = _piece.Slice(count);
            Interlocked.Add(ref _unreadBytes, -count);
            return count;
        }

        public void Dispose() =>
            Task.WhenAny(CloseAfterAsync(_sending), Task.Delay(FlushMilliseconds)).ContinueWith(_ => _socket.Dispose(), TaskScheduler.Default);

        private async Task ReceiveUntilClosedAsync(Uri url)
        {
            await _socket.ConnectAsync(url, default).ConfigureAwait(false);
            _isOpen = true;
            var buffer = new ArraySegment<byte>(new byte[16 << 10]);
            while (await _socket.ReceiveAsync(buffer, default).ConfigureAwait(false) is { MessageType: WebSocketMessageType.Binary } piece)
            {
                if (Interlocked.Add(ref _unreadBytes, piece.Count) > MaxUnreadBytes)
                {
                    throw new IOException($"{MaxUnreadBytes} bytes are unread. Call Update every frame.");
                }
                if (piece.Count > 0)
                {
                    _received.Enqueue(buffer.Slice(0, piece.Count).ToArray());
                }
            }
        }

        // A failure is left for the receiving side to report, after any Goodbye.
        private async Task SendAfterAsync(Task earlier, byte[] message)
        {
            await earlier.ConfigureAwait(false);
            await _socket.SendAsync(new ArraySegment<byte>(message), WebSocketMessageType.Binary, true, default).ConfigureAwait(false);
        }

        private async Task CloseAfterAsync(Task earlier)
        {
            await earlier.ConfigureAwait(false);
            await _socket.CloseOutputAsync(WebSocketCloseStatus.NormalClosure, "", default).ConfigureAwait(false);
            await _receiving.ConfigureAwait(false);
        }
    }
}
