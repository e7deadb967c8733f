/* One set of kernels. The build defines its name, KERNEL_SET, and its width, VECTOR_BYTES. */
#include "base/kernels/algebra.h"
#include "base/kernels/convert.h"
#include "base/kernels/likelihood.h"
#include "base/kernels/triangle.h"

const pr_kernels KERNEL_SET = {
    .dot = dot,
    .axpy = axpy,
    .scale = scale,
    .divide = divide,
    .rotate = rotate,
    .compute_sums = compute_sums,
    .gemv_transposed = gemv_transposed,
    .gemv = gemv,
    .add_gram_block = add_gram_block,
    .solve_forward = solve_forward,
    .solve_backward = solve_backward,
    .sell_gemv = sell_gemv,
    .read_block = read_block,
    .quantize = quantize,
    .quantized_gemv_transposed = quantized_gemv_transposed,
    .update_bounds = update_bounds,
    .evaluate_binomial = evaluate_binomial,
    .evaluate_poisson = evaluate_poisson,
};
