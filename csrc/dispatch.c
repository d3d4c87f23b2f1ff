/* Finds the instruction sets of this processor and forwards each call to the chosen one. */
#include "entry_points.h"

#if defined(HAVE_X86) && defined(_MSC_VER)
#include <intrin.h>

static int x86_supports(int path) {
    int basic[4], extended[4];
    __cpuid(basic, 0);
    if (basic[0] < 7) return 0;
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    const unsigned fma_xsave_avx = 1u << 12 | 1u << 27 | 1u << 28;
    if (((unsigned)basic[2] & fma_xsave_avx) != fma_xsave_avx) return 0;
    const unsigned avx2 = 1u << 5, f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31;
    const unsigned features = path == PR_AVX2 ? avx2 : avx2 | f_dq_bw_vl;
    const unsigned saved_registers = path == PR_AVX2 ? 0x06 : 0xe6;
    return ((unsigned)extended[1] & features) == features &&
           (_xgetbv(0) & saved_registers) == saved_registers;
}
#elif defined(HAVE_X86)
static int x86_supports(int path) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 0;
    return path == PR_AVX2 ||
           (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"));
}
#endif

int pr_path_works(int path) {
#if defined(HAVE_X86)
    if (path == PR_AVX2 || path == PR_AVX512) return x86_supports(path);
#elif defined(HAVE_NEON)
    if (path == PR_NEON) return 1;
#endif
    return path == PR_PORTABLE;
}

static const path_table *table_of(int path) {
#if defined(HAVE_X86)
    if (path == PR_AVX512) return &avx512_path;
    if (path == PR_AVX2) return &avx2_path;
#elif defined(HAVE_NEON)
    if (path == PR_NEON) return &neon_path;
#endif
    (void)path;
    return &portable_path;
}

#define WITH_PATH(...) (int path, __VA_ARGS__)
#define AS_FORWARDER(result, gives, name, parameters, arguments) \
    result pr_##name WITH_PATH parameters { gives table_of(path)->name arguments; }
ENTRY_POINTS(AS_FORWARDER)
