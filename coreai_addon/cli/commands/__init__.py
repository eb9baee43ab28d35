"""One module for each subcommand: a docstring for its help, `configure(parser)` and `run(options)`.

Every module here is imported on each start, so each imports what is heavy inside `run`. Standard output
is `options.stdout`; anything printed in another way goes to standard error.
"""
