#nullable enable
using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.AI;

namespace Navgate.UnitySample
{
    /// <summary>Joins a room, shows a prefab for each agent in view, carves obstacles, and walks the player's own to a click.</summary>
    public sealed class NavgateGame : MonoBehaviour
    {
        private readonly Dictionary<GameAgent, NavgateAgent> _views = new Dictionary<GameAgent, NavgateAgent>();
        private readonly Dictionary<GameObstacle, NavgateObstacle> _carvers = new Dictionary<GameObstacle, NavgateObstacle>();

        [SerializeField] private NavgateAgent _agentPrefab = null!;
        [SerializeField] private string _host = "127.0.0.1";
        [SerializeField] private int _port = 7400;
        // Used instead of the host and port if it is set, as it must be in WebGL.
        [SerializeField] private string _webSocketUrl = "";
        [SerializeField] private string _mapVersion = "";
        // The player's. Obstacles that it walks through are not carved.
        [SerializeField] private string _profile = "default";

        private WebSocketJoin? _webJoin;
        private GameClient? _client;
        private OwnAgent? _player;
        private string _ticket = "";
        private bool _joining;

        private static IWebSocketAdapter OpenWebSocket(Uri url) =>
#if UNITY_WEBGL && !UNITY_EDITOR
            new BrowserWebSocket(url);
#else
            new SystemWebSocket(url);
#endif

        private void OnGUI()
        {
            if (_joining || _webJoin != null || _client is { State: not ConnectionState.Closed })
            {
                return;
            }
            // A real game gets its ticket from its battle server.
            _ticket = GUILayout.TextField(_ticket, GUILayout.Width(400));
            if (GUILayout.Button("Join with this ticket"))
            {
                Join();
            }
        }

        private async void Join()
        {
            _joining = true;
            // Otherwise a window without focus stops, and shows nobody moving.
            Application.runInBackground = true;
            try
            {
                if (_webSocketUrl.Length > 0)
                {
                    _webJoin = GameClient.Join(Endpoint.WebSocket(_webSocketUrl), OpenWebSocket, Tickets.Parse(_ticket), _mapVersion.Trim());
                    return;
                }
                GameClient client = await GameClient.ConnectAsync(
                    Endpoint.Plaintext(_host, _port), Tickets.Parse(_ticket), _mapVersion.Trim());
                // Unity's equality: the object was destroyed during the wait.
                if (this == null)
                {
                    client.Dispose();
                    return;
                }
                Play(client);
            }
            catch (Exception error) when (error is NavgateException or FormatException or ArgumentException)
            {
                Debug.LogError(error.Message);
            }
            finally
            {
                _joining = false;
            }
        }

        private void PollJoin()
        {
            try
            {
                if (_webJoin?.Poll() is GameClient client)
                {
                    _webJoin = null;
                    Play(client);
                }
            }
            catch (NavgateException error)
            {
                _webJoin = null;
                Debug.LogError(error.Message);
            }
        }

        private void Play(GameClient client)
        {
            // The room lists the scene's obstacles too, unless the battle server has removed them, and may have moved them.
            foreach (NavMeshObstacle inScene in FindObjectsOfType<NavMeshObstacle>())
            {
                inScene.carving = false;
            }
            client.Room.AgentAdded += Add;
            client.Room.AgentRemoved += Remove;
            client.Room.ObstacleAdded += Carve;
            client.Room.ObstacleChanged += Carve;
            client.Room.ObstacleRemoved += Uncarve;
            client.Closed += OnClosed;
            _client = client;
        }

        private void Update()
        {
            PollJoin();
            if (_player != null && Input.GetMouseButtonDown(0))
            {
                WalkToPointer(_player);
            }
            _client?.Update();
        }

        private void WalkToPointer(OwnAgent player)
        {
            if (_agentPrefab.Is2D)
            {
                Vector3 pointer = Camera.main.ScreenToWorldPoint(Input.mousePosition);
                player.WalkTo(new Space2D(1, player.Position.Y).ToNavgate(new System.Numerics.Vector2(pointer.x, pointer.y)));
            }
            else if (Physics.Raycast(Camera.main.ScreenPointToRay(Input.mousePosition), out RaycastHit hit))
            {
                player.WalkTo(NavgateAgent.ToPoint(hit.point));
            }
        }

        private void OnDestroy()
        {
            _webJoin?.Dispose();
            _client?.Dispose();
        }

        private void Add(GameAgent agent)
        {
            _views[agent] = Instantiate(_agentPrefab, NavgateAgent.ToUnity(agent.Position, _agentPrefab.Is2D), Quaternion.identity);
            _views[agent].Show(agent);
            if (agent is OwnAgent own)
            {
                _player = own;
                own.Refused += (_, strategy, reason) => Debug.Log($"{strategy} was refused: {reason}");
            }
        }

        private void Remove(GameAgent agent)
        {
            Destroy(_views[agent].gameObject);
            _views.Remove(agent);
            _player = agent == _player ? null : _player;
        }

        private void Carve(GameObstacle obstacle)
        {
            Uncarve(obstacle);
            if (obstacle.Blocks(_profile))
            {
                _carvers[obstacle] = NavgateObstacle.Carve(obstacle, _agentPrefab.Is2D);
            }
        }

        private void Uncarve(GameObstacle obstacle)
        {
            if (_carvers.Remove(obstacle, out NavgateObstacle carver))
            {
                Destroy(carver.gameObject);
            }
        }

        private void OnClosed(NavgateException error)
        {
            Debug.LogError(error.Message);
            foreach (GameAgent agent in new List<GameAgent>(_views.Keys))
            {
                Remove(agent);
            }
            new List<GameObstacle>(_carvers.Keys).ForEach(Uncarve);
            _client = null;
        }
    }
}
