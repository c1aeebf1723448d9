# shellcheck shell=sh
# Gets the GreptimeDB release that tma1 pins, for the tests. Needs packaging/packages.sh.

# defined_text NAME FILE
defined_text() {
    sed -n "s/^#define $1 \"\(.*\)\"\$/\1/p" "$2"
}

sha256_of() {
    if has_program sha256sum; then
        sha256sum <"$1"
    else
        shasum -a 256 <"$1"
    fi | cut -c 1-64
}

# download URL FILE
download() {
    curl --fail --location --silent --show-error --speed-limit 1 --speed-time 30 \
        --output "$2" "$1" || die "cannot download '$1'"
}

# get_greptime DIRECTORY
# Prints the program's path. Downloads it into DIRECTORY unless it is there already.
get_greptime() (
    tag=$(defined_text GREPTIME_PINNED_VERSION include/tma1/config/config.h)
    mirror=${TMA1_GREPTIMEDB_MIRROR:-$(defined_text RELEASES src/store/greptime/download.c)}
    case $(uname -m) in
    x86_64 | amd64) processor=amd64 ;;
    aarch64 | arm64) processor=arm64 ;;
    *) die "GreptimeDB has no release for $(uname -m)" ;;
    esac
    name=greptime-$(uname -s | tr '[:upper:]' '[:lower:]')-$processor-$tag
    if [ ! -x "$1/$name" ]; then
        mkdir -p "$1" && work=$(mktemp -d "$1/download.XXXXXX") || exit
        trap 'rm -rf "$work"' EXIT
        trap 'exit 130' INT TERM
        say "downloading GreptimeDB $tag from $mirror"
        download "${mirror%/}/$tag/$name.sha256sum" "$work/checksum"
        download "${mirror%/}/$tag/$name.tar.gz" "$work/archive"
        [ "$(sha256_of "$work/archive")" = "$(head -c 64 "$work/checksum")" ] ||
            die "'$name.tar.gz' does not match its checksum"
        tar -xzOf "$work/archive" "$name/greptime" >"$work/greptime" ||
            die "cannot extract the program from '$name.tar.gz'"
        chmod +x "$work/greptime"
        "$work/greptime" --version >/dev/null || die "GreptimeDB $tag does not run here"
        mv "$work/greptime" "$1/$name" || exit
    fi
    printf '%s\n' "$1/$name"
)
