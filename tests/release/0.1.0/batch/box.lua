coreai_world_spawn({prefab='cube', name='Box'})
