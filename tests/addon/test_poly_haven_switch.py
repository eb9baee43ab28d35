def test_the_preference_turns_poly_haven_on_and_shows_its_credit(sidebar):
    def state():
        settings = sidebar.module("coreai_addon.store.settings").resolve()
        return settings.poly_haven, "Poly Haven" in sidebar.draw().text

    assert state() == (False, False)
    sidebar.preferences.poly_haven = True
    assert state() == (True, True)
    sidebar.preferences.poly_haven = False
