# Ollama, llama.cpp's server and the starter model, where scripts/starter.py looks for them.

if [ ! -x "$COREAI_CACHE/servers/bin/llama-server" ]; then
    rm -rf "$COREAI_CACHE/servers"
    micromamba create --yes --quiet --prefix "$COREAI_CACHE/servers" --override-channels --channel conda-forge \
        "ollama=0.24.*=cpu*" "llama.cpp=9222=cpu*"
fi
python scripts/starter.py
