using System;
using System.IO;

namespace Microsoft.Analytics.Diagnostics;

public static class DiagnosticStream
{
    const int LongestLine = 100 * 1024;

    /// <summary>Writes to standard error under SET @@Diagnostics = true, and never fails.</summary>
    public static void WriteLine(string text)
    {
        if (!AppContext.TryGetSwitch("Usql.Diagnostics", out bool isOn) || !isOn) return;
        try
        {
            Console.Error.Write((text?.Length > LongestLine ? text[..LongestLine] : text) + "\n");
        }
        catch (IOException) { }
    }
}
