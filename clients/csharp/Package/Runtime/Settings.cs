using System;

namespace Navgate
{
    /// <summary>Time limits, in seconds.</summary>
    public class ConnectionSettings
    {
        /// <summary>For connecting, the TLS handshake and the server's greeting together.</summary>
        public float ConnectTimeout { get; set; } = 10;

        /// <summary>For the answer to a request. A game connection this long silent counts as dropped.</summary>
        public float AnswerTimeout { get; set; } = 10;

        /// <summary>How long to keep trying to resume after a drop. 0: a drop is final.</summary>
        public float ResumeTimeout { get; set; } = 30;

        internal virtual void Validate()
        {
            Require(ConnectTimeout, nameof(ConnectTimeout));
            Require(AnswerTimeout, nameof(AnswerTimeout));
            Require(ResumeTimeout, nameof(ResumeTimeout), 0);
        }

        private protected static void Require(float value, string name, float least = 0.001f)
        {
            const float most = 86400;
            if (!(value >= least && value <= most))
            {
                throw new ArgumentOutOfRangeException(name, value, $"Set {name} between {least} and {most}.");
            }
        }
    }

    /// <summary>How a <see cref="GameClient"/> predicts and smooths. Metres, seconds and degrees.</summary>
    public sealed class GameSettings : ConnectionSettings
    {
        public float PingInterval { get; set; } = 1;

        /// <summary>Walking the engine's route, the position is claimed this often.</summary>
        public float ClaimDistance { get; set; } = 1;

        /// <summary>A joystick must turn this far to count as changed.</summary>
        public float SteerAngle { get; set; } = 3;

        /// <summary>Or its push must change by this share of full speed.</summary>
        public float SteerSpeedChange { get; set; } = 0.1f;

        /// <summary>The least time between two changes. Stopping and sharply speeding up never wait.</summary>
        public float SteerInterval { get; set; } = 0.05f;

        /// <summary>How much walking one joystick request announces. It is renewed half way.</summary>
        public float SteerHorizon { get; set; } = 2;

        /// <summary>The speed that catching up may add, as a multiple of the agent's own.</summary>
        public float CatchUpBoost { get; set; } = 1.25f;

        /// <summary>Even a small error is spread over this long.</summary>
        public float BlendTime { get; set; } = 0.15f;

        /// <summary>An agent shown this far or more from where it belongs, on the level or in height, is snapped there.</summary>
        public float SnapDistance { get; set; } = 5;

        /// <summary>An agent that catching up takes farther than this off the mesh is snapped.</summary>
        public float OffMeshDistance { get; set; } = 0.1f;

        /// <summary>Beyond this, <see cref="GameAgent.IsHitFair"/> is false.</summary>
        public float FairHitDistance { get; set; } = 3;

        /// <summary>A gliding part is shown this much later than its news usually comes, to ride out jitter.</summary>
        public float GlideDelay { get; set; } = 0.05f;

        internal override void Validate()
        {
            base.Validate();
            Require(PingInterval, nameof(PingInterval));
            Require(AnswerTimeout, nameof(AnswerTimeout), 2 * PingInterval);
            Require(ClaimDistance, nameof(ClaimDistance));
            Require(SteerAngle, nameof(SteerAngle));
            Require(SteerSpeedChange, nameof(SteerSpeedChange));
            Require(SteerInterval, nameof(SteerInterval), 0);
            Require(SteerHorizon, nameof(SteerHorizon));
            Require(CatchUpBoost, nameof(CatchUpBoost));
            Require(BlendTime, nameof(BlendTime));
            Require(SnapDistance, nameof(SnapDistance));
            Require(OffMeshDistance, nameof(OffMeshDistance));
            Require(FairHitDistance, nameof(FairHitDistance));
            Require(GlideDelay, nameof(GlideDelay), 0);
        }
    }
}
