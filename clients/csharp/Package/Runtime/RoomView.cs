using System;
using System.Collections.Generic;
using System.Numerics;
using Navgate.V1;
using Quaternion = System.Numerics.Quaternion;

namespace Navgate
{
    /// <summary>The room as one player knows it. It has no sockets and no clock of its own.</summary>
    public sealed partial class RoomView
    {
        private const int MaxParts = 4096;

        private readonly List<Part> _parts = new List<Part>();
        private readonly Dictionary<string, Part> _partsByName = new Dictionary<string, Part>();
        private readonly Dictionary<string, Placement> _placements = new Dictionary<string, Placement>();
        private readonly List<GameAgent> _agents = new List<GameAgent>();
        private readonly Dictionary<uint, GameAgent> _byId = new Dictionary<uint, GameAgent>();
        private readonly Action<ClientMessage> _send;
        private readonly ClientMessage _outgoing = new ClientMessage();
        private uint _sequence;

        internal RoomView(Welcome welcome, GameSettings settings, Action<ClientMessage> send)
        {
            (PlayerId, Map, Settings, _send) = (welcome.PlayerId, welcome.RoomMap, settings, send);
            PlaceParts();
        }

        /// <summary>An agent came into view. One that changes hands to or from this player is removed and added.</summary>
        public event Action<GameAgent>? AgentAdded;

        public event Action<GameAgent>? AgentRemoved;

        /// <summary>
        /// A door, a part or the whole map changed. Change the engine's navmesh to match; for a new map version,
        /// then call <see cref="GameClient.ConfirmMap"/>.
        /// </summary>
        public event Action<RoomMap>? MapChanged;

        public uint PlayerId { get; }

        public RoomMap Map { get; private set; }

        public GameSettings Settings { get; }

        public ServerClock Clock { get; } = new ServerClock();

        /// <summary>For agents with no <see cref="GameAgent.Ground"/> of their own.</summary>
        public IGround? Ground { get; set; }

        /// <summary>Everyone in view. Walk it by index: <c>foreach</c> over an interface allocates.</summary>
        public IReadOnlyList<GameAgent> Agents => _agents;

        /// <summary>Those that the game has added, and any other that the battle server has placed.</summary>
        public IReadOnlyList<Part> Parts => _parts;

        internal bool IsConnected { get; private set; }

        /// <summary>Local seconds at this frame.</summary>
        internal double Now { get; private set; }

        /// <summary>Seconds since the frame before.</summary>
        internal float FrameTime { get; private set; }

        public GameAgent? Find(uint agentId) => _byId.TryGetValue(agentId, out GameAgent? agent) ? agent : null;

        public Part? FindPart(string name) => _partsByName.TryGetValue(name, out Part? part) ? part : null;

        /// <summary>Tells the library of a part that may move, so that the player's agent is predicted on it.</summary>
        /// <param name="name">As in the map's manifest.</param>
        /// <param name="position">Where the manifest puts it. The server tells only of other places.</param>
        /// <param name="rotation">The same.</param>
        /// <param name="ground">In the part's own frame: as if it stood at the origin, unturned.</param>
        public Part AddPart(string name, Vector3 position, Quaternion rotation, IGround? ground)
        {
            var home = new Pose(Units.Checked(position, nameof(position)), Pose.IsRotation(rotation)
                ? Quaternion.Normalize(rotation)
                : throw new ArgumentException($"{rotation} must be a unit quaternion.", nameof(rotation)));
            Part part = FindPart(string.IsNullOrEmpty(name) ? throw new ArgumentException("A part needs a name.", nameof(name)) : name) ?? NewPart(name, home);
            (part.Home, part.Ground) = (home, ground);
            PlaceParts();
            return part;
        }

        internal void BeginFrame(double now)
        {
            FrameTime = Now > 0 ? (float)(now - Now) : 0;
            Now = now;
            Clock.Advance(now);
            foreach (Part part in _parts)
            {
                part.Advance();
            }
            foreach (GameAgent agent in _agents)
            {
                (agent as OwnAgent)?.Predict();
            }
        }

        internal void EndFrame()
        {
            foreach (GameAgent agent in _agents)
            {
                agent.EndFrame();
            }
        }

        internal void Disconnect() => IsConnected = false;

        /// <summary>Returns the request's sequence.</summary>
        internal uint Send(MoveBegin request)
        {
            _sequence = (_sequence % uint.MaxValue) + 1;
            request.Sequence = _sequence;
            _outgoing.MoveBegin = request;
            _send(_outgoing);
            return _sequence;
        }

        internal void Receive(ServerMessage message, double asked, double received)
        {
            switch (message.BodyCase)
            {
                case ServerMessage.BodyOneofCase.Welcome:
                    Clock.AddSample(asked, message.Welcome.ServerTime, received);
                    StartOver(message.Welcome);
                    break;
                case ServerMessage.BodyOneofCase.Pong:
                    Clock.AddSample(asked, message.Pong.ServerTime, received);
                    RemoveUnconfirmed();
                    RemoveUnconfirmedObstacles();
                    break;
                case ServerMessage.BodyOneofCase.Agent:
                    Describe(message.Agent);
                    break;
                case ServerMessage.BodyOneofCase.Move:
                    Find(message.Move.AgentId)?.Apply(message.Move);
                    break;
                case ServerMessage.BodyOneofCase.MoveRejected:
                    (Find(message.MoveRejected.AgentId) as OwnAgent)?.Reject(message.MoveRejected);
                    break;
                case ServerMessage.BodyOneofCase.AgentGone:
                    Remove(Find(message.AgentGone.AgentId));
                    break;
                case ServerMessage.BodyOneofCase.RoomMap:
                    SetMap(message.RoomMap);
                    break;
                case ServerMessage.BodyOneofCase.Obstacles:
                    ChangeObstacles(message.Obstacles);
                    break;
                default:
                    // A newer server may send more than this library knows of.
                    break;
            }
        }

        private void StartOver(Welcome welcome)
        {
            IsConnected = true;
            foreach (GameAgent agent in _agents)
            {
                agent.IsConfirmed = false;
            }
            _obstacles.ForEach(obstacle => obstacle.IsConfirmed = false);
            SetMap(welcome.RoomMap);
        }

        // The agents in view follow a Welcome at once, so by the first Pong all have been named.
        private void RemoveUnconfirmed()
        {
            for (int i = _agents.Count - 1; i >= 0; i--)
            {
                if (!_agents[i].IsConfirmed)
                {
                    Remove(_agents[i]);
                }
            }
        }

        private void SetMap(RoomMap map)
        {
            if (!map.Equals(Map))
            {
                Map = map;
                PlaceParts();
                MapChanged?.Invoke(map);
            }
        }

        private Part NewPart(string name, in Pose pose)
        {
            var part = new Part(this, name, pose);
            _parts.Add(part);
            _partsByName.Add(name, part);
            part.Advance();
            return part;
        }

        private void PlaceParts()
        {
            _placements.Clear();
            foreach (Placement placement in Map.Placements)
            {
                _placements[placement.Part] = placement;
                if (FindPart(placement.Part) == null && placement.Part.Length > 0 && _parts.Count < MaxParts)
                {
                    NewPart(placement.Part, new Pose(placement.FromPosition ?? placement.Position, placement.FromRotation ?? placement.Rotation));
                }
            }
            foreach (Part part in _parts)
            {
                _placements.TryGetValue(part.Name, out Placement? placement);
                part.IsRemoved = placement is { Removed: true };
                if (part.Differs(placement))
                {
                    foreach (GameAgent agent in _agents)
                    {
                        agent.BeforePlacement(part, placement is { Duration: > 0 });
                    }
                    part.Place(placement);
                }
            }
        }

        private void Describe(Agent description)
        {
            bool isOwn = description.Owner == PlayerId;
            GameAgent? known = Find(description.AgentId);
            if (known != null && (known is OwnAgent) == isOwn)
            {
                known.Describe(description);
                return;
            }
            Remove(known);
            GameAgent agent = isOwn ? new OwnAgent(this, description) : new RemoteAgent(this, description);
            _agents.Add(agent);
            _byId.Add(agent.Id, agent);
            AgentAdded?.Invoke(agent);
        }

        private void Remove(GameAgent? agent)
        {
            if (agent != null)
            {
                _agents.Remove(agent);
                _byId.Remove(agent.Id);
                agent.Leave();
                AgentRemoved?.Invoke(agent);
            }
        }
    }
}
