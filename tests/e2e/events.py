"""A table of any size for tests that need many rows. Row i is known from i alone."""

EXTRACT = '@events = EXTRACT id int, key int, note string FROM "/events.csv" USING Extractors.Csv();\n'


def key(i, count):
    """A shuffle of the numbers below count, which must not be a multiple of this prime."""
    return i * 7919 % count


def note(i):
    return f"event {i * 2654435761 % 2**32:x} of the day, number {i}"


def lines(count):
    """Spelled as the CSV outputter does."""
    return [f'{i},{key(i, count)},"{note(i)}"' for i in range(count)]


def write(store, rows, statements):
    """Writes events.csv, and a job.usql whose statements can use @events."""
    store.write("events.csv", "\n".join(rows) + "\n")
    store.write("job.usql", EXTRACT + statements)
