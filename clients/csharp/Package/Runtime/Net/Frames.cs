using System;
using System.IO;
using Google.Protobuf;

namespace Navgate
{
    /// <summary>Splits a stream into frames: a varint byte count, then one message.</summary>
    internal sealed class FrameReader
    {
        public const int MaxFrameBytes = 64 << 20;

        private readonly Stream _stream;
        private byte[] _buffer = new byte[16 << 10];
        private int _start;
        private int _end;

        public FrameReader(Stream stream)
        {
            _stream = stream;
        }

        /// <summary>Blocks until a whole message has come.</summary>
        public T Read<T>(MessageParser<T> parser) where T : IMessage<T>
        {
            int length = ReadLength();
            Fill(length);
            _start += length;
            try
            {
                return parser.ParseFrom(new ReadOnlySpan<byte>(_buffer, _start - length, length));
            }
            catch (Exception error) when (error is InvalidProtocolBufferException or InvalidOperationException)
            {
                throw NavgateException.Malformed("a frame that does not decode", error);
            }
        }

        private int ReadLength()
        {
            long length = 0;
            for (int shift = 0; shift < 35; shift += 7)
            {
                Fill(1);
                byte next = _buffer[_start++];
                length |= (long)(next & 0x7f) << shift;
                if (length > MaxFrameBytes)
                {
                    break;
                }
                if (next < 0x80)
                {
                    return (int)length;
                }
            }
            throw NavgateException.Malformed($"a frame longer than {MaxFrameBytes} bytes");
        }

        private void Fill(int count)
        {
            if (_end - _start >= count)
            {
                return;
            }
            byte[] into = count > _buffer.Length ? new byte[count] : _buffer;
            Buffer.BlockCopy(_buffer, _start, into, 0, _end - _start);
            (_buffer, _start, _end) = (into, 0, _end - _start);
            while (_end < count)
            {
                int read = _stream.Read(_buffer, _end, _buffer.Length - _end);
                _end += read > 0 ? read : throw new NavgateException(Failure.Closed, "The server closed the connection.");
            }
        }
    }

    /// <summary>Frames waiting to be written. Allocates only to grow.</summary>
    internal sealed class FrameBuffer
    {
        private const int MaxLengthBytes = 5;

        private byte[] _bytes = new byte[4 << 10];

        public int Count { get; private set; }

        public void Add(IMessage message)
        {
            int length = message.CalculateSize();
            if (Count + MaxLengthBytes + length > _bytes.Length)
            {
                Array.Resize(ref _bytes, 2 * (Count + MaxLengthBytes + length));
            }
            int rest = length;
            for (; rest >= 0x80; rest >>= 7)
            {
                _bytes[Count++] = (byte)(rest | 0x80);
            }
            _bytes[Count++] = (byte)rest;
            message.WriteTo(new Span<byte>(_bytes, Count, length));
            Count += length;
        }

        public void MoveTo(Stream stream)
        {
            stream.Write(_bytes, 0, Count);
            Count = 0;
        }
    }
}
