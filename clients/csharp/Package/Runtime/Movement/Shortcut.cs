using System;
using System.Collections.Generic;
using System.Numerics;

namespace Navgate
{
    /// <summary>Finds a way from where a remote agent is shown to a place on its newest move.</summary>
    internal sealed class Shortcut
    {
        private readonly GameSettings _settings;
        private readonly Route _move;
        private readonly Route _oldMove = new Route();
        private readonly List<Vector3> _engineCorners = new List<Vector3>(32);
        private Route _rival = new Route();
        private float _oldProgress;

        /// <param name="settings">For the snap and off-mesh distances.</param>
        /// <param name="move">The agent's newest move, which its owner keeps up to date.</param>
        public Shortcut(GameSettings settings, Route move)
        {
            (_settings, _move) = (settings, move);
        }

        public Route Route { get; private set; } = new Route();

        /// <summary>Keeps the move that is about to be replaced, and how far along it the agent is shown.</summary>
        public void Remember(float progress)
        {
            _oldMove.Load(_move);
            _oldProgress = progress;
        }

        /// <summary>Lays <see cref="Route"/> to the distance <paramref name="meeting"/> along the move.</summary>
        public void Lay(Vector3 shown, bool isOnLink, float progress, float meeting, Footing end, IGround? ground)
        {
            float nearest = _move.Project(shown, Math.Max(0, progress - _settings.SnapDistance), meeting, out float aside);
            Route.Start(shown, _move.IsAirborne || isOnLink);
            AddMove(Route, nearest, end);
            if (ground == null || Route.IsAirborne || aside <= _settings.OffMeshDistance || ground.IsClear(shown, Route.Corner(1)))
            {
                return;
            }
            bool retraces = TryRetrace(shown, end);
            if (retraces)
            {
                (Route, _rival) = (_rival, Route);
            }
            _engineCorners.Clear();
            if (end.IsOnGround && ground is INavMesh mesh && mesh.TryFindRoute(shown, end.Point, _engineCorners))
            {
                _rival.Load(shown, _engineCorners);
                if (!retraces || _rival.Length < Route.Length)
                {
                    (Route, _rival) = (_rival, Route);
                }
            }
        }

        /// <summary>Back along the old move to where the new one left it, if it did.</summary>
        private bool TryRetrace(Vector3 shown, Footing end)
        {
            float least = Math.Max(0, _oldProgress - _settings.SnapDistance);
            float from = _oldMove.Project(shown, least, _oldProgress, out float shownAside);
            float fork = _oldMove.Project(_move.Corner(0), least, from, out float forkAside);
            _rival.Start(shown);
            for (int corner = _oldMove.SegmentAt(from); corner > _oldMove.SegmentAt(fork); corner--)
            {
                _rival.Add(_oldMove.Corner(corner), _oldMove.IsLink(corner));
            }
            _rival.Add(_move.Corner(0), _oldMove.IsLink(_oldMove.SegmentAt(fork)));
            AddMove(_rival, 0, end);
            return !_oldMove.IsAirborne && Math.Max(shownAside, forkAside) <= _settings.OffMeshDistance;
        }

        private void AddMove(Route route, float from, Footing end)
        {
            for (int corner = _move.SegmentAt(from) + 1; corner <= end.Segment; corner++)
            {
                route.Add(_move.Corner(corner), _move.IsLink(corner - 1));
            }
            route.Add(end.Point, _move.IsLink(end.Segment));
        }
    }
}
