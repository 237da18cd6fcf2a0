/* Carries the text of a spread file from the rank that decompresses it to the owners of its pieces.
 *
 * A piece is a run of chunks, and then an end. A receiver tells the feeder of each chunk that it is done
 * with, and the feeder waits while a receiver has too much, so text cannot pile up. That cannot deadlock: all
 * ranks take their pieces in order, so the owner of the earliest piece always has text or is being sent it.
 */
#pragma once

#include "operators/operator.h"

typedef struct Chunk Chunk;

/* A zeroed Feed is ready. */
typedef struct Feed {
    Chunk *waiting, *current;
    uint32_t sent, taken; /* chunks of the present piece */
    uint64_t *unread;     /* for each rank, the bytes that it is not done with */
    Buffer message;
} Feed;

void feed_free(Feed *feed);
void feed_receive(Feed *feed, const char *message, size_t size);

/* Empty text ends the piece. */
MUST_USE Status feed_send(Feed *feed, const Operator *op, const Piece *piece, RecordText text);
/* The text lives until the next call, and is empty at the end of the piece. */
MUST_USE Status feed_take(Feed *feed, const Operator *op, const Piece *piece, RecordText *text);
