// The two ways to build the library. By default it is header-only. If `BUFINFER_COMPILED` is
// defined, the headers only declare the heavy functions, and `bufinfer.cpp` defines them once.
//
// A header with such functions declares them as `BUFINFER_API`. Their definitions follow, with all
// that only they need, under `#if BUFINFER_DEFINITIONS`.
#pragma once

#ifdef BUFINFER_COMPILED
#define BUFINFER_API
#else
#define BUFINFER_API inline
#endif

#ifndef BUFINFER_DEFINITIONS
#ifdef BUFINFER_COMPILED
#define BUFINFER_DEFINITIONS 0
#else
#define BUFINFER_DEFINITIONS 1
#endif
#endif
