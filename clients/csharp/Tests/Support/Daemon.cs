using System.Diagnostics;
using System.Text.RegularExpressions;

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

        private static int _keepers;

        private readonly Scratch _folder = new();
        private readonly Dictionary<string, string> _mapVersions = [];
        private readonly Certificate? _tls;
        private readonly string _host;
        private readonly bool _keepsState;
        private Process _process = null!;

        public Daemon(Certificate? tls = null, bool keepsState = false, string host = "127.0.0.1")
        {
            // On an address of its own, no other test can take its ports while it restarts.
            (_tls, _keepsState, _host) = (tls, keepsState, keepsState ? $"127.0.1.{Interlocked.Increment(ref _keepers)}" : host);
            if (tls != null)
            {
                _folder.Write("server.pem", tls.ChainPem);
                _folder.Write("server.key", tls.KeyPem);
            }
            _folder.Write("secret", Secret);
            _folder.Write("grid.obj", GridLevel.ToObj());
            _folder.Write("grid.json", GridManifest);
            _folder.Write("field.obj", "v 0 0 0\nv 0 0 40\nv 40 0 40\nv 40 0 0\nf 1 2 3 4\n");
            _folder.Write("harbour.json", HarbourManifest);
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

        public int WebSocketPort { get; private set; }

        public Endpoint At(int port) => _tls == null ? Endpoint.Plaintext(_host, port) : Endpoint.Tls(_host, port, _tls.Root);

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

        public Google.Protobuf.ByteString Admit(string room, uint player) =>
            Ask(room, new Request { AdmitPlayer = new AdmitPlayer { PlayerId = player } }).Ticket.Ticket_;

        public string MapVersionOf(string room) => _mapVersions[room];

        public Task<GameClient> JoinAsync(string room, uint player, Endpoint? through = null, string? mapVersion = null, GameSettings? settings = null) =>
            GameClient.ConnectAsync(through ?? At(ClientPort), Admit(room, player), mapVersion ?? _mapVersions[room], settings ?? Patient());

        public void Signal(string name) => _folder.Run("sh", $"-c \"kill -{name} {_process.Id}\"");

        /// <summary>Comes back on other ports, with no rooms.</summary>
        public void Restart()
        {
            Kill();
            (ClientPort, ControlPort, WebSocketPort) = (0, 0, 0);
            Start();
        }

        /// <summary>Comes back on the same ports, after SIGKILL or SIGTERM.</summary>
        public void RestartInPlace(bool kills)
        {
            Signal(kills ? "KILL" : "TERM");
            _process.WaitForExit();
            Start();
        }

        public void Dispose()
        {
            Control?.Dispose();
            Kill();
            _folder.Dispose();
        }

        private void Start()
        {
            string host = _host.Contains(':') ? $"[{_host}]" : _host;
            _folder.Write("config.json", $$"""
                {
                  "listen": {
                    {{(_tls == null ? "" : "\"tls\": {\"certificate\": \"server.pem\", \"key\": \"server.key\"},")}}
                    "clients": "{{host}}:{{ClientPort}}", "control": "{{host}}:{{ControlPort}}", "admin": "{{host}}:0",
                    "websocket": "{{host}}:{{WebSocketPort}}"
                  },
                  {{(_keepsState ? "\"state_directory\": \"state\"," : "")}}
                  "control_secret_file": "secret",
                  "limits": {"hello_seconds": 60},
                  "maps": {"grid": "grid.json", "field": "field.obj", "harbour": "harbour.json", "arena": "{{Path.GetFullPath("navdata/arena.json")}}"}
                }
                """);
            string programs = Path.GetFullPath(Environment.GetEnvironmentVariable("NAVGATE_BIN") ?? "build/bin");
            _process = _folder.Start(Path.Combine(programs, "navgated"), "--config config.json");
            (StreamReader log, string said) = (_process.StandardError, "");
            while (!said.Contains("\"event\":\"ready\""))
            {
                said += (log.ReadLine() ?? throw new InvalidOperationException($"navgated ended:\n{said}")) + "\n";
            }
            (ClientPort, ControlPort, WebSocketPort) = (PortOf("clients"), PortOf("control"), PortOf("websocket"));
            Task.Factory.StartNew(log.ReadToEnd, TaskCreationOptions.LongRunning);

            int PortOf(string name) =>
                int.Parse(Regex.Match(said, $"\"{name}\":\"[^\"]*:([0-9]+)\"").Groups[1].Value, System.Globalization.CultureInfo.InvariantCulture);
        }

        private void Kill()
        {
            if (_process is { HasExited: false })
            {
                _process.Kill();
                _process.WaitForExit();
            }
        }
    }
}
