"""Learning a table's outputs from its inputs.

`learn` is the outline. It takes `columns`, makes a `split`, and hands each output to `training`,
which chooses a `scaling` and runs `descent` on the `derivatives` of a `network`. Only
`derivatives` imports JAX. The result is a `surrogate`, with a `score`, `figures` and `model_file`.
"""
