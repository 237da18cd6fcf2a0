#include "column/digits.h"

const uint64_t powers_of_five[MAX_POWER_OF_TEN + 1] = {
    1,          5,           25,           125,          625,           3125,          15625,
    78125,      390625,      1953125,      9765625,      48828125,      244140625,     1220703125,
    6103515625, 30517578125, 152587890625, 762939453125, 3814697265625, 19073486328125};

/* Each level goes through the ten values of one byte. */
#define LAST_DIGIT(x)                                                                                     \
    (x) + 0x0000000, (x) + 0x1000000, (x) + 0x2000000, (x) + 0x3000000, (x) + 0x4000000, (x) + 0x5000000, \
        (x) + 0x6000000, (x) + 0x7000000, (x) + 0x8000000, (x) + 0x9000000
#define THIRD_DIGIT(x)                                                                   \
    LAST_DIGIT((x) + 0x00000), LAST_DIGIT((x) + 0x10000), LAST_DIGIT((x) + 0x20000),     \
        LAST_DIGIT((x) + 0x30000), LAST_DIGIT((x) + 0x40000), LAST_DIGIT((x) + 0x50000), \
        LAST_DIGIT((x) + 0x60000), LAST_DIGIT((x) + 0x70000), LAST_DIGIT((x) + 0x80000), \
        LAST_DIGIT((x) + 0x90000)
#define SECOND_DIGIT(x)                                                                                     \
    THIRD_DIGIT((x) + 0x000), THIRD_DIGIT((x) + 0x100), THIRD_DIGIT((x) + 0x200), THIRD_DIGIT((x) + 0x300), \
        THIRD_DIGIT((x) + 0x400), THIRD_DIGIT((x) + 0x500), THIRD_DIGIT((x) + 0x600),                       \
        THIRD_DIGIT((x) + 0x700), THIRD_DIGIT((x) + 0x800), THIRD_DIGIT((x) + 0x900)

const uint32_t four_digits[10000] = {SECOND_DIGIT(0), SECOND_DIGIT(1), SECOND_DIGIT(2), SECOND_DIGIT(3),
                                     SECOND_DIGIT(4), SECOND_DIGIT(5), SECOND_DIGIT(6), SECOND_DIGIT(7),
                                     SECOND_DIGIT(8), SECOND_DIGIT(9)};
