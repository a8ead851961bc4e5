namespace Navgate.Tests
{
    /// <summary>TLS against the real daemon. Mono's differs from .NET's in what it checks and in what it throws.</summary>
    internal static class TlsTests
    {
        [Test]
        public static void TheManualsCertificateCanBePinned()
        {
            Certificate certificate = Certificate.SelfSigned();
            using var daemon = new Daemon(certificate);
            Connect(Endpoint.Tls("localhost", daemon.ControlPort, certificate.Public)).Result.Dispose();
            Fails(Failure.Tls, Connect(Endpoint.Tls("localhost", daemon.ControlPort, Certificate.SelfSigned().Public)));
            Fails(Failure.Tls, Connect(Endpoint.Tls("localhost", daemon.ControlPort)));
        }

        [Test]
        public static void AnAuthorityOfEitherKindIsTrustedThroughAnother()
        {
            foreach ((string root, string middle) in new[] { (Certificate.P384, Certificate.P256), (Certificate.Rsa, Certificate.P256), (Certificate.Rsa, Certificate.Rsa) })
            {
                using var daemon = new Daemon(new Certificate("middle", middle, new Certificate("root", root)).Issue(Certificate.Loopback));
                Fails(Failure.Tls, Connect(Endpoint.Tls("127.0.0.1", daemon.ControlPort, new Certificate("root", root).Public)));
            }
        }

        [Test]
        public static void TheNameToExpectNeedNotBeTheOneDialled()
        {
            Certificate certificate = new Certificate("authority").Issue("subjectAltName=DNS:localhost,IP:127.0.0.1,DNS:play.invalid");
            using var daemon = new Daemon(certificate);
            Connect(Endpoint.Tls("127.0.0.1", daemon.ControlPort, certificate.Root, "play.invalid")).Result.Dispose();
            NavgateException error = Fails(Failure.Tls, Connect(Endpoint.Tls("127.0.0.1", daemon.ControlPort, certificate.Root, "other.invalid")));
            True(error.Message.Contains("is not for other.invalid"), error.Message);

            Endpoint moved = Endpoint.Tls("127.0.0.1", 1, certificate.Root, "play.invalid").MovedTo("[::1]:2");
            Equal(("[::1]:2", "play.invalid"), (moved.ToString(), moved.ServerName));
            Equal("localhost", Endpoint.Tls("127.0.0.1", 1).MovedTo("localhost:2").ServerName);
        }

        [Test]
        public static void ABacklogIsWrittenOnceTheDaemonReadsAgain()
        {
            using var daemon = new Daemon(Certificate.SelfSigned());
            Task[] backlog = StopAndPileUp(daemon);
            daemon.Signal("CONT");
            Array.ForEach(backlog, request => Fails(Failure.Refused, request));
        }

        [Test]
        public static void ABacklogFailsWhenEitherEndGoes()
        {
            foreach (Action<Daemon> end in new Action<Daemon>[] { daemon => daemon.Signal("KILL"), daemon => daemon.Control.Dispose() })
            {
                using var daemon = new Daemon(Certificate.SelfSigned());
                Task[] backlog = StopAndPileUp(daemon);
                end(daemon);
                Fails(Failure.Closed, backlog[^1]);
            }
        }

        [Test]
        public static void ASilentDaemonTimesOut()
        {
            using Daemon daemon = DaemonTests.StartGrid(Certificate.SelfSigned());
            using GameClient client = daemon.JoinAsync("room", 1, settings: Impatient()).Result;
            daemon.Signal("STOP");
            Equal(Failure.TimedOut, UntilClosed(client).Failure);
        }

        [Test]
        public static void AHangUpInTheHandshakeIsWorthAnotherTry()
        {
            using var server = new MockServer();
            Task connecting = Connect(Endpoint.Tls("127.0.0.1", server.Port));
            server.Accept();
            server.HangUp();
            True(Fails(Failure.Closed, connecting).IsPassing);
        }

        private static Task<ControlClient> Connect(Endpoint endpoint) => ControlClient.ConnectAsync(endpoint, Daemon.Secret, Patient());

        /// <summary>More than the sockets' buffers hold, in requests that the daemon refuses.</summary>
        private static Task[] StopAndPileUp(Daemon daemon)
        {
            daemon.Signal("STOP");
            string room = new('x', 50_000);
            return [.. Enumerable.Range(0, 400).Select(_ => daemon.Control.SendAsync(new Request { Room = room, GetRoom = new Empty() }))];
        }
    }
}
