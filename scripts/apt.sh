# shellcheck shell=sh
# Sourced by the install scripts.

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_update() {
    command -v apt-get >/dev/null && as_root apt-get update -qq
}

apt_install() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}
