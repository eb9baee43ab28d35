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
