using System;
using System.Collections.Generic;
using System.Linq;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace Navgate
{
    /// <summary>
    /// Follows signatures from a certificate to an authority, where Mono's X509Chain gives up: at an issuer with an
    /// ECDSA key. Whatever it does not understand, such as a name constraint, it refuses.
    /// </summary>
    internal static class SignatureChain
    {
        private const int MaxCertificates = 8;
        private const string RsaKeyOid = "1.2.840.113549.1.1.1";
        private const string EllipticKeyOid = "1.2.840.10045.2.1";
        private const string NameConstraintsOid = "2.5.29.30";

        private static readonly Dictionary<string, (string KeyOid, HashAlgorithmName Hash)> Algorithms =
            new Dictionary<string, (string, HashAlgorithmName)>
            {
                ["1.2.840.10045.4.3.2"] = (EllipticKeyOid, HashAlgorithmName.SHA256),
                ["1.2.840.10045.4.3.3"] = (EllipticKeyOid, HashAlgorithmName.SHA384),
                ["1.2.840.10045.4.3.4"] = (EllipticKeyOid, HashAlgorithmName.SHA512),
                ["1.2.840.113549.1.1.11"] = (RsaKeyOid, HashAlgorithmName.SHA256),
                ["1.2.840.113549.1.1.12"] = (RsaKeyOid, HashAlgorithmName.SHA384),
                ["1.2.840.113549.1.1.13"] = (RsaKeyOid, HashAlgorithmName.SHA512),
            };

        public static bool Leads(X509Certificate2 leaf, IEnumerable<X509Certificate2> offered, X509Certificate2 authority, DateTime now)
        {
            List<X509Certificate2> issuers = offered.Take(MaxCertificates).Prepend(authority).ToList();
            X509Certificate2? certificate = leaf;
            for (int below = 0; certificate != null && certificate != authority; below++)
            {
                if (!certificate.IsValidAt(now) || !certificate.AllowsServers() || !IsUnderstood(certificate))
                {
                    return false;
                }
                certificate = issuers.Find(issuer => MayIssue(issuer, below) && Signed(issuer, certificate));
                issuers.RemoveAll(issuer => issuer == certificate);
            }
            return certificate != null && authority.IsValidAt(now) && IsUnderstood(authority);
        }

        private static bool IsUnderstood(X509Certificate2 certificate) => certificate.Extensions.Cast<X509Extension>().All(extension =>
            extension is X509BasicConstraintsExtension or X509KeyUsageExtension or X509EnhancedKeyUsageExtension
            || extension.Oid.Value == Trust.AlternativeNamesOid
            || (!extension.Critical && extension.Oid.Value != NameConstraintsOid));

        private static bool MayIssue(X509Certificate2 issuer, int authoritiesBelow) =>
            issuer.Extensions.OfType<X509BasicConstraintsExtension>().Any(limits =>
                limits.CertificateAuthority && (!limits.HasPathLengthConstraint || authoritiesBelow <= limits.PathLengthConstraint))
            && issuer.Extensions.OfType<X509KeyUsageExtension>().All(usage => usage.KeyUsages.HasFlag(X509KeyUsageFlags.KeyCertSign));

        private static bool Signed(X509Certificate2 issuer, X509Certificate2 certificate)
        {
            if (issuer.Subject != certificate.Issuer
                || !Algorithms.TryGetValue(certificate.SignatureAlgorithm.Value, out (string KeyOid, HashAlgorithmName Hash) algorithm)
                || algorithm.KeyOid != issuer.PublicKey.Oid.Value)
            {
                return false;
            }
            var parts = new DerReader(new DerReader(certificate.RawData).Read(DerReader.Sequence));
            using var hasher = IncrementalHash.CreateHash(algorithm.Hash);
            hasher.AppendData(parts.ReadWhole(DerReader.Sequence, out _).ToArray());
            byte[] hash = hasher.GetHashAndReset();
            parts.Read(DerReader.Sequence);
            // A bit string begins with its count of unused bits.
            byte[] signature = parts.Read(DerReader.BitString).ToArray().Skip(1).ToArray();
            return algorithm.KeyOid == RsaKeyOid
                ? issuer.GetRSAPublicKey().VerifyHash(hash, signature, algorithm.Hash, RSASignaturePadding.Pkcs1)
                : EllipticCurve.Named(issuer.PublicKey.EncodedParameters.RawData)?.Verifies(issuer.GetPublicKey(), hash, signature) == true;
        }
    }
}
