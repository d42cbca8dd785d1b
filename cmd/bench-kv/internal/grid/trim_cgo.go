//go:build cgo && linux

package grid

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void trim(void) { malloc_trim(0); }
#else
static void trim(void) {}
#endif
*/
import "C"

// trimCHeap returns what C code has freed, which glibc would keep resident.
func trimCHeap() { C.trim() }
