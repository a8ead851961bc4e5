#nullable enable
using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.AI;
using Point = System.Numerics.Vector3;

namespace Navgate.UnitySample
{
    /// <summary>
    /// Shows one navgate agent, and answers the library's questions from Unity's navmesh. The NavMeshAgent gives
    /// the agent type, areas, base offset and turning speed; it is disabled, since the library does the moving.
    /// </summary>
    [RequireComponent(typeof(NavMeshAgent))]
    public sealed class NavgateAgent : MonoBehaviour, INavMesh
    {
        private const float SampleDistance = 1;
        private const int AreaCount = 32;

        private readonly Vector3[] _corners = new Vector3[1024];

        // For NavMeshPlus, whose navmesh lies in x and y.
        [SerializeField] private bool _is2D;
        // The costs in the daemon's profile, if it has any. They replace the project's.
        [SerializeField] private AreaCost[] _profileCosts = Array.Empty<AreaCost>();

        private NavMeshQueryFilter _filter;
        private NavMeshAgent _body = null!;
        private NavMeshPath _path = null!;

        public GameAgent? Agent { get; private set; }

        public bool Is2D => _is2D;

        private NavMeshQueryFilter Filter
        {
            get
            {
                (_filter.agentTypeID, _filter.areaMask) = (_body.agentTypeID, _body.areaMask);
                return _filter;
            }
        }

        public static Point ToPoint(Vector3 vector, bool is2D = false) =>
            is2D ? new Point(vector.x, -vector.z, vector.y) : new Point(vector.x, vector.y, vector.z);

        public static Vector3 ToUnity(Point point, bool is2D = false) =>
            is2D ? new Vector3(point.X, point.Z, -point.Y) : new Vector3(point.X, point.Y, point.Z);

        public void Show(GameAgent agent)
        {
            Agent = agent;
            agent.Ground = this;
        }

        public bool TrySample(Point position, out Point ground)
        {
            bool found = NavMesh.SamplePosition(ToUnity(position, _is2D), out NavMeshHit hit, SampleDistance, Filter);
            ground = ToPoint(hit.position, _is2D);
            return found;
        }

        public bool TryFindRoute(Point source, Point target, List<Point> corners)
        {
            if (!NavMesh.CalculatePath(ToUnity(source, _is2D), ToUnity(target, _is2D), Filter, _path)
                || _path.status != NavMeshPathStatus.PathComplete)
            {
                return false;
            }
            int count = _path.GetCornersNonAlloc(_corners);
            for (int i = 0; i < count; i++)
            {
                corners.Add(ToPoint(_corners[i], _is2D));
            }
            return count < _corners.Length;
        }

        private void Awake()
        {
            _path = new NavMeshPath();
            _body = GetComponent<NavMeshAgent>();
            _body.enabled = false;
            // A filter takes every area to cost 1, whatever the project's settings say.
            for (int area = 0; area < AreaCount; area++)
            {
                _filter.SetAreaCost(area, Math.Max(1, NavMesh.GetAreaCost(area)));
            }
            foreach (AreaCost given in _profileCosts)
            {
                _filter.SetAreaCost(given.Area, Math.Max(1, given.Cost));
            }
        }

        private void LateUpdate()
        {
            if (Agent == null)
            {
                return;
            }
            transform.position = ToUnity(Agent.Position + (Point.UnitY * _body.baseOffset), _is2D);
            if (!_is2D)
            {
                transform.rotation = Quaternion.RotateTowards(
                    transform.rotation, Quaternion.LookRotation(ToUnity(Agent.Facing)), _body.angularSpeed * Time.deltaTime);
            }
        }

        [Serializable]
        public struct AreaCost
        {
            public int Area;
            public float Cost;
        }
    }
}
