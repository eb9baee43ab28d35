# Khronos's glTF validator. It has no dependencies, so its version pins all of it.

if [ ! -d "$COREAI_CACHE/gltf-validator/node_modules/gltf-validator" ] || ! command -v node >/dev/null; then
    command -v npm >/dev/null || debian_packages nodejs npm
    npm install --silent --no-package-lock --no-save --ignore-scripts --no-audit --no-fund \
        --prefix "$COREAI_CACHE/gltf-validator" gltf-validator@2.0.0-dev.3.10
fi
