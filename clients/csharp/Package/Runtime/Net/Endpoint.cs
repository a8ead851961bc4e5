using System;
using System.Globalization;
using System.Linq;
using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Navgate
{
    /// <summary>One of a daemon's ports, and how to secure the connection to it.</summary>
    public sealed class Endpoint
    {
        private const string ServerAuthenticationOid = "1.3.6.1.5.5.7.3.1";

        private readonly X509Certificate2? _authority;

        private Endpoint(string host, int port, bool usesTls, X509Certificate2? authority)
        {
            Host = string.IsNullOrWhiteSpace(host) ? throw new ArgumentException("Name a host.", nameof(host)) : host;
            Port = port is > 0 and <= ushort.MaxValue
                ? port
                : throw new ArgumentOutOfRangeException(nameof(port), port, "A port is from 1 to 65535.");
            UsesTls = usesTls;
            _authority = authority;
        }

        public string Host { get; }

        public int Port { get; }

        public bool UsesTls { get; }

        /// <summary>Unencrypted: anyone on the way can read tickets and secrets.</summary>
        public static Endpoint Plaintext(string host, int port) => new Endpoint(host, port, false, null);

        /// <summary>
        /// The server's certificate must name <paramref name="host"/> and lead to <paramref name="authority"/>
        /// (which may be that certificate itself, if self-signed), or with none given to one that the system trusts.
        /// </summary>
        public static Endpoint Tls(string host, int port, X509Certificate2? authority = null) =>
            new Endpoint(host, port, true, authority);

        public override string ToString() => $"{Host}:{Port}";

        /// <summary>Another address, HOST:PORT or [IPV6]:PORT, under the same TLS rules.</summary>
        internal Endpoint MovedTo(string address)
        {
            int colon = address.LastIndexOf(':');
            string host = address.Substring(0, Math.Max(colon, 0)).Trim('[', ']');
            return !string.IsNullOrWhiteSpace(host)
                && ushort.TryParse(address.AsSpan(colon + 1), NumberStyles.None, CultureInfo.InvariantCulture, out ushort port)
                && port > 0
                ? new Endpoint(host, port, UsesTls, _authority)
                : throw NavgateException.Malformed("an address to move to that is not HOST:PORT");
        }

        internal bool Trusts(X509Certificate? certificate, X509Chain? offered, SslPolicyErrors errors)
        {
            if (_authority == null)
            {
                return errors == SslPolicyErrors.None;
            }
            if (certificate == null || (errors & ~SslPolicyErrors.RemoteCertificateChainErrors) != 0)
            {
                return false;
            }

            // .NET Standard has no custom trust store: accept any root, then insist that it is ours.
            using var chain = new X509Chain();
            chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
            chain.ChainPolicy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
            chain.ChainPolicy.ApplicationPolicy.Add(new Oid(ServerAuthenticationOid));
            chain.ChainPolicy.ExtraStore.Add(_authority);
            if (offered != null)
            {
                foreach (X509ChainElement element in offered.ChainElements)
                {
                    chain.ChainPolicy.ExtraStore.Add(element.Certificate);
                }
            }
            using var leaf = new X509Certificate2(certificate);
            return chain.Build(leaf) && chain.ChainElements.Cast<X509ChainElement>()
                .Any(element => element.Certificate.RawData.SequenceEqual(_authority.RawData));
        }
    }
}
