/* This rank's link to the others: the Exchange, over MPI, and the one way to wait.
 *
 * Messages are zstd frames, sent without blocking. A send is complete only once its receiver has taken it,
 * and a rank with too many bytes on their way waits, so no rank can flood another. Every wait is the same
 * loop, which receives, tests, and then sleeps briefly; a rank that waits therefore never holds up a peer, or
 * a core.
 *
 * A rank that fails tells all others at which piece. Ranks go on with earlier pieces, since one of those may
 * fail too, and the earliest error is the one to report. They drop the later ones. */
#pragma once

#include <mpi.h>

#include "base/exchange.h"

/* How far a rank is in a stage: before its first piece, at piece i (which is i + 1), or past its last. */
typedef uint64_t Progress;
#define BEFORE_PIECES ((Progress)0)
#define AFTER_PIECES ((Progress)INT64_MAX - 1)
#define NO_FAILURE ((Progress)INT64_MAX)

typedef struct Receiver {
    Status (*receive)(void *context, uint32_t channel, const char *message, size_t size);
    void *context;
} Receiver;

typedef struct LinkTraffic {
    uint64_t bytes, compressed_bytes; /* sent */
    double seconds_asleep;
} LinkTraffic;

/* Something to do now and then during a stage, whether the rank works or waits. */
typedef struct Ticker {
    double seconds;
    void (*tick)(void *context);                      /* or NULL */
    void (*hear)(void *context, const char *message); /* takes what link_tell sends here */
    void *context;
} Ticker;

typedef struct Link Link;

/* The link sends on `comm`, which must serve nothing else but collectives. */
Link *link_new(MPI_Comm comm);
/* Until this is called, messages are sent as they are. */
void link_compress(Link *link, int level);
void link_free(Link *link);
Exchange *link_exchange(Link *link);

void link_begin_stage(Link *link);
/* Until this is called, the stage's messages wait. They are dropped if the receiver has no function. */
void link_listen(Link *link, Receiver receiver);
void link_set_progress(Link *link, Progress progress);
/* It lasts until the stage ends. Its clock goes on from the last one's, so short stages have ticks too. */
void link_set_ticker(Link *link, Ticker ticker);
/* Sends a few bytes to a rank's ticker, before link_end_stage. They do not count as traffic. */
void link_tell(Link *link, int to, const void *bytes, size_t size);
/* Tells the others of a failure at the present progress. */
void link_cancel(Link *link);
/* Collective: returns once every message of the stage has been delivered. Fails if a delivery here did. */
MUST_USE Status link_end_stage(Link *link, LinkTraffic *traffic);

/* Waits for a non-blocking collective. */
void link_await(Link *link, MPI_Request *request);
