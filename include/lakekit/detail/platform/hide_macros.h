// Each entry header starts with this and ends with restore_macros.h, so that the macros of <windows.h> that are named
// like ordinary words leave the library alone. The pairs nest.

// It includes <windows.h>, whose macros would be lost to the program if they were first defined inside a pair.
#if defined(_WIN32) && defined(LAKEKIT_WITH_S3) && (defined(LAKEKIT_IMPLEMENTATION) || !defined(LAKEKIT_COMPILE_ONCE))
#if LAKEKIT_WITH_S3
#include <curl/curl.h>
#endif
#endif

#ifdef _MINWINDEF_
#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
#pragma push_macro("near")
#undef near
#pragma push_macro("far")
#undef far
#pragma push_macro("NEAR")
#undef NEAR
#pragma push_macro("FAR")
#undef FAR
#pragma push_macro("pascal")
#undef pascal
#pragma push_macro("small")
#undef small
#pragma push_macro("hyper")
#undef hyper
#pragma push_macro("interface")
#undef interface
#endif
