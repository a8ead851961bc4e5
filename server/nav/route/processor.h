// For the few functions that routes spend their time in.
#pragma once

// Inlines all that the function calls. AVX2 takes fewer instructions for the same bits, so where
// the toolchain can, it makes a second copy and picks one as the program starts.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define HOT_LOOP __attribute__((flatten, target_clones("avx2", "default")))
#else
#define HOT_LOOP __attribute__((flatten))
#endif

// Keeps a rare case out of a HOT_LOOP.
#define OUT_OF_LINE __attribute__((noinline))
