using System.Net;
using System.Net.Sockets;

namespace Navgate.Tests
{
    internal static class AddressTests
    {
        [Test]
        public static void ADaemonWithOnlyIPv6IsReached()
        {
            using var daemon = new Daemon(host: "::1");
            daemon.CreateRoom("room", "field");
            using GameClient client = daemon.JoinAsync("room", 1).Result;
            Equal(1u, client.Room.PlayerId);
        }

        [Test]
        public static void AnAddressThatRefusesOrIsSilentGivesWayToTheNext()
        {
            using var server = new MockServer();
            IPAddress refusing = IPAddress.Parse("127.0.2.1"), silent = IPAddress.Parse("127.0.2.2");
            // Linux ignores a connection for which a listener's queue has no room.
            using var full = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            full.Bind(new IPEndPoint(silent, server.Port));
            full.Listen(0);
            using var queued = new TcpClient(silent.ToString(), server.Port);
            Until(() => { }, () => full.Poll(0, SelectMode.SelectRead));

            using Socket socket = Dialer.ConnectAsync([refusing, silent, IPAddress.Loopback], server.Port, default).Result;
            Equal(IPAddress.Loopback, ((IPEndPoint)socket.RemoteEndPoint).Address);
        }
    }
}
