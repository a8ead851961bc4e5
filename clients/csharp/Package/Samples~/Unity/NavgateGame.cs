#nullable enable
using System;
using System.Collections.Generic;
using UnityEngine;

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
        [SerializeField] private string _mapVersion = "";
        // The player's. Obstacles that it walks through are not carved.
        [SerializeField] private string _profile = "default";

        private GameClient? _client;
        private OwnAgent? _player;
        private string _ticket = "";
        private bool _joining;

        private void OnGUI()
        {
            if (_joining || _client is { State: not ConnectionState.Closed })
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
                GameClient client = await GameClient.ConnectAsync(
                    Endpoint.Plaintext(_host, _port), Tickets.Parse(_ticket), _mapVersion.Trim());
                // Unity's equality: the object was destroyed during the wait.
                if (this == null)
                {
                    client.Dispose();
                    return;
                }
                client.Room.AgentAdded += Add;
                client.Room.AgentRemoved += Remove;
                client.Room.ObstacleAdded += Carve;
                client.Room.ObstacleChanged += Carve;
                client.Room.ObstacleRemoved += Uncarve;
                client.Closed += OnClosed;
                _client = client;
            }
            catch (Exception error) when (error is NavgateException or FormatException)
            {
                Debug.LogError(error.Message);
            }
            finally
            {
                _joining = false;
            }
        }

        private void Update()
        {
            if (_player != null && Input.GetMouseButtonDown(0)
                && Physics.Raycast(Camera.main.ScreenPointToRay(Input.mousePosition), out RaycastHit hit))
            {
                _player.WalkTo(NavgateAgent.ToPoint(hit.point));
            }
            _client?.Update();
        }

        private void OnDestroy() => _client?.Dispose();

        private void Add(GameAgent agent)
        {
            _views[agent] = Instantiate(_agentPrefab, NavgateAgent.ToUnity(agent.Position), Quaternion.identity);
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
                _carvers[obstacle] = NavgateObstacle.Carve(obstacle);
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
