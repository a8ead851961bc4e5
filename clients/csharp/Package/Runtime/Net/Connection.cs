using System;
using System.IO;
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

        private readonly object _gate = new object();
        private readonly TcpClient _tcp = new TcpClient();
        private Stream _stream = Stream.Null;
        private FrameBuffer _unsent = new FrameBuffer();
        private NavgateException? _error;
        private bool _writing;

        /// <summary>
        /// Connects, then awaits <paramref name="greet"/>, which must end once the connection is closed.
        /// The time limit and the token cover both.
        /// </summary>
        public static async Task<Connection> OpenAsync(
            Endpoint endpoint, float timeout, Func<Connection, Task> greet, CancellationToken cancellation)
        {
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
                NavgateException first = connection.Close(Explain(error, $"Cannot connect to {endpoint}"));
                cancellation.ThrowIfCancellationRequested();
                // A server hangs up after it refuses, and the reading thread may have seen that first.
                throw error is NavgateException { Failure: not Failure.Closed } verdict ? verdict : first;
            }
        }

        /// <summary>
        /// Calls <paramref name="received"/> for each message and at last <paramref name="closed"/> once, both on
        /// the reading thread. An exception from <paramref name="received"/> closes the connection.
        /// </summary>
        public void Listen<T>(
            MessageParser<T> parser, float silenceLimit, Action<T> received, Action<NavgateException> closed)
            where T : IMessage<T>
        {
            Start("navgate read", () =>
            {
                try
                {
                    _tcp.ReceiveTimeout = (int)(silenceLimit * 1000);
                    var frames = new FrameReader(_stream);
                    while (true)
                    {
                        received(frames.Read(parser));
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
            _tcp.Dispose();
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

        private static NavgateException Explain(Exception error, string context) => error switch
        {
            NavgateException known => known,
            AuthenticationException => new NavgateException(
                Failure.Tls, $"{context}: {error.Message} Check the host name and the trusted certificate.", error),
            IOException { InnerException: SocketException { SocketErrorCode: SocketError.TimedOut or SocketError.WouldBlock } } =>
                new NavgateException(Failure.TimedOut, $"{context}: the server has gone silent.", error),
            _ => new NavgateException(Failure.Closed, $"{context}: {error.Message}", error),
        };

        private async Task ConnectAsync(Endpoint endpoint, CancellationToken cancellation)
        {
            // Closing the socket does not interrupt a name lookup, so the wait must end by itself.
            Task connecting = _tcp.ConnectAsync(endpoint.Host, endpoint.Port);
            Task ended = await Task.WhenAny(connecting, Task.Delay(Timeout.Infinite, cancellation)).ConfigureAwait(false);
            if (ended != connecting)
            {
                throw new NavgateException(Failure.TimedOut, $"{endpoint} did not accept the connection in time.");
            }
            await connecting.ConfigureAwait(false);
            _tcp.NoDelay = true;
            _tcp.Client.SetSocketOption(SocketOptionLevel.Socket, SocketOptionName.KeepAlive, true);
            _stream = _tcp.GetStream();
            if (endpoint.UsesTls)
            {
                var tls = new SslStream(_stream, false, (_, leaf, chain, errors) => endpoint.Trusts(leaf, chain, errors));
                _stream = tls;
                await tls.AuthenticateAsClientAsync(endpoint.Host).ConfigureAwait(false);
            }
        }

        private void WriteUntilClosed()
        {
            var batch = new FrameBuffer();
            try
            {
                while (TakeUnsent(ref batch))
                {
                    batch.MoveTo(_stream);
                }
            }
            catch (Exception error) when (error is IOException or InvalidOperationException)
            {
                // The reading thread fails too, but first reads any Goodbye that says why.
                lock (_gate)
                {
                    while (_error == null)
                    {
                        Monitor.Wait(_gate);
                    }
                }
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
