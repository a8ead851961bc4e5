namespace Navgate.Tests
{
    internal static class Space2DTests
    {
        [Test]
        public static void TheGamesYIsNavgatesZ()
        {
            Equal(new Vector3(2.5f, 0, -4), Space2D.Godot.ToNavgate(new Vector2(250, -400)));
            Equal(new Vector2(250, -400), Space2D.Godot.ToGame(new Vector3(2.5f, 7, -4)));
            Equal(new Vec3 { X = 2000, Y = -500, Z = 3000 }, new Space2D(16, -0.5f).ToWire(new Vector2(32, 48)));
            Equal(new Vector2(2, 3), Space2D.Unity.ToGame(new Vec3 { X = 2000, Z = 3000 }));
            Equal((3f, 300f), (Space2D.Godot.ToNavgate(300), Space2D.Godot.ToGame(3)));
            Equal(new Vector3(0.6f, 0, 0.8f), Space2D.DirectionToNavgate(new Vector2(0.6f, 0.8f)));
            Near(Math.PI / 2, Space2D.AngleOf(Vector3.UnitZ), 1e-6);
            Near(Vector3.UnitZ, Vector3.Transform(Vector3.UnitX, Space2D.RotationOf(MathF.PI / 2)));
            Near(-2, Space2D.AngleOf(Space2D.RotationOf(-2)), 1e-5);
            Array.ForEach([0, -1, float.NaN, float.PositiveInfinity], scale => Throws<ArgumentException>(() => _ = new Space2D(scale)));
        }

        [Test(RealTime = true)]
        public static void AGameInPixelsIsPredictedAndBelieved()
        {
            Space2D space = Space2D.Godot;
            using var daemon = new Daemon();
            daemon.CreateRoom("room", "field");
            daemon.Spawn("room", 1, 1, space.ToNavgate(new Vector2(100, 200)));
            using GameClient client = daemon.JoinAsync("room", 1).Result;
            OwnAgent agent = DaemonTests.Own(client, space.ToNavgate(new Field()));
            agent.Corrected += (_, move) => True(false, $"{move} is no correction");
            agent.WalkTo(space.ToNavgate(new Vector2(400, 600)));
            Until(client.Update, () => !agent.IsMoving && agent.Move.Sequence == agent.Sequence);
            True(agent.ClaimCount >= 3);
            Near(0, Vector2.Distance(new Vector2(400, 600), space.ToGame(agent.Position)), 1);

            agent.Steer(Space2D.DirectionToNavgate(-Vector2.UnitX));
            Until(client.Update, () => space.ToGame(agent.Position).X < 1);
            Until(client.Update, () => Vector3.Distance(daemon.PositionOf("room", 1), new Vector3(0, 0, 6)) < 0.05f);
        }

        /// <summary>The daemon's field, in pixels.</summary>
        private sealed class Field : INavMesh2D
        {
            public bool TrySample(Vector2 position, out Vector2 ground)
            {
                ground = Vector2.Clamp(position, Vector2.Zero, new Vector2(4000));
                return true;
            }

            public bool TryFindRoute(Vector2 source, Vector2 target, List<Vector2> corners)
            {
                corners.AddRange([source, target]);
                return true;
            }
        }
    }
}
