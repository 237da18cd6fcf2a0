// Prints a line for each expression, with a word for each row: "!" if it throws, else "=" and, in hex, the
// UTF-8 that Outputters.Csv() should write. test_csharp.py generates the other part of the class.
using System;
using System.Text;

static partial class Oracle {
    static int row;

    static string Field(object value) => value switch {
        null => "",
        string text => "\"" + text.Replace("\"", "\"\"") + "\"",
        char unit => ((int)unit).ToString(),
        DateTime time => time.ToString("O"),
        byte[] bytes => Convert.ToHexString(bytes),
        _ => value.ToString(),
    };

    static void Show<T>(Func<T> expression) {
        var line = new StringBuilder();
        for (row = 0; row < Rows; row++) {
            try {
                line.Append(" =" + Convert.ToHexString(Encoding.UTF8.GetBytes(Field(expression()))));
            } catch (Exception) {
                line.Append(" !");
            }
        }
        Console.WriteLine(line);
    }
}
