// The compilers' extensions. Each is a hint, or has a twin in standard C++.
#pragma once

#include "lakekit/api/core/config.hpp"

// g++ and clang. Setting it to 0 makes them compile what MSVC would, which is how that code is tested.
#ifndef LAKEKIT_DETAIL_GNU
#if defined(__GNUC__)
#define LAKEKIT_DETAIL_GNU 1
#else
#define LAKEKIT_DETAIL_GNU 0
#endif
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "lakekit needs a little-endian target"
#endif

#if LAKEKIT_DETAIL_GNU
#define LAKEKIT_DETAIL_ALWAYS_INLINE [[gnu::always_inline]]
#define LAKEKIT_DETAIL_NOINLINE [[gnu::noinline]]
#elif defined(_MSC_VER) && !defined(__clang__)
#define LAKEKIT_DETAIL_ALWAYS_INLINE [[msvc::forceinline]]
#define LAKEKIT_DETAIL_NOINLINE [[msvc::noinline]]
#else
#define LAKEKIT_DETAIL_ALWAYS_INLINE
#define LAKEKIT_DETAIL_NOINLINE
#endif

#if LAKEKIT_DETAIL_GNU
#define LAKEKIT_DETAIL_COLD [[gnu::cold]]
#define LAKEKIT_DETAIL_PRAGMA(text) _Pragma(#text)
#define LAKEKIT_DETAIL_UNROLL(count) LAKEKIT_DETAIL_PRAGMA(GCC unroll count)
#define LAKEKIT_DETAIL_UNLIKELY(condition) __builtin_expect(condition, 0)
#define LAKEKIT_DETAIL_PREFETCH(address) __builtin_prefetch(address)
#define LAKEKIT_DETAIL_LENGTH_OF(text) __builtin_strlen(text)
#else
#define LAKEKIT_DETAIL_COLD
#define LAKEKIT_DETAIL_UNROLL(count)
#define LAKEKIT_DETAIL_UNLIKELY(condition) (condition)
#define LAKEKIT_DETAIL_PREFETCH(address) static_cast<void>(address)
#define LAKEKIT_DETAIL_LENGTH_OF(text) std::char_traits<char>::length(text)
#endif

// For a function with many callers, whose copies are not worth their room in a program that is optimised for size.
#if defined(__OPTIMIZE_SIZE__)
#define LAKEKIT_DETAIL_INLINE_FOR_SPEED inline
#else
#define LAKEKIT_DETAIL_INLINE_FOR_SPEED LAKEKIT_DETAIL_ALWAYS_INLINE inline
#endif

// The x86 kernels rest on compiling single functions for a newer CPU than the rest of the program. On Windows, g++
// cannot align their vectors on the stack.
#if LAKEKIT_DETAIL_GNU && defined(__x86_64__) && (!defined(_WIN32) || defined(__clang__))
#define LAKEKIT_DETAIL_X86 1
#define LAKEKIT_DETAIL_TARGET(features) [[gnu::target(features)]]
#else
#define LAKEKIT_DETAIL_X86 0
#endif

#if LAKEKIT_WITH_THREADS
#define LAKEKIT_DETAIL_THREAD_LOCAL thread_local
#else
#define LAKEKIT_DETAIL_THREAD_LOCAL static
#endif
