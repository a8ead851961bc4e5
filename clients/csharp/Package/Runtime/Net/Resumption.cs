using System;
using System.Threading;
using System.Threading.Tasks;

namespace Navgate
{
    /// <summary>When to try again after one drop. Times are local seconds.</summary>
    internal sealed class Resumption
    {
        private const double PromptPause = 0.1;
        private const double LongestPause = 2;
        private const double ShareOfTimeAway = 0.25;

        private readonly double _droppedAt;
        private readonly float _timeout;
        // Players who were dropped together should not all come back together.
        private readonly Random _spread = new Random(Guid.NewGuid().GetHashCode());
        private bool _triesAtOnce;

        public Resumption(NavgateException cause, double droppedAt, float timeout)
        {
            // A daemon that hands over paces its farewells, and its successor is already listening.
            (_droppedAt, _timeout, _triesAtOnce) = (droppedAt, timeout, cause.Reason == V1.Reason.Moved);
        }

        /// <summary>Repeats an attempt until it works, fails for good or time runs out.</summary>
        public async Task RetryAsync(Func<Task> attempt, Func<NavgateException, bool> isPassing, CancellationToken cancellation)
        {
            while (true)
            {
                await Task.Delay(TimeSpan.FromSeconds(NextPause(LocalClock.Now)), cancellation).ConfigureAwait(false);
                try
                {
                    await attempt().ConfigureAwait(false);
                    return;
                }
                catch (NavgateException error) when (isPassing(error) && HasTimeAt(LocalClock.Now))
                {
                }
            }
        }

        /// <summary>It grows with the time away and not with the attempts, so that a short outage is followed by a short wait.</summary>
        public double NextPause(double now)
        {
            double most = _triesAtOnce ? 0 : Math.Clamp((now - _droppedAt) * ShareOfTimeAway, PromptPause, LongestPause);
            _triesAtOnce = false;
            return most * _spread.NextDouble();
        }

        public bool HasTimeAt(double now) => now - _droppedAt < _timeout;
    }
}
