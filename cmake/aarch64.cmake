# Cross-compiles for 64-bit Arm with Debian's toolchain, and runs the tests under qemu-user.
# ARM64_ROOT is a folder that holds the dependencies; .ci/fetch-arm64 makes one.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ARM64_ROOT)

set(arm64_lib ${ARM64_ROOT}/usr/lib/aarch64-linux-gnu)
set(arm64_blas ${arm64_lib}/openblas-pthread)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${ARM64_ROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${arm64_lib}/pkgconfig:${arm64_blas}/pkgconfig)

set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${ARM64_ROOT}/usr/include)
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${arm64_lib}:${arm64_blas})
set(CMAKE_CROSSCOMPILING_EMULATOR
  qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=${arm64_lib}:${arm64_blas})
