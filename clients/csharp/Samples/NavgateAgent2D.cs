#nullable enable
using System.Collections.Generic;
using Godot;
using Point = System.Numerics.Vector2;

namespace Navgate.GodotSample
{
    /// <summary>
    /// Moves its parent Node2D to where one navgate agent is shown, and answers the library's questions from the
    /// navigation map and layers that it is set to.
    /// </summary>
    public partial class NavgateAgent2D : NavigationAgent2D, INavMesh2D
    {
        // Metres.
        private const float SampleDistance = 1;
        private const float ArrivalDistance = 0.01f;

        public GameAgent? Agent { get; private set; }

        /// <summary>Set it before Show if the map has a pixels_per_metre of its own.</summary>
        public Space2D Space { get; set; } = Space2D.Godot;

        public static Point ToPoint(Vector2 vector) => new Point(vector.X, vector.Y);

        public static Vector2 ToGodot(Point point) => new Vector2(point.X, point.Y);

        public void Show(GameAgent agent)
        {
            Agent = agent;
            agent.Ground = Space.ToNavgate(this);
        }

        public bool TrySample(Point position, out Point ground)
        {
            // A map answers no query before its first synchronisation.
            bool isReady = NavigationServer2D.MapGetIterationId(GetNavigationMap()) != 0;
            ground = isReady ? ToPoint(NavigationServer2D.MapGetClosestPoint(GetNavigationMap(), ToGodot(position))) : position;
            return isReady && Point.Distance(position, ground) <= Space.ToGame(SampleDistance);
        }

        public bool TryFindRoute(Point source, Point target, List<Point> corners)
        {
            if (TrySample(target, out Point end))
            {
                Vector2[] route = NavigationServer2D.MapGetPath(GetNavigationMap(), ToGodot(source), ToGodot(end), true, NavigationLayers);
                corners.AddRange(System.Array.ConvertAll(route, ToPoint));
            }
            // The route to an unreachable target ends as near as it can get.
            return corners.Count > 0 && Point.Distance(corners[corners.Count - 1], end) <= Space.ToGame(ArrivalDistance);
        }

        public override void _Process(double delta)
        {
            if (Agent != null)
            {
                GetParent<Node2D>().GlobalPosition = ToGodot(Space.ToGame(Agent.Position));
            }
        }
    }
}
