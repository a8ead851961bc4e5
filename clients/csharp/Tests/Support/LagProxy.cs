using System.Net;
using System.Net.Sockets;

namespace Navgate.Tests
{
    /// <summary>
    /// Relays loopback connections with 75 ms, give or take 15, added each way. A stall holds both directions of
    /// a connection for 400 ms on top of that, and then delivers everything at once.
    /// </summary>
    internal sealed class LagProxy : IDisposable
    {
        public const double StallTime = 0.4;
        private const double Delay = 0.075;
        private const double Jitter = 0.015;

        private readonly Socket _listener = new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        private readonly Dictionary<Socket, Lane> _lanes = [];
        private readonly Random _random = new(1);
        private readonly byte[] _buffer = new byte[1 << 16];
        private readonly bool _stallsByItself;
        private readonly Thread _thread;
        private volatile bool _disposed;

        /// <summary>Left to itself, each connection stalls every 2 to 4 seconds.</summary>
        public LagProxy(int targetPort, bool stallsByItself = false)
        {
            (TargetPort, _stallsByItself) = (targetPort, stallsByItself);
            _listener.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            _listener.Listen(128);
            _thread = new Thread(Pump) { IsBackground = true };
            _thread.Start();
        }

        public int Port => ((IPEndPoint)_listener.LocalEndPoint!).Port;

        public int TargetPort { get; set; }

        public int AcceptedCount { get; private set; }

        public int StallCount { get; private set; }

        /// <summary>Stalls every connection, and returns when that will end.</summary>
        public double Stall()
        {
            lock (_lanes)
            {
                double end = LocalClock.Now + StallTime;
                _lanes.Values.ToList().ForEach(lane => lane.StallEnd = end);
                return end;
            }
        }

        /// <summary>Drops every connection, and what was on its way.</summary>
        public void Cut()
        {
            lock (_lanes)
            {
                _lanes.Values.ToList().ForEach(lane => lane.IsCut = true);
            }
        }

        public void Dispose()
        {
            _disposed = true;
            _thread.Join();
            _listener.Dispose();
            _lanes.Keys.ToList().ForEach(socket => socket.Dispose());
        }

        private void Pump()
        {
            List<Socket> readable = [];
            while (!_disposed)
            {
                readable.Clear();
                readable.AddRange(_lanes.Values.Where(lane => !lane.HasEnded).Select(lane => lane.From).Append(_listener));
                Socket.Select(readable, null, null, 2000);
                lock (_lanes)
                {
                    readable.ForEach(Read);
                    _lanes.Values.ToList().ForEach(Deliver);
                }
            }
        }

        private void Accept()
        {
            Socket client = _listener.Accept();
            AcceptedCount++;
            var server = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            client.NoDelay = server.NoDelay = true;
            _lanes[client] = new Lane(client, server) { NextStall = _stallsByItself ? LocalClock.Now + (4 * _random.NextDouble()) : double.MaxValue };
            _lanes[server] = new Lane(server, client) { NextStall = double.MaxValue };
            try
            {
                server.Connect(IPAddress.Loopback, TargetPort);
            }
            catch (SocketException)
            {
                _lanes[client].IsCut = true;
            }
        }

        private void Read(Socket socket)
        {
            if (socket == _listener)
            {
                Accept();
                return;
            }
            Lane lane = _lanes[socket];
            int count = socket.Receive(_buffer, 0, _buffer.Length, SocketFlags.None, out _);
            lane.HasEnded = count == 0;
            double due = Math.Max(LocalClock.Now, lane.StallEnd) + Delay + (Jitter * ((2 * _random.NextDouble()) - 1));
            lane.Chunks.Enqueue((due, _buffer[..count]));
        }

        private void Deliver(Lane lane)
        {
            double now = LocalClock.Now;
            if (now >= lane.NextStall && _lanes.TryGetValue(lane.To, out Lane? opposite))
            {
                lane.StallEnd = opposite.StallEnd = now + StallTime;
                lane.NextStall = now + 2 + (2 * _random.NextDouble());
                StallCount++;
            }
            while (!lane.IsCut && _lanes.ContainsKey(lane.From) && lane.Chunks.TryPeek(out (double Due, byte[] Bytes) chunk) && chunk.Due <= now)
            {
                lane.Chunks.Dequeue();
                lane.IsCut = chunk.Bytes.Length == 0;
                lane.To.Send(chunk.Bytes, 0, chunk.Bytes.Length, SocketFlags.None, out _);
            }
            if (lane.IsCut && _lanes.Remove(lane.From) && _lanes.Remove(lane.To))
            {
                lane.From.Dispose();
                lane.To.Dispose();
            }
        }

        private sealed record Lane(Socket From, Socket To)
        {
            /// <summary>An empty chunk is the end of the stream.</summary>
            public Queue<(double Due, byte[] Bytes)> Chunks { get; } = new();

            public double StallEnd { get; set; }

            public double NextStall { get; set; }

            public bool HasEnded { get; set; }

            public bool IsCut { get; set; }
        }
    }
}
