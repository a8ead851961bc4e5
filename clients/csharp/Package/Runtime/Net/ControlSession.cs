using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Navgate.V1;
#if NAVGATE_UNITY_NAMES
using Event = Navgate.V1.RoomEvent;
#endif

namespace Navgate
{
    /// <summary>One authenticated control connection, which matches replies to requests. Any thread may use it.</summary>
    internal sealed class ControlSession : IDisposable
    {
        public const int MaxOpenRequests = 1 << 16;

        private readonly Dictionary<ulong, TaskCompletionSource<Reply>> _open = new Dictionary<ulong, TaskCompletionSource<Reply>>();
        private readonly TaskCompletionSource<NavgateException> _ended =
            new TaskCompletionSource<NavgateException>(TaskCreationOptions.RunContinuationsAsynchronously);
        private readonly Connection _connection;
        private readonly ConnectionSettings _settings;
        private readonly Action<Event> _onEvent;
        private ulong _lastId;
        private long _messageCount;

        private ControlSession(Connection connection, ConnectionSettings settings, Action<Event> onEvent)
        {
            (_connection, _settings, _onEvent) = (connection, settings, onEvent);
            connection.Listen(ControlMessage.Parser, Received, Closed);
        }

        public ulong BootId { get; private set; }

        public uint LostTime { get; private set; }

        /// <summary>Completes with the cause when the connection ends.</summary>
        public Task<NavgateException> Ended => _ended.Task;

        public static async Task<ControlSession> OpenAsync(
            Endpoint endpoint, string secret, ConnectionSettings settings, Action<Event> onEvent, CancellationToken cancellation)
        {
            ControlSession? session = null;
            await Connection.OpenAsync(endpoint, settings.ConnectTimeout, AuthenticateAsync, cancellation).ConfigureAwait(false);
            return session!;

            async Task AuthenticateAsync(Connection connection)
            {
                session = new ControlSession(connection, settings, onEvent);
                var request = new Request { Authenticate = new Authenticate { Secret = secret } };
                Reply reply = await session.AskAsync(request, cancellation).ConfigureAwait(false);
                session.BootId = reply.Authenticated?.BootId ?? throw NavgateException.Malformed("no boot id");
                session.LostTime = reply.Authenticated.LostTime;
            }
        }

        public async Task<Reply> AskAsync(Request request, CancellationToken cancellation)
        {
            cancellation.ThrowIfCancellationRequested();
            var answer = new TaskCompletionSource<Reply>(TaskCreationOptions.RunContinuationsAsynchronously);
            long heard = Interlocked.Read(ref _messageCount);
            Request.BodyOneofCase kind = request.BodyCase;
            ulong id = Send(request, answer);
            using var limit = CancellationTokenSource.CreateLinkedTokenSource(cancellation);
            limit.CancelAfter(TimeSpan.FromSeconds(_settings.AnswerTimeout));
            try
            {
                using CancellationTokenRegistration registration = limit.Token.Register(() => Take(id)?.SetCanceled());
                Reply reply = await answer.Task.ConfigureAwait(false);
                return reply.Reason == Reason.None ? reply : throw new NavgateException(reply.Reason, reply.Detail);
            }
            catch (OperationCanceledException) when (!cancellation.IsCancellationRequested)
            {
                var late = new NavgateException(Failure.TimedOut, $"{kind} got no reply within {_settings.AnswerTimeout} s.");
                // This protocol has no ping, so utter silence is the only sign of a dead peer. A reload is just slow.
                if (Interlocked.Read(ref _messageCount) == heard && kind != Request.BodyOneofCase.Reload)
                {
                    _connection.Close(late);
                }
                throw late;
            }
        }

        public void Dispose() => _connection.Dispose();

        private ulong Send(Request request, TaskCompletionSource<Reply> answer)
        {
            lock (_open)
            {
                if (Ended.IsCompleted)
                {
                    throw new NavgateException(Failure.Closed, $"Not connected. {Ended.Result.Message}", Ended.Result);
                }
                if (_open.Count >= MaxOpenRequests)
                {
                    throw new NavgateException(Failure.Overflow, $"{MaxOpenRequests} requests are open. Await some first.");
                }
                request.Id = ++_lastId;
                _open.Add(request.Id, answer);
                _connection.Send(request);
                return request.Id;
            }
        }

        private TaskCompletionSource<Reply>? Take(ulong id)
        {
            lock (_open)
            {
                return _open.Remove(id, out TaskCompletionSource<Reply>? answer) ? answer : null;
            }
        }

        private void Received(ControlMessage message)
        {
            Interlocked.Increment(ref _messageCount);
            if (message.Event != null)
            {
                _onEvent(message.Event);
            }
            else if (message.Reply is { Id: 0, Reason: not Reason.None } farewell)
            {
                throw new NavgateException(farewell.Reason, farewell.Detail);
            }
            else if (message.Reply != null)
            {
                Take(message.Reply.Id)?.SetResult(message.Reply);
            }
        }

        private void Closed(NavgateException error)
        {
            lock (_open)
            {
                _ended.SetResult(error);
                foreach (TaskCompletionSource<Reply> answer in _open.Values)
                {
                    answer.SetException(error);
                }
                _open.Clear();
            }
        }
    }
}
