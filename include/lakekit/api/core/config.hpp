// Build modes and opt-ins.
//
// By default lakekit is header-only. To compile its bodies once, define LAKEKIT_COMPILE_ONCE for every source file,
// and LAKEKIT_IMPLEMENTATION in the one file that is to hold them.
#pragma once

#define LAKEKIT_VERSION "0.1.0"

// Marks each body in an `.inl`. It also goes on the declaration of an override: g++ compiles the whole of a class that
// has a virtual function which is not declared inline, whether or not the program uses the class.
#if defined(LAKEKIT_COMPILE_ONCE) || defined(LAKEKIT_IMPLEMENTATION)
#define LAKEKIT_INLINE
#else
#define LAKEKIT_INLINE inline
#endif

#if defined(LAKEKIT_IMPLEMENTATION) || !defined(LAKEKIT_COMPILE_ONCE)
#define LAKEKIT_BODIES 1
#else
#define LAKEKIT_BODIES 0
#endif

// zstd needs -lzstd. Without it Snappy is the default codec, and xxHash the only dependency.
#ifndef LAKEKIT_WITH_ZSTD
#define LAKEKIT_WITH_ZSTD 1
#endif

// Opt-ins. Each needs its library at link time: -lz, -lbrotlidec -lbrotlienc, -lcurl.
#ifndef LAKEKIT_WITH_GZIP
#define LAKEKIT_WITH_GZIP 0
#endif
#ifndef LAKEKIT_WITH_BROTLI
#define LAKEKIT_WITH_BROTLI 0
#endif
#ifndef LAKEKIT_WITH_S3
#define LAKEKIT_WITH_S3 0
#endif

// Without an operating system lakekit makes no system call. The program defines the functions of `lakekit::port`.
#ifndef LAKEKIT_WITH_OS
#define LAKEKIT_WITH_OS 1
#endif

// Without threads all work runs on the caller's, nothing is locked, and only one thread may use lakekit.
#ifndef LAKEKIT_WITH_THREADS
#if defined(__wasi__) || !LAKEKIT_WITH_OS
#define LAKEKIT_WITH_THREADS 0
#else
#define LAKEKIT_WITH_THREADS 1
#endif
#endif
