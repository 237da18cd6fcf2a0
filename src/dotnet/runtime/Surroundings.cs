// Makes .NET behave alike on every rank. It runs before anything else does, the compiler included.
using System;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Usql;

static class Surroundings
{
    /// <summary>.NET seeds its hash codes at random and has no setting for that. With no seed, a string has one
    /// hash in every assembly, however it is asked for, and expr/string.c gives the same.</summary>
    [UnmanagedCallersOnly]
    static int Settle()
    {
        try
        {
            SeedOfStrings(null) = 0;
            SeedOfTuples(default) = 0;
        }
        catch (Exception exception) when (exception is MissingMemberException or TypeLoadException)
        {
            return -1;
        }
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.InvariantCulture;
        CultureInfo.DefaultThreadCurrentUICulture = CultureInfo.InvariantCulture;
        return 0;
    }

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "<DefaultSeed>k__BackingField")]
    static extern ref ulong SeedOfStrings([UnsafeAccessorType("System.Marvin, System.Private.CoreLib")] object _);

    [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "s_seed")]
    static extern ref uint SeedOfTuples(HashCode _);
}
