#if UNITY_WEBGL && !UNITY_EDITOR
#nullable enable
using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Navgate.UnitySample
{
    /// <summary>The browser's WebSocket in a WebGL build. BrowserWebSocket.jslib is its other half.</summary>
    public sealed class BrowserWebSocket : IWebSocketAdapter
    {
        private readonly int _id;

        public BrowserWebSocket(Uri url)
        {
            _id = NavgateSocketOpen(url.AbsoluteUri);
        }

        public bool IsOpen => NavgateSocketIsOpen(_id) != 0;

        public void Send(byte[] bytes, int offset, int count) => NavgateSocketSend(_id, bytes, offset, count);

        public int Receive(byte[] buffer, int offset, int count)
        {
            int received = NavgateSocketReceive(_id, buffer, offset, count);
            return received >= 0 ? received : throw new IOException("The WebSocket has ended. The browser's console may say why.");
        }

        public void Dispose() => NavgateSocketClose(_id);

        [DllImport("__Internal")]
        private static extern int NavgateSocketOpen(string url);

        [DllImport("__Internal")]
        private static extern int NavgateSocketIsOpen(int id);

        [DllImport("__Internal")]
        private static extern void NavgateSocketSend(int id, byte[] bytes, int offset, int count);

        [DllImport("__Internal")]
        private static extern int NavgateSocketReceive(int id, byte[] buffer, int offset, int count);

        [DllImport("__Internal")]
        private static extern void NavgateSocketClose(int id);
    }
}
#endif
