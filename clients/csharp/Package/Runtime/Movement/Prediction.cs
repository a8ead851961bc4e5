using System;
using System.Collections.Generic;
using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    /// <summary>
    /// Where the player's own agent is on the player's own clock: the position that is claimed. It never moves
    /// faster than the server would allow, whatever the frame rate.
    /// </summary>
    internal sealed class Prediction
    {
        private readonly GameSettings _settings;
        private readonly List<Vector3> _engineCorners = new List<Vector3>(32);
        private Footing _footing;
        private float _stopAt;
        private float _fixedSpeed;

        public Prediction(GameSettings settings)
        {
            _settings = settings;
        }

        public Route Route { get; } = new Route();

        public Vector3 Position => _footing.Point;

        public int Segment => _footing.Segment;

        public bool IsOnGround => _footing.IsOnGround;

        public float Travelled { get; private set; }

        public bool IsMoving => Travelled < _stopAt;

        public void Stand(Vector3 position)
        {
            Route.Start(position);
            Begin(0, 0, 0, null);
        }

        /// <summary>Takes up a move of the server's, the given seconds into it.</summary>
        public void Follow(Move move, Route route, double elapsed, IGround? ground)
        {
            Route.Load(route);
            Begin(Route.ProgressOf(move, elapsed), Route.Length, move.Speed / 1000f, ground);
        }

        /// <summary>Sets out on the engine's route. False, with nothing changed, if it has none.</summary>
        public bool TryWalk(INavMesh mesh, Vector3 target, float stoppingDistance)
        {
            _engineCorners.Clear();
            if (!mesh.TryFindRoute(Position, target, _engineCorners))
            {
                return false;
            }
            Route.Load(Position, _engineCorners);
            Begin(0, Math.Max(0, Route.Length - stoppingDistance), 0, mesh);
            return true;
        }

        /// <summary>Sets out on a dash, or on a jump or flight that lands on the mesh. Otherwise stands.</summary>
        public void Leap(IGround ground, in Intent intent)
        {
            Vector3 offset = (intent.Target - Position).Limited(intent.GrantId == 0 ? float.MaxValue : intent.GrantRange);
            bool dashes = intent.Strategy == Strategy.Dash;
            Route.Start(Position, !dashes);
            if (dashes)
            {
                Route.Add(ground.Cast(Position, offset.Flat()));
            }
            else if (ground.TryDrop(Position + offset, out Vector3 landing))
            {
                Route.Add(landing);
            }
            Begin(intent.Strategy == Strategy.Teleport ? Route.Length : 0, Route.Length, intent.GrantSpeed, ground);
        }

        public void Advance(float seconds, float fullSpeed, IGround? ground)
        {
            if (IsMoving)
            {
                Travelled = Math.Min(_stopAt, Travelled + (seconds * (_fixedSpeed > 0 ? _fixedSpeed : fullSpeed)));
                Route.Place(Travelled, ground, _settings.OffMeshDistance, ref _footing);
            }
        }

        public void Transform(in Pose change)
        {
            Route.Transform(change);
            _footing.Point = change.Apply(_footing.Point);
        }

        private void Begin(float travelled, float stopAt, float fixedSpeed, IGround? ground)
        {
            (Travelled, _stopAt, _fixedSpeed) = (travelled, stopAt, fixedSpeed);
            _footing.IsSet = false;
            Route.Place(travelled, ground, _settings.OffMeshDistance, ref _footing);
        }
    }
}
