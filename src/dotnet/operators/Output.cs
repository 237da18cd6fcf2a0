using System;
using System.Linq;
using Microsoft.Analytics.Interfaces;

namespace Usql.Operators;

/// <summary>Puts the rows that an operator gives into batches, with the columns that are copied for
/// it.</summary>
sealed unsafe class Output(Layout layout)
{
    readonly int[] ownFields =
        Enumerable.Range(0, layout.Output.Length).Where(c => !layout.Output[c].IsReadOnly).ToArray();
    IRow left, right; // what the present call of the operator copies from
    IRow previous;    // of that call
    ISchema foreignSchema;
    int[] foreignFields;

    public readonly IUpdatableRow Row =
        new(layout.OutputSchema, Array.ConvertAll(layout.Output, field => field.IsReadOnly));
    public bool HasCopies => layout.Copies.Length > 0;

    /// <summary>Comes before each call of the operator.</summary>
    public void Begin(IRow left, IRow right = null)
    {
        (this.left, this.right, previous) = (left, right, null);
        foreach (Copy copy in layout.Copies)
        {
            if (copy.Shown < 0) continue;
            Cells source = Source(copy, out int slot), target = Row.Page.Columns[copy.Shown];
            if (source.GetType() == target.GetType()) source.Copy(slot, target, Row.Slot);
            else target.TrySet(Row.Slot, source.Get(slot));
        }
    }

    Cells Source(Copy copy, out int slot)
    {
        IRow own = copy.Side == 0 ? left : right, row = own ?? left ?? right;
        slot = row.Slot;
        return row.Page.Columns[own != null ? copy.Source : copy.OtherSource];
    }

    /// <summary>For null, the operator's own columns are null. With `input`, copied columns come straight
    /// from that batch, and share its text.</summary>
    public void Write(IRow row, Vector* vectors, int at, Arena* text, Vector* input)
    {
        foreach (Copy copy in layout.Copies)
        {
            Vector* vector = vectors + copy.Target.Place;
            if (vector->Data == null) continue;
            if (input != null) Share(input + layout.Inputs[0][copy.Source].Place, left.Slot, vector, at);
            else copy.Target.Write(Source(copy, out int slot), slot, vector, at, text);
        }
        if (row is null)
        {
            foreach (Field field in layout.Output) WriteNull(vectors + field.Place, at);
            return;
        }
        if (row.Schema != layout.OutputSchema) row = Adopt(row);
        if (layout.SortedBy.Length > 0) CheckOrder(row);
        Cells[] columns = row.Page.Columns;
        foreach (int c in ownFields)
        {
            Field field = layout.Output[c];
            Vector* vector = vectors + field.Place;
            if (vector->Data != null) field.Write(columns[c], row.Slot, vector, at, text);
        }
    }

    static bool IsWide(Vector* vector) => vector->Type >= TypeId.Decimal;

    static void Share(Vector* from, int row, Vector* to, int at)
    {
        if (to->Nulls != null) to->Nulls[at] = from->Nulls != null ? from->Nulls[row] : (byte)0;
        if (IsWide(to)) ((Str*)to->Data)[at] = ((Str*)from->Data)[row];
        else ((long*)to->Data)[at] = ((long*)from->Data)[row];
    }

    static void WriteNull(Vector* vector, int at)
    {
        if (vector->Data == null) return;
        vector->Nulls[at] = 1;
        if (IsWide(vector)) ((Str*)vector->Data)[at] = default;
        else ((long*)vector->Data)[at] = 0;
    }

    /// <summary>An operator may hand on a row of its input. Its columns are taken by name.</summary>
    IRow Adopt(IRow row)
    {
        if (row.Schema != foreignSchema)
            (foreignFields, foreignSchema) =
                (Array.ConvertAll(ownFields, c => Match(row.Schema, layout.Output[c])), row.Schema);
        var columns = new Cells[layout.Output.Length];
        for (int i = 0; i < ownFields.Length; i++) columns[ownFields[i]] = row.Page.Columns[foreignFields[i]];
        return new IRow(new Page(layout.OutputSchema, columns), row.Slot);
    }

    static int Match(ISchema schema, Field field) =>
        schema.IndexOf(field.Name) is >= 0 and int index && schema[index].Type == field.Type
            ? index
            : throw new OperatorFault($"the operator gave a row that has no column '{field.Name}' " +
                $"of the type {Cells.Show(field.Type)}");

    void CheckOrder(IRow row)
    {
        IRow before = previous ?? row;
        previous = row;
        foreach (var (c, isDescending) in layout.SortedBy)
        {
            Cells earlier = before.Page.Columns[c], later = row.Page.Columns[c];
            int order =
                layout.Output[c].Compare(earlier, before.Slot, later, row.Slot, isDescending ? -1 : 1);
            if (order == 0) continue;
            if (order < 0) return;
            throw new OperatorFault("the operator's rows are not in the order of SORTED BY: " +
                $"in the column '{layout.Output[c].Name}', " +
                $"{later.Get(row.Slot) ?? "null"} comes after {earlier.Get(before.Slot) ?? "null"}");
        }
    }
}
