using System.IO;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEditor.UnityLinker;

namespace Navgate.Editor
{
    /// <summary>Hands the package's link.xml to the build, since Unity looks for such files only under Assets.</summary>
    public sealed class LinkXml : IUnityLinkerProcessor
    {
        public int callbackOrder => 0;

        // In the editor, GetFullPath follows a package to wherever it is kept.
        public string GenerateAdditionalLinkXmlFile(BuildReport report, UnityLinkerBuildPipelineData data) =>
            Path.GetFullPath("Packages/com.navgate.client/link.xml");
    }
}
