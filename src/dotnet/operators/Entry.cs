// What formats/user_object.c calls.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Microsoft.Analytics.Interfaces;

namespace Usql.Operators;

/// <summary>UserPorts in formats/user_object.h.</summary>
unsafe struct Ports
{
#pragma warning disable CS0649 // the engine fills them
    public void* Context;
    public delegate* unmanaged<void*, uint, Batch*, Status> NextRows;
    public delegate* unmanaged<void*, byte*, nuint, void> Write;
    public delegate* unmanaged<void*, ulong, byte*, nuint, nuint*, Status> Read;
    public delegate* unmanaged<void*, ulong*, Status> Measure;
    public long Start, Length;
    public byte IsLast;
#pragma warning restore CS0649
}

static unsafe class Entry
{
    static readonly Dictionary<uint, Layout> layouts = new();

    static Runner RunnerOf(nint handle) => (Runner)GCHandle.FromIntPtr(handle).Target;

    [UnmanagedCallersOnly]
    static Status Open(uint layoutId, uint factory, Vector* args, Ports* ports, nint* handle)
    {
        try
        {
            if (!layouts.TryGetValue(layoutId, out Layout layout))
                layouts[layoutId] = layout = (Layout)Program.Create(layoutId, null);
            object instance = Program.Create(factory, args);
            if (instance is null)
                return Status.Failure("the expression after USING gives null, and not an operator");
            *handle = GCHandle.ToIntPtr(GCHandle.Alloc(new Runner(instance, layout, *ports)));
            return default;
        }
        catch (Exception exception)
        {
            return Status.Of(exception);
        }
    }

    [UnmanagedCallersOnly]
    static Status Run(nint handle, Batch* batch, Arena* text, byte* hasEnded)
    {
        try
        {
            *hasEnded = RunnerOf(handle).Run(batch, text) ? (byte)1 : (byte)0;
            return default;
        }
        catch (OperatorFault fault)
        {
            return Status.Failure(fault.Message);
        }
        catch (Exception exception)
        {
            return Status.Of(exception);
        }
    }

    [UnmanagedCallersOnly]
    static void Free(nint handle) => GCHandle.FromIntPtr(handle).Free();
}

/// <summary>An operator has broken a rule, with no user code on the stack.</summary>
sealed class OperatorFault(string message) : Exception(message);
