using System;
using System.Globalization;
using System.Numerics;

namespace Navgate
{
    /// <summary>
    /// Checks ECDSA signatures on the NIST curves, which Mono has no call for. It handles nothing secret,
    /// so it need not take constant time.
    /// </summary>
    internal sealed class EllipticCurve
    {
        private const byte Uncompressed = 4;

        private static readonly EllipticCurve[] Known =
        {
            // P-256
            new EllipticCurve(
                "06-08-2A-86-48-CE-3D-03-01-07",
                "0ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
                "05ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b",
                "06b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296",
                "04fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5",
                "0ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"),
            // P-384
            new EllipticCurve(
                "06-05-2B-81-04-00-22",
                "0fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffeffffffff0000000000000000ffffffff",
                "0b3312fa7e23ee7e4988e056be3f82d19181d9c6efe8141120314088f5013875ac656398d8a2ed19d2a85c8edd3ec2aef",
                "0aa87ca22be8b05378eb1c71ef320ad746e1d3b628ba79b9859f741e082542a385502f25dbf55296c3a545e3872760ab7",
                "03617de4a96262c6f5d9e98bf9292dc29f8f41dbd289a147ce9da3113b5f0b8c00a60b1ce1d7e819d7a431d7c90ea0e5f",
                "0ffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973"),
            // P-521
            new EllipticCurve(
                "06-05-2B-81-04-00-23",
                "01ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
                "051953eb9618e1c9a1f929a21a0b68540eea2da725b99b315f3b8b489918ef109e156193951ec7e937b1652c0bd3bb1bf073573df883d2c34f1ef451fd46b503f00",
                "0c6858e06b70404e9cd9e3ecb662395b4429c648139053fb521f828af606b4d3dbaa14b5e77efe75928fe1dc127a2ffa8de3348b3c1856a429bf97e7e31c2e5bd66",
                "011839296a789a3bc0045c8a5fb42c7d1bd998f54449579b446817afbd17273e662c97ee72995ef42640c550b9013fad0761353c7086a272c24088be94769fd16650",
                "01fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffa51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409"),
        };

        private readonly string _encodedName;
        private readonly BigInteger _prime;
        private readonly BigInteger _b;
        private readonly Point _generator;
        private readonly BigInteger _order;

        // The curve is y^2 = x^3 - 3x + b.
        private EllipticCurve(string encodedName, string prime, string b, string x, string y, string order)
        {
            (_encodedName, _prime, _b, _generator, _order) = (encodedName, Hex(prime), Hex(b), new Point(Hex(x), Hex(y), 1), Hex(order));
        }

        /// <summary>By a certificate's key parameters. Null for any other curve.</summary>
        public static EllipticCurve? Named(byte[] parameters) =>
            Array.Find(Known, curve => curve._encodedName == BitConverter.ToString(parameters));

        /// <summary>SEC 1, section 4.1.4. The key and the signature are as a certificate holds them.</summary>
        public bool Verifies(ReadOnlySpan<byte> key, ReadOnlySpan<byte> hash, ReadOnlySpan<byte> signature)
        {
            var pair = new DerReader(new DerReader(signature).Read(DerReader.Sequence));
            BigInteger r = Number(pair.Read(DerReader.Integer)), s = Number(pair.Read(DerReader.Integer));
            int size = _prime.GetByteCount(isUnsigned: true);
            if (key.Length != 1 + (2 * size) || key[0] != Uncompressed || r.IsZero || s.IsZero || r >= _order || s >= _order)
            {
                return false;
            }
            var signer = new Point(Number(key.Slice(1, size)), Number(key.Slice(1 + size)), 1);
            if (!Reduced((signer.Y * signer.Y) - (signer.X * ((signer.X * signer.X) - 3)) - _b).IsZero)
            {
                return false;
            }
            // No hash is as long as P-521's order, and the other orders are whole bytes.
            BigInteger digest = Number(hash.Slice(0, Math.Min(hash.Length, size)));
            BigInteger inverse = BigInteger.ModPow(s, _order - 2, _order);
            Point sum = Add(Times(_generator, digest * inverse % _order), Times(signer, r * inverse % _order));
            return !sum.Z.IsZero && sum.X * BigInteger.ModPow(sum.Z, _prime - 2, _prime) % _prime % _order == r;
        }

        private static BigInteger Hex(string digits) => BigInteger.Parse(digits, NumberStyles.HexNumber, CultureInfo.InvariantCulture);

        private static BigInteger Number(ReadOnlySpan<byte> bytes) => new BigInteger(bytes, isUnsigned: true, isBigEndian: true);

        private BigInteger Reduced(BigInteger value)
        {
            BigInteger rest = value % _prime;
            return rest.Sign < 0 ? rest + _prime : rest;
        }

        private Point Times(Point point, BigInteger factor)
        {
            var sum = new Point(0, 1, 0);
            for (; !factor.IsZero; factor >>= 1, point = Add(point, point))
            {
                sum = factor.IsEven ? sum : Add(sum, point);
            }
            return sum;
        }

        /// <summary>The complete formula of Renes, Costello and Batina: doubling and infinity are no special cases.</summary>
        private Point Add(Point p, Point q)
        {
            BigInteger xx = Reduced(p.X * q.X), yy = Reduced(p.Y * q.Y), zz = Reduced(p.Z * q.Z);
            BigInteger xy = Reduced((p.X * q.Y) + (q.X * p.Y)), yz = Reduced((p.Y * q.Z) + (q.Y * p.Z)), xz = Reduced((p.X * q.Z) + (q.X * p.Z));
            BigInteger u = Reduced(3 * (xz - (_b * zz))), v = Reduced(3 * ((_b * xz) - xx - (3 * zz))), w = 3 * (xx - zz);
            return new Point(
                Reduced((xy * (yy + u)) - (yz * v)), Reduced(((yy + u) * (yy - u)) + (w * v)), Reduced((yz * (yy - u)) + (xy * w)));
        }

        /// <summary>Stands for (X / Z, Y / Z).</summary>
        private readonly struct Point
        {
            public readonly BigInteger X;
            public readonly BigInteger Y;
            public readonly BigInteger Z;

            public Point(BigInteger x, BigInteger y, BigInteger z)
            {
                (X, Y, Z) = (x, y, z);
            }
        }
    }
}
