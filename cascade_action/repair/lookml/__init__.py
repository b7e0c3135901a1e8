"""The format of LookML: each view, explore and datagroup is one model, whose SQL is what Looker would put together.

`layout` finds the declarations by text, `resolution` merges them, and `queries` writes their SQL for the engine.
"""
