#include "shuffle/link.h"

#include <zstd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"

#define MOST_IN_FLIGHT (8 * MIB)
#define SEND_COST (16 * KIB) /* keeps small messages few too: each is tested at every poll */
#define SMALLEST_COMPRESSED 256
#define POLL_SECONDS 50e-6
#define CANCEL_CHANNEL UINT32_MAX
#define TICKER_CHANNEL (UINT32_MAX - 1)
enum { MOST_RECEIVES = 8, BUSY_TESTS = 8, SHORTEST_SLEEP_NS = 10000, LONGEST_SLEEP_NS = 1000000 };

typedef struct FrameHeader {
    uint32_t channel;
    uint32_t compressed;
    uint64_t size; /* of the message */
} FrameHeader;

/* A frame on its way in or out. A broadcast has a request for each receiver. */
typedef struct Transfer {
    struct Transfer *next;
    char *frame;
    size_t size;
    int request_count;
    MPI_Request requests[];
} Transfer;

struct Link {
    Exchange exchange; /* first, so that its address is the link's */
    MPI_Comm comm;
    int level;
    ZSTD_CCtx *compressor; /* or NULL */
    ZSTD_DCtx *decompressor;
    Buffer message;

    Transfer *sends, *receives;
    size_t bytes_in_flight, bytes_arriving, receive_count;
    int tag; /* a fast rank can be one stage ahead, so stages take turns with two */
    bool in_stage;
    Receiver receiver;
    Status failure; /* of a delivery, until it is returned */
    Progress progress, earliest_failure;
    LinkTraffic traffic;
    Ticker ticker;
    double last_poll, last_tick;
    unsigned idle_rounds;
};

static Transfer *transfer_new(Transfer **list, size_t size, int request_count) {
    Transfer *transfer = memory_alloc(sizeof *transfer + request_count * sizeof(MPI_Request) + size);
    *transfer = (Transfer){*list, (char *)(transfer->requests + request_count), size, request_count};
    return *list = transfer;
}

/* Returns the bytes that it put in the frame, which has room for the message as it is. */
static size_t fill_frame(Link *link, char *frame, uint32_t channel, const void *bytes, size_t size) {
    FrameHeader header = {channel, link->compressor && size >= SMALLEST_COMPRESSED, size};
    size_t packed = header.compressed ? ZSTD_compressCCtx(link->compressor, frame + sizeof header, size,
                                                          bytes, size, link->level)
                                      : 0;
    if (!header.compressed || ZSTD_isError(packed)) { /* it would have grown */
        header.compressed = false;
        memcpy(frame + sizeof header, bytes, packed = size);
    }
    memcpy(frame, &header, sizeof header);
    return sizeof header + packed;
}

/* MPI counts in int, so frames are sent as words: a frame may then hold 16 GB. */
static void link_send(Exchange *exchange, int to, uint32_t channel, const void *bytes, size_t size) {
    Link *link = (Link *)exchange;
    int count = to == ALL_OTHER_RANKS ? exchange->rank_count - 1 : 1;
    if (count == 0) return;
    Transfer *send = transfer_new(&link->sends, sizeof(FrameHeader) + round_up(size, 8) + 8, count);
    size_t filled = fill_frame(link, send->frame, channel, bytes, size);
    store_u64(send->frame + filled, 0);
    int words = (int)divide_up(filled, 8);
    for (int i = 0; i < count; i++) {
        int rank = to == ALL_OTHER_RANKS ? (exchange->rank + 1 + i) % exchange->rank_count : to;
        MPI_Issend(send->frame, words, MPI_UINT64_T, rank, link->tag, link->comm, &send->requests[i]);
    }
    link->bytes_in_flight += send->size + SEND_COST;
    link->traffic.bytes += count * size;
    link->traffic.compressed_bytes += count * (filled - sizeof(FrameHeader));
}

static Status deliver(Link *link, const Transfer *receive) {
    FrameHeader header;
    memcpy(&header, receive->frame, sizeof header);
    const char *message = receive->frame + sizeof header;
    if (header.channel == CANCEL_CHANNEL) {
        link->earliest_failure = MIN(link->earliest_failure, load_u64(message));
        return STATUS_OK;
    }
    if (header.channel == TICKER_CHANNEL) {
        link->ticker.hear(link->ticker.context, message);
        return STATUS_OK;
    }
    if (!link->receiver.receive) return STATUS_OK;
    if (header.compressed) {
        size_t packed = ZSTD_findFrameCompressedSize(message, receive->size - sizeof header);
        char *unpacked = buffer_reserve(&link->message, header.size);
        if (ZSTD_isError(packed) ||
            ZSTD_decompressDCtx(link->decompressor, unpacked, header.size, message, packed) != header.size)
            return run_error("a message from another rank is damaged");
        message = unpacked;
    }
    return link->receiver.receive(link->receiver.context, header.channel, message, header.size);
}

static size_t most_in_flight(void) { return MIN(MOST_IN_FLIGHT, memory_limit() / 16); }

static bool start_receives(Link *link) {
    for (bool started = false;; started = true) {
        int found = 0, words;
        MPI_Message message;
        MPI_Status about;
        if (link->receive_count < MOST_RECEIVES && link->bytes_arriving <= most_in_flight())
            MPI_Improbe(MPI_ANY_SOURCE, link->tag, link->comm, &found, &message, &about);
        if (!found) return started;
        MPI_Get_count(&about, MPI_UINT64_T, &words);
        Transfer *receive = transfer_new(&link->receives, (size_t)words * 8, 1);
        MPI_Imrecv(receive->frame, words, MPI_UINT64_T, &message, receive->requests);
        link->receive_count++;
        link->bytes_arriving += receive->size;
    }
}

/* Takes a finished transfer off the list, going on from `*at`. */
static Transfer *take_finished(Transfer ***at) {
    for (Transfer *transfer; (transfer = **at); *at = &transfer->next) {
        int done;
        MPI_Testall(transfer->request_count, transfer->requests, &done, MPI_STATUSES_IGNORE);
        if (!done) continue;
        **at = transfer->next;
        return transfer;
    }
    return NULL;
}

/* Returns whether anything happened. */
static bool make_progress(Link *link) {
    if (!link->in_stage || link->exchange.rank_count == 1) return false;
    bool moved = start_receives(link);
    for (Transfer **at = &link->receives, *receive; (receive = take_finished(&at)); moved = true) {
        link->failure = status_first(link->failure, deliver(link, receive));
        link->receive_count--;
        link->bytes_arriving -= receive->size;
        memory_free(receive);
    }
    for (Transfer **at = &link->sends, *send; (send = take_finished(&at)); moved = true) {
        link->bytes_in_flight -= send->size + SEND_COST;
        memory_free(send);
    }
    return moved;
}

static void tick_if_due(Link *link, double now) {
    if (!link->ticker.tick || now - link->last_tick < link->ticker.seconds) return;
    link->last_tick = now;
    link->ticker.tick(link->ticker.context);
}

/* The longer nothing happens, the longer the sleep. */
static void progress_or_sleep(Link *link) {
    link->idle_rounds = make_progress(link) ? 0 : link->idle_rounds + 1;
    if (link->idle_rounds <= BUSY_TESTS) return;
    long nanoseconds = MIN((long)(link->idle_rounds - BUSY_TESTS) * SHORTEST_SLEEP_NS, LONGEST_SLEEP_NS);
    double now = clock_seconds();
    tick_if_due(link, now);
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
    link->traffic.seconds_asleep += clock_seconds() - now;
}

static Status reason_to_stop(Link *link) {
    Status status = link->failure;
    link->failure = STATUS_OK;
    if (status.error || link->earliest_failure > link->progress) return status;
    return (Status){error_new(ERROR_CANCELLED, 0, "another rank failed")};
}

static Status link_wait(Exchange *exchange) {
    Link *link = (Link *)exchange;
    progress_or_sleep(link);
    return reason_to_stop(link);
}

static Status link_poll(Exchange *exchange) {
    Link *link = (Link *)exchange;
    link->idle_rounds = 0;
    while (link->bytes_in_flight > most_in_flight()) TRY(link_wait(exchange));
    double now = clock_seconds();
    if (now - link->last_poll >= POLL_SECONDS) {
        tick_if_due(link, now);
        make_progress(link);
        link->last_poll = clock_seconds();
    }
    return reason_to_stop(link);
}

Link *link_new(MPI_Comm comm) {
    Link *link = memory_zeroed(sizeof *link);
    *link = (Link){
        {.send = link_send, .poll = link_poll, .wait = link_wait}, comm, .decompressor = ZSTD_createDCtx()};
    MPI_Comm_rank(comm, &link->exchange.rank);
    MPI_Comm_size(comm, &link->exchange.rank_count);
    return link;
}

void link_compress(Link *link, int level) {
    link->level = level;
    link->compressor = ZSTD_createCCtx();
}

void link_free(Link *link) {
    ZSTD_freeCCtx(link->compressor);
    ZSTD_freeDCtx(link->decompressor);
    buffer_free(&link->message);
    memory_free(link);
}

Exchange *link_exchange(Link *link) { return &link->exchange; }

void link_begin_stage(Link *link) {
    link->tag ^= 1;
    link->progress = BEFORE_PIECES;
    link->earliest_failure = NO_FAILURE;
    link->traffic = (LinkTraffic){0};
}

void link_listen(Link *link, Receiver receiver) {
    link->receiver = receiver;
    link->in_stage = true;
}

void link_set_progress(Link *link, Progress progress) { link->progress = progress; }

void link_set_ticker(Link *link, Ticker ticker) { link->ticker = ticker; }

void link_tell(Link *link, int to, const void *bytes, size_t size) {
    LinkTraffic before = link->traffic;
    link_send(&link->exchange, to, TICKER_CHANNEL, bytes, size);
    link->traffic = before;
}

void link_cancel(Link *link) {
    if (link->earliest_failure <= link->progress) return;
    link->earliest_failure = link->progress;
    link_send(&link->exchange, ALL_OTHER_RANKS, CANCEL_CHANNEL, &link->progress, sizeof link->progress);
}

void link_await(Link *link, MPI_Request *request) {
    link->idle_rounds = 0;
    for (int done; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) progress_or_sleep(link);
}

/* A rank enters the barrier once its own sends are taken, so after it no message is left unmatched. A
 * delivery that fails meanwhile is told to the others, who may be waiting for what it was to answer. */
static void drain(Link *link) {
    MPI_Request barrier = MPI_REQUEST_NULL;
    link->idle_rounds = 0;
    for (int entered = 0, passed = 0;; progress_or_sleep(link)) {
        if (link->failure.error && link->receiver.receive) {
            link->progress = BEFORE_PIECES;
            link_cancel(link);
        }
        if (!entered && !link->sends) entered = MPI_Ibarrier(link->comm, &barrier) == MPI_SUCCESS;
        if (entered) MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE);
        if (passed && !link->receives) return;
    }
}

/* Deliveries during the first round can send answers, which no one needs by then; the second takes those
 * away. */
Status link_end_stage(Link *link, LinkTraffic *traffic) {
    drain(link);
    link->receiver.receive = NULL;
    drain(link);
    link->in_stage = false;
    link->ticker = (Ticker){0};
    *traffic = link->traffic;
    Status status = link->failure;
    link->failure = STATUS_OK;
    return status;
}
