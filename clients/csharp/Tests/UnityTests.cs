using System.Reflection;
using System.Xml.Linq;
using Navgate.UnitySample;
using UnityEngine.AI;

namespace Navgate.Tests
{
    /// <summary>The Unity package's own scripts, on the stand-ins in Samples/StandIns.</summary>
    internal static class UnityTests
    {
        private const string Package = "clients/csharp/Package";
        private const BindingFlags Private = BindingFlags.NonPublic | BindingFlags.Instance;

        private static readonly object Engine = new();

        [Test]
        public static void TheSamplePredictsWithTheProjectsAreaCostsAndTheProfiles()
        {
            lock (Engine)
            {
                NavMesh.SetAreaCost(2, 2);
                NavMesh.SetAreaCost(3, 5);
                NavMesh.SetAreaCost(31, 9);
                NavgateAgent view = Awaken("_profileCosts", new[] { new NavgateAgent.AreaCost { Area = 3, Cost = 7 } });
                view.GetComponent<NavMeshAgent>().areaMask = 13;
                True(view.TryFindRoute(Vector3.Zero, Vector3.One, []));
                NavMeshQueryFilter filter = NavMesh.LastAsked.Filter;
                Equal((13, 1f, 2f, 7f, 9f), (filter.areaMask, filter.GetAreaCost(0), filter.GetAreaCost(2), filter.GetAreaCost(3), filter.GetAreaCost(31)));
            }
        }

        [Test]
        public static void TheSampleTurnsA2DGameOntoTheGround()
        {
            lock (Engine)
            {
                NavgateAgent view = Awaken("_is2D", true);
                var target = new Vector3(3, 0.5f, 4);
                List<Vector3> corners = [];
                True(view.TryFindRoute(Vector3.Zero, target, corners));
                Equal(new UnityEngine.Vector3(3, 4, -0.5f), NavMesh.LastAsked.Target);
                Equal(target, corners[^1]);

                view.Show(new Stage().AddRemote(target));
                typeof(NavgateAgent).GetMethod("LateUpdate", Private).Invoke(view, null);
                Equal(new UnityEngine.Vector3(3, 4, -0.5f), view.transform.position);
            }
        }

        [Test]
        public static void TheSampleCarvesTheRoomsObstaclesInPlaceOfTheScenes()
        {
            lock (Engine)
            {
                NavMeshObstacle inScene = new UnityEngine.GameObject("crate").AddComponent<NavMeshObstacle>();
                inScene.carving = true;
                NavgateGame game = new UnityEngine.GameObject("game").AddComponent<NavgateGame>();
                typeof(NavgateGame).GetField("_agentPrefab", Private).SetValue(game, Awaken("_is2D", true));
                using var server = new MockServer();
                using GameClient client = server.Join();
                typeof(NavgateGame).GetMethod("Play", Private).Invoke(game, [client]);
                var moved = new Shape { Center = new Vec3 { X = 3000, Z = 4000 }, Width = 2000, Length = 1000 };
                server.Send(new ServerMessage { Obstacles = new Obstacles { Set = { new Obstacle { ObstacleId = 1u << 31, Shape = moved } } } });
                Until(client.Update, () => client.Room.Obstacles.Count == 1);
                Equal(2, UnityEngine.Object.FindObjectsOfType<NavMeshObstacle>().Single(carver => carver.carving && carver != inScene).size.x);
                UnityEngine.Vector3 position = UnityEngine.Object.FindObjectsOfType<NavgateObstacle>().Single().transform.position;
                Equal((false, 3f, 4f), (inScene.carving, position.x, position.y));
            }
        }

        [Test]
        public static void TheBuildIsGivenALinkXmlThatKeepsTheMessages()
        {
            string[] path = new Editor.LinkXml().GenerateAdditionalLinkXmlFile(new(), new()).Split('/');
            True(File.ReadAllText($"{Package}/package.json").Contains($"\"name\": \"{path[^2]}\""));
            XElement[] kept = [.. XDocument.Load($"{Package}/{path[^1]}").Descendants().Where(element => (string)element.Attribute("preserve") == "all")];
            True(kept.Any(element => element.Name == "assembly" && NameOf(element) == typeof(Google.Protobuf.IMessage).Assembly.GetName().Name));
            XElement messages = kept.Single(element => NameOf(element) == typeof(Move).Namespace);
            True(File.ReadAllText($"{Package}/Runtime/Navgate.asmdef").Contains($"\"name\": \"{NameOf(messages.Parent)}\""));

            static string NameOf(XElement element) => (string)element.Attribute("fullname");
        }

        /// <summary>As Unity does: fill a serialized field, then call Awake.</summary>
        private static NavgateAgent Awaken(string field, object value)
        {
            NavgateAgent view = new UnityEngine.GameObject("agent").AddComponent<NavMeshAgent>().gameObject.AddComponent<NavgateAgent>();
            typeof(NavgateAgent).GetField(field, Private).SetValue(view, value);
            typeof(NavgateAgent).GetMethod("Awake", Private).Invoke(view, null);
            return view;
        }
    }
}
