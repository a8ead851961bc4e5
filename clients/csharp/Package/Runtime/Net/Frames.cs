using System;
using Google.Protobuf;

namespace Navgate
{
    /// <summary>Splits a stream into frames: a varint byte count, then one message.</summary>
    internal sealed class FrameReader
    {
        public const int MaxFrameBytes = 64 << 20;

        private readonly Func<byte[], int, int, int> _read;
        private byte[] _buffer = new byte[16 << 10];
        private int _start;
        private int _end;

        /// <param name="read">Like Stream.Read, but more may come after it has returned 0.</param>
        public FrameReader(Func<byte[], int, int, int> read)
        {
            _read = read;
        }

        public long BytesRead { get; private set; }

        /// <summary>Null if the bytes run out before a whole message has come. Those that did come are kept.</summary>
        public T? Read<T>(MessageParser<T> parser) where T : class, IMessage<T>
        {
            if (!TryPeekLength(out int head, out int length) || !Fill(head + length))
            {
                return null;
            }
            _start += head + length;
            try
            {
                return parser.ParseFrom(new ReadOnlySpan<byte>(_buffer, _start - length, length));
            }
            catch (Exception error) when (error is InvalidProtocolBufferException or InvalidOperationException)
            {
                throw NavgateException.Malformed("a frame that does not decode", error);
            }
        }

        private bool TryPeekLength(out int head, out int length)
        {
            for ((head, length) = (1, 0); Fill(head); head++)
            {
                byte next = _buffer[_start + head - 1];
                long sum = length + ((long)(next & 0x7f) << (7 * (head - 1)));
                if (sum > MaxFrameBytes || (head == FrameBuffer.MaxLengthBytes && next >= 0x80))
                {
                    throw NavgateException.Malformed($"a frame longer than {MaxFrameBytes} bytes");
                }
                length = (int)sum;
                if (next < 0x80)
                {
                    return true;
                }
            }
            return false;
        }

        private bool Fill(int count)
        {
            if (_end - _start >= count)
            {
                return true;
            }
            if (_start > 0 || count > _buffer.Length)
            {
                byte[] into = count > _buffer.Length ? new byte[count] : _buffer;
                Buffer.BlockCopy(_buffer, _start, into, 0, _end - _start);
                (_buffer, _start, _end) = (into, 0, _end - _start);
            }
            for (int read = 1; _end < count && read > 0; _end += read)
            {
                read = _read(_buffer, _end, _buffer.Length - _end);
                BytesRead += read;
            }
            return _end >= count;
        }
    }

    /// <summary>Frames waiting to be written. Allocates only to grow.</summary>
    internal sealed class FrameBuffer
    {
        public const int MaxLengthBytes = 5;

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

        /// <summary>Hands everything to a call like Stream.Write, in pieces of <paramref name="most"/> bytes at most.</summary>
        public void MoveTo(Action<byte[], int, int> write, int most)
        {
            for (int done = 0; done < Count; done += most)
            {
                write(_bytes, done, Math.Min(most, Count - done));
            }
            Count = 0;
        }
    }
}
