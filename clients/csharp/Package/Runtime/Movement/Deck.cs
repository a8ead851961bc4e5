using System.Collections.Generic;
using System.Numerics;

namespace Navgate
{
    /// <summary>The ground as a rider has it, in its part's frame: the part's own and, unless that glides, the world's round it.</summary>
    internal sealed class Deck : INavMesh
    {
        private const float Underfoot = 0.001f;

        private Part _part = null!;
        private IGround _own = null!;
        private IGround? _shore;

        /// <summary>The result is good until the next call.</summary>
        public Deck Of(Part part, IGround own, IGround? world)
        {
            (_part, _own, _shore) = (part, own, part.IsGliding ? null : world);
            return this;
        }

        public bool TrySample(Vector3 position, out Vector3 ground)
        {
            bool found = _own.TrySample(position, out ground);
            if (_shore == null || (found && Units.FlatDistance(position, ground) <= Underfoot))
            {
                return found;
            }
            Pose pose = _part.PoseAt(0);
            if (!_shore.TrySample(pose.Apply(position), out Vector3 ashore))
            {
                return found;
            }
            ashore = pose.Undo(ashore);
            ground = !found || Vector3.Distance(position, ashore) < Vector3.Distance(position, ground) - Underfoot ? ashore : ground;
            return true;
        }

        public bool TryFindRoute(Vector3 source, Vector3 target, List<Vector3> corners)
        {
            if ((_shore == null || _part.Holds(target)) && _own is INavMesh own && own.TryFindRoute(source, target, corners))
            {
                return true;
            }
            corners.Clear();
            Pose pose = _part.PoseAt(0);
            if (_shore is not INavMesh shore || !shore.TryFindRoute(pose.Apply(source), pose.Apply(target), corners))
            {
                return false;
            }
            for (int i = 0; i < corners.Count; i++)
            {
                corners[i] = pose.Undo(corners[i]);
            }
            return true;
        }
    }
}
