using System;
using System.Globalization;
using System.Security.Cryptography.X509Certificates;

namespace Navgate
{
    /// <summary>One of a daemon's ports, and how to secure the connection to it.</summary>
    public sealed class Endpoint
    {
        private readonly string? _serverName;

        private Endpoint(string host, int port, bool usesTls, X509Certificate2? authority = null, string? serverName = null, Uri? url = null)
        {
            Host = string.IsNullOrWhiteSpace(host) ? throw new ArgumentException("Name a host.", nameof(host)) : host;
            Port = port is > 0 and <= ushort.MaxValue
                ? port
                : throw new ArgumentOutOfRangeException(nameof(port), port, "A port is from 1 to 65535.");
            _serverName = serverName?.Trim().Length == 0
                ? throw new ArgumentException("Give a name, or null to expect the host's.", nameof(serverName))
                : serverName;
            (UsesTls, Authority, Url) = (usesTls, authority, url);
        }

        public string Host { get; }

        public int Port { get; }

        public bool UsesTls { get; }

        /// <summary>The name that the server's certificate must be for.</summary>
        public string ServerName => _serverName ?? Host;

        /// <summary>Null unless this is a WebSocket.</summary>
        public Uri? Url { get; }

        internal X509Certificate2? Authority { get; }

        /// <summary>Unencrypted: anyone on the way can read tickets and secrets.</summary>
        public static Endpoint Plaintext(string host, int port) => new Endpoint(host, port, false);

        /// <param name="host">The name or address to connect to.</param>
        /// <param name="port">The port there.</param>
        /// <param name="authority">
        /// The server's certificate must be this one, or lead to it. Null: it must lead to one that the system trusts.
        /// </param>
        /// <param name="serverName">What the certificate must be for, also after the room moves. Null: the host.</param>
        public static Endpoint Tls(string host, int port, X509Certificate2? authority = null, string? serverName = null) =>
            new Endpoint(host, port, true, authority, serverName);

        /// <summary>A wss:// URL, or an unencrypted ws:// one, for <see cref="GameClient.Join"/>.</summary>
        public static Endpoint WebSocket(string url) =>
            FromUrl(url) ?? throw new ArgumentException($"{url} is not a ws:// or wss:// URL.", nameof(url));

        public override string ToString() => Url?.GetLeftPart(UriPartial.Path) ?? (Host.Contains(':') ? $"[{Host}]:{Port}" : $"{Host}:{Port}");

        /// <summary>Another address under the same TLS rules: HOST:PORT, [IPV6]:PORT or, for a WebSocket, a whole URL.</summary>
        internal Endpoint MovedTo(string address)
        {
            if (Url != null)
            {
                string url = address.Contains("://", StringComparison.Ordinal) ? address : $"{Url.Scheme}://{address}{Url.PathAndQuery}";
                Endpoint moved = FromUrl(url) ?? throw NavgateException.Malformed("an address to move to that is neither HOST:PORT nor a WebSocket URL");
                return moved.UsesTls || !UsesTls
                    ? moved
                    : throw new NavgateException(Failure.Tls, $"The room moved to {moved}, which is not encrypted.");
            }
            int colon = address.LastIndexOf(':');
            string host = address.Substring(0, Math.Max(colon, 0)).Trim('[', ']');
            return !string.IsNullOrWhiteSpace(host)
                && ushort.TryParse(address.AsSpan(colon + 1), NumberStyles.None, CultureInfo.InvariantCulture, out ushort port)
                && port > 0
                ? new Endpoint(host, port, UsesTls, Authority, _serverName)
                : throw NavgateException.Malformed("an address to move to that is not HOST:PORT");
        }

        private static Endpoint? FromUrl(string text) =>
            Uri.TryCreate(text, UriKind.Absolute, out Uri? url) && url.Scheme is "ws" or "wss" && url.Host.Length > 0 && url.Port > 0
                ? new Endpoint(url.DnsSafeHost, url.Port, url.Scheme == "wss", url: url)
                : null;
    }
}
