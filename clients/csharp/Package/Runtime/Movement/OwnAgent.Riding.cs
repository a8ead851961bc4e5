namespace Navgate
{
    // The game gives input in the world as it is shown. Requests are in the frame of the part that the agent stands on.
    public sealed partial class OwnAgent
    {
        private const float AimReach = 0.1f;
        private const float AimHeight = 1;

        private protected override void OnReframed(in Pose change)
        {
            _prediction.Transform(change);
            _joystick.Transform(change);
            _intent.Transform(Part, change);
            _shownOffset = change.Turn(_shownOffset);
        }

        private protected override void OnLeftBehind() => FollowServer(ServerElapsed);

        private void BoardWhatIsUnderfoot()
        {
            for (int i = 0; i < Room.Parts.Count; i++)
            {
                Board(Room.Parts[i]);
            }
        }

        /// <summary>Pins a target to the part that it is on, so that it goes with the part while the input waits.</summary>
        private Intent Aimed(Intent intent)
        {
            Part? aimedAt = intent.IsFlight || Part is not { IsGliding: true } ? null : Part;
            for (int i = 0; i < Room.Parts.Count && aimedAt == null; i++)
            {
                aimedAt = Room.Parts[i].Holds(Room.Parts[i].ToLocal(intent.Target), AimReach, AimHeight) ? Room.Parts[i] : null;
            }
            if (aimedAt != null)
            {
                intent.Transform(aimedAt, aimedAt.Shown.Inverse);
            }
            return intent;
        }

        /// <summary>True if the target is on ground that moves against the agent's own, where only the server can find it.</summary>
        private bool BringIntentIntoFrame()
        {
            Part? aimedAt = _intent.Part;
            if (aimedAt == Part)
            {
                return false;
            }
            bool changesFrame = (_intent.IsFlight || _intent.IsRouted) && (aimedAt is { IsGliding: true } || Part is { IsGliding: true });
            // The server reads the point with the parts where they are when the request gets there.
            double arrival = Room.Clock.Seconds + (Room.Clock.RoundTrip / 2);
            Pose from = (changesFrame ? aimedAt?.PoseAt(arrival) : aimedAt?.Shown) ?? Pose.Identity;
            _intent.Transform(Part, from.Then((changesFrame ? TrueFrameAt(arrival) : Frame).Inverse));
            return changesFrame;
        }
    }
}
