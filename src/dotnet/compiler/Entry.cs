// Answers the questions of question.c. A question and an answer are lists of fields, as in message.h.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;

namespace Usql.Compiler;

/// <summary>It names nothing of Roslyn, which cannot be loaded until the SDK's folder is known.</summary>
static unsafe class Entry
{
    static object answerer;

    /// <summary>Gives the answer in memory from malloc. `files` has the hash and the bytes of each
    /// file.</summary>
    [UnmanagedCallersOnly]
    static byte* Ask(byte* sdk, byte* question, int questionSize, byte* files, int filesSize, int* answerSize)
    {
        var answer = new Answer();
        try
        {
            answerer ??= Start(Marshal.PtrToStringUTF8((nint)sdk));
            Reply(new Question(question, questionSize), new Question(files, filesSize), answer);
        }
        catch (CompileError error)
        {
            answer = new Answer().Add("error").Add(error.Message).Add(error.Place).Add(error.Offset);
        }
        catch (Exception exception)
        {
            answer = new Answer().Add("trouble").Add($"{exception.GetType().Name}: {exception.Message}");
        }
        *answerSize = answer.Bytes.Length;
        byte* copy = (byte*)NativeMemory.Alloc((nuint)answer.Bytes.Length);
        answer.Bytes.CopyTo(new Span<byte>(copy, answer.Bytes.Length));
        return copy;
    }

    static object Start(string sdk)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            Path.Join(sdk, "Roslyn", "bincore", name.Name + ".dll") is string path && File.Exists(path)
                ? context.LoadFromAssemblyPath(path)
                : null;
        return NewAnswerer(sdk);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static object NewAnswerer(string sdk) => new Answerer(sdk);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Reply(Question question, Question files, Answer answer) =>
        ((Answerer)answerer).Reply(question, files, answer);
}

/// <summary>A fault of the user's, at "file:line:column" or else at an offset in the question.</summary>
sealed class CompileError(string message, string place, int offset) : Exception(message)
{
    public readonly string Place = place;
    public readonly int Offset = offset;
}

sealed record Field(string Text, int Offset);

sealed unsafe class Question(byte* bytes, int size)
{
    int offset;

    public bool IsAtEnd => offset == size;

    public ReadOnlySpan<byte> Bytes()
    {
        int length = BitConverter.ToInt32(new ReadOnlySpan<byte>(bytes + offset, sizeof(int)));
        var field = new ReadOnlySpan<byte>(bytes + offset + sizeof(int), length);
        offset += sizeof(int) + length + 1;
        return field;
    }

    public Field Field()
    {
        int start = offset + sizeof(int);
        return new Field(Text(), start);
    }

    public string Text() => Encoding.UTF8.GetString(Bytes());

    public int Number() => int.Parse(Text());

    public List<T> List<T>(Func<T> read) => Enumerable.Range(0, Number()).Select(_ => read()).ToList();
}

sealed class Answer
{
    readonly MemoryStream stream = new();

    public ReadOnlySpan<byte> Bytes => stream.GetBuffer().AsSpan(0, (int)stream.Length);

    public Answer Add(byte[] field)
    {
        stream.Write(BitConverter.GetBytes(field.Length));
        stream.Write(field);
        stream.WriteByte(0);
        return this;
    }

    public Answer Add(string text) => Add(Encoding.UTF8.GetBytes(text));

    public Answer Add(int number) => Add(number.ToString());
}
