# Ollama, llama.cpp's server and the starter model, where scripts/starter.py looks for them.

# Each has a folder of its own: both bring a libggml, and Ollama crashes when it loads the other's.
model_server() {
    local prefix="$COREAI_CACHE/servers/$1"
    [ -x "$prefix/bin/$1" ] && return
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$2"
}

model_server ollama "ollama=0.24.*=cpu*"
model_server llama-server "llama.cpp=9222=cpu*"
python scripts/starter.py
