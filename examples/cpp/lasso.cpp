// A cross-validated lasso from C++, with the handles in unique_ptr and failures as exceptions.
//
//     c++ -std=c++17 lasso.cpp $(pkg-config --cflags --libs penreg) && ./a.out
#include <penreg.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

namespace
{

void check(penreg_status status)
{
    if (status != PENREG_OK) throw std::runtime_error(penreg_last_error());
}

// Call a function whose last argument receives a new handle, and return it in a unique_ptr.
template <class Handle, class Create, class... Arguments>
auto create_unique(void (*deleter)(Handle *), Create create, Arguments... arguments)
{
    Handle *handle = nullptr;
    const penreg_status status = create(arguments..., &handle);
    std::unique_ptr<Handle, void (*)(Handle *)> owner(handle, deleter);
    check(status);
    return owner;
}

void run_example()
{
    // y = 1 + 3 x0 - 2 x1 + noise. The columns are sinusoids of different frequencies.
    constexpr int rows = 200, cols = 5;
    std::vector<double> x, y;
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < cols; j++)
            x.push_back(std::sin(0.5 * i * (j + 1)));
        const double *row = &x[x.size() - cols];
        y.push_back(1 + 3 * row[0] - 2 * row[1] + 0.1 * std::sin(i * i));
    }

    const auto data = create_unique(penreg_data_free, penreg_data_dense, x.data(), PENREG_DOUBLE,
                                    PENREG_ROW_MAJOR, rows, cols, 0);
    check(penreg_data_set_response(data.get(), y.data(), rows, 1));
    const auto cv =
        create_unique(penreg_cv_free, penreg_cross_validate, data.get(), nullptr, nullptr);

    double intercept = 0;
    std::vector<double> coefficients(cols);
    check(penreg_cv_coefficients(cv.get(), PENREG_RULE_1SE, 0, &intercept, coefficients.data(),
                                 cols));
    std::printf("intercept %.1f, coefficients", intercept);
    for (const double coefficient : coefficients)
        std::printf(" %.1f", coefficient);
    std::printf("\n");
}

} // namespace

int main()
{
    try {
        run_example();
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}
