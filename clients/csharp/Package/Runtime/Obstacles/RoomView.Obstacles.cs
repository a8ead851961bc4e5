using System;
using System.Collections.Generic;
using Navgate.V1;

namespace Navgate
{
    public sealed partial class RoomView
    {
        // Several times what a room holds, since those from before a Welcome are kept for a moment.
        private const int MaxObstacles = 65536;

        private readonly List<GameObstacle> _obstacles = new List<GameObstacle>();
        private readonly Dictionary<uint, GameObstacle> _obstaclesById = new Dictionary<uint, GameObstacle>();

        /// <summary>Raised before any move that the obstacle causes, and for each that stands when the player joins.</summary>
        public event Action<GameObstacle>? ObstacleAdded;

        /// <summary>It has a new place, shape or list of profiles. Not raised while it only rides a gliding part.</summary>
        public event Action<GameObstacle>? ObstacleChanged;

        public event Action<GameObstacle>? ObstacleRemoved;

        /// <summary>All that stand, in no order.</summary>
        public IReadOnlyList<GameObstacle> Obstacles => _obstacles;

        /// <summary>Rises whenever one is added or changed.</summary>
        internal int ObstacleChanges { get; private set; }

        public GameObstacle? FindObstacle(uint obstacleId) => _obstaclesById.TryGetValue(obstacleId, out GameObstacle? found) ? found : null;

        private void ChangeObstacles(Obstacles change)
        {
            foreach (uint id in change.Removed)
            {
                RemoveObstacle(FindObstacle(id));
            }
            foreach (Obstacle description in change.Set)
            {
                SetObstacle(description);
            }
        }

        private void SetObstacle(Obstacle description)
        {
            if (FindObstacle(description.ObstacleId) is GameObstacle known)
            {
                bool differs = !description.Shape.Equals(known.Description.Shape) || !description.IgnoredBy.Equals(known.Description.IgnoredBy)
                    || description.BlocksSight != known.Description.BlocksSight;
                known.Describe(description);
                known.IsConfirmed = true;
                if (differs)
                {
                    ObstacleChanges++;
                    ObstacleChanged?.Invoke(known);
                }
            }
            else if (_obstacles.Count < MaxObstacles)
            {
                var obstacle = new GameObstacle(this, description) { IsConfirmed = true, Index = _obstacles.Count };
                _obstacles.Add(obstacle);
                _obstaclesById.Add(obstacle.Id, obstacle);
                ObstacleChanges++;
                ObstacleAdded?.Invoke(obstacle);
            }
        }

        private void RemoveObstacle(GameObstacle? obstacle)
        {
            if (obstacle != null)
            {
                GameObstacle last = _obstacles[_obstacles.Count - 1];
                (_obstacles[obstacle.Index], last.Index) = (last, obstacle.Index);
                _obstacles.RemoveAt(_obstacles.Count - 1);
                _obstaclesById.Remove(obstacle.Id);
                ObstacleRemoved?.Invoke(obstacle);
            }
        }

        // Those that still stand after a resume are kept, so that the engine need not carve them again.
        private void RemoveUnconfirmedObstacles()
        {
            for (int i = _obstacles.Count - 1; i >= 0; i--)
            {
                if (!_obstacles[i].IsConfirmed)
                {
                    RemoveObstacle(_obstacles[i]);
                }
            }
        }
    }
}
