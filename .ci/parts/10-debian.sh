# Software rendering for the bpy module.

debian_packages() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

export COREAI_CACHE="${COREAI_CACHE:-$HOME/.cache/coreai}"
mkdir -p "$COREAI_CACHE"
debian_packages libegl1 libgl1 libgl1-mesa-dri libegl-mesa0 libxi6 libxkbcommon0 libsm6 libxrender1 \
    libxfixes3 libxxf86vm1
# The tests decode the videos that are rendered.
debian_packages ffmpeg

# Debian 13 in a chroot, for programs whose Debian 12 version is too old.
trixie_packages() {
    local root="$COREAI_CACHE/trixie"
    if [ ! -d "$root" ]; then
        debian_packages debootstrap
        rm -rf --one-file-system "$root.partial"
        debootstrap --variant=minbase trixie "$root.partial" >/dev/null
        mv "$root.partial" "$root"
    fi
    [ "$(chroot "$root" dpkg -s "$@" 2>/dev/null | grep -c 'ok installed')" = $# ] && return
    chroot "$root" apt-get update -qq
    DEBIAN_FRONTEND=noninteractive chroot "$root" apt-get install -y -qq --no-install-recommends "$@" >/dev/null
    chroot "$root" apt-get clean
}
