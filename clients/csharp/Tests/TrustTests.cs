using System.Security.Cryptography.X509Certificates;

namespace Navgate.Tests
{
    /// <summary>Each chain goes to this runtime's judge, and straight to the one that Mono falls back on.</summary>
    internal static class TrustTests
    {
        private const string Name = "localhost";

        [Test]
        public static void OnlyTheNamesInACertificateMatch()
        {
            X509Certificate2 listed = new Certificate("common", extensions: "subjectAltName=DNS:one.invalid,DNS:*.nodes.invalid,IP:::1,IP:127.0.0.1").Public;
            Equal("ONE.invalid one.invalid. a.nodes.invalid ::1 127.0.0.1", Matching(listed,
                "ONE.invalid one.invalid. a.nodes.invalid ::1 127.0.0.1 common a.one.invalid ne.invalid nodes.invalid a.b.nodes.invalid ::2 127.0.0.2 ."));
            Equal("common", Matching(new Certificate("common").Public, "common other 127.0.0.1"));

            static string Matching(X509Certificate2 certificate, string names) =>
                string.Join(' ', names.Split(' ').Where(name => Trust.Objection(certificate, [], certificate, name, DateTime.UtcNow) == null));
        }

        [Test]
        public static void APinnedCertificateIsStillHeldToItsDatesAndUse()
        {
            X509Certificate2 pinned = Certificate.SelfSigned().Public, client = new Certificate(Name, extensions: "extendedKeyUsage=clientAuth").Public;
            True(Trust.Objection(pinned, [], pinned, Name, DateTime.UtcNow.AddDays(29)) == null);
            True(Trust.Objection(pinned, [], pinned, Name, DateTime.UtcNow.AddDays(31))!.Contains("valid only"));
            True(Trust.Objection(pinned, [], pinned, Name, DateTime.UtcNow.AddDays(-1))!.Contains("valid only"));
            Equal("is not for a server", Trust.Objection(client, [], client, Name, DateTime.UtcNow));
        }

        [Test]
        public static void EveryCurveAndDigestVerifiesOnlyWhatWasSigned()
        {
            foreach ((string key, string digest) in new[]
            {
                (Certificate.P256, "sha256"), (Certificate.P256, "sha512"), (Certificate.P384, "sha256"), (Certificate.P384, "sha384"),
                (Certificate.P521, "sha512"), (Certificate.Rsa, "sha384"),
            })
            {
                var authority = new Certificate("authority", key);
                X509Certificate2 leaf = new Certificate(Name, Certificate.P256, authority, digest).Public;
                Judge(true, leaf, authority);
                Judge(false, leaf, new Certificate("authority", key));
                // The last byte is in the signature, and the twentieth in the serial number.
                foreach (Index index in new[] { ^1, 19 })
                {
                    byte[] changed = [.. leaf.RawData];
                    changed[index] ^= 1;
                    Judge(false, new X509Certificate2(changed), authority);
                }
            }
        }

        [Test]
        public static void OnlyAnAuthorityWithinItsLimitsMayIssue()
        {
            var root = new Certificate("root");
            Through(true, root, "extendedKeyUsage=serverAuth");
            Through(false, root, "basicConstraints=CA:FALSE");
            Through(false, root, "keyUsage=digitalSignature");
            Through(false, root, "extendedKeyUsage=clientAuth");
            Through(false, root, "nameConstraints=permitted;DNS:other.invalid");
            Through(false, root, "1.2.3.4=critical,ASN1:NULL");
            Through(false, new Certificate("root", extensions: "basicConstraints=CA:TRUE,pathlen:0"), "extendedKeyUsage=serverAuth");
            Judge(false, new Certificate("middle", issuer: root).Issue(Certificate.Loopback).Public, root);
            True(!SignatureChain.Leads(root.Issue().Public, [], root.Public, DateTime.UtcNow.AddDays(31)));

            static void Through(bool trusted, Certificate root, string extension)
            {
                var middle = new Certificate("middle", issuer: root, extensions: extension);
                Judge(trusted, middle.Issue(Certificate.Loopback).Public, root, middle.Public, root.Public);
            }
        }

        private static void Judge(bool trusted, X509Certificate2 leaf, Certificate authority, params X509Certificate2[] offered) => Equal(
            (trusted, trusted),
            (Trust.Objection(leaf, offered, authority.Public, Name, DateTime.UtcNow) == null, SignatureChain.Leads(leaf, offered, authority.Public, DateTime.UtcNow)));
    }
}
