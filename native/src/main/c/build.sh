#!/bin/sh
# Compiles the JNI bridge, unless it is newer than its sources.
# Usage: build.sh JDK_HOME OUTPUT
set -eu

sources=$(dirname "$0")
jdk=$1
output=$2
compiler=${CC:-cc}

if [ -f "$output" ] && [ -z "$(find "$sources" -newer "$output")" ]; then exit 0; fi

fail() {
    echo "filbert: $*" >&2
    exit 1
}
command -v "${compiler%% *}" >/dev/null || fail "no C compiler: $compiler was not found (Debian: apt install gcc libc6-dev)"
[ -f "$jdk/include/jni.h" ] || fail "$jdk has no include/jni.h: build with a full JDK"

mkdir -p "$(dirname "$output")"
$compiler -std=gnu11 -O2 -Wall -Werror -D_GNU_SOURCE -shared -fPIC -fvisibility=hidden \
    -I"$jdk/include" -I"$jdk/include/linux" -o "$output" "$sources"/*.c -ldl
