using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Navgate.Tests
{
    /// <summary>A throwaway certificate, good for 30 days, from the openssl command: Mono cannot make one.</summary>
    internal sealed class Certificate
    {
        public const string P256 = "ec -pkeyopt ec_paramgen_curve:P-256";
        public const string P384 = "ec -pkeyopt ec_paramgen_curve:P-384";
        public const string P521 = "ec -pkeyopt ec_paramgen_curve:P-521";
        public const string Rsa = "rsa:2048";
        public const string Loopback = "subjectAltName=DNS:localhost,IP:127.0.0.1";

        private readonly Certificate? _issuer;
        private readonly string _pem;

        /// <summary>Unless an extension says otherwise, openssl makes it an authority.</summary>
        public Certificate(string name, string key = P256, Certificate? issuer = null, string digest = "sha256", params string[] extensions)
        {
            using var scratch = new Scratch();
            string options = string.Concat(extensions.Select(extension => $" -addext {extension}"));
            if (issuer != null)
            {
                scratch.Write("issuer.pem", issuer._pem + issuer.KeyPem);
                options += " -CA issuer.pem -CAkey issuer.pem";
            }
            scratch.Run("openssl", $"req -x509 -newkey {key} -{digest} -nodes -days 30 -subj /CN={name} -keyout key.pem -out certificate.pem{options}");
            (_issuer, _pem, KeyPem) = (issuer, scratch.Read("certificate.pem"), scratch.Read("key.pem"));
            Public = new X509Certificate2(Encoding.ASCII.GetBytes(_pem));
        }

        public X509Certificate2 Public { get; }

        public string KeyPem { get; }

        /// <summary>With the authorities between it and the root.</summary>
        public string ChainPem => _pem + (_issuer?._issuer == null ? "" : _issuer.ChainPem);

        public X509Certificate2 Root => _issuer?.Root ?? Public;

        /// <summary>The kind that docs/security.md makes.</summary>
        public static Certificate SelfSigned() => new("localhost", extensions: Loopback);

        /// <summary>For loopback, from a new authority. Every such authority has the same name.</summary>
        public static Certificate Issued() => new Certificate("authority").Issue(Loopback);

        public Certificate Issue(params string[] extensions) =>
            new("server", P256, this, "sha256", ["basicConstraints=CA:FALSE", .. extensions]);
    }
}
