using System.Numerics;

namespace Navgate
{
    // An engine carves late, or not at all. A claim from inside an obstacle would fail, so a route of the engine's
    // that crosses one is not walked, and the server's is awaited.
    public sealed partial class OwnAgent
    {
        private int _obstacleChangesSeen;

        private bool RouteCrossesObstacle()
        {
            Route route = _prediction.Route;
            Pose frame = Frame;
            Vector3 from = frame.Apply(_prediction.Position);
            for (int corner = _prediction.Segment + 1; corner < route.Count && Room.Obstacles.Count > 0; corner++)
            {
                Vector3 to = frame.Apply(route.Corner(corner));
                for (int i = 0; i < Room.Obstacles.Count; i++)
                {
                    if (Room.Obstacles[i].IsInTheWay(from, to) && Room.Obstacles[i].Blocks(Description.Profile))
                    {
                        return true;
                    }
                }
                from = to;
            }
            return false;
        }

        /// <summary>The server's route may be another, which the new obstacle has not cut.</summary>
        private void WalkAgainIfCut()
        {
            if (_obstacleChangesSeen != Room.ObstacleChanges && _mode == Mode.Walking && _intent.IsRouted
                && _prediction.IsMoving && !_waiting.Exists && RouteCrossesObstacle())
            {
                _waiting = _intent;
            }
            _obstacleChangesSeen = Room.ObstacleChanges;
        }
    }
}
