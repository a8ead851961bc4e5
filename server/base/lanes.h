// Four floats at a time. Every operation is exactly rounded, so all machines agree. Any thread.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define LANE_COUNT 4

typedef float lanes __attribute__((vector_size(16)));
typedef int32_t lane_ints __attribute__((vector_size(16))); // As a mask, 0 or -1 in each.
typedef double double_pair __attribute__((vector_size(16)));

#define LANES_PICK(a, ...) __builtin_shufflevector(a, a, __VA_ARGS__)

static inline lanes lanes_of(float value) {
    return (lanes){value, value, value, value};
}

static inline lanes lanes_at(const float *values) {
    lanes loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

static inline double_pair pair_at(const double *values) {
    double_pair loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

static inline void lanes_put(float *values, lanes stored) {
    memcpy(values, &stored, sizeof stored);
}

static inline lane_ints lane_ints_choose(lane_ints mask, lane_ints set, lane_ints clear) {
    return (set & mask) | (clear & ~mask);
}

static inline lanes lanes_choose(lane_ints mask, lanes set, lanes clear) {
    return (lanes)lane_ints_choose(mask, (lane_ints)set, (lane_ints)clear);
}

static inline lanes lanes_abs(lanes a) {
    return (lanes)((lane_ints)a & INT32_MAX);
}

#ifdef __SSE2__
#define pair_min __builtin_ia32_minpd
#define lanes_min __builtin_ia32_minps
#define lanes_max __builtin_ia32_maxps
#define lanes_sqrt __builtin_ia32_sqrtps

// Bit n: lane n is set.
static inline int lanes_bits(lane_ints mask) {
    return __builtin_ia32_movmskps((lanes)mask);
}
#else
static inline double_pair pair_min(double_pair a, double_pair b) {
    return (double_pair){a[0] < b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1]};
}

static inline lanes lanes_min(lanes a, lanes b) {
    return lanes_choose(a < b, a, b);
}

static inline lanes lanes_max(lanes a, lanes b) {
    return lanes_choose(a > b, a, b);
}

static inline lanes lanes_sqrt(lanes a) {
    return (lanes){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

static inline int lanes_bits(lane_ints mask) {
    return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
}
#endif

// These too have no branch, which a compiler may make of a comparison with a constant.
static inline float float_min(float a, float b) {
    return lanes_min(lanes_of(a), lanes_of(b))[0];
}

static inline float float_max(float a, float b) {
    return lanes_max(lanes_of(a), lanes_of(b))[0];
}

// Each lane takes the next one's value, and the last keeps its own.
static inline lanes lanes_next(lanes a) {
    return LANES_PICK(a, 1, 2, 3, 3);
}

static inline float lanes_least(lanes a) {
    a = lanes_min(a, LANES_PICK(a, 2, 3, 0, 1));
    return lanes_min(a, LANES_PICK(a, 1, 0, 3, 2))[0];
}

// The first lane that holds the least value.
static inline int lanes_least_lane(lanes a) {
    return __builtin_ctz((unsigned)lanes_bits(a == lanes_of(lanes_least(a))));
}
