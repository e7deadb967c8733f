#!/usr/bin/env bash
# Compile or run every code block of README.md and docs/*.md, in order, against an installed library
# and in a copy of the sources. Usage: run_blocks.sh SOURCE_DIR BUILD_DIR [PAGE...]
#
#   c, cpp   a whole program, saved as main.c or main.cpp; it must succeed
#   text     right after a program, with no heading between: its exact output; otherwise ignored
#   cmake    a CMakeLists.txt, which must build the latest program as `main`
#   sh       commands, except those that DEFERRED matches
#   python   left to the Python package's tests
set -euo pipefail
source=$1 build=$2
pages=("${@:3}")
((${#pages[@]})) || pages=("$source/README.md" "$source"/docs/*.md)
. "$source/tests/consumer/common.sh"

# These would run this test again, take minutes, or change the system. CI has steps for them.
DEFERRED='^(\./dev (test|bench|race)|(bash )?\.ci/run|ctest|pip |sudo (apt|ldconfig))'

install_library
create_source_repository
cd libpenreg
export DESTDIR=$temp_dir/system CFLAGS=

# A deferred ./dev command is checked against the usage text, word by word.
check_dev_commands() {
    local word
    for word in $(grep -E '^\./dev ' "$1" | grep -Eo '^\./dev [a-z]+( [a-z]+\b)?|--[a-z]+'); do
        [[ $(./dev help) =~ [\ \[]$word\  ]] || fail "./dev help does not list $word"
    done
}

run_program() {
    cp "$1" "main.$2"
    "${@:3}" -pedantic-errors -Wall -Wextra -Werror "main.$2" -lpenreg -lm -o "$temp_dir/program"
    "$temp_dir/program" >"$temp_dir/output"
}

run_cmake() {
    local project=$temp_dir/project
    rm -rf "$project" && mkdir "$project"
    cp main.c* "$project" && cp "$1" "$project/CMakeLists.txt"
    cmake -S "$project" -B "$project/build" -DPENREG_URL="file://$PWD" --no-warn-unused-cli
    cmake --build "$project/build" --parallel 2
    "$project/build/main"
}

run_shell() {
    check_dev_commands "$1"
    sed -E -e ':join' -e '/\\$/{N;s/\\\n//;b join' -e '}' -e "\\#$DEFERRED#d" -e 's/^sudo //' "$1" \
        >"$temp_dir/commands"
    bash -e "$temp_dir/commands"
}

run_block() {
    case $2 in
        c) run_program "$1" c cc -std=c99 ;;
        cpp) run_program "$1" cpp c++ -std=c++17 ;;
        output) diff "$1" "$temp_dir/output" ;;
        cmake) run_cmake "$1" ;;
        sh) run_shell "$1" ;;
        text | python) ;;
        *) fail "unsupported code block language '$2'" ;;
    esac
}

# Write each block to a file named for its line, and list the lines and languages.
extract_blocks() {
    awk -v directory="$temp_dir" '
        /^ *```/ && file { close(file); file = ""; next }
        file { print > file; next }
        /^ *```/ {
            sub(/^ *```/, "")
            print NR, ($0 == "text" && previous ~ /^(c|cpp)$/ ? "output" : $0)
            file = directory "/block" NR; previous = $0
        }
        /^#/ { previous = "" }' "$1"
}

for page in "${pages[@]}"; do
    extract_blocks "$page" >"$temp_dir/blocks"
    while read -r -u 3 line language; do
        echo "== $page:$line ($language)"
        run_block "$temp_dir/block$line" "$language"
    done 3<"$temp_dir/blocks"
done
