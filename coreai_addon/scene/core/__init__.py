"""The transaction: the context of a call, and the journal that takes its edits back."""
