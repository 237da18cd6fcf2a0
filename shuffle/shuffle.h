/* The sinks that move rows between ranks: by the hash of their keys, by ranges of their sort keys, or to all.
 */
#pragma once

#include "operators/operator.h"

extern const OperatorType hash_shuffle_operator, range_shuffle_operator, broadcast_operator;
