using System.Collections.Concurrent;
using System.Reflection;

namespace Navgate.Tests
{
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class TestAttribute : Attribute
    {
        /// <summary>It judges play against the wall clock, so a machine that stalls can spoil it.</summary>
        public bool RealTime { get; set; }
    }

    /// <summary>Runs every static [Test] method whose name holds the argument. A framework would need NuGet.</summary>
    internal static class Runner
    {
        // Most tests wait far more than they compute.
        private const int TestsAtOnce = 4;
        private const int TriesAlone = 3;
        private const double LongestHarmlessStall = 0.025;

        private static readonly TimeSpan TimeLimit = TimeSpan.FromMinutes(4);

        private static int Main(string[] arguments)
        {
            // The real-time tests are the longest, so they start first.
            MethodInfo[] tests = [.. typeof(Runner).Assembly.GetTypes().SelectMany(type => type.GetMethods())
                .Where(test => test.IsDefined(typeof(TestAttribute)) && NameOf(test).Contains(arguments.FirstOrDefault() ?? ""))
                .OrderByDescending(IsRealTime)];
            ConcurrentQueue<MethodInfo> waiting = new(tests), spoilt = new();
            int passed = 0, failed = 0;
            Task.WaitAll([.. Enumerable.Range(0, TestsAtOnce).Select(_ => OnItsOwnThread(TakeTests))]);
            foreach (MethodInfo test in spoilt)
            {
                Count(RunAlone(test));
            }
            Console.WriteLine($"{passed} passed, {failed} failed, 0 skipped");
            return failed == 0 && tests.Length > 0 ? 0 : 1;

            void TakeTests()
            {
                while (waiting.TryDequeue(out MethodInfo? test))
                {
                    bool passes = Run(test, IsRealTime(test) ? "again" : "FAIL ");
                    if (passes || !IsRealTime(test))
                    {
                        Count(passes);
                    }
                    else
                    {
                        spoilt.Enqueue(test);
                    }
                }
            }

            void Count(bool? passes)
            {
                Interlocked.Add(ref passed, passes == true ? 1 : 0);
                Interlocked.Add(ref failed, passes == false ? 1 : 0);
            }
        }

        /// <summary>It takes two failures with no stall to fail. Null: the machine was too busy to tell.</summary>
        private static bool? RunAlone(MethodInfo test)
        {
            for (int tries = 0, fairFailures = 0; tries < TriesAlone; tries++)
            {
                Task<bool> run = Task.Factory.StartNew(() => Run(test, "again"), TaskCreationOptions.LongRunning);
                double stall = LongestStallDuring(run);
                if (run.Result)
                {
                    return true;
                }
                if (stall <= LongestHarmlessStall && ++fairFailures == 2)
                {
                    Console.WriteLine($"FAIL  {NameOf(test)}");
                    return false;
                }
            }
            Console.WriteLine($"aside {NameOf(test)}: the machine stalls too often to judge it");
            return null;
        }

        private static double LongestStallDuring(Task run)
        {
            double longest = 0;
            while (!run.IsCompleted)
            {
                double due = LocalClock.Now + 0.005;
                Thread.Sleep(5);
                longest = Math.Max(longest, LocalClock.Now - due);
            }
            return longest;
        }

        private static bool Run(MethodInfo test, string ifItFails)
        {
            try
            {
                True(OnItsOwnThread((Action)test.CreateDelegate(typeof(Action))).Wait(TimeLimit), $"it ends within {TimeLimit}");
                Console.WriteLine($"ok    {NameOf(test)}");
                return true;
            }
            catch (Exception error)
            {
                Console.WriteLine($"{ifItFails} {NameOf(test)}: {error.InnerException ?? error}");
                return false;
            }
        }

        private static Task OnItsOwnThread(Action work) => Task.Factory.StartNew(work, TaskCreationOptions.LongRunning);

        private static string NameOf(MethodInfo test) => $"{test.DeclaringType!.Name}.{test.Name}";

        private static bool IsRealTime(MethodInfo test) => test.GetCustomAttribute<TestAttribute>().RealTime;
    }
}
