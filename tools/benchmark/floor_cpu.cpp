// Prints the milliseconds that FFTW takes there and back on an M^3 mesh, with measured plans on all
// threads.
#include <fftw3.h>
#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>

int main(int count, char** arguments) {
    const int side = count > 1 ? static_cast<int>(std::strtol(arguments[1], nullptr, 10)) : 128;
    const std::size_t rows = std::size_t{1} * side * side;
    fftwf_init_threads();
    fftwf_plan_with_nthreads(omp_get_max_threads());
    float* real = fftwf_alloc_real(rows * side);
    fftwf_complex* modes = fftwf_alloc_complex(rows * (side / 2 + 1));
    fftwf_plan forward = fftwf_plan_dft_r2c_3d(side, side, side, real, modes, FFTW_MEASURE);
    fftwf_plan inverse = fftwf_plan_dft_c2r_3d(side, side, side, modes, real, FFTW_MEASURE);
    std::fill_n(real, rows * side, 0);

    double best = std::numeric_limits<double>::infinity();
    for (int repeat = 0; repeat < 10; ++repeat) {
        const double start = omp_get_wtime();
        fftwf_execute(forward);
        fftwf_execute(inverse);
        best = std::min(best, omp_get_wtime() - start);
    }
    return std::printf("%g\n", 1e3 * best) < 0 ? 1 : 0;
}
