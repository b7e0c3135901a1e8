"""Which strings Python code makes and where they go, found by reading it. Any format may use this.

module, literals    a file's syntax tree, and where each character of its strings is written
values              what an expression may be
pieces, strings     where the parts of a string are written, and the operations that make one string from others
budget              the limits on the work of following them
flow                the state of one pass over a module, and the places where values leave the code that is followed
statements, expressions, callees, functions, library     that pass
program             a folder's modules, and all uses of one literal among them
"""
