using System.Net;
using System.Net.Sockets;
using Google.Protobuf;

namespace Navgate.Tests
{
    /// <summary>A loopback listener whose every byte the test chooses.</summary>
    internal sealed class MockServer : IDisposable
    {
        private readonly TcpListener _listener = new(IPAddress.Loopback, 0);
        private readonly List<TcpClient> _accepted = [];

        public MockServer()
        {
            _listener.Start();
        }

        public int Port => ((IPEndPoint)_listener.LocalEndpoint).Port;

        public Endpoint Endpoint => Endpoint.Plaintext("127.0.0.1", Port);

        /// <summary>Of the newest connection.</summary>
        public Stream Stream { get; private set; } = Stream.Null;

        public static ServerMessage Welcome(string resumeTicket = "resume") => new()
        {
            Welcome = new Welcome { PlayerId = 1, RoomMap = new RoomMap(), ResumeTicket = ByteString.CopyFromUtf8(resumeTicket) },
        };

        public void Accept()
        {
            _accepted.Add(_listener.AcceptTcpClient());
            Stream = _accepted[^1].GetStream();
        }

        public void Send(IMessage message) => message.WriteDelimitedTo(Stream);

        public Hello ReadHello() => ClientMessage.Parser.ParseDelimitedFrom(Stream).Hello;

        public Request ReadRequest() => Request.Parser.ParseDelimitedFrom(Stream);

        /// <summary>Ends the stream without a reset, so that all that was sent arrives.</summary>
        public void HangUp() => _accepted[^1].Client.Shutdown(SocketShutdown.Send);

        public Task<GameClient> StartJoining(GameSettings? settings = null)
        {
            Task<GameClient> joining = GameClient.ConnectAsync(Endpoint, ByteString.CopyFromUtf8("ticket"), "v1", settings ?? Patient());
            Accept();
            return joining;
        }

        public GameClient Join(GameSettings? settings = null)
        {
            Task<GameClient> joining = StartJoining(settings);
            ReadHello();
            Send(Welcome());
            return joining.Result;
        }

        public ControlClient Authenticate(ConnectionSettings? settings = null)
        {
            Task<ControlClient> connecting = ControlClient.ConnectAsync(Endpoint, "secret", settings ?? Patient());
            Accept();
            Send(new ControlMessage { Reply = new Reply { Id = ReadRequest().Id, Authenticated = new Authenticated() } });
            return connecting.Result;
        }

        public void Dispose()
        {
            _listener.Stop();
            _accepted.ForEach(client => client.Dispose());
        }
    }
}
