// The job's program on one rank: its assemblies, which lie in the working folder, and calls of its functions.
using System;
using System.Diagnostics;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;
using System.Threading;

namespace Usql;

public static unsafe class Program
{
    /// <summary>As compiler/Snippet.cs names its classes, and compiler/Answerer.cs their
    /// assemblies.</summary>
    const string Generated = "__usql";

    static UserAssemblies assemblies;
    static nint[] functions;

    internal static bool IsUsers(Assembly assembly) =>
        AssemblyLoadContext.GetLoadContext(assembly) is UserAssemblies;

    internal static bool IsGenerated(string typeName) =>
        typeName?.StartsWith(Generated, StringComparison.Ordinal) ?? false;

    /// <summary>Runs a factory. Its parameters are the first row of the vectors.</summary>
    public static object Create(uint id, Vector* args) => ((delegate*<Vector*, object>)Function(id))(args);

    static nint Function(uint id) => functions[id] != 0 ? functions[id] : functions[id] = Find(id);

    static nint Find(uint id)
    {
        for (int group = 0; ; group++)
            if (assemblies.LoadFromAssemblyName(new AssemblyName { Name = Generated + group })
                .GetType(Generated + id) is Type type)
                return type.GetMethod("__Run").MethodHandle.GetFunctionPointer();
    }

    [UnmanagedCallersOnly]
    static Status Load(Engine* engine, byte* folder, int functionCount, int diagnostics)
    {
        Engine.Calls = *engine;
        try
        {
            Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
            assemblies = new UserAssemblies(Marshal.PtrToStringUTF8((nint)folder));
            assemblies.EnterContextualReflection(); // so that the base library finds user types by name
            functions = new nint[functionCount];
            AppContext.SetSwitch("Usql.Diagnostics", diagnostics != 0);
            return default;
        }
        catch (Exception exception)
        {
            return Status.Of(exception);
        }
    }

    [UnmanagedCallersOnly]
    static Status Call(uint id, Vector* args, nuint rows, Vector* result, Arena* text)
    {
        try
        {
            ((delegate*<Vector*, int, Vector*, Arena*, void>)Function(id))(args, (int)rows, result, text);
            return default;
        }
        catch (Exception exception)
        {
            return Status.Of(exception);
        }
    }

    [UnmanagedCallersOnly]
    static void AwaitDebugger()
    {
        while (!Debugger.IsAttached) Thread.Sleep(100);
    }
}

/// <summary>Finds assemblies by their simple names, whatever version and key are asked for.</summary>
sealed class UserAssemblies(string folder) : AssemblyLoadContext("user code")
{
    protected override Assembly Load(AssemblyName wanted)
    {
        string file = wanted.Name + ".dll";
        if (File.Exists(Path.Join(AppContext.BaseDirectory, file))
            || File.Exists(Path.Join(RuntimeEnvironment.GetRuntimeDirectory(), file)))
            return Default.LoadFromAssemblyName(new AssemblyName { Name = wanted.Name });
        string path = Path.Join(folder, file);
        if (!File.Exists(path))
            path = Array.Find(Directory.GetFiles(folder), other => HasName(other, wanted.Name));
        return path is null ? null : LoadFromAssemblyPath(path);
    }

    static bool HasName(string path, string name)
    {
        try
        {
            return string.Equals(AssemblyName.GetAssemblyName(path).Name, name,
                StringComparison.OrdinalIgnoreCase);
        }
        catch (BadImageFormatException)
        {
            return false;
        }
    }
}
