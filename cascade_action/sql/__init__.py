"""The engine for templated SQL, whatever file holds it. `models` and `rules` are what a format has to tell it.

A model's branches are bound (`binding`, `analysis`), edited by offset (`editing`), proved (`proof`) and run
(`execution`). `model_repair` takes one model through these steps.
"""
