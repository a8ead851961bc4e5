using System.Diagnostics;

namespace Navgate.Tests
{
    /// <summary>A temporary folder, and programs that run in it.</summary>
    internal sealed class Scratch : IDisposable
    {
        private readonly string _folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), $"navgate-{Guid.NewGuid()}")).FullName;

        public void Write(string name, string text) => File.WriteAllText(Path.Combine(_folder, name), text);

        public string Read(string name) => File.ReadAllText(Path.Combine(_folder, name));

        /// <summary>The caller reads its standard error.</summary>
        public Process Start(string program, string arguments) =>
            Process.Start(new ProcessStartInfo(program, arguments) { WorkingDirectory = _folder, UseShellExecute = false, RedirectStandardError = true });

        public void Run(string program, string arguments)
        {
            using Process process = Start(program, arguments);
            string errors = process.StandardError.ReadToEnd();
            process.WaitForExit();
            True(process.ExitCode == 0, $"{program} {arguments} works: {errors}");
        }

        public void Dispose() => Directory.Delete(_folder, true);
    }
}
