#include "operators/feed.h"

#include "base/memory.h"
#include "partition/window.h"

#define MOST_UNREAD \
    (8 * MIB) /* enough for a receiver to go on with while the feeder reads a piece of its own */

typedef struct ChunkHeader {
    bool is_receipt;
    uint32_t from;
    uint32_t piece, number;
    uint64_t offset, size;
} ChunkHeader;

struct Chunk {
    Chunk *next;
    ChunkHeader header;
    char padding[WINDOW_PADDING], text[];
};

void feed_free(Feed *feed) {
    for (Chunk *chunk; (chunk = feed->waiting); memory_free(chunk)) feed->waiting = chunk->next;
    memory_free(feed->current);
    memory_free(feed->unread);
    buffer_free(&feed->message);
}

void feed_receive(Feed *feed, const char *message, size_t size) {
    ChunkHeader header;
    memcpy(&header, message, sizeof header);
    if (header.is_receipt) {
        feed->unread[header.from] -= header.size;
        return;
    }
    Chunk *chunk = memory_alloc(sizeof *chunk + header.size + WINDOW_PADDING);
    *chunk = (Chunk){feed->waiting, header};
    memcpy(chunk->text, message + sizeof header, size - sizeof header);
    feed->waiting = chunk;
}

Status feed_send(Feed *feed, const Operator *op, const Piece *piece, RecordText text) {
    Exchange *exchange = op->run->exchange;
    if (!feed->unread) feed->unread = memory_zeroed(exchange->rank_count * sizeof *feed->unread);
    while (text.size > 0 && feed->unread[piece->owner] > MIN(MOST_UNREAD, memory_limit() / 32))
        TRY(exchange->wait(exchange));
    feed->unread[piece->owner] += text.size;
    ChunkHeader header = {false, exchange->rank, piece_index(op, piece), feed->sent, text.offset, text.size};
    feed->sent = text.size > 0 ? feed->sent + 1 : 0;
    feed->message.size = 0;
    buffer_append(&feed->message, &header, sizeof header);
    buffer_append(&feed->message, text.bytes, text.size);
    exchange->send(exchange, (int)piece->owner, operator_index(op), feed->message.bytes, feed->message.size);
    return exchange->poll(exchange);
}

static Chunk *take_chunk(Feed *feed, uint32_t piece) {
    for (Chunk **at = &feed->waiting, *chunk; (chunk = *at); at = &chunk->next) {
        if (chunk->header.piece != piece || chunk->header.number != feed->taken) continue;
        *at = chunk->next;
        return chunk;
    }
    return NULL;
}

Status feed_take(Feed *feed, const Operator *op, const Piece *piece, RecordText *text) {
    Exchange *exchange = op->run->exchange;
    if (feed->current && feed->current->header.size > 0) {
        ChunkHeader receipt = {true, exchange->rank, .size = feed->current->header.size};
        exchange->send(exchange, (int)piece->feeder, operator_index(op), &receipt, sizeof receipt);
    }
    memory_free(feed->current);
    while (!(feed->current = take_chunk(feed, piece_index(op, piece)))) TRY(exchange->wait(exchange));
    *text = (RecordText){feed->current->text, feed->current->header.size, feed->current->header.offset};
    feed->taken = text->size > 0 ? feed->taken + 1 : 0;
    return STATUS_OK;
}
