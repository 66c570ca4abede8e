/* libmemkind, bound at run time: building needs no headers, and a member on DRAM needs no library. */
#include "bridge.h"

#include <dlfcn.h>
#include <stdlib.h>

static int (*memkind_create_pmem)(const char *directory, size_t max_size, void **kind);
static int (*memkind_destroy_kind)(void *kind);
static int (*memkind_check_available)(void *kind);
static int (*memkind_check_dax_path)(const char *directory);
static void *(*memkind_malloc)(void *kind, size_t size);
static int (*memkind_posix_memalign)(void *kind, void **result, size_t alignment, size_t size);
static void *(*memkind_realloc)(void *kind, void *pointer, size_t size);
static void (*memkind_free)(void *kind, void *pointer);
static void *(*memkind_detect_kind)(void *pointer);
static void **MEMKIND_DAX_KMEM_ALL;

#define BIND(symbol) (symbol = dlsym(library, #symbol))

NATIVE(void, Memkind, setEnvironment, jbyteArray name, jbyteArray value) {
    char *name_text = BORROW(name);
    if (!name_text) return;
    char *value_text = BORROW(value);
    if (value_text) {
        setenv(name_text, value_text, 1);
        RETURN(value, value_text);
    }
    RETURN(name, name_text);
}

NATIVE(jstring, Memkind, open, jbyteArray name) {
    char *text = BORROW(name);
    if (!text) return NULL;
    void *library = dlopen(text, RTLD_NOW | RTLD_LOCAL);
    int bound = library && BIND(memkind_create_pmem) && BIND(memkind_destroy_kind) && BIND(memkind_check_available)
        && BIND(memkind_check_dax_path) && BIND(memkind_malloc) && BIND(memkind_posix_memalign) && BIND(memkind_realloc)
        && BIND(memkind_free) && BIND(memkind_detect_kind) && BIND(MEMKIND_DAX_KMEM_ALL);
    RETURN(name, text);
    if (bound) return NULL;
    const char *reason = dlerror();
    return (*env)->NewStringUTF(env, reason ? reason : "a symbol is missing");
}

NATIVE(jlong, Memkind, createPmem, jbyteArray directory, jlong max_bytes) {
    void *kind = NULL;
    char *text = BORROW(directory);
    if (!text) return 0;
    int error = memkind_create_pmem(text, max_bytes, &kind);
    RETURN(directory, text);
    return error ? 0 : ADDRESS(kind);
}

NATIVE(jint, Memkind, checkDaxPath, jbyteArray directory) {
    char *text = BORROW(directory);
    if (!text) return -1;
    int error = memkind_check_dax_path(text);
    RETURN(directory, text);
    return error;
}

NATIVE(jlong, Memkind, kmemKind) {
    return memkind_check_available(*MEMKIND_DAX_KMEM_ALL) == 0 ? ADDRESS(*MEMKIND_DAX_KMEM_ALL) : 0;
}

NATIVE(void, Memkind, destroy, jlong kind) {
    memkind_destroy_kind(POINTER(kind));
}

NATIVE(jlong, Memkind, malloc, jlong kind, jlong bytes) {
    return ADDRESS(memkind_malloc(POINTER(kind), bytes));
}

NATIVE(jlong, Memkind, mallocAligned, jlong kind, jlong bytes, jlong alignment) {
    void *result = NULL;
    return memkind_posix_memalign(POINTER(kind), &result, alignment, bytes) == 0 ? ADDRESS(result) : 0;
}

NATIVE(jlong, Memkind, realloc, jlong kind, jlong address, jlong bytes) {
    return ADDRESS(memkind_realloc(POINTER(kind), POINTER(address), bytes));
}

NATIVE(void, Memkind, free, jlong kind, jlong address) {
    memkind_free(POINTER(kind), POINTER(address));
}

NATIVE(jlong, Memkind, detectKind, jlong address) {
    return ADDRESS(memkind_detect_kind(POINTER(address)));
}
