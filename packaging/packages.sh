# shellcheck shell=sh
# Finds what the build lacks and installs it with apt, dnf or Homebrew.
# Call the want_ functions, then install_wanted.

say() {
    printf 'tma1: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

has_program() {
    command -v "$1" >/dev/null 2>&1
}

has_library() {
    pkg-config --exists "$1" 2>/dev/null
}

# Homebrew is looked for in its usual places too, since PATH may be bare.
find_homebrew() {
    for brew in "$(command -v brew || true)" /opt/homebrew/bin/brew /usr/local/bin/brew; do
        if [ -x "$brew" ]; then
            return 0
        fi
    done
    return 1
}

# Keg-only formulae are not linked into the prefix, so each must be named.
use_homebrew() {
    prefix=$("$brew" --prefix)
    PATH="$PATH:$prefix/bin:$prefix/opt/llvm/bin"
    for formula in curl libarchive openssl@3 sqlite zlib; do
        PKG_CONFIG_PATH="${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$prefix/opt/$formula/lib/pkgconfig"
    done
    export PKG_CONFIG_PATH
}

find_package_manager() {
    export PATH # the shell's default, when the environment has none
    missing=''
    packages=''
    if [ "$(uname)" = Linux ] && has_program apt-get; then
        manager=apt
    elif has_program dnf; then
        manager=dnf
    elif find_homebrew; then
        manager=brew
        use_homebrew
    else
        manager=none
    fi
}

# want NAME APT DNF BREW
# Each of the last three is a list of packages. 'a|b' takes the first that exists, or neither.
want() {
    missing="$missing $1"
    case $manager in
    apt) packages="$packages $2" ;;
    dnf) packages="$packages $3" ;;
    brew) packages="$packages $4" ;;
    esac
}

want_program() {
    has_program "$1" || want "$@"
}

want_library() {
    has_library "$1" || want "$@"
}

# want_build_packages BUILD_DIRECTORY
want_build_packages() {
    want_program cc 'gcc libc6-dev' gcc ''
    want_program cmake cmake cmake cmake
    want_program ninja ninja-build ninja-build ninja
    want_program pkg-config pkg-config pkgconf-pkg-config pkgconf
    want_program node nodejs nodejs node
    want_program npm 'npm ca-certificates' npm node
    has_program protoc-gen-c ||
        want_program protoc-c protobuf-c-compiler protobuf-c-compiler protobuf-c

    want_library jansson libjansson-dev jansson-devel jansson
    want_library libarchive libarchive-dev libarchive-devel libarchive
    want_library libcrypto libssl-dev openssl-devel openssl@3
    want_library libcurl libcurl4-openssl-dev libcurl-devel curl
    want_library libgit2 libgit2-dev libgit2-devel libgit2
    want_library yaml-0.1 libyaml-dev libyaml-devel libyaml
    want_library libprotobuf-c libprotobuf-c-dev protobuf-c-devel protobuf-c
    want_library libuv libuv1-dev libuv-devel libuv
    want_library libxxhash libxxhash-dev xxhash-devel xxhash
    want_library libzstd libzstd-dev libzstd-devel zstd
    want_library sqlite3 libsqlite3-dev sqlite-devel sqlite
    want_library zlib zlib1g-dev zlib-devel zlib

    if [ "$manager" != none ]; then
        [ -d /usr/share/zoneinfo ] || want tzdata tzdata tzdata ''
        # Where no package has llhttp, CMake downloads it.
        [ -f /usr/share/llhttp/llhttp.c ] || [ -d "$1/_deps/llhttp-src" ] ||
            want_library libllhttp 'libllhttp-dev|node-llhttp' 'llhttp-devel|' llhttp
    fi
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif has_program sudo; then
        sudo "$@"
    else
        die "cannot install packages without root or sudo; as root, run: $*"
    fi
}

is_installed() {
    case $manager in
    apt) dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed' ;;
    dnf) rpm -q --whatprovides "$1" >/dev/null 2>&1 ;;
    brew) "$brew" list --versions "$1" >/dev/null 2>&1 ;;
    esac
}

is_available() {
    case $manager in
    apt) apt-cache show "$1" 2>/dev/null | grep -q '^Package:' ;;
    dnf) dnf -q info "$1" >/dev/null 2>&1 ;;
    esac
}

first_available() {
    for choice in $(echo "$1" | tr '|' ' '); do
        if is_available "$choice"; then
            echo "$choice"
            return
        fi
    done
}

install_wanted() {
    [ -n "$missing" ] || return 0
    [ "$manager" != none ] ||
        die "missing:$missing; install them yourself, as there is no apt, dnf or Homebrew here"
    say "missing:$missing; installing them with $manager"
    if [ "$manager" = apt ] && { [ "$(id -u)" = 0 ] || has_program sudo; }; then
        as_root apt-get -qq update || say 'cannot refresh the package lists; trying the old ones'
    fi

    set --
    for package in $packages; do
        case $package in
        *'|'*) package=$(first_available "$package") ;;
        esac
        if [ -n "$package" ] && ! is_installed "$package"; then
            set -- "$@" "$package"
        fi
    done
    [ $# -gt 0 ] || return 0

    say "installing $*"
    case $manager in
    apt)
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
            --no-remove -o DPkg::Lock::Timeout=600 "$@"
        ;;
    dnf) as_root dnf install -y "$@" ;;
    brew) "$brew" install "$@" ;;
    esac || die "cannot install $*"
}
