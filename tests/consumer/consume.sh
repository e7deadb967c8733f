#!/usr/bin/env bash
# Use the library from outside the tree by one method. Usage: consume.sh SOURCE_DIR BUILD_DIR METHOD
set -euo pipefail
source=$1 build=$2
. "$source/tests/consumer/common.sh"
cp -r "$source/tests/consumer/project" .
strict=(-pedantic-errors -Wall -Wextra -Werror)

# Run a program, and require a line of its output to match a pattern.
assert_output() {
    "${@:2}" | tee output
    grep -Eq "$1" output || fail "expected a line that matches: $1"
}

# These two must find the header and the library without the compiler's search paths.
build_with_pkg_config() {
    env -u CPATH -u LIBRARY_PATH cc -std=c99 "${strict[@]}" project/main.c "$@"
    ./a.out
}

build_with_cmake() {
    unset CPATH LIBRARY_PATH
    cmake -S project -B out "$@"
    cmake --build out --parallel 2
    out/consumer
}

assert_static() {
    [[ $(readelf --dynamic "$1") != *libpenreg* ]] || fail "$1 needs the shared library"
}

test_pkg_config() {
    install_library
    build_with_pkg_config $(pkg-config --cflags --libs penreg)
    assert_output "libpenreg $(pkg-config --modversion penreg):" ./a.out
}

test_find_package() {
    install_library
    build_with_cmake
}

test_static() {
    install_library
    build_with_cmake -DSTATIC=ON
    assert_static out/consumer
    rm "$libdir"/libpenreg.so*
    build_with_pkg_config $(pkg-config --static --cflags --libs penreg)
    assert_static a.out
}

test_fetch_content() {
    create_source_repository
    build_with_cmake -DPENREG_URL="file://$temp_dir/libpenreg"
}

test_deb() {
    cpack --config "$build/CPackConfig.cmake" -B "$temp_dir"
    for dependency in libc6 libopenblas0 liblapacke; do
        assert_output "(^| )$dependency" dpkg-deb --field libpenreg_*.deb Depends
    done
    dpkg-deb --extract libpenreg_*.deb root
    use_prefix "$temp_dir/root/usr"
    build_with_pkg_config $(pkg-config --cflags --libs penreg)
    build_with_cmake
}

# The library exports exactly the functions that the header declares, under a versioned soname.
# It imports nothing that prints, ends the process or handles a signal.
test_exports() {
    install_library
    assert_output 'SONAME.*\[libpenreg\.so\.1\]' readelf --dynamic "$libdir/libpenreg.so"
    sed -En 's/^PENREG_API [^(]*[ *](penreg_[a-z0-9_]+)\(.*/\1/p' "$CPATH/penreg.h" | sort >declared
    nm --dynamic --defined-only "$libdir/libpenreg.so" |
        awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort | diff declared -
    nm --dynamic --undefined-only "$libdir/libpenreg.so" >imported
    assert_output ' malloc' cat imported
    if grep -E ' _*(v?f?printf|f?puts|f?write|perror|exit|abort|assert|signal|sigaction)' imported; then
        fail "the library must not import these"
    fi
}

test_cpp() {
    install_library
    c++ -std=c++98 "${strict[@]}" -fsyntax-only -x c++ project/main.c
    c++ -std=c++17 "${strict[@]}" "$source/examples/cpp/lasso.cpp" \
        $(pkg-config --cflags --libs penreg)
    assert_output '^intercept 1.0, coefficients 3.0 -2.0( -?0.0){3}$' ./a.out
}

test_r() {
    install_library
    cp "$source"/examples/r/{glue.c,lasso.R} .
    R CMD SHLIB glue.c -lpenreg
    assert_output 'The fit is optimal' Rscript lasso.R
}

test_rust() {
    install_library
    rustc --edition 2021 --deny warnings "$source/examples/rust/lasso.rs" $(pkg-config --libs penreg)
    assert_output '^intercept 5.000, coefficients \[2.000, 0.000\]$' ./lasso
    assert_output '^refused: .*-1' ./lasso
}

"test_$3"
