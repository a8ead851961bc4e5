using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Threading;
using System.Threading.Tasks;
using Google.Protobuf;

namespace Navgate
{
    /// <summary>
    /// A framed TCP or TLS connection. Any thread may send or close. It reads and writes on two threads of its own,
    /// so that a busy thread pool adds no lag and sending neither blocks nor allocates.
    /// </summary>
    internal sealed class Connection : IDisposable
    {
        public const int MaxUnsentBytes = 64 << 20;
        private const int FlushMilliseconds = 1000;
        private const int FarewellMilliseconds = 10_000;
        // One TLS record. Mono's SslStream all but stops when it is given megabytes at once.
        private const int MaxWriteBytes = 16 << 10;

        private readonly object _gate = new object();
        private Socket? _socket;
        private Stream _stream = Stream.Null;
        private FrameBuffer _unsent = new FrameBuffer();
        private NavgateException? _error;
        private bool _writing;
        private double _heardAt;

        /// <summary>
        /// Local seconds when bytes last came. A socket's own time limit is no use on Mono, where it starts again at
        /// every garbage collection.
        /// </summary>
        public double HeardAt => Volatile.Read(ref _heardAt);

        /// <summary>
        /// Connects, then awaits <paramref name="greet"/>, which must end once the connection is closed.
        /// The time limit and the token cover both.
        /// </summary>
        public static async Task<Connection> OpenAsync(
            Endpoint endpoint, float timeout, Func<Connection, Task> greet, CancellationToken cancellation)
        {
            if (endpoint.Url != null)
            {
                throw new ArgumentException("Only GameClient.Join takes a WebSocket.", nameof(endpoint));
            }
            cancellation.ThrowIfCancellationRequested();
            var connection = new Connection();
            var late = new NavgateException(Failure.TimedOut, $"{endpoint} did not answer within {timeout} s.");
            using var limit = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
            limit.CancelAfter(TimeSpan.FromSeconds(timeout));
            try
            {
                using (limit.Token.Register(() => connection.Close(late)))
                {
                    await connection.ConnectAsync(endpoint, limit.Token).ConfigureAwait(false);
                    await greet(connection).ConfigureAwait(false);
                }
                return connection;
            }
            catch (Exception error)
            {
                NavgateException first = connection.Close(limit.IsCancellationRequested ? late : Explain(error, $"Cannot connect to {endpoint}"));
                cancellation.ThrowIfCancellationRequested();
                // A server hangs up after it refuses, and the reading thread may have seen that first.
                throw error is NavgateException { Failure: not Failure.Closed } verdict ? verdict : first;
            }
        }

        /// <summary>
        /// Calls <paramref name="received"/> for each message and at last <paramref name="closed"/> once, both on
        /// the reading thread. An exception from <paramref name="received"/> closes the connection.
        /// </summary>
        public void Listen<T>(MessageParser<T> parser, Action<T> received, Action<NavgateException> closed)
            where T : class, IMessage<T>
        {
            Start("navgate read", () =>
            {
                try
                {
                    var frames = new FrameReader(Read);
                    while (true)
                    {
                        received(frames.Read(parser) ?? throw new NavgateException(Failure.Closed, "The server closed the connection."));
                    }
                }
                catch (Exception error)
                {
                    closed(Close(Explain(error, "The connection was lost")));
                }
            });
            Start("navgate write", WriteUntilClosed);
        }

        /// <summary>Copies the message into the queue. After a close it does nothing.</summary>
        public void Send(IMessage message)
        {
            lock (_gate)
            {
                if (_error != null)
                {
                    return;
                }
                if (_unsent.Count <= MaxUnsentBytes)
                {
                    _unsent.Add(message);
                    Monitor.PulseAll(_gate);
                    return;
                }
            }
            Close(new NavgateException(Failure.Overflow, $"The server has left {MaxUnsentBytes} bytes unread."));
        }

        /// <summary>Returns the first cause that the connection was closed with.</summary>
        public NavgateException Close(NavgateException cause)
        {
            lock (_gate)
            {
                if (_error != null)
                {
                    return _error;
                }
                _error = cause;
                Monitor.PulseAll(_gate);
            }
            _socket?.Dispose();
            return cause;
        }

        /// <summary>Closes once what was sent is written, waiting a second at most.</summary>
        public void Dispose()
        {
            lock (_gate)
            {
                while (_error == null && (_writing || _unsent.Count > 0) && Monitor.Wait(_gate, FlushMilliseconds))
                {
                }
            }
            Close(NavgateException.Disposed());
        }

        private static void Start(string name, ThreadStart work) => new Thread(work) { Name = name, IsBackground = true }.Start();

        /// <summary>Mono's SslStream wraps a socket's error in others, even in an AuthenticationException.</summary>
        private static NavgateException Explain(Exception error, string context)
        {
            if (error is NavgateException known)
            {
                return known;
            }
            var causes = new List<Exception>();
            for (Exception? cause = error; cause != null; cause = cause.InnerException)
            {
                causes.Add(cause);
            }
            if (causes.Any(cause => cause is SocketException { SocketErrorCode: SocketError.TimedOut }))
            {
                return new NavgateException(Failure.TimedOut, $"{context}: the server has gone silent.", error);
            }
            Exception? network = causes.FindLast(cause => cause is IOException or SocketException);
            return error is AuthenticationException && network == null
                ? new NavgateException(Failure.Tls, $"{context}: {error.GetBaseException().Message} Check that the port expects TLS.", error)
                : new NavgateException(Failure.Closed, $"{context}: {(network ?? error).Message}", error);
        }

        private async Task ConnectAsync(Endpoint endpoint, CancellationToken cancellation)
        {
            Socket socket = await Dialer.ConnectAsync(endpoint.Host, endpoint.Port, cancellation).ConfigureAwait(false);
            lock (_gate)
            {
                _socket = socket;
                if (_error != null)
                {
                    socket.Dispose();
                    throw _error;
                }
            }
            socket.NoDelay = true;
            socket.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.KeepAlive, true);
            _stream = new NetworkStream(socket);
            if (endpoint.UsesTls)
            {
                await SecureAsync(endpoint).ConfigureAwait(false);
            }
        }

        private async Task SecureAsync(Endpoint endpoint)
        {
            string? objection = null;
            var tls = new SslStream(_stream, false, (_, leaf, chain, errors) => (objection = Trust.Objection(endpoint, leaf, chain, errors)) == null);
            _stream = tls;
            try
            {
                await tls.AuthenticateAsClientAsync(endpoint.ServerName).ConfigureAwait(false);
            }
            catch (Exception error) when (objection != null)
            {
                throw new NavgateException(Failure.Tls, $"Cannot trust {endpoint}. Its certificate {objection}.", error);
            }
        }

        private int Read(byte[] buffer, int offset, int count)
        {
            int read = _stream.Read(buffer, offset, count);
            Volatile.Write(ref _heardAt, LocalClock.Now);
            return read;
        }

        private void WriteUntilClosed()
        {
            var batch = new FrameBuffer();
            Action<byte[], int, int> write = _stream.Write;
            try
            {
                while (TakeUnsent(ref batch))
                {
                    batch.MoveTo(write, MaxWriteBytes);
                }
            }
            // Runtimes differ in what they throw, and whatever escapes a thread ends the process.
            catch (Exception error)
            {
                // The reading thread should fail too, but first read any Goodbye that says why.
                lock (_gate)
                {
                    while (_error == null && Monitor.Wait(_gate, FarewellMilliseconds))
                    {
                    }
                }
                Close(Explain(error, "The connection was lost"));
            }
            _stream.Dispose();
        }

        private bool TakeUnsent(ref FrameBuffer empty)
        {
            lock (_gate)
            {
                _writing = false;
                Monitor.PulseAll(_gate);
                while (_error == null && _unsent.Count == 0)
                {
                    Monitor.Wait(_gate);
                }
                (empty, _unsent) = (_unsent, empty);
                _writing = true;
                return _error == null;
            }
        }
    }
}
