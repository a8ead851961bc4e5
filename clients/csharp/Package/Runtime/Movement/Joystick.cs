using System;
using System.Numerics;

namespace Navgate
{
    /// <summary>
    /// Thins a stick's input to its changes. The agent obeys the stick as last announced, so what is left unsent
    /// is also left unwalked. Velocities here are level, and in shares of full speed.
    /// </summary>
    internal sealed class Joystick
    {
        private const float DeadZone = 0.05f;
        private const float SharpRise = 0.25f;
        private const float ProbeLength = 0.1f;

        private readonly GameSettings _settings;
        private double _announcedAt = double.MinValue;

        public Joystick(GameSettings settings)
        {
            _settings = settings;
        }

        /// <summary>The newest input.</summary>
        public Vector3 Wanted { get; private set; }

        /// <summary>The input that the agent obeys.</summary>
        public Vector3 Held { get; private set; }

        /// <summary>What the server was told: <see cref="Held"/>, as turned and slowed by a wall.</summary>
        public Vector3 Announced { get; private set; }

        public void Set(Vector3 direction) => Wanted = Deadened(direction.Flat().Limited(1));

        /// <summary>The server is no longer following what was announced.</summary>
        public void Forget() => Held = Announced = Vector3.Zero;

        public void Transform(in Pose change) => (Held, Announced) = (change.Turn(Held).Flat(), change.Turn(Announced).Flat());

        /// <summary>True if there is a new <see cref="Announced"/> to send.</summary>
        public bool TryAnnounce(double now, Vector3 position, IGround? ground)
        {
            Vector3 velocity = Wanted;
            if (ground != null && Wanted != Vector3.Zero)
            {
                Vector3 reached = ground.Slide(position, Vector3.Normalize(Wanted) * ProbeLength);
                velocity = Deadened((reached - position).Flat().Limited(ProbeLength) * (Wanted.Length() / ProbeLength));
            }
            if (!IsDue(velocity, now - _announcedAt))
            {
                return false;
            }
            (Announced, _announcedAt) = (velocity, now);
            Held = velocity == Vector3.Zero ? Vector3.Zero : Wanted;
            return true;
        }

        private static Vector3 Deadened(Vector3 velocity) => velocity.Length() < DeadZone ? Vector3.Zero : velocity;

        private bool IsDue(Vector3 velocity, double age)
        {
            if (velocity == Vector3.Zero || Announced == Vector3.Zero)
            {
                return velocity != Announced;
            }
            float rise = velocity.Length() - Announced.Length();
            bool changed = Math.Abs(rise) > _settings.SteerSpeedChange || Turns(velocity, Announced) || Turns(Wanted, Held);
            return rise > SharpRise || age >= (changed ? _settings.SteerInterval : _settings.SteerHorizon / 2);
        }

        private bool Turns(Vector3 a, Vector3 b) =>
            Vector3.Dot(Vector3.Normalize(a), Vector3.Normalize(b)) < MathF.Cos(_settings.SteerAngle * MathF.PI / 180);
    }
}
