# shellcheck shell=sh
# Builds with CMake and Ninja. Needs packages.sh.

# lock_directory DIRECTORY
# Waits for other builds there, then holds the lock until descriptor 9 closes.
lock_directory() {
    mkdir -p "$1" || die "cannot create '$1'"
    exec 9>>"$1/.lock"
    if has_program flock; then
        flock 9
    elif has_program perl; then
        perl -e 'open(my $lock, ">>&=", 9) or exit 1; flock($lock, 2) or exit 1'
    fi
}

# configure SOURCE_DIRECTORY BUILD_DIRECTORY [CMAKE_OPTION...]
# Does nothing the second time, unless the checkout has moved.
configure() {
    source_directory=$1
    build_directory=$2
    shift 2
    cache=$build_directory/CMakeCache.txt
    if [ -f "$build_directory/build.ninja" ] &&
        grep -qsFx "CMAKE_HOME_DIRECTORY:INTERNAL=$source_directory" "$cache"; then
        return 0
    fi
    say "building in $build_directory"
    rm -rf "$cache" "$build_directory/CMakeFiles" "$build_directory/build.ninja"
    cmake -S "$source_directory" -B "$build_directory" -G Ninja "$@"
}

# compile BUILD_DIRECTORY [TARGET...]
# Prints nothing when there is nothing to do.
compile() {
    # A pipeline has the status of its last command, so ninja's travels as a last line.
    { (cd "$1" && shift && ninja "$@" 2>&1) && echo built; } | {
        status=1
        while IFS= read -r line; do
            case $line in
            built) status=0 ;;
            *'Re-checking globbed directories'* | 'ninja: no work to do.') ;;
            *) printf '%s\n' "$line" ;;
            esac
        done
        exit "$status"
    }
}
