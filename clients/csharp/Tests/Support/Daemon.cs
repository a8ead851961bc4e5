using System.Diagnostics;
using System.Text.Json.Nodes;

namespace Navgate.Tests
{
    /// <summary>The real daemon on loopback, with the maps "grid", "field", "harbour" and "arena", and a control client for it.</summary>
    internal sealed class Daemon : IDisposable
    {
        public const string Secret = "a secret that is long enough for any daemon";

        private const string GridManifest = """
            {"parts": [{"name": "grid", "file": "grid.obj"}], "links": [{"start": [13, 0, 23], "end": [13, 0, 27]}]}
            """;

        // The grid twice: as a shore, and as a deck that is welded to it.
        private const string HarbourManifest = """
            {"weld": 0.1, "parts": [{"name": "shore", "file": "grid.obj"}, {"name": "deck", "file": "grid.obj", "position": [48, 0, 0]}]}
            """;

        private readonly DirectoryInfo _folder = Directory.CreateTempSubdirectory("navgate");
        private readonly Dictionary<string, string> _mapVersions = [];
        private readonly Authority? _tls;
        private readonly JsonObject _config;
        private Process _process = null!;

        public Daemon(Authority? tls = null, bool keepsState = false)
        {
            _tls = tls;
            var listen = new JsonObject { ["clients"] = "127.0.0.1:0", ["control"] = "127.0.0.1:0", ["admin"] = "127.0.0.1:0" };
            if (tls != null)
            {
                Write("server.pem", tls.ServerCertificate.ExportCertificatePem());
                Write("server.key", tls.ServerKeyPem);
                listen["tls"] = new JsonObject { ["certificate"] = "server.pem", ["key"] = "server.key" };
            }
            Write("secret", Secret);
            Write("grid.obj", GridLevel.ToObj());
            Write("grid.json", GridManifest);
            Write("field.obj", "v 0 0 0\nv 0 0 40\nv 40 0 40\nv 40 0 0\nf 1 2 3 4\n");
            Write("harbour.json", HarbourManifest);
            _config = new JsonObject
            {
                ["listen"] = listen,
                ["control_secret_file"] = "secret",
                ["maps"] = new JsonObject { ["grid"] = "grid.json", ["field"] = "field.obj", ["harbour"] = "harbour.json", ["arena"] = Path.GetFullPath("navdata/arena.json") },
            };
            if (keepsState)
            {
                _config["state_directory"] = "state";
            }
            try
            {
                Start();
                Control = ControlClient.ConnectAsync(At(ControlPort), Secret, Patient()).Result;
            }
            catch
            {
                Dispose();
                throw;
            }
        }

        public ControlClient Control { get; }

        public int ClientPort { get; private set; }

        public int ControlPort { get; private set; }

        public Endpoint At(int port) => _tls == null ? Endpoint.Plaintext("127.0.0.1", port) : Endpoint.Tls("127.0.0.1", port, _tls.Root);

        public Reply Ask(string room, Request request)
        {
            request.Room = room;
            return Control.SendAsync(request).GetAwaiter().GetResult();
        }

        public void CreateRoom(string room, string map)
        {
            _mapVersions[room] = Ask(room, new Request { CreateRoom = new CreateRoom { Map = map } }).RoomMap.MapVersion;
            Ask(room, new Request { WatchRoom = new Empty() });
        }

        public void Spawn(string room, uint agent, uint owner, Vector3 position) =>
            Ask(room, new Request { SpawnAgent = new SpawnAgent { AgentId = agent, Owner = owner, Position = position.ToWire(), Speed = 5000 } });

        public Vector3 PositionOf(string room, uint agent, ulong time = 0) =>
            Ask(room, new Request { GetPositions = new GetPositions { AgentIds = { agent }, Time = time } }).Positions.Positions_[0].ToMetres();

        public Task<GameClient> JoinAsync(string room, uint player, Endpoint? through = null, string? mapVersion = null) => GameClient.ConnectAsync(
            through ?? At(ClientPort), Ask(room, new Request { AdmitPlayer = new AdmitPlayer { PlayerId = player } }).Ticket.Ticket_,
            mapVersion ?? _mapVersions[room], Patient());

        /// <summary>Comes back on other ports, with no rooms.</summary>
        public void Restart()
        {
            Kill();
            Start();
        }

        /// <summary>Comes back on the same ports, after SIGKILL or SIGTERM.</summary>
        public void RestartInPlace(bool kills)
        {
            using Process signal = Process.Start("sh", ["-c", $"kill -{(kills ? "KILL" : "TERM")} {_process.Id}"]);
            _process.WaitForExit();
            _config["listen"]!["clients"] = $"127.0.0.1:{ClientPort}";
            _config["listen"]!["control"] = $"127.0.0.1:{ControlPort}";
            Start();
        }

        public void Dispose()
        {
            Control?.Dispose();
            Kill();
            _folder.Delete(true);
        }

        private void Write(string name, string text) => File.WriteAllText(Path.Combine(_folder.FullName, name), text);

        private void Start()
        {
            Write("config.json", _config.ToJsonString());
            string program = Path.Combine(Environment.GetEnvironmentVariable("NAVGATE_BIN") ?? "build/bin", "navgated");
            _process = Process.Start(new ProcessStartInfo(program, ["--config", Path.Combine(_folder.FullName, "config.json")])
            {
                RedirectStandardError = true,
            })!;
            for (string log = ""; ;)
            {
                string line = _process.StandardError.ReadLine() ?? throw new InvalidOperationException($"navgated ended:\n{log}");
                log += line + "\n";
                if (line.StartsWith('{') && JsonNode.Parse(line) is JsonNode entry && (string?)entry["event"] == "ready")
                {
                    (ClientPort, ControlPort) = (PortOf(entry["clients"]!), PortOf(entry["control"]!));
                    _ = _process.StandardError.ReadToEndAsync();
                    return;
                }
            }

            static int PortOf(JsonNode address) => System.Net.IPEndPoint.Parse((string)address!).Port;
        }

        private void Kill()
        {
            _process?.Kill();
            _process?.WaitForExit();
        }
    }
}
