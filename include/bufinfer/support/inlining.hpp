// Inlining hints. A program that includes the whole library uses up GCC's inlining budget, after
// which even one-line accessors stay calls. These say where inlining pays and where it does not.
#pragma once

#ifdef __GNUC__
/// A function on a hot path: all that it calls is inlined into it, up to the next marked function.
/// The linker puts these side by side, so that a first run faults in fewer pages of code.
#define BUFINFER_HOT __attribute__((flatten, noinline, hot))
/// A function that stays a call from a hot one.
#define BUFINFER_APART __attribute__((noinline))
/// A one-line member of a template that has many instances, each with few calls. It is inlined even
/// in an unoptimized program, which compiles sooner than with a function for each instance.
#define BUFINFER_THIN __attribute__((always_inline))
#else
#define BUFINFER_HOT
#define BUFINFER_APART
#define BUFINFER_THIN
#endif
