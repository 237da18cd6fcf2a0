// The engine's one way to fail, and how an exception becomes that.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Reflection;
using System.Text;

namespace Usql;

/// <summary>base/status.h. The default is success.</summary>
public unsafe struct Status
{
    const int MostCauses = 4, MostFrames = 6, LongestText = 400;

    public void* Error;

    public readonly void Check()
    {
        if (Error != null) throw new EngineException(this);
    }

    public static Status Failure(string message, string hint = "")
    {
        fixed (byte* cause = Encoding.UTF8.GetBytes(message + '\0'),
            advice = Encoding.UTF8.GetBytes(hint + '\0'))
            return Engine.Calls.NewError(cause, advice);
    }

    /// <summary>It throws nothing. The engine's own failure comes back as it was, even if user code wrapped
    /// it.</summary>
    public static Status Of(Exception exception)
    {
        var causes = new List<Exception>();
        for (Exception cause = exception; cause != null; cause = cause.InnerException)
        {
            if (cause is EngineException engine) return engine.Status;
            if (cause.InnerException is null || !IsOurWrapper(cause)) causes.Add(cause);
        }
        if (causes.Count > MostCauses) causes.RemoveRange(MostCauses - 1, causes.Count - MostCauses);
        try
        {
            return Failure(Describe(causes), HintFor(causes[^1]));
        }
        catch (Exception) // Message may be user code too, and memory may have run out
        {
            return Failure(exception.GetType().FullName, HintFor(exception));
        }
    }

    static bool IsOurWrapper(Exception exception) => exception is TargetInvocationException
        || exception is TypeInitializationException { TypeName: string name }
            && (name.StartsWith("Usql.") || Program.IsGenerated(name));

    static string HintFor(Exception exception) => exception switch
    {
        OutOfMemoryException => "user code may take a third of --memory; raise that",
        CultureNotFoundException or TimeZoneNotFoundException when !Casing.HasCultures =>
            "to load ICU, put DECLARE @culture = new CultureInfo(\"en-US\"); in the script",
        _ => "",
    };

    /// <summary>An Error holds about a thousand bytes, so the causes share that room.</summary>
    static string Describe(List<Exception> causes)
    {
        var text = new StringBuilder();
        foreach (Exception cause in causes)
        {
            string message = cause.Message ?? "";
            int room = cause == causes[^1] ? LongestText : LongestText / causes.Count;
            text.Append(text.Length > 0 ? "\ncaused by " : "").Append(cause.GetType().FullName).Append(": ");
            text.Append(message.Length > room ? message[..room] + "..." : message);
            AppendFrames(text, cause, Math.Max(1, MostFrames / causes.Count));
        }
        return text.ToString();
    }

    static void AppendFrames(StringBuilder text, Exception exception, int most)
    {
        string previous = null;
        foreach (StackFrame frame in new StackTrace(exception, fNeedFileInfo: true).GetFrames())
        {
            MethodBase method = frame.GetMethod();
            if (method?.DeclaringType is not Type type || !Program.IsUsers(type.Assembly)
                || Program.IsGenerated(type.FullName))
                continue;
            string line = "\n  at " + NameOf(type, method.Name);
            if (frame.GetFileName() is string file) line += $" ({file}:{frame.GetFileLineNumber()})";
            if (line == previous) continue; // a lambda, and the method that it is written in
            text.Append(previous = line);
            if (--most == 0) break;
        }
    }

    /// <summary>An iterator or a lambda goes by the method that it is written in, which its name has in angle
    /// brackets.</summary>
    static string NameOf(Type type, string method)
    {
        for (; type.Name.StartsWith('<') && type.DeclaringType != null; type = type.DeclaringType)
            if (!method.StartsWith('<')) method = type.Name;
        int end = method.IndexOf('>');
        return $"{type.FullName}.{(method.StartsWith('<') && end > 1 ? method[1..end] : method)}";
    }
}

/// <summary>Carries a failure of the engine through user code.</summary>
public sealed class EngineException(Status status) : Exception("the job is failing")
{
    public readonly Status Status = status;
}
