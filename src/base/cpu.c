#include "base/kernels.h"

const pr_kernels *pr_select_kernels(int level)
{
#ifdef __x86_64__
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl");
    if (has_avx512 && (level == PR_KERNELS_BEST || level == PR_KERNELS_AVX512))
        return &pr_kernels_avx512;
    if (has_avx2 && level != PR_KERNELS_PORTABLE) return &pr_kernels_avx2;
#endif
    (void)level;
    return &pr_kernels_portable;
}
