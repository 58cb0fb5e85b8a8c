// Undoes hide_macros.h.

#ifdef _MINWINDEF_
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("near")
#pragma pop_macro("far")
#pragma pop_macro("NEAR")
#pragma pop_macro("FAR")
#pragma pop_macro("pascal")
#pragma pop_macro("small")
#pragma pop_macro("hyper")
#pragma pop_macro("interface")
#endif
