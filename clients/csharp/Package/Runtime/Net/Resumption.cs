using System;
using System.Threading;
using System.Threading.Tasks;

namespace Navgate
{
    internal static class Resumption
    {
        private const double FirstPause = 0.1;
        private const double LongestPause = 2;

        /// <summary>Repeats an attempt, with growing pauses, until it works, fails for good or time runs out.</summary>
        public static async Task RetryAsync(
            Func<Task> attempt, Func<NavgateException, bool> isPassing, float timeout, CancellationToken cancellation)
        {
            double deadline = LocalClock.Now + timeout;
            // Players who were dropped together should not all come back together.
            var spread = new Random(Guid.NewGuid().GetHashCode());
            for (double pause = FirstPause; ; pause = Math.Min(2 * pause, LongestPause))
            {
                await Task.Delay(TimeSpan.FromSeconds(pause * spread.NextDouble()), cancellation).ConfigureAwait(false);
                try
                {
                    await attempt().ConfigureAwait(false);
                    return;
                }
                catch (NavgateException error) when (isPassing(error) && LocalClock.Now < deadline)
                {
                }
            }
        }
    }
}
