using System.Numerics;
using Navgate.V1;

namespace Navgate
{
    /// <summary>One input of the player's. The default, with no strategy, is none.</summary>
    internal struct Intent
    {
        public Strategy Strategy;
        /// <summary>Whose frame the target and face are in. Null: the world's.</summary>
        public Part? Part;
        public Vector3 Target;
        /// <summary>Zero: unset.</summary>
        public Vector3 Face;
        public float StoppingDistance;
        public float Range;
        /// <summary>Zero: the agent's full speed.</summary>
        public float Speed;
        public uint GrantId;
        public float GrantRange;
        public float GrantSpeed;

        public readonly bool Exists => Strategy != Strategy.Unspecified;

        public readonly bool IsRouted => Strategy is Strategy.NavMove or Strategy.CharacterNavMove;

        public readonly bool IsStanding => Strategy is Strategy.Stop or Strategy.Rotation;

        public readonly bool IsFlight => Strategy is Strategy.Jump or Strategy.Teleport or Strategy.Fly;

        public void Transform(Part? part, in Pose change) =>
            (Part, Target, Face) = (part, Strategy == Strategy.Slide ? change.Turn(Target) : change.Apply(Target), change.Turn(Face));
    }

    /// <summary>Turns intents into requests, reusing one message so that claims allocate nothing.</summary>
    internal sealed class RequestWriter
    {
        private readonly MoveBegin _request = new MoveBegin();
        private readonly Vec3 _source = new Vec3();
        private readonly Vec3 _target = new Vec3();
        private readonly Vec3 _face = new Vec3();

        /// <summary>The result is good until the next call.</summary>
        public MoveBegin Write(uint agentId, uint epoch, in Intent intent, Vector3? source)
        {
            _request.AgentId = agentId;
            _request.Epoch = epoch;
            _request.Strategy = intent.Strategy;
            _request.Part = intent.Part?.Name ?? "";
            _request.Source = source.HasValue ? _source.Set(source.Value) : null;
            _request.Target = intent.IsStanding ? null : _target.Set(intent.Target);
            _request.Relative = intent.Strategy == Strategy.Slide;
            _request.Face = intent.Face == Vector3.Zero ? null : _face.Set(Vector3.Normalize(intent.Face));
            _request.StoppingDistance = (uint)Units.Millimetres(intent.StoppingDistance);
            _request.Range = (uint)Units.Millimetres(intent.Range);
            _request.Speed = (uint)Units.Millimetres(intent.Speed);
            _request.GrantId = intent.GrantId;
            return _request;
        }
    }
}
