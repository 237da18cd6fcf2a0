/* JSON-RPC messages, each after a header that gives its length. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/buffer.h"

/* Starts zeroed, but for the first two. */
typedef struct Transport {
    int input;
    FILE *output;
    Buffer received;
    size_t taken; /* of `received` */
} Transport;

/* False at the end of the input. The message is NULL if it is not JSON. */
bool transport_read(Transport *transport, json_t **message);
/* Whether more comes within that time. */
bool transport_has_input(const Transport *transport, int milliseconds);
/* Frees the message. */
void transport_write(Transport *transport, json_t *message);

/* A JSON string of any bytes: one that is not UTF-8 becomes '?'. */
json_t *json_of_text(const char *text);
