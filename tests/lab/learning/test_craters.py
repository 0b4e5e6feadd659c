from examples import crater_surrogate


def test_a_short_study_learns_the_depth_about_as_well_as_the_beds_agree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, table, scatter = crater_surrogate.study(speeds=7, masses=5, beds=4)
    assert model.score.learned
    assert scatter / 2 < model.score.rmse < 2 * scatter < table["depth"].std()
    gentle, hard = model.predict(speed=[1.5, 4.5], mass=0.15)["depth"]
    assert 0 < gentle < hard < crater_surrogate.FILL
