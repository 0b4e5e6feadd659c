"""Learning a table's outputs from its inputs.

`learn` is the outline. It takes `examples`, makes a `split`, and hands each output to `training`,
which chooses a `scaling` and makes a `run`: a `descent` on batches of rows, by the `derivatives`
of a `network`. Only `derivatives` imports JAX. The result is a `surrogate`, with a `score`,
`figures` and a `model_file`.
"""
