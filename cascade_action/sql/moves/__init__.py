"""A table with another name: the references to it in SQL, their edits, and the proof of those."""
