"""Reading people's files.

`layout.read_tables` reads any table of numbers, with `sheets`, `delimited`, `rows`, `numerals`,
`headings` and `table`. The other modules find tracks in such tables, starting from `tracks`.
`lab.tables` makes a DataFrame of one.
"""
