# The Blender application with a window. Debian 12's is too old for extensions, so Debian 13's runs in a
# chroot. With Blender installed, point COREAI_TEST_BLENDER at it instead.

debian_packages xvfb xdotool imagemagick

if [ -z "${COREAI_TEST_BLENDER:-}" ]; then
    trixie_packages blender libgl1-mesa-dri libglx-mesa0 libegl1 libegl-mesa0 python3-numpy python3-requests
fi

# The oldest Blender that the manifest names, for the installation test.
(cd scripts && python -c 'import environment; environment.prepare("oldest", ["bpy==4.2.0"], ["3.11"])')
