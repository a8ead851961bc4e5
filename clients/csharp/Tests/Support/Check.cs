using System.Runtime.CompilerServices;

namespace Navgate.Tests
{
    internal static class Check
    {
        public const float Patience = 60;

        public static void True(bool condition, [CallerArgumentExpression(nameof(condition))] string what = "")
        {
            if (!condition)
            {
                throw new InvalidOperationException($"not so: {what}");
            }
        }

        public static void Equal<T>(T expected, T actual) =>
            True(EqualityComparer<T>.Default.Equals(expected, actual), $"{actual} is {expected}");

        public static void Near(double expected, double actual, double tolerance) =>
            True(Math.Abs(expected - actual) <= tolerance, $"{actual} is within {tolerance} of {expected}");

        public static void Near(Vector3 expected, Vector3 actual, float tolerance = 0.01f) =>
            True(Vector3.Distance(expected, actual) <= tolerance, $"{actual} is within {tolerance} of {expected}");

        public static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                return error;
            }
            throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
        }

        public static NavgateException Fails(Failure failure, Task task)
        {
            NavgateException error = Throws<NavgateException>(() => task.GetAwaiter().GetResult());
            True(error.Failure == failure, $"{error.Failure} ({error.Message}) is {failure}");
            return error;
        }

        /// <summary>Runs frames until a condition holds.</summary>
        public static void Until(Action frame, Func<bool> condition, [CallerArgumentExpression(nameof(condition))] string what = "")
        {
            double deadline = LocalClock.Now + Patience;
            for (frame(); !condition(); frame())
            {
                True(LocalClock.Now < deadline, what);
                Thread.Sleep(10);
            }
        }

        public static NavgateException UntilClosed(GameClient client)
        {
            NavgateException? error = null;
            client.Closed += closed => error = closed;
            Until(client.Update, () => error != null);
            Equal(ConnectionState.Closed, client.State);
            return error!;
        }

        /// <summary>Time limits that a loaded machine does not reach.</summary>
        public static GameSettings Patient() => new() { ConnectTimeout = Patience, AnswerTimeout = Patience, ResumeTimeout = Patience };

        /// <summary>Once greeted, a second's silence is final.</summary>
        public static GameSettings Impatient() => new() { ConnectTimeout = Patience, PingInterval = 0.25f, AnswerTimeout = 1, ResumeTimeout = 0 };
    }
}
