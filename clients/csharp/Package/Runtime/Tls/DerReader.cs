using System;
using System.Security.Cryptography;

namespace Navgate
{
    /// <summary>Reads a run of DER values, the encoding of certificates. .NET Standard has no reader.</summary>
    internal ref struct DerReader
    {
        public const byte Integer = 0x02;
        public const byte BitString = 0x03;
        public const byte Sequence = 0x30;

        private const int MaxLengthBytes = 3;

        private ReadOnlySpan<byte> _rest;

        public DerReader(ReadOnlySpan<byte> bytes)
        {
            _rest = bytes;
        }

        public bool HasMore => !_rest.IsEmpty;

        /// <summary>The next value's tag.</summary>
        public byte Tag => HasMore ? _rest[0] : throw Damaged();

        /// <summary>The next value's content.</summary>
        /// <exception cref="CryptographicException">It has another tag, or is cut short.</exception>
        public ReadOnlySpan<byte> Read(byte tag) => ReadWhole(tag, out int head).Slice(head);

        /// <summary>The same with its tag and length, which take <paramref name="head"/> bytes.</summary>
        public ReadOnlySpan<byte> ReadWhole(byte tag, out int head)
        {
            if (_rest.Length < 2 || Tag != tag)
            {
                throw Damaged();
            }
            bool isShort = _rest[1] < 0x80;
            head = isShort ? 2 : 2 + (_rest[1] & 0x7f);
            if (head > 2 + MaxLengthBytes || head > _rest.Length)
            {
                throw Damaged();
            }
            int length = isShort ? _rest[1] : 0;
            for (int i = 2; i < head; i++)
            {
                length = (length << 8) | _rest[i];
            }
            ReadOnlySpan<byte> whole = length <= _rest.Length - head ? _rest.Slice(0, head + length) : throw Damaged();
            _rest = _rest.Slice(whole.Length);
            return whole;
        }

        private static CryptographicException Damaged() => new CryptographicException("A certificate is damaged.");
    }
}
