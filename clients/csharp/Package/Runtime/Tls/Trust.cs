using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Navgate
{
    /// <summary>Decides whether a server's certificate will do. An objection completes "Its certificate ...".</summary>
    internal static class Trust
    {
        public const string AlternativeNamesOid = "2.5.29.17";
        private const string ServerAuthenticationOid = "1.3.6.1.5.5.7.3.1";
        private const byte DnsNameTag = 0x82;
        private const byte AddressTag = 0x87;

        /// <summary>For an SslStream's callback. Null if there is none.</summary>
        public static string? Objection(Endpoint endpoint, X509Certificate? certificate, X509Chain? chain, SslPolicyErrors errors)
        {
            if (endpoint.Authority == null || certificate == null)
            {
                return errors == SslPolicyErrors.None && certificate != null
                    ? null
                    : $"is not one that the system trusts for {endpoint.ServerName} ({errors})";
            }
            // Runtimes differ in which of the two lists holds what the server sent.
            IEnumerable<X509Certificate2> offered = chain == null
                ? Enumerable.Empty<X509Certificate2>()
                : chain.ChainElements.Cast<X509ChainElement>().Select(element => element.Certificate)
                    .Concat(chain.ChainPolicy.ExtraStore.Cast<X509Certificate2>());
            using var leaf = new X509Certificate2(certificate.GetRawCertData());
            return Objection(leaf, offered.ToArray(), endpoint.Authority, endpoint.ServerName, DateTime.UtcNow);
        }

        /// <summary>It checks the name too, since Mono says nothing of that once the system's authorities have failed.</summary>
        public static string? Objection(X509Certificate2 leaf, X509Certificate2[] offered, X509Certificate2 authority, string name, DateTime now)
        {
            try
            {
                return !IsFor(leaf, name) ? $"is not for {name}"
                    : !leaf.IsValidAt(now) ? FormattableString.Invariant($"is valid only from {leaf.NotBefore:s} to {leaf.NotAfter:s}")
                    : !leaf.AllowsServers() ? "is not for a server"
                    : !AreSame(leaf, authority) && !Leads(leaf, offered, authority, now) ? "does not lead to the one that you trust"
                    : null;
            }
            catch (Exception error) when (error is CryptographicException or ArgumentException)
            {
                return $"cannot be checked ({error.Message})";
            }
        }

        public static bool IsValidAt(this X509Certificate2 certificate, DateTime utc) =>
            certificate.NotBefore.ToUniversalTime() <= utc && utc <= certificate.NotAfter.ToUniversalTime();

        public static bool AllowsServers(this X509Certificate2 certificate) => certificate.Extensions.OfType<X509EnhancedKeyUsageExtension>()
            .All(usage => usage.EnhancedKeyUsages.Cast<Oid>().Any(oid => oid.Value == ServerAuthenticationOid));

        private static bool AreSame(X509Certificate2 a, X509Certificate2 b) => a.RawData.SequenceEqual(b.RawData);

        private static bool Leads(X509Certificate2 leaf, X509Certificate2[] offered, X509Certificate2 authority, DateTime now)
        {
            // .NET Standard has no custom trust store: accept any root, then insist that it is ours.
            using var chain = new X509Chain();
            chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
            chain.ChainPolicy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
            chain.ChainPolicy.VerificationTime = now.ToLocalTime();
            chain.ChainPolicy.ApplicationPolicy.Add(new Oid(ServerAuthenticationOid));
            chain.ChainPolicy.ExtraStore.Add(authority);
            chain.ChainPolicy.ExtraStore.AddRange(offered);
            try
            {
                return chain.Build(leaf) && chain.ChainElements.Cast<X509ChainElement>().Any(element => AreSame(element.Certificate, authority));
            }
            catch (NotSupportedException)
            {
                return SignatureChain.Leads(leaf, offered, authority, now);
            }
        }

        /// <summary>The common name counts only if there is no alternative name of the kind.</summary>
        private static bool IsFor(X509Certificate2 certificate, string name)
        {
            bool isAddress = IPAddress.TryParse(name, out IPAddress address);
            List<byte[]> names = AlternativeNames(certificate, isAddress ? AddressTag : DnsNameTag);
            if (names.Count == 0)
            {
                string common = certificate.GetNameInfo(X509NameType.SimpleName, false);
                return isAddress ? common == name : Covers(common, name);
            }
            return names.Any(given => isAddress ? given.SequenceEqual(address.GetAddressBytes()) : Covers(Encoding.ASCII.GetString(given), name));
        }

        private static bool Covers(string pattern, string name)
        {
            name = new IdnMapping().GetAscii(name.TrimEnd('.'));
            int dot = name.IndexOf('.');
            bool isWild = pattern.StartsWith("*.", StringComparison.Ordinal) && dot > 0 && dot != name.LastIndexOf('.');
            return string.Equals(pattern, isWild ? "*" + name.Substring(dot) : name, StringComparison.OrdinalIgnoreCase);
        }

        private static List<byte[]> AlternativeNames(X509Certificate2 certificate, byte wantedTag)
        {
            var found = new List<byte[]>();
            if (certificate.Extensions[AlternativeNamesOid] is X509Extension extension)
            {
                for (var names = new DerReader(new DerReader(extension.RawData).Read(DerReader.Sequence)); names.HasMore;)
                {
                    byte tag = names.Tag;
                    ReadOnlySpan<byte> name = names.Read(tag);
                    if (tag == wantedTag)
                    {
                        found.Add(name.ToArray());
                    }
                }
            }
            return found;
        }
    }
}
