# Shared by the tests of the installed library, which set $source and $build and then source it.
# Changes to a temporary directory outside the tree, which is removed on exit.
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT
cd "$temp_dir"

fail() {
    echo "$*" >&2
    exit 1
}

# Make the compilers, the loader, pkg-config and CMake look in the given prefix.
use_prefix() {
    libdir=$(dirname "$(find "$1" -name libpenreg.so)")
    export CPATH=$1/include LIBRARY_PATH=$libdir CMAKE_PREFIX_PATH=$1
    export LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export PKG_CONFIG_PATH=$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
}

# Install, and move the result, since the installation must be relocatable.
install_library() {
    cmake --install "$build" --prefix "$temp_dir/first" >/dev/null
    mv "$temp_dir/first" "$temp_dir/prefix"
    use_prefix "$temp_dir/prefix"
}

# A git repository, $temp_dir/libpenreg, of the sources as they are now, committed or not.
create_source_repository() {
    mkdir "$temp_dir/libpenreg"
    (cd "$source" && cp -r CMakeLists.txt LICENSE CHANGELOG.md dev bench cmake examples include \
        src tests "$temp_dir/libpenreg")
    git -C "$temp_dir/libpenreg" init --quiet --initial-branch main
    git -C "$temp_dir/libpenreg" add .
    git -C "$temp_dir/libpenreg" -c user.name=test -c user.email= -c commit.gpgsign=false \
        commit --quiet --message Sources
}
