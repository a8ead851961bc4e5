using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;

namespace Navgate
{
    /// <summary>Connects over IPv4 or IPv6, whichever works. Mono's TcpClient tries only the first.</summary>
    internal static class Dialer
    {
        // How long one address is tried alone, as RFC 8305 advises.
        private const int HeadStartMilliseconds = 250;

        public static async Task<Socket> ConnectAsync(string host, int port, CancellationToken cancellation)
        {
            // Nothing interrupts a name lookup, so the wait must end by itself.
            Task<IPAddress[]> lookup = Dns.GetHostAddressesAsync(host);
            await Task.WhenAny(lookup, Task.Delay(Timeout.Infinite, cancellation)).ConfigureAwait(false);
            cancellation.ThrowIfCancellationRequested();
            return await ConnectAsync(await lookup.ConfigureAwait(false), port, cancellation).ConfigureAwait(false);
        }

        public static async Task<Socket> ConnectAsync(IPAddress[] addresses, int port, CancellationToken cancellation)
        {
            var attempts = new Dictionary<Task, Socket>();
            Exception failure = new SocketException((int)SocketError.HostNotFound);
            try
            {
                for (int next = 0; next < addresses.Length || attempts.Count > 0; next++)
                {
                    try
                    {
                        if (next < addresses.Length)
                        {
                            var socket = new Socket(addresses[next].AddressFamily, SocketType.Stream, ProtocolType.Tcp);
                            attempts.Add(StartAsync(socket, addresses[next], port), socket);
                        }
                        Task pause = Task.Delay(next + 1 < addresses.Length ? HeadStartMilliseconds : Timeout.Infinite, cancellation);
                        Task ended = await Task.WhenAny(attempts.Keys.Append(pause)).ConfigureAwait(false);
                        cancellation.ThrowIfCancellationRequested();
                        if (attempts.Remove(ended, out Socket tried))
                        {
                            await ended.ConfigureAwait(false);
                            return tried;
                        }
                    }
                    catch (SocketException error)
                    {
                        failure = error;
                    }
                }
                throw failure;
            }
            finally
            {
                foreach (Socket loser in attempts.Values)
                {
                    loser.Dispose();
                }
            }
        }

        private static async Task StartAsync(Socket socket, IPAddress address, int port)
        {
            try
            {
                await socket.ConnectAsync(address, port).ConfigureAwait(false);
            }
            catch
            {
                socket.Dispose();
                throw;
            }
        }
    }
}
