using System;
using System.Threading;
using System.Threading.Tasks;
using Google.Protobuf;
using Navgate.V1;

namespace Navgate
{
    /// <summary>A session that runs in the background. Pings go on while the game is loading a level and calls nothing.</summary>
    internal sealed class TcpSession : GameSession
    {
        private const int QueueCheckMilliseconds = 100;

        private readonly CancellationTokenSource _life = new CancellationTokenSource();
        private volatile Connection? _connection;
        private volatile Connection? _greeted;

        public TcpSession(Endpoint endpoint, ByteString ticket, string mapVersion, GameSettings? settings)
            : base(endpoint, ticket, mapVersion, settings)
        {
        }

        /// <summary>Returns the Welcome, which is also queued.</summary>
        public async Task<Welcome> OpenAsync(CancellationToken cancellation)
        {
            var welcome = new TaskCompletionSource<Welcome>(TaskCreationOptions.RunContinuationsAsynchronously);
            await Connection.OpenAsync(Endpoint, Settings.ConnectTimeout, opened => Greet(opened, welcome), cancellation)
                .ConfigureAwait(false);
            return await welcome.Task.ConfigureAwait(false);
        }

        public override void AcknowledgeWelcome() => _greeted = _connection;

        public override void Send(ClientMessage message) => _greeted?.Send(message);

        public override void Dispose()
        {
            _life.Cancel();
            _connection?.Dispose();
        }

        protected override void SendOnNewest(ClientMessage message) => _connection?.Send(message);

        private Task<Welcome> Greet(Connection connection, TaskCompletionSource<Welcome> welcome)
        {
            double asked = LocalClock.Now;
            var alive = new CancellationTokenSource();
            connection.Send(NewHello());
            connection.Listen(ServerMessage.Parser, Received, Closed);
            return welcome.Task;

            void Received(ServerMessage message)
            {
                Inspect(message, welcome.Task.IsCompleted);
                if (message.Welcome == null)
                {
                    Queue(message, asked, LocalClock.Now);
                    return;
                }
                _connection = connection;
                if (_life.IsCancellationRequested)
                {
                    throw NavgateException.Disposed();
                }
                Queue(message, asked, LocalClock.Now);
                _ = PingAsync(connection, alive.Token);
                welcome.SetResult(message.Welcome);
            }

            void Closed(NavgateException error)
            {
                alive.Cancel();
                if (!welcome.TrySetException(error) && ReportDrop(error))
                {
                    _ = ResumeAsync(error);
                }
            }
        }

        private async Task PingAsync(Connection connection, CancellationToken alive)
        {
            for (long sent = 0; !alive.IsCancellationRequested; sent++)
            {
                await Task.Delay(TimeSpan.FromSeconds(SendPing(LocalClock.Now, sent)), alive).ConfigureAwait(false);
                if (LocalClock.Now - connection.HeardAt >= Settings.AnswerTimeout)
                {
                    connection.Close(NavgateException.Silent());
                }
            }
        }

        private async Task ResumeAsync(NavgateException cause)
        {
            try
            {
                while (!HasRoomToResume)
                {
                    await Task.Delay(QueueCheckMilliseconds, _life.Token).ConfigureAwait(false);
                }
                await new Resumption(cause, LocalClock.Now, Settings.ResumeTimeout)
                    .RetryAsync(() => OpenAsync(_life.Token), IsPassing, _life.Token).ConfigureAwait(false);
            }
            catch (NavgateException error)
            {
                GiveUp(error);
            }
        }
    }
}
