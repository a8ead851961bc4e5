#nullable enable
using Navgate.V1;
using UnityEngine;
using UnityEngine.AI;
using Point = System.Numerics.Vector3;
using Quaternion = UnityEngine.Quaternion;

namespace Navgate.UnitySample
{
    /// <summary>
    /// Carves one navgate obstacle out of Unity's navmesh. Unity carves only boxes and capsules, so any other
    /// shape gets a thin box along each side. Unity grows them by the baked agent radius, as the daemon does
    /// by the profile's.
    /// </summary>
    public sealed class NavgateObstacle : MonoBehaviour
    {
        private const float SideThickness = 0.02f;
        // Above and below the centre, for a shape with no height of its own.
        private const float UsualHeight = 1;

        private GameObstacle? _obstacle;
        private bool _is2D;

        public static NavgateObstacle Carve(GameObstacle obstacle, bool is2D)
        {
            NavgateObstacle view = new GameObject($"Obstacle {obstacle.Id}").AddComponent<NavgateObstacle>();
            (view._obstacle, view._is2D) = (obstacle, is2D);
            view.LateUpdate();
            view.AddCarvers(obstacle);
            return view;
        }

        private void AddCarvers(GameObstacle obstacle)
        {
            Shape shape = obstacle.Description.Shape;
            float height = 2 * (shape.Height == 0 ? UsualHeight : shape.Height / 1000f);
            if (shape.Width != 0)
            {
                AddBox(Point.Zero, Point.UnitZ, new Vector3(shape.Width / 1000f, height, shape.Length / 1000f));
            }
            // A capsule is at least as tall as it is wide, so a wide one would carve other floors.
            else if (shape.Radius != 0 && shape.HalfAngleDegrees % 180 == 0 && shape.Radius / 500f <= height)
            {
                NavMeshObstacle capsule = AddCarver(Point.Zero, Point.UnitZ, NavMeshObstacleShape.Capsule);
                (capsule.radius, capsule.height) = (shape.Radius / 1000f, height);
            }
            else
            {
                for (int i = 0; i < obstacle.Corners.Count; i++)
                {
                    (Point from, Point to) = (obstacle.Corners[i], obstacle.Corners[(i + 1) % obstacle.Corners.Count]);
                    AddBox((from + to) / 2, to - from, new Vector3(SideThickness, height, Point.Distance(from, to)));
                }
            }
        }

        private void AddBox(Point centre, Point forward, Vector3 size) => AddCarver(centre, forward, NavMeshObstacleShape.Box).size = size;

        private NavMeshObstacle AddCarver(Point centre, Point forward, NavMeshObstacleShape shape)
        {
            NavMeshObstacle carver = new GameObject("Carver").AddComponent<NavMeshObstacle>();
            carver.transform.SetParent(transform, false);
            carver.transform.localPosition = NavgateAgent.ToUnity(centre);
            carver.transform.localRotation = Quaternion.LookRotation(NavgateAgent.ToUnity(forward));
            // Otherwise Unity waits until it has stood for half a second.
            (carver.shape, carver.carving, carver.carveOnlyStationary) = (shape, true, false);
            return carver;
        }

        private void LateUpdate()
        {
            if (_obstacle != null)
            {
                System.Numerics.Quaternion turn = _obstacle.Rotation;
                transform.position = NavgateAgent.ToUnity(_obstacle.Position, _is2D);
                transform.rotation = Quaternion.Euler(_is2D ? -90 : 0, 0, 0) * new Quaternion(turn.X, turn.Y, turn.Z, turn.W);
            }
        }
    }
}
